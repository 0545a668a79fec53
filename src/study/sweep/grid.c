#include "study/sweep/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "math/random.h"

enum { FIRST_STREAM = 1 << 20 }; /* clear of those that draw the simulated plant */

static char *trimmed(const char *text, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return allocated(strndup(text, length));
}

/* Commas inside brackets belong to a value, such as a position. */
static bool split_list(struct varied *varied, const char *text)
{
    varied->values = json_array();
    int depth = 0;
    for (const char *start = text;; text++) {
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (*text && (*text != ',' || depth > 0))
            continue;
        char *value = trimmed(start, (size_t)(text - start));
        bool sound = *value && json_array_append_new(varied->values, json_string(value)) == 0;
        free(value);
        if (!sound || !*text)
            return sound;
        start = text + 1;
    }
}

/* Gives the unit after the number, which the caller frees, or NULL if there is no number. */
static char *read_end(const char *text, size_t length, double *number)
{
    char *end = trimmed(text, length), *rest = NULL;
    *number = strtod(end, &rest);
    char *unit = rest > end && isfinite(*number) ? trimmed(rest, strlen(rest)) : NULL;
    free(end);
    return unit;
}

static bool is_range(const char *text)
{
    const char *dots = strstr(text, "..");
    return dots && dots > text && dots[2] != '/' && !strpbrk(text, ",[{");
}

static bool read_range(struct varied *varied, const char *text)
{
    const char *dots = strstr(text, "..");
    char *low_unit = read_end(text, (size_t)(dots - text), &varied->low);
    char *unit = read_end(dots + 2, strlen(dots + 2), &varied->high);
    bool sound = low_unit && unit && (!*low_unit || strcmp(low_unit, unit) == 0) &&
                 varied->low <= varied->high;
    if (sound)
        snprintf(varied->unit, sizeof varied->unit, "%s", unit);
    free(low_unit);
    free(unit);
    return sound;
}

static bool is_varied(const struct grid *grid, const char *key)
{
    for (int i = 0; i < grid->varied_count; i++)
        if (strcasecmp(grid->varied[i].key, key) == 0)
            return true;
    return false;
}

bool grid_vary(struct grid *grid, const char *text, struct error *error)
{
    const char *equals = strchr(text, '=');
    if (grid->varied_count == VARIED_MAX ||
        grid->sources.set_count + grid->varied_count >= OVERRIDES_MAX)
        return FAIL(error, STATUS_BAD_INPUT, "--vary %s: too many keys. Vary at most %d.", text,
                    VARIED_MAX);
    struct varied *varied = &grid->varied[grid->varied_count];
    varied->key = trimmed(text, equals ? (size_t)(equals - text) : 0);
    bool twice = is_varied(grid, varied->key);
    grid->varied_count++;
    if (!*varied->key || !equals ||
        !(is_range(equals + 1) ? read_range(varied, equals + 1) : split_list(varied, equals + 1)))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--vary %s: write a list, as in strategy=level,tilt, or a rising range in one "
                    "unit, as in cup.fill=40mm..70mm.",
                    text);
    if (twice)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--vary %s: that key is varied twice. Give all its values in one list.", text);
    grid->draws |= !varied->values;
    grid->variants *= varied->values ? (long)json_array_size(varied->values) : 1;
    if (grid->variants > VARIANTS_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--vary %s: that makes %ld combinations, above the limit of %d. Draw from "
                    "ranges instead, as in KEY=LOW..HIGH.",
                    text, grid->variants, VARIANTS_MAX);
    return true;
}

void grid_free(struct grid *grid)
{
    for (int i = 0; i < grid->varied_count; i++) {
        free(grid->varied[i].key);
        json_decref(grid->varied[i].values);
    }
}

long grid_trials(const struct grid *grid)
{
    return grid->variants * grid->repeats;
}

uint64_t grid_seed(const struct grid *grid, long trial)
{
    return grid->seed + (uint64_t)(trial / grid->variants);
}

/* A seed draws the same values in every variant, so that variants are compared like for like. */
json_t *grid_values(const struct grid *grid, long trial)
{
    json_t *values = json_array();
    size_t variant = (size_t)(trial % grid->variants);
    for (int i = grid->varied_count - 1; i >= 0; i--) {
        const struct varied *varied = &grid->varied[i];
        struct random random = random_seeded(grid_seed(grid, trial), FIRST_STREAM + i);
        size_t count = varied->values ? json_array_size(varied->values) : 1;
        json_array_insert_new(values, 0,
                              varied->values
                                  ? json_string(json_item_text(varied->values, variant % count))
                                  : json_sprintf("%.6g%s",
                                                 random_between(&random, varied->low, varied->high),
                                                 varied->unit));
        variant /= count;
    }
    return values;
}

json_t *grid_sources(const struct grid *grid, long trial, struct settings_sources *sources)
{
    json_t *texts = grid_values(grid, trial);
    *sources = grid->sources;
    for (int i = 0; i < grid->varied_count; i++) {
        json_array_set_new(texts, i,
                           json_sprintf("%s=%s", grid->varied[i].key, json_item_text(texts, i)));
        sources->set[sources->set_count++] = json_item_text(texts, i);
    }
    return texts;
}
