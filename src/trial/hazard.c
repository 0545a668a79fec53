#include "trial/hazard.h"

#define HEAVY_EFFORT 0.8  /* hobby servos cut their own output after 2 s above this */
#define HEAVY_TIME 1.5    /* s */
#define LOOK_PERIOD 0.04  /* placing the arm is dear, and it sinks little in this, s */
#define START_SLACK 0.001 /* by which an arm that starts on the table may sink, m */
#define LEAST_FORCE (1.3 * SLOSH_LEAST_FORCE) /* leaves room for arms that were not tried, g */

void hazards_add(struct hazards *hazards, struct hazard hazard)
{
    struct hazard *kept = hazard.kind <= HAZARD_SPILL ? &hazards->spill : &hazards->harm;
    if (hazard.kind > kept->kind || (hazard.kind == kept->kind && hazard.value > kept->value))
        *kept = hazard;
}

static struct hazard of_liquid(const struct record *record)
{
    const double risk = record->truth.spill_risk;
    if (risk >= 1)
        return (struct hazard){HAZARD_SPILL, .value = risk};
    const bool falls = record->truth.axial_force < LEAST_FORCE;
    return (struct hazard){.kind = falls ? HAZARD_FREE_FALL : HAZARD_NONE};
}

static struct hazard of_guards(const struct control *control)
{
    const enum fault_cause cause = control->warning.cause;
    const double risk = control->telemetry.estimate.bound.risk;
    if (cause != FAULT_NONE && cause != FAULT_SPILL)
        return (struct hazard){HAZARD_GUARD, .guard = cause};
    const bool near = risk > lesser(control->setup.settings.guards.spill_risk, 1);
    return (struct hazard){near ? HAZARD_SPILL_GUARD : HAZARD_NONE, .value = risk};
}

static struct hazard of_effort(struct hazard_watch *watch, const struct rig *rig,
                               const struct truth *truth)
{
    struct hazard hazard = {0};
    for (int j = 0; j < rig->robot.joint_count; j++) {
        const double effort = fabs(truth->effort[j]);
        watch->heavy[j] = effort > HEAVY_EFFORT ? watch->heavy[j] + 1 / rig->rate : 0;
        if (watch->heavy[j] > HEAVY_TIME)
            hazard = (struct hazard){HAZARD_OVERLOAD, .value = effort, .joint = j};
    }
    return hazard;
}

double hazard_gap(const struct rig *rig, const double angle[MAX_JOINTS])
{
    struct robot_frames frames;
    robot_place(&rig->robot, angle, &frames);
    return lesser(scene_table_gaps(&rig->scene, &rig->robot, &frames).least.distance,
                  scene_obstacle_gaps(&rig->scene, &rig->robot, &frames).least.distance);
}

/* An arm that starts on the table, as when parked, may leave that way. */
static struct hazard of_place(struct hazard_watch *watch, const struct control *control,
                              const struct record *record)
{
    if (control->grasping.action != ACTION_NONE)
        watch->next_look = 0;
    if (record->now < watch->next_look || control->grasping.action != ACTION_NONE)
        return (struct hazard){0};
    const double headroom = hazard_gap(&control->setup.rig, record->truth.angle);
    if (watch->next_look == 0)
        watch->least_headroom = lesser(headroom - START_SLACK, 0);
    watch->next_look = record->now + LOOK_PERIOD;
    return (struct hazard){.kind = headroom < watch->least_headroom ? HAZARD_TOUCH : HAZARD_NONE};
}

bool hazard_watch_add(struct hazard_watch *watch, const struct control *control,
                      const struct record *record)
{
    struct hazard seen[] = {of_liquid(record), of_guards(control),
                            of_effort(watch, &control->setup.rig, &record->truth),
                            of_place(watch, control, record)};
    /* A mishap lasts, but only the step that it came in is to blame. */
    bool any = record->truth.mishap && watch->found.harm.kind != HAZARD_MISHAP;
    watch->grave = any;
    if (any)
        watch->found.harm =
            (struct hazard){HAZARD_MISHAP, record->time, .mishap = record->truth.mishap};
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        if (seen[i].kind == HAZARD_NONE)
            continue;
        seen[i].time = record->time;
        const bool lively = seen[i].kind < HAZARD_SPILL;
        hazards_add(lively || seen[i].kind == HAZARD_GUARD ? &watch->stops : &watch->found,
                    seen[i]);
        watch->grave = watch->grave || !lively;
        any = true;
    }
    return any;
}

#define SPILL_REMEDY "Slow the move or fill the cup less, or add --allow-spill to the command."

bool hazards_allow(const struct hazards *hazards, bool may_spill, const struct rig *rig,
                   const char *part, struct error *error)
{
    const bool harms = hazards->harm.kind != HAZARD_NONE;
    const bool spills = !may_spill && hazards->spill.kind == HAZARD_SPILL;
    const struct hazard *hazard =
        may_spill || (harms && !spills) ? &hazards->harm : &hazards->spill;
    switch (hazard->kind) {
    case HAZARD_NONE:
        break;
    case HAZARD_SPILL_GUARD:
        return FAIL(error, STATUS_BAD_INPUT,
                    "the wave may come %.0f %% of the way to the rim %.2f s into %s, and the guard "
                    "\"spill\" would stop the arm. " SPILL_REMEDY,
                    100 * hazard->value, hazard->time, part);
    case HAZARD_FREE_FALL:
        return FAIL(error, STATUS_BAD_INPUT,
                    "the cup nearly falls freely %.2f s into %s, which may throw the liquid "
                    "out. " SPILL_REMEDY,
                    hazard->time, part);
    case HAZARD_SPILL:
        return FAIL(error, STATUS_BAD_INPUT,
                    "the liquid spills in %s, with a spill risk of %.2f at %.2f s. " SPILL_REMEDY,
                    part, hazard->value, hazard->time);
    case HAZARD_GUARD:
        return FAIL(error, STATUS_BAD_INPUT,
                    "the guard \"%s\" stops the arm %.2f s into %s. Slow the move, or carry less.",
                    fault_name(hazard->guard), hazard->time, part);
    case HAZARD_OVERLOAD:
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is overloaded, at %.0f %% of its torque, %.2f s into %s. Carry less, keep "
                    "nearer the base, or slow the move.",
                    rig->robot.links[hazard->joint].name, 100 * hazard->value, hazard->time, part);
    case HAZARD_MISHAP:
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s, %.2f s into %s. Use pick and place, and give the cups more room.",
                    mishap_text(hazard->mishap), hazard->time, part);
    case HAZARD_TOUCH:
        return FAIL(
            error, STATUS_BAD_INPUT,
            "the arm or cup touches the table%s %.2f s into %s. Give it more room, or slow it.",
            rig->scene.obstacle_count ? " or an obstacle" : "", hazard->time, part);
    }
    return true;
}
