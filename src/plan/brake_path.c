#include "plan/brake_path.h"

/* The first three control points of the spline match the present lean. The last three are 0. */
enum { BAND = 4, FIXED = 3, POINTS = BRAKE_SPANS + FIXED };

/* The lean's derivatives at a node, in spans, from the control points that begin there. */
static const double stencils[BRAKE_ORDERS][BAND] = {{-0.5, 0, 0.5}, {1, -2, 1}, {-1, 3, -3, 1}};
static const double value_stencil[BAND] = {1.0 / 6, 4.0 / 6, 1.0 / 6};

static struct vec3 level(struct vec3 v)
{
    return (struct vec3){v.x, v.y, 0};
}

static struct brake_node first_node(const struct cup_motion *from)
{
    struct brake_node node = {from->position, from->velocity, from->accel, .lean = {0}};
    double scale = 1 / from->axis.z;
    node.lean = vec3_scale(from->axis, scale);
    node.lean_rate =
        vec3_scale(vec3_add_scaled(from->axis_rate, node.lean, -from->axis_rate.z), scale);
    struct vec3 rest = vec3_add_scaled(from->axis_accel, node.lean_rate, -2 * from->axis_rate.z);
    node.lean_accel = vec3_scale(vec3_add_scaled(rest, node.lean, -from->axis_accel.z), scale);
    return node;
}

/* The weight of a node in the integral of what is straight between nodes, in spans. */
static double share_of(int node)
{
    return node == 0 || node == BRAKE_SPANS ? 0.5 : 1;
}

/* Sets each node's upward acceleration: the present one fades, and a plateau takes the speed. */
static void plan_lift(struct brake_node *nodes, int spans, double span)
{
    double ramp = greater(spans / 4.0, 1), plateau[BRAKE_SPANS + 1];
    double speed = nodes[0].velocity.z / span, area = 0, first = nodes[0].accel.z;
    for (int k = 0; k <= BRAKE_SPANS; k++) {
        plateau[k] = clamp(lesser(k, spans - k) / ramp, 0, 1);
        nodes[k].accel.z = first * greater(1 - k / ramp, 0);
        speed += share_of(k) * nodes[k].accel.z;
        area += plateau[k];
    }
    for (int k = 0; k <= BRAKE_SPANS; k++)
        nodes[k].accel.z -= plateau[k] * speed / area;
}

/* Sets the sideways force that the liquid is left with. Fading over one period raises no wave. */
static void plan_side_force(struct brake_node *nodes, struct vec3 side, double spans)
{
    struct vec3 first =
        vec3_add_scaled(nodes[0].accel, nodes[0].lean, -(GRAVITY + nodes[0].accel.z));
    for (int k = 0; k <= BRAKE_SPANS; k++) {
        double left = greater(1 - k / spans, 0);
        double given = lesser(lesser(k, BRAKE_SPANS - k) / spans, 1);
        nodes[k].accel.x = first.x * left + side.x * given;
        nodes[k].accel.y = first.y * left + side.y * given;
    }
}

/* Solves for the free points of a banded, positive definite system, whose upper half is given. */
static void solve_band(double band[POINTS][BAND], struct vec3 right[POINTS])
{
    for (int i = FIXED; i < BRAKE_SPANS; i++)
        for (int r = 1; r < BAND && i + r < BRAKE_SPANS; r++) {
            double factor = band[i][r] / band[i][0];
            for (int c = r; c < BAND; c++)
                band[i + r][c - r] -= factor * band[i][c];
            right[i + r] = vec3_add_scaled(right[i + r], right[i], -factor);
        }
    for (int i = BRAKE_SPANS - 1; i >= FIXED; i--) {
        for (int c = 1; c < BAND && i + c < BRAKE_SPANS; c++)
            right[i] = vec3_add_scaled(right[i], right[i + c], -band[i][c]);
        right[i] = vec3_scale(right[i], 1 / band[i][0]);
    }
}

/*
 * Finds the free points, which must take away `speed` when summed under `pull`. In x and y the
 * solution is the smoothest way upright; its z carries the smoothest way to change the speed.
 */
static void solve_points(struct vec3 points[POINTS], const struct brake_shape *shape,
                         const double pull[POINTS], struct vec3 speed)
{
    double band[POINTS][BAND] = {0};
    for (int order = 0; order < BRAKE_ORDERS; order++)
        for (int k = 0; k < BRAKE_SPANS; k++)
            for (int r = 0; r < BAND; r++)
                for (int c = r; c < BAND; c++)
                    band[k + r][c - r] +=
                        shape->weight[order][k] * stencils[order][r] * stencils[order][c];
    for (int i = FIXED; i < BRAKE_SPANS; i++)
        points[i].z = pull[i];
    for (int i = 0; i < FIXED; i++)
        for (int c = FIXED - i; c < BAND; c++)
            points[i + c] = vec3_add_scaled(points[i + c], points[i], -band[i][c]);
    solve_band(band, points);

    for (int i = 0; i < BRAKE_SPANS; i++)
        speed = vec3_add_scaled(speed, points[i], pull[i]);
    for (int i = FIXED; i < BRAKE_SPANS; i++)
        points[i] = level(vec3_add_scaled(points[i], speed, -points[i].z / speed.z));
}

static struct vec3 weighted(const struct vec3 *points, const double stencil[BAND], double scale)
{
    struct vec3 sum = {0};
    for (int i = 0; i < FIXED; i++)
        sum = vec3_add_scaled(sum, points[i], stencil[i] * scale);
    return sum;
}

static void plan_lean(struct brake_node *nodes, const struct brake_shape *shape, double span)
{
    struct vec3 points[POINTS] = {0};
    struct vec3 rate = vec3_scale(nodes[0].lean_rate, span);
    struct vec3 bend = vec3_scale(nodes[0].lean_accel, square(span));
    for (int i = 0; i < FIXED; i++)
        points[i] = level(vec3_add_scaled(vec3_add_scaled(nodes[0].lean, rate, i - 1), bend,
                                          i == 1 ? -1.0 / 6 : 1.0 / 3));

    double pull[POINTS] = {0}; /* the speed that a unit of each point adds, m/s */
    struct vec3 speed = nodes[0].velocity;
    for (int k = 0; k <= BRAKE_SPANS; k++) {
        speed = vec3_add_scaled(speed, nodes[k].accel, span * share_of(k));
        for (int i = 0; i < FIXED; i++)
            pull[k + i] += span * share_of(k) * (GRAVITY + nodes[k].accel.z) * value_stencil[i];
    }
    solve_points(points, shape, pull, level(speed));

    for (int k = 0; k <= BRAKE_SPANS; k++) {
        struct vec3 lean = weighted(&points[k], value_stencil, 1);
        nodes[k].accel = vec3_add_scaled(nodes[k].accel, lean, GRAVITY + nodes[k].accel.z);
        nodes[k].lean = vec3_add(lean, VEC3_UP);
        nodes[k].lean_rate = weighted(&points[k], stencils[0], 1 / span);
        nodes[k].lean_accel = weighted(&points[k], stencils[1], 1 / square(span));
    }
}

/* Carries a value and its two derivatives on by `time`, while the second heads for `next`. */
static void coast(struct vec3 *value, struct vec3 *rate, struct vec3 *accel, struct vec3 next,
                  double time, double span)
{
    struct vec3 change = vec3_scale(vec3_sub(next, *accel), time / span);
    struct vec3 bend = vec3_add_scaled(*accel, change, 1.0 / 3);
    *value = vec3_add_scaled(*value, vec3_add_scaled(*rate, bend, time / 2), time);
    *rate = vec3_add_scaled(*rate, vec3_add_scaled(*accel, change, 0.5), time);
    *accel = vec3_add(*accel, change);
}

void brake_path_init(struct brake_path *path, const struct cup_motion *from,
                     const struct brake_shape *shape)
{
    struct brake_node *nodes = path->nodes;
    double span = shape->duration / BRAKE_SPANS;
    path->duration = shape->duration;
    nodes[0] = first_node(from);
    plan_lift(nodes, shape->lift_spans, span);
    plan_side_force(nodes, shape->side, lesser(shape->period / span, BRAKE_SPANS));
    plan_lean(nodes, shape, span);
    for (int k = 0; k < BRAKE_SPANS; k++) {
        struct brake_node node = nodes[k];
        coast(&node.position, &node.velocity, &node.accel, nodes[k + 1].accel, span, span);
        nodes[k + 1].position = node.position;
        nodes[k + 1].velocity = node.velocity;
    }
}

struct cup_motion brake_path_at(const struct brake_path *path, double time)
{
    if (time >= path->duration)
        return (struct cup_motion){.position = path->nodes[BRAKE_SPANS].position, .axis = VEC3_UP};
    double span = path->duration / BRAKE_SPANS;
    int k = (int)lesser(time / span, BRAKE_SPANS - 1);
    struct brake_node at = path->nodes[k];
    const struct brake_node *next = &path->nodes[k + 1];
    coast(&at.position, &at.velocity, &at.accel, next->accel, time - k * span, span);
    coast(&at.lean, &at.lean_rate, &at.lean_accel, next->lean_accel, time - k * span, span);

    double scale = 1 / vec3_length(at.lean);
    struct vec3 axis = vec3_scale(at.lean, scale);
    struct vec3 rate = vec3_scale(vec3_across(at.lean_rate, axis), scale);
    struct vec3 swing =
        vec3_add_scaled(vec3_across(at.lean_accel, axis), rate, -2 * vec3_dot(at.lean_rate, axis));
    struct vec3 accel = vec3_add_scaled(vec3_scale(swing, scale), axis, -vec3_dot(rate, rate));
    return (struct cup_motion){at.position, at.velocity, at.accel, axis, rate, accel};
}
