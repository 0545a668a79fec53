#include "log/arm_reader.h"

#include <stdlib.h>

bool arm_reader_open(struct arm_reader *reader, const char *path, struct error *error)
{
    struct log_reader *log = log_open(path, error);
    if (!log)
        return false;
    const struct topic *tick = &input_topics[TOPIC_TICK], *logged = log_topic(log, tick->name);
    if (!logged) {
        log_close(log);
        return FAIL(error, STATUS_BAD_INPUT, "%s is not a trial of the arm, so it has no ticks",
                    path);
    }
    *reader = (struct arm_reader){.log = log, .signals = log_topic(log, "signals")};
    for (const struct field *field = tick->fields; field < tick->fields + tick->count; field++)
        if (field->joint > reader->joint_count && topic_find(logged, field->name) >= 0)
            reader->joint_count = field->joint;
    for (int i = 0; i < INPUT_TOPICS; i++)
        if ((reader->inputs[i] = log_topic(log, input_topics[i].name)))
            reader->copies[i] = field_copy_plan(reader->inputs[i], &input_topics[i]);
    return true;
}

/* Where the next message of this topic goes, or NULL if there is no room. */
static void *place_for(struct arm_reader *reader, int topic, struct record *record)
{
    struct plan_knots *plan = &reader->knots;
    struct sensors *sensors = &record->sensors;
    switch (topic) {
    case TOPIC_KNOT:
        plan->knots = grown(plan->knots, plan->knot_count, sizeof *plan->knots);
        return &plan->knots[plan->knot_count++];
    case TOPIC_SEGMENT:
        plan->segments = grown(plan->segments, plan->segment_count, sizeof *plan->segments);
        return &plan->segments[plan->segment_count++];
    case TOPIC_COMMAND:
        return record->command_count < RECORD_COMMANDS_MAX
                   ? &record->commands[record->command_count++]
                   : NULL;
    case TOPIC_IMU:
        return sensors->imu_count < IMU_SAMPLES_MAX ? &sensors->imu[sensors->imu_count++] : NULL;
    default:
        return record;
    }
}

static void give_plan(struct arm_reader *reader, struct command *command)
{
    struct plan **kept = &reader->plans[reader->plan_count++ % COUNT_OF(reader->plans)];
    free(*kept);
    command->plan = *kept = plan_from_knots(&reader->knots);
    plan_knots_free(&reader->knots);
}

bool arm_reader_next(struct arm_reader *reader, struct record *record)
{
    memset(record, 0, offsetof(struct record, sensors.imu));
    record->joint_count = reader->joint_count;
    for (struct log_message message; log_next(reader->log, &message);) {
        if (message.topic == reader->signals) {
            reader->row = message.fields;
            return true;
        }
        for (int i = 0; i < INPUT_TOPICS; i++) {
            void *place = message.topic == reader->inputs[i] ? place_for(reader, i, record) : NULL;
            if (place)
                field_copy(&reader->copies[i], message.fields, place);
            if (place && i == TOPIC_COMMAND && ((struct command *)place)->kind == COMMAND_RUN)
                give_plan(reader, place);
        }
    }
    return false;
}

bool arm_reader_close(struct arm_reader *reader, struct error *error)
{
    bool sound = log_sound(reader->log, error);
    log_close(reader->log);
    for (int i = 0; i < INPUT_TOPICS; i++)
        field_copy_free(&reader->copies[i]);
    for (size_t i = 0; i < COUNT_OF(reader->plans); i++)
        free(reader->plans[i]);
    plan_knots_free(&reader->knots);
    return sound;
}
