/* Faults on a schedule, injected between a plant and the controller. It never allocates. */
#pragma once

#include "math/random.h"
#include "model/robot.h"
#include "plant/plant.h"

enum { INJECTIONS_MAX = 32, DELAY_SLOTS = 512 };

#define INJECTED_DELAY_MAX 0.5 /* what the queues hold at 1 kHz, s */

enum injection_kind {
    /* These change readings, so they work on hardware too. */
    INJECT_DROPOUT,
    INJECT_STUCK,
    INJECT_OFFSET,
    INJECT_NOISE,
    INJECT_DELAY,
    INJECT_CORRUPT,
    INJECT_UNPLUG,
    /* These need a simulated plant. */
    INJECT_PUSH,
    INJECT_TORQUE,
    INJECT_JAM,
    INJECT_SLIP,
    INJECT_BROWNOUT,
    INJECTION_KINDS
};

struct injection {
    enum injection_kind kind;
    char target[NAME_SIZE]; /* as written: imu, arm, or a joint's name or number */
    unsigned joints;        /* mask of those it names */
    bool imu;
    double at, duration; /* from the start of the profile's steps, s; the latter may be infinite */
    double amount;       /* a joint's offset or noise, rad; s of delay; N m; or a share */
    struct vec3 gyro, accel; /* the IMU's offset or noise */
    struct vec3 vector;      /* a push, N; a slip, rad */
};

struct fault_schedule {
    struct injection items[INJECTIONS_MAX];
    int count;
};

struct injector {
    const struct fault_schedule *schedule; /* NULL for none */
    struct random random;
    bool begun, arm_unplugged;
    struct joint_reading joints[MAX_JOINTS]; /* the last that the controller got */
    struct imu_sample imu;
    struct delayed_angles {
        struct timed_angle {
            double time, angle;
        } slots[DELAY_SLOTS];
        unsigned put, taken;
    } late_joints[MAX_JOINTS];
    struct delayed_samples {
        struct imu_sample slots[DELAY_SLOTS];
        unsigned put, taken;
    } late_imu;
};

/* `schedule` may be NULL, and must last until injector_end(). All zeros is an idle injector too. */
void injector_begin(struct injector *injector, const struct fault_schedule *schedule,
                    uint64_t seed);

/* Reads the plant. `time` counts from the start of the profile's steps, and is negative before. */
void injector_read(struct injector *injector, struct plant *plant, double now, double time,
                   struct sensors *sensors);

void injector_write(struct injector *injector, struct plant *plant, double now,
                    const struct goals *goals);

/* Lifts every fault. */
void injector_end(struct injector *injector, struct plant *plant);

/* As in a profile, such as "dropout". */
const char *injection_name(enum injection_kind kind);

static inline bool injection_is_physical(enum injection_kind kind)
{
    return kind >= INJECT_PUSH;
}

/* When the first fault starts, s; 0 if there is none. */
double fault_schedule_onset(const struct fault_schedule *schedule);
