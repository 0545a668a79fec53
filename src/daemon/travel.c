/* Getting the arm from where it holds to another pose. */
#include "daemon/request.h"
#include "plan/steps/grasp.h"

struct plan *plan_travel(struct daemon *daemon, const struct settings *settings,
                         const struct telemetry *control, const double to[MAX_JOINTS],
                         struct error *error)
{
    struct plan_request request = {
        .rig = &settings->rig, .profile = &settings->profile, .cancel = &daemon->cancel};
    if (control->loaded)
        return plan_approach(&request, control->want.angle, error);
    struct hand hand;
    hand_init(&hand, &settings->profile, &settings->rig);
    if (hand.loaded)
        rig_hold(&hand.rig, &settings->profile.payload, false);
    return plan_joint_move(&hand.rig, control->want.angle, to, error);
}

bool refuse_start(struct daemon *daemon, bool planned, struct error *error)
{
    if (atomic_load(&daemon->cancel))
        return FAIL(error, STATUS_RIG_FAULT, "stopped before anything moved.");
    if (!require_holding(daemon, error))
        return false;
    if (planned)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the arm or its jaws moved while the plan was being made. Try again.");
    return FAIL(error, STATUS_BAD_INPUT,
                "the cup cannot go there: it leans too far, or the jaws are moving. Run \"spillrig "
                "ready\" first.");
}

static bool play(struct daemon *daemon, const struct plan *plan, struct error *error)
{
    struct command run = {.kind = COMMAND_RUN, .plan = plan};
    if (!loop_order(&daemon->loop, (struct order){.command = &run, .cancel = &daemon->cancel}))
        return refuse_start(daemon, true, error);
    daemon_await_rest(daemon);
    return require_holding(daemon, error) &&
           (!daemon->cancel ||
            FAIL(error, STATUS_RIG_FAULT, "stopped on the way; the arm is holding."));
}

static bool travel(struct daemon *daemon, const double to[MAX_JOINTS], struct error *error)
{
    struct telemetry control = loop_view(&daemon->loop).record.control;
    __attribute__((cleanup(settings_free))) struct settings settings;
    daemon_settings(daemon, &settings);
    settings.faults.count = 0;
    settings.profile.start_joint_count = 0;
    settings.profile.start = robot_cup_pose(&settings.rig.robot, to).position;
    AUTO_FREE struct plan *plan = plan_travel(daemon, &settings, &control, to, error);
    /* Folded, an arm lies on the table by design, so only a move with a cup is rehearsed. */
    struct rehearsal rehearsal = {
        .settings = &settings, .plan = plan, .loaded = true, .cancel = &daemon->cancel};
    bool needs_rehearsal = daemon->plant->kind != PLANT_SIM && control.loaded;
    return plan && (!needs_rehearsal || rehearse(&rehearsal, error)) && play(daemon, plan, error);
}

bool handle_ready(struct daemon *daemon, struct request *request, struct error *error)
{
    return handle_enable(daemon, request, error) &&
           travel(daemon, daemon->settings.rig.ready, error);
}

bool handle_park(struct daemon *daemon, struct request *request, struct error *error)
{
    (void)request;
    if (loop_view(&daemon->loop).record.control.loaded)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the arm holds a cup, which parking would tip out. Take hold of the cup, run "
                    "\"spillrig release\", then park.");
    return require_holding(daemon, error) && travel(daemon, daemon->settings.rig.park, error);
}
