/* A comparison, for the terminal and as JSON. */
#include "base/table.h"
#include "base/text.h"
#include "log/notes.h"
#include "report/page.h"
#include "report/study.h"

enum { SETTINGS_SHOWN = 30, SECTION_SHOWN = 4, VALUE_SHOWN = 60, KEYS_SHOWN = 5 };

static void print_trials(FILE *out, const json_t *trials)
{
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *trial = json_array_get(trials, i);
        fprintf(out, "%s  ", group_letter((long)i).text);
        text_print(out, json_text(trial, "id"));
        fputs("  ", out);
        outcome_print_heading(out, trial);
        fputc('\n', out);
        notes_print(out, trial);
    }
}

static void add_difference(struct table *table, double difference, double base)
{
    const double share = 100 * difference / fabs(base);
    const char *sign = difference > 0 ? "+" : "";
    if (difference == 0)
        table_cell(table, "same");
    else if (fabs(share) < 1e3)
        table_cell(table, "%s%s (%+.0f %%)", sign, number_text(difference).text, share);
    else
        table_cell(table, "%s%s", sign, number_text(difference).text);
}

/* What was really observed stands right below the figure of the same name. */
static void add_observed(struct table *table, const json_t *trials, const char *name)
{
    double observed[COMPARED_MAX] = {0};
    bool any = false;
    for (size_t i = 0; i < json_array_size(trials); i++) {
        observed[i] = json_number_in(json_object_get(json_array_get(trials, i), "observed"), name);
        any |= !isnan(observed[i]);
    }
    for (size_t i = 0; any && i < json_array_size(trials); i++) {
        if (i != 1)
            table_cell(table, i == 0 ? "  observed" : " ");
        table_number(table, observed[i]);
    }
    table_end_row(table);
}

static void print_figures(FILE *out, const struct study *study, const json_t *trials)
{
    struct table *table = TABLE("", ">A");
    for (long g = 1; g < study->group_count; g++) {
        table_column(table, ">%s", group_letter(g).text);
        table_column(table, ">%s - A", group_letter(g).text);
    }
    for (int i = 0; i < study->figure_count; i++) {
        table_cell(table, "%s", field_label(study->figures[i]).title);
        for (long g = 0; g < study->group_count; g++) {
            const struct statistics found = group_statistics(study, &study->groups[g], i);
            const char *caveat = outcome_caveat(json_array_get(trials, g), study->figures[i]);
            table_cell(table, "%s%s%s", caveat, *caveat ? " " : "", number_text(found.mean).text);
            if (g > 0)
                add_difference(table, found.difference, found.mean - found.difference);
        }
        add_observed(table, trials, study->figures[i]);
    }
    fputc('\n', out);
    table_print(table, out, 0);
}

static void print_signals(FILE *out, const struct comparison *comparison)
{
    struct table *table = TABLE("");
    for (long g = 1; g < comparison->study.group_count; g++) {
        table_column(table, ">%s rms", group_letter(g).text);
        table_column(table, ">%s max", group_letter(g).text);
    }
    for (int i = 0; i < comparison->signal_count; i++) {
        const struct compared_signal *signal = &comparison->signals[i];
        table_cell(table, "%s", field_label(signal->name).title);
        for (long g = 1; g < comparison->study.group_count; g++) {
            table_number(table, signal->rms[g]);
            table_number(table, signal->most[g]);
        }
    }
    fputs("\nSignals less A's, aligned on first motion\n", out);
    table_print(table, out, 0);
}

static void print_varying(FILE *out, long group, const json_t *keys)
{
    const size_t count = json_array_size(keys);
    if (count == 0)
        return;
    fprintf(out, "The trials of %s are not repeats. They differ in", group_letter(group).text);
    for (size_t i = 0; i < count && i < KEYS_SHOWN; i++)
        fprintf(out, "%s %s", i ? "," : "", json_item_text(keys, i));
    fprintf(out, count > KEYS_SHOWN ? " and %zu more\n" : "\n", count - KEYS_SHOWN);
}

/* Of many, only the first few of each section: else another arm's joints would hide a gain. */
static void print_settings(FILE *out, json_t *settings, long groups)
{
    struct table *table = TABLE("");
    for (long g = 0; g < groups; g++)
        table_column(table, "%s", "");
    size_t count = json_object_size(settings), printed = 0, in_section = 0;
    const char *key = NULL, *previous = "";
    json_t *values = NULL;
    json_object_foreach(settings, key, values)
    {
        in_section = strncmp(key, previous, strcspn(key, ".") + 1) == 0 ? in_section + 1 : 0;
        previous = key;
        if (count > SETTINGS_SHOWN && in_section >= SECTION_SHOWN)
            continue;
        printed++;
        table_cell(table, "%s", key);
        for (long g = 0; g < groups; g++) {
            const char *value = json_item_text(values, g);
            table_cell(table, "%s: %.*s%s", group_letter(g).text, VALUE_SHOWN, *value ? value : "-",
                       strlen(value) > VALUE_SHOWN ? "..." : "");
        }
    }
    fputs(count ? "\nSettings that differ\n" : "\nNo settings differ.\n", out);
    table_print(table, out, 0);
    if (printed < count)
        fprintf(out, "and %zu more in these sections, which --json lists\n", count - printed);
}

void comparison_print(FILE *out, const struct comparison *comparison)
{
    const struct study *study = &comparison->study;
    if (comparison->by_count > 0) {
        fprintf(out, "By %s\n", comparison->keys);
        study_print_groups(out, study);
        for (long g = 0; g < study->group_count; g++)
            print_varying(out, g,
                          json_object_get(json_array_get(comparison->members, g), "varies"));
        study_print_figures(out, study, false);
    } else {
        print_trials(out, comparison->trials);
        print_figures(out, study, comparison->trials);
        print_signals(out, comparison);
    }
    print_settings(out, comparison->settings, study->group_count);
    if (comparison->regressions)
        fprintf(out, "\nREGRESSION\n%s", comparison->regressions);
}

json_t *comparison_json(const struct comparison *comparison)
{
    const struct study *study = &comparison->study;
    const bool grouped = comparison->by_count > 0;
    json_t *json = grouped ? json_pack("{s:s}", "by", comparison->keys)
                           : json_pack("{s:O, s:{}}", "trials", comparison->trials, "signals");
    for (int i = 0; i < comparison->signal_count; i++) {
        const struct compared_signal *signal = &comparison->signals[i];
        json_object_set_new(
            json_object_get(json, "signals"), signal->name,
            json_pack("{s:o, s:o}", "rms_difference", page_numbers(signal->rms, study->group_count),
                      "max_difference", page_numbers(signal->most, study->group_count)));
    }
    for (long g = 0; g < study->group_count; g++) {
        json_auto_t *group = group_json(study, &study->groups[g]);
        json_object_update(group, json_array_get(comparison->members, g));
        if (grouped)
            json_append_to(json, "groups", json_incref(group));
        json_append_to(json, "pass_rate", json_real(group_census(study, &study->groups[g]).passed));
    }
    json_object_update_new(
        json, json_pack("{s:o, s:O, s:o}", "figures", study_figures_json(study, grouped),
                        "settings", comparison->settings, "regressions",
                        json_lines(comparison->regressions ? comparison->regressions : "")));
    return json;
}
