#include "daemon/fixed_keys.h"

#include <stdlib.h>
#include <string.h>

static const char *const of_any_plant[] = {
    "rate",       "exact",    "joints",     "dh",       "tool",     "arm",    "emulated",
    "imu.fitted", "imu.rate", "imu.driver", "imu.port", "imu.baud", "imu.id", NULL};

/* sim.mismatch and sim.centre also say how well the arm is known, which a trial may restate. */
static const char *const of_the_simulation[] = {
    "sim.backlash",     "sim.liquid_spread", "sim.gyro_noise",
    "sim.gyro_bias",    "sim.accel_noise",   "sim.accel_bias",
    "sim.imu_mounting", "sim.step",          NULL};

static bool agree(const struct settings *running, const struct settings *trial,
                  const char *const *keys, struct error *error)
{
    char *ours = settings_excerpt(running, keys), *theirs = settings_excerpt(trial, keys);
    size_t line = 0, at = 0;
    for (; ours[at] && ours[at] == theirs[at]; at++)
        if (ours[at] == '\n')
            line = at + 1;
    bool same = ours[at] == theirs[at];
    const char *key = theirs[line] ? theirs + line : ours + line;
    if (!same)
        error_set(error, STATUS_BAD_INPUT,
                  "%.*s belongs to the running plant, so a trial cannot change it. Restart "
                  "spillrigd with that setting.",
                  (int)strcspn(key, ":"), key);
    free(ours);
    free(theirs);
    return same;
}

bool keeps_fixed_keys(const struct settings *running, const struct settings *trial,
                      enum plant_kind plant, struct error *error)
{
    return agree(running, trial, of_any_plant, error) &&
           (plant != PLANT_SIM || agree(running, trial, of_the_simulation, error));
}
