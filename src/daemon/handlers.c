/* What the daemon does for the shorter requests, and the table of them all. */
#include <string.h>

#include "base/clock.h"
#include "daemon/request.h"
#include "log/notes.h"

#define NEAR_PARK (10 * DEGREE)
#define JAWS_PATIENCE 8.0 /* s */
#define LEVELLING 1.5     /* for feedback to straighten a cup just gripped, s */

bool require_no_fault(struct daemon *daemon, const struct snapshot *now, struct error *error)
{
    const struct fault *fault = &now->record.control.fault;
    if (fault->cause == FAULT_NONE)
        return true;
    char text[sizeof error->text];
    fault_describe(fault, &daemon->settings.rig, now->fault_origin, text, sizeof text);
    struct error reason = {0};
    if (fault->cause == FAULT_ENABLE && daemon->plant->ops->explain)
        daemon->plant->ops->explain(daemon->plant, &reason);
    return FAIL(error, STATUS_RIG_FAULT, "%s%s%s", reason.text, *reason.text ? " " : "", text);
}

bool require_holding(struct daemon *daemon, struct error *error)
{
    struct snapshot now = loop_view(&daemon->loop);
    enum rig_state state = now.record.control.state;
    if (state == STATE_HOLDING || !require_no_fault(daemon, &now, error))
        return state == STATE_HOLDING;
    if (state == STATE_DISABLED)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the arm is disabled. Run \"spillrig ready\" to lift it from its rest, or "
                    "\"spillrig enable\" to hold it where it is.");
    return FAIL(error, STATUS_RIG_FAULT,
                "the arm is %s. Wait until it holds, or run \"spillrig stop\".",
                rig_state_name(state));
}

/* Unless the loop takes the command, the arm's state must be to blame. */
static bool command(struct daemon *daemon, enum command_kind kind, struct error *error)
{
    return loop_command(&daemon->loop, (struct command){.kind = kind}) ||
           require_holding(daemon, error);
}

bool handle_enable(struct daemon *daemon, struct request *request, struct error *error)
{
    (void)request;
    command(daemon, COMMAND_ENABLE, error);
    daemon_await_rest(daemon);
    return require_holding(daemon, error);
}

static bool handle_disable(struct daemon *daemon, struct request *request, struct error *error)
{
    const struct rig *rig = &daemon->settings.rig;
    struct snapshot now = loop_view(&daemon->loop);
    bool holds = false, parked = true;
    for (int j = 0; j < rig->robot.joint_count; j++) {
        holds |= now.record.sensors.joints[j].torque_on;
        parked &= fabs(now.record.sensors.joints[j].angle - rig->park[j]) <= NEAR_PARK;
    }
    if (holds && !parked && !request->confirm)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the arm is not parked, and would fall. Run \"spillrig park\" first; or "
                    "support it and confirm with \"spillrig disable --yes\".");
    bool taken = command(daemon, COMMAND_DISABLE, error);
    loop_next_view(&daemon->loop);
    return taken;
}

static bool handle_stop(struct daemon *daemon, struct request *request, struct error *error)
{
    (void)error;
    atomic_fetch_add(&daemon->stops, 1);
    daemon_stop(daemon, request->now);
    for (enum rig_state state = STATE_STOPPING;
         state == STATE_STOPPING || state == STATE_FAULT_STOPPING;)
        state = loop_next_view(&daemon->loop).record.control.state;
    return true;
}

static bool handle_reset(struct daemon *daemon, struct request *request, struct error *error)
{
    (void)request;
    if (loop_view(&daemon->loop).record.control.fault.cause == FAULT_NONE)
        return true;
    while (daemon_await_rest(daemon).record.phase != PHASE_IDLE)
        continue; /* the trial's log keeps its fault to the end */
    command(daemon, COMMAND_RESET, error);
    struct snapshot now = daemon_await_rest(daemon);
    return require_no_fault(daemon, &now, error);
}

static bool move_jaws(struct daemon *daemon, enum command_kind kind, struct error *error)
{
    if (!command(daemon, kind, error))
        return false;
    for (double until = clock_now() + JAWS_PATIENCE; loop_view(&daemon->loop).busy_jaws;
         loop_next_view(&daemon->loop))
        if (clock_now() > until)
            return FAIL(error, STATUS_RIG_FAULT,
                        "the jaws did not finish moving. Check the gripper's servo and its cable.");
    return true;
}

static bool handle_grip(struct daemon *daemon, struct request *request, struct error *error)
{
    (void)request;
    bool was_loaded = loop_view(&daemon->loop).record.control.loaded;
    if (!move_jaws(daemon, COMMAND_GRIP, error))
        return false;
    if (!loop_view(&daemon->loop).record.control.loaded)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the jaws closed on nothing. Run \"spillrig release\", hold the cup between "
                    "them, and grip again.");
    if (!was_loaded)
        clock_sleep_until(clock_now() + LEVELLING);
    struct snapshot now = loop_view(&daemon->loop);
    return require_no_fault(daemon, &now, error); /* as a cup gripped crooked has raised by now */
}

static bool handle_release(struct daemon *daemon, struct request *request, struct error *error)
{
    (void)request;
    return move_jaws(daemon, COMMAND_RELEASE, error);
}

static bool handle_trials(struct daemon *daemon, struct request *request, struct error *error)
{
    pthread_mutex_lock(&daemon->lock);
    json_t *trials = json_deep_copy(daemon->recent);
    pthread_mutex_unlock(&daemon->lock);
    for (size_t i = 0; i < json_array_size(trials); i++)
        notes_join(json_array_get(trials, i), json_text(json_array_get(trials, i), "log"), error);
    request->reply = json_pack("{s:o}", "trials", trials);
    return true;
}

/* No profile inherits the last one's cup or obstacles. */
char *text_for_clients(struct daemon *daemon, const struct pid_gains *gains)
{
    struct settings settings = daemon->settings;
    pthread_mutex_lock(&daemon->lock);
    settings.control.tracking.gains = gains ? *gains : daemon->gains;
    pthread_mutex_unlock(&daemon->lock);
    return settings_text(&settings);
}

static bool handle_settings(struct daemon *daemon, struct request *request, struct error *error)
{
    (void)error;
    AUTO_FREE char *text = text_for_clients(daemon, NULL);
    request->reply = json_pack("{s:o}", "settings", json_printable(text));
    return true;
}

/* Only the gains that are named change, both in a trial that has its own and after it. */
static bool handle_gains(struct daemon *daemon, struct request *request, struct error *error)
{
    for (int i = 0; i < request->sources.set_count; i++)
        if (strncmp(request->sources.set[i], "pid.", 4) != 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "gains: \"%s\" is no gain. Give such as \"pid.kp=0.2\".",
                        request->sources.set[i]);
    struct pid_gains *const both[] = {&daemon->gains, &daemon->acting}, gains;
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        struct settings settings;
        AUTO_FREE char *text = text_for_clients(daemon, both[i]);
        if (!settings_from_text(&settings, text, &request->sources, error))
            return false;
        gains = settings.control.tracking.gains;
        settings_free(&settings);
        HOLD_LOCK(&daemon->lock);
        *both[i] = gains;
    }
    loop_command(&daemon->loop, (struct command){.kind = COMMAND_GAINS, .gains = gains});
    printf("gains: kp %g, ki %g /s, kd %g s\n", gains.kp, gains.ki, gains.kd);
    return true;
}

/* Nothing about its form may keep a stop from acting. */
const struct request_type request_types[] = {
    {"status", .members = "signals"},
    {"settings", handle_settings, .members = ""},
    {"trials", handle_trials, .members = ""},
    {"run", handle_run, true,
     .members = "profile set with settings file lines allow_spill allow_faults seed calm_mm stops"},
    {"stop", handle_stop, .members = NULL},
    {"enable", handle_enable, true, .members = ""},
    {"disable", handle_disable, true, .members = "confirm"},
    {"reset", handle_reset, .members = ""},
    {"ready", handle_ready, true, .members = ""},
    {"park", handle_park, true, .members = ""},
    {"grip", handle_grip, true, .members = ""},
    {"release", handle_release, true, .members = ""},
    {"jog", handle_jog, true, .members = "by", .needs = "by"},
    {"target", handle_target, .members = "to", .needs = "to"},
    {"gains", handle_gains, .members = "set", .needs = "set"},
    {0},
};

json_t *refusal(const struct error *error)
{
    return json_pack("{s:o, s:i}", "error", json_printable(error->text), "exit", error->status);
}

static void handle(struct daemon *daemon, const void *client, struct request *request,
                   struct error *error)
{
    const struct request_type *type = request->type;
    if (type->is_job && !daemon_begin_job(daemon, type->name, client, request->stops, error))
        return;
    if (type->handle && !type->handle(daemon, request, error))
        facts_explain(daemon, error);
    else if (!request->reply)
        request->reply = status_json(daemon, request->signals);
    if (type->is_job)
        daemon_end_job(daemon);
}

json_t *answer(struct daemon *daemon, const void *client, const char *line, size_t length)
{
    struct request request;
    struct error error;
    if (request_parse(&request, line, length, &error))
        handle(daemon, client, &request, &error);
    request_free(&request);
    return request.reply ? request.reply : refusal(&error);
}
