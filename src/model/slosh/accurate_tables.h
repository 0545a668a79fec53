/* The accurate model's tables. For model/slosh only. */
#pragma once

#include <stdatomic.h>

#include "model/slosh/equations.h"

_Static_assert((int)SHAPES_EACH == LANE_COUNT, "a vector holds the shapes of one symmetry");

/* The shapes whose products the own terms keep. The finer ones only receive. */
static const struct shape_id sources[] = {{EVEN, 0},  {EVEN, 1},    {EVEN, 2},  {ODD_X, 0},
                                          {ODD_X, 1}, {ODD_X, 2},   {ODD_Y, 0}, {ODD_Y, 1},
                                          {ODD_Y, 2}, {ODD_BOTH, 0}};

enum { SOURCES = COUNT_OF(sources), WALL_VECTORS = QUARTER_PLACES / LANE_COUNT };

struct coupling_lanes {
    lanes height_to_height, flow_to_flow, height_to_flow;
};

/* Each vector runs over the shapes that receive, which are all of one symmetry. */
struct accurate_liquid {
    struct coupling_lanes couplings[SYMMETRIES][SHAPES_EACH][TURNS]; /* by the shape that gives */
    lanes push[SYMMETRIES][PUSHES];
    lanes height_by_both[SOURCES][SOURCES]; /* by a height times a flow */
    lanes flow_by_flows[SOURCES][SOURCES];
    lanes flow_by_heights[SOURCES][SOURCES]; /* times the axial force, and only by a sloping wall */
    lanes steep_by_height[SYMMETRIES], steep_by_flow[SYMMETRIES]; /* squared, by their squares */
    lanes wall[SYMMETRIES][SHAPES_EACH][WALL_VECTORS];
    lanes rest[2][WALL_VECTORS]; /* what the shapes miss of a unit slope along x and y, m */
    float flare;                 /* 1/m */
    int counts[SYMMETRIES];      /* of shapes */
} __attribute__((aligned(64)));

struct accurate_model {
    atomic_int users;
    struct accurate_liquid liquids[];
};

struct shape_lanes {
    lanes height[SYMMETRIES], flow[SYMMETRIES];
};

/* One step. `middle` gets the state half way. Gives the share of the own terms that acted. */
float accurate_advance(const struct accurate_liquid *liquid, const struct slosh_stepper *stepper,
                       struct slosh_state *state, const struct forcing *forcing,
                       struct shape_lanes *middle);

/* With one user. */
struct accurate_model *accurate_model_of(const struct slosh_model *liquids, int count);
