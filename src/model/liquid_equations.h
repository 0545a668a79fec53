/*
 * One step of the liquid's equations, for any set of shapes. For model/liquid* only. All of it is
 * inlined, so that each setting gets loops of fixed length; the standard one runs in the tick.
 */
#pragma once

#include "model/liquid_shapes.h"

#define INLINED __attribute__((always_inline)) static inline

/* Keeps the static part finite in free fall, far outside the model's range, m/s^2. */
#define FORCE_FLOOR (0.1 * GRAVITY)

struct surface {
    struct pair height[FINE_SHAPES], flow[FINE_SHAPES];
};

struct equations {
    struct shape_set set;
    const struct liquid_model *model; /* for what every set shares: the sloshing modes */
    const double *stir;
    const struct liquid_trade *trades;
    double dt; /* s; this and the next three as in struct liquid_stepper */
    const double *keep, *flow_to_height, *height_to_flow;
    /* Adds `dt` of the wave's own nonlinear terms to `out`, or is NULL to leave them out. */
    void (*add_own_terms)(const void *context, const struct surface *at, double dt,
                          struct surface *out);
    const void *context;
};

static inline struct pair add_scaled(struct pair a, struct pair b, double factor)
{
    return (struct pair){a.x + factor * b.x, a.y + factor * b.y};
}

static inline struct pair scaled(struct pair a, double factor)
{
    return (struct pair){factor * a.x, factor * a.y};
}

static inline struct pair times(struct pair a, struct pair b)
{
    return (struct pair){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

static inline double dot(struct pair a, struct pair b)
{
    return a.x * b.x + a.y * b.y;
}

/* The free motion of a shape of this frequency over `dt`, as in struct liquid_stepper. */
static inline void free_motion(double frequency, double damping, double dt, double *keep,
                               double *flow_to_height, double *height_to_flow)
{
    double fade = exp(-damping * frequency * dt), swing = fade * sin(frequency * dt);
    *keep = fade * cos(frequency * dt);
    *flow_to_height = swing * frequency / GRAVITY;
    *height_to_flow = -swing * GRAVITY / frequency;
}

/* A tilt times a shape of one order, as a shape of the next order up or down. */
INLINED struct pair tilted(struct pair tilt, struct pair shape, int from, int to)
{
    if (from == 0)
        return scaled(tilt, shape.x);
    if (to == 0)
        return (struct pair){dot(tilt, shape), 0};
    return times((struct pair){tilt.x, to > from ? tilt.y : -tilt.y}, shape);
}

/* Adds to `sum` what `tilt` passes from the shapes of one order to those of its neighbour. */
INLINED void add_passed(const struct equations *equations, enum liquid_term term, int from, int to,
                        struct pair tilt, const struct pair *restrict state,
                        struct pair *restrict sum)
{
    const struct shape_set set = equations->set;
    const int sources = shapes_of_order(set, from), source = first_of_order(set, from);
    const bool tilt_first = sources < shapes_of_order(set, to); /* whichever is less work */
    struct pair given[SLOSH_MODES];
    for (int i = 0; i < sources; i++)
        given[i] = tilt_first ? tilted(tilt, state[source + i], from, to) : state[source + i];
    for (int n = first_of_order(set, to), k = 0; k < shapes_of_order(set, to); n++, k++) {
        const struct liquid_trade *row = &equations->trades[n * shape_count(set) + source];
        struct pair blend = scaled(given[0], row[0].by[term]);
        for (int i = 1; i < sources; i++)
            blend = add_scaled(blend, given[i], row[i].by[term]);
        sum[n] = add_scaled(sum[n], tilt_first ? blend : tilted(tilt, blend, from, to), 1);
    }
}

INLINED void add_trade(const struct equations *equations, enum liquid_term term, struct pair tilt,
                       const struct pair *restrict state, struct pair *restrict sum)
{
#pragma GCC unroll 4
    for (int order = 1; order < equations->set.orders; order++) {
        add_passed(equations, term, order - 1, order, tilt, state, sum);
        add_passed(equations, term, order, order - 1, tilt, state, sum);
    }
}

/* `start` after `dt` of everything but free motion, at the rates that `at` gives. */
INLINED void kick(const struct equations *equations, const struct liquid_drive *drive,
                  const struct pair *push, const struct surface *start, const struct surface *at,
                  double dt, struct surface *restrict out)
{
    for (int n = 0; n < shape_count(equations->set); n++) {
        out->height[n] = start->height[n];
        out->flow[n] = add_scaled(start->flow[n],
                                  add_scaled(push[n], at->height[n], GRAVITY - drive->axial), dt);
    }
    add_trade(equations, CARRY_HEIGHT, scaled(drive->tilt_rate, dt), at->height, out->height);
    add_trade(equations, CARRY_FLOW, scaled(drive->tilt_rate, dt), at->flow, out->flow);
    add_trade(equations, LEVER, scaled(drive->tilt_accel, dt), at->height, out->flow);
    if (equations->add_own_terms)
        equations->add_own_terms(equations->context, at, dt, out);
}

INLINED void find_push(const struct equations *equations, const struct liquid_drive *drive,
                       struct pair *push)
{
    const struct liquid_model *model = equations->model;
    const struct pair rate = drive->tilt_rate;
    for (int n = 0; n < SLOSH_MODES; n++)
        push[n] =
            scaled(add_scaled(drive->side, drive->tilt_accel, -model->depth[n]), -model->share[n]);
    for (int n = SLOSH_MODES; n < shape_count(equations->set); n++)
        push[n] = n < first_of_order(equations->set, 2)
                      ? (struct pair){equations->stir[n] * dot(rate, rate), 0}
                      : scaled(times(rate, rate), equations->stir[n]);
}

/* The part of order 1 of the height at the wall, with that of the modes left out. */
static inline struct pair slope_of(const struct pair *height, const struct liquid_model *model,
                                   const struct liquid_drive *drive)
{
    struct pair slope =
        scaled(drive->side, -model->static_rest / greater(drive->axial, FORCE_FLOOR));
    for (int n = 0; n < SLOSH_MODES; n++)
        slope = add_scaled(slope, height[n], 1);
    return slope;
}

/*
 * A midpoint kick from the drive, then the exact free motion: second order in the step. `middle`
 * gets the surface at the instant of the drive.
 */
INLINED void evolve(const struct equations *equations, const struct liquid_drive *drive,
                    struct pair *height, struct pair *flow, struct surface *middle)
{
    struct pair push[FINE_SHAPES];
    struct surface start, end;
    find_push(equations, drive, push);
    for (int n = 0; n < shape_count(equations->set); n++) {
        start.height[n] = height[n];
        start.flow[n] = flow[n];
    }
    kick(equations, drive, push, &start, &start, equations->dt / 2, middle);
    kick(equations, drive, push, &start, middle, equations->dt, &end);
    for (int n = 0; n < shape_count(equations->set); n++) {
        double keep = equations->keep[n];
        height[n] =
            add_scaled(scaled(end.height[n], keep), end.flow[n], equations->flow_to_height[n]);
        flow[n] =
            add_scaled(scaled(end.flow[n], keep), end.height[n], equations->height_to_flow[n]);
    }
}
