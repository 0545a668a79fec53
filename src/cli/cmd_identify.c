/* spillrig identify: the servos and the payload, from a gentle routine or a logged trial. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/identify_report.h"
#include "cli/routine.h"
#include "log/outcome.h"
#include "report/page.h"
#include "study/compare/catalogue.h"

#define CALM 0.002 /* the wave that each routine waits for, m */

static struct routine given = {.calm = CALM};

/* What is to be fitted. */
struct subject {
    struct settings settings;
    struct arm_recording recording;
    json_t *trial; /* its outcome; NULL for files of a real arm with empty jaws */
};

static json_t *run_routine(const struct cli_options *options, struct error *error)
{
    struct settings settings;
    if (!routine_settings(&given, options, &settings, error))
        return NULL;
    bool ready = arm_is_soft(&settings.rig, error) && identify_routine(&settings, error);
    if (ready && !given.offline && !options->json)
        fputs("Moving about the ready pose. Ctrl-C stops it.\n", stderr);
    json_t *trial = ready ? routine_run(&given, options, &settings, NULL, error) : NULL;
    settings_free(&settings);
    return trial;
}

static json_t *find_trial(const struct cli_options *options, struct error *error)
{
    char *path = trial_find(options->trials, given.from, error);
    json_t *trial = path ? trial_summary(path, error) : NULL;
    free(path);
    return trial;
}

/* A trial is named by its log or its id, so any other file that exists is a recording. */
static bool is_recording(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, ".ulg") != 0 &&
           (strcasecmp(dot, ".csv") == 0 || access(name, F_OK) == 0);
}

static bool read_files(const struct cli_options *options, struct subject *subject,
                       struct error *error)
{
    if (!settings_load(&subject->settings, &options->sources, error))
        return false;
    bool read = true;
    for (int i = -1; i < options->argument_count && read; i++)
        read = arm_recording_read(&subject->recording, i < 0 ? given.from : options->arguments[i],
                                  &subject->settings.rig.robot, error);
    if (!read)
        settings_free(&subject->settings);
    return read;
}

static bool read_subject(const struct cli_options *options, struct subject *subject,
                         struct error *error)
{
    if (given.from && is_recording(given.from))
        return read_files(options, subject, error);
    if (options->argument_count > 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "Only recordings come several at a time, as in --from first.csv second.csv.");
    subject->trial = given.from ? find_trial(options, error) : run_routine(options, error);
    return subject->trial &&
           routine_read(options, json_text(subject->trial, "log"), &subject->settings,
                        arm_recording_add, &subject->recording, error);
}

static bool save(const struct cli_options *options, struct subject *subject,
                 const struct identification *found, struct error *error)
{
    struct settings *settings = &subject->settings;
    const char *plant = subject->trial ? json_text(subject->trial, "plant") : "hardware";
    const char *label = subject->trial ? outcome_plant(subject->trial) : "recorded";
    const struct rig before = settings->rig;
    bool is_simulated = strcmp(plant, plant_kind_name(PLANT_SIM)) == 0;
    identify_apply(settings, found, is_simulated);
    char *comment = file_format("From \"spillrig identify\" on the %s rig %s.", label, before.name);
    char *path = routine_save(&given, settings, identify_keys, "identified.yaml", comment, error);
    char *page = path ? page_write_beside(path, before.name, label,
                                          identify_page(&before, &settings->rig), error)
                      : NULL;
    if (page && options->json) {
        json_t *result = identify_json(found, &settings->rig);
        json_object_update_new(result, json_pack("{sssssss[O*]}", "plant", plant, "file", path,
                                                 "page", page, "trials", subject->trial));
        cli_print_json(result);
    } else if (page) {
        printf("Identified %s (%s).\n", before.name, label);
        identify_print(stdout, found, &settings->rig);
        if (is_simulated)
            puts("Each seed is another simulated arm, so use these figures with the same seed.");
        printf("Wrote %s, and the frequency response in %s.\nAdd \"--with %s\" to use them.\n",
               path, page, path);
    }
    bool saved = page != NULL;
    free(comment);
    free(path);
    free(page);
    return saved;
}

static bool run(struct cli_options *options, struct error *error)
{
    struct subject subject = {0};
    struct identification found;
    bool done = read_subject(options, &subject, error);
    if (done) {
        if (!options->json)
            fprintf(stderr, "Fitting %zu rows.\n", subject.recording.count);
        done =
            arm_is_soft(&subject.settings.rig, error) &&
            identify(&subject.settings, &subject.recording, subject.trial != NULL, &found, error) &&
            save(options, &subject, &found, error);
        settings_free(&subject.settings);
    }
    arm_recording_free(&subject.recording);
    json_decref(subject.trial);
    return done;
}

const struct cli_command identify_command = {
    "identify",
    "Fit the servos and the payload",
    .arguments = "[MORE.csv...]",
    .help = "Carries the cup gently between places about the ready pose, for about 25 s; the arm "
            "needs room all round. From the joints' readings it fits the servos and the payload, "
            "checks them on rows that it left out, and writes identified.yaml unless the fit is "
            "poor. --from fits a logged trial instead, or recordings with empty jaws as for "
            "\"spillrig validate\".",
    .common = ROUTINE_COMMON,
    .options = CLI_OPTIONS(ROUTINE_PLANT_OPTION(given), ROUTINE_FROM_OPTION(given),
                           ROUTINE_OUT_OPTION(given)),
    .run = run,
};
