#include "daemon/handlers.h"

#include "base/clock.h"
#include "base/text.h"
#include "log/notes.h"

#define NEAR_PARK (10 * DEGREE)
#define JAWS_PATIENCE 8.0 /* s */
#define LEVELLING 1.5     /* for feedback to straighten a cup just gripped, s */

void describe_fault(struct daemon *daemon, const struct snapshot *now, struct error *error)
{
    const struct fault *fault = &now->record.control.fault;
    char text[sizeof error->text];
    fault_describe(fault, &daemon->settings.rig, now->fault_origin, text, sizeof text);
    struct error reason = {0};
    if (fault->cause == FAULT_ENABLE && daemon->plant->ops->explain)
        daemon->plant->ops->explain(daemon->plant, &reason);
    error_set(error, STATUS_RIG_FAULT, "%s%s%s", reason.text, *reason.text ? " " : "", text);
}

bool require_holding(struct daemon *daemon, const struct snapshot *now, struct error *error)
{
    const struct telemetry *control = &now->record.control;
    if (control->state == STATE_HOLDING)
        return true;
    if (control->fault.cause != FAULT_NONE) {
        describe_fault(daemon, now, error);
        return false;
    }
    if (control->state == STATE_DISABLED)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the arm is disabled. Run \"spillrig ready\" to lift it from its rest, or "
                    "\"spillrig enable\" to hold it where it is.");
    return FAIL(error, STATUS_RIG_FAULT,
                "the arm is %s. Wait until it holds, or run \"spillrig stop\".",
                rig_state_name(control->state));
}

bool enable_arm(struct daemon *daemon, struct error *error)
{
    struct snapshot now;
    loop_command(&daemon->loop, (struct command){.kind = COMMAND_ENABLE});
    daemon_await_rest(daemon, &now);
    return require_holding(daemon, &now, error);
}

static json_t *handle_enable(struct daemon *daemon, const struct request *request,
                             struct error *error)
{
    return enable_arm(daemon, error) ? handle_status(daemon, request, error) : NULL;
}

static bool would_fall(const struct rig *rig, const struct sensors *sensors)
{
    bool holds = false, parked = true;
    for (int j = 0; j < rig->robot.joint_count; j++) {
        holds |= sensors->joints[j].torque_on;
        parked &= fabs(sensors->joints[j].angle - rig->park[j]) <= NEAR_PARK;
    }
    return holds && !parked;
}

static json_t *handle_disable(struct daemon *daemon, const struct request *request,
                              struct error *error)
{
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    if (!request->confirm && would_fall(&daemon->settings.rig, &now.record.sensors)) {
        error_set(error, STATUS_BAD_INPUT,
                  "the arm is not parked, and would fall. Run \"spillrig park\" first; or support "
                  "it and confirm with \"spillrig disable --yes\".");
        return NULL;
    }
    if (!loop_command(&daemon->loop, (struct command){.kind = COMMAND_DISABLE}) &&
        !require_holding(daemon, &now, error))
        return NULL;
    loop_next_view(&daemon->loop, &now);
    return handle_status(daemon, request, error);
}

static json_t *handle_stop(struct daemon *daemon, const struct request *request,
                           struct error *error)
{
    struct snapshot now;
    atomic_fetch_add(&daemon->stops, 1);
    daemon_stop(daemon, request->now);
    do
        loop_next_view(&daemon->loop, &now);
    while (now.record.control.state == STATE_STOPPING ||
           now.record.control.state == STATE_FAULT_STOPPING);
    return handle_status(daemon, request, error);
}

static json_t *handle_reset(struct daemon *daemon, const struct request *request,
                            struct error *error)
{
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    if (now.record.control.fault.cause == FAULT_NONE)
        return handle_status(daemon, request, error);
    daemon_await_rest(daemon, &now);
    while (now.record.phase != PHASE_IDLE) /* the trial's log keeps its fault to the end */
        loop_next_view(&daemon->loop, &now);
    loop_command(&daemon->loop, (struct command){.kind = COMMAND_RESET});
    daemon_await_rest(daemon, &now);
    if (now.record.control.fault.cause == FAULT_NONE)
        return handle_status(daemon, request, error);
    describe_fault(daemon, &now, error);
    return NULL;
}

static bool move_jaws(struct daemon *daemon, enum command_kind kind, struct snapshot *now,
                      struct error *error)
{
    bool accepted = loop_command(&daemon->loop, (struct command){.kind = kind});
    loop_view(&daemon->loop, now);
    if (!accepted && !require_holding(daemon, now, error))
        return false;
    for (double until = clock_now() + JAWS_PATIENCE; now->busy_jaws && clock_now() < until;)
        loop_next_view(&daemon->loop, now);
    return !now->busy_jaws ||
           FAIL(error, STATUS_RIG_FAULT,
                "the jaws did not finish moving. Check the gripper's servo and its cable.");
}

static json_t *handle_grip(struct daemon *daemon, const struct request *request,
                           struct error *error)
{
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    bool was_loaded = now.record.control.loaded;
    if (!move_jaws(daemon, COMMAND_GRIP, &now, error))
        return NULL;
    if (!now.record.control.loaded) {
        error_set(error, STATUS_RIG_FAULT,
                  "the jaws closed on nothing. Run \"spillrig release\", hold the cup between "
                  "them, and grip again.");
        return NULL;
    }
    if (!was_loaded)
        clock_sleep_until(clock_now() + LEVELLING);
    loop_view(&daemon->loop, &now); /* a cup that was gripped crooked has raised a fault by now */
    if (now.record.control.fault.cause == FAULT_NONE)
        return handle_status(daemon, request, error);
    describe_fault(daemon, &now, error);
    return NULL;
}

static json_t *handle_release(struct daemon *daemon, const struct request *request,
                              struct error *error)
{
    struct snapshot now;
    return move_jaws(daemon, COMMAND_RELEASE, &now, error) ? handle_status(daemon, request, error)
                                                           : NULL;
}

static json_t *handle_trials(struct daemon *daemon, const struct request *request,
                             struct error *error)
{
    (void)request;
    pthread_mutex_lock(&daemon->lock);
    json_t *trials = json_deep_copy(daemon->recent);
    pthread_mutex_unlock(&daemon->lock);
    for (size_t i = 0; i < json_array_size(trials); i++)
        notes_join(json_array_get(trials, i), json_text(json_array_get(trials, i), "log"), error);
    return json_pack("{s:o}", "trials", trials);
}

/* Nothing about its form may keep a stop from acting. */
const struct request_type request_types[] = {
    {"status", handle_status, .members = "signals"},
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

static json_t *handle(struct daemon *daemon, const void *client, const struct request *request,
                      struct error *error)
{
    const struct request_type *type = request->type;
    if (type->is_job && !daemon_begin_job(daemon, type->name, client, request->stops, error))
        return NULL;
    json_t *reply = type->handle(daemon, request, error);
    if (type->is_job)
        daemon_end_job(daemon);
    if (!reply)
        facts_explain(&daemon->facts, &daemon->settings.rig.robot, error);
    return reply;
}

json_t *refusal(const struct error *error)
{
    return json_pack("{s:o, s:i}", "error", json_printable(error->text), "exit", error->status);
}

json_t *answer(struct daemon *daemon, const void *client, const char *line, size_t length)
{
    struct request request;
    struct error error;
    json_t *reply = request_parse(&request, line, length, &error)
                        ? handle(daemon, client, &request, &error)
                        : NULL;
    request_free(&request);
    return reply ? reply : refusal(&error);
}
