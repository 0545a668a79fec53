#include "log/replay.h"

#include <stdlib.h>

#include "base/text.h"
#include "control/start.h"

#define LATEST 1e10 /* on any clock, s: later, a step of the observer would be lost in rounding */

struct player {
    struct arm_reader *reader;
    struct control control;
    struct record record;
    int columns[SIGNALS_MAX]; /* where the log has each signal that is compared; else -1 */
    int fault_column;
};

static double logged_signal(const struct player *player, int column)
{
    return topic_value(player->reader->signals, column, player->reader->row);
}

/* A CRC shows that a log is as it was written, not that spillrig wrote it. */
static bool is_sound(const struct record *record)
{
    bool sound = fabs(record->now) <= LATEST;
    for (int i = 0; i < record->sensors.imu_count; i++)
        sound = sound && !(fabs(record->sensors.imu[i].time) > LATEST);
    for (const struct command *command = record->commands;
         command < record->commands + record->command_count; command++)
        sound = sound && (unsigned)command->cause < FAULT_CAUSES &&
                (command->kind != COMMAND_RUN || command->plan);
    return sound;
}

static void depart(struct departure *departure, double difference, double time)
{
    if (isnan(departure->first))
        departure->first = time;
    if (fabs(difference) > fabs(departure->largest)) {
        departure->largest = difference;
        departure->largest_at = time;
    }
}

static void compare_goals(struct replay *replay, const struct goals *goals,
                          const struct record *logged, double time)
{
    const struct joint_state *now = &goals->joints, *was = &logged->goals.joints;
    bool same = goals->torque == logged->goals.torque && goals->jaws == logged->goals.jaws;
    for (int j = 0; j < logged->joint_count; j++)
        same = same && now->angle[j] == was->angle[j] && now->speed[j] == was->speed[j] &&
               now->accel[j] == was->accel[j];
    replay->differing_ticks += !same;
    for (int j = 0; !same && j < logged->joint_count; j++)
        depart(&replay->goals, now->angle[j] - was->angle[j], time);
}

static void compare_signals(struct replay *replay, const struct player *player, double time)
{
    for (size_t i = 0; i < signal_count; i++) {
        if (player->columns[i] < 0)
            continue;
        double was = logged_signal(player, player->columns[i]);
        double now = (float)signal_value(&signals[i], &player->record);
        if (fabs(now - was) > 0)
            depart(&replay->signals[i], now - was, time);
    }
}

static void keep_first_fault(struct fault *kept, double cause, double time)
{
    if (kept->cause == FAULT_NONE && cause > 0 && cause < FAULT_CAUSES)
        *kept = (struct fault){.cause = (enum fault_cause)cause, .time = time};
}

static void tick(struct player *player, struct replay *replay, double time)
{
    struct record *record = &player->record;
    for (int i = 0; i < record->command_count; i++)
        control_command(&player->control, &record->commands[i]);
    struct goals goals = control_tick(&player->control, &record->sensors, record->now);
    if (record->control.steered) /* the goals of a user's controller are inputs too */
        control_steer(&player->control, record->control.outside, &goals);
    replay->ticks++;
    replay->complete = record->last;
    compare_goals(replay, &goals, record, time);
    record->goals = goals;
    record->control = player->control.telemetry;
    compare_signals(replay, player, time);
    keep_first_fault(&replay->fault, record->control.fault.cause, time);
    keep_first_fault(&replay->logged_fault, logged_signal(player, player->fault_column), time);
}

static bool play(struct player *player, const struct control_setup *setup, struct replay *replay,
                 struct error *error)
{
    struct arm_reader *reader = player->reader;
    if (!reader->inputs[TOPIC_KNOT])
        return FAIL(error, STATUS_BAD_INPUT,
                    "has log format 1, which only spillrig 0.1.0 replays. \"show\", \"compare\", "
                    "\"export\" and \"report\" read it whole.");
    /* The start comes just before the first record. */
    json_auto_t *start =
        arm_reader_next(reader, &player->record) ? log_json(reader->log, "start") : NULL;
    if (!start)
        return FAIL(error, STATUS_BAD_INPUT, "has no first tick to replay from.");
    control_init(&player->control, setup, false);
    start_from_json(&player->control, start);
    control_restart(&player->control);
    do {
        double time = logged_signal(player, 0);
        if (!is_sound(&player->record))
            return FAIL(error, STATUS_BAD_INPUT,
                        "holds a tick that no trial has, at %.3f s. Restore it from a copy.", time);
        tick(player, replay, time);
    } while (arm_reader_next(reader, &player->record));
    return true;
}

bool replay_log(struct arm_reader *reader, const struct control_setup *setup, struct replay *replay,
                struct error *error)
{
    AUTO_FREE struct player *player = allocated(calloc(1, sizeof *player));
    player->reader = reader;
    player->fault_column = topic_find(reader->signals, "fault");
    *replay = (struct replay){.goals.first = NAN};
    for (size_t i = 0; i < signal_count; i++) {
        replay->signals[i].first = NAN;
        player->columns[i] = signal_is_controllers(&signals[i])
                                 ? topic_find(reader->signals, signals[i].field.name)
                                 : -1;
    }
    return play(player, setup, replay, error);
}
