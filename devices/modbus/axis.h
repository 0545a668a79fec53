/* One joint's drive: angles to and from its counts, its target, and what its flags say. */
#pragma once

#include "devices/modbus/node.h"
#include "devices/ramp.h"

enum axis_flag { AXIS_ENABLED, AXIS_FAULT, AXIS_RESTARTED, AXIS_FLAGS };

struct axis {
    struct node node; /* first, so that its `hold` can find the axis */
    const struct drive_map *map;
    double gear, zero;   /* as in struct modbus_arm */
    double lower, upper; /* of the joint, in the drive's own angle, rad */
    double top_speed;    /* of the joint, rad/s */
    double period;       /* between targets, s */
    double angle, time;  /* the last good reading; its time is 0 before the first */
    double coast;        /* s */
    struct ramp ramp;    /* its goal is NaN while the drive's own is not known */
    bool flags[AXIS_FLAGS];
    bool has_reported; /* a reading to the bus, since it was opened */
    bool missed;       /* its last poll */
    bool given_up;     /* it was long silent, and gets no targets until it is engaged again */
    bool lost_zero;    /* it has restarted, so its counts no longer tell where the joint is */
    const struct map_alarm *alarm; /* of its fault, or NULL if that is not listed */
    double fault_since;            /* s */
};

void axis_init(struct axis *axis, struct modbus_link *link, const struct bus_place *place,
               int joint);

const struct map_test *axis_test(const struct drive_map *map, enum axis_flag flag);

/* Whether the flag needs an exchange of its own, beyond that for the position. */
bool axis_flag_is_apart(const struct drive_map *map, enum axis_flag flag);

/* Also takes the flags that come in the same reply. */
enum reply axis_read_position(struct axis *axis);
enum reply axis_read_flag(struct axis *axis, enum axis_flag flag);

/* Starts a move that would pass `goal` half a period after the next is sent, and coast on. */
enum reply axis_move(struct axis *axis, double goal, double speed);

/* Whether, by reckoning, its last move will outlast the next few periods. */
bool axis_has_far_to_go(const struct axis *axis);
