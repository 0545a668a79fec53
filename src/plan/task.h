/* One step to plan, from rest to rest, and what planning it gives. */
#pragma once

#include <stdatomic.h>

#include "model/liquid.h"
#include "model/rig.h"
#include "motion/trajectory.h"
#include "motion/usage.h"
#include "plan/path.h"
#include "plan/profile.h"
#include "plan/swing.h"

#define UPRIGHT_ENOUGH 1e-7 /* rad */

enum { PITCHES = 3 };

/* What every frequency is multiplied by in the liquid of each pitch. */
static inline double pitch_factor(const struct plan_limits *limits, int pitch)
{
    return 1 + (pitch - 1) * limits->spread;
}

struct task {
    const struct rig *rig; /* holding the cup */
    const struct cup *cup; /* NULL for empty jaws */
    const struct liquid_model *model;
    struct plan_limits limits;
    double pendulum_ratio;
    const struct path *path;
    double from[MAX_JOINTS], to[MAX_JOINTS]; /* at the path's ends, with the cup upright, rad */
    struct liquid liquid[PITCHES]; /* as the last step left it, at the instant this one begins */
    double duration;               /* s; 0 for the shortest that holds every limit */
    double longest;                /* s; a search may give up past this; 0 for no such bound */
    bool thorough;                 /* a search tries even the variants that seldom win */
    const atomic_bool *cancel;     /* may be NULL */
};

static inline bool task_cancelled(const struct task *task)
{
    return task->cancel && atomic_load(task->cancel);
}

enum { NOTE_SIZE = 120 };

/* A planned step. Starts as {0}; release its track with trajectory_free(). */
struct piece {
    struct trajectory track;
    struct usage usage;
    struct liquid liquid[PITCHES]; /* at the instant it ends */
    struct swing swing;   /* if it has steps, the tick runs this, and the track only foretells it */
    char note[NOTE_SIZE]; /* for the user, such as why a strategy fell back; or empty */
};

/* Empties it, and keeps the track's memory. */
static inline void piece_clear(struct piece *piece)
{
    piece->track.count = 0;
    piece->swing.steps = 0;
    piece->note[0] = '\0';
}
