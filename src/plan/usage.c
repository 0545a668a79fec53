#include "plan/usage.h"

/* The most that a sample may use. Smooth peaks between samples are well within the margins. */
static const struct {
    const char *name;
    double most;
} limits[LIMITS] = {
    [LIMIT_RANGE] = {"range", 1 + 1e-9},
    [LIMIT_TABLE] = {"table", 1 + 1e-9},
    [LIMIT_WORKSPACE] = {"workspace", 1 + 1e-9},
    [LIMIT_CORRIDOR] = {"corridor", 0.999},
    [LIMIT_SPEED] = {"speed", 0.999},
    [LIMIT_ACCEL] = {"acceleration", 0.999},
    [LIMIT_JERK] = {"jerk", 0.999},
    [LIMIT_TORQUE] = {"torque", 1},
    [LIMIT_WAVE] = {"wave", 0.997},
    [LIMIT_RESIDUAL] = {"residual", 0.995},
    [LIMIT_HEAVE] = {"heave", 0.998},
};

const char *limit_name(enum limit limit)
{
    return limits[limit].name;
}

struct usage usage_none(void)
{
    struct usage usage = {0};
    for (int limit = 0; limit < LIMITS; limit++)
        usage.joint[limit] = -1;
    return usage;
}

void usage_join(struct usage *usage, const struct usage *other)
{
    for (int limit = 0; limit < LIMITS; limit++)
        usage_note(usage, limit, other->joint[limit], other->of[limit]);
    usage->wave = greater(usage->wave, other->wave);
    usage->residual = greater(usage->residual, other->residual);
    usage->tilt = greater(usage->tilt, other->tilt);
}

bool usage_holds(const struct usage *usage, enum limit end)
{
    enum limit worst = usage_worst(usage, end);
    return usage->of[worst] <= limits[worst].most;
}

enum limit usage_worst(const struct usage *usage, enum limit end)
{
    enum limit worst = 0;
    for (enum limit limit = 1; limit < end; limit++)
        if (usage->of[limit] / limits[limit].most > usage->of[worst] / limits[worst].most)
            worst = limit;
    return worst;
}
