#include "report/study.h"

#include "base/field.h"
#include "base/table.h"
#include "base/text.h"

static const char *const main_figures[] = {"duration_s", "peak_wave_mm", "residual_wave_mm",
                                           "spill_risk", "max_tilt_deg", "rms_tilt_error_deg"};

static void add_interval(struct table *table, struct confidence interval)
{
    if (isnan(interval.low))
        table_cell(table, "-");
    else
        table_cell(table, "%s to %s", number_text(interval.low).text,
                   number_text(interval.high).text);
}

static void add_remarks(struct table *table, const struct census *census)
{
    AUTO_FREE char *text = NULL;
    for (enum plant_kind plant = 0; plant < PLANT_KINDS; plant++)
        if (census->plants[plant] > 0)
            text_append(&text, ", %s%s", plant_label(plant),
                        plant == PLANT_SIM ? "" : " (waves are estimates)");
    const long aborted = census->endings[ENDING_ABORTED];
    if (aborted > 0)
        text_append(&text, ", %ld aborted: %s", aborted,
                    census->endings[ENDING_PASS] + census->endings[ENDING_FAIL] > 0
                        ? "left out of the figures"
                        : "the figures cover only what ran");
    if (census->endings[ENDING_REFUSED] > 0)
        text_append(&text, ", %ld refused", census->endings[ENDING_REFUSED]);
    table_cell(table, "%s", text ? text + strlen(", ") : "");
}

static bool has_repeats(const struct study *study)
{
    return study->result_count > study->group_count;
}

void study_print_groups(FILE *out, const struct study *study)
{
    struct table *table = TABLE("", "", ">passed");
    int shown[COUNT_OF(main_figures)], count = 0;
    for (size_t i = 0; i < COUNT_OF(main_figures) && !has_repeats(study); i++)
        if ((shown[count] = study_figure(study, main_figures[i])) >= 0)
            table_column(table, ">%s", field_label(study->figures[shown[count++]]).title);
    if (has_repeats(study))
        table_column(table, ">95 %% interval");
    table_column(table, "plant");
    for (long g = 0; g < study->group_count; g++) {
        const struct group *group = &study->groups[g];
        const struct census census = group_census(study, group);
        if (census.trials == 0)
            continue;
        table_cell(table, "%s", group_letter(g).text);
        table_cell(table, "%s", group->name);
        table_cell(table, "%ld of %ld", census.endings[ENDING_PASS], census.trials);
        for (int i = 0; i < count; i++)
            table_number(table, group->results->figures[shown[i]]);
        if (has_repeats(study))
            table_cell(table, "%.1f to %.1f %%", 100 * census.pass_rate.low,
                       100 * census.pass_rate.high);
        add_remarks(table, &census);
    }
    table_print(table, out, 0);
}

/* Gives whether any of its differences is unpaired. */
static bool add_figure(struct table *table, const struct study *study, int figure)
{
    bool unpaired = false;
    for (long g = 0; g < study->group_count; g++) {
        const struct statistics found = group_statistics(study, &study->groups[g], figure);
        table_cell(table, "%s", g == 0 ? field_label(study->figures[figure]).title : "");
        table_cell(table, "%s", group_letter(g).text);
        table_number(table, found.mean);
        add_interval(table, found.interval);
        table_number(table, found.deviation);
        table_number(table, found.worst);
        if (g > study_baseline(study)) {
            const bool by_welch = found.finding != FINDING_NONE && !found.paired;
            table_cell(table, "%s%s", found.difference > 0 ? "+" : "",
                       number_text(found.difference).text);
            add_interval(table, found.difference_interval);
            table_cell(table, "%s%s", finding_name(found.finding), by_welch ? " *" : "");
            unpaired |= by_welch;
        }
        table_end_row(table);
    }
    return unpaired;
}

void study_print_figures(FILE *out, const struct study *study, bool main_only)
{
    if (!has_repeats(study) && main_only) {
        fputs("One trial of each cannot tell a difference from noise. Add --trials 20.\n", out);
        return;
    }
    struct table *table = TABLE("", "", ">mean", ">95 % interval", ">deviation", ">worst");
    if (study->group_count > 1) {
        table_column(table, ">less %s's", group_letter(study_baseline(study)).text);
        table_column(table, ">95 %% interval");
        table_column(table, "finding");
    }
    bool unpaired = false;
    for (int i = 0; i < (main_only ? (int)COUNT_OF(main_figures) : study->figure_count); i++)
        unpaired |= add_figure(table, study, main_only ? study_figure(study, main_figures[i]) : i);
    fputc('\n', out);
    table_print(table, out, 0);
    if (study->group_count > 1)
        fprintf(out, "Differences are paired by seed%s.\n",
                unpaired ? "; * marks Welch's test, where seeds do not pair" : "");
}

json_t *interval_json(struct confidence interval)
{
    return isnan(interval.low)
               ? json_null()
               : json_pack("[o, o]", json_finite(interval.low), json_finite(interval.high));
}

json_t *group_json(const struct study *study, const struct group *group)
{
    const struct census census = group_census(study, group);
    json_t *plants = json_object();
    for (enum plant_kind plant = 0; plant < PLANT_KINDS; plant++)
        if (census.plants[plant] > 0)
            json_object_set_new(plants, plant_label(plant), json_integer(census.plants[plant]));
    return json_pack("{s:o, s:i, s:i, s:i, s:i, s:o, s:o}", "name", json_printable(group->name),
                     "count", (int)census.trials, "passed", (int)census.endings[ENDING_PASS],
                     "aborted", (int)census.endings[ENDING_ABORTED], "refused",
                     (int)census.endings[ENDING_REFUSED], "pass_interval",
                     interval_json(census.pass_rate), "plants", plants);
}

static void add_statistics(json_t *figure, struct statistics found, bool with_spread)
{
    json_append_to(figure, "value", json_finite(found.mean));
    json_append_to(figure, "difference", json_finite(found.difference));
    if (!with_spread)
        return;
    json_append_to(figure, "deviation", json_finite(found.deviation));
    json_append_to(figure, "min", json_finite(found.least));
    json_append_to(figure, "max", json_finite(found.most));
    json_append_to(figure, "worst", json_finite(found.worst));
    json_append_to(figure, "interval", interval_json(found.interval));
    json_append_to(figure, "difference_interval", interval_json(found.difference_interval));
    json_append_to(figure, "paired", json_boolean(found.paired));
    json_append_to(figure, "finding",
                   found.finding ? json_string(finding_name(found.finding)) : json_null());
}

json_t *study_figures_json(const struct study *study, bool with_spread)
{
    json_t *figures = json_object();
    for (int i = 0; i < study->figure_count; i++) {
        json_t *figure = json_object();
        for (long g = 0; g < study->group_count; g++)
            add_statistics(figure, group_statistics(study, &study->groups[g], i), with_spread);
        json_object_set_new(figures, study->figures[i], figure);
    }
    return figures;
}
