/* What can go wrong, what it is called, and what to do about it. */
#pragma once

#include <stddef.h>

#include "model/rig.h"

/* Logs store these numbers: add new causes at the end. */
enum fault_cause {
    FAULT_NONE,
    FAULT_LOG,
    FAULT_ENABLE,
    FAULT_FOLLOWING,
    FAULT_RANGE,
    FAULT_SPEED,
    FAULT_TILT,
    FAULT_SPILL,
    FAULT_DISAGREEMENT,
    FAULT_JOINT_SILENT,
    FAULT_JOINT_FROZEN,
    FAULT_JAM,
    FAULT_LIMP,
    FAULT_ALARM,
    FAULT_VOLTAGE,
    FAULT_TEMPERATURE,
    FAULT_ARM_FRAMES,
    FAULT_ARM_UNPLUGGED,
    FAULT_IMU_SILENT,
    FAULT_IMU_FROZEN,
    FAULT_IMU_FRAMES,
    FAULT_IMU_UNPLUGGED,
    FAULT_DEADLINE,
    FAULT_GRIP,
    FAULT_ARM_SILENT,
    FAULT_JOINT_LEAP,
    FAULT_SHOCK,
    FAULT_CONTROLLER,
    FAULT_OVERRUN,
    FAULT_MISSED_GRIP,
    FAULT_NO_TABLE,
    FAULT_JAWS,
    FAULT_CAUSES
};

/* The first cause, or what explains it, kept until reset. */
struct fault {
    enum fault_cause cause;
    int joint;    /* or -1; for a spill from a tray, the vessel */
    double time;  /* s */
    double value; /* what was seen, SI; for an alarm, its bits */
};

/* Whether `cause` should be told in place of `seen`, which is none or may be only its symptom. */
bool fault_explains(enum fault_cause cause, enum fault_cause seen);

/* The word for a cause in `expect:` and in JSON, such as "imu_silent". NULL past the last. */
const char *fault_name(size_t cause);

/* The cause and the remedy in a sentence or two, with the time counted from `origin`. */
void fault_describe(const struct fault *fault, const struct rig *rig, double origin, char *text,
                    size_t size);
