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

/* What guards a real rig, and what a rehearsal must take on trust. */
static const char *const of_a_real_rig[] = {"safety",
                                            "workspace",
                                            "grasp.offset",
                                            "grasp.rotation",
                                            "grasp.level",
                                            "imu.offset",
                                            "imu.rotation",
                                            "imu.gyro_bias",
                                            "imu.accel_bias",
                                            "servos.stall_torque",
                                            "servos.free_speed",
                                            "servos.resolution",
                                            "servos.voltage",
                                            NULL};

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
                      enum plant_kind plant, struct permissions permissions, struct error *error)
{
    if (!agree(running, trial, of_any_plant, error))
        return false;
    if (plant == PLANT_SIM)
        return agree(running, trial, of_the_simulation, error);
    /* Calibration must be free to leave an IMU of unknown mounting out of the loop. */
    struct settings *asked = allocated(malloc(sizeof *asked));
    *asked = *trial;
    asked->control.guards.trust_imu |= running->control.guards.trust_imu;
    bool kept = permissions.spill || agree(running, asked, of_a_real_rig, error);
    free(asked);
    return kept;
}

void stand_in_for_running_plant(struct sim_settings *sim, const struct settings *running,
                                const struct rig *trial)
{
    /* A daemon on hardware has no drawn plant to keep, so its own rig is its best knowledge. */
    *sim = running->sim;
    memcpy(sim->centre, running->rig.robot.servos, sizeof sim->centre);
    sim->centre_extra_mass =
        running->rig.grasp.extra_mass + running->rig.grasp.cup_mass - trial->grasp.cup_mass;
}
