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

static struct compared_signal *signal_of(struct comparison *comparison, const char *name)
{
    struct compared_signal *signal = comparison->signals;
    while (*signal->name && strcmp(signal->name, name) != 0)
        signal++;
    comparison->signal_count += !*signal->name;
    snprintf(signal->name, sizeof signal->name, "%s", name);
    return signal;
}

/* One by its name outranks the one for all, and a later one an earlier. */
bool compare_take_tolerance(struct comparison *comparison, const char *text,
                            const struct topic *signals, struct error *error)
{
    const struct study *study = &comparison->study;
    const char *equals = strchr(text, '='), *number = equals ? equals + 1 : text;
    char *unit = NULL;
    const double amount = strtod(number, &unit);
    const bool counted = unit > number && amount >= 0 && isfinite(amount);
    unit += strspn(unit, " ");
    const bool relative = strcmp(unit, "%") == 0;
    const struct tolerance tolerance = {equals ? TOLERANCE_NAMED : TOLERANCE_GENERAL,
                                        relative ? amount / 100 : amount, relative};
    if (!counted || (!equals && !relative))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--tolerance %s: write NAME=AMOUNT, NAME=10%%, or 10%% alone", text);
    for (size_t i = 0; !equals && i < COUNT_OF(main_figures); i++) {
        const int figure = study_figure(study, main_figures[i]);
        if (figure >= 0 && comparison->allowed[figure].from != TOLERANCE_NAMED)
            comparison->allowed[figure] = tolerance;
    }
    if (!equals)
        return true;
    const size_t length = strcspn(text, "= ");
    int figure = 0;
    while (figure < study->figure_count && !is_called(study->figures[figure], text, length))
        figure++;
    const bool is_figure = figure < study->figure_count;
    const char *name = is_figure ? study->figures[figure] : NULL;
    for (size_t i = 1; !name && signals && i < signals->count; i++)
        name = is_called(signals->fields[i].name, text, length) ? signals->fields[i].name : NULL;
    if (!name)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--tolerance %s: the baseline has no such figure or signal. \"show --json\" "
                    "and \"show --signals\" list them.",
                    text);
    *(is_figure ? &comparison->allowed[figure] : &signal_of(comparison, name)->allowed) = tolerance;
    const char *own = field_label(name).unit;
    return (relative ? is_figure : strcmp(unit, own) == 0 || (!*unit && !name[length])) ||
           FAIL(error, STATUS_BAD_INPUT, "--tolerance %s: give it as in %s=0.5%s%s%s", text, name,
                *own ? ", in " : "", own, is_figure ? ", or in %" : "");
}

void compare_find_regressions(struct comparison *comparison, long group)
{
    const struct study *study = &comparison->study;
    const struct number_text letter = group_letter(group);
    char **found = &comparison->regressions;
    const double passed = group_census(study, &study->groups[group]).passed;
    if (passed < group_census(study, study->groups).passed)
        text_append(found, "%s: %.0f %% passed, against %.0f %% of A.\n", letter.text, 100 * passed,
                    100 * group_census(study, study->groups).passed);
    for (int i = 0; i < study->figure_count; i++) {
        const struct tolerance *tolerance = &comparison->allowed[i];
        const double base = group_statistics(study, study->groups, i).mean;
        const double value = group_statistics(study, &study->groups[group], i).mean;
        const double worse =
            figure_is_worse_when_lower(study->figures[i]) ? base - value : value - base;
        const double allowed = tolerance->amount * (tolerance->relative ? fabs(base) : 1);
        if (tolerance->from && !(worse <= allowed + 1e-9))
            text_append(found, "%s: %s went from %s to %s, past its tolerance of %s.\n",
                        letter.text, study->figures[i], number_text(base).text,
                        number_text(value).text, number_text(allowed).text);
    }
    for (int i = 0; i < comparison->signal_count; i++) {
        const struct compared_signal *signal = &comparison->signals[i];
        if (signal->allowed.from && !(signal->most[group] <= signal->allowed.amount))
            text_append(found, "%s: %s parts from A by %s, past its tolerance of %s.\n",
                        letter.text, signal->name, number_text(signal->most[group]).text,
                        number_text(signal->allowed.amount).text);
    }
    if (*found)
        text_make_printable(*found);
}
