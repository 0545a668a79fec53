#include "study/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/text.h"
#include "version.h"

const char *ending_name(enum ending ending)
{
    if (ending == ENDING_NONE || ending == ENDING_REFUSED)
        return ending == ENDING_NONE ? "" : "refused";
    return verdict_name((enum verdict)(VERDICT_PASS + ending - ENDING_PASS));
}

double result_figure(const struct result *result, const char *name)
{
    for (size_t i = 0; i < FIGURES; i++)
        if (strcmp(figure_table[i].name, name) == 0)
            return result->figures[i];
    return NAN;
}

bool sweep_settings(const struct sweep *sweep, long trial, struct settings *settings,
                    struct error *error)
{
    struct settings_sources sources;
    json_t *texts = grid_sources(&sweep->grid, trial, &sources);
    bool loaded = sweep->base ? settings_from_text(settings, sweep->base, &sources, error)
                              : settings_load(settings, &sources, error);
    json_decref(texts);
    return loaded;
}

static void add_to_identity(struct sweep *sweep, const char *text)
{
    sweep->identity =
        (uint32_t)crc32_z(sweep->identity, (const unsigned char *)text, strlen(text) + 1);
}

static void identify_grid(struct sweep *sweep, const char *plant)
{
    const struct grid *grid = &sweep->grid;
    char text[256];
    struct stat program = {0}; /* another build may give other results */
    stat("/proc/self/exe", &program);
    snprintf(text, sizeof text, "%s %ld %ld %s %d %ld %llu", SPILLRIG_VERSION, program.st_size,
             program.st_mtime, plant, sweep->logs != NULL, grid->repeats,
             (unsigned long long)grid->seed);
    add_to_identity(sweep, text);
    for (const struct varied *varied = grid->varied; varied < grid->varied + grid->varied_count;
         varied++) {
        snprintf(text, sizeof text, "%s %a %a %s", varied->key, varied->low, varied->high,
                 varied->unit);
        add_to_identity(sweep, text);
    }
}

bool sweep_open(struct sweep *sweep, const char *plant, struct error *error)
{
    const struct grid *grid = &sweep->grid;
    if (grid_trials(grid) > SWEEP_TRIALS_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%ld trials of %ld variants is above the limit of %d in one sweep. Lower "
                    "--trials, and go on from a later --seed.",
                    grid->repeats, grid->variants, SWEEP_TRIALS_MAX);
    identify_grid(sweep, plant);
    for (long variant = 0; variant < grid->variants; variant++) {
        struct settings settings;
        if (!sweep_settings(sweep, variant, &settings, error))
            return false;
        char *text = settings_text(&settings);
        add_to_identity(sweep, text);
        free(text);
        if (variant == 0)
            sweep->about =
                json_pack("{s:o, s:o, s:s}", "profile", json_printable(settings.profile.name),
                          "rig", json_printable(settings.rig.name), "plant", plant);
        settings_free(&settings);
    }
    sweep->results = allocated(calloc((size_t)grid_trials(grid), sizeof *sweep->results));
    return true;
}

void sweep_close(struct sweep *sweep)
{
    for (long trial = 0; sweep->results && trial < grid_trials(&sweep->grid); trial++) {
        free(sweep->results[trial].reason);
        free(sweep->results[trial].log);
    }
    if (sweep->journal)
        fclose(sweep->journal);
    free(sweep->results);
    json_decref(sweep->about);
    grid_free(&sweep->grid);
}

bool sweep_is_due(const struct sweep *sweep, long trial)
{
    return trial % sweep->shards == sweep->shard && sweep->results[trial].ending == ENDING_NONE;
}

static char *copy_of(const json_t *outcome, const char *key)
{
    return *json_text(outcome, key) ? allocated(strdup(json_text(outcome, key))) : NULL;
}

void sweep_take(struct sweep *sweep, long trial, const json_t *outcome)
{
    struct result *result = &sweep->results[trial];
    *result = (struct result){ENDING_PASS, .reason = copy_of(outcome, "reason"),
                              .log = copy_of(outcome, "log")};
    while (result->ending != ENDING_REFUSED &&
           strcmp(ending_name(result->ending), json_text(outcome, "verdict")) != 0)
        result->ending++;
    for (size_t i = 0; i < FIGURES; i++)
        result->figures[i] = json_number_in(outcome, figure_table[i].name);
}

json_t *sweep_outcome(const struct sweep *sweep, long trial)
{
    const struct result *result = &sweep->results[trial];
    json_t *values = grid_values(&sweep->grid, trial), *varied = json_object();
    for (int i = 0; i < sweep->grid.varied_count; i++)
        json_object_set(varied, sweep->grid.varied[i].key, json_array_get(values, i));
    json_decref(values);
    json_t *outcome = json_pack("{s:s, s:I, s:o}", "verdict", ending_name(result->ending), "seed",
                                (json_int_t)grid_seed(&sweep->grid, trial), "varied", varied);
    json_object_update(outcome, sweep->about);
    for (size_t i = 0; i < FIGURES; i++)
        json_object_set_new(outcome, figure_table[i].name, json_finite(result->figures[i]));
    json_object_set_new(outcome, "reason",
                        result->reason ? json_printable(result->reason) : json_null());
    json_object_set_new(outcome, "log", result->log ? json_path(result->log) : json_null());
    return outcome;
}
