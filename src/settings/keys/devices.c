/* The keys that say which devices a rig has, and where. */
#include <string.h>

#include "devices/driver.h"
#include "settings/settings.h"

#define DEVICE(member) AT(struct settings, devices.member)
#define PER_JOINT(member) EACH(struct settings, devices.member)
#define BAUD UNIT_NONE, 1200, 4500000
#define HALF_TURN UNIT_ANGLE, -M_PI, M_PI

/* "none", then the drivers for this device. */
static const char *driver_choice(enum device device, size_t index)
{
    for (const struct driver *const *driver = drivers; index > 0 && *driver; driver++)
        if ((*driver)->device == device && --index == 0)
            return (*driver)->name;
    return index == 0 ? "none" : NULL;
}

static const char *arm_choice(size_t index)
{
    return driver_choice(DEVICE_ARM, index);
}

static const char *imu_choice(size_t index)
{
    return driver_choice(DEVICE_IMU, index);
}

static const struct key keys[] = {
    {"arm.driver", DEVICE(arm.link.driver), .preset = "none", .choice = arm_choice,
     .help = "The family of the arm's servos or drives"},
    {"arm.port", DEVICE(arm.link.port), .preset = "/dev/spillrig-arm",
     .help = "Its serial port, best by a name in /dev/serial/by-id; or tcp://ADDRESS:PORT"},
    {"arm.baud", DEVICE(arm.link.baud), BAUD, "1000000",
     .help = "The baud that it runs at once set up"},
    {"arm.ids", PER_JOINT(arm.ids), UNIT_NONE, 0, 252, "[1, 2, 3, 4, 5, 6, 7, 8]",
     .help = "Each joint's servo id or Modbus address"},
    {"arm.pair_ids", PER_JOINT(arm.pair_ids), UNIT_NONE, 0, 252,
     .help = "The id of a second servo on the same shaft, or 0"},
    {"arm.reversed", PER_JOINT(arm.reversed),
     .help =
         "Whether setup makes a Dynamixel count the other way; the second of a pair is opposite"},
    {"arm.trim", PER_JOINT(arm.trim), HALF_TURN,
     .help = "Added to each servo's angle to give the joint's; calibrate finds it"},
    {"arm.calibration", DEVICE(arm.calibration), .is_path = true,
     .help = "A LeRobot calibration file or robot id, which Feetech servos must then match"},
    {"arm.gain", DEVICE(arm.gain), UNIT_NONE, 0, 16383,
     .help = "The servos' P gain, in their own units; 0 for the maker's. servos.stiffness must "
             "match it"},
    {"arm.watchdog", DEVICE(arm.watchdog), UNIT_TIME, 0, 2.5, "0.5 s",
     .help = "Silence after which drives with a watchdog stop and hold; 0 for none"},
    {"arm.coast", DEVICE(arm.coast), UNIT_TIME, 0, 0.1, "60 ms",
     .help = "For how long servos and drives keep their speed when a tick is late"},
    {"gripper.id", DEVICE(arm.gripper.id), UNIT_NONE, 0, 252,
     .help = "The gripper's servo id; 0 for a bracket"},
    {"gripper.open", DEVICE(arm.gripper.open), HALF_TURN, "50 deg",
     .help = "Its servo's angle with the jaws open"},
    {"gripper.closed", DEVICE(arm.gripper.closed), HALF_TURN, "-50 deg",
     .help = "Its angle with the jaws closed on nothing"},
    {"gripper.effort", DEVICE(arm.gripper.effort), UNIT_SHARE, 0.05, 0.7, "25 %",
     .help =
         "The share of its full torque with which it grips; much more trips its overload guard"},
    {"imu.driver", DEVICE(imu.link.driver), .preset = "none", .choice = imu_choice,
     .help = "The IMU's family. On an arm with none, tilt comes from the joints"},
    {"imu.port", DEVICE(imu.link.port), .preset = "/dev/spillrig-imu", .help = "Its serial port"},
    {"imu.baud", DEVICE(imu.link.baud), BAUD, "115200",
     .help = "The baud that it runs at once set up"},
    {"imu.id", DEVICE(imu.id), UNIT_NONE, 1, 247, "80", .help = "Its Modbus address"},
    {"emulated", DEVICE(emulated), .help = "Labels trials as emulated; spillrig-emulate writes it"},
    {0},
};

static bool finish(struct settings *settings, struct key_origins *origins)
{
    const struct device_settings *devices = &settings->devices;
    const struct gripper_settings *gripper = &devices->arm.gripper;
    bool arm = strcmp(devices->arm.link.driver, "none") != 0;
    if (arm && strcmp(devices->imu.link.driver, "none") == 0)
        settings->rig.imu.fitted = false;
    if (arm && settings->rig.imu.fitted && !port_is_tcp(devices->imu.link.port) &&
        strcmp(devices->imu.link.port, devices->arm.link.port) == 0)
        return KEY_FAIL(origins, devices->imu.link.port, "is also arm.port. Each needs its own.");
    if (fabs(gripper->open - gripper->closed) < 15 * DEGREE)
        return KEY_FAIL(origins, gripper->open, "must be at least 15 deg from gripper.closed.");
    return true;
}

const struct key_section devices_section = {"Devices", keys, finish};
