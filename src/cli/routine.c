#include "cli/routine.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "daemon/client.h"
#include "study/compare/catalogue.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

bool routine_settings(const struct routine *routine, const struct cli_options *options,
                      struct settings *settings, struct error *error)
{
    if (routine->offline)
        return settings_load(settings, &options->sources, error);
    if (options->sources.rig)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--rig goes with --plant sim. Without that, the rig is the daemon's.");
    return client_settings(options->socket, &options->sources, settings, error);
}

static json_t *run_offline(const struct routine *routine, const struct cli_options *options,
                           const struct settings *settings, const struct plan *plan,
                           struct error *error)
{
    struct plan *own = plan ? NULL : prepare_plan(settings, NULL, error);
    struct simulation simulation = {.settings = settings,
                                    .plan = plan ? plan : own,
                                    .seed = options->seed,
                                    .run = routine->runs,
                                    .directory = options->trials};
    struct outcome outcome;
    bool ran = simulation.plan && simulate(&simulation, &outcome, error);
    free(own);
    return ran ? outcome_json(&outcome) : NULL;
}

json_t *routine_run(struct routine *routine, const struct cli_options *options,
                    const struct settings *settings, const struct plan *plan, struct error *error)
{
    if (!routine->offline && !routine->stops &&
        !(routine->stops = client_stops(options->socket, error)))
        return NULL;
    struct client_trial trial = {.settings = settings,
                                 .seed = options->seed,
                                 .calm = routine->calm,
                                 .stops = routine->stops};
    json_t *outcome = routine->offline ? run_offline(routine, options, settings, plan, error)
                                       : client_run(options->socket, &trial, error);
    routine->runs++;
    if (!outcome || strcmp(json_text(outcome, "verdict"), verdict_name(VERDICT_ABORTED)) != 0)
        return outcome;
    error_set(error, STATUS_RIG_FAULT, "The trial %s was aborted: %s", json_text(outcome, "log"),
              json_text(outcome, "reason"));
    json_decref(outcome);
    return NULL;
}

bool routine_read(const struct cli_options *options, const char *trial, struct settings *settings,
                  routine_reader *take, void *context, struct error *error)
{
    struct arm_reader reader;
    char *path = trial_find(options->trials, trial, error);
    bool opened = path && arm_reader_open(&reader, path, error);
    free(path);
    if (!opened)
        return false;
    if (settings && !settings_from_text(settings, log_settings(reader.log), NULL, error)) {
        arm_reader_close(&reader, &(struct error){0});
        return false;
    }
    for (struct record record; arm_reader_next(&reader, &record);)
        take(context, &record);
    bool whole = arm_reader_close(&reader, error);
    if (!whole && settings)
        settings_free(settings);
    return whole;
}

char *routine_save(const struct routine *routine, const struct settings *settings,
                   const char *const *keys, const char *name, const char *comment,
                   struct error *error)
{
    char *text = settings_excerpt(settings, keys);
    char *path = file_save(routine->out ? routine->out : name, comment, text, error);
    free(text);
    return path;
}
