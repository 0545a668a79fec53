/* Jogs and live targets. The first target begins a trial, which a thread of its own then logs. */
#include <string.h>

#include "base/clock.h"
#include "daemon/handlers.h"

#define PAUSE                                                                                      \
    1.0 /* in the targets, that lets them move the arm again after a stop or a fault, s            \
         */

struct phrase hindrance_of(const struct daemon *daemon, const struct snapshot *now)
{
    return hindrance_describe(now->record.control.hindrance,
                              &(struct limits){.rig = &daemon->settings.rig});
}

bool refuse_leaning(struct error *error)
{
    return FAIL(error, STATUS_BAD_INPUT,
                "the cup cannot go there: it leans too far, or the jaws are moving. Run \"spillrig "
                "ready\" first.");
}

json_t *handle_jog(struct daemon *daemon, const struct request *request, struct error *error)
{
    struct command jog = {.kind = COMMAND_JOG, .jog = request->by};
    if (loop_order(&daemon->loop, (struct order){.command = &jog, .cancel = &daemon->cancel}))
        return handle_status(daemon, request, error);
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    const struct telemetry *control = &now.record.control;
    if (control->state != STATE_JOGGING && !require_holding(daemon, &now, error))
        return NULL;
    if (control->state == STATE_JOGGING && control->hindrance.progress == PROGRESS_BLOCKED)
        error_set(error, STATUS_BAD_INPUT, "the cup cannot go there: it is %s. Jog another way.",
                  hindrance_of(daemon, &now).text);
    else if (control->state == STATE_JOGGING || !(vec3_length(request->by) <= JOG_LEAD))
        error_set(error, STATUS_BAD_INPUT,
                  "the cup cannot go there: it is more than 10 cm ahead. Jog by less.");
    else
        refuse_leaning(error);
    return NULL;
}

static void *log_trial(void *context)
{
    struct daemon *daemon = context;
    json_decref(trial_finish(daemon->following.trial));
    daemon_end_job(daemon);
    return NULL;
}

void following_await_end(struct daemon *daemon)
{
    if (daemon->following.trial)
        pthread_join(daemon->following.thread, NULL);
    daemon->following.trial = NULL;
}

/* The job is no client's own: any may send the next target, and the cup rests if none does. */
static bool begin_following(struct daemon *daemon, const struct request *request,
                            struct error *error)
{
    struct following *following = &daemon->following;
    following_await_end(daemon);
    if (!daemon_begin_job(daemon, "follow", NULL, following->stops, error))
        return false;
    following->trial = trial_follow(daemon, request, error);
    if (!following->trial) {
        daemon_end_job(daemon);
        return false;
    }
    const int failure = pthread_create(&following->thread, NULL, log_trial, daemon);
    if (failure == 0)
        return true;
    daemon_stop(daemon, false);
    log_trial(daemon);
    following->trial = NULL;
    return FAIL(error, STATUS_RIG_FAULT, "no thread could be started to log the trial: %s.",
                strerror(failure));
}

/* A client that streams on through a stop, or a fault and its reset, must not set the arm off. */
static bool take_target(struct daemon *daemon, const struct request *request, struct error *error)
{
    struct following *following = &daemon->following;
    if (following->heard == 0 || clock_now() - following->heard > PAUSE)
        following->stops = atomic_load(&daemon->stops);
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    if (now.record.control.fault.cause != FAULT_NONE) {
        following->stops = -1;
        return require_holding(daemon, &now, error);
    }
    if (following->stops != atomic_load(&daemon->stops))
        return FAIL(error, STATUS_RIG_FAULT,
                    "the arm was stopped. To follow again, first send no target for %g s.", PAUSE);
    return loop_command(&daemon->loop, (struct command){COMMAND_TARGET, .target = request->to}) ||
           begin_following(daemon, request, error);
}

json_t *handle_target(struct daemon *daemon, const struct request *request, struct error *error)
{
    pthread_mutex_lock(&daemon->following.lock);
    const bool taken = take_target(daemon, request, error);
    daemon->following.heard = clock_now();
    pthread_mutex_unlock(&daemon->following.lock);
    return taken ? handle_status(daemon, request, error) : NULL;
}
