#include "log/arm_reader.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/text.h"
#include "log/topics.h"

bool arm_reader_open(struct arm_reader *reader, const char *path, struct error *error)
{
    struct log_reader *log = log_open(path, error);
    if (!log)
        return false;
    *reader = (struct arm_reader){
        .log = log,
        .signals = log_topic(log, "signals"),
        .tick = log_topic(log, tick_topic.name),
        .imu = log_topic(log, imu_topic.name),
        .command = log_topic(log, command_topic.name),
        .same_build = strcmp(json_text(log_about(log), "controller"), controller_fingerprint) == 0};
    if (!reader->tick || !reader->imu || !reader->command) {
        log_close(log);
        return FAIL(error, STATUS_BAD_INPUT, "%s is not a trial of the arm, so it has no ticks",
                    path);
    }
    reader->copy_tick = field_copy_plan(reader->tick, &tick_topic);
    reader->copy_imu = field_copy_plan(reader->imu, &imu_topic);
    reader->copy_command = field_copy_plan(reader->command, &command_topic);
    return true;
}

static const struct plan *keep_plan(struct arm_reader *reader)
{
    size_t size = 0;
    const void *bytes = log_attached(reader->log, ATTACHED_PLAN, &size);
    if (!reader->same_build || !bytes || !plan_is_sound(bytes, size))
        return NULL;
    struct plan **place = &reader->plans[reader->plan_count++ % COUNT_OF(reader->plans)];
    free(*place);
    *place = memcpy(allocated(malloc(size)), bytes, size);
    return *place;
}

static void take_command(struct arm_reader *reader, const void *fields, struct command *command)
{
    field_copy(&reader->copy_command, fields, command);
    if (command->kind == COMMAND_RUN)
        command->plan = keep_plan(reader);
}

bool arm_reader_next(struct arm_reader *reader, struct record *record)
{
    struct sensors *sensors = &record->sensors;
    memset(record, 0, offsetof(struct record, sensors.imu));
    for (struct log_message message; log_next(reader->log, &message);) {
        if (message.topic == reader->signals) {
            reader->row = message.fields;
            return true;
        }
        if (message.topic == reader->tick)
            field_copy(&reader->copy_tick, message.fields, record);
        else if (message.topic == reader->imu && sensors->imu_count < IMU_SAMPLES_MAX)
            field_copy(&reader->copy_imu, message.fields, &sensors->imu[sensors->imu_count++]);
        else if (message.topic == reader->command && record->command_count < RECORD_COMMANDS_MAX)
            take_command(reader, message.fields, &record->commands[record->command_count++]);
    }
    return false;
}

bool arm_reader_start(const struct arm_reader *reader, struct control *start)
{
    size_t packed_size = 0;
    const void *packed = log_attached(reader->log, ATTACHED_CONTROL, &packed_size);
    uLongf size = sizeof *start;
    bool whole = reader->same_build && packed &&
                 uncompress((void *)start, &size, packed, packed_size) == Z_OK &&
                 size == sizeof *start;
    start->plan = NULL;
    return whole;
}

double arm_reader_signal(const struct arm_reader *reader, int index)
{
    return topic_value(reader->signals, index, reader->row);
}

bool arm_reader_close(struct arm_reader *reader, struct error *error)
{
    bool sound = log_sound(reader->log, error);
    log_close(reader->log);
    field_copy_free(&reader->copy_tick);
    field_copy_free(&reader->copy_imu);
    field_copy_free(&reader->copy_command);
    for (size_t i = 0; i < COUNT_OF(reader->plans); i++)
        free(reader->plans[i]);
    return sound;
}
