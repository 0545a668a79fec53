/* All that planner and controller know of the machine. The simulated plant differs from it. */
#pragma once

#include <stdbool.h>

#include "model/payload.h"
#include "model/robot.h"
#include "model/scene.h"

struct grasp {
    struct vec3 offset;   /* of the gripped point on the cup's axis, in the tool frame, m */
    struct vec3 rotation; /* of the cup's axes in the tool frame: roll, pitch, yaw, rad */
    double level;         /* where the cup is gripped, as a share of its fill; 1 is the surface */
    double opening;       /* between the open fingers, m */
    double cup_mass;      /* empty, kg */
    double extra_mass;    /* carried at the gripped point beyond cup and liquid, kg */
};

/* The IMU is fixed to the cup, so that it sees a slipped grip. */
struct imu_mount {
    bool fitted;
    struct vec3 offset;     /* from the gripped point, in the cup's axes, m */
    struct vec3 rotation;   /* of the IMU's axes in the cup's: roll, pitch, yaw, rad */
    struct vec3 gyro_bias;  /* subtracted from each reading, rad/s */
    struct vec3 accel_bias; /* m/s^2 */
    double delay;           /* of its filter: a sample tells of this long before its time, s */
    double rate;            /* Hz */
};

struct rig {
    char name[NAME_SIZE];
    double rate; /* of the control tick, Hz */
    bool exact;  /* joints reach each goal exactly, one tick later; `servos` does not apply */
    struct robot robot;
    struct pose tool; /* in the last link's frame */
    struct grasp grasp;
    struct imu_mount imu;
    struct scene scene;
    double ready[MAX_JOINTS]; /* upright loading pose, which also picks the elbow's branch, rad */
    double park[MAX_JOINTS];  /* folded rest, where torque may go off, rad */
};

/* Sets robot.cup and robot.hand. Unloaded, the jaws are empty but aim the same frame. */
void rig_hold(struct rig *rig, const struct payload *payload, bool loaded);

/* Has robot.hand carry only this share of the payload's weight, as when a table has the rest. */
void rig_bear(struct rig *rig, const struct payload *payload, double share);

/* Each is in the cup's frame. */
struct vec3 rig_gripped_point(const struct rig *rig, const struct payload *payload);
struct pose rig_imu_pose(const struct rig *rig, const struct payload *payload);
