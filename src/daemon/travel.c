#include "daemon/travel.h"

#include <stdlib.h>

#include "plan/steps/grasp.h"

struct plan *plan_travel(struct daemon *daemon, const struct settings *settings,
                         const struct snapshot *now, const double to[MAX_JOINTS],
                         struct error *error)
{
    const struct telemetry *control = &now->record.control;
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

bool refuse_start(struct daemon *daemon, struct error *error)
{
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    if (atomic_load(&daemon->cancel))
        return FAIL(error, STATUS_RIG_FAULT, "stopped before anything moved.");
    return require_holding(daemon, &now, error) &&
           FAIL(error, STATUS_RIG_FAULT,
                "the arm or its jaws moved while the plan was being made. Try again.");
}

static bool play(struct daemon *daemon, const struct plan *plan, struct error *error)
{
    struct command run = {.kind = COMMAND_RUN, .plan = plan};
    if (!loop_order(&daemon->loop, (struct order){.command = &run, .cancel = &daemon->cancel}))
        return refuse_start(daemon, error);
    struct snapshot now;
    daemon_await_rest(daemon, &now);
    return require_holding(daemon, &now, error) &&
           (!atomic_load(&daemon->cancel) ||
            FAIL(error, STATUS_RIG_FAULT, "stopped on the way; the arm is holding."));
}

static bool travel(struct daemon *daemon, const double to[MAX_JOINTS], struct error *error)
{
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    struct settings settings;
    daemon_settings(daemon, &settings);
    settings.faults.count = 0;
    settings.profile.start_joint_count = 0;
    settings.profile.start = robot_cup_pose(&settings.rig.robot, to).position;
    struct plan *plan = plan_travel(daemon, &settings, &now, to, error);
    /* Folded, an arm lies on the table by design, so only a move with a cup is rehearsed. */
    struct rehearsal rehearsal = {
        .settings = &settings, .plan = plan, .loaded = true, .cancel = &daemon->cancel};
    bool needs_rehearsal = daemon->plant->kind != PLANT_SIM && now.record.control.loaded;
    bool arrived =
        plan && (!needs_rehearsal || rehearse(&rehearsal, error)) && play(daemon, plan, error);
    free(plan);
    settings_free(&settings);
    return arrived;
}

json_t *handle_ready(struct daemon *daemon, const struct request *request, struct error *error)
{
    bool arrived = enable_arm(daemon, error) && travel(daemon, daemon->settings.rig.ready, error);
    return arrived ? handle_status(daemon, request, error) : NULL;
}

json_t *handle_park(struct daemon *daemon, const struct request *request, struct error *error)
{
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    if (now.record.control.loaded) {
        error_set(error, STATUS_RIG_FAULT,
                  "the arm holds a cup, which parking would tip out. Take hold of the cup, run "
                  "\"spillrig release\", then park.");
        return NULL;
    }
    bool arrived =
        require_holding(daemon, &now, error) && travel(daemon, daemon->settings.rig.park, error);
    return arrived ? handle_status(daemon, request, error) : NULL;
}
