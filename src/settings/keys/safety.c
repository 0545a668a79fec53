/* The keys of the guards, and of the faults that a profile may schedule. */
#include <strings.h>

#include "settings/settings.h"

#define GUARD(member) AT(struct settings, control.guards.member)
#define FAULT(member) AT(struct injection, member)

/* clang-format off */
#define WHEN                                                                                       \
    {"at", FAULT(at), UNIT_TIME, 0, 1e6, "0",                                                      \
     .help = "When it starts, counted from the first step"},                                       \
    {"for", FAULT(duration), UNIT_TIME, 1e-3, 1e6, "none", NONE_IS(INFINITY),                      \
     .help = "How long it lasts; none for the whole trial"}
#define TARGET(text)                                                                               \
    {"target", FAULT(target), .required = true, .help = (text)}
/* clang-format on */

#define SENSOR TARGET("imu, arm, or a joint's name or number")
#define JOINT TARGET("A joint's name or number, or arm for all of them")

static const struct key sensor_keys[] = {SENSOR, WHEN, {0}};

static const struct key error_keys[] = {
    SENSOR,
    WHEN,
    {"angle", FAULT(amount), ONE_TURN, .help = "For a joint"},
    {"gyro", VECTOR(struct injection, gyro), UNIT_ANGULAR_SPEED, -40, 40,
     .help = "For the IMU, on each of its axes"},
    {"accel", VECTOR(struct injection, accel), UNIT_ACCEL, -160, 160,
     .help = "For the IMU, on each of its axes"},
    {0},
};

static const struct key delay_keys[] = {
    SENSOR,
    WHEN,
    {"by", FAULT(amount), UNIT_TIME, 1e-3, INJECTED_DELAY_MAX, .required = true,
     .help = "How old each reading is when it arrives"},
    {0},
};

static const struct key corrupt_keys[] = {
    SENSOR,
    WHEN,
    {"share", FAULT(amount), UNIT_SHARE, 1e-4, 1, .required = true,
     .help = "Of the frames, drawn at random"},
    {0},
};

static const struct key unplug_keys[] = {TARGET("Whose adapter: imu or arm"), WHEN, {0}};

static const struct key push_keys[] = {
    WHEN,
    {"force", VECTOR(struct injection, vector), UNIT_FORCE, -200, 200, .required = true,
     .help = "On the cup, in the base frame"},
    {0},
};

static const struct key torque_keys[] = {
    JOINT,
    WHEN,
    {"torque", FAULT(amount), UNIT_TORQUE, -100, 100, .required = true,
     .help = "About the joint's axis"},
    {0},
};

static const struct key jam_keys[] = {JOINT, WHEN, {0}};

static const struct key slip_keys[] = {
    WHEN,
    {"turn", VECTOR(struct injection, vector), UNIT_ANGLE, -M_PI / 2, M_PI / 2, .required = true,
     .help = "About the cup's own axes, over 0.1 s"},
    {0},
};

static const struct key brownout_keys[] = {
    WHEN,
    {"drop", FAULT(amount), UNIT_SHARE, 0.01, 1, "60 %",
     .help = "Of the supply; past a half the servos restart, limp"},
    {0},
};

/* In the order of enum injection_kind. */
static const struct key kinds[] = {
    {"dropout", .keys = sensor_keys, .help = "No readings arrive"},
    {"stuck", .keys = sensor_keys, .help = "The same reading keeps arriving"},
    {"offset", .keys = error_keys, .help = "Readings are off by this much"},
    {"noise", .keys = error_keys, .help = "Noise of this standard deviation"},
    {"delay", .keys = delay_keys, .help = "Readings arrive late"},
    {"corrupt", .keys = corrupt_keys, .help = "Frames fail their checksum"},
    {"unplug", .keys = unplug_keys, .help = "Nothing passes either way"},
    {"push", .keys = push_keys, .help = "A force on the cup"},
    {"torque", .keys = torque_keys, .help = "A torque on a joint"},
    {"jam", .keys = jam_keys, .help = "A joint cannot turn"},
    {"slip", .keys = slip_keys, .help = "The cup turns in the grip"},
    {"brownout", .keys = brownout_keys, .help = "The servos' supply sags"},
    {0},
};

_Static_assert(COUNT_OF(kinds) == INJECTION_KINDS + 1, "one row for each kind of fault");

#define ANGLE_LIMIT UNIT_ANGLE, 0.1 * DEGREE, M_PI, NONE_IS(INFINITY)
#define TIME_LIMIT UNIT_TIME, 0.001, 60, NONE_IS(INFINITY)

static const struct key keys[] = {
    {"safety.following", GUARD(following), ANGLE_LIMIT, .preset = "8 deg",
     .help = "How far a joint may be from its reference, beyond its servo's lag and play"},
    {"safety.stuck", GUARD(stuck), ANGLE_LIMIT, .preset = "3 deg",
     .help = "Travel of the reference, beyond the same, over which a reading must change"},
    {"safety.play", EACH(struct settings, control.guards.play), UNIT_ANGLE, 0, 30 * DEGREE, AUTO,
     .help = "That play; auto is from the rig's servos"},
    {"safety.lag", EACH(struct settings, control.guards.lag), UNIT_TIME, 0, 1e6, AUTO,
     .help = "That lag; auto is from the rig's servos"},
    {"safety.range", GUARD(range), ANGLE_LIMIT, .preset = "3 deg",
     .help = "How far a joint may be past the end of its range"},
    {"safety.speed", GUARD(speed), UNIT_SHARE, 0.1, 10, "1.3", NONE_IS(INFINITY),
     .help = "A joint's speed may be this share of its limit, plus 0.5 rad/s"},
    {"safety.tilt", GUARD(tilt), ANGLE_LIMIT, .preset = "12 deg",
     .help = "How far the cup's axis may be from its reference"},
    {"safety.spill_risk", GUARD(spill_risk), UNIT_SHARE, 0.01, 10, "0.85", NONE_IS(INFINITY),
     .help = "The upper bound on the spill risk that stops the arm"},
    {"safety.disagreement", GUARD(disagreement), ANGLE_LIMIT, .preset = "8 deg",
     .help = "How far the IMU and the joints may differ about the cup's axis"},
    {"safety.shock", GUARD(shock), UNIT_ACCEL, 0.5, 200, "6 m/s^2", NONE_IS(INFINITY),
     .help = "How far the force on the IMU may suddenly change"},
    {"safety.silence", GUARD(silence), TIME_LIMIT, .preset = "0.1 s",
     .help = "How long a sensor may give no current reading, beyond three of its periods"},
    {"safety.bad_frames", GUARD(bad_frames), UNIT_SHARE, 0.001, 1, "25 %",
     .help = "The share of its frames that a bus may go on losing"},
    {"safety.missed", GUARD(missed), TIME_LIMIT, .preset = "0.25 s",
     .help = "How much of the loop's time may be missed while the arm moves"},
    {"safety.voltage_low", GUARD(voltage_low), UNIT_SHARE, 0, 1, "60 %",
     .help = "The least supply, as a share of the servos' nominal voltage"},
    {"safety.voltage_high", GUARD(voltage_high), UNIT_SHARE, 1, 10, "130 %", NONE_IS(INFINITY),
     .help = "The most, likewise"},
    {"safety.temperature", GUARD(temperature), UNIT_TEMPERATURE, 20, 150, "65", NONE_IS(INFINITY),
     .help = "The hottest that a servo may be"},
    {"safety.trust_imu", GUARD(trust_imu), .preset = "true",
     .help = "False logs the IMU but neither uses nor guards it, as before it is calibrated"},
    {"safety.arms", AT(struct settings, forecast_arms), UNIT_NONE, 1, 60, "60",
     .help = "How many drawn arms judge a plan, besides the weakest"},
    {"faults", ARRAY(struct settings, faults.items, faults.count), .keys = kinds, .tagged = true,
     .help = "Faults to inject; on hardware they need --allow-faults"},
    {0},
};

static bool find_target(struct injection *fault, const struct settings *settings,
                        struct key_origins *origins)
{
    const struct rig *rig = &settings->rig;
    bool whole = fault->kind == INJECT_UNPLUG, physical = injection_is_physical(fault->kind);
    struct suggestion names = {.typed = fault->target};
    const int joint = chain_find_joint(&settings->chain, &names);
    fault->imu = strcasecmp(fault->target, "imu") == 0;
    fault->joints = joint >= 0                              ? 1U << joint
                    : strcasecmp(fault->target, "arm") == 0 ? robot_all_joints(&rig->robot)
                                                            : 0;
    if (fault->imu && !physical && !rig->imu.fitted)
        return KEY_FAIL(origins, fault->target, "is imu, but the rig \"%s\" has none", rig->name);
    if (whole && !fault->imu && fault->joints != robot_all_joints(&rig->robot))
        return KEY_FAIL(origins, fault->target, "is \"%s\", but must be imu or arm", fault->target);
    return fault->joints || (fault->imu && !physical) ||
           KEY_FAIL(origins, fault->target,
                    "is \"%s\", but must be %sarm, 1 to %d, or a joint's name. %s", fault->target,
                    physical ? "" : "imu, ", rig->robot.joint_count, suggestion_text(&names));
}

static bool check_size(struct injection *fault, struct key_origins *origins)
{
    bool of_imu = vec3_length(fault->gyro) + vec3_length(fault->accel) > 0;
    bool of_joint = fault->amount != 0;
    if (of_imu == fault->imu && of_joint != fault->imu)
        return true;
    return KEY_FAIL(origins, fault->target, "is %s, so the fault's size must be given by %s",
                    fault->target, fault->imu ? "gyro or accel, not angle" : "angle alone");
}

static bool finish(struct settings *settings, struct key_origins *origins)
{
    settings->expect.onset = fault_schedule_onset(&settings->faults);
    for (int i = 0; i < settings->faults.count; i++) {
        struct injection *fault = &settings->faults.items[i];
        enum injection_kind kind = fault->kind;
        bool aimed = kind != INJECT_PUSH && kind != INJECT_SLIP && kind != INJECT_BROWNOUT;
        if (aimed && !find_target(fault, settings, origins))
            return false;
        if ((kind == INJECT_OFFSET || kind == INJECT_NOISE) && !check_size(fault, origins))
            return false;
    }
    return true;
}

const struct key_section safety_section = {"Safety", keys, finish};
