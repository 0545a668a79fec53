#include "log/arm_writer.h"

#include <stdlib.h>

#include "base/text.h"
#include "log/signals.h"
#include "log/topics.h"

struct signal_row {
    double time;
    float values[SIGNALS_MAX];
};

static json_t *vec3_json(struct vec3 v)
{
    return json_pack("[f, f, f]", v.x, v.y, v.z);
}

/* The frame's three axes, and then its position. */
static json_t *pose_json(struct pose pose)
{
    return json_pack("[o, o, o, o]", vec3_json(pose.rotation.x), vec3_json(pose.rotation.y),
                     vec3_json(pose.rotation.z), vec3_json(pose.position));
}

json_t *vessels_json(const struct payload *payload)
{
    json_t *vessels = json_array();
    for (const struct vessel *one = payload->vessels; one < payload->vessels + payload->count;
         one++) {
        json_t *json = json_pack("{s:[f, f], s:f, s:f}", "at", one->at[0], one->at[1], "height_m",
                                 one->height, "fill_m", one->fill);
        if (vessel_is_box(one))
            json_object_update_new(
                json, json_pack("{s:f, s:f}", "length_m", one->length, "width_m", one->width));
        for (size_t i = 0; i < one->wall_count; i++)
            json_append_to(json, "wall",
                           json_pack("[f, f]", one->wall[i].height, one->wall[i].radius));
        json_array_append_new(vessels, json);
    }
    return vessels;
}

static json_t *scene_json(const struct rig *rig, const struct payload *payload)
{
    const struct robot *robot = &rig->robot;
    const struct scene *scene = &rig->scene;
    json_t *json = json_pack("{s:{s:o}, s:o, s:o}", "cup", "pose", pose_json(robot->cup), "vessels",
                             vessels_json(payload), "table_m", json_finite(scene->table));
    for (const struct link *link = robot->links; link < robot->links + robot->joint_count; link++)
        json_append_to(json, "links",
                       json_pack("{s:o, s:o}", "name", json_printable(link->name), "origin",
                                 pose_json(link->origin)));
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        const struct prism *shape = &scene->obstacles[i].shape;
        json_append_to(json, "obstacles",
                       json_pack("{s:o, s:o, s:f}", "pose", pose_json(shape->pose), "half",
                                 vec3_json(shape->half), "radius", shape->radius));
    }
    return json;
}

struct log_writer *arm_log_create(struct log_request request, const struct rig *rig,
                                  const struct payload *payload, struct error *error)
{
    struct field columns[1 + SIGNALS_MAX] = {FIELD("t_s", struct signal_row, time)};
    for (size_t i = 0; i < signal_count; i++) {
        columns[1 + i] = signals[i].field;
        columns[1 + i].type = FIELD_FLOAT;
        columns[1 + i].offset = offsetof(struct signal_row, values) + i * sizeof(float);
    }
    struct field figures[FIGURES + 1];
    for (size_t i = 0; i <= FIGURES; i++)
        figures[i] =
            (struct field){.name = i < FIGURES ? figure_table[i].name : "mark_first_motion_s",
                           .type = FIELD_DOUBLE,
                           .offset = i * sizeof(double)};
    struct topic topics[TOPICS] = {
        [TOPIC_SIGNALS] = {"signals", columns, 1 + signal_count},
        [TOPIC_FIGURES] = {"figures", figures, COUNT_OF(figures)},
    };
    memcpy(topics, input_topics, sizeof input_topics);
    request.topics = topics;
    request.topic_count = TOPICS;
    request.joint_count = rig->robot.joint_count;
    request.scene = scene_json(rig, payload);
    return log_create(&request, error);
}

static void write_plan(struct log_writer *writer, double time, const struct plan *plan)
{
    struct plan_knots knots = plan->motion;
    for (size_t i = 0; i < knots.knot_count; i++)
        log_write(writer, TOPIC_KNOT, time, &knots.knots[i]);
    for (size_t i = 0; i < knots.segment_count; i++)
        log_write(writer, TOPIC_SEGMENT, time, &knots.segments[i]);
}

void arm_log_checkpoint(struct log_writer *writer, double time, struct figures figures,
                        double first_motion)
{
    double values[FIGURES + 1] = {[FIGURES] = first_motion};
    for (size_t i = 0; i < FIGURES; i++)
        values[i] = figure_value(&figure_table[i], &figures);
    log_write(writer, TOPIC_FIGURES, time, values);
    log_checkpoint(writer);
}

void arm_log_add(struct log_writer *writer, double time, const struct record *record)
{
    for (int i = 0; i < record->command_count; i++) {
        const struct command *command = &record->commands[i];
        if (command->kind == COMMAND_RUN)
            write_plan(writer, time, command->plan);
        log_write(writer, TOPIC_COMMAND, time, command);
    }
    for (int i = 0; i < record->sensors.imu_count; i++)
        log_write(writer, TOPIC_IMU, time, &record->sensors.imu[i]);
    log_write(writer, TOPIC_TICK, time, record);

    struct signal_row row;
    row.time = time;
    for (size_t i = 0; i < signal_count; i++)
        row.values[i] = (float)signal_value(&signals[i], record);
    log_write(writer, TOPIC_SIGNALS, time, &row);
}
