/* The keys of the controller. */
#include "config/keys.h"
#include "config/settings.h"

#define TRACKING(member) AT(struct settings, control.tracking.member)

static const char *controller_name(size_t index)
{
    return controllers[index].name;
}

static const struct key keys[] = {
    {"control.controller", KEY_TEXT, TRACKING(controller), .choice = controller_name,
     .preset = "pid", .help = "The feedback law on the cup's orientation"},
    {"pid.kp", KEY_NUMBER, TRACKING(gains.kp), .most = 20, .preset = "0.1",
     .help = "Proportional gain"},
    {"pid.ki", KEY_NUMBER, TRACKING(gains.ki), .unit = UNIT_FREQUENCY, .most = 200, .preset = "3",
     .help = "Integral gain"},
    {"pid.kd", KEY_NUMBER, TRACKING(gains.kd), .unit = UNIT_TIME, .most = 2, .preset = "0",
     .help = "Derivative gain"},
    {"pid.filter", KEY_NUMBER, TRACKING(gains.filter), .unit = UNIT_TIME, .least = 0.001, .most = 1,
     .preset = "20 ms", .help = "Time constant of the derivative"},
    {"pid.limit", KEY_NUMBER, TRACKING(gains.limit), .unit = UNIT_ANGLE, .most = 45 * DEGREE,
     .preset = "15 deg", .help = "Most that the PID adds to a joint's goal"},
    {"control.sag_gain", KEY_NUMBER, TRACKING(sag_gain), .unit = UNIT_FREQUENCY, .most = 50,
     .preset = "2", .help = "Integral gain on the three joints that place the cup"},
    {"control.feedforward", KEY_FLAG, TRACKING(feedforward), .preset = "true",
     .help = "Send the goals that make soft servos follow the plan"},
    {"control.crossing", KEY_NUMBER, TRACKING(crossing), .unit = UNIT_TIME, .most = 1,
     .preset = "80 ms",
     .help = "Time in which a motor is sent across its gear's play; 0 for never"},
    {0},
};

const struct key_section control_section = {"Controller", keys, NULL};
