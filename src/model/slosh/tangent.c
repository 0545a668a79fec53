/*
 * The derivative's state is kept at the middle of the last step, so that two halves of free motion
 * make one. Its kick goes shape by shape, each seeing those before it already kicked (Gauss and
 * Seidel): one pass then keeps a rotation from growing, where the midpoint rule takes two.
 */
#include "model/slosh/tangent.h"

#include "model/slosh/equations.h"

_Static_assert(LINK_SLOTS <= 256, "a slot's number is a byte");

/* The rows of a struct slosh_drive. */
enum { BY_FORCE = 0, BY_SPIN = 3, BY_SPIN_RATE = 6 };

/* What one step multiplies the derivatives by. Those that give rates include the step. */
struct factors {
    octet keep[SYMMETRIES], flow_to_height[SYMMETRIES], height_to_flow[SYMMETRIES];
    octet height_by_spin[3][SYMMETRIES], flow_by_drive[SLOSH_DRIVES][SYMMETRIES]; /* each halved */
    float rest_by_drive[2][SLOSH_DRIVES];
    float links[LINK_FACTORS][LINK_SLOTS];
    float heave;
};

/* The derivative of the force at a liquid's own place by the drive. */
static void find_force_slopes(const struct slosh_drive *drive, struct vec3 place,
                              float slopes[3][SLOSH_DRIVES])
{
    const double spin[] = {drive->spin.x, drive->spin.y, drive->spin.z};
    const double at[] = {place.x, place.y, place.z}, along = vec3_dot(drive->spin, place);
    for (int i = 0; i < 3; i++) {
        const int next = (i + 1) % 3, last = (i + 2) % 3;
        slopes[i][BY_FORCE + i] = 1;
        slopes[i][BY_SPIN_RATE + next] = (float)at[last];
        slopes[i][BY_SPIN_RATE + last] = (float)-at[next];
        for (int j = 0; j < 3; j++)
            slopes[i][BY_SPIN + j] =
                flushed(spin[i] * at[j] - 2 * at[i] * spin[j] + (i == j) * along);
    }
}

/* The chain rule through forcing_of(), for the shapes of one symmetry. */
static void find_driven(struct factors *by, enum symmetry to, const struct slosh_tables *tables,
                        const struct coupling passed[SYMMETRIES][TURNS], const octet *height,
                        const float turn[TURNS], const float force[3][SLOSH_DRIVES], float flare,
                        float half)
{
    const octet *push = tables->push[to];
    octet turned[TURNS], swung[TURNS], forced[3] = {[2] = -*height};
    for (int a = 0; a < TURNS; a++) {
        const struct coupling *by_turn = &passed[to ^ (a + 1)][a];
        turned[a] = by_turn->flow_to_flow;
        swung[a] = by_turn->height_to_flow;
        forced[a] -= flare * by_turn->height_to_flow;
        /* Tilting towards x is turning about y, and towards y is turning back about x. */
        by->height_by_spin[a == SPIN ? a : 1 - a][to] =
            (a == TILT_Y ? -half : half) * by_turn->height_to_height;
    }
    turned[TILT_X] += turn[SPIN] * swung[TILT_Y];
    turned[TILT_Y] -= turn[SPIN] * swung[TILT_X];
    turned[SPIN] += turn[TILT_X] * swung[TILT_Y] - turn[TILT_Y] * swung[TILT_X];
    for (int a = 0; a < TURNS && to == EVEN; a++)
        turned[a] += 2 * turn[a] * push[a];
    if (to != EVEN) {
        const int own = (int)to - 1, next = (own + 1) % TURNS, last = (own + 2) % TURNS;
        forced[own] += push[PUSH_FORCE];
        swung[own] += push[PUSH_TURN];
        turned[next] += turn[last] * push[PUSH_OTHER_TURNS];
        turned[last] += turn[next] * push[PUSH_OTHER_TURNS];
    }
    const octet direct[SLOSH_DRIVES] = {[BY_SPIN] = -turned[TILT_Y],
                                        turned[TILT_X],
                                        turned[SPIN],
                                        -swung[TILT_Y],
                                        swung[TILT_X],
                                        swung[SPIN]};
    for (int d = 0; d < SLOSH_DRIVES; d++)
        by->flow_by_drive[d][to] = half * (direct[d] + force[0][d] * forced[0] +
                                           force[1][d] * forced[1] + force[2][d] * forced[2]);
}

/* Each link's four factors, from the turn and the sources of its symmetry. */
static void find_links(struct factors *by, const struct slosh_view *view,
                       const struct forcing *forcing, const struct shape_lanes *at, float share,
                       float dt)
{
    const float flare = share * (float)view->model->flare;
    for (int product = 0; product < SYMMETRIES; product++) {
        float inputs[LINK_FACTORS][LINK_INPUTS] = {0};
        if (product != EVEN) {
            inputs[HEIGHT_TO_HEIGHT][0] = inputs[FLOW_TO_FLOW][0] =
                flushed(dt * forcing->turn[product - 1]);
            inputs[HEIGHT_TO_FLOW][0] = flushed(
                dt * (forcing->lever[product - 1] - flare * forcing->push[product][PUSH_FORCE]));
        }
        for (int i = 1; i < LINK_INPUTS; i++) {
            inputs[HEIGHT_TO_HEIGHT][i] = inputs[FLOW_TO_FLOW][i] =
                dt * share * at->flow[product][i - 1];
            inputs[FLOW_TO_HEIGHT][i] = dt * share * at->height[product][i - 1];
            inputs[HEIGHT_TO_FLOW][i] = inputs[FLOW_TO_HEIGHT][i] * (float)forcing->axial;
        }
        for (int slot = view->first_slot[product]; slot < view->first_slot[product + 1];
             slot += OCTET)
            for (int factor = 0; factor < LINK_FACTORS; factor++) {
                octet sum = {0};
                for (int i = 0; i < LINK_INPUTS; i++)
                    sum += inputs[factor][i] *
                           OCTET_AT(view->link_terms[factor * LINK_INPUTS + i] + slot);
                *(octet *)(by->links[factor] + slot) = sum;
            }
    }
}

static void find_free_motion(struct factors *by, const struct slosh_stepper *stepper)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            const double keep = stepper->keep[symmetry][s],
                         up = stepper->flow_to_height[symmetry][s];
            const double down = stepper->height_to_flow[symmetry][s];
            ((float *)&by->keep[symmetry])[s] = (float)(keep * keep + up * down);
            ((float *)&by->flow_to_height[symmetry])[s] = (float)(2 * keep * up);
            ((float *)&by->height_to_flow[symmetry])[s] = (float)(2 * keep * down);
        }
}

VECTORISED static void find_factors(struct factors *by, const struct slosh_view *view,
                                    const struct slosh_stepper *stepper, struct slosh_state state,
                                    const struct slosh_drive *drive)
{
    const struct slosh_model *model = view->model;
    const struct slosh_tables *tables = model->tables;
    const struct forcing forcing = forcing_of(drive, model->at);
    const float dt = (float)stepper->dt;
    const float turn[] = {flushed(forcing.turn[TILT_X]), flushed(forcing.turn[TILT_Y]),
                          flushed(forcing.turn[SPIN])};
    struct shape_lanes middle;
    slosh_move_freely(stepper, &state);
    lanes_of_state(&state, &middle);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int i = 0; i < PUSHES; i++)
            middle.flow[symmetry] +=
                flushed(dt / 2 * forcing.push[symmetry][i]) * tables->push[symmetry][i];
    const float share = view->accurate ? own_share(tables, &middle) : 0;
    struct coupling passed[SYMMETRIES][TURNS];
    float force[3][SLOSH_DRIVES] = {0};
    find_force_slopes(drive, model->at, force);
#pragma GCC unroll 4
    for (int from = 0; from < SYMMETRIES; from++)
        find_passed(tables, view->accurate, &middle, from, passed[from]);
#pragma GCC unroll 4
    for (int to = 0; to < SYMMETRIES; to++)
        find_driven(by, to, tables, (const struct coupling(*)[TURNS])passed, &middle.height[to],
                    turn, (const float(*)[SLOSH_DRIVES])force, share * (float)model->flare, dt / 2);
    for (int axis = 0; axis < 2; axis++) {
        const float rest = (float)(-model->rest[axis] / greater(forcing.axial, FORCE_FLOOR));
        for (int d = 0; d < SLOSH_DRIVES; d++)
            by->rest_by_drive[axis][d] =
                rest * (force[axis][d] + (float)forcing.slope[axis] * force[2][d]);
    }
    find_links(by, view, &forcing, &middle, share, dt);
    find_free_motion(by, stepper);
    by->heave = flushed(dt * (GRAVITY - forcing.axial));
}

enum { BLOCK = 2 }; /* vectors of columns that share each factor once it is loaded */

struct shape_block {
    octet height[BLOCK], flow[BLOCK];
};

/* A block of columns, and where one shape's rows begin in it. */
struct block {
    int vectors;
    bool driven; /* these columns still change the drive */
    octet *heights, *flows;
};

/* Free motion, and the first half of the kick from the drive; `rest` gets the second. */
static void move_to_middle(const struct factors *by, struct shape_id shape, struct block block,
                           const octet drive[SLOSH_DRIVES][BLOCK], struct shape_block *middle,
                           struct shape_block *rest)
{
    const int n = (int)shape.symmetry * SHAPES_EACH + shape.index;
    struct shape_block moved, pushed;
#pragma GCC unroll 2
    for (int v = 0; v < block.vectors; v++) {
        const octet height = block.heights[v], flow = block.flows[v];
        const float keep = ((const float *)by->keep)[n];
        moved.height[v] = keep * height + ((const float *)by->flow_to_height)[n] * flow;
        moved.flow[v] = keep * flow + ((const float *)by->height_to_flow)[n] * height;
        if (!block.driven)
            continue;
        pushed.height[v] = ((const float *)by->height_by_spin[0])[n] * drive[BY_SPIN][v];
        pushed.flow[v] = ((const float *)by->flow_by_drive[0])[n] * drive[0][v];
#pragma GCC unroll 8
        for (int d = 1; d < SLOSH_DRIVES; d++) {
            pushed.flow[v] += ((const float *)by->flow_by_drive[d])[n] * drive[d][v];
            if (d < 3)
                pushed.height[v] +=
                    ((const float *)by->height_by_spin[d])[n] * drive[BY_SPIN + d][v];
        }
    }
#pragma GCC unroll 2
    for (int v = 0; v < block.vectors; v++) {
        if (block.driven) {
            moved.height[v] += rest->height[v] = pushed.height[v];
            moved.flow[v] += rest->flow[v] = pushed.flow[v];
        }
        middle->height[v] = moved.height[v];
        middle->flow[v] = moved.flow[v];
    }
}

static void kick(const struct slosh_view *view, const struct factors *by, struct block block, int n,
                 struct shape_block *shapes, const struct shape_block *rest, octet *part)
{
    octet risen[BLOCK] = {0}, flow[BLOCK];
#pragma GCC unroll 2
    for (int v = 0; v < block.vectors; v++)
        flow[v] = shapes[n].flow[v] + by->heave * shapes[n].height[v];
    for (int i = view->first_link[n]; i < view->first_link[n + 1]; i++) {
        const struct shape_block *from = &shapes[view->links[i].from];
        const float *factors = by->links[0] + view->links[i].slot;
#pragma GCC unroll 2
        for (int v = 0; v < block.vectors; v++) {
            risen[v] += factors[HEIGHT_TO_HEIGHT * LINK_SLOTS] * from->height[v] +
                        factors[FLOW_TO_HEIGHT * LINK_SLOTS] * from->flow[v];
            flow[v] += factors[HEIGHT_TO_FLOW * LINK_SLOTS] * from->height[v] +
                       factors[FLOW_TO_FLOW * LINK_SLOTS] * from->flow[v];
        }
    }
#pragma GCC unroll 2
    for (int v = 0; v < block.vectors; v++) {
        octet height = shapes[n].height[v] + risen[v];
        part[v] += height - 0.5F * risen[v];
        shapes[n].height[v] = height;
        shapes[n].flow[v] = flow[v];
        if (block.driven) {
            height += rest->height[v];
            flow[v] += rest->flow[v];
        }
        block.heights[v] = height;
        block.flows[v] = flow[v];
    }
}

static struct block block_at(const struct slosh_tangent *tangent, struct block block, int column,
                             int shapes, int n)
{
    block.heights = (octet *)(tangent->state + n * tangent->stride + column);
    block.flows = (octet *)((float *)block.heights + shapes * tangent->stride);
    return block;
}

static void advance_block(const struct slosh_view *view, const struct factors *by,
                          struct slosh_tangent tangent, int column, struct block block)
{
    const int shapes = view->coordinate_count / 2, part_count = view->part_count;
    struct shape_block middle[MAX_SHAPES], rest[MAX_SHAPES];
    octet drive[SLOSH_DRIVES][BLOCK], parts[MAX_WALL_PARTS][BLOCK];
    for (int v = 0; v < block.vectors; v++) {
        octet rests[2] = {0};
        for (int d = 0; d < SLOSH_DRIVES && block.driven; d++) {
            drive[d][v] = OCTET_AT(tangent.drive + d * tangent.stride + column + v * OCTET);
            for (int axis = 0; axis < 2; axis++)
                rests[axis] += by->rest_by_drive[axis][d] * drive[d][v];
        }
        for (int part = 0; part < part_count; part++)
            parts[part][v] = (octet){0};
        for (int axis = 0; axis < 2; axis++)
            parts[view->part_of[axis * SLOSH_MODES]][v] = rests[axis];
    }
    for (int n = 0; n < shapes; n++)
        move_to_middle(by, view->shapes[n], block_at(&tangent, block, column, shapes, n),
                       (const octet(*)[BLOCK])drive, &middle[n], &rest[n]);
    for (int n = 0; n < shapes; n++)
        kick(view, by, block_at(&tangent, block, column, shapes, n), n, middle, &rest[n],
             parts[view->part_of[n]]);
    for (int part = 0; part < part_count; part++)
        for (int v = 0; v < block.vectors; v++)
            ((octet *)(tangent.parts + part * tangent.count + column))[v] = parts[part][v];
}

static void advance_columns(const struct slosh_view *view, const struct factors *by,
                            const struct slosh_tangent *tangent, int column, int end, bool driven)
{
    for (; column + BLOCK * OCTET <= end; column += BLOCK * OCTET)
        advance_block(view, by, *tangent, column, (struct block){.vectors = BLOCK, driven});
    if (column < end)
        advance_block(view, by, *tangent, column, (struct block){.vectors = 1, driven});
}

VECTORISED void slosh_tangent_step(const struct slosh_view *view,
                                   const struct slosh_stepper *stepper,
                                   const struct slosh_state *state, const struct slosh_drive *drive,
                                   const struct slosh_tangent *tangent)
{
    struct factors by;
    find_factors(&by, view, stepper, *state, drive);
    advance_columns(view, &by, tangent, 0, tangent->first_driven, false);
    advance_columns(view, &by, tangent, tangent->first_driven, tangent->count, true);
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
