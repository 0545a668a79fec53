/* The keys of the controller. */
#include "settings/settings.h"

#define TRACKING(member) AT(struct settings, control.tracking.member)

static const char *controller_name(size_t index)
{
    return controllers[index].name;
}

static const struct key point_keys[] = {
    {"by", JOINT_VECTOR(struct correction_point, angle), UNIT_ANGLE, -CORRECTION_MOST,
     CORRECTION_MOST, .required = true, .help = "Offset of each joint"},
    {0},
};

static const struct key keys[] = {
    {"control.controller", TRACKING(controller), .preset = "pid", .choice = controller_name,
     .help = "The feedback law on the cup's orientation"},
    {"pid.kp", TRACKING(gains.kp), UNIT_NONE, 0, 20, "0.1", .help = "Proportional gain"},
    {"pid.ki", TRACKING(gains.ki), UNIT_PER_SECOND, 0, 200, "3", .help = "Integral gain"},
    {"pid.kd", TRACKING(gains.kd), UNIT_TIME, 0, 2, "0", .help = "Derivative gain"},
    {"pid.filter", TRACKING(gains.filter), UNIT_TIME, 0.001, 1, "20 ms",
     .help = "Time constant of the derivative"},
    {"pid.limit", TRACKING(gains.limit), UNIT_ANGLE, 0, 45 * DEGREE, "15 deg",
     .help = "Most that the PID adds to a joint's goal"},
    {"control.sag_gain", TRACKING(sag_gain), UNIT_PER_SECOND, 0, 50, "1",
     .help = "Integral gain on each joint's error"},
    {"control.feedforward", TRACKING(feedforward.enabled), .preset = "true",
     .help = "Send the goals that make soft servos follow the plan"},
    {"control.crossing", TRACKING(feedforward.crossing), UNIT_TIME, 0, 1, "100 ms",
     .help = "Time in which a motor is sent across its gear's play; 0 for never"},
    {"control.give", TRACKING(give), UNIT_SHARE, 0, 0.95, AUTO,
     .help = "Share of its stiffness that an upright joint with play gives up, so as not to "
             "rattle; auto suits the bus's delay"},
    {"imu.tolerance", TRACKING(imu_tolerance), UNIT_ANGLE, 0, 5 * DEGREE, "1.2 deg",
     .help =
         "A lesser tilt between IMU and joints, when the cup is first held, is the IMU's error"},
    {"servos.uncertainty", TRACKING(uncertainty), UNIT_SHARE, 0, 0.9, AUTO,
     .help = "How far the real servos may be from these figures; auto is sim.mismatch"},

    {"learned.profile", TRACKING(learned.profile),
     .help = "Checksum of the profile that `spillrig learn` ran"},
    {"learned.rig", TRACKING(learned.rig), .help = "Checksum of its rig"},
    {"learned.duration", TRACKING(learned.duration), UNIT_TIME, 0, 60,
     .help = "Duration of its plan"},
    {"learned.points",
     ARRAY(struct settings, control.tracking.learned.points, control.tracking.learned.count),
     .keys = point_keys, .help = "Evenly spaced points of a B-spline that is added to that plan"},
    {0},
};

static bool finish(struct settings *settings, struct key_origins *origins)
{
    (void)origins;
    struct tracking_settings *tracking = &settings->control.tracking;
    tracking->feedforward.doubt =
        isnan(tracking->uncertainty) ? settings->sim.mismatch : tracking->uncertainty;
    return true;
}

const struct key_section control_section = {"Controller", keys, finish};
