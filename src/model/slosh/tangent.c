/*
 * The derivative leaves out the small terms that the midpoint rule adds. Its state is kept at the
 * middle of the last step, so that two halves of free motion make one.
 */
#include "model/slosh/tangent.h"

#include "model/slosh/equations.h"

_Static_assert((int)SLOSH_LANES == LANE_COUNT, "a vector holds the lanes");

/* What one step multiplies a shape's derivatives by. Those that give rates include the step. */
struct shape_factors {
    float keep, flow_to_height, height_to_flow;
    float height, flow; /* its own, at the step's middle, times the step */
    struct slosh_coupling by_turn[TURNS];
    float by_push[PUSHES];
};

/* For the derivative of forcing_of(), and of the static rest. */
struct drive_factors {
    float force_by_spin[3][3], at[3], turn[TURNS];
    float rest_by_force[2], rest_by_axial[2];
};

struct step_factors {
    struct shape_factors shapes[MAX_SHAPES];
    struct drive_factors drive;
    float turn[TURNS], lever[TURNS], heave; /* each times the step */
};

/* The derivative of a struct forcing. */
struct forcing_lanes {
    lanes turn[TURNS], lever[2], axial, push[SYMMETRIES][PUSHES];
};

struct height_and_flow {
    lanes height, flow;
};

static void find_shape_factors(struct shape_factors *factors, const struct slosh_view *view,
                               const struct slosh_stepper *stepper, const struct forcing *forcing,
                               const struct slosh_state *state)
{
    const double dt = stepper->dt;
    const int shapes = view->coordinate_count / 2;
    for (int n = 0; n < shapes; n++) {
        const struct shape_id shape = view->shapes[n];
        struct shape_factors *by = &factors[n];
        double keep = OF_SHAPE(stepper->keep, shape), up = OF_SHAPE(stepper->flow_to_height, shape);
        double down = OF_SHAPE(stepper->height_to_flow, shape), pushed = 0;
        double height = OF_SHAPE(state->height, shape), flow = OF_SHAPE(state->flow, shape);
        for (int i = 0; i < PUSHES; i++) {
            by->by_push[i] = (float)dt * view->push[n][i];
            pushed += by->by_push[i] * forcing->push[shape.symmetry][i];
        }
        by->keep = (float)(keep * keep + up * down);
        by->flow_to_height = (float)(2 * keep * up);
        by->height_to_flow = (float)(2 * keep * down);
        by->height = flushed(dt * (keep * height + up * flow));
        by->flow = flushed(dt * (keep * flow + down * height + pushed / 2));
    }
    for (int group = 0; group < shapes * TURNS; group++) {
        struct slosh_coupling sum = {0};
        for (int i = view->first_link[group]; i < view->first_link[group + 1]; i++) {
            const struct shape_factors *from = &factors[view->link_from[i]];
            sum.height_to_height += view->links[i].height_to_height * from->height;
            sum.flow_to_flow += view->links[i].flow_to_flow * from->flow;
            sum.height_to_flow += view->links[i].height_to_flow * from->height;
        }
        factors[group / TURNS].by_turn[group % TURNS] = sum;
    }
}

static void find_drive_factors(struct drive_factors *by, const struct slosh_model *model,
                               const struct slosh_drive *drive, const struct forcing *forcing)
{
    const double spin[] = {drive->spin.x, drive->spin.y, drive->spin.z};
    const double at[] = {model->at.x, model->at.y, model->at.z};
    for (int i = 0; i < 3; i++) {
        by->at[i] = (float)at[i];
        by->turn[i] = (float)forcing->turn[i];
        for (int j = 0; j < 3; j++)
            by->force_by_spin[i][j] = (float)(spin[i] * at[j] - 2 * at[i] * spin[j] +
                                              (i == j) * vec3_dot(drive->spin, model->at));
    }
    for (int axis = 0; axis < 2; axis++) {
        double rest = -model->tables.rest[axis] / greater(forcing->axial, FORCE_FLOOR);
        by->rest_by_force[axis] = (float)rest;
        by->rest_by_axial[axis] = (float)(rest * forcing->slope[axis]);
    }
}

/* The derivative of forcing_of(). */
INLINED void read_forcing(const struct drive_factors *by, const float *drive, int stride,
                          struct forcing_lanes *out)
{
    lanes force[3], spin[3], rate[3];
    for (int i = 0; i < 3; i++) {
        spin[i] = LANES_AT(drive + (3 + i) * stride);
        rate[i] = LANES_AT(drive + (6 + i) * stride);
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3, last = (i + 2) % 3;
        const float *by_spin = by->force_by_spin[i];
        force[i] = LANES_AT(drive + i * stride) + rate[next] * by->at[last] -
                   rate[last] * by->at[next] + by_spin[0] * spin[0] + by_spin[1] * spin[1] +
                   by_spin[2] * spin[2];
    }
    const float x = by->turn[TILT_X], y = by->turn[TILT_Y], z = by->turn[SPIN];
    const lanes dx = spin[1], dy = -spin[0], dz = spin[2];
    const lanes yz = y * dz + z * dy, zx = z * dx + x * dz;
    *out = (struct forcing_lanes){.turn = {dx, dy, dz},
                                  .lever = {rate[1] - yz, zx - rate[0]},
                                  .axial = force[2],
                                  .push = {[EVEN] = {2 * x * dx, 2 * y * dy, 2 * z * dz},
                                           [ODD_X] = {force[0], rate[1], yz},
                                           [ODD_Y] = {force[1], -rate[0], zx},
                                           [ODD_BOTH] = {{0}, rate[2], x * dy + y * dx}}};
}

/* The kick that a change of the drive gives a shape. */
INLINED struct height_and_flow driven_kick(const struct shape_factors *by, enum symmetry symmetry,
                                           const struct forcing_lanes *change)
{
    struct height_and_flow kick = {.flow = -by->height * change->axial};
#pragma GCC unroll 3
    for (int i = 0; i < TURNS; i++) {
        kick.height += by->by_turn[i].height_to_height * change->turn[i];
        kick.flow += by->by_turn[i].flow_to_flow * change->turn[i] +
                     by->by_push[i] * change->push[symmetry][i];
        if (i != SPIN)
            kick.flow += by->by_turn[i].height_to_flow * change->lever[i];
    }
    return kick;
}

/* The kick that the changes of all shapes give shape `n`. */
INLINED struct height_and_flow coupled_kick(const struct slosh_view *view,
                                            const struct step_factors *by, int n,
                                            const struct height_and_flow *at)
{
    struct height_and_flow kick = {.flow = by->heave * at[n].height};
    const int *first = &view->first_link[n * TURNS];
#pragma GCC unroll 3
    for (int turn = 0; turn < TURNS; turn++) {
        lanes height = {0}, flow = {0}, levered = {0};
        for (int i = first[turn]; i < first[turn + 1]; i++) {
            const struct height_and_flow *from = &at[view->link_from[i]];
            height += view->links[i].height_to_height * from->height;
            flow += view->links[i].flow_to_flow * from->flow;
            levered += view->links[i].height_to_flow * from->height;
        }
        kick.height += by->turn[turn] * height;
        kick.flow += by->turn[turn] * flow + by->lever[turn] * levered;
    }
    return kick;
}

WIDE_VECTORS static void advance(const struct slosh_view *view, const struct step_factors *by,
                                 const struct slosh_tangent *tangent, int column)
{
    const int stride = tangent->stride, shapes = view->coordinate_count / 2;
    const bool driven = column >= tangent->first_driven;
    float *heights = tangent->state + column, *flows = heights + shapes * stride;
    struct height_and_flow middle[MAX_SHAPES], end[MAX_SHAPES];
    struct forcing_lanes change = {0};
    lanes parts[MAX_WALL_PARTS];
    if (driven)
        read_forcing(&by->drive, tangent->drive + column, stride, &change);
    for (int part = 0; part < view->part_count; part++)
        parts[part] = (lanes){0};
    for (int axis = 0; axis < 2; axis++)
        parts[view->part_of[axis * SLOSH_MODES]] =
            by->drive.rest_by_force[axis] * change.push[ODD_X + axis][PUSH_FORCE] +
            by->drive.rest_by_axial[axis] * change.axial;
    for (int n = 0; n < shapes; n++) {
        const struct shape_factors *own = &by->shapes[n];
        struct height_and_flow kick = {0};
        if (driven)
            kick = driven_kick(own, view->shapes[n].symmetry, &change);
        lanes height = LANES_AT(heights + n * stride), flow = LANES_AT(flows + n * stride);
        middle[n].height = own->keep * height + own->flow_to_height * flow + 0.5F * kick.height;
        middle[n].flow = own->keep * flow + own->height_to_flow * height + 0.5F * kick.flow;
        end[n].height = middle[n].height + 0.5F * kick.height;
        end[n].flow = middle[n].flow + 0.5F * kick.flow;
    }
    for (int n = 0; n < shapes; n++) {
        struct height_and_flow kick = coupled_kick(view, by, n, middle);
        *(lanes *)(heights + n * stride) = end[n].height + kick.height;
        *(lanes *)(flows + n * stride) = end[n].flow + kick.flow;
        parts[view->part_of[n]] += middle[n].height + 0.5F * kick.height;
    }
    for (int part = 0; part < view->part_count; part++)
        *(lanes *)(tangent->parts + part * stride + column) = parts[part];
}

void slosh_tangent_step(const struct slosh_view *view, const struct slosh_stepper *stepper,
                        const struct slosh_state *state, const struct slosh_drive *drive,
                        const struct slosh_tangent *tangent)
{
    const struct forcing forcing = forcing_of(drive, view->model->at);
    struct step_factors by;
    find_drive_factors(&by.drive, view->model, drive, &forcing);
    find_shape_factors(by.shapes, view, stepper, &forcing, state);
    for (int turn = 0; turn < TURNS; turn++) {
        by.turn[turn] = flushed(stepper->dt * forcing.turn[turn]);
        by.lever[turn] = flushed(stepper->dt * forcing.lever[turn]);
    }
    by.heave = flushed(stepper->dt * (GRAVITY - forcing.axial));
    for (int column = 0; column < tangent->count; column += LANE_COUNT)
        advance(view, &by, tangent, column);
}

void slosh_tangent_finish(const struct slosh_view *view, const struct slosh_stepper *stepper,
                          const struct slosh_tangent *tangent)
{
    for (int n = 0, shapes = view->coordinate_count / 2; n < shapes; n++) {
        const float keep = (float)OF_SHAPE(stepper->keep, view->shapes[n]);
        const float up = (float)OF_SHAPE(stepper->flow_to_height, view->shapes[n]);
        const float down = (float)OF_SHAPE(stepper->height_to_flow, view->shapes[n]);
        float *heights = tangent->state + n * tangent->stride;
        float *flows = heights + shapes * tangent->stride;
        for (int column = 0; column < tangent->count; column++) {
            float height = heights[column], flow = flows[column];
            heights[column] = keep * height + up * flow;
            flows[column] = keep * flow + down * height;
        }
    }
}
