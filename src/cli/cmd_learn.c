/* spillrig learn: repeats a profile, and improves its motion from what the sensors saw. */
#include <stdlib.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/routine.h"
#include "log/outcome.h"
#include "study/tuning/learn.h"
#include "trial/prepare.h"

enum { USUAL_RUNS = 10 };

#define CALM 0.0005 /* the wave that a run waits for the last one's to fall below, m */

static struct request {
    struct routine routine;
    long runs;
} given = {.routine.calm = CALM, .runs = USUAL_RUNS};

struct lesson {
    struct request *request;
    const struct cli_options *options;
    struct settings settings;
    struct plan *plan;
    struct learner *learner;
    json_t *runs;
};

static double wave_mm(const json_t *outcome)
{
    return json_number_in(outcome, "peak_wave_mm");
}

static void print_run(const struct lesson *lesson, int index, const json_t *outcome,
                      const char *remark)
{
    if (lesson->options->json)
        return;
    if (index == 0)
        printf("Learning %s on %s (%s).\nrun  peak wave, mm\n", lesson->settings.profile.name,
               lesson->settings.rig.name, outcome_plant(outcome));
    printf("%3d  %13.2f  %s\n", index + 1, wave_mm(outcome), remark);
    fflush(stdout);
}

/* A try that is refused, or that a simulated guard stops, only counts as a worse one. */
static bool run_once(struct lesson *lesson, int index, struct error *error)
{
    struct routine *routine = &lesson->request->routine;
    const struct cli_options *options = lesson->options;
    bool is_try = index > 0 && index + 1 < lesson->request->runs;
    json_t *outcome = routine_run(routine, options, &lesson->settings, lesson->plan, error);
    if (!outcome && is_try && (routine->offline || error->status != STATUS_RIG_FAULT)) {
        learner_end_run(lesson->learner);
        fprintf(stderr, "Run %d failed, so learning backs off. %s\n", index + 1, error->text);
        return true;
    }
    if (!outcome)
        return false;
    json_array_append_new(lesson->runs, outcome);
    if (!routine_read(options, json_text(outcome, "log"), NULL, learner_watch, lesson->learner,
                      error))
        return false;
    struct learned_run run = learner_end_run(lesson->learner);
    json_object_set_new(outcome, "score_mm", json_real(run.wave * 1e3));
    const char *remark = run.is_best ? "the best so far" : "no better: backing off";
    print_run(lesson, index, outcome, is_try ? remark : index ? "the best, again" : "as planned");
    return true;
}

static bool save(struct lesson *lesson, struct error *error)
{
    static const char *const keys[] = {"learned", NULL};
    const struct settings *settings = &lesson->settings;
    const json_t *first = json_array_get(lesson->runs, 0);
    bool gained = settings->control.tracking.learned.count > 0;
    char *comment = file_format("From \"spillrig learn\", for %s on the %s rig %s.",
                                settings->profile.name, outcome_plant(first), settings->rig.name);
    char *path =
        routine_save(&lesson->request->routine, settings, keys, "learned.yaml", comment, error);
    if (path && lesson->options->json)
        cli_print_json(
            json_pack("{sssbsO}", "file", path, "improved", gained, "runs", lesson->runs));
    else if (path && gained)
        printf("Wrote %s. Add \"--with %s\" to this profile's sim or run.\n", path, path);
    else if (path)
        printf("No run was clearly better than the first, so %s changes nothing.\n", path);
    bool saved = path != NULL;
    free(comment);
    free(path);
    return saved;
}

/* What was learned before a fault is kept. */
static bool run_all(struct lesson *lesson, struct error *error)
{
    for (int index = 0; index < lesson->request->runs; index++) {
        if (run_once(lesson, index, error))
            continue;
        if (!lesson->options->json && learner_take_best(lesson->learner))
            save(lesson, &(struct error){0});
        return false;
    }
    return save(lesson, error);
}

static bool run(struct cli_options *options, struct error *error)
{
    struct lesson lesson = {.request = &given, .options = options};
    if (!routine_settings(&given.routine, options, &lesson.settings, error))
        return false;
    lesson.settings.control.tracking.learned.count = 0;
    lesson.plan = prepare_plan(&lesson.settings, NULL, error);
    if (lesson.plan)
        lesson.learner = learner_open(&lesson.settings, lesson.plan, (int)given.runs, error);
    lesson.runs = json_array();
    bool done = lesson.learner && run_all(&lesson, error);
    if (lesson.learner)
        learner_close(lesson.learner);
    json_decref(lesson.runs);
    free(lesson.plan);
    settings_free(&lesson.settings);
    return done;
}

const struct cli_command learn_command = {
    "learn",
    "Improve a profile's motion by repeating it",
    .arguments = "PROFILE",
    .help = "Runs the profile again and again, and changes its motion to cancel the wave that the "
            "sensors saw, within every limit. The last run repeats the best. It writes "
            "learned.yaml, which \"sim\" and \"run\" take by --with for this profile and rig only.",
    .common = ROUTINE_COMMON,
    .options = CLI_OPTIONS(ROUTINE_PLANT_OPTION(given.routine), ROUTINE_OUT_OPTION(given.routine),
                           {"runs", "N", "How many runs in all, with the first and the last (10)",
                            .integer = &given.runs, .least = 2, .most = 100}),
    .run = run,
};
