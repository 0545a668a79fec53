/*
 * The unknowns are the curve's points. The wave at each node is among them, tied to the joints by
 * its equation of motion under a heavy weight, so that every row touches only neighbouring points.
 */
#include "plan/brake_fit.h"

#include <string.h>

#include "math/banded.h"

enum { UNKNOWNS = (BRAKE_POINTS - 1 - BRAKE_GIVEN) * BRAKE_VALUES, JERK = 3, ORDERS, AXIAL = 2 };

_Static_assert(UNKNOWNS <= (int)BANDED_SIZE && 3 * BRAKE_VALUES < BANDED_WIDTH, "it must fit");

#define LIMIT_SHARE 0.96   /* of the joints' limits */
#define LONGEST_STEP 0.6   /* of any point, rad */
#define NEAR_LIMIT 0.6     /* share */
#define HEAVE 0.25         /* in g */
#define RANGE_MARGIN 0.005 /* rad */

/* Each of these costs as much as a wave of a tenth of the cup's radius does at one node. */
#define BROKEN_LAW 0.002  /* of the radius, in the wave's equation */
#define LEFT_OVER 0.06    /* of the radius, in the wave at the end */
#define END_TILT 2e-4     /* rad */
#define END_DROP 0.03     /* or rise, since the brake began, m */
#define LIFT 0.7          /* in g */
#define PAST_HEAVE 0.03   /* in g */
#define PAST_LIMIT 0.03   /* share */
#define PAST_RANGE 0.002  /* rad */
#define PAST_BOUND 0.0003 /* m */

/* The same, for the sideways force in g, and for each derivative as a share of its limit. */
struct manner {
    double side_force, effort[ORDERS];
    double margin; /* kept from the table's clearance and the workspace, m */
};

/* Only an exact arm can trade on the wave's timing. A soft one is kept slosh-free and smooth. */
static const struct manner exact_manner = {0.2, {0, 4, 2, 2}, 0.002},
                           soft_manner = {0.03, {0, 4, 2, 0.7}, 0.012};

/* The angle and its derivatives at a node, in spans, from the points that begin there. */
static const double stencils[ORDERS][ORDERS] = {
    {1.0 / 6, 4.0 / 6, 1.0 / 6}, {-0.5, 0, 0.5}, {1, -2, 1}, {-1, 3, -3, 1}};

/* The cup at one node, and how each joint's angle moves it. */
struct node {
    struct joint_state joints;
    struct cup_motion bob;
    struct vec3 shift[MAX_JOINTS], turn[MAX_JOINTS]; /* of the bob, and of the axis */
    double trespass;
};

struct fit {
    const struct carrier *carrier;
    const struct manner *manner;
    struct brake_curve *curve;
    double span;
    double phase; /* of the main wave over one span, rad */
    double give;  /* its height under a steady sideways force, s^2 */
    struct node nodes[BRAKE_SPANS + 1];
    struct banded system;
    struct brake_flaws flaws;
};

static int unknown(int point, int value)
{
    point = value < BRAKE_WAVE && point > BRAKE_SPANS ? BRAKE_SPANS : point;
    return (point - BRAKE_GIVEN) * BRAKE_VALUES + value;
}

static void add_slope(struct banded_row *row, int point, int value, double slope)
{
    if (point >= BRAKE_GIVEN)
        banded_slope(row, unknown(point, value), slope);
}

static void row_begin(struct banded_row *row, double residual)
{
    row->residual = residual;
    row->count = 0;
}

static void place_node(struct node *node, const struct carrier *carrier,
                       const struct joint_state *joints)
{
    struct robot_frames frames;
    node->joints = *joints;
    node->bob = carrier_bob(carrier, joints, &frames);
    node->trespass = carrier_trespass(carrier, &frames);
    for (int j = 0; j < JOINTS; j++) {
        const struct pose *link = &frames.links[j];
        node->shift[j] = vec3_cross(link->rotation.z, vec3_sub(node->bob.position, link->position));
        node->turn[j] = vec3_cross(link->rotation.z, node->bob.axis);
    }
}

/* A vector as the liquid sees it: turned the shortest way that stands the axis upright. */
static void as_felt(struct vec3 vector, struct vec3 axis, double felt[3])
{
    felt[AXIAL] = vec3_dot(vector, axis);
    double back = (felt[AXIAL] + vector.z) / (1 + axis.z);
    felt[0] = vector.x - back * axis.x;
    felt[1] = vector.y - back * axis.y;
}

/* The force that the bob feels at node k, and its slope on each joint of the node's points. */
static void feel(const struct fit *fit, int k, double force[3], double slope[3][MAX_JOINTS][3])
{
    const struct node *node = &fit->nodes[k];
    as_felt(specific_force(node->bob.accel), node->bob.axis, force);
    for (int j = 0; j < JOINTS; j++) {
        double turn[3];
        as_felt(node->turn[j], node->bob.axis, turn);
        turn[AXIAL] = -(force[0] * turn[0] + force[1] * turn[1]) / GRAVITY;
        for (int i = 0; i < 3; i++) {
            /* A point moves the bob by the lever that its joint has at that point's own time. */
            double shift[3];
            as_felt(node[i - 1].shift[j], node->bob.axis, shift);
            for (int c = 0; c < 3; c++)
                slope[i][j][c] = stencils[2][i] * shift[c] / square(fit->span) -
                                 stencils[0][i] * force[AXIAL] * turn[c];
        }
    }
}

/* Steps the wave on from node k, and costs the forces there. */
static void add_liquid(struct fit *fit, int k)
{
    double radius = fit->carrier->payload->cup.radius, force[3], slope[3][MAX_JOINTS][3];
    feel(fit, k, force, slope);
    double(*points)[BRAKE_VALUES] = &fit->curve->points[k];
    double pull = 2 - 2 * cos(fit->phase);
    double recur[3] = {1, pull * force[AXIAL] / GRAVITY - 2, 1};
    for (int c = 0; c < 3; c++) {
        struct banded_row row, law;
        row_begin(&row, force[c] - (c == AXIAL ? GRAVITY : 0));
        row_begin(&law, 0);
        for (int i = 0; i < 3; i++) {
            for (int j = 0; j < JOINTS; j++) {
                add_slope(&row, k + i, j, slope[i][j][c]);
                add_slope(&law, k + i, j, pull * fit->give * slope[i][j][c]);
            }
            if (c != AXIAL)
                add_slope(&law, k + i, BRAKE_WAVE + c, recur[i]);
        }
        if (c != AXIAL)
            points[2][BRAKE_WAVE + c] = -pull * fit->give * force[c] -
                                        recur[1] * points[1][BRAKE_WAVE + c] -
                                        points[0][BRAKE_WAVE + c];
        banded_add(&fit->system, &row,
                   1 / (GRAVITY * (c == AXIAL ? LIFT : fit->manner->side_force)));
        row.residual = dead_zone(row.residual, HEAVE * GRAVITY);
        if (c != AXIAL)
            banded_add(&fit->system, &law, 1 / (BROKEN_LAW * radius));
        else if (row.residual != 0)
            banded_add(&fit->system, &row, 1 / (GRAVITY * PAST_HEAVE));
    }
}

/* Costs a blend of the wave at node k and at the one before. Gives its size, m. */
static double add_wave(struct fit *fit, int k, double before, double now, double unit)
{
    double size = 0;
    for (int c = BRAKE_WAVE; c < BRAKE_VALUES; c++) {
        struct banded_row row;
        row_begin(&row, before * fit->curve->points[k][c] + now * fit->curve->points[k + 1][c]);
        add_slope(&row, k, c, before);
        add_slope(&row, k + 1, c, now);
        banded_add(&fit->system, &row, 1 / (unit * fit->carrier->payload->cup.radius));
        size += square(row.residual);
    }
    return sqrt(size);
}

/* Costs a vector at the last node, along a direction whose length is the weight. */
static void add_end_row(struct fit *fit, struct vec3 vector, const struct vec3 slopes[MAX_JOINTS],
                        struct vec3 along)
{
    struct banded_row row;
    row_begin(&row, vec3_dot(vector, along));
    for (int j = 0; j < JOINTS; j++)
        add_slope(&row, BRAKE_SPANS, j, vec3_dot(slopes[j], along));
    banded_add(&fit->system, &row, 1);
}

static void add_end(struct fit *fit)
{
    double sine = sin(fit->phase);
    double height = add_wave(fit, BRAKE_SPANS, 0, 1, LEFT_OVER);
    double rising = add_wave(fit, BRAKE_SPANS, -1 / sine, cos(fit->phase) / sine, LEFT_OVER);
    fit->flaws.wave = greater(fit->flaws.wave, hypot(height, rising));
    const struct node *end = &fit->nodes[BRAKE_SPANS];
    struct vec3 travel = vec3_sub(end->bob.position, fit->nodes[0].bob.position);
    add_end_row(fit, end->bob.axis, end->turn, (struct vec3){1 / END_TILT, 0, 0});
    add_end_row(fit, end->bob.axis, end->turn, (struct vec3){0, 1 / END_TILT, 0});
    add_end_row(fit, travel, end->shift, (struct vec3){0, 0, 1 / END_DROP});
}

static void joint_row(const struct fit *fit, int k, int j, int order, struct banded_row *row)
{
    row_begin(row, 0);
    for (int i = 0; i < (order == JERK ? 4 : 3); i++) {
        row->residual += stencils[order][i] * fit->curve->points[k + i][j];
        add_slope(row, k + i, j, stencils[order][i]);
    }
}

static void add_joint(struct fit *fit, int k, int j)
{
    const struct rig *rig = fit->carrier->rig;
    double span = fit->span;
    const double limits[ORDERS] = {0, rig->robot.limits.speed[j] * span,
                                   rig->robot.limits.accel[j] * square(span),
                                   rig->robot.limits.jerk[j] * span * square(span)};
    struct banded_row row;
    for (int order = 1; order < ORDERS; order++) {
        joint_row(fit, order == JERK ? k - 1 : k, j, order, &row);
        banded_add(&fit->system, &row, 1 / (fit->manner->effort[order] * limits[order]));
        double use = fabs(row.residual) / limits[order];
        fit->flaws.use = greater(fit->flaws.use, use);
        row.residual = dead_zone(row.residual, LIMIT_SHARE * limits[order]);
        /* Near a limit the row costs nothing, but it keeps the step from swinging far across. */
        if (use > NEAR_LIMIT)
            banded_add(&fit->system, &row,
                       1 / ((row.residual != 0 ? PAST_LIMIT : 0.4) * limits[order]));
    }
    const struct link *link = &rig->robot.links[j];
    double start = fit->nodes[0].joints.angle[j], angle = fit->nodes[k].joints.angle[j];
    double past = angle - clamp(angle, lesser(link->lower + RANGE_MARGIN, start),
                                greater(link->upper - RANGE_MARGIN, start));
    if (past != 0) {
        joint_row(fit, k, j, 0, &row);
        row.residual = past;
        banded_add(&fit->system, &row, 1 / PAST_RANGE);
    }
}

/* The table and the workspace. They are seldom near, so their slopes are found by differences. */
static void add_bounds(struct fit *fit, int k)
{
    const double nudge = 1e-4; /* rad */
    const struct node *node = &fit->nodes[k];
    double past = node->trespass - greater(fit->nodes[0].trespass, -fit->manner->margin);
    if (!(past > 0))
        return;
    fit->flaws.trespass =
        greater(fit->flaws.trespass, node->trespass - greater(fit->nodes[0].trespass, 0));
    double slope[MAX_JOINTS];
    for (int j = 0; j < JOINTS; j++) {
        struct joint_state joints = node->joints;
        struct robot_frames frames;
        joints.angle[j] += nudge;
        robot_place(&fit->carrier->rig->robot, joints.angle, &frames);
        slope[j] = (carrier_trespass(fit->carrier, &frames) - node->trespass) / nudge;
    }
    struct banded_row row;
    row_begin(&row, past);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < JOINTS; j++)
            add_slope(&row, k + i, j, stencils[0][i] * slope[j]);
    banded_add(&fit->system, &row, 1 / PAST_BOUND);
}

static void assess(struct fit *fit)
{
    memset(&fit->system, 0, sizeof fit->system);
    fit->flaws = (struct brake_flaws){0};
    for (int k = 1; k <= BRAKE_SPANS; k++) {
        struct joint_state joints = brake_curve_at(fit->curve, k * fit->span);
        place_node(&fit->nodes[k], fit->carrier, &joints);
    }
    for (int k = 1; k <= BRAKE_SPANS; k++) {
        for (int j = 0; j < JOINTS; j++)
            add_joint(fit, k, j);
        add_bounds(fit, k);
        if (k == BRAKE_SPANS)
            break;
        add_liquid(fit, k);
        double wave = add_wave(fit, k, 0, 1, 0.1);
        if (k >= BRAKE_SPANS / 4)
            fit->flaws.wave = greater(fit->flaws.wave, wave);
    }
    add_end(fit);
    fit->flaws.cost = fit->system.cost;
}

/* The wave that is there already is left out where its phase is lost, or cannot be met. */
static void attach_wave(const struct fit *fit, struct brake_curve *curve, double true_phase)
{
    const struct carrier *carrier = fit->carrier;
    const struct cup_motion *bob = &fit->nodes[0].bob;
    double force[3], known = carrier->rig->exact && true_phase == fit->phase;
    as_felt(specific_force(bob->accel), bob->axis, force);
    const double height[] = {carrier->wave.x, carrier->wave.y};
    const double rising[] = {carrier->wave_ahead.x, carrier->wave_ahead.y};
    for (int c = 0; c < 2; c++) {
        double steady = -fit->give * force[c], now = known * height[c];
        curve->points[1][BRAKE_WAVE + c] = now;
        curve->points[2][BRAKE_WAVE + c] =
            steady + (now - steady) * cos(fit->phase) + known * rising[c] * sin(fit->phase);
    }
}

static void move(struct brake_curve *curve, const double step[UNKNOWNS])
{
    double longest = LONGEST_STEP;
    for (int i = 0; i < UNKNOWNS; i++)
        longest = greater(longest, fabs(step[i]));
    for (int i = BRAKE_GIVEN; i < BRAKE_POINTS; i++)
        for (int j = 0; j < JOINTS; j++)
            curve->points[i][j] += step[unknown(i, j)] * LONGEST_STEP / longest;
}

struct brake_flaws brake_fit(struct brake_curve *curve, const struct carrier *carrier,
                             const struct joint_state *from, int steps)
{
    const struct slosh_mode mode = payload_main_mode(carrier->payload);
    double phase = mode.frequency * brake_span(curve);
    struct brake_curve trial = *curve;
    struct fit fit = {carrier,          carrier->rig->exact ? &exact_manner : &soft_manner,
                      &trial,           brake_span(curve),
                      lesser(phase, 2), .give = mode.gain / square(mode.frequency)};
    place_node(&fit.nodes[0], carrier, from);
    attach_wave(&fit, &trial, phase);

    struct brake_flaws best = {.cost = INFINITY};
    double last = INFINITY;
    for (int i = 0;; i++) {
        assess(&fit);
        if (fit.flaws.cost < best.cost) {
            best = fit.flaws;
            *curve = trial;
        }
        if (i == steps || fabs(fit.flaws.cost - last) < 0.03 * fit.flaws.cost)
            return best;
        last = fit.flaws.cost;
        double step[UNKNOWNS];
        banded_solve(&fit.system, UNKNOWNS, step);
        move(&trial, step);
    }
}
