/*
 * The shapes of the surface, and the constant tables of their equations. For model/ only.
 *
 * Every vessel has two mirror planes, so each shape is even or odd in x and in y. That sorts them
 * into four symmetries, numbered so that a product's is the exclusive or of its factors'.
 */
#pragma once

#include "model/vessel.h"

enum symmetry { EVEN, ODD_X, ODD_Y, ODD_BOTH, SYMMETRIES };

/* Tilting towards x, tilting towards y, and spinning. Turn `a` has the symmetry a + 1. */
enum turn { TILT_X, TILT_Y, SPIN, TURNS };

enum {
    SHAPES_EACH = 8, /* of each symmetry in the accurate model: one vector of floats */
    SLOSH_MODES = 5, /* the first of ODD_X and of ODD_Y, which a sideways force drives */
    PUSHES = 3,      /* inputs that drive the shapes of one symmetry: see struct forcing */
    QUARTER_PLACES = 16,
    SLOSH_PLACES = 4 * QUARTER_PLACES, /* round the wall, where its level is taken */
};

/*
 * The fast model's shapes. In a round vessel the last three go as 1, cos 2 phi and sin 2 phi. In a
 * box they are one whole wave along x, one along y, and half a wave along both.
 */
enum { FAST_X = 0, FAST_Y = SLOSH_MODES, RING = 2 * SLOSH_MODES, SADDLE, TWIST, FAST_SHAPES };

/* Of its level at the wall. PART_X and PART_Y each sum five modes, and the static rest. */
enum { PART_RING, PART_X, PART_Y, PART_SADDLE, PART_TWIST, SLOSH_WALL_PARTS };

enum { FAST_COUPLINGS = 14 * SLOSH_MODES + 4, ROUND_TERMS = 12 };

struct shape_id {
    enum symmetry symmetry;
    int index;
};

/* What a unit of turn passes from one shape to another; the last is by the turn's acceleration. */
struct slosh_coupling {
    float height_to_height, flow_to_flow, height_to_flow;
};

/* All that is needed to sample the shapes again. Radial functions are Zernike coefficients. */
struct modal_basis {
    bool box;
    double half[2]; /* of the surface along x and y, m */
    double fill;    /* m */
    /* k: the squared frequency per unit of felt gravity, 1/m. Zero where there is no shape. */
    double stiffness[SYMMETRIES][SHAPES_EACH];
    float radial[SYMMETRIES][SHAPES_EACH][ROUND_TERMS];
    float tilt_potential[ROUND_TERMS]; /* m^2 */
};

struct slosh_tables {
    struct modal_basis basis;
    const struct slosh_lanes *lanes; /* the larger tables, which the payload keeps */
    struct slosh_coupling couplings[FAST_COUPLINGS];
    float push[FAST_SHAPES][PUSHES];
    float wall[SLOSH_WALL_PARTS][QUARTER_PLACES]; /* each part's weight, where x and y are >= 0 */
    double rest[2]; /* the modes left out add -rest side / axial to PART_X and PART_Y, m */
    double flare;   /* the wall's outward slope over the radius, 1/m */
};
