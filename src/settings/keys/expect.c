/* The keys of `expect:`: bounds on any figure or signal, and a fault that must happen. */
#include "base/suggest.h"
#include "log/outcome.h"
#include "log/signals.h"
#include "settings/settings.h"

static const struct key bound_keys[] = {
    {"name", AT(struct bound, name), .help = "A figure or a signal"},
    {"max", AT(struct bound, max_text), .help = "The most that it may be"},
    {"min", AT(struct bound, min_text), .help = "The least that it may be"},
    {0},
};

static const struct key keys[] = {
    {"expect.fault", AT(struct settings, expect.fault), .choice = fault_name,
     .help = "The fault that must stop the trial, which then passes"},
    {"expect.within", AT(struct settings, expect.within), UNIT_TIME, 0, 1e6, "none",
     NONE_IS(INFINITY),
     .help = "How soon that fault must come, from the start of the first injected one"},
    {"expect", ARRAY(struct settings, expect.bounds, expect.count), .keys = bound_keys,
     .named = true,
     .help = "Bounds on figures, such as peak_wave, or on signals at every tick, such as q2"},
    {0},
};

/* The units of figures and signals that users may write in another way. */
static const struct {
    const char *symbol;
    enum unit unit;
} dimensions[] = {
    {"", UNIT_SHARE},    {"mm", UNIT_LENGTH}, {"deg", UNIT_ANGLE},
    {"s", UNIT_TIME},    {"ms", UNIT_TIME},   {"us", UNIT_TIME},
    {"m/s", UNIT_SPEED}, {"V", UNIT_VOLTAGE}, {"degC", UNIT_TEMPERATURE},
};

static enum unit dimension_of(const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(dimensions); i++)
        if (strcmp(dimensions[i].symbol, symbol) == 0)
            return dimensions[i].unit;
    return UNIT_NONE;
}

/* "peak_wave_mm" may be written so, or as "peak_wave". */
static bool is_called(const char *name, const char *typed, struct suggestion *suggestion)
{
    size_t bare = strlen(field_label(name).words);
    suggestion_offer(suggestion, name, bare);
    return strcmp(name, typed) == 0 || (strlen(typed) == bare && strncmp(name, typed, bare) == 0);
}

/* A bare number is in the unit that the bound's name ends in, and in SI if that has none. */
static bool read_limit(const struct bound *bound, const char *text, double *limit,
                       struct error *error)
{
    const char *name = bound->figure ? bound->figure->name : bound->signal->field.name;
    double scale = bound->figure ? bound->figure->scale : bound->signal->scale;
    if (!*text || (strcmp(name, bound->name) == 0 && unit_parse(text, UNIT_NONE, limit, error)))
        return true;
    if (!unit_parse(text, dimension_of(field_label(name).unit), limit, error))
        return false;
    if (strstr(name, "wave") && fabs(*limit) >= 0.5)
        return FAIL(error, STATUS_BAD_INPUT,
                    "is %g m, which no wave reaches. Did you mean \"%g mm\"?", *limit, *limit);
    *limit *= scale;
    return true;
}

static bool finish_bound(struct bound *bound, struct key_origins *origins)
{
    struct suggestion suggestion = {.typed = bound->name};
    bound->figure = NULL;
    bound->signal = NULL;
    for (size_t i = 0; i < FIGURES && !bound->figure; i++)
        if (is_called(figure_table[i].name, bound->name, &suggestion))
            bound->figure = &figure_table[i];
    for (size_t i = 0; i < signal_count && !bound->figure && !bound->signal; i++)
        if (is_called(signals[i].field.name, bound->name, &suggestion))
            bound->signal = &signals[i];
    if (!bound->figure && !bound->signal)
        return KEY_FAIL(origins, *bound, "is neither a figure nor a signal. %s",
                        suggestion_text(&suggestion));
    if (!*bound->min_text && !*bound->max_text)
        return KEY_FAIL(origins, *bound, "needs a bound, as in {max: ...} or {min: ...}.");
    struct error error;
    bound->min = -INFINITY;
    bound->max = INFINITY;
    if (!read_limit(bound, bound->min_text, &bound->min, &error))
        return KEY_FAIL(origins, bound->min_text, "%s", error.text);
    if (!read_limit(bound, bound->max_text, &bound->max, &error))
        return KEY_FAIL(origins, bound->max_text, "%s", error.text);
    if (bound->min > bound->max)
        return KEY_FAIL(origins, bound->min_text, "is above its max, so no trial could pass.");
    return true;
}

static bool finish(struct settings *settings, struct key_origins *origins)
{
    struct expectations *expect = &settings->expect;
    if (strcmp(expect->fault, fault_name(FAULT_NONE)) == 0)
        expect->fault[0] = '\0';
    if (isfinite(expect->within) && !*expect->fault && KEY_GIVEN(origins, expect->within) &&
        !KEY_GIVEN(origins, expect->fault))
        return KEY_FAIL(origins, expect->within, "needs expect.fault, the fault to wait for.");
    for (int i = 0; i < expect->count; i++)
        if (!finish_bound(&expect->bounds[i], origins))
            return false;
    return true;
}

const struct key_section expect_section = {"Expectations", keys, finish};
