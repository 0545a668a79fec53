/*
 * The waves of one liquid: a modal expansion of potential flow in a vessel that moves and turns.
 *
 * The fast model steers searches: five sloshing modes along each of x and y, and a few shapes that
 * fast turning stirs up. The accurate one gives every wave that is reported, and accepts every
 * plan: it adds more shapes, and the wave's own nonlinear terms. Either can carry on from the
 * other's state. Everything is in the cup frame's axes.
 */
#pragma once

#include "model/vessel.h"

/*
 * Every vessel has two mirror planes, so each shape of the surface is even or odd in x and in y.
 * The symmetries are numbered so that a product's is the exclusive or of its factors'.
 */
enum symmetry { EVEN, ODD_X, ODD_Y, ODD_BOTH, SYMMETRIES };

enum {
    SHAPES_EACH = 8, /* of each symmetry in the accurate model: one vector of floats */
    SLOSH_MODES = 5, /* the first of ODD_X and of ODD_Y, which a sideways force drives */
    FAST_SHAPES = 2 * SLOSH_MODES + 3,
    QUARTER_PLACES = 16,
    SLOSH_PLACES = 4 * QUARTER_PLACES, /* round the wall, where its level is taken */
};

struct shape_id {
    enum symmetry symmetry;
    int index;
};

/* Below this force along the cup's axis, in g, the model no longer holds. */
#define SLOSH_LEAST_FORCE 0.3

/* What an IMU at the cup frame's origin would read, and all that any liquid feels. */
struct slosh_drive {
    struct vec3 force;     /* specific force, m/s^2 */
    struct vec3 spin;      /* rad/s */
    struct vec3 spin_rate; /* rad/s^2 */
};

#define SLOSH_STILL ((struct slosh_drive){.force.z = GRAVITY})

static inline struct slosh_drive slosh_drive_of(const struct body_motion *cup)
{
    return (struct slosh_drive){mat3_unapply(cup->pose.rotation, specific_force(cup->accel)),
                                mat3_unapply(cup->pose.rotation, cup->spin),
                                mat3_unapply(cup->pose.rotation, cup->spin_rate)};
}

/* The specific force at a point of the cup frame, m/s^2. */
static inline struct vec3 slosh_force_at(const struct slosh_drive *drive, struct vec3 point)
{
    struct vec3 swing = vec3_add(vec3_cross(drive->spin_rate, point),
                                 vec3_cross(drive->spin, vec3_cross(drive->spin, point)));
    return vec3_add(drive->force, swing);
}

/* All zero is still liquid in an upright vessel. Read it through the functions below. */
struct slosh_state {
    double height[SYMMETRIES][SHAPES_EACH]; /* of each shape at the wall, m */
    double flow[SYMMETRIES][SHAPES_EACH];   /* its velocity potential there, m^2/s */
};

/* One liquid: a vessel at one fill. */
struct slosh_model {
    int vessel;       /* its index in the payload */
    struct vec3 at;   /* the centre of its still surface in the cup frame, m */
    double fill;      /* m */
    double freeboard; /* a wave this high is a spill, m */
    double radius;    /* from `at` to the furthest wall, m */
    double range;     /* the highest wave that the model covers, m */
    double damping;   /* ratio */
    double flare;     /* the wall's outward slope over the radius, 1/m */
    double rest[2];   /* what the modes miss at the wall of a unit slope along x and y, m */
    bool box;
    /* k: the squared frequency per unit of felt gravity, 1/m. Zero where there is no shape. */
    double stiffness[SYMMETRIES][SHAPES_EACH];
    struct slosh_tables *tables; /* on the heap, and shared by copies */
};

/* Solves for the modes of a vessel at this fill. The tables begin with one user. */
struct slosh_model slosh_model_of(const struct vessel *vessel, double fill);

/*
 * A sloshing mode along x or y, for linear designs. Its height b at the wall obeys
 *
 *     b'' + 2 damping frequency b' + frequency^2 b = -gain f
 *
 * with f the specific force along that axis, `depth` below the model's `at`.
 */
struct slosh_mode {
    double frequency; /* rad/s */
    double gain;      /* wave acceleration per unit of specific force */
    double depth;     /* m */
    double rest;      /* the modes above this one add -rest f / g at the wall, m */
    double height;    /* b in the given state, m */
    double rate;      /* b', m/s */
};

/* `axis` is 0 for x and 1 for y; `n` is below SLOSH_MODES, 0 the lowest. `state` may be NULL. */
struct slosh_mode slosh_mode(const struct slosh_model *model, const struct slosh_state *state,
                             int axis, int n);

/* The exact free motion of each shape over half of one step. */
struct slosh_stepper {
    double dt;                                      /* s */
    double keep[SYMMETRIES][SHAPES_EACH];           /* share of height, and of flow, that stays */
    double flow_to_height[SYMMETRIES][SHAPES_EACH]; /* s/m */
    double height_to_flow[SYMMETRIES][SHAPES_EACH]; /* m/s */
};

/* `frequency_scale` multiplies every frequency, and leaves the static response as it is. */
void slosh_stepper_init(struct slosh_stepper *stepper, const struct slosh_model *model, double dt,
                        double frequency_scale);

/* Free motion in a still, upright vessel for any time, even backwards, in one exact step. */
void slosh_rest(const struct slosh_model *model, struct slosh_state *state, double duration,
                double frequency_scale);

/*
 * One step, which gives the wave, m. That and the drive are those of the step's middle. Outside the
 * model's range the waves mean nothing, but they stay finite.
 */
double slosh_wave(const struct slosh_model *model, bool accurate,
                  const struct slosh_stepper *stepper, struct slosh_state *state,
                  const struct slosh_drive *drive);

/* For pictures: how far the surface rises at the wall along x and y, m. */
struct vec3 slosh_slope(const struct slosh_model *model, const struct slosh_state *state,
                        const struct slosh_drive *drive);

/* The wave that a level makes, which is higher on a wall that slopes out; and the inverse, m. */
double slosh_wave_of_level(const struct slosh_model *model, double level);
double slosh_level_of_wave(const struct slosh_model *model, double wave);

/* A flat surface at right angles to the drive's force, as a steady force leaves it. */
struct slosh_state slosh_settled(const struct slosh_model *model, const struct slosh_drive *drive);

/* A bound on every later wave, if the vessel stays upright and still from now on, m. */
double slosh_envelope(const struct slosh_model *model, const struct slosh_state *state);

/* Only the shapes that the fast model has. */
struct slosh_state slosh_fast_part(const struct slosh_state *state);
