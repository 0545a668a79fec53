/* A sweep's results as a table for the terminal, as CSV and as JUnit. */
#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "study/sweep/summary.h"

static const struct {
    const char *kind, *figure, *heading, *unit;
} columns[] = {
    {"mean", "duration_s", "duration", "s"}, {"mean", "peak_wave_mm", "wave", "mm"},
    {"most", "peak_wave_mm", "worst", "mm"}, {"most", "spill_risk", "spill", "risk"},
    {"mean", "max_tilt_deg", "tilt", "deg"}, {"mean", "rms_tilt_error_deg", "error", "deg rms"},
};

static void print_table(FILE *out, const json_t *variants)
{
    int width = 0;
    for (size_t i = 0; i < json_array_size(variants); i++)
        width = (int)greater(width, (double)strlen(json_text(json_array_get(variants, i), "name")));
    for (int line = 0; line < 2; line++) {
        fprintf(out, "  %-*s %11s", width, "", line ? "" : "passed");
        for (size_t c = 0; c < COUNT_OF(columns); c++)
            fprintf(out, " %8s", line ? columns[c].unit : columns[c].heading);
        fputc('\n', out);
    }
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *row = json_array_get(variants, i);
        char passed[32];
        snprintf(passed, sizeof passed, "%.0f/%.0f", json_number_in(row, "passed"),
                 json_number_in(row, "trials"));
        fprintf(out, "  %-*s %11s", width, json_text(row, "name"), passed);
        for (size_t c = 0; c < COUNT_OF(columns); c++)
            fprintf(out, " %8s",
                    number_text(
                        json_number_in(json_object_get(row, columns[c].kind), columns[c].figure))
                        .text);
        fputc('\n', out);
    }
}

void sweep_print(FILE *out, const json_t *summary)
{
    double trials = json_number_in(summary, "trials"), passed = json_number_in(summary, "passed");
    bool simulated = strcmp(json_text(summary, "plant"), plant_kind_name(PLANT_SIM)) == 0;
    fprintf(out, "%s on %s (%s%s): %.0f trial%s", json_text(summary, "profile"),
            json_text(summary, "rig"), outcome_plant(summary),
            simulated ? "" : "; waves are estimates", trials, trials == 1 ? "" : "s");
    if (json_number_in(summary, "resumed") > 0)
        fprintf(out, ", %.0f of them from earlier runs or shards",
                json_number_in(summary, "resumed"));
    fputc('\n', out);
    const json_t *worst = json_object_get(summary, "worst");
    if (!worst)
        return;
    print_table(out, json_object_get(summary, "variants"));
    fprintf(out, "Passed: %.1f %% (95 %% interval %.1f to %.1f %%)\n", 100 * passed / trials,
            100 * json_value(json_item_in(summary, "pass_rate_interval", 0)),
            100 * json_value(json_item_in(summary, "pass_rate_interval", 1)));
    if (*json_text(worst, "reason"))
        fprintf(out, "Worst: %s. %s\n", json_text(worst, "verdict"), json_text(worst, "reason"));
    else
        fprintf(out, "Worst: spill risk %.3f\n", json_number_in(worst, "spill_risk"));
    fprintf(out, "  %s\n", json_text(worst, "command"));
}

/* A spreadsheet takes a cell that begins with a sign for a formula, unless a quote comes first. */
static void put_cell(FILE *out, const char *text)
{
    char *end = NULL;
    bool is_number = isfinite(strtod(text, &end)) && !*end;
    json_t *cell = json_sprintf("%s%s", !is_number && strchr("=+-@\t\r", *text) ? "'" : "", text);
    fputc(',', out);
    if (strpbrk(text, ",\"\r\n;"))
        csv_fwrite(out, json_string_value(cell), json_string_length(cell));
    else
        fwrite(json_string_value(cell), 1, json_string_length(cell), out);
    json_decref(cell);
}

static void put_row(const struct sweep *sweep, long trial, FILE *out)
{
    json_t *outcome = sweep_outcome(sweep, trial);
    fprintf(out, "%ld,%llu", trial + 1, (unsigned long long)grid_seed(&sweep->grid, trial));
    for (int i = 0; i < sweep->grid.varied_count; i++)
        put_cell(out, json_text(json_object_get(outcome, "varied"), sweep->grid.varied[i].key));
    put_cell(out, json_text(outcome, "plant"));
    put_cell(out, json_text(outcome, "verdict"));
    for (size_t i = 0; i < FIGURES; i++) {
        fputc(',', out);
        if (!isnan(sweep->results[trial].figures[i]))
            fprintf(out, "%.12g", sweep->results[trial].figures[i]);
    }
    put_cell(out, json_text(outcome, "reason"));
    put_cell(out, json_text(outcome, "log"));
    fputc('\n', out);
    json_decref(outcome);
}

void sweep_write_csv(const struct sweep *sweep, FILE *out)
{
    fputs("trial,seed", out);
    for (int i = 0; i < sweep->grid.varied_count; i++)
        put_cell(out, sweep->grid.varied[i].key);
    fputs(",plant,verdict", out);
    for (size_t i = 0; i < FIGURES; i++)
        put_cell(out, figure_table[i].name);
    fputs(",reason,log\n", out);
    for (long trial = 0; trial < grid_trials(&sweep->grid); trial++)
        if (sweep->results[trial].ending != ENDING_NONE)
            put_row(sweep, trial, out);
}

void sweep_write_junit(const struct sweep *sweep, struct junit *junit)
{
    for (long trial = 0; junit && trial < grid_trials(&sweep->grid); trial++) {
        if (sweep->results[trial].ending == ENDING_NONE)
            continue;
        json_t *outcome = sweep_outcome(sweep, trial);
        char *varied = allocated(json_dumps(json_object_get(outcome, "varied"), 0));
        char name[640];
        snprintf(name, sizeof name, "%s (%s), seed %llu",
                 sweep->grid.varied_count ? varied : json_text(outcome, "rig"),
                 outcome_plant(outcome), (unsigned long long)grid_seed(&sweep->grid, trial));
        junit_add(junit, name, outcome);
        free(varied);
        json_decref(outcome);
    }
}
