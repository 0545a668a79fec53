/* Jogs and live targets. The first target begins a trial, which a thread of its own then logs. */
#include "base/clock.h"
#include "daemon/request.h"

#define PAUSE 1.0 /* in the targets, that lets them move the arm again after a stop or fault, s */

struct phrase hindrance_of(const struct daemon *daemon, const struct telemetry *control)
{
    return hindrance_describe(control->hindrance, &(struct limits){.rig = &daemon->settings.rig});
}

bool handle_jog(struct daemon *daemon, struct request *request, struct error *error)
{
    struct command jog = {.kind = COMMAND_JOG, .jog = request->by};
    if (loop_order(&daemon->loop, (struct order){.command = &jog, .cancel = &daemon->cancel}))
        return true;
    struct telemetry control = loop_view(&daemon->loop).record.control;
    if (control.state == STATE_JOGGING && control.hindrance.progress == PROGRESS_BLOCKED)
        return FAIL(error, STATUS_BAD_INPUT, "the cup cannot go there: it is %s. Jog another way.",
                    hindrance_of(daemon, &control).text);
    if (control.state == STATE_JOGGING ||
        (control.state == STATE_HOLDING && !(vec3_length(request->by) <= JOG_LEAD)))
        return FAIL(error, STATUS_BAD_INPUT,
                    "the cup cannot go there: it is more than 10 cm ahead. Jog by less.");
    return refuse_start(daemon, false, error);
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
    if (thread_start(&following->thread, "trial-log", log_trial, daemon, error))
        return true;
    daemon_stop(daemon, false);
    log_trial(daemon);
    following->trial = NULL;
    return false;
}

/* A client that streams on through a stop, or a fault and its reset, must not set the arm off. */
static bool take_target(struct daemon *daemon, const struct request *request, struct error *error)
{
    struct following *following = &daemon->following;
    if (following->heard == 0 || clock_now() - following->heard > PAUSE)
        following->stops = atomic_load(&daemon->stops);
    struct snapshot now = loop_view(&daemon->loop);
    if (!require_no_fault(daemon, &now, error)) {
        following->stops = -1;
        return false;
    }
    if (following->stops != atomic_load(&daemon->stops))
        return FAIL(error, STATUS_RIG_FAULT,
                    "the arm was stopped. To follow again, first send no target for %g s.", PAUSE);
    return loop_command(&daemon->loop, (struct command){COMMAND_TARGET, .target = request->to}) ||
           begin_following(daemon, request, error);
}

bool handle_target(struct daemon *daemon, struct request *request, struct error *error)
{
    HOLD_LOCK(&daemon->following.lock);
    const bool taken = take_target(daemon, request, error);
    daemon->following.heard = clock_now();
    return taken;
}
