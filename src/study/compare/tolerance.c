#include "study/compare/tolerance.h"

#include <stdlib.h>

#include "base/field.h"
#include "base/scalar.h"
#include "base/text.h"

static const char *const main_figures[] = {"duration_s", "peak_wave_mm", "residual_wave_mm",
                                           "spill_risk", "rms_tilt_error_deg"};

/* The key that is these `length` letters, with or without a unit after them; or NULL. */
static const char *key_called(const json_t *object, const char *name, size_t length)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value)
    {
        if (strncmp(key, name, length) == 0 &&
            (!key[length] || strlen(field_label(key).words) == length))
            return key;
    }
    return NULL;
}

bool tolerance_parse(const char *text, const json_t *figures, const json_t *signals,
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
    const char *figure = key_called(figures, text, length);
    const char *name = figure ? figure : key_called(signals, text, length);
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

static double item(const json_t *object, const char *key, size_t column)
{
    return json_value(json_item_in(object, key, column));
}

static void check_figure(json_t *found, const char *name, const json_t *figure, size_t column,
                         const struct tolerance *tolerance)
{
    double base = item(figure, "value", 0), value = item(figure, "value", column);
    double worse = strncmp(name, "least_", 6) == 0 ? base - value : value - base;
    double allowed = tolerance->amount * (tolerance->relative ? fabs(base) : 1);
    if (!(worse <= allowed + 1e-9))
        json_array_append_new(found,
                              json_sprintf("%c: %s went from %s to %s, past its tolerance of %s.",
                                           (int)('A' + column), name, number_text(base).text,
                                           number_text(value).text, number_text(allowed).text));
}

static void check_signal(json_t *found, const char *name, const json_t *signal, size_t column,
                         const struct tolerance *tolerance)
{
    double gap = item(signal, "max_difference", column);
    if (!(gap <= tolerance->amount))
        json_array_append_new(found,
                              json_sprintf("%c: %s parts from A by %s, past its tolerance of %s.",
                                           (int)('A' + column), name, number_text(gap).text,
                                           number_text(tolerance->amount).text));
}

static void check_column(json_t *found, const json_t *comparison, size_t column,
                         const struct tolerance *tolerances, int count)
{
    if (item(comparison, "pass_rate", column) < item(comparison, "pass_rate", 0))
        json_array_append_new(found, json_sprintf("%c: %.0f %% passed, against %.0f %% of A.",
                                                  (int)('A' + column),
                                                  100 * item(comparison, "pass_rate", column),
                                                  100 * item(comparison, "pass_rate", 0)));
    const json_t *figures = json_object_get(comparison, "figures");
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach((json_t *)figures, name, entry)
    {
        const struct tolerance *tolerance = tolerance_for(name, tolerances, count);
        if (tolerance)
            check_figure(found, name, entry, column, tolerance);
    }
    json_object_foreach(json_object_get(comparison, "signals"), name, entry)
    {
        const struct tolerance *tolerance = tolerance_for(name, tolerances, count);
        if (tolerance && !json_object_get(figures, name))
            check_signal(found, name, entry, column, tolerance);
    }
}

json_t *find_regressions(const json_t *comparison, const struct tolerance *tolerances, int count)
{
    json_t *found = json_array();
    size_t columns = json_array_size(json_object_get(comparison, "pass_rate"));
    for (size_t column = 1; count > 0 && column < columns; column++)
        check_column(found, comparison, column, tolerances, count);
    return found;
}
