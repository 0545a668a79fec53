/* One liquid's modes, their free motion, and the wave that their level makes. */
#include "model/slosh/equations.h"

/*
 * Bounds on the factor by which a sloping wall changes a wave. Leaning out, it would run to
 * infinity. Leaning in, it would never let a wave reach the rim.
 */
#define MOST_RUN_UP 4.0
#define MOST_RUN_DOWN 1.1

/*
 * What the shapes that only the accurate model has lose beyond the others, as a damping ratio. Set
 * by Navier-Stokes runs: without it they ring on too long, and pile up on a resonant harmonic.
 */
#define FINE_DAMPING 0.024

struct slosh_mode slosh_mode(const struct slosh_model *model, const struct slosh_state *state,
                             int axis, int n)
{
    const octet *push = model->tables->push[ODD_X + axis];
    const double stiffness = model->stiffness[ODD_X + axis][n];
    /* A mode that no force drives, as in a cone, has no depth to speak of. */
    const double share = -push[PUSH_FORCE][n], least_share = 1e-5 * model->radius;
    struct slosh_mode mode = {.frequency = sqrt(GRAVITY * stiffness),
                              .gain = stiffness * share,
                              .depth = push[PUSH_TURN][n] * share /
                                       (square(share) + square(least_share)),
                              .rest = model->rest[axis]};
    for (int above = n + 1; above < SLOSH_MODES; above++)
        mode.rest -= push[PUSH_FORCE][above];
    if (state) {
        mode.height = state->height[ODD_X + axis][n];
        mode.rate = stiffness * state->flow[ODD_X + axis][n] -
                    model->damping * mode.frequency * mode.height;
    }
    return mode;
}

void slosh_stepper_init(struct slosh_stepper *stepper, const struct slosh_model *model, double dt,
                        double frequency_scale)
{
    *stepper = (struct slosh_stepper){.dt = dt};
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            double frequency = frequency_scale * sqrt(GRAVITY * model->stiffness[symmetry][s]);
            if (frequency == 0)
                continue;
            double damping =
                model->damping + (s < model->tables->counts[0][symmetry] ? 0 : FINE_DAMPING);
            double phase = frequency * dt / 2, fade = exp(-damping * phase);
            stepper->keep[symmetry][s] = fade * cos(phase);
            stepper->flow_to_height[symmetry][s] = fade * sin(phase) * frequency / GRAVITY;
            stepper->height_to_flow[symmetry][s] = -fade * sin(phase) * GRAVITY / frequency;
        }
}

struct slosh_state slosh_settled(const struct slosh_model *model, const struct slosh_drive *drive)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    struct slosh_state state = {0};
    for (int axis = 0; axis < 2; axis++)
        for (int n = 0; n < SLOSH_MODES; n++)
            state.height[ODD_X + axis][n] =
                -model->tables->push[ODD_X + axis][PUSH_FORCE][n] * forcing.slope[axis];
    return state;
}

struct vec3 slosh_slope(const struct slosh_model *model, const struct slosh_state *state,
                        const struct slosh_drive *drive)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    struct vec3 rise = {model->rest[0] * forcing.slope[0], model->rest[1] * forcing.slope[1], 0};
    for (int n = 0; n < SLOSH_MODES; n++)
        rise = vec3_add(rise, (struct vec3){state->height[ODD_X][n], state->height[ODD_Y][n], 0});
    return rise;
}

/* The longer half axis of the ellipse that two like shapes, a quarter turn apart, swing round. */
static double ellipse(double stiffness, double height_a, double flow_a, double height_b,
                      double flow_b)
{
    const double to_height = stiffness * (1 / GRAVITY); /* from a squared flow */
    const double now = square(height_a) + square(height_b),
                 ahead = to_height * (square(flow_a) + square(flow_b));
    const double both = to_height * square(height_a * flow_a + height_b * flow_b);
    return sqrt((now + ahead + sqrt(square(now - ahead) + 4 * both)) / 2);
}

VECTORISED double slosh_envelope(const struct slosh_model *model, const struct slosh_state *state)
{
    const double(*k)[SHAPES_EACH] = model->stiffness;
    const double(*e)[SHAPES_EACH] = state->height, (*p)[SHAPES_EACH] = state->flow;
    double swings[SHAPES_EACH] = {0}, sum = 0;
    if (model->box) { /* they can all meet in a corner */
        for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
            for (int s = 0; s < SHAPES_EACH; s++)
                swings[s] += sqrt(square(e[symmetry][s]) +
                                  k[symmetry][s] * (1 / GRAVITY) * square(p[symmetry][s]));
    } else {
        double twin_e[SHAPES_EACH] = {0}, twin_p[SHAPES_EACH] = {0};
        for (int s = 1; s < SHAPES_EACH; s += 2) { /* every second even shape is a saddle */
            twin_e[s] = e[ODD_BOTH][s / 2];
            twin_p[s] = p[ODD_BOTH][s / 2];
        }
        for (int s = 0; s < SHAPES_EACH; s++)
            swings[s] = ellipse(k[ODD_X][s], e[ODD_X][s], p[ODD_X][s], e[ODD_Y][s], p[ODD_Y][s]) +
                        ellipse(k[EVEN][s], e[EVEN][s], p[EVEN][s], twin_e[s], twin_p[s]);
    }
    for (int s = 0; s < SHAPES_EACH; s++)
        sum += swings[s];
    return slosh_wave_of_level(model, sum);
}

/* A surface that slopes up to this level at the still radius goes on to meet the wall. */
double slosh_wave_of_level(const struct slosh_model *model, double level)
{
    return level / clamp(1 - model->flare * level, 1 / MOST_RUN_UP, MOST_RUN_DOWN);
}

double slosh_level_of_wave(const struct slosh_model *model, double wave)
{
    return wave / clamp(1 + model->flare * wave, 1 / MOST_RUN_DOWN, MOST_RUN_UP);
}

void slosh_rest(const struct slosh_model *model, struct slosh_state *state, double duration,
                double frequency_scale)
{
    struct slosh_stepper stepper;
    slosh_stepper_init(&stepper, model, 2 * duration, frequency_scale);
    slosh_move_freely(&stepper, state);
}

struct slosh_state slosh_fast_part(const struct slosh_state *state)
{
    struct slosh_state part = {0};
    for (int n = 0; n < FAST_SHAPES; n++) {
        OF_SHAPE(part.height, fast_shapes[n]) = OF_SHAPE(state->height, fast_shapes[n]);
        OF_SHAPE(part.flow, fast_shapes[n]) = OF_SHAPE(state->flow, fast_shapes[n]);
    }
    return part;
}
