/* The keys of the simulated plant. */
#include "settings/keys.h"
#include "settings/settings.h"

#define SIM(member) AT(struct settings, sim.member)
#define AUTO .word = "auto", .word_value = NAN, .preset = "auto"

static const struct key keys[] = {
    {"sim.mismatch", KEY_NUMBER, SIM(mismatch), .unit = UNIT_SHARE, .most = 0.9, .preset = "0.15",
     .help = "Each mechanical parameter is drawn within this share of the rig's"},
    {"sim.backlash", KEY_NUMBER, EACH(struct settings, sim.backlash), .unit = UNIT_ANGLE,
     .most = 10 * DEGREE, AUTO,
     .help = "Play of each joint, before that draw; auto is the servos'"},
    {"sim.centre.extra_mass", KEY_NUMBER, SIM(centre_extra_mass), .unit = UNIT_MASS, .least = -5,
     .most = 5, AUTO, .help = "What the draw centres on, in place of grasp.extra_mass"},
    {"sim.liquid_spread", KEY_NUMBER, SIM(liquid_spread), .unit = UNIT_SHARE, .most = 0.5,
     .preset = "0.03", .help = "The liquid's frequencies are drawn within this share"},
    {"sim.gyro_noise", KEY_NUMBER, SIM(gyro_noise), .unit = UNIT_ANGULAR_SPEED, .most = 1,
     .preset = "0.07 deg/s", .help = "Standard deviation of a gyro sample"},
    {"sim.gyro_bias", KEY_NUMBER, SIM(gyro_bias), .unit = UNIT_ANGULAR_SPEED, .most = 0.5,
     .preset = "1 deg/s", .help = "The gyro's bias is drawn within this on each axis"},
    {"sim.accel_noise", KEY_NUMBER, SIM(accel_noise), .unit = UNIT_ACCEL, .most = 10,
     .preset = "0.01 m/s^2", .help = "Standard deviation of an accelerometer sample"},
    {"sim.accel_bias", KEY_NUMBER, SIM(accel_bias), .unit = UNIT_ACCEL, .most = 3,
     .preset = "0.05 m/s^2", .help = "The accelerometer's bias is drawn within this on each axis"},
    {"sim.imu_mounting", KEY_NUMBER, SIM(imu_mounting), .unit = UNIT_ANGLE, .most = 45 * DEGREE,
     .preset = "0.5 deg", .help = "The IMU is turned this far from its stated rotation"},
    {"sim.step", KEY_NUMBER, SIM(step), .unit = UNIT_TIME, .least = 1e-5, .most = 0.005,
     .preset = "1.25 ms", .help = "Longest step of the physics"},
    {"sim.parked", KEY_FLAG, SIM(parked), .preset = "false",
     .help = "A simulated daemon or the emulator starts folded, limp and empty"},
    {0},
};

const struct key_section sim_section = {"Simulated plant", keys, NULL};
