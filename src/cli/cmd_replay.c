/* spillrig replay: the controller run again on a trial's inputs. */
#include <stdlib.h>

#include "base/text.h"
#include "cli/cli.h"
#include "study/compare/catalogue.h"
#include "trial/replay.h"

static const struct cli_syntax syntax = {
    .arguments = "TRIAL",
    .help = "Runs the controller on a trial's logged inputs, and exits 1 unless every goal comes "
            "back bit for bit. With --set it shows where another gain or estimator would have "
            "differed.",
    .least = 1,
    .most = 1,
    .common = CLI_JSON | CLI_TRIALS | CLI_OVERRIDES,
};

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
    bool headed = false;
    for (size_t i = 0; i < signal_count; i++) {
        const struct departure *signal = &replay->signals[i];
        if (isnan(signal->first))
            continue;
        if (!headed)
            printf("\n%-22s%12s%16s%10s\n", "signal", "first at, s", "largest change", "at, s");
        headed = true;
        printf("%-22s%12.3f%16s%10.3f\n", signals[i].field.name, signal->first,
               number_text(signal->largest).text, signal->largest_at);
    }
}

static void print_fault(const char *which, const struct fault *fault)
{
    if (fault->cause == FAULT_NONE)
        printf("%s had no fault.\n", which);
    else
        printf("%s had the fault %s at %.3f s.\n", which, fault_name(fault->cause), fault->time);
}

static void print_replay(const struct replay *replay, bool changed)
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
    if (changed && replay->differing_ticks > 0)
        puts("\nThe sensors replay what they read then: the arm does not answer the new goals.");
}

static int run(int argc, char **argv)
{
    struct cli_options options = cli_parse(&syntax, argc, argv, NULL);
    bool changed = options.sources.set_count + options.sources.with_count > 0;
    struct error error;
    struct replay replay;
    char *path = trial_find(options.trials, options.arguments[0], &error);
    bool played = path && replay_log(path, changed ? &options.sources : NULL, &replay, &error);
    free(path);
    if (!played)
        return cli_fail(&options, &error);
    if (options.json)
        cli_print_json(replay_json(&replay));
    else
        print_replay(&replay, changed);
    return changed || replay.differing_ticks == 0 ? STATUS_PASS : STATUS_FAIL;
}

const struct cli_command replay_command = {"replay", "Run the controller again on a trial's inputs",
                                           run};
