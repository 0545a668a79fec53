/*
 * The limits that a motion must hold. Each is a `struct constraint` that measures one instant, in a
 * file under motion/limits, and a row of the table below. That binds the check, every strategy, the
 * follower, the brake, the learner and the rehearsal. Nothing here allocates.
 */
#pragma once

#include <stdbool.h>

#include "model/payload.h"
#include "model/rig.h"

#define EACH_LIMIT(ROW)                                                                            \
    ROW(LIMIT_RANGE, range_constraint)                                                             \
    ROW(LIMIT_TABLE, table_constraint)                                                             \
    ROW(LIMIT_OBSTACLE, obstacle_constraint)                                                       \
    ROW(LIMIT_SELF, self_constraint)                                                               \
    ROW(LIMIT_WORKSPACE, workspace_constraint)                                                     \
    ROW(LIMIT_CORRIDOR, corridor_constraint)                                                       \
    ROW(LIMIT_SPEED, speed_constraint)                                                             \
    ROW(LIMIT_ACCEL, accel_constraint)                                                             \
    ROW(LIMIT_JERK, jerk_constraint)                                                               \
    ROW(LIMIT_TORQUE, torque_constraint)                                                           \
    ROW(LIMIT_EFFORT, effort_constraint)                                                           \
    ROW(LIMIT_WAVE, wave_constraint)                                                               \
    ROW(LIMIT_RESIDUAL, residual_constraint)                                                       \
    ROW(LIMIT_HEAVE, heave_constraint)

#define LIMIT_NAME(limit, constraint) limit,
enum limit { EACH_LIMIT(LIMIT_NAME) LIMITS };

/* Sets of limits, with a bit for each. A step with a given duration may pass the liquid's. */
#define LIMIT_BIT(limit) (1U << (limit))
#define ALL_LIMITS (LIMIT_BIT(LIMITS) - 1)
#define WAVE_LIMITS (LIMIT_BIT(LIMIT_WAVE) | LIMIT_BIT(LIMIT_RESIDUAL))
#define LIQUID_LIMITS (WAVE_LIMITS | LIMIT_BIT(LIMIT_HEAVE))
#define ARM_LIMITS (ALL_LIMITS & ~LIQUID_LIMITS)
#define RATE_LIMITS (LIMIT_BIT(LIMIT_SPEED) | LIMIT_BIT(LIMIT_ACCEL) | LIMIT_BIT(LIMIT_JERK))

#define RESIDUAL_WINDOW 1.0 /* s */
#define TORQUE_SHARE 0.95   /* of a servo's curve that a plan may use; feedback needs the rest */
#define LENGTH_SCALE 0.1    /* a limit on a place is used at 1 + (distance past it) / this, m */

enum { MAX_USES = 24 /* of one limit at one instant */, ALL_USES = 128 /* of them all */ };

/* Those that a profile sets. */
struct plan_limits {
    double wave;       /* during a step, m */
    double residual;   /* in the second after it, m */
    double corridor;   /* of the surface's centre from the step's path, m */
    double heave;      /* force along the axis stays within (1 +- this) g */
    double spread;     /* the wave limits hold with every frequency off by this share */
    double spill_risk; /* a soft arm is slowed until simulation shows less; infinite for none */
};

/* All that the constraints compare a motion with. */
struct limits {
    const struct rig *rig;         /* holding the payload */
    const struct payload *payload; /* NULL for empty jaws */
    struct plan_limits of;
    double holding; /* if not 0, standing at any instant may take only this share of stall torque */
    double leeway;  /* kept from the table and obstacles, beyond the scene's clearance, m */
    float relief[LIMITS][MAX_USES]; /* the share taken off each use: see limits_allow() */
};

/* The derivatives of the joints' angles. */
enum derivative { ORDER_ANGLE, ORDER_SPEED, ORDER_ACCEL, ORDER_JERK, ORDERS };

struct chord {
    struct vec3 from, to; /* m */
};

/* The arm at one instant. */
struct instant {
    struct joint_state joints;
    double jerk[MAX_JOINTS]; /* rad/s^3 */
    struct robot_frames frames;
    struct body_motion cup;
    /* What only the caller can know. Left zero, they use nothing of their limits. */
    const struct chord *path; /* the nearest straight piece of the step's path */
    double wave, residual;    /* now, and at most in the second after the motion, m */
};

/* One number that a limit bounds, scaled to be 1 at the limit. */
struct use {
    double value;
    int part; /* the joint, or -1; or whatever the constraint's name_part() understands */
    enum limit limit;
};

/* What must be at most 1. An optimiser needs the smooth number, and not its size. */
enum norm {
    NORM_NONE,     /* each value itself */
    NORM_ABSOLUTE, /* each value's size */
    NORM_VECTOR,   /* the length of each three values */
};

struct constraint {
    const char *name;
    /* Sets each use's value and part, and gives how many: a number that the motion cannot alter. */
    int (*measure)(const struct limits *limits, const struct instant *at, struct use *uses);
    enum derivative order; /* the highest that it reads */
    enum norm norm;
    bool linear;   /* use j is linear in joint j's derivative of that order, and reads no more */
    double margin; /* left unused at a sample, for the peaks between samples */
    double weight; /* about the share of a move's time that passing it by its whole size saves */
    /* Optional, for a limit that slowing cannot mend: what the part would do. */
    const char *breach;
    /* Optional, where parts are not joints. */
    void (*name_part)(const struct limits *limits, int part, char *name, size_t size);
};

#define LIMIT_DECLARATION(limit, name) extern const struct constraint name;
EACH_LIMIT(LIMIT_DECLARATION)
extern const struct constraint *const constraints[LIMITS];

/* Places the arm. `jerk` may be NULL for none. */
void instant_init(struct instant *at, const struct limits *limits, const struct joint_state *joints,
                  const double jerk[MAX_JOINTS]);
void instant_at_rest(struct instant *at, const struct limits *limits,
                     const double angle[MAX_JOINTS]);

/* Adds `change` to one derivative of one joint, and brings the rest up to date. */
void instant_nudge(struct instant *at, const struct limits *limits, enum derivative order,
                   int joint, double change);

/* The uses of a set of limits, in the table's order. Gives how many. */
int constraints_measure(const struct limits *limits, unsigned set, const struct instant *at,
                        struct use uses[ALL_USES]);

/*
 * The gradient of each of those uses by the joints' derivatives, by forward differences. The waves
 * depend on all that went before, so theirs is zero here: see model/slosh/tangent.h.
 */
void constraints_gradient(const struct limits *limits, unsigned set, const struct instant *at,
                          double gradient[][ORDERS][MAX_JOINTS]);

/* How much of its limit a use takes, with the next two if it is a vector's first. */
static inline double use_size(const struct use *use)
{
    const enum norm norm = constraints[use->limit]->norm;
    if (norm == NORM_VECTOR)
        return vec3_length((struct vec3){use[0].value, use[1].value, use[2].value});
    return norm == NORM_ABSOLUTE ? fabs(use->value) : use->value;
}

/* How many uses that took. */
static inline int use_width(const struct use *use)
{
    return constraints[use->limit]->norm == NORM_VECTOR ? 3 : 1;
}

/*
 * Eases each limit on a place that the arm breaks at these angles, so that a sagging arm may leave
 * or reach them. A motion may then be as far outside, and no further.
 */
void limits_allow(struct limits *limits, const double angle[MAX_JOINTS]);
