/* The settings that belong to a running daemon, which a trial may not change. */
#include <string.h>

#include "daemon/daemon.h"
#include "study/calibration/calibration.h"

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
                                            "imu.delay",
                                            "imu.tolerance",
                                            "servos.stall_torque",
                                            "servos.free_speed",
                                            "servos.resolution",
                                            "servos.voltage",
                                            NULL};

static bool agree(const struct settings *running, const struct settings *trial,
                  const char *const *keys, struct error *error)
{
    AUTO_FREE char *ours = settings_excerpt(running, keys);
    AUTO_FREE char *theirs = settings_excerpt(trial, keys);
    size_t line = 0, at = 0;
    for (; ours[at] && ours[at] == theirs[at]; at++)
        if (ours[at] == '\n')
            line = at + 1;
    const char *key = theirs[line] ? theirs + line : ours + line;
    return ours[at] == theirs[at] || FAIL(error, STATUS_BAD_INPUT,
                                          "%.*s belongs to the running plant, so a trial cannot "
                                          "change it. Restart spillrigd with that setting.",
                                          (int)strcspn(key, ":"), key);
}

/* The guards on speed and on leaps are shares of these, so a trial may only lower them. */
static bool keeps_joint_limits(const struct robot *running, const struct robot *trial,
                               struct error *error)
{
    const struct joint_limits *ours = &running->limits, *theirs = &trial->limits;
    for (int j = 0; j < running->joint_count; j++)
        if (theirs->speed[j] > ours->speed[j] || theirs->accel[j] > ours->accel[j] ||
            theirs->jerk[j] > ours->jerk[j])
            return FAIL(error, STATUS_BAD_INPUT,
                        "joint_limits of %s belongs to the running plant, so a trial can only "
                        "lower it. Restart spillrigd with that setting.",
                        running->links[j].name);
    return true;
}

/* Only that routine may leave the IMU out, as it is there to find which way round the IMU is. */
static bool is_calibration(const struct settings *trial)
{
    static const char *const motion[] = {"start", "steps", NULL};
    struct settings routine;
    settings_copy(&routine, trial);
    calibration_routine(&routine);
    bool same = agree(&routine, trial, motion, &(struct error){0});
    settings_free(&routine);
    return same;
}

bool keep_fixed_keys(const struct daemon *daemon, struct settings *trial, struct error *error)
{
    const struct settings *running = &daemon->settings;
    if (!agree(running, trial, of_any_plant, error))
        return false;
    for (size_t i = 0; i < running->rig.scene.obstacle_count; i++) {
        char key[NAME_SIZE];
        snprintf(key, sizeof key, "obstacles.%zu", i + 1);
        if (!agree(running, trial, (const char *[]){key, NULL}, error))
            return false;
    }
    if (daemon->plant->kind == PLANT_SIM)
        return agree(running, trial, of_the_simulation, error);
    struct guard_settings *guards = &trial->control.guards;
    const bool trusts_imu = guards->trust_imu;
    guards->trust_imu = trusts_imu || (running->control.guards.trust_imu && is_calibration(trial));
    const bool kept = agree(running, trial, of_a_real_rig, error) &&
                      keeps_joint_limits(&running->rig.robot, &trial->rig.robot, error);
    guards->trust_imu = trusts_imu;
    guard_settings_resolve(guards, &running->rig);
    return kept;
}
