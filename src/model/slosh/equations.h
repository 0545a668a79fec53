/* The constant tables of a liquid's equations, and what its steps share. For model/ only. */
#pragma once

#include <stdatomic.h>

#include "math/simd.h"
#include "model/slosh/slosh.h"

_Static_assert((int)SHAPES_EACH == OCTET, "a vector holds the shapes of one symmetry");

/* Tilting towards x, tilting towards y, and spinning. Turn `a` has the symmetry a + 1. */
enum turn { TILT_X, TILT_Y, SPIN, TURNS };

/* Products of smaller numbers would be denormal, and a hundred times slower. */
static inline float flushed(double value)
{
    const float negligible = 1e-11F, rounded = (float)value;
    return fabsf(rounded) < negligible ? 0 : rounded;
}

/* Keeps the static part finite in free fall, far outside the model's range, m/s^2. */
#define FORCE_FLOOR (0.1 * GRAVITY)

/* The inputs of a symmetry other than EVEN, whose own are the squares of the three turns. */
enum { PUSH_FORCE, PUSH_TURN, PUSH_OTHER_TURNS, PUSHES };

/* A drive, in the terms of one liquid's equations. */
struct forcing {
    double turn[TURNS];  /* rad/s */
    double lever[TURNS]; /* how fast the force along the axis falls with x and y, 1/s^2 */
    double axial;        /* the force along the axis, m/s^2 */
    double slope[2];     /* at which a steady force like this would leave the surface */
    double push[SYMMETRIES][PUSHES];
};

static inline struct forcing forcing_of(const struct slosh_drive *drive, struct vec3 at)
{
    struct vec3 force = slosh_force_at(drive, at), rate = drive->spin_rate;
    double x = drive->spin.y, y = -drive->spin.x, z = drive->spin.z;
    double per_axial = -1 / greater(force.z, FORCE_FLOOR);
    return (struct forcing){.turn = {x, y, z},
                            .lever = {rate.y - z * y, z * x - rate.x},
                            .axial = force.z,
                            .slope = {force.x * per_axial, force.y * per_axial},
                            .push = {[EVEN] = {x * x, y * y, z * z},
                                     [ODD_X] = {force.x, rate.y, y * z},
                                     [ODD_Y] = {force.y, -rate.x, z * x},
                                     [ODD_BOTH] = {0, rate.z, x * y}}};
}

/* The entry for one shape in an array over all of them. */
#define OF_SHAPE(array, which) (array)[(which).symmetry][(which).index]

/*
 * In a round vessel the last three go as 1, cos 2 phi and sin 2 phi. In a box they are one whole
 * wave along x, one along y, and half a wave along both.
 */
static const struct shape_id fast_shapes[FAST_SHAPES] = {
    {ODD_X, 0}, {ODD_X, 1}, {ODD_X, 2}, {ODD_X, 3}, {ODD_X, 4}, {ODD_Y, 0},   {ODD_Y, 1},
    {ODD_Y, 2}, {ODD_Y, 3}, {ODD_Y, 4}, {EVEN, 0},  {EVEN, 1},  {ODD_BOTH, 0}};

/* The shapes whose products the own terms keep. The finer ones only receive. */
static const struct shape_id sources[] = {{EVEN, 0},  {EVEN, 1},    {EVEN, 2},  {ODD_X, 0},
                                          {ODD_X, 1}, {ODD_X, 2},   {ODD_Y, 0}, {ODD_Y, 1},
                                          {ODD_Y, 2}, {ODD_BOTH, 0}};

enum { SOURCES = COUNT_OF(sources) };

/* What a unit of turn passes from one shape to others; the last is by the turn's acceleration. */
struct coupling {
    octet height_to_height, flow_to_flow, height_to_flow;
};

/* Each vector runs over the shapes that receive, which are all of one symmetry. */
struct slosh_tables {
    _Alignas(64) struct coupling couplings[SYMMETRIES][SHAPES_EACH][TURNS]; /* by the giver */
    octet push[SYMMETRIES][PUSHES];
    /* The wave's own terms: */
    octet height_by_both[SOURCES][SOURCES];  /* by a height times a flow */
    octet flow_by_flows[SOURCES][SOURCES];   /* this and the next only where first <= second */
    octet flow_by_heights[SOURCES][SOURCES]; /* times the axial force, and only by a sloping wall */
    octet steep_by_height[SYMMETRIES], steep_by_flow[SYMMETRIES]; /* squared, by their squares */
    /* At the places of the wall where x and y are positive: */
    float wall[SYMMETRIES][SHAPES_EACH][QUARTER_PLACES];
    float rest[2][QUARTER_PLACES]; /* what the shapes miss of a unit slope along x and y, m */
    /* For the fast model, and then the accurate one: */
    octet has[2][SYMMETRIES]; /* 1 for each of its shapes, and 0 for the others */
    int counts[2][SYMMETRIES];
    atomic_int users;
};

struct shape_lanes {
    octet height[SYMMETRIES], flow[SYMMETRIES];
};

/* One step of either model. `middle` gets the state half way. Gives own_share() there. */
float slosh_advance(const struct slosh_model *model, bool accurate,
                    const struct slosh_stepper *stepper, struct slosh_state *state,
                    const struct forcing *forcing, struct shape_lanes *middle);

/* Where the level round the wall is highest: below SLOSH_PLACES. */
int slosh_crest_place(const struct slosh_tables *tables, const struct forcing *forcing,
                      const struct slosh_state *state);

/* A place beyond the first quarter mirrors one in it: bit 0 of its quarter in x, and bit 1 in y. */
static inline float mirror_sign(enum symmetry symmetry, int place)
{
    return __builtin_parity(symmetry & place / QUARTER_PLACES) ? -1 : 1;
}

/* The level at a place of the wall for a unit height of one shape. */
static inline float wall_weight(const struct slosh_tables *tables, struct shape_id shape, int place)
{
    return mirror_sign(shape.symmetry, place) *
           OF_SHAPE(tables->wall, shape)[place % QUARTER_PLACES];
}

/* Half of the stepper's step, for every shape. */
static inline void slosh_move_freely(const struct slosh_stepper *restrict stepper,
                                     struct slosh_state *restrict state)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            double height = state->height[symmetry][s], flow = state->flow[symmetry][s];
            double keep = stepper->keep[symmetry][s];
            state->height[symmetry][s] =
                keep * height + stepper->flow_to_height[symmetry][s] * flow;
            state->flow[symmetry][s] = keep * flow + stepper->height_to_flow[symmetry][s] * height;
        }
}

static inline void lanes_of_state(const struct slosh_state *state, struct shape_lanes *out)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            ((float *)&out->height[symmetry])[s] = flushed(state->height[symmetry][s]);
            ((float *)&out->flow[symmetry])[s] = flushed(state->flow[symmetry][s]);
        }
}

/* What the shapes of one symmetry pass on for a unit of each turn. */
static inline void find_passed(const struct slosh_tables *tables, bool accurate,
                               const struct shape_lanes *at, int from,
                               struct coupling passed[TURNS])
{
    const float *heights = (const float *)&at->height[from],
                *flows = (const float *)&at->flow[from];
    for (int turn = 0; turn < TURNS; turn++)
        passed[turn] = (struct coupling){0};
#pragma GCC unroll 1
    for (int s = 0; s < tables->counts[accurate][from]; s++)
#pragma GCC unroll 3
        for (int turn = 0; turn < TURNS; turn++) {
            const struct coupling *by = &tables->couplings[from][s][turn];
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
static inline float own_share(const struct slosh_tables *tables, const struct shape_lanes *at)
{
    octet sum = {0};
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        sum += tables->steep_by_height[symmetry] * at->height[symmetry] * at->height[symmetry] +
               tables->steep_by_flow[symmetry] * at->flow[symmetry] * at->flow[symmetry];
    const float squared = octet_total(&sum);
    if (squared < FADE_FROM * FADE_FROM)
        return 1;
    return (float)greater((FADE_TO - sqrtf(squared)) / (FADE_TO - FADE_FROM), 0);
}
