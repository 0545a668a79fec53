/* All that passes between controller and plant: readings in, goals out. Times are the tick's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/motion.h"

enum { IMU_SAMPLES_MAX = 64 }; /* a 1 kHz IMU under a 20 Hz tick, with room for a burst */

enum servo_alarm {
    ALARM_VOLTAGE = 1,
    ALARM_TEMPERATURE = 2,
    ALARM_OVERLOAD = 4,
    ALARM_ENCODER = 8,
    ALARM_ELECTRICAL = 16,
    ALARM_RESTARTED = 32, /* it lost power and its settings */
    ALARM_WATCHDOG = 64,
    ALARM_REFUSED = 128, /* it failed the checks for torque-on; the plant has the reason */
};

/* The last good reading of one joint. A value that the device does not give is NaN. */
struct joint_reading {
    double time;       /* when the angle was sampled, s */
    double angle;      /* rad */
    double held_goal;  /* the servo's own goal when torque came on or was found on, rad */
    float load;        /* signed share of full effort */
    float voltage;     /* V */
    float temperature; /* deg C */
    uint16_t alarms;
    bool fresh; /* new since the last tick */
    bool torque_on;
};

/* Raw, in the IMU's own axes. */
struct imu_sample {
    double time;       /* when it was sampled, s */
    struct vec3 gyro;  /* rad/s */
    struct vec3 accel; /* specific force, m/s^2 */
};

enum device { DEVICE_ARM, DEVICE_IMU, DEVICES };

struct bus_health {
    uint16_t bad_frames; /* corrupt, late or missing, since the last tick */
    bool unplugged;
    float round_trip; /* of the last exchange, s */
};

enum grip { GRIP_OPEN, GRIP_MOVING, GRIP_HOLDING, GRIP_EMPTY /* closed on nothing */ };

struct sensors {
    struct joint_reading joints[MAX_JOINTS];
    struct bus_health buses[DEVICES];
    enum grip grip;
    int imu_count;
    struct imu_sample imu[IMU_SAMPLES_MAX]; /* every sample since the last tick, oldest first */
};

enum torque {
    TORQUE_LEAVE, /* send nothing: a limp arm stays limp, a holding arm holds */
    TORQUE_OFF,
    TORQUE_ENGAGE, /* switch on where the arm is; the readings then show torque_on and held_goal */
    TORQUE_DRIVE,  /* follow `joints` */
};

enum jaws { JAWS_LEAVE, JAWS_CLOSE, JAWS_OPEN };

struct goals {
    enum torque torque;
    enum jaws jaws;
    struct joint_state joints;
};
