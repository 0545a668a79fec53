/* spillrig identify: the servos and the payload, from a gentle routine or a logged trial. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/identify_report.h"
#include "cli/routine.h"
#include "log/outcome.h"
#include "report/page.h"
#include "study/compare/catalogue.h"

#define CALM 0.002 /* the wave that each routine waits for, m */

static struct routine given = {.calm = CALM};

static bool check_soft(const struct settings *settings, struct error *error)
{
    return !settings->rig.exact ||
           FAIL(error, STATUS_BAD_INPUT,
                "The joints of rig %s follow their goals exactly, so there is nothing to identify. "
                "Choose a rig with servos, such as --rig so101.",
                settings->rig.name);
}

/* Adds the outcomes of the run to fit and of the run to check. */
static bool run_routines(struct routine *routine, const struct cli_options *options, json_t *trials,
                         struct error *error)
{
    struct settings settings;
    if (!routine_settings(routine, options, &settings, error))
        return false;
    bool ran = check_soft(&settings, error);
    for (enum identify_run run = IDENTIFY_FIT; run <= IDENTIFY_CHECK && ran; run++) {
        struct plan *plan = identify_routine(&settings, run, error);
        if (plan && !routine->offline && !options->json)
            fprintf(stderr, "Moving for %.0f s, %s. Ctrl-C stops it.\n", plan_duration(plan),
                    run == IDENTIFY_FIT ? "to fit the model" : "to check it");
        ran = plan && json_array_append_new(
                          trials, routine_run(routine, options, &settings, plan, error)) == 0;
        free(plan);
    }
    settings_free(&settings);
    return ran;
}

static bool find_trial(struct routine *routine, const struct cli_options *options, json_t *trials,
                       struct error *error)
{
    char *path = trial_find(options->trials, routine->from, error);
    bool found = path && json_array_append_new(trials, trial_summary(path, error)) == 0;
    free(path);
    return found;
}

static bool save(const struct routine *routine, const struct cli_options *options,
                 struct settings *settings, const struct identification *found, json_t *trials,
                 struct error *error)
{
    const json_t *trial = json_array_get(trials, 0);
    const char *plant = json_text(trial, "plant");
    const struct rig before = settings->rig;
    bool is_simulated = strcmp(plant, plant_kind_name(PLANT_SIM)) == 0;
    identify_apply(settings, found, is_simulated);
    char *comment = file_format("From \"spillrig identify\" on the %s rig %s.",
                                outcome_plant(trial), before.name);
    char *path = routine_save(routine, settings, identify_keys, "identified.yaml", comment, error);
    char *page = path ? page_write_beside(path, before.name, outcome_plant(trial),
                                          identify_page(&before, &settings->rig), error)
                      : NULL;
    if (page && options->json) {
        json_t *result = identify_json(found, &settings->rig);
        json_object_update_new(result, json_pack("{sssssssO}", "plant", plant, "file", path, "page",
                                                 page, "trials", trials));
        cli_print_json(result);
    } else if (page) {
        printf("Identified %s (%s).\n", before.name, outcome_plant(trial));
        identify_print(stdout, found, &settings->rig);
        if (is_simulated)
            printf(
                "Each seed is another simulated arm, so use these figures with the same seed.\n");
        printf("Wrote %s, and the frequency response in %s.\nNext: spillrig tune --with %s\n", path,
               page, path);
    }
    bool saved = page != NULL;
    free(comment);
    free(path);
    free(page);
    return saved;
}

static const char *log_of(const json_t *trials, size_t index)
{
    return json_string_value(json_object_get(json_array_get(trials, index), "log"));
}

static bool fit_trials(const struct routine *routine, const struct cli_options *options,
                       json_t *trials, struct error *error)
{
    struct settings settings;
    struct servo_log fitted = {0}, checked = {0};
    struct identification found;
    const char *check = log_of(trials, IDENTIFY_CHECK);
    bool done = routine_read(options, log_of(trials, IDENTIFY_FIT), &settings, servo_log_add,
                             &fitted, error);
    if (done) {
        done = check_soft(&settings, error) &&
               (!check || routine_read(options, check, NULL, servo_log_add, &checked, error)) &&
               identify(&settings, &fitted, check ? &checked : NULL, &found, error) &&
               save(routine, options, &settings, &found, trials, error);
        settings_free(&settings);
    }
    servo_log_free(&fitted);
    servo_log_free(&checked);
    return done;
}

static bool run(struct cli_options *options, struct error *error)
{
    json_t *trials = json_array();
    bool done = (given.from ? find_trial : run_routines)(&given, options, trials, error);
    done = done && fit_trials(&given, options, trials, error);
    json_decref(trials);
    return done;
}

const struct cli_command identify_command = {
    "identify",
    "Fit the servos and the payload",
    .help = "Carries the cup gently between places about the ready pose, for about 35 s. From the "
            "joints' readings it fits each servo's stiffness, damping, friction, backlash and "
            "delay, and the payload. It checks them on other moves, and writes them to "
            "identified.yaml unless the fit is poor. The arm needs room all round.",
    .common = ROUTINE_COMMON,
    .options = CLI_OPTIONS(ROUTINE_PLANT_OPTION(given), ROUTINE_FROM_OPTION(given),
                           ROUTINE_OUT_OPTION(given)),
    .run = run,
};
