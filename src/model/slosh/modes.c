/* Sets up one liquid's fast model, and tells of its modes. */
#include "model/slosh/lanes.h"

#define FLARE_SPAN                                                                                 \
    0.002 /* above the surface, over which the wall's slope is taken: a small wave, m */

/*
 * What the shapes that only the accurate model has lose beyond the others, as a damping ratio. Set
 * by Navier-Stokes runs: without it they ring on too long, and pile up on a resonant harmonic.
 */
#define FINE_DAMPING 0.024

/* Mikishev and Dorozhkin's fit for a smooth cylinder, here of the same area and volume. */
static double damping_ratio(const struct vessel *vessel, double fill)
{
    double area = vessel_is_box(vessel) ? vessel->length * vessel->width
                                        : M_PI * square(vessel_radius(vessel, fill));
    double radius = sqrt(area / M_PI), depth = vessel_volume(vessel, fill) / (area * radius);
    double k = 1.8412 * depth;
    double reynolds = sqrt(GRAVITY * pow(radius, 3)) * vessel->density / vessel->viscosity;
    return 0.79 / sqrt(reynolds) * (1 + 0.318 / sinh(k) * (1 + (1 - depth) / cosh(k)));
}

static void project(struct slosh_tables *tables)
{
    struct surface surface;
    surface_sample(&tables->basis, &surface);
    for (int i = 0; i < FAST_COUPLINGS; i++) {
        struct fast_pair pair = fast_pairs[i];
        tables->couplings[i] = surface_coupling(&surface, pair.turn, fast_shapes[pair.to].shape,
                                                fast_shapes[pair.from].shape, 0);
    }
    /* Downwards, so that a part's weights are those of its lowest mode. */
    for (int n = FAST_SHAPES - 1; n >= 0; n--) {
        surface_push(&surface, fast_shapes[n].shape, tables->push[n]);
        for (int place = 0; place < QUARTER_PLACES; place++)
            tables->wall[fast_shapes[n].part][place] = OF_FAST(surface.wall, n)[place];
    }
    for (int axis = 0; axis < 2; axis++) {
        tables->rest[axis] = tables->basis.half[axis];
        for (int n = 0; n < SLOSH_MODES; n++)
            tables->rest[axis] += tables->push[axis * SLOSH_MODES + n][PUSH_FORCE];
    }
}

void slosh_model_init(struct slosh_model *model, const struct vessel *vessel, double fill)
{
    const double radius = vessel_radius(vessel, fill);
    *model = (struct slosh_model){.fill = fill,
                                  .freeboard = vessel->height - fill,
                                  .radius = radius,
                                  .damping = damping_ratio(vessel, fill)};
    struct modal_basis *basis = &model->tables.basis;
    if (vessel_is_box(vessel))
        box_solve(basis, vessel, fill);
    else
        round_solve(basis, vessel, fill);
    /* A higher wave may break, or lay the bottom bare. */
    model->range = lesser(lesser(basis->half[0], basis->half[1]), fill);
    double span = lesser(FLARE_SPAN, model->freeboard);
    model->tables.flare = (vessel_radius(vessel, fill + span) / radius - 1) / span;
    project(&model->tables);
}

struct slosh_mode slosh_mode(const struct slosh_model *model, const struct slosh_state *state,
                             int axis, int n)
{
    const float(*push)[PUSHES] = &model->tables.push[axis * SLOSH_MODES];
    const double stiffness = model->tables.basis.stiffness[ODD_X + axis][n];
    /* A mode that no force drives, as in a cone, has no depth to speak of. */
    const double share = -push[n][PUSH_FORCE], least_share = 1e-5 * model->radius;
    struct slosh_mode mode = {.frequency = sqrt(GRAVITY * stiffness),
                              .gain = stiffness * share,
                              .depth = push[n][PUSH_TURN] * share /
                                       (square(share) + square(least_share)),
                              .rest = model->tables.rest[axis]};
    for (int above = n + 1; above < SLOSH_MODES; above++)
        mode.rest -= push[above][PUSH_FORCE];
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
            double frequency =
                frequency_scale * sqrt(GRAVITY * model->tables.basis.stiffness[symmetry][s]);
            if (frequency == 0)
                continue;
            double damping = model->damping +
                             (s < model->tables.lanes->fast.counts[symmetry] ? 0 : FINE_DAMPING);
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
    for (int n = 0; n < 2 * SLOSH_MODES; n++)
        OF_FAST(state.height, n) =
            -model->tables.push[n][PUSH_FORCE] * forcing.slope[n / SLOSH_MODES];
    return state;
}

/* Two shapes of one frequency, a quarter turn apart, swing round an ellipse: its longer half axis.
 */
INLINED double ellipse(double stiffness, double height_a, double flow_a, double height_b,
                       double flow_b)
{
    const double to_height = stiffness * (1 / GRAVITY); /* from a squared flow */
    const double now = square(height_a) + square(height_b),
                 ahead = to_height * (square(flow_a) + square(flow_b));
    const double both = to_height * square(height_a * flow_a + height_b * flow_b);
    return sqrt((now + ahead + sqrt(square(now - ahead) + 4 * both)) / 2);
}

WIDE_VECTORS double slosh_envelope(const struct slosh_model *model, const struct slosh_state *state)
{
    const double(*k)[SHAPES_EACH] = model->tables.basis.stiffness;
    const double(*e)[SHAPES_EACH] = state->height, (*p)[SHAPES_EACH] = state->flow;
    double swings[SHAPES_EACH] = {0}, sum = 0;
    if (model->tables.basis.box) { /* they can all meet in a corner */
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

void slosh_keep_finite(const struct slosh_model *model, struct slosh_state *state)
{
    const double huge = 100 * model->radius;
    double sum = 0;
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++)
            sum += fabs(state->height[symmetry][s]) + fabs(state->flow[symmetry][s]);
    for (int symmetry = 0; symmetry < SYMMETRIES && sum > huge; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            state->height[symmetry][s] *= huge / sum;
            state->flow[symmetry][s] *= huge / sum;
        }
}
