#include "log/topics.h"

/* Replay is exact only while every member of sensors, goals and command has its row here. */

#define TICK(name, member) FIELD(name, struct record, member)

/* clang-format off */
#define JOINT(name, j)                                                                             \
    TICK(name "_time_s", sensors.joints[j].time),                                                  \
    TICK(name "_rad", sensors.joints[j].angle),                                                    \
    TICK(name "_held_goal_rad", sensors.joints[j].held_goal),                                      \
    TICK(name "_load", sensors.joints[j].load),                                                    \
    TICK(name "_supply_v", sensors.joints[j].voltage),                                             \
    TICK(name "_temperature_degc", sensors.joints[j].temperature),                                 \
    TICK(name "_alarms", sensors.joints[j].alarms),                                                \
    TICK(name "_fresh", sensors.joints[j].fresh),                                                  \
    TICK(name "_torque_on", sensors.joints[j].torque_on)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_JOINT(name, array)                                                                    \
    TICK("q1_" name, array[0]), TICK("q2_" name, array[1]), TICK("q3_" name, array[2]),            \
    TICK("q4_" name, array[3]), TICK("q5_" name, array[4]), TICK("q6_" name, array[5]), \
    TICK("q7_" name, array[6]), TICK("q8_" name, array[7])

#define AXES(name, unit, owner, member)                                                            \
    FIELD(name "_x" unit, owner, member.x), FIELD(name "_y" unit, owner, member.y),                \
    FIELD(name "_z" unit, owner, member.z)
// NOLINTEND(bugprone-macro-parentheses)

#define BUS(name, device)                                                                          \
    TICK(name "_bad_frames", sensors.buses[device].bad_frames),                                    \
    TICK(name "_unplugged", sensors.buses[device].unplugged),                                      \
    TICK(name "_round_trip_s", sensors.buses[device].round_trip)

static const struct field tick_fields[] = {
    TICK("now_s", now),
    TICK("trial_time_s", time),
    TICK("phase", phase),
    TICK("last", last),
    TICK("stopped", stopped),
    JOINT("q1", 0), JOINT("q2", 1), JOINT("q3", 2), JOINT("q4", 3), JOINT("q5", 4),
    JOINT("q6", 5), JOINT("q7", 6), JOINT("q8", 7),
    EACH_JOINT("guard_rad", sensors.guard_angle),
    BUS("arm", DEVICE_ARM), BUS("imu", DEVICE_IMU),
    TICK("grip", sensors.grip),
    TICK("torque", goals.torque),
    TICK("jaws", goals.jaws),
    EACH_JOINT("goal_rad", goals.joints.angle),
    EACH_JOINT("goal_rad_s", goals.joints.speed),
    EACH_JOINT("goal_rad_s2", goals.joints.accel),
};
/* clang-format on */

static const struct field imu_fields[] = {
    FIELD("time_s", struct imu_sample, time),
    AXES("gyro", "_rad_s", struct imu_sample, gyro),
    AXES("accel", "_m_s2", struct imu_sample, accel),
};

static const struct field command_fields[] = {
    FIELD("kind", struct command, kind),
    AXES("jog", "_m", struct command, jog),
    FIELD("kp", struct command, gains.kp),
    FIELD("ki_hz", struct command, gains.ki),
    FIELD("kd_s", struct command, gains.kd),
    FIELD("filter_s", struct command, gains.filter),
    FIELD("limit_rad", struct command, gains.limit),
    FIELD("cause", struct command, cause),
    FIELD("may_spill", struct command, may_spill),
};

const struct topic tick_topic = {"tick", tick_fields, COUNT_OF(tick_fields)};
const struct topic imu_topic = {"imu", imu_fields, COUNT_OF(imu_fields)};
const struct topic command_topic = {"command", command_fields, COUNT_OF(command_fields)};
