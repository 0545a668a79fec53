/* Where the joints should be: at rest, or along a plan, a jog or a brake. It never jumps. */
#pragma once

#include "plan/brake.h"
#include "plan/jog.h"
#include "plan/plan.h"

enum reference_source { SOURCE_REST, SOURCE_PLAN, SOURCE_JOG, SOURCE_BRAKE };

/* Plain data. */
struct reference {
    enum reference_source source;
    struct joint_state joints;
    bool moving; /* by its source's own motion, whatever is being faded out */
    bool ended;  /* the plan or jog has */
    /* An arm that was taken over is a little off where a plan or jog starts. That is faded out. */
    double offset[MAX_JOINTS]; /* rad */
    double fade_time, fading;  /* in all, and what is left of it, s */
    struct plan_cursor cursor;
    struct jog jog;
    struct brake brake;
};

/* At once, however fast it was going. */
void reference_halt(struct reference *reference);

/* From rest. False, with nothing changed, if the plan starts far from here. */
bool reference_play(struct reference *reference, const struct plan *plan);

/* From rest, or on top of a jog. False, with nothing changed, if the cup cannot go there. */
bool reference_jog(struct reference *reference, const struct carrier *carrier, struct vec3 further);

void reference_brake(struct reference *reference, const struct carrier *carrier);

/* False once it is at rest. `plan` is the one given to reference_play(). */
bool reference_advance(struct reference *reference, const struct carrier *carrier,
                       const struct plan *plan, double dt);
