/* One joint's drive: angles to and from its counts, its target, and what its flags say. */
#pragma once

#include "devices/modbus/driver.h"
#include "devices/ramp.h"

enum axis_flag { AXIS_ENABLED, AXIS_FAULT, AXIS_RESTARTED, AXIS_FLAGS };

struct axis {
    struct node *node;
    const struct drive_map *map;
    double gear, zero;   /* as in struct modbus_arm */
    double lower, upper; /* of the joint, in the drive's own angle, rad */
    double top_speed;    /* of the joint, rad/s */
    double period;       /* between targets, s */
    double angle, time;  /* the last good reading; its time is 0 before the first */
    struct ramp ramp;    /* its goal is NaN while the drive's own is not known */
    bool flags[AXIS_FLAGS];
    bool missed;    /* its last poll */
    bool goal_lost; /* the target of this cycle got no reply */
    bool given_up;  /* it was long silent, and gets no targets until it is engaged again */
    bool lost_zero; /* it has restarted, so its counts no longer tell where the joint is */
    const struct map_alarm *alarm; /* of its fault, or NULL if that is not listed */
    double fault_since;            /* s */
};

struct axis axis_of(struct node *node);

/* The request that a flag needs beyond that for the position. Its count is 0 if it needs none. */
struct map_request axis_flag_request(const struct drive_map *map, enum axis_flag flag);

/* Also takes the flags that come in the same reply. */
bool axis_read_position(struct axis *axis, int tries);
bool axis_read_flag(struct axis *axis, enum axis_flag flag, int tries);

/* Starts a move that would pass `goal` half a period after the next is sent, and coast on. */
void axis_move(struct axis *axis, double goal, double speed);

/* Makes the target the present position; or under torque the drive's own goal, if that is known. */
bool axis_hold(struct axis *axis);
