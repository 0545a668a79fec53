/* spillrig replay: the controller run again on a trial's inputs. */
#include <stdlib.h>

#include "base/table.h"
#include "base/text.h"
#include "cli/cli.h"
#include "log/replay.h"
#include "study/compare/catalogue.h"

static json_t *fault_json(const struct fault *fault)
{
    if (fault->cause == FAULT_NONE)
        return json_null();
    return json_pack("{s:s, s:o}", "cause", fault_name(fault->cause), "at_s",
                     json_finite(fault->time));
}

static json_t *replay_json(const struct replay *replay)
{
    json_t *changed = json_object();
    for (size_t i = 0; i < signal_count; i++) {
        const struct departure *signal = &replay->signals[i];
        if (!isnan(signal->first))
            json_object_set_new(changed, signals[i].field.name,
                                json_pack("{s:o, s:o, s:o}", "first_s", json_finite(signal->first),
                                          "largest", json_finite(signal->largest), "largest_at_s",
                                          json_finite(signal->largest_at)));
    }
    return json_pack("{s:b, s:I, s:I, s:b, s:o, s:o, s:o, s:o, s:o}", "identical",
                     replay->differing_ticks == 0, "ticks", (json_int_t)replay->ticks,
                     "differing_ticks", (json_int_t)replay->differing_ticks, "complete",
                     replay->complete, "first_difference_s", json_finite(replay->goals.first),
                     "max_goal_difference_deg", json_finite(fabs(replay->goals.largest) / DEGREE),
                     "logged_fault", fault_json(&replay->logged_fault), "fault",
                     fault_json(&replay->fault), "signals", changed);
}

static void print_signals(const struct replay *replay)
{
    struct table *table = TABLE("signal", ">first at, s", ">largest change", ">at, s");
    for (size_t i = 0; i < signal_count; i++) {
        const struct departure *signal = &replay->signals[i];
        if (isnan(signal->first))
            continue;
        table_cell(table, "%s", signals[i].field.name);
        table_cell(table, "%.3f", signal->first);
        table_number(table, signal->largest);
        table_cell(table, "%.3f", signal->largest_at);
    }
    table_print(table, stdout, 2);
}

static void print_fault(const char *which, const struct fault *fault)
{
    if (fault->cause == FAULT_NONE)
        printf("%s had no fault.\n", which);
    else
        printf("%s had the fault %s at %.3f s.\n", which, fault_name(fault->cause), fault->time);
}

static void print_replay(const struct replay *replay)
{
    if (replay->differing_ticks == 0)
        printf("Identical: the goals of all %ld ticks came back bit for bit.\n", replay->ticks);
    else
        printf("Different: the goals of %ld of %ld ticks, from %.3f s on, by up to %s deg at "
               "%.3f s.\n",
               replay->differing_ticks, replay->ticks, replay->goals.first,
               number_text(fabs(replay->goals.largest) / DEGREE).text, replay->goals.largest_at);
    if (!replay->complete)
        puts("The log breaks off before the trial's end.");
    if (replay->fault.cause != replay->logged_fault.cause ||
        replay->fault.time != replay->logged_fault.time) {
        print_fault("The trial", &replay->logged_fault);
        print_fault("The replay", &replay->fault);
    }
    print_signals(replay);
    if (replay->differing_ticks > 0)
        puts("\nThe sensors replay what they read then: the arm does not answer the new goals.");
}

static bool load_settings(const char *text, const struct settings_sources *changes,
                          struct settings *settings, struct error *error)
{
    if (!settings_from_text(settings, text, NULL, error))
        return false;
    const double rate = settings->rig.rate;
    settings_free(settings);
    if (!settings_from_text(settings, text, changes, error))
        return false;
    if (settings->rig.rate == rate)
        return true;
    settings_free(settings);
    return FAIL(error, STATUS_BAD_INPUT, "the ticks came at %g Hz, so a replay cannot change rate",
                rate);
}

static bool replay_file(const char *path, const struct settings_sources *changes,
                        struct replay *replay, struct error *error)
{
    struct arm_reader reader;
    if (!arm_reader_open(&reader, path, error))
        return false;
    struct settings settings;
    bool played = load_settings(log_settings(reader.log), changes, &settings, error);
    if (played) {
        struct control_setup setup; /* shares tables with the settings, which must outlast it */
        control_setup_init(&setup, &settings.rig, &settings.profile.payload, &settings.control);
        if (!(played = replay_log(&reader, &setup, replay, error)))
            error_prefix(error, "%s ", path);
        settings_free(&settings);
    }
    return arm_reader_close(&reader, error) && played;
}

static bool run(struct cli_options *options, struct error *error)
{
    bool changed = options->sources.set_count + options->sources.with_count > 0;
    struct replay replay;
    char *path = trial_find(options->trials, options->arguments[0], error);
    bool played = path && replay_file(path, &options->sources, &replay, error);
    free(path);
    if (!played)
        return false;
    if (options->json)
        cli_print_json(replay_json(&replay));
    else
        print_replay(&replay);
    options->status = changed || replay.differing_ticks == 0 ? STATUS_PASS : STATUS_FAIL;
    return true;
}

const struct cli_command replay_command = {
    "replay",
    "Run the controller again on a trial's inputs",
    .arguments = "TRIAL",
    .help = "Runs today's controller on a trial's logged inputs, and says whether every goal comes "
            "back exactly, or where and by how much they differ. It exits 1 if they do, unless "
            "--set or --with asked what another gain or estimator would have done.",
    .common = CLI_JSON | CLI_TRIALS | CLI_OVERRIDES,
    .run = run,
};
