#include "daemon/step_lines.h"

static void collect(const struct step *steps, size_t count, json_t *lines)
{
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(lines, json_integer(steps[i].line));
        collect(steps[i].body, steps[i].body_count, lines);
    }
}

json_t *step_lines(const struct profile *profile)
{
    json_t *lines = json_pack("[i]", profile->start_line);
    collect(profile->steps, profile->step_count, lines);
    return lines;
}

static size_t restore(struct step *steps, size_t count, const json_t *lines, size_t next)
{
    for (size_t i = 0; i < count; i++) {
        steps[i].line = (int)json_integer_value(json_array_get(lines, next));
        next = restore(steps[i].body, steps[i].body_count, lines, next + 1);
    }
    return next;
}

void step_lines_restore(struct profile *profile, const json_t *lines)
{
    profile->start_line = (int)json_integer_value(json_array_get(lines, 0));
    restore(profile->steps, profile->step_count, lines, 1);
}
