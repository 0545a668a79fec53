/* spillrig learn: repeats a profile, and improves its motion from what the sensors saw. */
#include <stdlib.h>

#include "cli/routine.h"
#include "config/files.h"
#include "run/learn.h"
#include "run/prepare.h"
#include "trial/outcome.h"
#include "trial/text.h"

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

struct session {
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

static void print_run(const struct session *session, int index, const json_t *outcome,
                      const char *remark)
{
    if (session->options->json)
        return;
    if (index == 0)
        printf("Learning %s on %s (%s).\nrun  peak wave, mm\n", session->settings.profile.name,
               session->settings.rig.name, outcome_plant(outcome));
    printf("%3d  %13.2f  %s\n", index + 1, wave_mm(outcome), remark);
    fflush(stdout);
}

/* A try that is refused, or that a simulated guard stops, only counts as a worse one. */
static bool run_once(struct session *session, int index, struct error *error)
{
    struct routine *routine = &session->request->routine;
    const struct cli_options *options = session->options;
    bool is_try = index > 0 && index + 1 < session->request->runs;
    json_t *outcome = routine_run(routine, options, &session->settings, session->plan, error);
    if (!outcome && is_try && (routine->offline || error->status != STATUS_RIG_FAULT)) {
        learner_end_run(session->learner);
        fprintf(stderr, "Run %d failed, so learning backs off. %s\n", index + 1, error->text);
        return true;
    }
    if (!outcome)
        return false;
    json_array_append_new(session->runs, outcome);
    if (!routine_read(options, json_text(outcome, "log"), NULL, learner_watch, session->learner,
                      error))
        return false;
    struct learned_run run = learner_end_run(session->learner);
    json_object_set_new(outcome, "score_mm", json_real(run.wave * 1e3));
    const char *remark = run.is_best ? "the best so far" : "no better: backing off";
    print_run(session, index, outcome, is_try ? remark : index ? "the best, again" : "as planned");
    return true;
}

static bool save(struct session *session, struct error *error)
{
    static const char *const keys[] = {"learned", NULL};
    const struct settings *settings = &session->settings;
    const json_t *first = json_array_get(session->runs, 0);
    bool gained = settings->control.tracking.learned.count > 0;
    char *comment = file_format("From \"spillrig learn\", for %s on the %s rig %s.",
                                settings->profile.name, outcome_plant(first), settings->rig.name);
    char *path =
        routine_save(&session->request->routine, settings, keys, "learned.yaml", comment, error);
    if (path && session->options->json)
        cli_print_json(
            json_pack("{sssbsO}", "file", path, "improved", gained, "runs", session->runs));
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
static bool run_all(struct session *session, struct error *error)
{
    for (int index = 0; index < session->request->runs; index++) {
        if (run_once(session, index, error))
            continue;
        if (!session->options->json && learner_take_best(session->learner))
            save(session, &(struct error){0});
        return false;
    }
    return save(session, error);
}

static int run(int argc, char **argv)
{
    struct request request = {.routine.calm = CALM, .runs = USUAL_RUNS};
    struct cli_options options = cli_parse(&syntax, argc, argv, &request);
    struct session session = {.request = &request, .options = &options};
    struct error error;
    options.sources.profile = options.arguments[0];
    if (!routine_settings(&request.routine, &options, &session.settings, &error))
        return cli_fail(&options, &error);
    session.settings.control.tracking.learned.count = 0;
    session.plan = prepare_plan(&session.settings, NULL, &error);
    if (session.plan)
        session.learner = learner_open(&session.settings, session.plan, request.runs, &error);
    session.runs = json_array();
    bool done = session.learner && run_all(&session, &error);
    if (session.learner)
        learner_close(session.learner);
    json_decref(session.runs);
    free(session.plan);
    settings_free(&session.settings);
    return done ? STATUS_PASS : cli_fail(&options, &error);
}

const struct cli_command learn_command = {"learn", "Improve a profile's motion by repeating it",
                                          run};
