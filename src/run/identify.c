#include "run/identify.h"

#include <stdio.h>
#include <stdlib.h>

#define POOR_FIT 0.35       /* most of a joint's deviation that its model may miss */
#define LEAST_DEVIATION 3.0 /* encoder steps; a joint with less was not put to the test */
#define WORST_SPREAD 0.04   /* of a joint's lag, beyond which the trial has told too little */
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

static double rms_miss(const struct servo_log *log, size_t first, int j,
                       const struct servo_model *model)
{
    double *miss = allocated(malloc(log->count * sizeof *miss)), sum = 0;
    servo_replay(log, j, model, miss);
    for (size_t i = first; i < log->count; i++)
        sum += square(miss[i]);
    free(miss);
    return sqrt(sum / (double)(log->count - first));
}

static double deviation_of(const struct servo_log *log, size_t first, int j)
{
    double sum = 0, squares = 0, count = (double)(log->count - first);
    for (size_t i = first; i < log->count; i++) {
        double deviation = log->ticks[i].goal[j] - log->ticks[i].angle[j];
        sum += deviation;
        squares += square(deviation);
    }
    return sqrt(greater(squares / count - square(sum / count), 0));
}

static bool judge(const struct rig *rig, const struct identification *found, struct error *error)
{
    for (int j = 0; j < JOINTS; j++) {
        const struct joint_check *check = &found->checks[j];
        const char *name = rig->arm.links[j].name;
        double least = LEAST_DEVIATION * rig->servos[j].resolution;
        if (!(check->after <= POOR_FIT * greater(check->deviation, least)))
            return FAIL(
                error, STATUS_FAIL,
                "The fit is poor, so nothing was written: on readings that it had not seen, "
                "the model of %s misses by %.2f deg RMS, of %.2f deg to explain. Check that "
                "nothing touches the arm, and that the rig's link masses and cup are right.",
                name, check->after / DEGREE, check->deviation / DEGREE);
        if (!(found->fit.spread[j].lag <= WORST_SPREAD))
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
    const struct cup *cup = &settings->profile.cup;
    if (!servo_log_finish(fitted, rig, cup) || (checked && !servo_log_finish(checked, rig, cup)))
        return FAIL(error, STATUS_BAD_INPUT,
                    "The trial drives the servos too briefly to identify them. Use a longer one.");
    double stated = rig->grasp.cup_mass + cup_liquid_mass(cup) + rig->grasp.extra_mass;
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
        struct servo_model before = {rig->servos[j], 0, model->bearing_share};
        found->backlash_seen[j] = found->fit.spread[j].backlash < SEEN_BACKLASH;
        if (!found->backlash_seen[j])
            model->servo.backlash = rig->servos[j].backlash;
        found->checks[j] = (struct joint_check){deviation_of(unseen, first, j),
                                                rms_miss(unseen, first, j, &before),
                                                rms_miss(unseen, first, j, model)};
        found->uncertainty = greater(found->uncertainty, 3 * found->fit.spread[j].lag);
    }
    return judge(rig, found, error);
}

/* To four figures, which keeps the file readable. */
static double rounded(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.4g", value);
    return strtod(text, NULL);
}

static void keep(double *centre, double stated)
{
    *centre = isnan(*centre) ? stated : *centre;
}

static void keep_simulated_arm(struct sim_settings *sim, const struct rig *rig)
{
    for (int j = 0; j < JOINTS; j++) {
        keep(&sim->centre[j].stiffness, rig->servos[j].stiffness);
        keep(&sim->centre[j].damping, rig->servos[j].damping);
        keep(&sim->centre[j].rotor_inertia, rig->servos[j].rotor_inertia);
        keep(&sim->centre[j].friction, rig->servos[j].friction);
        keep(&sim->centre[j].delay, rig->servos[j].delay);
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
        struct servo *servo = &rig->servos[j];
        servo->stiffness = rounded(fitted->stiffness);
        servo->damping = rounded(fitted->damping);
        servo->rotor_inertia = rounded(fitted->rotor_inertia);
        servo->friction = rounded(fitted->friction);
        servo->delay = round(clamp(fitted->delay, 0, 0.1) * 1e5) / 1e5;
        servo->backlash = rounded(lesser(fitted->backlash / DEGREE, 10)) * DEGREE;
        settings->backlash[j] = servo->backlash;
        if (!simulated)
            settings->sim.centre[j] = *servo;
    }
    rig->grasp.extra_mass = rounded(rig->grasp.extra_mass + found->fit.models[0].more_payload);
    rig_hold(rig, &settings->profile.cup, true);
    settings->control.tracking.uncertainty = rounded(found->uncertainty);
    if (!simulated) {
        settings->sim.mismatch = settings->control.tracking.uncertainty;
        settings->sim.centre_extra_mass = NAN;
    }
}
