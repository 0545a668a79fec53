/* A profile turned into joint motion, and the cursor that plays it in the tick. */
#pragma once

#include "base/error.h"
#include "plan/generator.h"
#include "plan/profile.h"

enum { PLAN_MOST_STEPS = 100000 /* with each repeat written out */ };

/* Each step's last motion. With it, planning a profile again costs only the steps that change. */
struct plan_memory;
struct plan_memory *plan_memory_new(size_t step_count);
void plan_memory_free(struct plan_memory *memory);

struct plan_request {
    const struct rig *rig; /* holding the profile's payload: see rig_hold() */
    const struct profile *profile;
    const atomic_bool *cancel; /* may be NULL */
    const double *slowdown; /* optional: for each step with no duration, a factor on its shortest */
    double repeat_for;      /* optional: each repeat ends early once it has run this long, s */
    struct plan_memory *memory; /* optional */
    /* Optional: called before each step of the profile's own list. */
    void (*progress)(const char *doing, double share);
};

/* What the tick must do in a segment, besides playing it. Logs store these: add at the end. */
enum action {
    ACTION_NONE,
    ACTION_NEAR,       /* nothing, but the hand or the cup may touch things */
    ACTION_GRIP,       /* wait at its start for the jaws to close */
    ACTION_RELEASE,    /* or to open */
    ACTION_FEEL_DOWN,  /* it dips and rises again: let go where the table stops the cup */
    ACTION_PRESS_DOWN, /* or at the bottom */
    ACTION_AIM,        /* wait at its start for a soft arm to come to its place */
    ACTIONS
};

/* A run of knots, with times from zero. Segments follow one another, and may share knots. */
struct knot_segment {
    int step; /* of the profile, as for plan_step() */
    int first, count;
    enum action action;
};

/* All that the tick plays of a plan, and all that a log keeps. */
struct plan_knots {
    struct knot *knots; /* the first is where the plan starts */
    struct knot_segment *segments;
    size_t knot_count, segment_count;
};

void plan_knots_free(struct plan_knots *knots);

/* What to expect of a plan, if the arm follows it exactly. */
struct plan_summary {
    double first_motion, last_motion; /* s */
    double wave;                      /* the highest at any time, over the spread, m */
    double residual;                  /* in the second after the last motion, m */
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

/* One block of memory. Release with free(). */
struct plan {
    struct plan_knots motion;
    double duration; /* s, with the dwells */
    struct plan_summary summary;
    struct step_summary *steps; /* in the order of steps_counted() */
    size_t step_count;
};

/* Plans every step, from rest at the profile's start. NULL on failure. */
struct plan *plan_profile(const struct plan_request *request, struct error *error);

/* From rest at `from` to the profile's start, leaving a tenth of the residual limit. */
struct plan *plan_approach(const struct plan_request *request, const double from[MAX_JOINTS],
                           struct error *error);

/* A gentle move between two poses in joint space, for an arm that holds no liquid. */
struct plan *plan_joint_move(const struct rig *rig, const double from[MAX_JOINTS],
                             const double to[MAX_JOINTS], struct error *error);

/* A copy, of a plan whose parts may lie anywhere. */
struct plan *plan_copy(const struct plan *plan);

/* A plan of bare motion, as from a log. NULL unless a cursor can play it safely. */
struct plan *plan_from_knots(const struct plan_knots *knots);

void plan_start(const struct plan *plan, double angle[MAX_JOINTS]);

static inline double plan_duration(const struct plan *plan)
{
    return plan->duration;
}

static inline struct plan_summary plan_summary(const struct plan *plan)
{
    return plan->summary;
}

/* NULL past the last. */
static inline const struct step_summary *plan_step(const struct plan *plan, size_t index)
{
    return index < plan->step_count ? &plan->steps[index] : NULL;
}

struct plan_cursor {
    double time; /* since the plan began, s */
    int step;    /* of the profile, as for plan_step() */
    struct joint_state joints;

    size_t segment;
    double begin; /* of that segment, s */
    int knot;     /* within it */
    struct span span;
};

void plan_cursor_begin(struct plan_cursor *cursor, const struct plan *plan);

/* Advances by dt, with no allocation. False once the plan has ended, with the joints at rest. */
bool plan_cursor_advance(struct plan_cursor *cursor, const struct plan *plan, double dt);
