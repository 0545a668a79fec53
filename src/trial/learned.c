#include "trial/learned.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* What shapes the motion. Names, ports, guards and the PID's gains may change. */
static const char *const profile_keys[] = {"cup",   "strategy", "pendulum", "limits",
                                           "start", "steps",    NULL};
static const char *const rig_keys[] = {"rate",
                                       "exact",
                                       "joints",
                                       "tool",
                                       "joint_limits",
                                       "servos",
                                       "grasp",
                                       "control.feedforward",
                                       "control.crossing",
                                       "control.give",
                                       NULL};

static uint32_t checksum(const struct settings *settings, const char *const *keys)
{
    char *text = settings_excerpt(settings, keys);
    uint32_t sum = (uint32_t)crc32_z(0, (const Bytef *)text, strlen(text));
    free(text);
    return sum;
}

void learned_tie(struct correction *correction, const struct settings *settings)
{
    correction->profile = checksum(settings, profile_keys);
    correction->rig = checksum(settings, rig_keys);
}

static bool refuse(struct error *error, const char *what, const char *same)
{
    return FAIL(error, STATUS_BAD_INPUT,
                "The correction under `learned` was learned for another %s, or by another version. "
                "Give the same %s as to \"spillrig learn\", or learn again, or leave its file out.",
                what, same);
}

bool learned_check(const struct settings *settings, const struct plan *plan, struct error *error)
{
    const struct correction *learned = &settings->control.tracking.learned;
    if (learned->count == 0)
        return true;
    if (learned->profile != checksum(settings, profile_keys))
        return refuse(error, "profile", "cup, strategy, limits, start and steps");
    if (learned->rig != checksum(settings, rig_keys))
        return refuse(error, "rig", "--rig and --with files");
    if (!correction_fits(learned, plan_duration(plan)))
        return refuse(error, "plan of this profile", "speed and settings");
    return true;
}
