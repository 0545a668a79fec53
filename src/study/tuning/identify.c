#include "study/tuning/identify.h"

#include <stdlib.h>

#include "base/units.h"

#define POOR_FIT 0.35       /* most of a joint's deviation that its model may miss */
#define LEAST_DEVIATION 3.0 /* encoder steps; a joint with less was not put to the test */
#define WORST_SPREAD 0.07   /* of a joint's lag, beyond which the trial has told too little */
#define SEEN_BACKLASH (0.1 * DEGREE)
#define LEAST_UNCERTAINTY 0.03 /* a servo changes as much when it warms up */

const char *const identify_keys[] = {"servos.stiffness",
                                     "servos.damping",
                                     "servos.rotor_inertia",
                                     "servos.friction",
                                     "servos.backlash",
                                     "servos.delay",
                                     "servos.uncertainty",
                                     "grasp.extra_mass",
                                     "sim.mismatch",
                                     "sim.centre",
                                     NULL};

/* Over the ticks from `first` on in which the joint turned. */
static struct joint_check check_joint(const struct servo_log *log, size_t first, int j,
                                      const struct servo_model *stated,
                                      const struct servo_model *found)
{
    double *before = allocated(calloc(2 * log->count, sizeof *before)),
           *after = before + log->count;
    servo_replay(log, j, stated, before);
    servo_replay(log, j, found, after);
    struct joint_check squares = {0};
    double sum = 0, count = 1e-9;
    for (size_t i = first; i < log->count; i++) {
        if (after[i] == 0)
            continue;
        double deviation = log->ticks[i].goal[j] - log->ticks[i].angle[j];
        sum += deviation;
        count++;
        squares.deviation += square(deviation);
        squares.before += square(before[i]);
        squares.after += square(after[i]);
    }
    free(before);
    return (struct joint_check){sqrt(greater(squares.deviation / count - square(sum / count), 0)),
                                sqrt(squares.before / count), sqrt(squares.after / count)};
}

static bool judge(const struct rig *rig, const struct identification *found, struct error *error)
{
    for (int j = 0; j < JOINTS; j++) {
        const struct joint_check *check = &found->checks[j];
        const char *name = rig->robot.links[j].name;
        double least = LEAST_DEVIATION * rig->robot.servos[j].resolution;
        if (!(check->after <= POOR_FIT * greater(check->deviation, least)))
            return FAIL(
                error, STATUS_FAIL,
                "The fit is poor, so nothing was written: on readings that it had not seen, "
                "the model of %s misses by %.2f deg RMS, of %.2f deg to explain. Check that "
                "nothing touches the arm, and that the rig's link masses and cup are right.",
                name, check->after / DEGREE, check->deviation / DEGREE);
        if (!(found->fit.spread[j].lag <= WORST_SPREAD) || check->deviation == 0)
            return FAIL(error, STATUS_FAIL,
                        "The fit is poor, so nothing was written: %s moved too little to show its "
                        "servo. Run \"spillrig identify\" without --from, or use a livelier trial.",
                        name);
    }
    return true;
}

bool identify(const struct settings *settings, struct servo_log *fitted, struct servo_log *checked,
              struct identification *found, struct error *error)
{
    const struct rig *rig = &settings->rig;
    const struct payload *held = &settings->profile.payload;
    if (!servo_log_finish(fitted, rig, held) || (checked && !servo_log_finish(checked, rig, held)))
        return FAIL(error, STATUS_BAD_INPUT,
                    "The trial drives the servos too briefly to identify them. Use a longer one.");
    double stated = rig->grasp.cup_mass + payload_liquid_mass(held) + rig->grasp.extra_mass;
    size_t ticks = checked ? fitted->count : fitted->count * 2 / 3, first = checked ? 0 : ticks;
    const struct servo_log *unseen = checked ? checked : fitted;
    if (!servo_fit(fitted, ticks, rig, stated, &found->fit))
        return FAIL(error, STATUS_FAIL,
                    "The fit does not settle, so nothing was written. Check that the rig's servos "
                    "and link masses are roughly right.");

    found->payload = stated + found->fit.models[0].more_payload;
    found->uncertainty = LEAST_UNCERTAINTY;
    for (int j = 0; j < JOINTS; j++) {
        struct servo_model *model = &found->fit.models[j];
        struct servo_model before = {rig->robot.servos[j], 0, model->bearing_share};
        found->backlash_seen[j] = found->fit.spread[j].backlash < SEEN_BACKLASH;
        if (!found->backlash_seen[j])
            model->servo.backlash = rig->robot.servos[j].backlash;
        found->checks[j] = check_joint(unseen, first, j, &before, model);
        found->uncertainty = greater(found->uncertainty, 3 * found->fit.spread[j].lag);
    }
    return judge(rig, found, error);
}

/* To four figures, which keeps the file readable. */
static double rounded(double value, enum unit unit)
{
    unit_parse(unit_rounded(value, unit).text, unit, &value, &(struct error){0});
    return value;
}

static void keep(double *centre, double stated)
{
    *centre = isnan(*centre) ? stated : *centre;
}

static void keep_simulated_arm(struct sim_settings *sim, const struct rig *rig)
{
    for (int j = 0; j < JOINTS; j++) {
        keep(&sim->centre[j].stiffness, rig->robot.servos[j].stiffness);
        keep(&sim->centre[j].damping, rig->robot.servos[j].damping);
        keep(&sim->centre[j].rotor_inertia, rig->robot.servos[j].rotor_inertia);
        keep(&sim->centre[j].friction, rig->robot.servos[j].friction);
        keep(&sim->centre[j].backlash, rig->robot.servos[j].backlash);
        keep(&sim->centre[j].delay, rig->robot.servos[j].delay);
    }
    keep(&sim->centre_extra_mass, rig->grasp.extra_mass);
}

void identify_apply(struct settings *settings, const struct identification *found, bool simulated)
{
    struct rig *rig = &settings->rig;
    if (simulated)
        keep_simulated_arm(&settings->sim, rig);
    for (int j = 0; j < JOINTS; j++) {
        const struct servo *fitted = &found->fit.models[j].servo;
        struct servo *servo = &rig->robot.servos[j];
        servo->stiffness = rounded(fitted->stiffness, UNIT_STIFFNESS);
        servo->damping = rounded(fitted->damping, UNIT_DAMPING);
        servo->rotor_inertia = rounded(fitted->rotor_inertia, UNIT_INERTIA);
        servo->friction = rounded(fitted->friction, UNIT_TORQUE);
        servo->delay = rounded(clamp(fitted->delay, 0, 0.1), UNIT_TIME);
        servo->backlash = rounded(lesser(fitted->backlash, 10 * DEGREE), UNIT_ANGLE);
        settings->servos.given[j] = *servo;
        if (!simulated) {
            settings->sim.centre[j] = *servo;
            settings->sim.centre[j].link_stiffness = NAN;
        }
    }
    rig->grasp.extra_mass =
        rounded(rig->grasp.extra_mass + found->fit.models[0].more_payload, UNIT_MASS);
    rig_hold(rig, &settings->profile.payload, true);
    settings->control.tracking.feedforward.doubt = settings->control.tracking.uncertainty =
        round(found->uncertainty * 1e3) / 1e3;
    if (!simulated) {
        settings->sim.mismatch = settings->control.tracking.uncertainty;
        settings->sim.centre_extra_mass = NAN;
    }
}
