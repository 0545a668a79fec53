/*
 * The slopes of the waves by every unknown. They are carried forward through the derivative of the
 * liquid model, several unknowns to a vector.
 */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "plan/optimal/optimal.h"

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));

struct pairs {
    lanes x, y;
};

/* The slopes of a liquid by LANES unknowns; or one liquid, the same in every lane. */
struct surfaces {
    struct pairs height[SHAPES], flow[SHAPES];
};

struct drives {
    struct pairs side, tilt_rate, tilt_accel;
    lanes axial;
};

struct trades {
    lanes to_ring[SLOSH_MODES], to_saddle[SLOSH_MODES];
    lanes from_ring[SLOSH_MODES], from_saddle[SLOSH_MODES];
};

/* The model's tables in every lane, with those that give rates multiplied by the step. */
struct tables {
    struct trades carry_height, carry_flow, lever;
    lanes by_side[SLOSH_MODES], by_tilt_accel[SLOSH_MODES];
    lanes stir_ring, stir_saddle, dt, static_rest;
    lanes keep[SHAPES], flow_to_height[SHAPES], height_to_flow[SHAPES];
};

static inline lanes all(double value)
{
    return (lanes){0} + (float)value;
}

static inline struct pairs all_of(struct pair pair)
{
    return (struct pairs){all(pair.x), all(pair.y)};
}

static inline void add(struct pairs *sum, struct pairs a, lanes factor)
{
    sum->x += factor * a.x;
    sum->y += factor * a.y;
}

static inline struct pairs scaled(struct pairs a, lanes factor)
{
    return (struct pairs){factor * a.x, factor * a.y};
}

static inline struct pairs halfway(struct pairs a, struct pairs b)
{
    return (struct pairs){(a.x + b.x) * 0.5F, (a.y + b.y) * 0.5F};
}

static inline struct pairs times(struct pairs a, struct pairs b)
{
    return (struct pairs){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

static inline lanes dot(struct pairs a, struct pairs b)
{
    return a.x * b.x + a.y * b.y;
}

static struct trades trades_of(const struct liquid_model *model, enum liquid_term term, double dt)
{
    struct trades trades;
    for (int n = 0; n < SLOSH_MODES; n++) {
        trades.to_ring[n] = all(dt * model->trades[SHAPE_RING * SHAPES + n].by[term]);
        trades.to_saddle[n] = all(dt * model->trades[SHAPE_SADDLE * SHAPES + n].by[term]);
        trades.from_ring[n] = all(dt * model->trades[n * SHAPES + SHAPE_RING].by[term]);
        trades.from_saddle[n] = all(dt * model->trades[n * SHAPES + SHAPE_SADDLE].by[term]);
    }
    return trades;
}

static struct tables tables_of(const struct liquid_model *model, struct liquid_stepper stepper)
{
    double dt = stepper.dt;
    struct tables tables = {.carry_height = trades_of(model, CARRY_HEIGHT, dt),
                            .carry_flow = trades_of(model, CARRY_FLOW, dt),
                            .lever = trades_of(model, LEVER, dt),
                            .stir_ring = all(dt * model->stir[SHAPE_RING]),
                            .stir_saddle = all(dt * model->stir[SHAPE_SADDLE]),
                            .dt = all(dt),
                            .static_rest = all(model->static_rest)};
    for (int n = 0; n < SLOSH_MODES; n++) {
        tables.by_side[n] = all(-dt * model->share[n]);
        tables.by_tilt_accel[n] = all(dt * model->share[n] * model->depth[n]);
    }
    for (int n = 0; n < SHAPES; n++) {
        tables.keep[n] = all(stepper.keep[n]);
        tables.flow_to_height[n] = all(stepper.flow_to_height[n]);
        tables.height_to_flow[n] = all(stepper.height_to_flow[n]);
    }
    return tables;
}

static inline void add_trade(struct pairs sum[restrict SHAPES], const struct trades *table,
                             struct pairs tilt, const struct pairs state[restrict SHAPES])
{
    struct pairs by_ring = scaled(tilt, state[SHAPE_RING].x);
    struct pairs by_saddle = times((struct pairs){tilt.x, -tilt.y}, state[SHAPE_SADDLE]);
    struct pairs to_ring = {0}, to_saddle = {0};
    for (int n = 0; n < SLOSH_MODES; n++) {
        add(&to_ring, state[n], table->to_ring[n]);
        add(&to_saddle, state[n], table->to_saddle[n]);
        add(&sum[n], by_ring, table->from_ring[n]);
        add(&sum[n], by_saddle, table->from_saddle[n]);
    }
    sum[SHAPE_RING].x += dot(tilt, to_ring);
    add(&sum[SHAPE_SADDLE], times(tilt, to_saddle), all(1));
}

/* The terms that are a drive times a liquid. The derivative has them twice: once for each. */
static void add_products(struct surfaces *restrict kick, const struct tables *tables,
                         const struct drives *drive, const struct surfaces *restrict liquid)
{
    for (int n = 0; n < SHAPES; n++)
        add(&kick->flow[n], liquid->height[n], -tables->dt * drive->axial);
    add_trade(kick->height, &tables->carry_height, drive->tilt_rate, liquid->height);
    add_trade(kick->flow, &tables->carry_flow, drive->tilt_rate, liquid->flow);
    add_trade(kick->flow, &tables->lever, drive->tilt_accel, liquid->height);
}

/* One sample of one liquid, the same in every lane. */
struct moment {
    struct drives drive; /* its axial force without gravity */
    struct surfaces liquid;
};

/* The kick that a change of the drive gives at once, and its static part of the wall's slope. */
static struct pairs add_push(struct surfaces *kick, const struct tables *tables,
                             const struct moment *now, const struct drives *change)
{
    for (int n = 0; n < SLOSH_MODES; n++) {
        add(&kick->flow[n], change->side, tables->by_side[n]);
        add(&kick->flow[n], change->tilt_accel, tables->by_tilt_accel[n]);
    }
    struct pairs rate = now->drive.tilt_rate;
    kick->flow[SHAPE_RING].x += 2 * tables->stir_ring * dot(rate, change->tilt_rate);
    add(&kick->flow[SHAPE_SADDLE], times(rate, change->tilt_rate), 2 * tables->stir_saddle);
    add_products(kick, tables, change, &now->liquid);

    lanes per_force = 1 / (now->drive.axial + (float)GRAVITY);
    struct pairs slope = {0};
    add(&slope, change->side, -tables->static_rest * per_force);
    add(&slope, now->drive.side, tables->static_rest * per_force * per_force * change->axial);
    return slope;
}

/*
 * The derivative of liquid_advance(), but for the small terms that its midpoint adds. `change` is
 * the slope of the drive, or NULL for unknowns that have stopped moving the cup.
 */
static void advance(struct surfaces *slopes, const struct tables *tables, const struct moment *now,
                    const struct drives *change, float *walls, int width)
{
    struct surfaces end = *slopes, middle;
    struct pairs slope = {0};
    if (change) {
        slope = add_push(&end, tables, now, change);
        for (int n = 0; n < SHAPES; n++) {
            middle.height[n] = halfway(slopes->height[n], end.height[n]);
            middle.flow[n] = halfway(slopes->flow[n], end.flow[n]);
        }
    }
    add_products(&end, tables, &now->drive, change ? &middle : slopes);
    for (int n = 0; n < SLOSH_MODES; n++)
        add(&slope, halfway(slopes->height[n], end.height[n]), all(1));
    struct pairs ring = halfway(slopes->height[SHAPE_RING], end.height[SHAPE_RING]);
    struct pairs saddle = halfway(slopes->height[SHAPE_SADDLE], end.height[SHAPE_SADDLE]);
    const lanes parts[WALL_PARTS] = {ring.x, slope.x, slope.y, saddle.x, saddle.y};
    for (int part = 0; part < WALL_PARTS; part++)
        memcpy(walls + part * width, &parts[part], sizeof(lanes));
    for (int n = 0; n < SHAPES; n++) {
        slopes->height[n] = scaled(end.height[n], tables->keep[n]);
        slopes->flow[n] = scaled(end.flow[n], tables->keep[n]);
        add(&slopes->height[n], end.flow[n], tables->flow_to_height[n]);
        add(&slopes->flow[n], end.height[n], tables->height_to_flow[n]);
    }
}

static struct moment instant_of(const struct sample *sample, const struct liquid *liquid)
{
    struct liquid_drive drive = optimal_drive(sample->value);
    struct moment now;
    now.drive = (struct drives){all_of(drive.side), all_of(drive.tilt_rate),
                                all_of(drive.tilt_accel), all(drive.axial - GRAVITY)};
    for (int n = 0; n < SHAPES; n++) {
        now.liquid.height[n] = all_of(liquid->height[n]);
        now.liquid.flow[n] = all_of(liquid->flow[n]);
    }
    return now;
}

/* The slopes of a sample's drive by the unknowns from `first` on, for each vector of them. */
static void find_drive_slopes(const struct problem *problem, int sample, int first, int vectors,
                              struct drives *slopes)
{
    /* In the order of struct drives. */
    static const int signals[] = {SIGNAL_SIDE,          SIGNAL_SIDE + 1,   SIGNAL_TILT_RATE,
                                  SIGNAL_TILT_RATE + 1, SIGNAL_TILT_ACCEL, SIGNAL_TILT_ACCEL + 1,
                                  SIGNAL_AXIAL};
    for (size_t s = 0; s < COUNT_OF(signals); s++) {
        double row[MOST_SPANS * JOINTS];
        memset(row + first, 0, vectors * LANES * sizeof *row);
        optimal_add_slope(problem, sample, signals[s], 1, row);
        for (int i = 0; i < vectors * LANES; i++)
            ((float *)&slopes[i / LANES])[s * LANES + i % LANES] = (float)row[first + i];
    }
}

void optimal_liquid_slopes(struct problem *problem)
{
    int width = problem->width, vectors = width / LANES;
    struct liquid *history = allocated(malloc(PITCHES * problem->count * sizeof *history));
    struct surfaces *slopes = allocated(calloc(PITCHES * vectors, sizeof *slopes));
    struct tables tables[PITCHES];
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        optimal_liquid_stretch(problem, pitch, history + pitch * problem->count);
        tables[pitch] = tables_of(problem->task->model, optimal_stepper(problem, pitch, 0));
    }
    for (int i = 0; i < problem->count; i++) {
        int span = i / problem->per_span;
        int moving = span > FIXED_POINTS ? (span - FIXED_POINTS) * JOINTS / LANES : 0;
        int felt = (unknowns_felt(problem, i) + LANES - 1) / LANES;
        struct drives changes[SPAN_POINTS * JOINTS / LANES + 2];
        find_drive_slopes(problem, i, moving * LANES, felt - moving, changes);
        for (int pitch = 0; pitch < PITCHES; pitch++) {
            struct moment now =
                instant_of(&problem->samples[i], &history[pitch * problem->count + i]);
            float *walls = problem->walls[pitch].by_unknown + i * WALL_PARTS * width;
            for (int v = 0; v < felt; v++)
                advance(&slopes[pitch * vectors + v], &tables[pitch], &now,
                        v >= moving ? &changes[v - moving] : NULL, walls + v * LANES, width);
        }
    }
    for (int pitch = 0; pitch < PITCHES; pitch++)
        for (int v = 0; v < vectors; v++)
            for (int part = 0; part < LIQUID_PARTS; part++)
                memcpy(problem->left[pitch].by_unknown + part * width + v * LANES,
                       (lanes *)&slopes[pitch * vectors + v] + part, sizeof(lanes));
    free(history);
    free(slopes);
}
