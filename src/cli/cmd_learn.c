/* spillrig learn: repeats a profile, and improves its motion from what the sensors saw. */
#include <stdlib.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/routine.h"
#include "log/outcome.h"
#include "study/tuning/learn.h"
#include "trial/prepare.h"

enum { KEY_RUNS = 256, USUAL_RUNS = 10 };

#define CALM 0.0005 /* the wave that a run waits for the last one's to fall below, m */

struct request {
    struct routine routine;
    int runs;
};

static void take(void *own, int key, char *value, struct argp_state *state)
{
    struct request *request = own;
    if (key == KEY_RUNS)
        request->runs = (int)cli_integer(state, "--runs", value, 2, 100);
    routine_take(&request->routine, key, value, state);
}

static const struct cli_syntax syntax = {
    .arguments = "PROFILE",
    .help = "Runs the profile again and again, and changes its motion to cancel the wave that the "
            "sensors saw, within every limit. The last run repeats the best. It writes "
            "learned.yaml, which \"sim\" and \"run\" take by --with for this profile and rig only.",
    .least = 1,
    .most = 1,
    .common = ROUTINE_COMMON,
    .options =
        (const struct argp_option[]){
            ROUTINE_PLANT_OPTION,
            ROUTINE_OUT_OPTION,
            {"runs", KEY_RUNS, "N", 0, "How many runs in all, with the first and the last (10)", 0},
            {0}},
    .take = take,
};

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

static int run(int argc, char **argv)
{
    struct request request = {.routine.calm = CALM, .runs = USUAL_RUNS};
    struct cli_options options = cli_parse(&syntax, argc, argv, &request);
    struct lesson lesson = {.request = &request, .options = &options};
    struct error error;
    options.sources.profile = options.arguments[0];
    if (!routine_settings(&request.routine, &options, &lesson.settings, &error))
        return cli_fail(&options, &error);
    lesson.settings.control.tracking.learned.count = 0;
    lesson.plan = prepare_plan(&lesson.settings, NULL, &error);
    if (lesson.plan)
        lesson.learner = learner_open(&lesson.settings, lesson.plan, request.runs, &error);
    lesson.runs = json_array();
    bool done = lesson.learner && run_all(&lesson, &error);
    if (lesson.learner)
        learner_close(lesson.learner);
    json_decref(lesson.runs);
    free(lesson.plan);
    settings_free(&lesson.settings);
    return done ? STATUS_PASS : cli_fail(&options, &error);
}

const struct cli_command learn_command = {"learn", "Improve a profile's motion by repeating it",
                                          run};
