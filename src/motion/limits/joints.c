/* Each joint's range, speed, acceleration and jerk. */
#include "motion/constraint.h"

static int measure_range(const struct limits *limits, const struct instant *at, struct use *uses)
{
    const struct robot *robot = &limits->rig->robot;
    for (int j = 0; j < robot->joint_count; j++) {
        const double lower = robot->links[j].lower, upper = robot->links[j].upper;
        uses[j] =
            (struct use){(2 * at->joints.angle[j] - lower - upper) / (upper - lower), .part = j};
    }
    return robot->joint_count;
}

static int shares(const struct limits *limits, const double *rates, const double *most,
                  struct use *uses)
{
    const int count = limits->rig->robot.joint_count;
    for (int j = 0; j < count; j++)
        uses[j] = (struct use){rates[j] / most[j], .part = j};
    return count;
}

static int measure_speed(const struct limits *limits, const struct instant *at, struct use *uses)
{
    return shares(limits, at->joints.speed, limits->rig->robot.limits.speed, uses);
}

static int measure_accel(const struct limits *limits, const struct instant *at, struct use *uses)
{
    return shares(limits, at->joints.accel, limits->rig->robot.limits.accel, uses);
}

static int measure_jerk(const struct limits *limits, const struct instant *at, struct use *uses)
{
    return shares(limits, at->jerk, limits->rig->robot.limits.jerk, uses);
}

const struct constraint range_constraint = {"range",
                                            measure_range,
                                            ORDER_ANGLE,
                                            NORM_ABSOLUTE,
                                            .linear = true,
                                            .weight = 1,
                                            .breach = "would leave its range"};

const struct constraint speed_constraint = {"speed",       measure_speed,  ORDER_SPEED,
                                            NORM_ABSOLUTE, .linear = true, .margin = 0.001,
                                            .weight = 1};

const struct constraint accel_constraint = {"acceleration", measure_accel,  ORDER_ACCEL,
                                            NORM_ABSOLUTE,  .linear = true, .margin = 0.001,
                                            .weight = 0.5};

const struct constraint jerk_constraint = {"jerk",        measure_jerk,   ORDER_JERK,
                                           NORM_ABSOLUTE, .linear = true, .margin = 0.001,
                                           .weight = 0.2};
