#include "study/sweep/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "math/random.h"

enum { FIRST_STREAM = 1 << 20 }; /* clear of those that draw the simulated plant */

/* Ends the text at `end`, and gives it without the spaces around it. */
static char *cut(char *text, char *end)
{
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return text + strspn(text, " \t\r\n");
}

/* Commas inside brackets belong to a value, such as a position. */
static bool read_list(struct varied *varied, char *text)
{
    varied->values = allocated(calloc(strlen(text) + 1, sizeof *varied->values));
    int depth = 0;
    for (char *start = text;; text++) {
        const char mark = *text;
        depth += (mark == '[' || mark == '{') - (mark == ']' || mark == '}');
        if (mark && (mark != ',' || depth > 0))
            continue;
        const char *value = varied->values[varied->count++] = cut(start, text);
        if (!*value || !mark)
            return *value;
        start = text + 1;
    }
}

/* Gives the unit after the number, or NULL if there is no number. */
static const char *read_end(const char *text, double *number)
{
    char *rest = NULL;
    *number = strtod(text, &rest);
    return rest > text && isfinite(*number) ? rest + strspn(rest, " ") : NULL;
}

static bool read_values(struct varied *varied, char *text)
{
    char *dots = strstr(text, "..");
    if (!dots || dots == text || dots[2] == '/' || strpbrk(text, ",[{"))
        return read_list(varied, text);
    const char *low_unit = read_end(cut(text, dots), &varied->low);
    varied->unit = read_end(cut(dots + 2, strchr(dots + 2, '\0')), &varied->high);
    varied->count = 1;
    return low_unit && varied->unit && (!*low_unit || strcmp(low_unit, varied->unit) == 0) &&
           varied->low <= varied->high;
}

bool grid_vary(struct grid *grid, const char *text, struct error *error)
{
    if (grid->varied_count == VARIED_MAX ||
        grid->sources.set_count + grid->varied_count >= OVERRIDES_MAX)
        return FAIL(error, STATUS_BAD_INPUT, "--vary %s: too many keys. Vary at most %d.", text,
                    VARIED_MAX);
    struct varied *varied = &grid->varied[grid->varied_count++];
    *varied = (struct varied){allocated(strdup(text)), .unit = ""};
    char *equals = strchr(varied->text, '=');
    if (!equals || !*(varied->key = cut(varied->text, equals)) || !read_values(varied, equals + 1))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--vary %s: write a list, as in strategy=level,tilt, or a rising range in one "
                    "unit, as in cup.fill=40mm..70mm.",
                    text);
    for (const struct varied *earlier = grid->varied; earlier < varied; earlier++)
        if (strcasecmp(earlier->key, varied->key) == 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "--vary %s: that key is varied twice. Give all its values in one list.",
                        text);
    grid->draws |= !varied->values;
    grid->variants *= varied->count;
    return grid->variants <= VARIANTS_MAX ||
           FAIL(error, STATUS_BAD_INPUT,
                "--vary %s: that makes %ld combinations, above the limit of %d. Draw from "
                "ranges instead, as in KEY=LOW..HIGH.",
                text, grid->variants, VARIANTS_MAX);
}

void grid_free(struct grid *grid)
{
    for (int i = 0; i < grid->varied_count; i++) {
        free(grid->varied[i].text);
        free(grid->varied[i].values);
    }
}

/* A seed draws the same values in every variant, so that variants are compared like for like. */
char *grid_value(const struct grid *grid, long trial, int key)
{
    const struct varied *varied = &grid->varied[key];
    struct random random = random_seeded(grid_seed(grid, trial), FIRST_STREAM + key);
    if (!varied->values)
        return file_format("%.6g%s", random_between(&random, varied->low, varied->high),
                           varied->unit);
    long variant = trial % grid->variants;
    for (int later = key + 1; later < grid->varied_count; later++)
        variant /= grid->varied[later].count;
    return file_format("%s", varied->values[variant % varied->count]);
}

char *grid_name(const struct grid *grid, long trial, bool drawn)
{
    char *name = NULL;
    for (int i = 0; i < grid->varied_count; i++) {
        AUTO_FREE char *value = grid_value(grid, trial, i);
        if (drawn || grid->varied[i].values)
            text_append(&name, "%s%s=%s", name ? " " : "", grid->varied[i].key, value);
    }
    return name ? name : file_format("all");
}

char *grid_sources(const struct grid *grid, long trial, struct settings_sources *sources)
{
    char *sets = NULL;
    size_t size = 0;
    FILE *out = allocated(open_memstream(&sets, &size));
    for (int i = 0; i < grid->varied_count; i++) {
        AUTO_FREE char *value = grid_value(grid, trial, i);
        fprintf(out, "%s=%s%c", grid->varied[i].key, value, '\0');
    }
    fclose(out);
    *sources = grid->sources;
    for (const char *set = sets; set < sets + size; set += strlen(set) + 1)
        sources->set[sources->set_count++] = set;
    return sets;
}
