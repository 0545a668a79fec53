#include "study/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/files.h"
#include "study/compare/catalogue.h"
#include "trial/prepare.h"
#include "version.h"

bool sweep_settings(const struct sweep *sweep, long trial, struct settings *settings,
                    struct error *error)
{
    struct settings_sources sources;
    AUTO_FREE char *held = grid_sources(&sweep->grid, trial, &sources);
    return sweep->base ? settings_from_text(settings, sweep->base, &sources, error)
                       : settings_load(settings, &sources, error);
}

/* What its `duration` must be for a step to take this long in all, s; 0 if it has no such key. */
static double duration_for(const struct step *step, double time)
{
    const enum step_kind kind = step->kind;
    if (kind == STEP_PICK || kind == STEP_PLACE || kind == STEP_GRIP || kind == STEP_RELEASE ||
        kind == STEP_FOLLOW || kind == STEP_TRAJECTORY || kind == STEP_REPEAT)
        return 0;
    return kind == STEP_STEP ? (time - step->hold) / 2 : time;
}

/* Gives the steps that leave their time to the planner that of `times`, by their order. */
static bool fix_durations(struct sweep *sweep, double speed, const char *list,
                          const struct step *steps, size_t count, const double *times)
{
    struct settings_sources *sources = &sweep->grid.sources;
    for (size_t i = 0; i < count; times += steps_counted(&steps[i++], 1)) {
        const double duration =
            speed * duration_for(&steps[i], *times); /* `speed` slows it again */
        AUTO_FREE char *inner = file_format("%s.%zu.steps", list, i + 1);
        if (!fix_durations(sweep, speed, inner, steps[i].body, steps[i].body_count, times + 1))
            return false;
        if (duration <= 0)
            continue;
        if (sources->set_count + sweep->grid.varied_count == OVERRIDES_MAX)
            return false;
        sources->set[sources->set_count++] =
            file_format("%s.%zu.duration=%.3fs", list, i + 1, ceil(duration * 1e3) / 1e3);
        sweep->fixed_count++;
    }
    return true;
}

/* A variant that cannot be planned sets no time; its trials will say why. */
static bool equalise_time(struct sweep *sweep, struct error *error)
{
    struct settings first, settings;
    if (!sweep_settings(sweep, 0, &first, error))
        return false;
    const size_t count = steps_counted(first.profile.steps, first.profile.step_count);
    AUTO_FREE double *longest = allocated(calloc(count + 1, sizeof *longest));
    for (long variant = 0;
         variant < sweep->grid.variants && sweep_settings(sweep, variant, &settings, error);
         variant++) {
        AUTO_FREE struct plan *plan = prepare_plan(&settings, NULL, error);
        for (size_t i = 0; plan && i < count && plan_step(plan, i); i++)
            if (!plan_step(plan, i)->timed)
                longest[i] = greater(longest[i], plan_step(plan, i)->duration);
        settings_free(&settings);
    }
    const double speed = first.profile.speed > 0 ? first.profile.speed : 1;
    const bool fixed = fix_durations(sweep, speed, "steps", first.profile.steps,
                                     first.profile.step_count, longest);
    settings_free(&first);
    return fixed ||
           FAIL(error, STATUS_BAD_INPUT,
                "That is more than %d settings to override. Give the profile's steps their "
                "durations instead.",
                OVERRIDES_MAX);
}

static void add_to_identity(struct sweep *sweep, char *text)
{
    sweep->identity =
        (uint32_t)crc32_z(sweep->identity, (const unsigned char *)text, strlen(text) + 1);
    free(text);
}

static void identify_grid(struct sweep *sweep)
{
    const struct grid *grid = &sweep->grid;
    struct stat program = {0}; /* another build may give other results */
    stat("/proc/self/exe", &program);
    add_to_identity(sweep, file_format("%s %ld %ld %d %d %ld %llu", SPILLRIG_VERSION,
                                       program.st_size, program.st_mtime, sweep->plant, sweep->logs,
                                       grid->repeats, (unsigned long long)grid->seed));
    if (sweep->controller)
        add_to_identity(sweep, file_format("%s", sweep->controller->label.checksum));
    for (const struct varied *one = grid->varied; one < grid->varied + grid->varied_count; one++)
        add_to_identity(sweep,
                        file_format("%s %a %a %s", one->key, one->low, one->high, one->unit));
}

static void open_study(struct sweep *sweep)
{
    const struct grid *grid = &sweep->grid;
    struct study *study = &sweep->study;
    study_init(study, grid->variants, grid_trials(grid));
    for (size_t i = 0; i < FIGURES; i++)
        study_add_figure(study, figure_table[i].name);
    for (long variant = 0; variant < grid->variants; variant++) {
        AUTO_FREE char *name = grid_name(grid, variant, false);
        study_add_group(study, name, grid->repeats);
    }
    for (long trial = 0; trial < grid_trials(grid); trial++)
        sweep_result(sweep, trial)->seed = grid_seed(grid, trial);
}

bool sweep_open(struct sweep *sweep, struct error *error)
{
    const struct grid *grid = &sweep->grid;
    if (grid_trials(grid) > SWEEP_TRIALS_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%ld trials of %ld variants is above the limit of %d in one sweep. Lower "
                    "--trials, and go on from a later --seed.",
                    grid->repeats, grid->variants, SWEEP_TRIALS_MAX);
    files_read_once(true);
    if (sweep->equal_time && !equalise_time(sweep, error))
        return false;
    identify_grid(sweep);
    for (long variant = 0; variant < grid->variants; variant++) {
        struct settings settings;
        if (!sweep_settings(sweep, variant, &settings, error))
            return false;
        add_to_identity(sweep, settings_text(&settings));
        if (variant == 0) {
            memcpy(sweep->profile, settings.profile.name, NAME_SIZE);
            memcpy(sweep->rig, settings.rig.name, NAME_SIZE);
        }
        settings_free(&settings);
    }
    open_study(sweep);
    return true;
}

void sweep_close(struct sweep *sweep)
{
    files_read_once(false);
    if (sweep->journal)
        fclose(sweep->journal);
    for (int i = 1; i <= sweep->fixed_count; i++)
        free((char *)sweep->grid.sources.set[sweep->grid.sources.set_count - i]);
    free(sweep->base);
    study_free(&sweep->study);
    grid_free(&sweep->grid);
}

struct result *sweep_result(const struct sweep *sweep, long trial)
{
    return &sweep->study.groups[trial % sweep->grid.variants].results[trial / sweep->grid.variants];
}

long sweep_trial_of(const struct sweep *sweep, const struct result *result)
{
    const long place = result - sweep->study.results;
    return place % sweep->grid.repeats * sweep->grid.variants + place / sweep->grid.repeats;
}

bool sweep_is_due(const struct sweep *sweep, long trial)
{
    return trial % sweep->shards == sweep->shard &&
           sweep_result(sweep, trial)->ending == ENDING_NONE;
}

struct census sweep_census(const struct sweep *sweep)
{
    const struct study *study = &sweep->study;
    return group_census(study, &(struct group){NULL, study->results, study->result_count});
}

void sweep_heed_notes(struct sweep *sweep)
{
    for (long i = 0; i < sweep->study.result_count; i++) {
        struct result *result = &sweep->study.results[i];
        json_auto_t *summary = result->log ? trial_summary(result->log, &(struct error){0}) : NULL;
        if (summary)
            study_take(&sweep->study, result, summary);
    }
}
