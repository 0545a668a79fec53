/* Moving the cup by keys: the pendulum is steered to an aim that each key press moves on. */
#pragma once

#include "model/steering.h"
#include "plan/carrier.h"

/* Plain data. */
struct jog {
    struct steering steering;
    struct vec3 aim; /* of the bob, m */
    double left;     /* until it rests there, s */
    struct joint_state joints;
};

/* At rest, with the cup stood upright where `from` has it. False if the arm cannot do that. */
bool jog_begin(struct jog *jog, const struct carrier *carrier, const struct joint_state *from);

/*
 * Moves the aim on. The whole way there is tried first: false, with nothing changed, if it would
 * leave the arm's reach, range or workspace, or if the aim is too far ahead of the cup.
 */
bool jog_further(struct jog *jog, const struct carrier *carrier, struct vec3 further);

/* False once it is at rest. */
bool jog_advance(struct jog *jog, const struct carrier *carrier, double dt);
