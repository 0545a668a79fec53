/* A profile turned into joint motion, and the cursor that plays it in the tick. */
#pragma once

#include <stdatomic.h>

#include "math/error.h"
#include "model/liquid.h"
#include "model/rig.h"
#include "plan/profile.h"

/* One block of memory with no pointers in it, so that a log can store it. Release with free(). */
struct plan;

struct plan_request {
    const struct rig *rig; /* holding the profile's cup: see rig_hold() */
    const struct profile *profile;
    const atomic_bool *cancel; /* may be NULL */
};

/* Plans every step, from rest at the profile's start. NULL on failure. */
struct plan *plan_profile(const struct plan_request *request, struct error *error);

/* From rest at `from` to the profile's start, leaving a tenth of the residual limit. */
struct plan *plan_approach(const struct plan_request *request, const double from[JOINTS],
                           struct error *error);

/* A gentle move between two poses in joint space, for an arm that holds no liquid. */
struct plan *plan_joint_move(const struct rig *rig, const double from[JOINTS],
                             const double to[JOINTS], struct error *error);

size_t plan_size(const struct plan *plan); /* bytes */

/* Whether bytes from a file are a plan that a cursor can play safely. */
bool plan_is_sound(const void *bytes, size_t size);

double plan_duration(const struct plan *plan); /* s, with the dwells */
void plan_start(const struct plan *plan, double angle[JOINTS]);

/* Plain data. For the `pendulum` strategy it holds the live reference model. */
struct plan_cursor {
    double time; /* since the plan began, s */
    int step;    /* of the profile */
    struct joint_state joints;
};

void plan_cursor_begin(struct plan_cursor *cursor, const struct plan *plan);

/* Advances by dt, with no allocation. False once the plan has ended, with the joints at rest. */
bool plan_cursor_advance(struct plan_cursor *cursor, const struct plan *plan, const struct rig *rig,
                         double dt);
