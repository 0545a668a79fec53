#include "study/tuning/identify.h"

#include <stdlib.h>

#include "base/units.h"

#define POOR_FIT 0.15            /* most of a joint's deviation that its model may miss */
#define FAIR_MISS (0.3 * DEGREE) /* that it may miss in any case; or half its play */
#define WORST_SPREAD 0.07 /* of a joint's lag, beyond which the recording has told little of it */
#define SEEN_BACKLASH (0.05 * DEGREE)
#define LEAST_UNCERTAINTY 0.03 /* a servo changes as much when it warms up */
#define EMPTY_UNCERTAINTY 0.1  /* a cup triples the loads that empty jaws showed */
#define MOST_UNCERTAINTY 0.15  /* that of a rig that was never identified */
#define RIGID 1e6              /* the stiffest link that a file can state, N m/rad */

// clang-format off
#define EACH_FITTED(ROW)                                                                           \
    ROW(stiffness, UNIT_STIFFNESS) ROW(derivative, UNIT_DAMPING) ROW(damping, UNIT_DAMPING)        \
    ROW(rotor_inertia, UNIT_INERTIA) ROW(friction, UNIT_TORQUE) ROW(load_friction, UNIT_SHARE)     \
    ROW(stiction, UNIT_SHARE) ROW(backlash, UNIT_ANGLE) ROW(gear_stiffness, UNIT_STIFFNESS)        \
    ROW(link_stiffness, UNIT_STIFFNESS) ROW(delay, UNIT_TIME)
#define KEY_OF(member, unit) "servos." #member,
#define PLACE_OF(member, unit) {offsetof(struct servo, member) / sizeof(double), unit},

const char *const identify_keys[] = {
    EACH_FITTED(KEY_OF) "servos.at_gain", "servos.at_voltage", "servos.uncertainty",
    "grasp.extra_mass", "sim.mismatch", "sim.centre", NULL};

static const struct {
    size_t index; /* in union servo_figures */
    enum unit unit;
} fitted[] = {EACH_FITTED(PLACE_OF)};
// clang-format on

static void check_joints(const struct arm_recording *recording, const struct rig *stated,
                         struct identification *found)
{
    struct played_row *played = allocated(calloc(3 * recording->count, sizeof *played));
    struct played_row *before = played + recording->count, *after = before + recording->count;
    for (size_t i = 0; i < recording->count; i++)
        for (int j = 0; j < MAX_JOINTS; j++)
            played[i].angle[j] = recording->rows[i].goal[j];
    arm_recording_play(recording, stated, false, before);
    arm_recording_play(recording, &found->fit.rig, false, after);
    for (int j = 0; j < stated->robot.joint_count; j++) {
        struct joint_miss goals = arm_recording_miss(recording, played, j, true);
        double rows = greater(goals.rows, 1);
        found->checks[j] = (struct joint_check){
            sqrt(joint_miss_scatter(goals) / rows),
            sqrt(arm_recording_miss(recording, before, j, true).squares / rows),
            sqrt(arm_recording_miss(recording, after, j, true).squares / rows)};
    }
    free(played);
}

static bool judge(const struct robot *robot, const struct identification *found,
                  struct error *error)
{
    bool shown = false;
    for (int j = 0; j < robot->joint_count; j++) {
        const struct joint_check *check = &found->checks[j];
        const double fair = greater(FAIR_MISS, found->fit.rig.robot.servos[j].backlash / 2);
        shown = shown || (found->fit.spread[j].lag < WORST_SPREAD && check->deviation > 0);
        if (!(check->after <= greater(POOR_FIT * check->deviation, fair)))
            return FAIL(
                error, STATUS_FAIL,
                "The fit is poor, so nothing was written: on readings that it had not seen, "
                "the model of %s misses by %.2f deg RMS, of %.2f deg to explain. Check that "
                "nothing touches the arm, and that the rig's link masses and cup are right.",
                robot->links[j].name, check->after / DEGREE, check->deviation / DEGREE);
    }
    return shown || FAIL(error, STATUS_FAIL,
                         "Nothing was written: the arm moved too little to show its servos. Run "
                         "\"spillrig identify\" without --from, or use a livelier recording.");
}

bool identify(const struct settings *settings, const struct arm_recording *recording, bool loaded,
              struct identification *found, struct error *error)
{
    const struct payload *payload = &settings->profile.payload;
    struct rig stated = settings->rig;
    rig_hold(&stated, payload, loaded);
    if (!servo_fit(recording, &stated, loaded ? payload : NULL, &found->fit))
        return FAIL(error, STATUS_FAIL,
                    "The fit does not settle, so nothing was written. Check that the rig's servos "
                    "and link masses are roughly right.");
    found->payload = loaded ? payload_in_jaws(&found->fit.rig, payload) : 0;
    found->uncertainty = loaded ? LEAST_UNCERTAINTY : EMPTY_UNCERTAINTY;
    for (int j = 0; j < stated.robot.joint_count; j++) {
        found->backlash_seen[j] = found->fit.spread[j].backlash < SEEN_BACKLASH;
        found->uncertainty =
            clamp(2 * found->fit.spread[j].lag, found->uncertainty, MOST_UNCERTAINTY);
    }
    found->uncertainty = round(found->uncertainty * 1e3) / 1e3;
    check_joints(recording, &stated, found);
    return judge(&stated.robot, found, error);
}

/* To four figures, which keeps the file readable. */
static double rounded(double value, enum unit unit)
{
    unit_parse(unit_rounded(value, unit).text, unit, &value, &(struct error){0});
    return value;
}

static void apply_joint(struct settings *settings, int j, const struct servo *found, bool simulated)
{
    union servo_figures stated = {settings->rig.robot.servos[j]}, new = {*found};
    union servo_figures given = {settings->servos.given[j]}, centre = {settings->sim.centre[j]};
    if (!isnan(settings->sim.backlash[j]))
        stated.servo.backlash = settings->sim.backlash[j];
    for (size_t i = 0; i < COUNT_OF(fitted); i++) {
        size_t at = fitted[i].index;
        if (isinf(new.at[at]))
            continue;
        given.at[at] = new.at[at] = rounded(new.at[at], fitted[i].unit);
        if (simulated && isnan(centre.at[at]))
            centre.at[at] = lesser(stated.at[at], RIGID);
        else if (!simulated)
            centre.at[at] = NAN;
    }
    if (!simulated)
        centre.servo.backlash = new.servo.backlash; /* in place of the rig's sim.backlash */
    settings->rig.robot.servos[j] = new.servo;
    settings->servos.given[j] = given.servo;
    settings->sim.centre[j] = centre.servo;
}

void identify_apply(struct settings *settings, const struct identification *found, bool simulated)
{
    struct rig *rig = &settings->rig;
    struct sim_settings *sim = &settings->sim;
    for (int j = 0; j < rig->robot.joint_count; j++)
        apply_joint(settings, j, &found->fit.rig.robot.servos[j], simulated);
    settings->servos.at_gain = settings->devices.arm.gain;
    settings->servos.at_voltage = rig->robot.servos[0].voltage;
    if (!simulated) {
        sim->mismatch = found->uncertainty;
        sim->centre_extra_mass = NAN;
    } else if (isnan(sim->centre_extra_mass)) {
        sim->centre_extra_mass = rig->grasp.extra_mass;
    }
    rig->grasp.extra_mass = rounded(found->fit.rig.grasp.extra_mass, UNIT_MASS);
    rig_hold(rig, &settings->profile.payload, true);
    settings->control.tracking.uncertainty = found->uncertainty;
    settings->control.tracking.feedforward.doubt = found->uncertainty;
}
