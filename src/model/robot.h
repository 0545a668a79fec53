/* A chain of five to eight revolute joints, and its forward kinematics. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "math/shapes.h"
#include "model/motion.h"
#include "model/servo.h"

enum { NAME_SIZE = 64, LINK_CAPSULES = 4, MAX_CAPSULES = MAX_JOINTS * LINK_CAPSULES, MAX_HELD = 8 };

/* Mass properties, in the frame of whatever carries them. */
struct body {
    double mass;         /* kg */
    struct vec3 centre;  /* m */
    struct mat3 inertia; /* about the centre, kg m^2 */
};

/* A joint and the link it turns. The link's frame is parent x origin x Rz(angle). */
struct link {
    char name[NAME_SIZE];
    struct pose origin;
    double lower, upper; /* rad */
    double effort;       /* the most torque that its maker allows, N m; infinite if not stated */
    struct body body;
    struct capsule capsules[LINK_CAPSULES]; /* that enclose it */
    int capsule_count;
    double doubt; /* taken off their radii against other links, if they are only guessed, m */
};

/* What a plan may ask of each joint. */
struct joint_limits {
    double speed[MAX_JOINTS]; /* rad/s */
    double accel[MAX_JOINTS]; /* rad/s^2 */
    double jerk[MAX_JOINTS];  /* rad/s^3 */
};

struct robot {
    int joint_count;
    struct link links[MAX_JOINTS];
    struct servo servos[MAX_JOINTS];
    struct joint_limits limits;
    /* Set by rig_hold(), in the last link's frame: */
    struct pose cup;             /* centre of the still surface, z along the cup's axis */
    struct body hand;            /* the last link together with what it holds */
    struct prism held[MAX_HELD]; /* each vessel's outline, in the cup's frame */
    int held_count;
    /* Set by robot_watch_pairs(): the capsules that each may strike, a bit for each. */
    uint32_t watched[MAX_CAPSULES], watched_by_payload;
};

/* Where everything is at one set of angles, in the base frame. Joint j turns about links[j].z. */
struct robot_frames {
    int joint_count;
    struct pose links[MAX_JOINTS];
    struct pose cup;
};

void robot_place(const struct robot *robot, const double angle[MAX_JOINTS],
                 struct robot_frames *frames);

/* The cup's pose alone. */
struct pose robot_cup_pose(const struct robot *robot, const double angle[MAX_JOINTS]);

/* Of the cup's axis from upright, rad. */
double robot_tilt(const struct robot *robot, const double angle[MAX_JOINTS]);

/* The cup's motion for the speeds and accelerations in `joints`, placed as in `frames`. */
struct body_motion robot_motion(const struct robot_frames *frames,
                                const struct joint_state *joints);

/*
 * Column j of the Jacobian of a point that joint j carries: its velocity for 1 rad/s of that joint.
 * The column for spin is the joint's axis, links[j].rotation.z.
 */
static inline struct vec3 robot_point_rate(const struct robot_frames *frames, int j,
                                           struct vec3 point)
{
    return vec3_cross(frames->links[j].rotation.z, vec3_sub(point, frames->links[j].position));
}

/* Gravity keeps other gears closed, but one on an upright axis rattles as its torque reverses. */
static inline bool robot_joint_is_upright(const struct robot_frames *frames, int j)
{
    return fabs(frames->links[j].rotation.z.z) > 0.98;
}

/* Carries a motion, but for its rotation, from a link's parent on to the link at `frame`. */
static inline void link_motion(struct body_motion *body, const struct pose *frame, double speed,
                               double accel)
{
    struct vec3 reach = vec3_sub(frame->position, body->pose.position);
    struct vec3 axis = frame->rotation.z;
    struct vec3 swept = vec3_cross(body->spin, reach);
    body->velocity = vec3_add(body->velocity, swept);
    body->accel = vec3_add(body->accel, body_swing(body, reach));
    body->spin_rate = vec3_add(vec3_add_scaled(body->spin_rate, axis, accel),
                               vec3_scale(vec3_cross(body->spin, axis), speed));
    body->spin = vec3_add_scaled(body->spin, axis, speed);
    body->pose.position = frame->position;
}

/* The first joint outside its range, or -1. */
int robot_outside_range(const struct robot *robot, const double angle[MAX_JOINTS]);

/* From the first joint to the cup, link by link: no less than the arm's reach, m. */
double robot_length(const struct robot *robot);

/* Every joint, as a mask with bit j for joint j. */
static inline unsigned robot_all_joints(const struct robot *robot)
{
    return (1U << robot->joint_count) - 1;
}
