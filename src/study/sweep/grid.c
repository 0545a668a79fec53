#include "study/sweep/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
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
    varied->values = allocated(calloc(strlen(text) + 1, sizeof *varied->values));
    int depth = 0;
    for (const char *start = text;; text++) {
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (*text && (*text != ',' || depth > 0))
            continue;
        const char *value = varied->values[varied->count++] =
            trimmed(start, (size_t)(text - start));
        if (!*value || !*text)
            return *value;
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

bool grid_varies(const struct grid *grid, const char *key)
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
    bool twice = grid_varies(grid, varied->key);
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
    grid->variants *= varied->values ? (long)varied->count : 1;
    if (grid->variants > VARIANTS_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--vary %s: that makes %ld combinations, above the limit of %d. Draw from "
                    "ranges instead, as in KEY=LOW..HIGH.",
                    text, grid->variants, VARIANTS_MAX);
    return true;
}

bool grid_fix(struct grid *grid, char *text, struct error *error)
{
    if (grid->sources.set_count + grid->varied_count == OVERRIDES_MAX) {
        free(text);
        return FAIL(error, STATUS_BAD_INPUT,
                    "That is more than %d settings to override. Give the profile's steps their "
                    "durations instead.",
                    OVERRIDES_MAX);
    }
    grid->sources.set[grid->sources.set_count++] = text;
    grid->fixed_count++;
    return true;
}

void grid_free(struct grid *grid)
{
    for (; grid->fixed_count > 0; grid->fixed_count--)
        free((char *)grid->sources.set[--grid->sources.set_count]);
    for (int i = 0; i < grid->varied_count; i++) {
        free(grid->varied[i].key);
        for (size_t k = 0; k < grid->varied[i].count; k++)
            free(grid->varied[i].values[k]);
        free(grid->varied[i].values);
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
char *grid_value(const struct grid *grid, long trial, int key)
{
    const struct varied *varied = &grid->varied[key];
    struct random random = random_seeded(grid_seed(grid, trial), FIRST_STREAM + key);
    if (!varied->values)
        return file_format("%.6g%s", random_between(&random, varied->low, varied->high),
                           varied->unit);
    size_t variant = (size_t)(trial % grid->variants);
    for (int later = key + 1; later < grid->varied_count; later++)
        variant /= grid->varied[later].values ? grid->varied[later].count : 1;
    return file_format("%s", varied->values[variant % varied->count]);
}

char *grid_variant_name(const struct grid *grid, long variant)
{
    char *name = NULL;
    FILE *out = allocated(open_memstream(&name, &(size_t){0}));
    for (int i = 0; i < grid->varied_count; i++) {
        char *value = grid_value(grid, variant, i);
        if (grid->varied[i].values)
            fprintf(out, "%s%s=%s", ftell(out) > 0 ? " " : "", grid->varied[i].key, value);
        free(value);
    }
    fputs(ftell(out) > 0 ? "" : "all", out);
    fclose(out);
    return name;
}

struct settings_sources grid_sources(const struct grid *grid, long trial)
{
    struct settings_sources sources = grid->sources;
    for (int i = 0; i < grid->varied_count; i++) {
        char *value = grid_value(grid, trial, i);
        sources.set[sources.set_count++] = file_format("%s=%s", grid->varied[i].key, value);
        free(value);
    }
    return sources;
}

void grid_sources_free(const struct grid *grid, struct settings_sources *sources)
{
    while (sources->set_count > grid->sources.set_count)
        free((char *)sources->set[--sources->set_count]);
}
