#include "log/signals.h"

static double tilt_of(struct vec3 axis)
{
    return angle_of_chord(vec3_length(vec3_sub(axis, VEC3_UP)));
}

static double lean(double component)
{
    return asin(clamp(component, -1, 1));
}

static struct vec3 slope(const struct record *record)
{
    return record->has_truth ? record->truth.slope : record->control.estimate.slope;
}

/* clang-format off */
#define FORMULA(name, value) static double name(const struct record *r, int j) { (void)j; return value; }

FORMULA(wave, record_wave(r))
FORMULA(tilt_error, record_tilt_error(r))
FORMULA(axial_force, record_axial_force(r))
FORMULA(vessel, record_peak(r).risk_vessel + 1)
FORMULA(estimated, !r->has_truth)
FORMULA(spill_risk, record_peak(r).risk)
FORMULA(slope_x, slope(r).x)
FORMULA(slope_y, slope(r).y)
FORMULA(tilt, tilt_of(record_axis(r)))
FORMULA(tilt_est, tilt_of(r->control.estimate.cup.axis))
FORMULA(tilt_ref, tilt_of(r->control.tracking.reference_axis))
FORMULA(tilt_x, lean(record_axis(r).x))
FORMULA(tilt_y, lean(record_axis(r).y))
FORMULA(tilt_x_ref, lean(r->control.tracking.reference_axis.x))
FORMULA(tilt_y_ref, lean(r->control.tracking.reference_axis.y))
FORMULA(cup_x, record_position(r).x)
FORMULA(cup_y, record_position(r).y)
FORMULA(cup_z, record_position(r).z)
FORMULA(distance, vec3_length(vec3_sub(record_position(r), r->origin)))
FORMULA(position_error,
        vec3_length(vec3_sub(record_position(r), r->control.tracking.reference_position)))
FORMULA(cup_speed, vec3_length(r->control.estimate.cup.velocity))
FORMULA(angle, r->has_truth ? r->truth.angle[j] : r->sensors.joints[j].angle)

#define MEMBER(name, scale, member, help) {FIELD(name, struct record, member), scale, NULL, help}
#define DERIVED(label, scale, formula, help) {{.name = (label)}, scale, formula, help}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define JOINT_MEMBER(n, name, scale, array, member, help)                                          \
    {JOINT_FIELD(n, name, struct record, array, member), scale, NULL, n == 1 ? help : NULL}
#define JOINT_DERIVED(n, label, scale, formula, help)                                              \
    {{.name = "q" #n label, .joint = n}, scale, formula, n == 1 ? help : NULL}
#define WRIST(name, term,  help)                                                                   \
    MEMBER("pid4_" name, DEG, control.controller.tilt[1].term, help),                                    \
    MEMBER("pid5_" name, -DEG, control.controller.tilt[0].term, NULL)
// NOLINTEND(bugprone-macro-parentheses)

#define MM 1e3
#define DEG (1 / DEGREE)

const struct signal signals[] = {
    DERIVED("wave_mm", MM, wave, "Greatest height of the liquid at the wall"),
    DERIVED("spill_risk", 1, spill_risk, "Wave over the room below the rim; 1 spills"),
    DERIVED("tilt_deg", DEG, tilt, "Of the cup's axis from upright"),
    DERIVED("tilt_ref_deg", DEG, tilt_ref, "The same of the reference"),
    DERIVED("tilt_error_deg", DEG, tilt_error, "Between the cup's axis and the reference's"),
    DERIVED("distance_mm", MM, distance, "Of the cup from the start, in a straight line"),
    DERIVED("estimated", 1, estimated, "0: the cup's signals are the simulation's true ones; 1: they are estimates"),
    MEMBER("wave_est_mm", MM, control.estimate.wave, "The controller's estimates"),
    MEMBER("spill_risk_est", 1, control.estimate.spill_risk, NULL),
    DERIVED("tilt_est_deg", DEG, tilt_est, NULL),
    MEMBER("tilt_error_est_deg", DEG, control.tracking.tilt_error, NULL),
    MEMBER("wave_bound_mm", MM, control.estimate.bound.wave, "Upper bound on the wave, by the estimate"),
    MEMBER("envelope_mm", MM, control.estimate.envelope, "Estimated bound on the wave if the cup stayed still"),
    MEMBER("disagreement_deg", DEG, control.estimate.disagreement, "Between the IMU's tilt and the joints'"),
    DERIVED("vessel", 1, vessel, "On a tray, the one nearest to spilling, from 1"),
    DERIVED("axial_force_g", 1, axial_force, "Felt along the cup's axis"),
    DERIVED("slope_x_mm", MM, slope_x, "Rise of the surface at the wall, towards +x and +y"),
    DERIVED("slope_y_mm", MM, slope_y, NULL),
    DERIVED("tilt_x_deg", DEG, tilt_x, "Lean of the cup's axis towards +x and +y"),
    DERIVED("tilt_y_deg", DEG, tilt_y, NULL),
    DERIVED("tilt_x_ref_deg", DEG, tilt_x_ref, "The same of the reference"),
    DERIVED("tilt_y_ref_deg", DEG, tilt_y_ref, NULL),
    DERIVED("x_mm", MM, cup_x, "Centre of the still surface, in the base frame"),
    DERIVED("y_mm", MM, cup_y, NULL),
    DERIVED("z_mm", MM, cup_z, NULL),
    MEMBER("x_ref_mm", MM, control.tracking.reference_position.x, "The same of the reference"),
    MEMBER("y_ref_mm", MM, control.tracking.reference_position.y, NULL),
    MEMBER("z_ref_mm", MM, control.tracking.reference_position.z, NULL),
    DERIVED("position_error_mm", MM, position_error, "Between the two"),
    MEMBER("x_target_mm", MM, target.x, "The newest target, while following"),
    MEMBER("y_target_mm", MM, target.y, NULL),
    MEMBER("z_target_mm", MM, target.z, NULL),
    DERIVED("speed_m_s", 1, cup_speed, "Estimated speed of the cup"),
    EACH_JOINT(JOINT_DERIVED, "_deg", DEG, angle, "Joint angles: true, or else as read"),
    EACH_JOINT(JOINT_MEMBER, "_ref_deg", DEG, control.tracking.reference_angle, , "Where the joints should be"),
    EACH_JOINT(JOINT_MEMBER, "_read_deg", DEG, sensors.joints, .angle, "What the encoders said"),
    EACH_JOINT(JOINT_MEMBER, "_goal_deg", DEG, goals.joints.angle, , "What the servos were told"),
    EACH_JOINT(JOINT_MEMBER, "_feedforward_deg", DEG, control.tracking.feedforward, , "Added to the goal by feed-forward"),
    EACH_JOINT(JOINT_MEMBER, "_sag_deg", DEG, control.controller.sag, , "Added to the goal against sag"),
    EACH_JOINT(JOINT_MEMBER, "_aim_deg", DEG, control.controller.aim, , "Added to the goal by the PID on the cup's tilt"),
    EACH_JOINT(JOINT_MEMBER, "_load", 1, sensors.joints, .load, "Signed share of full effort"),
    EACH_JOINT(JOINT_MEMBER, "_supply_v", 1, sensors.joints, .voltage, "Servo voltage"),
    EACH_JOINT(JOINT_MEMBER, "_temperature_degc", 1, sensors.joints, .temperature, "Servo temperature"),
    WRIST("error_deg", error, "The PID's error in the cup's pitch and roll, which joints 4 and 5 of an SO-101 turn"),
    WRIST("p_deg", p, "Its proportional term"),
    WRIST("i_deg", i, "Its integral term"),
    WRIST("d_deg", d, "Its derivative term"),
    MEMBER("trial_time_s", 1, time, "Since the profile's steps began"),
    MEMBER("phase", 1, phase, "1 approach, 2 steps, 3 settling"),
    MEMBER("step", 1, control.step, "Of the profile, from 0; -1 for none"),
    MEMBER("moving", 1, control.moving, "1 while the reference is not at rest"),
    MEMBER("loaded", 1, control.loaded, "1 while the jaws hold the cup"),
    MEMBER("state", 1, control.state, "0 disabled, 1 enabling, 2 holding, 3 running, 4 jogging, 5 stopping, 6 braking from a fault, 7 fault, 8 following"),
    MEMBER("fault", 1, control.fault.cause, "The latched fault, by number; 0 for none"),
    MEMBER("late_us", 1e6, late, "How late the daemon's tick woke"),
    MEMBER("busy_us", 1e6, busy, "How long it took"),
    MEMBER("arm_bad_frames", 1, sensors.buses[DEVICE_ARM].bad_frames, "Corrupt, late or missing since the last tick"),
    MEMBER("imu_bad_frames", 1, sensors.buses[DEVICE_IMU].bad_frames, NULL),
    MEMBER("arm_round_trip_ms", 1e3, sensors.buses[DEVICE_ARM].round_trip, "Of the last exchange on the bus"),
    MEMBER("imu_round_trip_ms", 1e3, sensors.buses[DEVICE_IMU].round_trip, NULL),
};
/* clang-format on */

const size_t signal_count = COUNT_OF(signals);
_Static_assert(COUNT_OF(signals) <= SIGNALS_MAX, "raise SIGNALS_MAX");

const struct signal *signal_named(const char *name)
{
    for (size_t i = 0; i < signal_count; i++)
        if (strcmp(signals[i].field.name, name) == 0)
            return &signals[i];
    return NULL;
}

bool signal_is_controllers(const struct signal *signal)
{
    size_t at = signal->field.offset;
    if (signal->derive)
        return signal->derive == tilt_est || signal->derive == tilt_ref;
    return at - offsetof(struct record, goals) < sizeof(struct goals) ||
           at - offsetof(struct record, control) < sizeof(struct telemetry);
}

json_t *signals_json(const struct record *record)
{
    json_t *object = json_object();
    for (size_t i = 0; i < signal_count; i++) {
        double value = signal_value(&signals[i], record);
        if (isfinite(value))
            json_object_set_new_nocheck(object, signals[i].field.name, json_real(value));
    }
    return object;
}
