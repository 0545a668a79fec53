/* spillrig learn: repeats a profile, and improves its motion from what the sensors saw. */
#include "cli/routine.h"
#include "study/tuning/learn.h"
#include "trial/prepare.h"

#define CALM 0.0005 /* the wave that a run waits for the last one's to fall below, m */

static long runs = 10;

/* A try that is refused, or that a simulated guard stops, only counts as a worse one. */
static bool run_once(struct learner *learner, const struct settings *settings,
                     const struct plan *plan, int index)
{
    const bool is_try = index > 0 && index + 1 < runs;
    json_t *outcome = routine_run(settings, plan, CALM);
    if (!outcome && is_try && (cli.offline || cli.error.status != STATUS_RIG_FAULT)) {
        learner_end_run(learner);
        fprintf(stderr, "Run %d failed, so learning backs off. %s\n", index + 1, cli.error.text);
        return true;
    }
    if (!outcome)
        return false;
    free(routine_read(outcome, learner_watch, learner));
    const struct learned_run run = learner_end_run(learner);
    json_object_set_new(outcome, "score_mm", json_real(run.wave * 1e3));
    json_append_to(cli.result, "runs", outcome);
    const char *remark = run.is_best ? "the best so far" : "no better: backing off";
    if (index == 0)
        say("Learning %s on %s (%s).\nrun  peak wave, mm\n", settings->profile.name,
            settings->rig.name, outcome_plant(outcome));
    say("%3d  %13.2f  %s\n", index + 1, json_number_in(outcome, "peak_wave_mm"),
        is_try  ? remark
        : index ? "the best, again"
                : "as planned");
    fflush(cli.text);
    return true;
}

static void save(const struct settings *settings)
{
    const bool gained = settings->control.tracking.learned.count > 0;
    const char *path = routine_save(settings, (const char *[]){"learned", NULL}, "learned.yaml",
                                    outcome_plant(json_item_in(cli.result, "runs", 0)));
    add_result(json_pack("{s:b}", "improved", gained));
    if (gained)
        say("Wrote %s. Add \"--with %s\" to this profile's sim or run.\n", path, path);
    else
        say("No run was clearly better than the first, so %s changes nothing.\n", path);
}

static void run(void)
{
    struct settings *settings = routine_settings();
    settings->control.tracking.learned.count = 0;
    AUTO_FREE struct plan *plan = prepare_plan(settings, NULL, &cli.error);
    struct learner *learner = plan ? learner_open(settings, plan, (int)runs, &cli.error) : NULL;
    check(learner);
    bool ran = true;
    for (int index = 0; ran && index < runs; index++)
        ran = run_once(learner, settings, plan, index);
    if (ran || learner_take_best(learner)) /* what was learned before a fault is kept */
        save(settings);
    learner_close(learner);
    check(ran);
}

const struct cli_command learn_command = {
    "learn",
    "Improve a profile's motion by repeating it",
    .arguments = "PROFILE",
    .help = "Runs the profile again and again, and changes its motion to cancel the wave that the "
            "sensors saw, within every limit. The last run repeats the best. It writes "
            "learned.yaml, which \"sim\" and \"run\" take by --with for this profile and rig only.",
    .common = ROUTINE_COMMON,
    .options = CLI_OPTIONS({"runs", "N", "How many runs in all, with the first and the last (10)",
                            .integer = &runs, .least = 2, .most = 100}),
    .run = run,
};
