/*
 * Waves in a cylindrical cup that moves and tilts, on 13 shapes of the surface: five sloshing
 * modes in two directions, the ring, and two saddles.
 *
 * Sideways vectors are in axes that tilt with the cup but do not spin with it. A shape of order m
 * raises the wall by x cos(m phi) + y sin(m phi), so each is a pair; the ring has no y.
 */
#pragma once

#include <stdbool.h>

#include "model/motion.h"
#include "model/payload.h"

enum { SHAPE_RING = SLOSH_MODES, SHAPE_SADDLE, SHAPES };

/* Below this force along its axis, in g, the model no longer holds. */
#define LIQUID_LEAST_FORCE 0.3

struct pair {
    double x, y;
};

/* What the liquid feels at one instant. */
struct liquid_drive {
    struct pair side;       /* specific force at the surface's centre, m/s^2 */
    double axial;           /* the same along the axis, m/s^2 */
    struct pair tilt_rate;  /* of the axis, 1/s */
    struct pair tilt_accel; /* 1/s^2 */
};

enum liquid_term { CARRY_HEIGHT, CARRY_FLOW, LEVER, LIQUID_TERMS };

/*
 * What a tilt vector T passes from one shape s to another of the next order. With pairs as complex
 * numbers it is this factor times T s going up, and conj(T) s going down; the ring takes the real
 * part.
 */
struct liquid_trade {
    double by[LIQUID_TERMS];
};

/*
 * The constant tables of one cup. With e a shape's height, p its flow potential and T the tilt
 * rate:
 *
 *     e' = k p + CARRY_HEIGHT(T, e)
 *     p' = -axial e + LEVER(T', e) + CARRY_FLOW(T, p) + push
 *
 * The push is -share (side - depth T') on a sloshing mode, stir |T|^2 on the ring and stir T^2 on
 * the saddle. Both e and p also decay at damping x frequency.
 */
struct liquid_model {
    double stiffness[SHAPES];  /* k: squared frequency per unit of felt gravity, 1/m */
    double gain[SLOSH_MODES];  /* wave acceleration per unit of sideways specific force */
    double share[SLOSH_MODES]; /* gain / k: its height when the surface slopes by 1, m */
    double depth[SLOSH_MODES]; /* where the mode feels that force, m below the still surface */
    double stir[SHAPES];       /* m^2 */
    struct liquid_trade trades[SHAPES * SHAPES]; /* to x SHAPES + from */
    double static_rest; /* the modes left out add -static_rest side / axial at the wall, m */
    double damping;     /* ratio */
};

/* Free motion of each shape over one fixed step. */
struct liquid_stepper {
    double dt;                     /* s */
    double keep[SHAPES];           /* share of height, and of flow, that stays */
    double flow_to_height[SHAPES]; /* s/m */
    double height_to_flow[SHAPES]; /* m/s */
};

struct liquid {
    struct pair height[SHAPES]; /* at the wall, m */
    struct pair flow[SHAPES];   /* potential at the wall, m^2/s */
    struct vec3 axis, across;   /* the liquid's z and x axes, in the base frame */
};

/* The height at the wall is ring + Re(conj(slope) e^(i phi)) + Re(conj(saddle) e^(2 i phi)), m. */
struct liquid_wall {
    double ring;
    struct pair slope, saddle;
};

void liquid_model_init(struct liquid_model *model, const struct cup *cup);

/* rad/s */
double liquid_frequency(const struct liquid_model *model, int shape);

/* `pitch` scales every frequency and leaves the static response as it is. Keep dt to 5 ms. */
void liquid_stepper_init(struct liquid_stepper *stepper, const struct liquid_model *model,
                         double dt, double pitch);

/* Still liquid in an upright cup. */
struct liquid liquid_at_rest(void);

/* Makes the surface flat, at right angles to the drive's force, as a steady force leaves it. */
void liquid_settle(struct liquid *liquid, const struct liquid_model *model,
                   const struct liquid_drive *drive);

/* Carries the liquid's axes on to the cup's present axis, and gives the motion in those axes. */
struct liquid_drive liquid_feel(struct liquid *liquid, const struct cup_motion *cup);

/*
 * Gives the wave, m, at the instant of `drive`, and advances the liquid one step. The wave is the
 * greatest height around the wall. A drive stands for the step that is centred on it.
 */
double liquid_step(struct liquid *liquid, const struct liquid_model *model,
                   const struct liquid_stepper *stepper, const struct liquid_drive *drive);

/* The same step, giving the whole of the wall and not only its crest. */
struct liquid_wall liquid_advance(struct liquid *liquid, const struct liquid_model *model,
                                  const struct liquid_stepper *stepper,
                                  const struct liquid_drive *drive);

/* The height of the surface's slope at the wall, along the liquid's x and y axes, m. */
struct pair liquid_slope(const struct liquid *liquid, const struct liquid_model *model,
                         const struct liquid_drive *drive);

/* A bound on every later wave, m, if the cup stays upright and still from now on. */
double liquid_envelope(const struct liquid *liquid, const struct liquid_model *model);

/* The greatest height of ring + Re(conj(slope) e^(i phi)) + Re(conj(saddle) e^(2 i phi)). */
double liquid_crest(double ring, struct pair slope, struct pair saddle);
