/* spillrig replay: the controller run again on a trial's inputs. */
#include "cli/command.h"
#include "log/replay.h"

static json_t *tell_fault(const char *which, const struct fault *fault, bool differs)
{
    if (differs && fault->cause == FAULT_NONE)
        say("%s had no fault.\n", which);
    else if (differs)
        say("%s had the fault %s at %.3f s.\n", which, fault_name(fault->cause), fault->time);
    return fault->cause == FAULT_NONE ? json_null()
                                      : json_pack("{s:s, s:o}", "cause", fault_name(fault->cause),
                                                  "at_s", json_finite(fault->time));
}

static json_t *tell_signals(const struct replay *replay)
{
    json_t *changed = json_object();
    struct table *table = NULL;
    for (size_t i = 0; i < signal_count; i++) {
        const struct departure *signal = &replay->signals[i];
        const struct member *row =
            MEMBERS({NULL, "signal", .text = signals[i].field.name},
                    {"first_s", ">first at, s", 3, .number = signal->first},
                    {"largest", ">largest change", -1, .number = signal->largest},
                    {"largest_at_s", ">at, s", 3, .number = signal->largest_at});
        if (!isnan(signal->first))
            json_object_set_new(changed, signals[i].field.name, members_row(&table, row));
    }
    table_print(table, cli.text, 2);
    return changed;
}

static void tell(const struct replay *replay)
{
    const double largest = fabs(replay->goals.largest) / DEGREE;
    if (replay->differing_ticks == 0)
        say("Identical: the goals of all %ld ticks came back bit for bit.\n", replay->ticks);
    else
        say("Different: the goals of %ld of %ld ticks, from %.3f s on, by up to %s deg at %.3f "
            "s.\n",
            replay->differing_ticks, replay->ticks, replay->goals.first, number_text(largest).text,
            replay->goals.largest_at);
    if (!replay->complete)
        say("The log breaks off before the trial's end.\n");
    const bool differs = replay->fault.cause != replay->logged_fault.cause ||
                         replay->fault.time != replay->logged_fault.time;
    json_t *logged = tell_fault("The trial", &replay->logged_fault, differs);
    json_t *fault = tell_fault("The replay", &replay->fault, differs);
    add_result(json_pack("{s:b, s:I, s:I, s:b, s:o, s:o, s:o, s:o, s:o}", "identical",
                         replay->differing_ticks == 0, "ticks", (json_int_t)replay->ticks,
                         "differing_ticks", (json_int_t)replay->differing_ticks, "complete",
                         replay->complete, "first_difference_s", json_finite(replay->goals.first),
                         "max_goal_difference_deg", json_finite(largest), "logged_fault", logged,
                         "fault", fault, "signals", tell_signals(replay)));
    if (replay->differing_ticks > 0)
        say("\nThe sensors replay what they read then: the arm does not answer the new goals.\n");
}

static void run(void)
{
    const char *path = log_of(cli.arguments[0]);
    struct arm_reader reader;
    check(arm_reader_open(&reader, path, &cli.error));
    const double rate = logged_settings(log_settings(reader.log), NULL)->rig.rate;
    const struct settings *settings = logged_settings(log_settings(reader.log), &cli.sources);
    REQUIRE(settings->rig.rate == rate, "the ticks came at %g Hz, so a replay cannot change rate",
            rate);
    struct control_setup setup;
    struct replay replay;
    control_setup_init(&setup, &settings->rig, &settings->profile.payload, &settings->control);
    const bool played = replay_log(&reader, &setup, &replay, &cli.error);
    if (!played)
        error_prefix(&cli.error, "%s ", path);
    check(arm_reader_close(&reader, &cli.error) && played);
    tell(&replay);
    const bool changed = cli.sources.set_count + cli.sources.with_count > 0;
    cli.status = changed || replay.differing_ticks == 0 ? STATUS_PASS : STATUS_FAIL;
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
