#include "log/topics.h"

#include "base/text.h"
#include "control/start.h"
#include "plan/plan.h"

/* Replay is exact only while every member of sensors, goals and command has its row here. */

/* clang-format off */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TICK(name, member) FIELD(name, struct record, member)
#define READING(name, member) EACH_JOINT(JOINT_FIELD, name, struct record, sensors.joints, .member)

#define AXES(name, unit, owner, member)                                                            \
    FIELD(name "_x" unit, owner, member.x), FIELD(name "_y" unit, owner, member.y),                \
    FIELD(name "_z" unit, owner, member.z)

#define JOINT_STATE(name, owner, member)                                                           \
    EACH_JOINT(JOINT_FIELD, name "_rad", owner, member.angle, ),                                   \
    EACH_JOINT(JOINT_FIELD, name "_rad_s", owner, member.speed, ),                                 \
    EACH_JOINT(JOINT_FIELD, name "_rad_s2", owner, member.accel, )

#define BUS(name, device)                                                                          \
    TICK(name "_bad_frames", sensors.buses[device].bad_frames),                                    \
    TICK(name "_unplugged", sensors.buses[device].unplugged),                                      \
    TICK(name "_round_trip_s", sensors.buses[device].round_trip)
// NOLINTEND(bugprone-macro-parentheses)
/* clang-format on */

static const struct field knot_fields[] = {
    FIELD("time_s", struct knot, time),
    JOINT_STATE("", struct knot, joints),
};

static const struct field segment_fields[] = {
    FIELD("step", struct knot_segment, step),
    FIELD("first_knot", struct knot_segment, first),
    FIELD("knots", struct knot_segment, count),
    FIELD("action", struct knot_segment, action),
};

_Static_assert(COMMAND_RUN == 2 && COMMAND_FAULT == 10, "logs hold these: add kinds at the end");

static const struct field command_fields[] = {
    FIELD("kind", struct command, kind),
    AXES("jog", "_m", struct command, jog),
    AXES("target", "_m", struct command, target),
    FIELD("kp", struct command, gains.kp),
    FIELD("ki_hz", struct command, gains.ki),
    FIELD("kd_s", struct command, gains.kd),
    FIELD("filter_s", struct command, gains.filter),
    FIELD("limit_rad", struct command, gains.limit),
    FIELD("cause", struct command, cause),
    FIELD("may_spill", struct command, may_spill),
};

static const struct field imu_fields[] = {
    FIELD("time_s", struct imu_sample, time),
    AXES("gyro", "_rad_s", struct imu_sample, gyro),
    AXES("accel", "_m_s2", struct imu_sample, accel),
};

static const struct field tick_fields[] = {
    TICK("now_s", now),
    TICK("trial_time_s", time),
    TICK("phase", phase),
    TICK("last", last),
    TICK("stopped", stopped),
    READING("_time_s", time),
    READING("_rad", angle),
    READING("_held_goal_rad", held_goal),
    READING("_load", load),
    READING("_supply_v", voltage),
    READING("_temperature_degc", temperature),
    READING("_alarms", alarms),
    READING("_fresh", fresh),
    READING("_torque_on", torque_on),
    BUS("arm", DEVICE_ARM),
    BUS("imu", DEVICE_IMU),
    TICK("grip", sensors.grip),
    TICK("steered", control.steered),
    EACH_JOINT(JOINT_FIELD, "_outside_rad", struct record, control.outside, ),
    TICK("torque", goals.torque),
    TICK("jaws", goals.jaws),
    JOINT_STATE("_goal", struct record, goals.joints),
};

const struct topic input_topics[INPUT_TOPICS] = {
    [TOPIC_KNOT] = {"knot", knot_fields, COUNT_OF(knot_fields)},
    [TOPIC_SEGMENT] = {"segment", segment_fields, COUNT_OF(segment_fields)},
    [TOPIC_COMMAND] = {"command", command_fields, COUNT_OF(command_fields)},
    [TOPIC_IMU] = {"imu", imu_fields, COUNT_OF(imu_fields)},
    [TOPIC_TICK] = {"tick", tick_fields, COUNT_OF(tick_fields)},
};

static size_t place_of(const struct inherited *row, size_t index)
{
    return row->field.offset + index * field_size(row->field.type);
}

json_t *start_json(const struct control *control)
{
    json_t *start = json_object();
    for (const struct inherited *row = inherited; row < inherited + inherited_count; row++) {
        json_t *values = json_array();
        for (size_t i = 0; i < row->count; i++) {
            const char *place = (const char *)control + place_of(row, i);
            const double value = field_load(row->field.type, place);
            /* Most are the zeros of unused joints and vessels, and an integer prints faster. */
            json_array_append_new(values, value == 0 && !signbit(value) ? json_integer(0)
                                                                        : json_finite(value));
        }
        json_object_set_new(start, row->field.name, values);
    }
    return start;
}

void start_from_json(struct control *control, const json_t *start)
{
    for (const struct inherited *row = inherited; row < inherited + inherited_count; row++) {
        const json_t *values = json_object_get(start, row->field.name);
        for (size_t i = 0; json_array_size(values) == row->count && i < row->count; i++)
            field_store(row->field.type, (char *)control + place_of(row, i),
                        json_value(json_array_get(values, i)));
    }
}
