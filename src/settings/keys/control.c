/* The keys of the controller. */
#include "settings/keys.h"
#include "settings/settings.h"

#define TRACKING(member) AT(struct settings, control.tracking.member)

static const char *controller_name(size_t index)
{
    return controllers[index].name;
}

static const struct key point_keys[] = {
    {"by", KEY_NUMBER, JOINT_VECTOR(struct correction_point, angle), .unit = UNIT_ANGLE,
     .least = -CORRECTION_MOST, .most = CORRECTION_MOST, .required = true,
     .help = "Offset of each joint"},
    {0},
};

static const struct key keys[] = {
    {"control.controller", KEY_TEXT, TRACKING(controller), .choice = controller_name,
     .preset = "pid", .help = "The feedback law on the cup's orientation"},
    {"pid.kp", KEY_NUMBER, TRACKING(gains.kp), .most = 20, .preset = "0.1",
     .help = "Proportional gain"},
    {"pid.ki", KEY_NUMBER, TRACKING(gains.ki), .unit = UNIT_PER_SECOND, .most = 200, .preset = "3",
     .help = "Integral gain"},
    {"pid.kd", KEY_NUMBER, TRACKING(gains.kd), .unit = UNIT_TIME, .most = 2, .preset = "0",
     .help = "Derivative gain"},
    {"pid.filter", KEY_NUMBER, TRACKING(gains.filter), .unit = UNIT_TIME, .least = 0.001, .most = 1,
     .preset = "20 ms", .help = "Time constant of the derivative"},
    {"pid.limit", KEY_NUMBER, TRACKING(gains.limit), .unit = UNIT_ANGLE, .most = 45 * DEGREE,
     .preset = "15 deg", .help = "Most that the PID adds to a joint's goal"},
    {"control.sag_gain", KEY_NUMBER, TRACKING(sag_gain), .unit = UNIT_PER_SECOND, .most = 50,
     .preset = "1", .help = "Integral gain on each joint's error"},
    {"control.feedforward", KEY_FLAG, TRACKING(feedforward.enabled), .preset = "true",
     .help = "Send the goals that make soft servos follow the plan"},
    {"control.crossing", KEY_NUMBER, TRACKING(feedforward.crossing), .unit = UNIT_TIME, .most = 1,
     .preset = "100 ms",
     .help = "Time in which a motor is sent across its gear's play; 0 for never"},
    {"control.give", KEY_NUMBER, TRACKING(give), .unit = UNIT_SHARE, .most = 0.95, .word = "auto",
     .word_value = NAN, .preset = "auto",
     .help = "Share of its stiffness that an upright joint with play gives up, so as not to "
             "rattle; auto suits the bus's delay"},
    {"imu.tolerance", KEY_NUMBER, TRACKING(imu_tolerance), .unit = UNIT_ANGLE, .most = 5 * DEGREE,
     .preset = "1.2 deg",
     .help =
         "A lesser tilt between IMU and joints, when the cup is first held, is the IMU's error"},
    {"servos.uncertainty", KEY_NUMBER, TRACKING(uncertainty), .unit = UNIT_SHARE, .most = 0.9,
     .word = "auto", .word_value = NAN, .preset = "auto",
     .help = "How far the real servos may be from these figures; auto is sim.mismatch"},

    {"learned.profile", KEY_INTEGER, TRACKING(learned.profile),
     .help = "Checksum of the profile that `spillrig learn` ran"},
    {"learned.rig", KEY_INTEGER, TRACKING(learned.rig), .help = "Checksum of its rig"},
    {"learned.duration", KEY_NUMBER, TRACKING(learned.duration), .unit = UNIT_TIME, .most = 60,
     .help = "Duration of its plan"},
    {"learned.points", KEY_RECORD,
     ARRAY(struct settings, control.tracking.learned.points, control.tracking.learned.count),
     .keys = point_keys, .help = "Evenly spaced points of a B-spline that is added to that plan"},
    {0},
};

static bool finish(void *record, struct key_origins *origins)
{
    (void)origins;
    struct settings *settings = record;
    struct tracking_settings *tracking = &settings->control.tracking;
    tracking->feedforward.doubt =
        isnan(tracking->uncertainty) ? settings->sim.mismatch : tracking->uncertainty;
    return true;
}

const struct key_section control_section = {"Controller", keys, finish};
