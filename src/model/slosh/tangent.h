/*
 * One liquid as an optimiser sees it, in either model: the wall's level as a few parts, and their
 * derivatives by forward-mode differentiation. The values are the model's own. The derivatives keep
 * only the strongest links between shapes, which is good enough to steer by.
 */
#pragma once

#include "math/simd.h"
#include "model/slosh/slosh.h"

enum {
    SLOSH_DRIVES = 9, /* the numbers of a struct slosh_drive, in its order */
    MAX_SHAPES = SYMMETRIES * SHAPES_EACH,
    MAX_WALL_PARTS = MAX_SHAPES, /* a round vessel has 5 or 7, and a box one for each shape */
    MAX_COORDINATES = 2 * MAX_SHAPES,
};

/*
 * A link is how one shape's change alters another's rates. Each of its four factors is linear in
 * one turn, and in the heights or flows of the own terms' sources that have the link's symmetry.
 */
enum link_factor { HEIGHT_TO_HEIGHT, FLOW_TO_HEIGHT, HEIGHT_TO_FLOW, FLOW_TO_FLOW, LINK_FACTORS };
enum {
    MAX_LINKS = 192,
    LINK_SLOTS = MAX_LINKS + SYMMETRIES * OCTET,
    LINK_INPUTS = 4, /* the turn, and up to three sources */
    LINK_TERMS = LINK_FACTORS * LINK_INPUTS,
};

struct slosh_view {
    int part_count;
    int coordinate_count;                        /* each shape's height, then each one's flow */
    unsigned char part_of[MAX_COORDINATES];      /* to which a coordinate's shape adds */
    float weights[SLOSH_PLACES][MAX_WALL_PARTS]; /* a place's level sums the parts times these */
    const struct slosh_model *model;
    /* For model/slosh only: */
    bool accurate;
    struct shape_id shapes[MAX_SHAPES];
    int first_link[MAX_SHAPES + 1]; /* by the shape that receives */
    struct {
        unsigned char from, slot;
    } links[MAX_LINKS];
    int first_slot[SYMMETRIES + 1]; /* by the product of a link's symmetries, in whole vectors */
    float link_terms[LINK_TERMS][LINK_SLOTS];
};

void slosh_view_init(struct slosh_view *view, const struct slosh_model *model, bool accurate);

/* The level that makes this small wave, which differs on a sloping wall, m. */
double slosh_view_level(const struct slosh_view *view, double wave);

/* Each array has rows of `stride` floats, with a column for each unknown, in whole octets. */
struct slosh_tangent {
    int stride;
    int count;          /* columns to advance; those from here on have had no effect yet */
    int first_driven;   /* columns before this no longer change the drive, and are not read in it */
    const float *drive; /* in: SLOSH_DRIVES rows */
    float *state;       /* carried from step to step, zero at first: coordinate_count rows */
    float *parts;       /* out: part_count rows, each of only `count` floats */
};

/* Advances the liquid by one step, and gives the wall's parts at the step's middle, m. */
void slosh_view_step(const struct slosh_view *view, const struct slosh_stepper *stepper,
                     struct slosh_state *state, const struct slosh_drive *drive, double *parts);

/* Advances the derivatives over the step that begins with `state`. */
void slosh_tangent_step(const struct slosh_view *view, const struct slosh_stepper *stepper,
                        const struct slosh_state *state, const struct slosh_drive *drive,
                        const struct slosh_tangent *tangent);

/* After the last step: makes `tangent->state` the derivative of slosh_coordinates(). */
void slosh_tangent_finish(const struct slosh_view *view, const struct slosh_stepper *stepper,
                          const struct slosh_tangent *tangent);

void slosh_coordinates(const struct slosh_view *view, const struct slosh_state *state,
                       double *coordinates);

/*
 * Free, linear motion in a still and upright vessel. At the time n dt, for n below `count`,
 * coordinate i adds weights[i x count + n] of itself to its part.
 */
void slosh_ringing(const struct slosh_view *view, double dt, double frequency_scale, int count,
                   float *weights);
