#include "plan/profile.h"

size_t steps_counted(const struct step *steps, size_t count)
{
    size_t total = count;
    for (size_t i = 0; i < count; i++)
        total += steps_counted(steps[i].body, steps[i].body_count);
    return total;
}

bool steps_have(const struct step *steps, size_t count, enum step_kind first, enum step_kind last)
{
    for (size_t i = 0; i < count; i++)
        if ((steps[i].kind >= first && steps[i].kind <= last) ||
            steps_have(steps[i].body, steps[i].body_count, first, last))
            return true;
    return false;
}

static struct vec3 target_at(const struct step *step, double time)
{
    size_t come = 0;
    for (size_t to_come = step->target_count; come < to_come;) {
        const size_t middle = (come + to_come) / 2;
        if (step->targets[middle].time <= time)
            come = middle + 1;
        else
            to_come = middle;
    }
    return come ? step->targets[come - 1].at : (struct vec3){NAN, NAN, NAN};
}

struct vec3 steps_target(const struct step *steps, size_t count, size_t number, double time)
{
    for (const struct step *step = steps; count-- > 0; step++) {
        const size_t own = steps_counted(step, 1);
        if (number < own)
            return number == 0 ? target_at(step, time)
                               : steps_target(step->body, step->body_count, number - 1, time);
        number -= own;
    }
    return (struct vec3){NAN, NAN, NAN};
}

bool steps_have_free_time(const struct step *steps, size_t count)
{
    for (const struct step *step = steps; count-- > 0; step++)
        if (step->kind == STEP_REPEAT ? steps_have_free_time(step->body, step->body_count)
                                      : step->kind != STEP_DWELL && step->duration == 0)
            return true;
    return false;
}
