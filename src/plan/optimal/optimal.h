/*
 * The problem that the `optimal` strategy solves: a curve, and what follows from it at each sample.
 *
 *     ../optimal.c   seeds the search, compares its result with the closed forms, falls back
 *     search.c       improves the curve round by round, until the fine check passes it
 *     step.c         one round's quadratic program
 *     scan.c         finds the limits that a step would break
 *     limits.c       writes a limit as a row of that program
 *     problem.c      the samples, and their places along the path
 *     liquid.c       the waves at the samples; slopes.c has their slopes
 *     arm.c          all else that is limited, and its slopes
 *     curve.c        the curve itself
 */
#pragma once

#include "plan/task.h"

/* The curve */

enum {
    MOST_SPANS = 64,
    MOST_PER_SPAN = 64, /* samples */
    FIXED_POINTS = 3,   /* this many equal points at each end hold it at rest */
    SPAN_POINTS = 4,
};

/* Joint motion as a uniform cubic B-spline: the shortest moves want jerk that jumps. */
struct curve {
    int spans;
    double duration;                           /* s */
    double points[MOST_SPANS + 3][MAX_JOINTS]; /* rad; span i is shaped by points i to i + 3 */
};

/* How the points of a span make each derivative at one instant. */
struct blend {
    double of[ORDERS][SPAN_POINTS];
};

/* The unknowns of a step are the changes of the free points' angles, point by point. */
static inline int curve_unknowns(const struct curve *curve)
{
    return (curve->spans - FIXED_POINTS) * JOINTS;
}

/* Where a point's angles are among the unknowns, or -1 for a fixed point. */
static inline int curve_unknown_of(const struct curve *curve, int point)
{
    return point >= FIXED_POINTS && point < curve->spans ? (point - FIXED_POINTS) * JOINTS : -1;
}

/* At the share `along` of a span. */
struct blend curve_blend(const struct curve *curve, double along);
void curve_at(const struct curve *curve, int span, const struct blend *blend,
              double derivatives[ORDERS * JOINTS]);

/* A curve that stands for a step: zero at the fixed points, `unknowns` at the others. */
void curve_of_step(struct curve *change, const struct curve *curve, const double *unknowns);

/* A curve of the same duration that nearly follows a smooth track. */
void curve_from_track(struct curve *curve, const struct trajectory *track, int spans);
void curve_to_track(const struct curve *curve, struct trajectory *track);

/* The problem, made linear about a curve */

/* What is known at each sample. The joints' derivatives are inputs, and the rest follows. */
enum {
    SIGNAL_ANGLE = 0,
    SIGNAL_SPEED = SIGNAL_ANGLE + JOINTS,
    SIGNAL_ACCEL = SIGNAL_SPEED + JOINTS,
    SIGNAL_JERK = SIGNAL_ACCEL + JOINTS,
    SIGNAL_POSITION = SIGNAL_JERK + JOINTS, /* x, y, z */
    SIGNAL_AXIAL = SIGNAL_POSITION + 3,
    SIGNAL_LOWEST,
    SIGNAL_TORQUE, /* for each joint: its share of stall torque plus, then minus, that of speed */
    SIGNAL_SIDE = SIGNAL_TORQUE + 2 * JOINTS, /* x, y: the rest of the liquid's drive */
    SIGNAL_TILT_RATE = SIGNAL_SIDE + 2,
    SIGNAL_TILT_ACCEL = SIGNAL_TILT_RATE + 2,
    SIGNALS = SIGNAL_TILT_ACCEL + 2,

    INPUTS = SIGNAL_JERK, /* that any output depends on */
    FIRST_OUTPUT = SIGNAL_POSITION,
    OUTPUTS = SIGNALS - FIRST_OUTPUT,
};

struct joint_state joints_of(const double derivatives[INPUTS]);

/* The straight piece of the path that a sample must stay near. */
struct lane {
    struct vec3 from, way; /* m */
};

struct sample {
    double value[SIGNALS];
    double by_input[INPUTS][OUTPUTS];
    double by_stretch[OUTPUTS]; /* slope by the duration's relative change */
    struct vec3 axis, across;   /* the liquid's axes */
    double progress;            /* of the point of the path that it stands for, from 0 to 1 */
    struct lane lane;
};

enum { LANES = 4 };                     /* floats in a vector that every processor has */
enum { WALL_PARTS = 5 };                /* ring, slope x and y, saddle x and y */
enum { LIQUID_PARTS = 2 * SHAPES * 2 }; /* heights, then flows; x and y of each shape */

/* Linear functions of a step. Most of the planner's memory is slopes, so they are floats. */
struct affine {
    double *value, *by_stretch;
    float *by_unknown; /* one row of `width` for each function */
};

struct problem {
    const struct task *task;
    struct curve curve;
    int per_span, count; /* samples; there is none at the curve's end, where all is at rest */
    int width;           /* the curve's unknowns, rounded up to whole vectors */
    struct blend blends[MOST_PER_SPAN]; /* for each sample of a span */
    struct sample *samples;
    struct affine walls[PITCHES];       /* WALL_PARTS at each sample */
    struct affine left[PITCHES];        /* LIQUID_PARTS at the curve's end */
    double bias[PITCHES][LIQUID_PARTS]; /* what the fine check found there beyond these samples */
};

/* The samples are about `swing` rad of the first mode apart. */
void optimal_problem_init(struct problem *problem, const struct task *task,
                          const struct curve *curve, double swing);
void optimal_problem_free(struct problem *problem);

/* Spaces the samples anew, for the curve's present duration. Their values must then be set. */
void optimal_problem_resample(struct problem *problem, double swing);

/* Sets every value for the problem's curve; and then, every slope. */
void optimal_problem_evaluate(struct problem *problem);
void optimal_problem_linearise(struct problem *problem);

static inline struct vec3 position_in(const double signals[SIGNALS])
{
    return (struct vec3){signals[SIGNAL_POSITION], signals[SIGNAL_POSITION + 1],
                         signals[SIGNAL_POSITION + 2]};
}

/* Whether the duration is free. If not, the wave is what the search lowers. */
static inline bool stretches(const struct problem *problem)
{
    return problem->task->duration <= 0;
}

/* How many unknowns have had any effect by this sample. */
static inline int unknowns_felt(const struct problem *problem, int sample)
{
    int felt = (sample / problem->per_span + 1) * JOINTS, all = curve_unknowns(&problem->curve);
    return felt < all ? felt : all;
}

/* The parts of evaluating and linearising. The arm's come first. */
void optimal_arm_values(struct problem *problem);
void optimal_arm_slopes(struct problem *problem);
void optimal_liquid_values(struct problem *problem);
void optimal_liquid_slopes(struct problem *problem);

/* Sets a liquid's slopes by the stretch, and gives its state at each sample. */
void optimal_liquid_stretch(struct problem *problem, int pitch, struct liquid *history);

/* Shifts the liquids at the curve's end onto those that the fine check found. */
void optimal_liquid_correct(struct problem *problem, const struct liquid checked[PITCHES]);

struct liquid_drive optimal_drive(const double signals[SIGNALS]);
struct liquid_stepper optimal_stepper(const struct problem *problem, int pitch, double stretch);

/* Adds `weight` times the slope of a signal at a sample to the row's entry for each unknown. */
void optimal_add_slope(const struct problem *problem, int sample, int signal, double weight,
                       double *row);
