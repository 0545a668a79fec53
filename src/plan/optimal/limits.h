/*
 * The limits of a task, as linear functions of a step from the problem's curve. How far a limit is
 * passed is its excess, in one measure for them all.
 */
#pragma once

#include "plan/optimal/optimal.h"

/* After the curve's unknowns, a step has two more. */
enum {
    UNKNOWN_GOAL,   /* the relative change of the duration or, if that is given, of the wave */
    UNKNOWN_EXCESS, /* by which every limit may be passed, at a high price */
    EXTRA_UNKNOWNS
};

/*
 * Excess is measured so that a limit holds up to this much of it. A share of a limit counts for
 * less where it costs less time.
 */
#define EXCESS_ALLOWED 1e-3

/* The excess for passing each limit by its whole size, as the fine check measures that. */
extern const double excess_weights[LIMITS];

/* One limit, at one instant, in one direction. */
struct cut {
    enum limit limit;
    int sample;          /* for the residual, counted from the curve's end */
    int index;           /* the bound, or the pitch */
    int side;            /* 1 for a high bound and -1 for a low one; or the point of the wall */
    struct vec3 outward; /* from the corridor's middle: a unit vector */
};

struct cuts {
    struct cut *at;
    int count, capacity;
};

/* The values that a signal may take. */
struct band {
    enum limit limit;
    int signal;
    double low, high;
    double scale; /* excess for each unit of the signal */
};

enum { WALL_POINTS = 48 };

struct bounds {
    double share[LIMITS]; /* of each limit that is used: less than 1, to allow for the sampling */
    double level;         /* multiplies the wave limits: 1, or with a given duration the goal */
    struct band bounds[SIGNALS];
    int bound_count;
    int rings;                                 /* samples after the end */
    struct liquid_stepper *ringing[PITCHES];   /* from the end to each of them */
    float around[WALL_PARTS - 1][WALL_POINTS]; /* what the slope and saddle raise at each point */
};

void optimal_limits_init(struct bounds *limits, const struct problem *problem);
void optimal_limits_free(struct bounds *limits);

/* Sets the bounds from the shares, for the problem's curve. */
void optimal_limits_update(struct bounds *limits, const struct problem *problem);

/* Appends the worst places where `step` has more excess than `tolerance`, by the linear model. */
void optimal_find_cuts(const struct bounds *limits, const struct problem *problem,
                       const double *step, double tolerance, struct cuts *cuts);

/* How far the curve itself passes each limit, if at all. Gives the greatest. */
double optimal_find_excess(const struct bounds *limits, const struct problem *problem,
                           double excess[LIMITS]);

/* A cut's excess at the curve. Writes its slopes by every unknown into a row of zeros. */
double optimal_cut_excess(const struct bounds *limits, const struct problem *problem,
                          const struct cut *cut, double *row);

/* Aims lower at each limit before `end` that is more broken in the check than at the samples. */
void optimal_limits_tighten(struct bounds *limits, const struct problem *problem,
                            const struct usage *checked, enum limit end);

/*
 * The slope by the stretch of a signal's distance past `edge`. A joint's derivative falls with a
 * power of the duration, so letting its edge rise by that power is nearly exact for any step.
 */
static inline double stretch_slope(const struct sample *sample, int signal, double edge)
{
    int order = signal / JOINTS;
    return signal < FIRST_OUTPUT ? -order * edge : sample->by_stretch[signal - FIRST_OUTPUT];
}

/* A wave is measured against its limit times this, and UNKNOWN_GOAL moves `level` by this much. */
static inline double level_unit(const struct bounds *limits)
{
    return greater(limits->level, 0.25);
}

/* The height at which a wave limit has no excess at level 1, m. */
static inline double wave_allowed(const struct bounds *limits, const struct task *task,
                                  enum limit limit)
{
    return limits->share[limit] * (limit == LIMIT_WAVE ? task->limits.wave : task->limits.residual);
}

static inline int wall_part_of(int shape)
{
    return shape == SHAPE_RING ? 0 : shape == SHAPE_SADDLE ? 3 : 1;
}
