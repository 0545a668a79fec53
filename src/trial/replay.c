#include "trial/replay.h"

#include <stdlib.h>

#include "base/text.h"
#include "log/arm_reader.h"
#include "log/topics.h"
#include "trial/replay_checks.h"
#include "version.h"

struct player {
    const char *path;
    struct arm_reader reader;
    struct control control;
    struct record record;
    int columns[SIGNALS_MAX]; /* where the log has each signal that is compared; else -1 */
    int fault_column;
};

static bool check_build(const struct player *player, struct error *error)
{
    const json_t *about = log_about(player->reader.log);
    if (player->reader.same_build)
        return true;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s was made by another build (spillrig %.20s, controller %.20s; this is %s, "
                "controller %s). Only that build can replay it. \"show\", \"compare\", \"export\" "
                "and \"report\" still read it.",
                player->path, json_text(about, "version"), json_text(about, "controller"),
                SPILLRIG_VERSION, controller_fingerprint);
}

static bool change_settings(struct player *player, const struct settings_sources *changes,
                            struct error *error)
{
    struct settings settings;
    if (!settings_from_text(&settings, log_settings(player->reader.log), changes, error))
        return false;
    struct control_setup setup;
    control_setup_init(&setup, &settings.rig, &settings.profile.cup, &settings.control);
    settings_free(&settings);
    if (setup.rig.rate != player->control.setup.rig.rate)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the ticks of %s came at %g Hz, so a replay cannot change rate", player->path,
                    player->control.setup.rig.rate);
    control_configure(&player->control, &setup);
    return true;
}

/* The state comes just before the first record, so that record is read first. */
static bool begin(struct player *player, const struct settings_sources *changes,
                  struct error *error)
{
    if (!arm_reader_next(&player->reader, &player->record) ||
        !arm_reader_start(&player->reader, &player->control))
        return FAIL(error, STATUS_BAD_INPUT, "%s has no first tick to replay from", player->path);
    if (!state_is_sound(&player->control))
        return FAIL(
            error, STATUS_BAD_INPUT,
            "%s holds a controller state that no trial begins with. Restore it from a copy.",
            player->path);
    for (size_t i = 0; i < signal_count; i++)
        player->columns[i] = changes && signal_is_controllers(&signals[i])
                                 ? topic_find(player->reader.signals, signals[i].field.name)
                                 : -1;
    player->fault_column = topic_find(player->reader.signals, "fault");
    return !changes || change_settings(player, changes, error);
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

static bool same_goals(const struct goals *a, const struct goals *b)
{
    const void *bits = &a->joints, *others = &b->joints;
    return a->torque == b->torque && a->jaws == b->jaws &&
           memcmp(bits, others, sizeof a->joints) == 0;
}

static void compare_signals(const struct player *player, struct replay *replay, double time)
{
    for (size_t i = 0; i < signal_count; i++) {
        if (player->columns[i] < 0)
            continue;
        double was = arm_reader_signal(&player->reader, player->columns[i]);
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

static bool tick(struct player *player, struct replay *replay, bool changed, struct error *error)
{
    struct record *record = &player->record;
    double time = arm_reader_signal(&player->reader, 0);
    if (!record_is_sound(record))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s holds a tick that no trial has, at %.3f s. Restore it from a copy.",
                    player->path, time);
    for (int i = 0; i < record->command_count; i++) {
        if (record->commands[i].kind == COMMAND_RUN && !record->commands[i].plan)
            return FAIL(error, STATUS_BAD_INPUT, "%s lacks the plan that began at %.3f s",
                        player->path, time);
        control_command(&player->control, &record->commands[i]);
    }
    struct goals goals = control_tick(&player->control, &record->sensors, record->now);
    replay->ticks++;
    replay->complete = record->last;
    if (!same_goals(&goals, &record->goals)) {
        replay->differing_ticks++;
        for (int j = 0; j < JOINTS; j++)
            depart(&replay->goals, goals.joints.angle[j] - record->goals.joints.angle[j], time);
    }
    keep_first_fault(&replay->fault, player->control.telemetry.fault.cause, time);
    keep_first_fault(&replay->logged_fault,
                     arm_reader_signal(&player->reader, player->fault_column), time);
    if (changed) {
        record->goals = goals;
        record->control = player->control.telemetry;
        compare_signals(player, replay, time);
    }
    return true;
}

static bool play(struct player *player, const struct settings_sources *changes,
                 struct replay *replay, struct error *error)
{
    if (!check_build(player, error) || !begin(player, changes, error))
        return false;
    do {
        if (!tick(player, replay, changes != NULL, error))
            return false;
    } while (arm_reader_next(&player->reader, &player->record));
    return true;
}

bool replay_log(const char *path, const struct settings_sources *changes, struct replay *replay,
                struct error *error)
{
    *replay = (struct replay){.goals.first = NAN};
    for (size_t i = 0; i < signal_count; i++)
        replay->signals[i].first = NAN;
    struct player *player = allocated(calloc(1, sizeof *player));
    player->path = path;
    bool played = arm_reader_open(&player->reader, path, error);
    if (played) {
        played = play(player, changes, replay, error);
        played = arm_reader_close(&player->reader, error) && played;
    }
    free(player);
    return played;
}
