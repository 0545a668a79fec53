/* The quadratic programme of one update. For plan/follow only. */
#pragma once

#include "math/qp.h"
#include "plan/follow/improve.h"

/* After the control points, an unknown for each group of limits: how far they are all passed. */
enum slack { SLACK_WAVE, SLACK_HEAVE, SLACK_OTHER, SLACK_JOINT, SLACKS };

enum { MAX_UNKNOWNS = (MAX_SPANS - 2) * MAX_JOINTS + SLACKS };

/* A limit that is linear in one derivative of one joint: its use is offset + slope x that. */
struct bound {
    struct use use; /* with the offset as its value */
    enum derivative order;
    int joint;
    double slope;
};

struct problem {
    const struct limits *limits;
    const struct objective *objective;
    struct waves waves; /* half a step in, so that each later step is the middle of one of theirs */
    int joints, steps;
    int points; /* the unknowns before the slacks */
    struct basis basis[MAX_STEPS + 1];
    struct bound bounds[ALL_USES];
    int bound_count;
    struct qp *qp;

    /* The trial, and how it differs from the horizon that stands. */
    double change[MAX_UNKNOWNS];
    struct horizon trial;
    struct instant at[MAX_STEPS + 1];
    struct slosh_drive drives[MAX_STEPS + 1];
};

/* A gradient by the place of a point of the cup, and by the cup's turn, in the base frame. */
struct wrench {
    struct vec3 push, twist;
};

/*
 * Turns a gradient by the drive of one step, with its force taken at `point` of the cup frame, into
 * gradients by the poses that cause it. Adds them to `wrench`, and to the ones before and after.
 */
void wrenches_of_drive(const struct problem *problem, int step, struct vec3 point,
                       const struct slosh_drive *gradient, struct wrench *wrench);

/* Adds a gradient by the pose of one step to a gradient by the unknowns. */
void row_add_wrench(const struct problem *problem, int step, struct vec3 point,
                    const struct wrench *wrench, double *row);

/* Adds the cost about the trial to a Hessian's lower triangle, and to a gradient. */
void cost_add(const struct problem *problem, const struct objective *objective, double *hessian,
              double *gradient);

/* What is found of a trial. */
struct findings {
    double excess[SLACKS]; /* past the limits, as a share of them */
    struct usage usage;
};

/* Where planes are wanted: at uses near their limits, at those past them, or nowhere. */
enum cut { CUT_NEAR, CUT_BROKEN, CUT_NONE };

/* Shares of a limit, counted down from it. */
struct leeway {
    double guard; /* a trial passes short of this, for the peaks between its steps */
    double aim;   /* the programme aims short of this, for the error of its planes */
    double near;  /* a use within this may come to bind */
};

/* The use above which a plane is wanted. */
static inline double cut_level(const struct problem *problem, enum cut cut, struct leeway leeway,
                               enum slack slack)
{
    const double margin = cut == CUT_NEAR ? leeway.near : (leeway.guard + leeway.aim) / 2;
    return cut == CUT_NONE ? INFINITY : 1 - margin + problem->change[problem->points + slack];
}

/* Each notes what the trial uses of its limits, and adds planes. The first gives how many. */
int cut_joints(struct problem *problem, enum cut cut, struct findings *found);
void cut_instants(struct problem *problem, enum cut cut, struct findings *found);
void cut_waves(struct problem *problem, enum cut cut, struct findings *found);

void find_bounds(struct problem *problem);

/* The next row is the gradient of a use that has this much to spare at the trial. */
void cut_add(struct problem *problem, double *row, double spare, enum slack slack);
