/* What a sweep found, for the terminal, as JSON, as CSV and as JUnit. */
#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "report/study.h"

#define UNEQUAL 1.05 /* durations further apart than this make a comparison of waves unfair */

static void put_word(FILE *out, const char *before, const char *word)
{
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,%";
    const bool plain = *word && !word[strspn(word, harmless)];
    fprintf(out, "%s%s", before, plain ? "" : "'");
    for (; *word; word++)
        fputs(*word == '\'' ? "'\\''" : (char[]){*word, 0}, out);
    fputs(plain ? "" : "'", out);
}

/* The command line that runs this trial again. Free it. */
static char *command_for(const struct sweep *sweep, long trial)
{
    struct settings_sources sources;
    AUTO_FREE char *held = grid_sources(&sweep->grid, trial, &sources);
    char *text = NULL;
    FILE *out = allocated(open_memstream(&text, &(size_t){0}));
    put_word(out, sweep->base ? "spillrig run " : "spillrig sim ", sources.profile);
    if (sources.rig)
        put_word(out, " --rig ", sources.rig);
    if (sweep->controller_path)
        put_word(out, " --controller ", sweep->controller_path);
    for (int i = 0; i < sources.with_count; i++)
        put_word(out, " --with ", sources.with[i]);
    for (int i = 0; i < sources.set_count; i++)
        put_word(out, " --set ", sources.set[i]);
    fprintf(out, " --seed %llu", (unsigned long long)grid_seed(&sweep->grid, trial));
    fclose(out);
    text_make_printable(text);
    return text;
}

static bool is_unfair(const struct sweep *sweep)
{
    const struct study *study = &sweep->study;
    double shortest = INFINITY, longest = 0;
    for (long g = 0; g < study->group_count; g++) {
        double duration =
            group_statistics(study, &study->groups[g], study_figure(study, "duration_s")).mean;
        shortest = fmin(shortest, duration);
        longest = fmax(longest, duration);
    }
    return sweep->grid.varied_count == 1 && strcasecmp(sweep->grid.varied->key, "strategy") == 0 &&
           longest > UNEQUAL * shortest;
}

void sweep_print(FILE *out, const struct sweep *sweep)
{
    const struct census all = sweep_census(sweep);
    fprintf(out, "%s on %s (%s): %ld trial%s", sweep->profile, sweep->rig,
            plant_label(sweep->plant), all.trials, all.trials == 1 ? "" : "s");
    if (sweep->resumed > 0)
        fprintf(out, ", %ld of them from earlier runs or shards", sweep->resumed);
    fputc('\n', out);
    if (!all.worst)
        return;
    study_print_groups(out, &sweep->study);
    study_print_figures(out, &sweep->study, true);
    if (is_unfair(sweep))
        fprintf(out, "The strategies take different times, which flatters the slower. %s\n",
                sweep->equal_time ? "Steps such as pick and place take no duration."
                                  : "Try --equal-time.");
    fprintf(out, "\nPassed: %.1f %% (95 %% interval %.1f to %.1f %%)\n", 100 * all.passed,
            100 * all.pass_rate.low, 100 * all.pass_rate.high);
    fprintf(out, "Worst: %s", ending_name(all.worst->ending));
    if (all.worst->reason) {
        fputs(". ", out);
        text_print(out, all.worst->reason);
    } else {
        fprintf(out, ", with spill risk %.3f",
                all.worst->figures[study_figure(&sweep->study, "spill_risk")]);
    }
    AUTO_FREE char *command = command_for(sweep, sweep_trial_of(sweep, all.worst));
    fprintf(out, "\n  %s\n", command);
}

static json_t *about_json(const struct sweep *sweep)
{
    return json_pack("{s:o, s:o, s:s}", "profile", json_printable(sweep->profile), "rig",
                     json_printable(sweep->rig), "plant", plant_kind_name(sweep->plant));
}

static json_t *trial_json(const struct sweep *sweep, long trial)
{
    const struct result *result = sweep_result(sweep, trial);
    json_t *varied = json_object();
    for (int i = 0; i < sweep->grid.varied_count; i++) {
        AUTO_FREE char *value = grid_value(&sweep->grid, trial, i);
        json_object_set_new(varied, sweep->grid.varied[i].key, json_printable(value));
    }
    json_t *outcome =
        json_pack("{s:s, s:I, s:o, s:o?, s:o?}", "verdict", ending_name(result->ending), "seed",
                  (json_int_t)result->seed, "varied", varied, "reason",
                  result->reason ? json_printable(result->reason) : NULL, "log",
                  result->log ? json_path(result->log) : NULL);
    json_object_update_new(outcome, about_json(sweep));
    for (int i = 0; i < sweep->study.figure_count; i++)
        json_object_set_new(outcome, sweep->study.figures[i], json_finite(result->figures[i]));
    return outcome;
}

static json_t *totals_json(const struct study *study, const struct group *group)
{
    const struct census census = group_census(study, group);
    json_t *means = json_object(), *most = json_object();
    for (int i = 0; i < study->figure_count; i++) {
        const struct statistics found = group_statistics(study, group, i);
        json_object_set_new(means, study->figures[i], json_finite(found.mean));
        json_object_set_new(most, study->figures[i], json_finite(found.most));
    }
    return json_pack("{s:o*, s:i, s:i, s:o, s:o, s:o}", "name",
                     group->name ? json_printable(group->name) : NULL, "trials", (int)census.trials,
                     "passed", (int)census.endings[ENDING_PASS], "pass_rate_interval",
                     interval_json(census.pass_rate), "mean", means, "most", most);
}

json_t *sweep_json(const struct sweep *sweep)
{
    const struct study *study = &sweep->study;
    json_t *json = about_json(sweep);
    json_object_update_new(
        json, totals_json(study, &(struct group){NULL, study->results, study->result_count}));
    const int logged = study_figure(study, "logged_s");
    double simulated = 0;
    for (long i = 0; i < study->result_count && sweep->plant != PLANT_HARDWARE; i++)
        simulated += study->results[i].figures ? fmax(study->results[i].figures[logged], 0) : 0;
    json_object_update_new(json, json_pack("{s:f, s:i, s:o, s:i}", "simulated_s", simulated,
                                           "resumed", (int)sweep->resumed, "figures",
                                           study_figures_json(study, true), "baseline",
                                           (int)study_baseline(study)));
    for (long g = 0; g < study->group_count; g++)
        json_append_to(json, "variants", totals_json(study, &study->groups[g]));
    const struct result *worst = sweep_census(sweep).worst;
    if (worst) {
        AUTO_FREE char *command = command_for(sweep, sweep_trial_of(sweep, worst));
        json_object_set_new(json, "worst", trial_json(sweep, sweep_trial_of(sweep, worst)));
        json_object_set_new(json_object_get(json, "worst"), "command", json_string(command));
    }
    return json;
}

/* A spreadsheet takes a cell that begins with a sign for a formula, unless a quote comes first. */
static void put_cell(FILE *out, const char *text)
{
    char *end = NULL;
    const bool is_number = isfinite(strtod(text, &end)) && !*end;
    AUTO_FREE char *cell =
        file_format("%s%s", !is_number && strchr("=+-@\t\r", *text) ? "'" : "", text);
    fputc(',', out);
    if (strpbrk(text, ",\"\r\n;"))
        csv_fwrite(out, cell, strlen(cell));
    else
        fputs(cell, out);
}

static void put_row(const struct sweep *sweep, long trial, FILE *out)
{
    const struct result *result = sweep_result(sweep, trial);
    fprintf(out, "%ld,%llu", trial + 1, (unsigned long long)result->seed);
    for (int i = 0; i < sweep->grid.varied_count; i++) {
        AUTO_FREE char *value = grid_value(&sweep->grid, trial, i);
        put_cell(out, value);
    }
    fprintf(out, ",%s,%s", plant_kind_name(sweep->plant), ending_name(result->ending));
    for (int i = 0; i < sweep->study.figure_count; i++)
        fprintf(out, isnan(result->figures[i]) ? "," : ",%.12g", result->figures[i]);
    put_cell(out, result->reason ? result->reason : "");
    put_cell(out, result->log ? result->log : "");
    fputc('\n', out);
}

static void put_headings(const struct sweep *sweep, FILE *out)
{
    fputs("trial,seed", out);
    for (int i = 0; i < sweep->grid.varied_count; i++)
        put_cell(out, sweep->grid.varied[i].key);
    fputs(",plant,verdict", out);
    for (int i = 0; i < sweep->study.figure_count; i++)
        put_cell(out, sweep->study.figures[i]);
    fputs(",reason,log\n", out);
}

static void add_case(const struct sweep *sweep, long trial, struct junit *junit)
{
    json_auto_t *outcome = trial_json(sweep, trial);
    AUTO_FREE char *varied = allocated(json_dumps(json_object_get(outcome, "varied"), 0));
    AUTO_FREE char *name =
        file_format("%s (%s), seed %llu", sweep->grid.varied_count ? varied : sweep->rig,
                    plant_label(sweep->plant), (unsigned long long)grid_seed(&sweep->grid, trial));
    junit_add(junit, name, outcome);
}

void sweep_write_rows(const struct sweep *sweep, FILE *csv, struct junit *junit)
{
    if (csv)
        put_headings(sweep, csv);
    for (long trial = 0; trial < grid_trials(&sweep->grid); trial++) {
        const bool ran = sweep_result(sweep, trial)->ending != ENDING_NONE;
        if (ran && csv)
            put_row(sweep, trial, csv);
        if (ran && junit)
            add_case(sweep, trial, junit);
    }
}
