/* The keys of the guards, and of the faults that a profile may schedule. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "settings/keys.h"
#include "settings/settings.h"

#define GUARD(member) AT(struct settings, control.guards.member)
#define FAULT(member) AT(struct injection, member)

/* clang-format off */
#define WHEN                                                                                       \
    {"at", KEY_NUMBER, FAULT(at), .unit = UNIT_TIME, .most = 1e6, .preset = "0",                   \
     .help = "When it starts, counted from the first step"},                                       \
    {"for", KEY_NUMBER, FAULT(duration), .unit = UNIT_TIME, .least = 1e-3, .most = 1e6,            \
     NONE_IS(INFINITY), .preset = "none", .help = "How long it lasts; none for the whole trial"}
#define TARGET(text)                                                                               \
    {"target", KEY_TEXT, FAULT(target), .required = true, .help = (text)}
/* clang-format on */

#define SENSOR TARGET("imu, arm, or a joint's name or number")
#define JOINT TARGET("A joint's name or number, or arm for all of them")

static const struct key sensor_keys[] = {SENSOR, WHEN, {0}};

static const struct key error_keys[] = {
    SENSOR,
    WHEN,
    {"angle", KEY_NUMBER, FAULT(amount), .unit = UNIT_ANGLE, .least = -2 * M_PI, .most = 2 * M_PI,
     .help = "For a joint"},
    {"gyro", KEY_NUMBER, VECTOR(struct injection, gyro), .unit = UNIT_ANGULAR_SPEED, .least = -40,
     .most = 40, .help = "For the IMU, on each of its axes"},
    {"accel", KEY_NUMBER, VECTOR(struct injection, accel), .unit = UNIT_ACCEL, .least = -160,
     .most = 160, .help = "For the IMU, on each of its axes"},
    {0},
};

static const struct key delay_keys[] = {
    SENSOR,
    WHEN,
    {"by", KEY_NUMBER, FAULT(amount), .unit = UNIT_TIME, .least = 1e-3, .most = INJECTED_DELAY_MAX,
     .required = true, .help = "How old each reading is when it arrives"},
    {0},
};

static const struct key corrupt_keys[] = {
    SENSOR,
    WHEN,
    {"share", KEY_NUMBER, FAULT(amount), .unit = UNIT_SHARE, .least = 1e-4, .most = 1,
     .required = true, .help = "Of the frames, drawn at random"},
    {0},
};

static const struct key unplug_keys[] = {TARGET("Whose adapter: imu or arm"), WHEN, {0}};

static const struct key push_keys[] = {
    WHEN,
    {"force", KEY_NUMBER, VECTOR(struct injection, vector), .unit = UNIT_FORCE, .least = -200,
     .most = 200, .required = true, .help = "On the cup, in the base frame"},
    {0},
};

static const struct key torque_keys[] = {
    JOINT,
    WHEN,
    {"torque", KEY_NUMBER, FAULT(amount), .unit = UNIT_TORQUE, .least = -100, .most = 100,
     .required = true, .help = "About the joint's axis"},
    {0},
};

static const struct key jam_keys[] = {JOINT, WHEN, {0}};

static const struct key slip_keys[] = {
    WHEN,
    {"turn", KEY_NUMBER, VECTOR(struct injection, vector), .unit = UNIT_ANGLE, .least = -M_PI / 2,
     .most = M_PI / 2, .required = true, .help = "About the cup's own axes, over 0.1 s"},
    {0},
};

static const struct key brownout_keys[] = {
    WHEN,
    {"drop", KEY_NUMBER, FAULT(amount), .unit = UNIT_SHARE, .least = 0.01, .most = 1,
     .preset = "60 %", .help = "Of the supply; past a half the servos restart, limp"},
    {0},
};

/* In the order of enum injection_kind. */
static const struct key kinds[] = {
    {"dropout", KEY_RECORD, .keys = sensor_keys, .help = "No readings arrive"},
    {"stuck", KEY_RECORD, .keys = sensor_keys, .help = "The same reading keeps arriving"},
    {"offset", KEY_RECORD, .keys = error_keys, .help = "Readings are off by this much"},
    {"noise", KEY_RECORD, .keys = error_keys, .help = "Noise of this standard deviation"},
    {"delay", KEY_RECORD, .keys = delay_keys, .help = "Readings arrive late"},
    {"corrupt", KEY_RECORD, .keys = corrupt_keys, .help = "Frames fail their checksum"},
    {"unplug", KEY_RECORD, .keys = unplug_keys, .help = "Nothing passes either way"},
    {"push", KEY_RECORD, .keys = push_keys, .help = "A force on the cup"},
    {"torque", KEY_RECORD, .keys = torque_keys, .help = "A torque on a joint"},
    {"jam", KEY_RECORD, .keys = jam_keys, .help = "A joint cannot turn"},
    {"slip", KEY_RECORD, .keys = slip_keys, .help = "The cup turns in the grip"},
    {"brownout", KEY_RECORD, .keys = brownout_keys, .help = "The servos' supply sags"},
    {0},
};

_Static_assert(COUNT_OF(kinds) == INJECTION_KINDS + 1, "one row for each kind of fault");

#define ANGLE_LIMIT .unit = UNIT_ANGLE, .least = 0.1 * DEGREE, .most = M_PI, NONE_IS(INFINITY)
#define FROM_SERVOS .word = "auto", .word_value = NAN, .preset = "auto"
#define TIME_LIMIT .unit = UNIT_TIME, .least = 0.001, .most = 60, NONE_IS(INFINITY)

static const struct key keys[] = {
    {"safety.following", KEY_NUMBER, GUARD(following), ANGLE_LIMIT, .preset = "8 deg",
     .help = "How far a joint may be from its reference, beyond its servo's lag and play"},
    {"safety.stuck", KEY_NUMBER, GUARD(stuck), ANGLE_LIMIT, .preset = "3 deg",
     .help = "Travel of the reference, beyond the same, over which a reading must change"},
    {"safety.play", KEY_NUMBER, EACH(struct settings, control.guards.play), .unit = UNIT_ANGLE,
     .most = 30 * DEGREE, FROM_SERVOS, .help = "That play; auto is from the rig's servos"},
    {"safety.lag", KEY_NUMBER, EACH(struct settings, control.guards.lag), .unit = UNIT_TIME,
     .most = 1e6, FROM_SERVOS, .help = "That lag; auto is from the rig's servos"},
    {"safety.range", KEY_NUMBER, GUARD(range), ANGLE_LIMIT, .preset = "3 deg",
     .help = "How far a joint may be past the end of its range"},
    {"safety.speed", KEY_NUMBER, GUARD(speed), .unit = UNIT_SHARE, .least = 0.1, .most = 10,
     NONE_IS(INFINITY), .preset = "1.3",
     .help = "A joint's speed may be this share of its limit, plus 0.5 rad/s"},
    {"safety.tilt", KEY_NUMBER, GUARD(tilt), ANGLE_LIMIT, .preset = "12 deg",
     .help = "How far the cup's axis may be from its reference"},
    {"safety.spill_risk", KEY_NUMBER, GUARD(spill_risk), .unit = UNIT_SHARE, .least = 0.01,
     .most = 10, NONE_IS(INFINITY), .preset = "0.85",
     .help = "The upper bound on the spill risk that stops the arm"},
    {"safety.disagreement", KEY_NUMBER, GUARD(disagreement), ANGLE_LIMIT, .preset = "8 deg",
     .help = "How far the IMU and the joints may differ about the cup's axis"},
    {"safety.shock", KEY_NUMBER, GUARD(shock), .unit = UNIT_ACCEL, .least = 0.5, .most = 200,
     NONE_IS(INFINITY), .preset = "6 m/s^2",
     .help = "How far the force on the IMU may suddenly change"},
    {"safety.silence", KEY_NUMBER, GUARD(silence), TIME_LIMIT, .preset = "0.1 s",
     .help = "How long a sensor may give no current reading, beyond three of its periods"},
    {"safety.bad_frames", KEY_NUMBER, GUARD(bad_frames), .unit = UNIT_SHARE, .least = 0.001,
     .most = 1, .preset = "25 %", .help = "The share of its frames that a bus may go on losing"},
    {"safety.missed", KEY_NUMBER, GUARD(missed), TIME_LIMIT, .preset = "0.25 s",
     .help = "How much of the loop's time may be missed while the arm moves"},
    {"safety.voltage_low", KEY_NUMBER, GUARD(voltage_low), .unit = UNIT_SHARE, .most = 1,
     .preset = "60 %", .help = "The least supply, as a share of the servos' nominal voltage"},
    {"safety.voltage_high", KEY_NUMBER, GUARD(voltage_high), .unit = UNIT_SHARE, .least = 1,
     .most = 10, NONE_IS(INFINITY), .preset = "130 %", .help = "The most, likewise"},
    {"safety.temperature", KEY_NUMBER, GUARD(temperature), .unit = UNIT_TEMPERATURE, .least = 20,
     .most = 150, NONE_IS(INFINITY), .preset = "65", .help = "The hottest that a servo may be"},
    {"safety.trust_imu", KEY_FLAG, GUARD(trust_imu), .preset = "true",
     .help = "False logs the IMU but neither uses nor guards it, as before it is calibrated"},
    {"safety.arms", KEY_INTEGER, AT(struct settings, forecast_arms), .least = 1, .most = 60,
     .preset = "60", .help = "How many drawn arms judge a plan, besides the weakest"},
    {"faults", KEY_TAGGED, ARRAY(struct settings, faults.items, faults.count), .keys = kinds,
     .help = "Faults to inject; on hardware they need --allow-faults"},
    {0},
};

/* The mask of the joints that a word names. */
static unsigned joints_named(const struct robot *robot, const char *word)
{
    for (int j = 0; j < robot->joint_count; j++)
        if (strcasecmp(word, robot->links[j].name) == 0 || (word[0] == '1' + j && !word[1]))
            return 1U << j;
    return strcasecmp(word, "arm") == 0 ? robot_all_joints(robot) : 0;
}

static bool find_target(struct injection *fault, const struct rig *rig, struct key_origins *origins)
{
    bool whole = fault->kind == INJECT_UNPLUG, physical = injection_is_physical(fault->kind);
    fault->imu = strcasecmp(fault->target, "imu") == 0;
    fault->joints = joints_named(&rig->robot, fault->target);
    if (fault->imu && !physical && !rig->imu.fitted)
        return KEY_FAIL(origins, fault->target, "is imu, but the rig \"%s\" has none", rig->name);
    if (whole && !fault->imu && fault->joints != robot_all_joints(&rig->robot))
        return KEY_FAIL(origins, fault->target, "is \"%s\", but must be imu or arm", fault->target);
    if (fault->joints || (fault->imu && !physical))
        return true;
    struct suggestion names = {.typed = fault->target};
    for (int j = 0; j < rig->robot.joint_count; j++)
        suggestion_offer(&names, rig->robot.links[j].name, strlen(rig->robot.links[j].name));
    return KEY_FAIL(origins, fault->target,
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

static bool finish(void *record, struct key_origins *origins)
{
    struct settings *settings = record;
    settings->expect.onset = fault_schedule_onset(&settings->faults);
    for (int i = 0; i < settings->faults.count; i++) {
        struct injection *fault = &settings->faults.items[i];
        enum injection_kind kind = fault->kind;
        bool aimed = kind != INJECT_PUSH && kind != INJECT_SLIP && kind != INJECT_BROWNOUT;
        if (aimed && !find_target(fault, &settings->rig, origins))
            return false;
        if ((kind == INJECT_OFFSET || kind == INJECT_NOISE) && !check_size(fault, origins))
            return false;
    }
    return true;
}

const struct key_section safety_section = {"Safety", keys, finish};
