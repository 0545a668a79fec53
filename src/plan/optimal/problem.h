/*
 * The optimal control problem, by direct transcription: the control points of a cubic B-spline and
 * its duration are the unknowns, and every constraint is asked at evenly spaced samples.
 *
 *     search.c     sequential quadratic programming, until check_segment() passes the result
 *     step.c       one round's quadratic program
 *     problem.c    the spline, and the constraints and their Jacobians at each sample
 *     bounds.c     which of those a step would break, and their rows in the program
 *     sloshing.c   all the same for the waves, which depend on every earlier sample
 */
#pragma once

#include "model/slosh/tangent.h"
#include "plan/generator.h"

enum {
    MOST_SPANS = 64,
    MOST_PER_SPAN = 64, /* samples */
    FIXED_POINTS = 3,   /* at each end, which give its angle, speed and acceleration */
    SPAN_POINTS = 4,
    MOST_COLUMNS = MOST_SPANS * MAX_JOINTS,
};

/* A step has a column for each coordinate of each free point, in order of time, and then these. */
enum {
    COLUMN_GOAL,      /* the relative change of the duration or, if that is given, of the wave */
    COLUMN_VIOLATION, /* by which every limit may be passed, at a high price */
    EXTRA_COLUMNS
};

/* A violation is the use beyond the aim, times the constraint's weight. This much passes. */
#define VIOLATION_ALLOWED 1e-3

/* The values that one of a sample's signals may take; or the length of three. */
struct signal_bound {
    enum limit limit;
    int signal;
    double middle, per_use; /* the use is (signal - middle) / per_use */
    double at_ends;         /* the use there, which no step can lower */
    bool has_low, has_high;
};

/* One limit, at one instant, in one direction: a row of the quadratic program. */
struct cut {
    enum limit limit;
    int sample;       /* for the residual, counted from the end */
    int index;        /* the bound, or the wave's case */
    int place;        /* round the wall */
    double between;   /* by which the wave peaks higher between samples, m */
    double toward[3]; /* the signals' weights: a sign, or a unit vector */
};

struct cuts {
    struct cut *at;
    int count, capacity;
};

/* The search for cuts that a step breaks. */
struct scan {
    const double *step;         /* NULL for the spline itself */
    double threshold;           /* of violation, for a cut to be added */
    struct cuts *cuts;          /* may be NULL */
    double worst[LIMITS], most; /* violation: at each limit, and of all */
};

struct sample {
    double *signals; /* each derivative of each coordinate; the liquid's drive; then other uses */
    float *jacobian; /* of the signals from the drive on: a row of `outputs` for each input */
    double progress; /* of the point of the path that it stands for, from 0 to 1 */
    struct chord chord;
};

struct problem {
    const struct task *task;
    struct spline spline;    /* of the joints, or of the progress along the task's joint path */
    struct joint_state from; /* of the spline's coordinates */
    bool free_end;           /* its last three points move as one, and the cup stays on its goal */
    int columns;             /* without the extra ones */

    int per_span, count; /* samples; there is none at the end, where all is at rest */
    struct sample *samples;
    double blends[MOST_PER_SPAN][ORDERS][SPLINE_REACH]; /* the points' weights at each in a span */
    unsigned measured;     /* the limits that are not linear in the spline */
    int inputs, outputs;   /* signals; the outputs are in whole vectors */
    int first_use[LIMITS]; /* among the signals */

    struct signal_bound bounds[ALL_USES];
    int bound_count;
    double aim[LIMITS]; /* the use that is aimed at: under 1, to allow for the sampling */
    double level;       /* multiplies the wave limits: 1, or with a given duration the goal */
    struct sloshing *sloshing;
};

/* Whether the duration is free. If not, the wave is what the search lowers. */
static inline bool stretches(const struct problem *problem)
{
    return problem->task->duration <= 0;
}

/* The wave is measured against its limit times this, and COLUMN_GOAL moves `level` by this much. */
static inline double level_unit(const struct problem *problem)
{
    return greater(problem->level, 0.25);
}

/* The first of a point's columns, or -1 if it is fixed. */
static inline int column_of(const struct problem *problem, int point)
{
    const int spans = problem->spline.spans;
    if (point < FIXED_POINTS || (point >= spans && !problem->free_end))
        return -1;
    return ((point < spans ? point : spans) - FIXED_POINTS) * problem->spline.width;
}

static inline void scan_report(struct scan *scan, struct cut cut, double violation)
{
    scan->worst[cut.limit] = greater(scan->worst[cut.limit], violation);
    scan->most = greater(scan->most, violation);
    if (violation > scan->threshold && scan->cuts && scan->cuts->count < scan->cuts->capacity)
        scan->cuts->at[scan->cuts->count++] = cut;
}

/* problem.c. The seed is of the spline's coordinates, and need not hold the limits. */
void problem_init(struct problem *problem, const struct task *task, const struct trajectory *seed,
                  int spans, int per_span);
void problem_free(struct problem *problem);
void problem_evaluate(struct problem *problem);
void problem_linearise(struct problem *problem);
void problem_take_step(struct problem *problem, const double *step, double share);

/* The knots of the spline itself, and those of the joints. */
void problem_knots(const struct problem *problem, struct trajectory *knots);
void problem_trajectory(const struct problem *problem, struct trajectory *trajectory);

/* How a step moves one coordinate of a point at the start, for each unit of stretch. */
double problem_start_drift(const struct problem *problem, int point, int coordinate);

/* Adds `weight` times a signal's gradient to a row of columns, with the stretch after them. */
void problem_add_gradient(const struct problem *problem, int sample, int signal, double weight,
                          double *row);

/* bounds.c. A row's function gives the cut's violation at the spline itself. */
void bounds_init(struct problem *problem, const struct instant *first, const struct instant *last);
void bounds_scan(const struct problem *problem, struct scan *scan);
double bounds_row(const struct problem *problem, const struct cut *cut, double *row);

/* chords.c. They begin for a spline that keeps close to the path, and slide after the samples. */
void chords_begin(struct problem *problem);
void chords_slide(struct problem *problem);

/* sloshing.c */
struct sloshing *sloshing_create(const struct problem *problem, const struct wave_models *models);
void sloshing_free(struct sloshing *sloshing);
void sloshing_evaluate(const struct problem *problem);
void sloshing_linearise(const struct problem *problem);
void sloshing_scan(const struct problem *problem, struct scan *scan);
double sloshing_row(const struct problem *problem, const struct cut *cut, double *row);

/* Shifts the waves at the end onto those that the check found. */
void sloshing_correct(const struct problem *problem, const struct waves *checked);
