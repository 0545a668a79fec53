/* What the fast model, its derivative and the accurate model share. For model/slosh only. */
#pragma once

#include "model/slosh/accurate.h"
#include "model/slosh/surface.h"

#define INLINED __attribute__((always_inline)) static inline

/* Also compiles a function for the processors that have 256-bit vectors. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define WIDE_VECTORS __attribute__((target_clones("fma", "default")))
#else
#define WIDE_VECTORS
#endif

enum { LANE_COUNT = 8 };

typedef float lanes
    __attribute__((vector_size(LANE_COUNT * sizeof(float)), aligned(sizeof(float)), may_alias));

#define LANES_AT(floats) (*(const lanes *)(floats))

INLINED float lanes_total(const lanes *a)
{
    return (((*a)[0] + (*a)[4]) + ((*a)[2] + (*a)[6])) +
           (((*a)[1] + (*a)[5]) + ((*a)[3] + (*a)[7]));
}

/* Products of smaller numbers would be denormal, and a hundred times slower. */
INLINED float flushed(double value)
{
    const float negligible = 1e-11F, rounded = (float)value;
    return fabsf(rounded) < negligible ? 0 : rounded;
}

/* Keeps the static part finite in free fall, far outside the model's range, m/s^2. */
#define FORCE_FLOOR (0.1 * GRAVITY)

/* The inputs of a symmetry other than EVEN, whose own are the squares of the three turns. */
enum { PUSH_FORCE, PUSH_TURN, PUSH_OTHER_TURNS };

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

/* The fast model's shapes among the accurate one's, and the part of the wall that each adds to. */
#define EACH_MODE(ROW) ROW(0), ROW(1), ROW(2), ROW(3), ROW(4)
#define X_MODE(n) [FAST_X + (n)] = {{ODD_X, n}, PART_X}
#define Y_MODE(n) [FAST_Y + (n)] = {{ODD_Y, n}, PART_Y}
static const struct fast_shape {
    struct shape_id shape;
    int part;
} fast_shapes[FAST_SHAPES] = {
    EACH_MODE(X_MODE), EACH_MODE(Y_MODE), [RING] = {{EVEN, 0}, PART_RING},
    [SADDLE] = {{EVEN, 1}, PART_SADDLE}, [TWIST] = {{ODD_BOTH, 0}, PART_TWIST}};

/* The entry for one shape in an array over all of them. */
#define OF_SHAPE(array, which) (array)[(which).symmetry][(which).index]
#define OF_FAST(array, n) OF_SHAPE(array, fast_shapes[n].shape)

/* The pairs that a turn couples. Spin also couples unlike modes of a box, but only weakly. */
#define BOTH_WAYS(turn, a, b)                                                                      \
    {turn, a, b},                                                                                  \
    {                                                                                              \
        turn, b, a                                                                                 \
    }
#define MODE_PAIRS(n)                                                                              \
    BOTH_WAYS(TILT_X, FAST_X + (n), RING), BOTH_WAYS(TILT_X, FAST_X + (n), SADDLE),                \
        BOTH_WAYS(TILT_X, FAST_Y + (n), TWIST), BOTH_WAYS(TILT_Y, FAST_Y + (n), RING),             \
        BOTH_WAYS(TILT_Y, FAST_Y + (n), SADDLE), BOTH_WAYS(TILT_Y, FAST_X + (n), TWIST),           \
        BOTH_WAYS(SPIN, FAST_X + (n), FAST_Y + (n))
static const struct fast_pair {
    enum turn turn;
    int to, from;
} fast_pairs[FAST_COUPLINGS] = {EACH_MODE(MODE_PAIRS), BOTH_WAYS(SPIN, RING, TWIST),
                                BOTH_WAYS(SPIN, SADDLE, TWIST)};

/* The four places that mirror one in the first quarter: place / QUARTER_PLACES has these bits. */
enum { MIRROR_X = 1, MIRROR_Y = 2 };

static inline float mirror_sign(enum symmetry symmetry, int mirrors)
{
    return __builtin_parity(symmetry & mirrors) ? -1 : 1;
}

/* The highest of the four mirrored levels, given the level of each symmetry at the first. */
INLINED float highest_mirror(float even, float odd_x, float odd_y, float odd_both)
{
    float same = even + odd_both + fabsf(odd_x + odd_y);
    float opposite = even - odd_both + fabsf(odd_x - odd_y);
    return greaterf(same, opposite);
}

INLINED float highest_of_quarter(const float levels[QUARTER_PLACES])
{
    float highest[4];
    for (int i = 0; i < 4; i++)
        highest[i] =
            greaterf(greaterf(levels[i], levels[i + 4]), greaterf(levels[i + 8], levels[i + 12]));
    return greaterf(greaterf(highest[0], highest[1]), greaterf(highest[2], highest[3]));
}

/* Solves for the modes of a vessel at this fill; leaves `vessel`, `at` and `tables.lanes` zero. */
void slosh_model_init(struct slosh_model *model, const struct vessel *vessel, double fill);

/* Outside its range the model may grow without bound. This scales a state back to a huge one. */
void slosh_keep_finite(const struct slosh_model *model, struct slosh_state *state);

/* Half of the stepper's step, for every shape. */
INLINED void slosh_move_freely(const struct slosh_stepper *restrict stepper,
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
