/* Where the joints should be: at rest, along a plan, after a target, or braking. It never jumps. */
#pragma once

#include "control/correction.h"
#include "plan/follower.h"
#include "plan/plan.h"

enum reference_source { SOURCE_REST, SOURCE_PLAN, SOURCE_JOG, SOURCE_TARGETS, SOURCE_BRAKE };

struct reference {
    enum reference_source source;
    struct joint_state joints;
    bool moving; /* by its source's own motion, whatever is being faded out */
    bool ended;  /* the plan has */
    /* An arm that was taken over is a little off where a plan starts. That is faded out. */
    double offset[MAX_JOINTS]; /* rad */
    double fade_time, fading;  /* in all, and what is left of it, s */
    const struct plan *plan;
    const struct correction *learned; /* for that plan, or NULL */
    struct plan_cursor cursor;
    double until;             /* the time in that plan at which it ends, s */
    struct follower follower; /* of the last three sources */
};

/* At once, however fast it was going. */
void reference_halt(struct reference *reference);

/* From rest. False, with nothing changed, if the plan starts far from here. */
bool reference_play(struct reference *reference, const struct plan *plan,
                    const struct correction *learned);

/* Ends the plan with its present motion, if that comes to rest sooner than the brake could. */
bool reference_finish(struct reference *reference);

/*
 * Hands over to the follower, as one of its three sources, from whatever the joints are doing.
 * False, with nothing changed, if a jog or a target would start from a cup that leans far over.
 */
bool reference_follow(struct reference *reference, enum reference_source source,
                      const struct limits *limits, const struct payload_waves *waves);

/* False once it is at rest. */
bool reference_advance(struct reference *reference, double dt);
