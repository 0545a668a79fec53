#include "trial/arm_log.h"

#include <stdlib.h>

#include "base/text.h"
#include "log/signals.h"
#include "log/topics.h"
#include "plan/knots.h"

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

static json_t *scene_json(const struct rig *rig, const struct cup *cup)
{
    json_t *links = json_array();
    for (const struct link *link = rig->robot.links;
         link < rig->robot.links + rig->robot.joint_count; link++)
        json_array_append_new(links, json_pack("{s:o, s:o}", "name", json_printable(link->name),
                                               "origin", pose_json(link->origin)));
    return json_pack("{s:o, s:{s:o, s:f, s:f, s:f}, s:o}", "links", links, "cup", "pose",
                     pose_json(rig->robot.cup), "radius_m", cup->radius, "fill_m", cup->fill,
                     "height_m", cup->height, "table_m", json_finite(rig->scene.table));
}

struct log_writer *arm_log_create(struct log_request request, const struct rig *rig,
                                  const struct cup *cup, struct error *error)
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
    request.scene = scene_json(rig, cup);
    return log_create(&request, error);
}

static void write_plan(struct log_writer *writer, double time, const struct plan *plan,
                       const struct rig *rig)
{
    struct plan_knots knots = plan_to_knots(plan, rig);
    for (size_t i = 0; i < knots.knot_count; i++)
        log_write(writer, TOPIC_KNOT, time, &knots.knots[i]);
    for (size_t i = 0; i < knots.segment_count; i++)
        log_write(writer, TOPIC_SEGMENT, time, &knots.segments[i]);
    plan_knots_free(&knots);
}

/* A log that is cut short still has the figures up to its last checkpoint. */
static void close_block(struct log_writer *writer, double time, const struct judge *judge)
{
    struct figures figures = judge_figures(judge);
    double values[FIGURES + 1] = {[FIGURES] = judge->first_motion - judge->first};
    for (size_t i = 0; i < FIGURES; i++)
        values[i] = figure_value(&figure_table[i], &figures);
    log_write(writer, TOPIC_FIGURES, time, values);
    log_checkpoint(writer);
}

void arm_log_add(struct log_writer *writer, const struct record *record, const struct judge *judge)
{
    double time = round((record->now - judge->first) * 1e6) / 1e6;
    for (int i = 0; i < record->command_count; i++) {
        const struct command *command = &record->commands[i];
        if (command->kind == COMMAND_RUN)
            write_plan(writer, time, command->plan, judge->rig);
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
    if (record->last || log_checkpoint_due(writer))
        close_block(writer, time, judge);
}
