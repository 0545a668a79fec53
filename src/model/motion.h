/* The states that the layers hand each other: of the joints, of a rigid body, of the cup. */
#pragma once

#include <string.h>

#include "math/vector.h"

enum { MIN_JOINTS = 5, MAX_JOINTS = 8 };

struct joint_state {
    double angle[MAX_JOINTS]; /* rad */
    double speed[MAX_JOINTS]; /* rad/s */
    double accel[MAX_JOINTS]; /* rad/s^2 */
};

static inline struct joint_state joints_at_rest(const double angle[MAX_JOINTS])
{
    struct joint_state joints = {0};
    memcpy(joints.angle, angle, sizeof joints.angle);
    return joints;
}

/* The furthest that any joint is from one set of angles to the other, rad. */
static inline double joints_apart(const double a[MAX_JOINTS], const double b[MAX_JOINTS])
{
    double furthest = 0;
    for (int j = 0; j < MAX_JOINTS; j++)
        furthest = greater(furthest, fabs(a[j] - b[j]));
    return furthest;
}

/* A frame and its motion, in the arm's base frame. Accelerations leave gravity out. */
struct body_motion {
    struct pose pose;
    struct vec3 velocity;  /* m/s */
    struct vec3 accel;     /* m/s^2 */
    struct vec3 spin;      /* rad/s */
    struct vec3 spin_rate; /* rad/s^2 */
};

/* A point on the cup's axis, and that axis: all that the liquid in a round cup feels. */
struct cup_motion {
    struct vec3 position;   /* m; the centre of the still surface, unless a depth is given */
    struct vec3 velocity;   /* m/s */
    struct vec3 accel;      /* m/s^2 */
    struct vec3 axis;       /* unit vector out of the cup's mouth */
    struct vec3 axis_rate;  /* 1/s */
    struct vec3 axis_accel; /* 1/s^2 */
};

/* The heading of the cup's x, once the cup is stood upright the shortest way, rad. */
static inline double cup_yaw(struct mat3 cup)
{
    return atan2(cup.x.y - cup.y.x, cup.x.x + cup.y.y);
}

/* What an accelerometer reads at a point with this acceleration, m/s^2. */
static inline struct vec3 specific_force(struct vec3 accel)
{
    return (struct vec3){accel.x, accel.y, accel.z + GRAVITY};
}

/* The second derivative of a vector that is fixed in the body; both in the base frame's axes. */
static inline struct vec3 body_swing(const struct body_motion *body, struct vec3 fixed)
{
    return vec3_add(vec3_cross(body->spin_rate, fixed),
                    vec3_cross(body->spin, vec3_cross(body->spin, fixed)));
}

static inline struct cup_motion cup_motion_of(const struct body_motion *cup)
{
    struct vec3 axis = cup->pose.rotation.z;
    return (struct cup_motion){.position = cup->pose.position,
                               .velocity = cup->velocity,
                               .accel = cup->accel,
                               .axis = axis,
                               .axis_rate = vec3_cross(cup->spin, axis),
                               .axis_accel = body_swing(cup, axis)};
}

/* The same motion, told of the point `rise` metres further up the axis. */
static inline struct cup_motion cup_motion_raised(struct cup_motion cup, double rise)
{
    cup.position = vec3_add_scaled(cup.position, cup.axis, rise);
    cup.velocity = vec3_add_scaled(cup.velocity, cup.axis_rate, rise);
    cup.accel = vec3_add_scaled(cup.accel, cup.axis_accel, rise);
    return cup;
}
