#include "plan/profile.h"

const char *step_kind_name(enum step_kind kind)
{
    static const char *const names[STEP_KINDS] = {[STEP_MOVE] = "move",
                                                  [STEP_DWELL] = "dwell",
                                                  [STEP_VIA] = "via",
                                                  [STEP_CIRCLE] = "circle",
                                                  [STEP_EIGHT] = "eight",
                                                  [STEP_TABLE] = "table",
                                                  [STEP_JOINTS] = "joints",
                                                  [STEP_REPEAT] = "repeat",
                                                  [STEP_STEP] = "step",
                                                  [STEP_SINE] = "sine",
                                                  [STEP_CHIRP] = "chirp",
                                                  [STEP_GO] = "go",
                                                  [STEP_TRAJECTORY] = "trajectory"};
    return (unsigned)kind < STEP_KINDS ? names[kind] : "?";
}

size_t steps_counted(const struct step *steps, size_t count)
{
    size_t total = count;
    for (size_t i = 0; i < count; i++)
        total += steps_counted(steps[i].body, steps[i].body_count);
    return total;
}

bool steps_have_free_time(const struct step *steps, size_t count)
{
    for (const struct step *step = steps; step < steps + count; step++)
        if (step->kind == STEP_REPEAT ? steps_have_free_time(step->body, step->body_count)
                                      : step->kind != STEP_DWELL && step->duration == 0)
            return true;
    return false;
}
