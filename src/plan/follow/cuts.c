/* Planes for the limits that look at one instant, whichever the table of constraints lists. */
#include "plan/follow/problem.h"

static const struct leeway of_joint = {0.002, 0.003, 0.013};
static const struct leeway of_place = {0.001, 0.005, 0.055};
static const struct leeway of_force = {0.005, 0.025, 0.075};

static unsigned linear_limits(void)
{
    unsigned set = 0;
    for (enum limit limit = 0; limit < LIMITS; limit++)
        set |= constraints[limit]->linear ? LIMIT_BIT(limit) : 0;
    return set;
}

static void note(struct findings *found, const struct use *use, double size, enum slack slack,
                 struct leeway leeway)
{
    size = isnan(size) ? INFINITY : size;
    found->excess[slack] = greater(found->excess[slack], size - 1 + leeway.guard);
    if (size > found->usage.of[use->limit]) {
        found->usage.of[use->limit] = size;
        found->usage.part[use->limit] = use->part;
    }
}

void find_bounds(struct problem *problem)
{
    struct instant zero = {0}, one = {0};
    for (int j = 0; j < problem->joints; j++)
        one.joints.angle[j] = one.joints.speed[j] = one.joints.accel[j] = one.jerk[j] = 1;
    struct use offsets[ALL_USES], sums[ALL_USES];
    problem->bound_count = constraints_measure(problem->limits, linear_limits(), &zero, offsets);
    constraints_measure(problem->limits, linear_limits(), &one, sums);
    for (int i = 0; i < problem->bound_count; i++)
        problem->bounds[i] = (struct bound){offsets[i], constraints[offsets[i].limit]->order,
                                            offsets[i].part, sums[i].value - offsets[i].value};
}

/* A speed is bounded through the middle Bezier point of its step, which its peak cannot pass. */
static double lead_of(const struct problem *problem, const struct bound *bound)
{
    return bound->order == ORDER_SPEED ? problem->trial.dt / 2 : 0;
}

static bool cut_bound(struct problem *problem, const struct bound *bound, int step, double use)
{
    double *row = qp_next_row(problem->qp);
    if (!row)
        return false;
    const struct basis *basis = &problem->basis[step];
    for (int k = 0; k < basis->count; k++)
        row[(basis->first + k) * problem->joints + bound->joint] =
            copysign(1, use) * bound->slope *
            (basis->weight[bound->order][k] +
             lead_of(problem, bound) * basis->weight[ORDER_ACCEL][k]);
    cut_add(problem, row, 1 - of_joint.aim - fabs(use), SLACK_JOINT);
    return true;
}

int cut_joints(struct problem *problem, enum cut cut, struct findings *found)
{
    const struct horizon *trial = &problem->trial;
    const double least = cut_level(problem, cut, of_joint, SLACK_JOINT);
    int count = 0;
    for (const struct bound *bound = problem->bounds;
         bound < problem->bounds + problem->bound_count; bound++) {
        const int first = bound->order < ORDER_JERK; /* the present motion is given */
        double use[MAX_STEPS + 2] = {0}, most = 0;
        for (int i = first; i <= trial->steps; i++) {
            use[i] = bound->use.value +
                     bound->slope * (horizon_value(trial, i, bound->order, bound->joint) +
                                     lead_of(problem, bound) * trial->at[i].accel[bound->joint]);
            most = greater(most, fabs(use[i]));
        }
        note(found, &bound->use, most, SLACK_JOINT, of_joint);
        for (int i = first; i <= trial->steps && most > least; i++) {
            const bool peak =
                i == first || (bound->order >= ORDER_ACCEL ? horizon_is_knot(trial, i)
                                                           : fabs(use[i]) > fabs(use[i - 1]) &&
                                                                 fabs(use[i]) >= fabs(use[i + 1]));
            if (peak && fabs(use[i]) > least)
                count += cut_bound(problem, bound, i, use[i]);
        }
    }
    return count;
}

static enum slack slack_of(enum limit limit)
{
    return LIMIT_BIT(limit) & LIQUID_LIMITS ? SLACK_HEAVE : SLACK_OTHER;
}

static struct leeway leeway_of(enum limit limit)
{
    const struct leeway leeway = constraints[limit]->order == ORDER_ANGLE ? of_place : of_force;
    const double margin = constraints[limit]->margin;
    return (struct leeway){leeway.guard + margin, leeway.aim + margin, leeway.near + margin};
}

/* One plane for each use of one limit at one step that is marked. */
static void cut_instant(struct problem *problem, enum limit limit, int step, const bool *marked)
{
    struct use uses[ALL_USES];
    double gradient[MAX_USES][ORDERS][MAX_JOINTS], *row;
    const int count =
        constraints_measure(problem->limits, LIMIT_BIT(limit), &problem->at[step], uses);
    constraints_gradient(problem->limits, LIMIT_BIT(limit), &problem->at[step], gradient);
    const struct basis *basis = &problem->basis[step];
    for (int u = 0; u < count; u += use_width(&uses[u])) {
        if (!marked[u] || !(row = qp_next_row(problem->qp)))
            continue;
        const double size = use_size(&uses[u]);
        for (int c = u; c < u + use_width(&uses[u]); c++)
            for (enum derivative order = 0; order <= constraints[limit]->order; order++)
                for (int k = 0; k < basis->count; k++)
                    for (int j = 0; j < problem->joints; j++)
                        row[(basis->first + k) * problem->joints + j] +=
                            uses[c].value / size * gradient[c][order][j] * basis->weight[order][k];
        cut_add(problem, row, 1 - leeway_of(limit).aim - size, slack_of(limit));
    }
}

static void cut_limit(struct problem *problem, enum limit limit, enum cut cut,
                      struct findings *found)
{
    const struct leeway leeway = leeway_of(limit);
    const double least = cut_level(problem, cut, leeway, slack_of(limit));
    double size[MAX_STEPS + 2][MAX_USES], most = 0;
    int count = 0;
    for (int i = 1; i <= problem->steps; i++) {
        struct use uses[ALL_USES];
        count = constraints_measure(problem->limits, LIMIT_BIT(limit), &problem->at[i], uses);
        if (count == 0)
            return;
        for (int u = 0; u < count; u += use_width(&uses[u])) {
            size[i][u] = size[i + 1][u] = use_size(&uses[u]);
            if (!(size[i][u] <= most))
                note(found, &uses[u], most = size[i][u], slack_of(limit), leeway);
        }
    }
    const int width = constraints[limit]->norm == NORM_VECTOR ? 3 : 1;
    for (int i = 1; i <= problem->steps && most > least; i++) {
        bool marked[MAX_USES], any = false;
        for (int u = 0; u < count; u += width) {
            const bool peak =
                (i == 1 || size[i][u] > size[i - 1][u]) && size[i][u] >= size[i + 1][u];
            marked[u] = size[i][u] > least && (peak || horizon_is_knot(&problem->trial, i));
            any = any || marked[u];
        }
        if (any)
            cut_instant(problem, limit, i, marked);
    }
}

void cut_instants(struct problem *problem, enum cut cut, struct findings *found)
{
    for (enum limit limit = 0; limit < LIMITS && problem->objective->heed <= HEED_INSTANTS; limit++)
        if (!constraints[limit]->linear && !(LIMIT_BIT(limit) & WAVE_LIMITS))
            cut_limit(problem, limit, cut, found);
}
