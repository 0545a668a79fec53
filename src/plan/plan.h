/* A profile turned into joint motion, and the cursor that plays it in the tick. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "model/liquid.h"
#include "model/rig.h"
#include "plan/profile.h"
#include "plan/task.h"

/* One block of memory with no pointers in it, so that a log can store it. Release with free(). */
struct plan;

struct plan_memory;

struct plan_request {
    const struct rig *rig; /* holding the profile's cup: see rig_hold() */
    const struct profile *profile;
    const atomic_bool *cancel; /* may be NULL */
    const double *slowdown; /* optional: for each step with no duration, a factor on its shortest */
    double repeat_for;      /* optional: each repeat ends early once it has run this long, s */
    struct plan_memory *memory; /* optional: speeds up planning again; see plan/memory.h */
};

#define PLAN_LONGEST (4 * 3600.0) /* s */
enum { PLAN_MOST_STEPS = 100000 /* with each repeat written out */ };

/* Plans every step, from rest at the profile's start. NULL on failure. */
struct plan *plan_profile(const struct plan_request *request, struct error *error);

/* From rest at `from` to the profile's start, leaving a tenth of the residual limit. */
struct plan *plan_approach(const struct plan_request *request, const double from[MAX_JOINTS],
                           struct error *error);

/* A gentle move between two poses in joint space, for an arm that holds no liquid. */
struct plan *plan_joint_move(const struct rig *rig, const double from[MAX_JOINTS],
                             const double to[MAX_JOINTS], struct error *error);

size_t plan_size(const struct plan *plan); /* bytes */

/* Whether bytes from a file are a plan that a cursor can play safely. */
bool plan_is_sound(const void *bytes, size_t size);

double plan_duration(const struct plan *plan); /* s, with the dwells */
void plan_start(const struct plan *plan, double angle[MAX_JOINTS]);

/* What to expect of a plan, if the arm follows it exactly. */
struct plan_summary {
    double first_motion, last_motion; /* s */
    double wave;                      /* the highest at any time, over the spread, m */
    double residual;                  /* in the second after the last motion, m */
    double simulated_risk; /* the worst spill risk seen when slowing for a soft arm; else NaN */
};

/* One step as the profile writes it. In a repeat, each figure is the greatest of its runs. */
struct step_summary {
    enum step_kind kind;
    int line, depth; /* depth: how many repeats it is inside */
    int runs;
    bool timed;      /* the profile sets its duration */
    double duration; /* s */
    double wait;     /* put before it, for the wave of earlier steps to fade, s */
    double slowdown; /* for a soft arm; 1 for none */
    struct usage usage;
    char note[NOTE_SIZE];
};

struct plan_summary plan_summary(const struct plan *plan);
void plan_set_simulated_risk(struct plan *plan, double risk);

/* In the order of steps_counted(); NULL past the last. */
const struct step_summary *plan_step(const struct plan *plan, size_t index);

/* Plain data. For the `pendulum` strategy it holds the live reference model. */
struct plan_cursor {
    double time; /* since the plan began, s */
    int step;    /* of the profile, as for plan_step() */
    struct joint_state joints;

    size_t segment, knot;
    struct span span; /* with times from the segment's beginning */
    struct swinging swinging;
};

void plan_cursor_begin(struct plan_cursor *cursor, const struct plan *plan);

/* Advances by dt, with no allocation. False once the plan has ended, with the joints at rest. */
bool plan_cursor_advance(struct plan_cursor *cursor, const struct plan *plan, const struct rig *rig,
                         double dt);
