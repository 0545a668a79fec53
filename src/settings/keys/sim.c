/* The keys of the simulated plant. */
#include "settings/settings.h"

#define SIM(member) AT(struct settings, sim.member)

static const struct key keys[] = {
    {"sim.mismatch", SIM(mismatch), UNIT_SHARE, 0, 0.9, "0.15",
     .help = "Each mechanical parameter is drawn within this share of the rig's"},
    {"sim.backlash", EACH(struct settings, sim.backlash), UNIT_ANGLE, 0, 10 * DEGREE, AUTO,
     .help = "Play of each joint, before that draw; auto is the servos'"},
    {"sim.centre.extra_mass", SIM(centre_extra_mass), UNIT_MASS, -5, 5, AUTO,
     .help = "What the draw centres on, in place of grasp.extra_mass"},
    {"sim.liquid_spread", SIM(liquid_spread), UNIT_SHARE, 0, 0.5, "0.03",
     .help = "The liquid's frequencies are drawn within this share"},
    {"sim.gyro_noise", SIM(gyro_noise), UNIT_ANGULAR_SPEED, 0, 1, "0.07 deg/s",
     .help = "Standard deviation of a gyro sample"},
    {"sim.gyro_bias", SIM(gyro_bias), UNIT_ANGULAR_SPEED, 0, 0.5, "1 deg/s",
     .help = "The gyro's bias is drawn within this on each axis"},
    {"sim.accel_noise", SIM(accel_noise), UNIT_ACCEL, 0, 10, "0.01 m/s^2",
     .help = "Standard deviation of an accelerometer sample"},
    {"sim.accel_bias", SIM(accel_bias), UNIT_ACCEL, 0, 3, "0.05 m/s^2",
     .help = "The accelerometer's bias is drawn within this on each axis"},
    {"sim.imu_mounting", SIM(imu_mounting), UNIT_ANGLE, 0, 45 * DEGREE, "0.5 deg",
     .help = "The IMU is turned this far from its stated rotation"},
    {"sim.step", SIM(step), UNIT_TIME, 1e-5, 0.005, "1.25 ms",
     .help = "Longest step of the physics"},
    {"sim.parked", SIM(parked), .preset = "false",
     .help = "A simulated daemon or the emulator starts folded, limp and empty"},
    {0},
};

const struct key_section sim_section = {"Simulated plant", keys, NULL};
