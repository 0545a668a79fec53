/*
 * What a device family provides. A family is one folder and one row in drivers.c.
 *
 * A driver starts no thread: each bus has one that calls it, and it may block there.
 * After an unplug it is closed, then opened again until that succeeds.
 */
#pragma once

#include "control/sensors.h"
#include "devices/serial.h"
#include "model/rig.h"

enum { DEVICE_BUSES_MAX = MAX_JOINTS, RIG_BUSES_MAX = DEVICE_BUSES_MAX + 1 };
enum { DRIVER_SAMPLES_MAX = 256 };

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

/* An open device. A driver's own state, `self`, begins with this; the rest starts as zeros. */
struct device_line {
    struct bus_place place;
    struct serial serial; /* on TCP only its `gone` is used */
    int bad_frames;       /* corrupt, late or missing, since the bus last took the count */
    const char *caution;  /* what `start` found that the user should know, or NULL */
    struct error error;   /* why the last operation that gave false did so */
};

/* As FAIL(), for a fault of the device. */
#define LINE_FAIL(self, ...)                                                                       \
    FAIL(&((struct device_line *)(self))->error, STATUS_RIG_FAULT, __VA_ARGS__)

/* Kept from call to call. Angles are the device's own: the bus adds the trims. */
struct arm_reading {
    struct joint_reading joints[MAX_JOINTS];
    enum grip grip;
    double low[MAX_JOINTS], high[MAX_JOINTS]; /* the limits that a device keeps, rad; else both 0 */
};

/* Lines for the user. */
struct notes {
    int count;
    char text[4096];
};

__attribute__((format(printf, 2, 3))) void notes_add(struct notes *notes, const char *format, ...);

/* What a probe found on one port. */
struct finding {
    const struct driver *driver; /* or NULL, if no family was found */
    const char *rig;             /* of an arm: the built-in rig that fits it best */
    unsigned joints;             /* mask, if the port may have only a part of an arm; else 0 */
    struct notes seen;           /* each device, with its firmware, voltage and latency */
    struct notes keys;           /* "KEY: VALUE" lines for the rig file, beyond driver and port */
    struct notes hints; /* what looks wrong, and the remedy; shown even if nothing was found */
};

struct driver {
    const char *name; /* as in arm.driver and imu.driver */
    enum device device;
    size_t size;        /* of `self` */
    const void *family; /* optional: for operations that several drivers share */

    /* Optional, for more than one port. places[0] starts as the whole device. Gives how many. */
    int (*layout)(struct bus_place places[DEVICE_BUSES_MAX]);
    /* Bus time of one write and read of an arm, or of one sample of an IMU, s. */
    double (*budget)(const struct bus_place *place);

    bool (*connect)(void *self); /* takes the port, without a word to the device */
    bool (*start)(void *self);   /* checks that the right devices answer; moves nothing */
    void (*leave)(void *self);   /* optional, however far those got; leaves torque as it is */

    /*
     * An arm's. One poll of the bus's joints: each that answers well is filled in and marked
     * `fresh`, and the others are left alone. `held_goal` is needed while torque is on.
     */
    void (*read)(void *self, struct arm_reading *reading);
    /* Sends goals, kept inside the device's own limits. Called only while engaged, with no NaN. */
    void (*write)(void *self, const struct joint_state *goals);
    /* Checks, goal = position, torque on, read back. Where torque is on it keeps the goal. */
    bool (*engage)(void *self);
    /* Torque off, but for a gripper. Called again while a reading shows torque. */
    void (*release)(void *self);
    /* Starts to open or close, engaged or not. NULL for a family without a gripper. */
    void (*jaws)(void *self, enum jaws jaws);

    /*
     * An IMU's. Waits for the stream, or polls at the rig's IMU rate, and returns as soon as it has
     * a sample, else within about 50 ms. Gives their number. Times are those of clock_now().
     */
    int (*sample)(void *self, struct imu_sample samples[DRIVER_SAMPLES_MAX]);

    /* On an open port, with no rig. Changes nothing, and tries the usual bauds. False if absent. */
    bool (*probe)(void *self, struct finding *finding);
    /* Once connected: see driver_set_up(). The second is optional. */
    bool (*set_up)(void *self, bool apply, struct notes *changes);
    bool (*number)(void *self, int id, bool apply, struct notes *changes);
};

/* In the order of probing: those that only listen at first go before the rest. Ends with NULL. */
extern const struct driver *const drivers[];
extern const struct driver feetech_driver, dynamixel_driver, modbus_arm_driver;
extern const struct driver witmotion_driver, hipnuc_driver, modbus_imu_driver;

/* The rig's buses, the arm's first. Gives how many, or -1 if a driver is unknown. */
int drivers_place(const struct rig *rig, const struct device_settings *devices,
                  struct bus_place places[RIG_BUSES_MAX], struct error *error);

/* Gives the driver's `self`, connected or also started. NULL on failure. */
void *driver_connect(const struct bus_place *place, struct error *error);
void *driver_open(const struct bus_place *place, struct error *error);
void driver_close(struct device_line *line); /* which may be NULL */

/* On a port that the caller keeps open. */
bool driver_probe(const struct driver *driver, struct serial *serial, struct finding *finding);

/*
 * Finds the device at whatever baud it has, and notes each setting that differs from what the rig
 * needs. With `apply` it changes and stores them too; called once more, it must then note nothing.
 * An `id` other than 0 is instead given to the one servo that is connected.
 */
bool driver_set_up(const struct bus_place *place, int id, bool apply, struct notes *changes,
                   struct error *error);

/* A `connect` for a serial port with no parity. */
bool line_connect(void *self);

/* Whether a bus can carry its rate. `measured` is the time of one read, s, or 0. */
bool budget_check(const struct bus_place *place, double measured, struct error *error);

/* The share of its time that the bus is busy. */
double budget_load(const struct bus_place *place, double measured);

bool port_is_tcp(const char *port);

/* "arm" or "imu", as in the keys. */
const char *device_name(enum device device);
