/*
 * The waves of one liquid: a modal expansion of potential flow in a vessel that moves and turns.
 *
 * This is the fast model, which steers the search: five sloshing modes along each of
 * x and y, and three shapes that fast turning stirs up. model/slosh/accurate.h adds more shapes
 * and the wave's own nonlinear terms, on the same state. Everything is in the cup frame's axes.
 */
#pragma once

#include "model/slosh/tables.h"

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

/* One liquid: a vessel at one fill. Plain data. */
struct slosh_model {
    int vessel;       /* its index in the payload */
    struct vec3 at;   /* the centre of its still surface in the cup frame, m */
    double fill;      /* m */
    double freeboard; /* a wave this high is a spill, m */
    double radius;    /* from `at` to the furthest wall, m */
    double range;     /* the highest wave that the model covers, m */
    double damping;   /* ratio */
    struct slosh_tables tables;
};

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

/* The level round the wall, as five parts: each place's level is a weighted sum of them, m. */
struct slosh_wall {
    double parts[SLOSH_WALL_PARTS];
};

/* Advances by one step. The drive, and the wall that comes back, are those of the step's middle. */
struct slosh_wall slosh_step(const struct slosh_model *model, const struct slosh_stepper *stepper,
                             struct slosh_state *state, const struct slosh_drive *drive);

/* The same step, giving only the wave, m. Out of the model's range it keeps the state finite. */
double slosh_wave(const struct slosh_model *model, const struct slosh_stepper *stepper,
                  struct slosh_state *state, const struct slosh_drive *drive);

/* The wall as it stands, under this drive. */
struct slosh_wall slosh_wall_now(const struct slosh_model *model, const struct slosh_state *state,
                                 const struct slosh_drive *drive);

/* The highest level round the wall, m. `place`, unless NULL, gets where: below SLOSH_PLACES. */
double slosh_crest(const struct slosh_model *model, const struct slosh_wall *wall, int *place);

/* The weight of each part in the level at one place. */
struct slosh_wall slosh_place_weights(const struct slosh_model *model, int place);

/* The wave that a level makes, which is higher on a wall that slopes out; and the inverse, m. */
double slosh_wave_of_level(const struct slosh_model *model, double level);
double slosh_level_of_wave(const struct slosh_model *model, double wave);

/* A flat surface at right angles to the drive's force, as a steady force leaves it. */
struct slosh_state slosh_settled(const struct slosh_model *model, const struct slosh_drive *drive);

/* A bound on every later wave, if the vessel stays upright and still from now on, m. */
double slosh_envelope(const struct slosh_model *model, const struct slosh_state *state);

/* Only the shapes that the fast model has. */
struct slosh_state slosh_fast_part(const struct slosh_state *state);
