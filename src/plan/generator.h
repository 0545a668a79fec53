/* A generator turns a state and a goal into a trajectory that ends at rest. */
#pragma once

#include <stdatomic.h>

#include "motion/trajectory.h"
#include "motion/usage.h"
#include "motion/waves.h"
#include "plan/path.h"

#define PLAN_LONGEST (4 * 3600.0) /* s */
#define UPRIGHT_ENOUGH 1e-7       /* rad */

/* One motion to generate. */
struct task {
    struct limits limits;
    struct wave_models models;
    const struct motion_state *start;

    /* The goal: one of these paths, with progress from 0 to 1. */
    const struct path *path;         /* of the cup, which ends upright */
    const struct spline *joint_path; /* with a coordinate for each joint */
    const struct trajectory *given;  /* a timing of the joint path to beat, or NULL */
    double to[MAX_JOINTS];           /* at its end, rad; spare joints may end elsewhere */
    bool fixed_end;                  /* they should not */
    bool holds_yaw;                  /* the cup turns from `yaw` by `turn`; else as it may */
    double yaw, turn;                /* rad */
    bool near_singularity;           /* somewhere on the path; for messages */

    double duration;       /* s; 0 for the shortest that holds every limit */
    double least, longest; /* a search for the shortest keeps between these, unless 0; s */
    bool thorough;         /* it tries even the variants that seldom win */
    double pendulum_ratio;
    const atomic_bool *cancel; /* may be NULL */
};

static inline bool task_cancelled(const struct task *task)
{
    return task->cancel && atomic_load(task->cancel);
}

/* With a given duration, the liquid's limits may be passed. */
static inline unsigned task_limits(const struct task *task)
{
    return task->duration > 0 ? ARM_LIMITS : ALL_LIMITS;
}

enum { NOTE_SIZE = 120 };

/* What a generator gives. Release it with trajectory_free(). */
struct segment {
    struct trajectory trajectory;
    struct usage usage;
    char note[NOTE_SIZE]; /* for the user, such as why a strategy fell back; or empty */
    struct waves *waves;  /* the caller's, which get those at its end */
};

/* Takes another's motion, and leaves its own there to be released. */
static inline void segment_take(const struct task *task, struct segment *segment,
                                struct segment *other)
{
    const struct trajectory replaced = segment->trajectory;
    *segment = (struct segment){other->trajectory, other->usage, .waves = segment->waves};
    other->trajectory = replaced;
    waves_copy(&task->models, segment->waves, other->waves);
}

struct generator {
    const char *name;
    const char *summary;
    /*
     * Replaces what the segment held, and gives what check_segment() says of it. With a given
     * duration it makes the wave as low as it can. On failure the usage tells which limit could not
     * be held. It must be safe to call from many threads.
     */
    bool (*generate)(const struct task *task, struct segment *segment);
};
