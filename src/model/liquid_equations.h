/*
 * One step of the liquid's equations, for any set of shapes. For model/liquid* only. All of it is
 * inlined, so that each setting gets loops of fixed length; the standard one runs in the tick.
 */
#pragma once

#include "model/liquid_shapes.h"

#define INLINED __attribute__((always_inline)) static inline

/* Keeps the static part finite in free fall, far outside the model's range, m/s^2. */
#define FORCE_FLOOR (0.1 * GRAVITY)

/* A struct pair that takes arithmetic, and is one instruction's work on any processor. */
typedef double duo __attribute__((vector_size(2 * sizeof(double))));

struct surface {
    duo height[FINE_SHAPES], flow[FINE_SHAPES];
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

static inline duo duo_of(struct pair pair)
{
    return (duo){pair.x, pair.y};
}

static inline struct pair pair_of(duo a)
{
    return (struct pair){a[0], a[1]};
}

/* As complex numbers. */
static inline duo times(duo a, duo b)
{
    return a[0] * b + (duo){-a[1], a[1]} * (duo){b[1], b[0]};
}

static inline double dot(duo a, duo b)
{
    return a[0] * b[0] + a[1] * b[1];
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
INLINED duo tilted(duo tilt, duo shape, int from, int to)
{
    if (from == 0)
        return shape[0] * tilt;
    if (to == 0)
        return (duo){dot(tilt, shape), 0};
    return times((duo){tilt[0], to > from ? tilt[1] : -tilt[1]}, shape);
}

/* Adds to `sum` what `tilt` passes from the shapes of one order to those of its neighbour. */
INLINED void add_passed(const struct equations *equations, enum liquid_term term, int from, int to,
                        duo tilt, const duo *restrict state, duo *restrict sum)
{
    const struct shape_set set = equations->set;
    const int sources = shapes_of_order(set, from), source = first_of_order(set, from);
    const bool tilt_first = sources < shapes_of_order(set, to); /* whichever is less work */
    duo given[SLOSH_MODES];
    for (int i = 0; i < sources; i++)
        given[i] = tilt_first ? tilted(tilt, state[source + i], from, to) : state[source + i];
    for (int n = first_of_order(set, to), k = 0; k < shapes_of_order(set, to); n++, k++) {
        const struct liquid_trade *row = &equations->trades[n * shape_count(set) + source];
        duo blend = row[0].by[term] * given[0];
        for (int i = 1; i < sources; i++)
            blend += row[i].by[term] * given[i];
        sum[n] += tilt_first ? blend : tilted(tilt, blend, from, to);
    }
}

INLINED void add_trade(const struct equations *equations, enum liquid_term term, duo tilt,
                       const duo *restrict state, duo *restrict sum)
{
#pragma GCC unroll 4
    for (int order = 1; order < equations->set.orders; order++) {
        add_passed(equations, term, order - 1, order, tilt, state, sum);
        add_passed(equations, term, order, order - 1, tilt, state, sum);
    }
}

/* `start` after `dt` of everything but free motion, at the rates that `at` gives. */
INLINED void kick(const struct equations *equations, const struct liquid_drive *drive,
                  const duo *push, const struct surface *start, const struct surface *at, double dt,
                  struct surface *restrict out)
{
    for (int n = 0; n < shape_count(equations->set); n++) {
        out->height[n] = start->height[n];
        out->flow[n] = start->flow[n] + dt * (push[n] + (GRAVITY - drive->axial) * at->height[n]);
    }
    add_trade(equations, CARRY_HEIGHT, dt * duo_of(drive->tilt_rate), at->height, out->height);
    add_trade(equations, CARRY_FLOW, dt * duo_of(drive->tilt_rate), at->flow, out->flow);
    add_trade(equations, LEVER, dt * duo_of(drive->tilt_accel), at->height, out->flow);
    if (equations->add_own_terms)
        equations->add_own_terms(equations->context, at, dt, out);
}

INLINED void find_push(const struct equations *equations, const struct liquid_drive *drive,
                       duo *push)
{
    const struct liquid_model *model = equations->model;
    const duo rate = duo_of(drive->tilt_rate);
    for (int n = 0; n < SLOSH_MODES; n++)
        push[n] =
            -model->share[n] * (duo_of(drive->side) - model->depth[n] * duo_of(drive->tilt_accel));
    for (int n = SLOSH_MODES; n < shape_count(equations->set); n++)
        push[n] = n < first_of_order(equations->set, 2)
                      ? (duo){equations->stir[n] * dot(rate, rate), 0}
                      : equations->stir[n] * times(rate, rate);
}

/* The part of order 1 of the height at the wall, with that of the modes left out. */
static inline duo slope_of(const duo *height, const struct liquid_model *model,
                           const struct liquid_drive *drive)
{
    duo slope = -model->static_rest / greater(drive->axial, FORCE_FLOOR) * duo_of(drive->side);
    for (int n = 0; n < SLOSH_MODES; n++)
        slope += height[n];
    return slope;
}

/*
 * A midpoint kick from the drive, then the exact free motion: second order in the step. `middle`
 * gets the surface at the instant of the drive.
 */
INLINED void evolve(const struct equations *equations, const struct liquid_drive *drive,
                    struct pair *height, struct pair *flow, struct surface *middle)
{
    duo push[FINE_SHAPES];
    struct surface start, end;
    find_push(equations, drive, push);
    for (int n = 0; n < shape_count(equations->set); n++) {
        start.height[n] = duo_of(height[n]);
        start.flow[n] = duo_of(flow[n]);
    }
    kick(equations, drive, push, &start, &start, equations->dt / 2, middle);
    kick(equations, drive, push, &start, middle, equations->dt, &end);
    for (int n = 0; n < shape_count(equations->set); n++) {
        double keep = equations->keep[n];
        height[n] = pair_of(keep * end.height[n] + equations->flow_to_height[n] * end.flow[n]);
        flow[n] = pair_of(keep * end.flow[n] + equations->height_to_flow[n] * end.height[n]);
    }
}
