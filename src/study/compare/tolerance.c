/* How much worse than its baseline a trial may be. */
#include <stdlib.h>

#include "study/compare/compare.h"

static const char *const main_figures[] = {"duration_s", "peak_wave_mm", "residual_wave_mm",
                                           "spill_risk", "rms_tilt_error_deg"};

/* Whether it is these `length` letters, with or without a unit after them. */
static bool is_called(const char *key, const char *name, size_t length)
{
    return strncmp(key, name, length) == 0 &&
           (!key[length] || strlen(field_label(key).words) == length);
}

bool tolerance_parse(const char *text, const struct study *study, const struct topic *signals,
                     struct tolerance *tolerance, struct error *error)
{
    const char *equals = strchr(text, '='), *number = equals ? equals + 1 : text;
    char *unit = NULL;
    double amount = strtod(number, &unit);
    bool counted = unit > number && amount >= 0 && isfinite(amount);
    unit += strspn(unit, " ");
    bool relative = strcmp(unit, "%") == 0;
    *tolerance =
        (struct tolerance){.amount = relative ? amount / 100 : amount, .relative = relative};
    if (!counted || (!equals && !relative))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--tolerance %s: write NAME=AMOUNT, NAME=10%%, or 10%% alone", text);
    if (!equals)
        return true;
    size_t length = strcspn(text, "= ");
    const char *figure = NULL;
    for (int i = 0; !figure && i < study->figure_count; i++)
        figure = is_called(study->figures[i], text, length) ? study->figures[i] : NULL;
    const char *name = figure;
    for (size_t i = 1; !name && signals && i < signals->count; i++)
        name = is_called(signals->fields[i].name, text, length) ? signals->fields[i].name : NULL;
    if (!name)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--tolerance %s: the baseline has no such figure or signal. \"show --json\" "
                    "and \"show --signals\" list them.",
                    text);
    const char *own = field_label(name).unit;
    snprintf(tolerance->name, sizeof tolerance->name, "%s", name);
    if (relative ? figure != NULL : strcmp(unit, own) == 0 || (!*unit && !name[length]))
        return true;
    return FAIL(error, STATUS_BAD_INPUT, "--tolerance %s: give it as in %s=0.5%s%s%s", text, name,
                *own ? ", in " : "", own, figure ? ", or in %" : "");
}

static bool is_main(const char *figure)
{
    for (size_t i = 0; i < COUNT_OF(main_figures); i++)
        if (strcmp(figure, main_figures[i]) == 0)
            return true;
    return false;
}

/* One by its name outranks the one for all, and a later one an earlier. */
static const struct tolerance *tolerance_for(const char *name, const struct tolerance *tolerances,
                                             int count)
{
    const struct tolerance *found = NULL;
    for (const struct tolerance *t = tolerances; t < tolerances + count; t++)
        if (strcmp(t->name, name) == 0 || (!*t->name && is_main(name) && !(found && *found->name)))
            found = t;
    return found;
}

static double pass_rate(const struct study *study, long group)
{
    const struct census census = group_census(study, &study->groups[group]);
    return 100.0 * (double)census.endings[ENDING_PASS] / (double)census.trials;
}

static void check_figure(FILE *found, const struct study *study, long group, int figure,
                         const struct tolerance *tolerance)
{
    const char *name = study->figures[figure];
    const double base = group_statistics(study, study->groups, figure).mean;
    const double value = group_statistics(study, &study->groups[group], figure).mean;
    const double worse = figure_is_worse_when_lower(name) ? base - value : value - base;
    const double allowed = tolerance->amount * (tolerance->relative ? fabs(base) : 1);
    if (!(worse <= allowed + 1e-9))
        fprintf(found, "%s: %s went from %s to %s, past its tolerance of %s.\n",
                group_letter(group).text, name, number_text(base).text, number_text(value).text,
                number_text(allowed).text);
}

static void check_group(FILE *found, const struct comparison *comparison, long group,
                        const struct tolerance *tolerances, int count)
{
    const struct study *study = &comparison->study;
    if (pass_rate(study, group) < pass_rate(study, 0))
        fprintf(found, "%s: %.0f %% passed, against %.0f %% of A.\n", group_letter(group).text,
                pass_rate(study, group), pass_rate(study, 0));
    for (int i = 0; i < study->figure_count; i++) {
        const struct tolerance *tolerance = tolerance_for(study->figures[i], tolerances, count);
        if (tolerance)
            check_figure(found, study, group, i, tolerance);
    }
    for (int i = 0; i < comparison->signal_count; i++) {
        const char *name = comparison->signals[i].name;
        const struct tolerance *tolerance = tolerance_for(name, tolerances, count);
        const double gap = comparison->signals[i].gaps[group].most;
        if (tolerance && study_figure(study, name) < 0 && !(gap <= tolerance->amount))
            fprintf(found, "%s: %s parts from A by %s, past its tolerance of %s.\n",
                    group_letter(group).text, name, number_text(gap).text,
                    number_text(tolerance->amount).text);
    }
}

char *find_regressions(const struct comparison *comparison, const struct tolerance *tolerances)
{
    const int count = comparison->request->tolerance_count;
    char *lines = NULL;
    FILE *found = allocated(open_memstream(&lines, &(size_t){0}));
    for (long group = 1; count > 0 && group < comparison->study.group_count; group++)
        check_group(found, comparison, group, tolerances, count);
    fclose(found);
    text_make_printable(lines);
    return lines;
}
