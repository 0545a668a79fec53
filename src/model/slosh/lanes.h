/* Both models' tables, with the shapes of one symmetry in one vector. For model/slosh only. */
#pragma once

#include <stdatomic.h>

#include "model/slosh/equations.h"

_Static_assert((int)SHAPES_EACH == LANE_COUNT, "a vector holds the shapes of one symmetry");

/* The shapes whose products the own terms keep. The finer ones only receive. */
static const struct shape_id sources[] = {{EVEN, 0},  {EVEN, 1},    {EVEN, 2},  {ODD_X, 0},
                                          {ODD_X, 1}, {ODD_X, 2},   {ODD_Y, 0}, {ODD_Y, 1},
                                          {ODD_Y, 2}, {ODD_BOTH, 0}};

enum { SOURCES = COUNT_OF(sources), WALL_VECTORS = QUARTER_PLACES / LANE_COUNT };

enum link_factor { HEIGHT_TO_HEIGHT, FLOW_TO_HEIGHT, HEIGHT_TO_FLOW, FLOW_TO_FLOW };

enum { BOX_TWISTS = 3 }; /* shapes of ODD_BOTH in the fast model of a box */

struct coupling_lanes {
    lanes height_to_height, flow_to_flow, height_to_flow;
};

/* Each vector runs over the shapes that receive, which are all of one symmetry. */
struct linear_terms {
    struct coupling_lanes couplings[SYMMETRIES][SHAPES_EACH][TURNS]; /* by the shape that gives */
    lanes push[SYMMETRIES][PUSHES];
    int counts[SYMMETRIES]; /* of shapes */
} __attribute__((aligned(64)));

struct own_terms {
    lanes height_by_both[SOURCES][SOURCES];  /* by a height times a flow */
    lanes flow_by_flows[SOURCES][SOURCES];   /* this and the next only where first <= second */
    lanes flow_by_heights[SOURCES][SOURCES]; /* times the axial force, and only by a sloping wall */
    lanes steep_by_height[SYMMETRIES], steep_by_flow[SYMMETRIES]; /* squared, by their squares */
    float flare;                                                  /* 1/m */
} __attribute__((aligned(64)));

struct slosh_lanes {
    struct linear_terms fast, accurate;
    struct own_terms own;
    lanes wall[SYMMETRIES][SHAPES_EACH][WALL_VECTORS];
    lanes rest[2][WALL_VECTORS]; /* what the shapes miss of a unit slope along x and y, m */
};

/* Those of one payload's liquids. */
struct shared_lanes {
    atomic_int users;
    struct slosh_lanes liquids[];
};

/* Points each liquid at its own. They begin with one user. */
struct shared_lanes *shared_lanes_create(struct slosh_model *liquids, int count);

struct shape_lanes {
    lanes height[SYMMETRIES], flow[SYMMETRIES];
};

/* One step of either model. `middle` gets the state half way. Gives own_share() there. */
float slosh_advance(const struct slosh_lanes *tables, bool accurate,
                    const struct slosh_stepper *stepper, struct slosh_state *state,
                    const struct forcing *forcing, struct shape_lanes *middle);

INLINED void lanes_of_state(const struct slosh_state *state, struct shape_lanes *out)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            ((float *)&out->height[symmetry])[s] = flushed(state->height[symmetry][s]);
            ((float *)&out->flow[symmetry])[s] = flushed(state->flow[symmetry][s]);
        }
}

/* What the shapes of one symmetry pass on for a unit of each turn. */
INLINED void find_passed(const struct linear_terms *terms, const struct shape_lanes *at, int from,
                         struct coupling_lanes passed[TURNS])
{
    const float *heights = (const float *)&at->height[from],
                *flows = (const float *)&at->flow[from];
    for (int turn = 0; turn < TURNS; turn++)
        passed[turn] = (struct coupling_lanes){0};
#pragma GCC unroll 1
    for (int s = 0; s < terms->counts[from]; s++)
#pragma GCC unroll 3
        for (int turn = 0; turn < TURNS; turn++) {
            const struct coupling_lanes *by = &terms->couplings[from][s][turn];
            passed[turn].height_to_height += by->height_to_height * heights[s];
            passed[turn].flow_to_flow += by->flow_to_flow * flows[s];
            if (turn != SPIN)
                passed[turn].height_to_flow += by->height_to_flow * heights[s];
        }
}

/*
 * The own terms are the first of a series that diverges for steep waves. They fade out between
 * these two steepnesses, wave number times height; measured waves above them fit best without.
 */
#define FADE_FROM 0.43F
#define FADE_TO 0.64F

/* How much of the own terms acts: from 1 for a gentle wave to 0 for a steep one. */
INLINED float own_share(const struct own_terms *own, const struct shape_lanes *at)
{
    lanes sum = {0};
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        sum += own->steep_by_height[symmetry] * at->height[symmetry] * at->height[symmetry] +
               own->steep_by_flow[symmetry] * at->flow[symmetry] * at->flow[symmetry];
    const float squared = lanes_total(&sum);
    if (squared < FADE_FROM * FADE_FROM)
        return 1;
    return (float)greater((FADE_TO - sqrtf(squared)) / (FADE_TO - FADE_FROM), 0);
}
