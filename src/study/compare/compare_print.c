/* A comparison as text. */
#include "study/compare/compare.h"

#include "base/field.h"
#include "base/text.h"
#include "log/notes.h"
#include "log/outcome.h"

enum { LABEL_WIDTH = 28, SETTINGS_SHOWN = 30, SECTION_SHOWN = 4, VALUE_SHOWN = 60 };

static int letter(size_t column)
{
    return (int)('A' + column);
}

static void print_label(FILE *out, const char *before, const char *name)
{
    struct field_label label = field_label(name);
    int used = fprintf(out, "%s%s%s%s", before, label.words, *label.unit ? ", " : "", label.unit);
    fprintf(out, "%*s", used < LABEL_WIDTH ? LABEL_WIDTH - used : 0, "");
}

static void print_trials(FILE *out, const json_t *trials)
{
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *trial = json_array_get(trials, i);
        fprintf(out, "%c  ", letter(i));
        text_print(out, json_text(trial, "id"));
        fputs("  ", out);
        outcome_print_heading(out, trial);
        fputc('\n', out);
        notes_print(out, trial);
    }
}

static void print_difference(FILE *out, const json_t *figure, size_t column)
{
    double difference = json_value(json_item_in(figure, "difference", column));
    double share = 100 * difference / fabs(json_value(json_item_in(figure, "value", 0)));
    char text[64] = "same";
    if (difference != 0)
        snprintf(text, sizeof text, "%s%s", difference > 0 ? "+" : "",
                 number_text(difference).text);
    if (difference != 0 && fabs(share) < 1e3)
        snprintf(text + strlen(text), sizeof text / 2, " (%+.0f %%)", share);
    fprintf(out, "  %19s", text);
}

/* What was really observed stands right below the figure of the same name. */
static void print_observed(FILE *out, const json_t *trials, const char *name)
{
    bool any = false;
    for (size_t i = 0; i < json_array_size(trials); i++)
        any |=
            json_object_get(json_object_get(json_array_get(trials, i), "observed"), name) != NULL;
    if (!any)
        return;
    fprintf(out, "%-*s", LABEL_WIDTH, "  observed");
    for (size_t i = 0; i < json_array_size(trials); i++)
        fprintf(out, "%*s", i > 1 ? 31 : 10,
                json_number_text(
                    json_object_get(json_object_get(json_array_get(trials, i), "observed"), name))
                    .text);
    fputc('\n', out);
}

static void print_caveats(FILE *out, const json_t *trials, const char *name)
{
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const char *caveat = outcome_caveat(json_array_get(trials, i), name);
        if (*caveat)
            fprintf(out, "  %c: %s", letter(i), caveat);
    }
    fputc('\n', out);
}

static void print_figures(FILE *out, const json_t *comparison)
{
    const json_t *trials = json_object_get(comparison, "trials");
    fprintf(out, "\n%*c", LABEL_WIDTH + 10, 'A');
    for (size_t i = 1; i < json_array_size(trials); i++)
        fprintf(out, "%10c%17c - A", letter(i), letter(i));
    fputc('\n', out);
    const char *name = NULL;
    json_t *figure = NULL;
    json_object_foreach(json_object_get(comparison, "figures"), name, figure)
    {
        print_label(out, "", name);
        for (size_t i = 0; i < json_array_size(trials); i++) {
            fprintf(out, "%10s", json_number_text(json_item_in(figure, "value", i)).text);
            if (i > 0)
                print_difference(out, figure, i);
        }
        print_caveats(out, trials, name);
        print_observed(out, trials, name);
    }
}

static void print_signals(FILE *out, const json_t *comparison)
{
    size_t count = json_array_size(json_object_get(comparison, "trials"));
    fprintf(out, "\nSignals less A's, aligned on first motion\n%*s", LABEL_WIDTH, "");
    for (size_t i = 1; i < count; i++)
        fprintf(out, "%6c rms%6c max", letter(i), letter(i));
    const char *name = NULL;
    json_t *signal = NULL;
    json_object_foreach(json_object_get(comparison, "signals"), name, signal)
    {
        fputc('\n', out);
        print_label(out, "", name);
        for (size_t i = 1; i < count; i++)
            fprintf(out, "%10s%10s",
                    json_number_text(json_item_in(signal, "rms_difference", i)).text,
                    json_number_text(json_item_in(signal, "max_difference", i)).text);
    }
    fputc('\n', out);
}

static void print_interval(FILE *out, const json_t *interval)
{
    fprintf(out, "%10s to %-9s", json_number_text(json_array_get(interval, 0)).text,
            json_number_text(json_array_get(interval, 1)).text);
}

static void print_varying(FILE *out, const json_t *keys)
{
    enum { KEYS_SHOWN = 5 };
    size_t count = json_array_size(keys);
    for (size_t i = 0; i < count && i < KEYS_SHOWN; i++)
        fprintf(out, "%s%s", i == 0 ? "\n   These are not repeats. They differ in " : ", ",
                json_item_text(keys, i));
    if (count > KEYS_SHOWN)
        fprintf(out, " and %zu more", count - KEYS_SHOWN);
    fputc('\n', out);
}

static void print_groups(FILE *out, const json_t *comparison)
{
    const json_t *groups = json_object_get(comparison, "groups");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        fprintf(out, "%c  %s = ", letter(i), json_text(comparison, "by"));
        text_print(out, json_text(group, "name"));
        fprintf(out, ": %lld of %lld passed (95 %% interval %.0f to %.0f %%)",
                json_integer_value(json_object_get(group, "passed")),
                json_integer_value(json_object_get(group, "count")),
                100 * json_value(json_item_in(group, "pass_interval", 0)),
                100 * json_value(json_item_in(group, "pass_interval", 1)));
        const char *plant = NULL;
        json_t *count = NULL;
        json_object_foreach(json_object_get(group, "plants"), plant, count)
        {
            fprintf(out, ", %lld %s%s", json_integer_value(count), plant,
                    strcmp(plant, "SIMULATED") == 0 ? "" : " (waves are estimates)");
        }
        double aborted = json_number_in(group, "aborted");
        if (aborted > 0)
            fprintf(out, "; %.0f aborted, and %s", aborted,
                    aborted < json_number_in(group, "count") ? "left out of the figures"
                                                             : "the figures cover only what ran");
        print_varying(out, json_object_get(group, "varies"));
    }
}

static void print_group_figure(FILE *out, const json_t *figure, size_t column)
{
    fprintf(out, "  %c%10s%10s", letter(column),
            json_number_text(json_item_in(figure, "value", column)).text,
            json_number_text(json_item_in(figure, "deviation", column)).text);
    print_interval(out, json_item_in(figure, "interval", column));
    const json_t *change = json_item_in(figure, "difference_interval", column);
    if (column > 0) {
        fprintf(out, "%10s", json_number_text(json_item_in(figure, "difference", column)).text);
        print_interval(out, change);
        fputs(json_value(json_array_get(change, 0)) > 0   ? " higher"
              : json_value(json_array_get(change, 1)) < 0 ? " lower"
                                                          : "",
              out);
    }
    fputc('\n', out);
}

static void print_group_figures(FILE *out, const json_t *comparison)
{
    fprintf(out, "\n%13s%10s%19s%14s%19s\n", "mean", "deviation", "95 % interval", "less A's",
            "95 % interval");
    const char *name = NULL;
    json_t *figure = NULL;
    json_object_foreach(json_object_get(comparison, "figures"), name, figure)
    {
        struct field_label label = field_label(name);
        fprintf(out, "%s%s%s\n", label.words, *label.unit ? ", " : "", label.unit);
        for (size_t i = 0; i < json_array_size(json_object_get(figure, "value")); i++)
            print_group_figure(out, figure, i);
    }
}

static void print_setting(FILE *out, const char *key, const json_t *values)
{
    fprintf(out, "%-*s", LABEL_WIDTH - 2, key);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *value = json_item_text(values, i);
        char start[VALUE_SHOWN + 1];
        snprintf(start, sizeof start, "%s", *value ? value : "-");
        fprintf(out, "  %c: ", letter(i));
        text_print(out, start);
        fputs(strlen(value) > VALUE_SHOWN ? "..." : "", out);
    }
    fputc('\n', out);
}

/* Of many, only the first few of each section: else another arm's joints would hide a gain. */
static void print_settings(FILE *out, const json_t *settings)
{
    size_t count = json_object_size(settings), printed = 0, in_section = 0;
    fputs(count ? "\nSettings that differ\n" : "\nNo settings differ.\n", out);
    const char *key = NULL, *previous = "";
    json_t *values = NULL;
    json_object_foreach((json_t *)settings, key, values)
    {
        in_section = strncmp(key, previous, strcspn(key, ".") + 1) == 0 ? in_section + 1 : 0;
        previous = key;
        if (count > SETTINGS_SHOWN && in_section >= SECTION_SHOWN)
            continue;
        print_setting(out, key, values);
        printed++;
    }
    if (printed < count)
        fprintf(out, "and %zu more in these sections, which --json lists\n", count - printed);
}

void compare_print(FILE *out, const json_t *comparison)
{
    if (json_object_get(comparison, "groups")) {
        print_groups(out, comparison);
        print_group_figures(out, comparison);
    } else {
        print_trials(out, json_object_get(comparison, "trials"));
        print_figures(out, comparison);
        print_signals(out, comparison);
    }
    print_settings(out, json_object_get(comparison, "settings"));
    const json_t *regressions = json_object_get(comparison, "regressions");
    for (size_t i = 0; i < json_array_size(regressions); i++) {
        fputs(i == 0 ? "\nREGRESSION\n" : "", out);
        text_print(out, json_item_text(regressions, i));
        fputc('\n', out);
    }
}
