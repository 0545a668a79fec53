/*
 * What a device family provides. A family is one folder and one row in drivers.c.
 *
 * A driver starts no thread: each bus has one that calls it, and it may block there. It opens its
 * own port. After an unplug it is closed, then opened again until that succeeds.
 */
#pragma once

#include "control/sensors.h"
#include "devices/serial.h"
#include "model/rig.h"

enum { DEVICE_BUSES_MAX = MAX_JOINTS, DRIVER_SAMPLES_MAX = 32 };

/*
 * A silent joint may be only mute, and must brake with the rest. After this long it gets no more
 * goals until it is engaged again, or it would leap to them when its cable came back.
 */
#define LONGEST_SILENCE 1.0 /* s */

/* One port, and the part of the rig that is on it. */
struct bus_place {
    const struct driver *driver;
    const struct rig *rig;
    const struct device_settings *devices;
    char port[PORT_SIZE];
    int baud;
    unsigned joints; /* mask; 0 for an IMU */
};

/* What one call on a bus came to. It starts zeroed. */
struct bus_tally {
    int bad_frames; /* corrupt, late or missing */
    bool gone;      /* the port vanished or the connection broke */
};

/* Kept from call to call. Angles are the device's own: the bus adds the trims. */
struct arm_reading {
    struct joint_reading joints[MAX_JOINTS];
    enum grip grip;
    double low[MAX_JOINTS], high[MAX_JOINTS]; /* the limits that a device keeps, rad; else both 0 */
};

struct arm_ops {
    /*
     * One poll of the bus's joints. Each that answers well is filled in and marked `fresh`; the
     * others are left alone. `held_goal` is the servo's own goal, needed while torque is on.
     */
    void (*read)(void *self, struct arm_reading *reading, struct bus_tally *tally);
    /* Sends goals, kept inside the device's own limits. Called only while engaged, with no NaN. */
    void (*write)(void *self, const struct joint_state *goals, struct bus_tally *tally);
    /* Checks, goal = position, torque on, read back. Where torque is on it keeps the goal. */
    bool (*engage)(void *self, struct error *error);
    /* Torque off, but for a gripper. Called again while a reading shows torque. */
    void (*release)(void *self, struct bus_tally *tally);
    /* Starts to open or close, engaged or not. NULL for a family without a gripper. */
    void (*jaws)(void *self, enum jaws jaws, struct bus_tally *tally);
};

struct imu_ops {
    /*
     * Waits for the stream, or polls at the rig's IMU rate, and returns as soon as it has a sample,
     * else within about 50 ms. Gives their number. Times are those of clock_now().
     */
    int (*read)(void *self, struct imu_sample samples[DRIVER_SAMPLES_MAX], struct bus_tally *tally);
};

/* Lines for the user. */
struct notes {
    int count;
    char text[4096];
};

__attribute__((format(printf, 2, 3))) void notes_add(struct notes *notes, const char *format, ...);

/* What a probe found on one port. */
struct finding {
    const struct driver *driver; /* whose probe is called */
    const char *rig;             /* of an arm: the built-in rig that fits it best */
    unsigned joints;             /* mask, if the port may have only a part of an arm; else 0 */
    struct notes seen;           /* each device, with its firmware, voltage and latency */
    struct notes keys;           /* "KEY: VALUE" lines for the rig file, beyond driver and port */
    struct notes hints; /* what looks wrong, and the remedy; shown even if nothing was found */
};

struct driver {
    const char *name; /* as in arm.driver and imu.driver */
    enum device device;
    const void *family; /* optional: for operations that several drivers share */

    /* Optional, for more than one port. places[0] starts as the whole device. Gives how many. */
    int (*layout)(struct bus_place places[DEVICE_BUSES_MAX]);
    /* Bus time of one write and read of an arm, or of one sample of an IMU, s. */
    double (*budget)(const struct bus_place *place);
    /* Takes the port and checks that the right devices answer; moves nothing. NULL on failure. */
    void *(*open)(const struct bus_place *place, struct error *error);
    void (*close)(void *self); /* leaves torque as it is */
    /* Optional: what the user should know of this bus, or NULL. */
    const char *(*caution)(const struct bus_place *place);
    struct arm_ops arm;
    struct imu_ops imu;

    /* Changes nothing on the device. Tries the usual bauds. False if the family is not there. */
    bool (*probe)(struct serial *serial, struct finding *finding);
    bool streams; /* its probe only listens at first, so it goes before those that talk */

    /*
     * Finds the device at whatever baud it has, and notes each setting that differs from what the
     * rig needs. With `apply` it changes and stores them too. It is then called once more without,
     * as the read-back, and must note nothing.
     */
    bool (*setup)(const struct bus_place *place, bool apply, struct notes *changes,
                  struct error *error);
    /* Optional, and called in the same way: gives `id` to the one servo that is connected. */
    bool (*number)(const struct bus_place *place, int id, bool apply, struct notes *changes,
                   struct error *error);
};

/* Ends with NULL. */
extern const struct driver *const drivers[];
extern const struct driver feetech_driver, dynamixel_driver, modbus_arm_driver;
extern const struct driver witmotion_driver, hipnuc_driver, modbus_imu_driver;

enum { RIG_BUSES_MAX = DEVICE_BUSES_MAX + 1 };

/* The rig's buses, the arm's first. Gives how many, or -1 if a driver is unknown. */
int drivers_place(const struct rig *rig, const struct device_settings *devices,
                  struct bus_place places[RIG_BUSES_MAX], struct error *error);

/* Whether a bus can carry its rate. `measured` is the time of one read, s, or 0. */
bool budget_check(const struct bus_place *place, double measured, struct error *error);

/* The share of its time that the bus is busy. */
double budget_load(const struct bus_place *place, double measured);

bool port_is_tcp(const char *port);

/* "arm" or "imu", as in the keys. */
const char *device_name(enum device device);
