/* Which devices a rig has, where they are plugged in, and how they are set. Plain data. */
#pragma once

#include <stdbool.h>

#include "devices/modbus/map.h"
#include "model/robot.h"

enum { PORT_SIZE = 256 };

struct port_settings {
    char driver[NAME_SIZE]; /* a row of the table of drivers, or "none" */
    char port[PORT_SIZE];   /* a serial port's path, or tcp://ADDRESS:PORT */
    int baud;
};

struct modbus_line {
    int parity; /* as enum parity */
    int stop_bits;
    double timeout; /* for a reply, beyond its time on the wire, s */
};

#define SHARED_PORT "shared" /* stands for arm.port */

struct modbus_arm {
    struct modbus_line line;
    char ports[MAX_JOINTS][PORT_SIZE];
    double gear[MAX_JOINTS]; /* turns of the motor in one of the joint; negative to reverse it */
    double zero[MAX_JOINTS]; /* the joint's angle at a count of 0, rad; NaN for the park pose */
    struct drive_map map;
};

struct modbus_imu {
    struct modbus_line line;
    struct imu_map map;
};

struct gripper_settings {
    int id;              /* or 0 for a bracket that takes no commands */
    double open, closed; /* the servo's angles, rad */
    double effort;       /* share of its full torque */
};

struct arm_settings {
    struct port_settings link;
    int ids[MAX_JOINTS];
    int pair_ids[MAX_JOINTS];    /* of a second servo on the same shaft, or 0 */
    bool reversed[MAX_JOINTS];   /* a Dynamixel counts the other way; its pair is opposite */
    double trim[MAX_JOINTS];     /* added to each reading and taken off each goal, rad */
    char calibration[PORT_SIZE]; /* a LeRobot file or robot id, or empty */
    int gain;                    /* the servos' position gain, in their own units */
    double watchdog;             /* silence after which servos that can do so stop, s; 0 for none */
    double coast;                /* for how long servos keep their speed if no goal comes, s */
    struct gripper_settings gripper;
    struct modbus_arm modbus;
};

struct imu_settings {
    struct port_settings link;
    int id; /* its address on a Modbus line */
    struct modbus_imu modbus;
};

struct device_settings {
    bool emulated; /* the label that spillrig-emulate writes; no driver looks at it */
    struct arm_settings arm;
    struct imu_settings imu;
};
