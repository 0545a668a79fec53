#include "plan/optimal/limits.h"

#include <cblas.h>
#include <stdlib.h>

#include "base/error.h"
#include "plan/check.h"

const double excess_weights[LIMITS] = {
    [LIMIT_RANGE] = 1,  [LIMIT_TABLE] = 0.4,     [LIMIT_WORKSPACE] = 0.4, [LIMIT_CORRIDOR] = 0.2,
    [LIMIT_SPEED] = 1,  [LIMIT_ACCEL] = 0.5,     [LIMIT_JERK] = 0.2,      [LIMIT_TORQUE] = 0.3,
    [LIMIT_WAVE] = 0.1, [LIMIT_RESIDUAL] = 0.05, [LIMIT_HEAVE] = 0.2,
};

/* The residual is sampled at this angle of the first mode's swing, rad. */
#define RING_STEP 0.14

#define ROOM_SIZE 0.1 /* m: stands for the size of the table's limit, and of the workspace's */

static double usual_share(enum limit limit)
{
    return 0.998 - EXCESS_ALLOWED / excess_weights[limit];
}

void optimal_limits_init(struct bounds *limits, const struct problem *problem)
{
    const struct task *task = problem->task;
    int rings = (int)ceil(RESIDUAL_WINDOW * liquid_frequency(task->model, 0) / RING_STEP) + 1;
    *limits = (struct bounds){.level = 1, .rings = rings};
    for (int limit = 0; limit < LIMITS; limit++)
        limits->share[limit] = usual_share(limit);
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        limits->ringing[pitch] = allocated(malloc(rings * sizeof(struct liquid_stepper)));
        for (int i = 0; i < rings; i++)
            liquid_stepper_init(&limits->ringing[pitch][i], task->model,
                                RESIDUAL_WINDOW * i / (rings - 1),
                                pitch_factor(&task->limits, pitch));
    }
    for (int i = 0; i < WALL_POINTS; i++) {
        double angle = 2 * M_PI * i / WALL_POINTS;
        limits->around[0][i] = (float)cos(angle);
        limits->around[1][i] = (float)sin(angle);
        limits->around[2][i] = (float)cos(2 * angle);
        limits->around[3][i] = (float)sin(2 * angle);
    }
}

void optimal_limits_free(struct bounds *limits)
{
    for (int pitch = 0; pitch < PITCHES; pitch++)
        free(limits->ringing[pitch]);
}

/* Holds a signal within `size` of `middle`. */
static void bound_size(struct bounds *limits, enum limit limit, int signal, double middle,
                       double size)
{
    double used = limits->share[limit] * size;
    limits->bounds[limits->bound_count++] =
        (struct band){limit, signal, middle - used, middle + used, excess_weights[limit] / size};
}

/* Holds a signal inside a range, or no further outside it than the curve's ends are. */
static void bound_range(struct bounds *limits, const struct problem *problem, enum limit limit,
                        int signal, double low, double high)
{
    if (!isfinite(low) && !isfinite(high))
        return;
    double size = limit == LIMIT_RANGE ? (high - low) / 2 : ROOM_SIZE;
    double margin = (1 - limits->share[limit]) * size;
    double first = problem->samples[0].value[signal];
    double last = problem->samples[problem->count - 1].value[signal];
    limits->bounds[limits->bound_count++] =
        (struct band){limit, signal, lesser(low + margin, lesser(first, last)),
                      greater(high - margin, greater(first, last)), excess_weights[limit] / size};
}

static void bound_joint(struct bounds *limits, const struct problem *problem, int j)
{
    const struct rig *rig = problem->task->rig;
    const struct link *link = &rig->robot.links[j];
    double unseen =
        rig->robot.limits.jerk[j] * square(problem->curve.duration / problem->count) / 8;
    bound_range(limits, problem, LIMIT_RANGE, SIGNAL_ANGLE + j, link->lower, link->upper);
    bound_size(limits, LIMIT_SPEED, SIGNAL_SPEED + j, 0,
               rig->robot.limits.speed[j] - lesser(unseen / 2, 0.01 * rig->robot.limits.speed[j]));
    bound_size(limits, LIMIT_ACCEL, SIGNAL_ACCEL + j, 0, rig->robot.limits.accel[j]);
    bound_size(limits, LIMIT_JERK, SIGNAL_JERK + j, 0, rig->robot.limits.jerk[j]);
    if (rig->exact)
        return;
    for (int side = 0; side < 2; side++)
        bound_size(limits, LIMIT_TORQUE, SIGNAL_TORQUE + 2 * j + side, 0, TORQUE_SHARE);
}

void optimal_limits_update(struct bounds *limits, const struct problem *problem)
{
    const struct scene *space = &problem->task->rig->scene;
    limits->bound_count = 0;
    for (int j = 0; j < JOINTS; j++)
        bound_joint(limits, problem, j);
    bound_size(limits, LIMIT_HEAVE, SIGNAL_AXIAL, GRAVITY, problem->task->limits.heave * GRAVITY);
    bound_range(limits, problem, LIMIT_TABLE, SIGNAL_LOWEST, space->table + space->clearance,
                INFINITY);
    bound_range(limits, problem, LIMIT_WORKSPACE, SIGNAL_POSITION, space->low.x, space->high.x);
    bound_range(limits, problem, LIMIT_WORKSPACE, SIGNAL_POSITION + 1, space->low.y, space->high.y);
    bound_range(limits, problem, LIMIT_WORKSPACE, SIGNAL_POSITION + 2, space->low.z, space->high.z);
}

void optimal_limits_tighten(struct bounds *limits, const struct problem *problem,
                            const struct usage *checked, enum limit end)
{
    double excess[LIMITS];
    optimal_find_excess(limits, problem, excess);
    for (enum limit limit = 0; limit < end; limit++) {
        struct usage alone = {0};
        alone.of[limit] = checked->of[limit];
        double unseen =
            checked->of[limit] - excess[limit] / excess_weights[limit] - usual_share(limit);
        if (!usage_holds(&alone, ALL_LIMITS))
            limits->share[limit] *= 1 - clamp(unseen, 0, 0.1);
    }
    optimal_limits_update(limits, problem);
}

static double bound_excess(const struct bounds *limits, const struct problem *problem,
                           const struct cut *cut, double *row, double *by_stretch)
{
    const struct band *bound = &limits->bounds[cut->index];
    const struct sample *sample = &problem->samples[cut->sample];
    double edge = cut->side > 0 ? bound->high : bound->low, scale = cut->side * bound->scale;
    optimal_add_slope(problem, cut->sample, bound->signal, scale, row);
    *by_stretch = scale * stretch_slope(sample, bound->signal, edge);
    return scale * (sample->value[bound->signal] - edge);
}

static double corridor_excess(const struct bounds *limits, const struct problem *problem,
                              const struct cut *cut, double *row)
{
    const struct sample *sample = &problem->samples[cut->sample];
    double scale = excess_weights[LIMIT_CORRIDOR] / problem->task->limits.corridor;
    double outward[] = {cut->outward.x, cut->outward.y, cut->outward.z};
    for (int axis = 0; axis < 3; axis++)
        optimal_add_slope(problem, cut->sample, SIGNAL_POSITION + axis, scale * outward[axis], row);
    double distance =
        vec3_dot(cut->outward, vec3_sub(position_in(sample->value), sample->lane.from)) -
        greater(0, vec3_dot(cut->outward, sample->lane.way));
    return scale * distance - excess_weights[LIMIT_CORRIDOR] * limits->share[LIMIT_CORRIDOR];
}

/* How much each of a wall's parts, or of the parts of the liquid that was left, adds to a cut. */
static void find_mix(const struct bounds *limits, const struct cut *cut, float mix[LIQUID_PARTS])
{
    float wall[WALL_PARTS] = {1};
    for (int part = 1; part < WALL_PARTS; part++)
        wall[part] = limits->around[part - 1][cut->side];
    if (cut->limit == LIMIT_WAVE) {
        for (int part = 0; part < WALL_PARTS; part++)
            mix[part] = wall[part];
        return;
    }
    const struct liquid_stepper *ringing = &limits->ringing[cut->index][cut->sample];
    for (int n = 0; n < SHAPES; n++)
        for (int xy = 0; xy < 2; xy++) {
            double share = n == SHAPE_RING && xy ? 0 : wall[wall_part_of(n) + xy];
            mix[2 * n + xy] = (float)(share * ringing->keep[n]);
            mix[2 * (SHAPES + n) + xy] = (float)(share * ringing->flow_to_height[n]);
        }
}

static double wave_excess(const struct bounds *limits, const struct problem *problem,
                          const struct cut *cut, double *row, double *by_goal)
{
    bool moving = cut->limit == LIMIT_WAVE;
    const struct affine *parts = moving ? &problem->walls[cut->index] : &problem->left[cut->index];
    int first = moving ? cut->sample * WALL_PARTS : 0, count = moving ? WALL_PARTS : LIQUID_PARTS;
    int felt = unknowns_felt(problem, moving ? cut->sample : problem->count - 1);
    float mix[LIQUID_PARTS], slopes[MOST_SPANS * JOINTS];
    find_mix(limits, cut, mix);
    cblas_sgemv(CblasRowMajor, CblasTrans, count, felt, 1,
                parts->by_unknown + first * problem->width, problem->width, mix, 1, 0, slopes, 1);
    double weight = excess_weights[cut->limit];
    double allowed = wave_allowed(limits, problem->task, cut->limit);
    double scale = weight / (allowed * level_unit(limits));
    for (int i = 0; i < felt; i++)
        row[i] += scale * slopes[i];
    double height = 0, by_stretch = 0;
    for (int part = 0; part < count; part++) {
        height += mix[part] * parts->value[first + part];
        by_stretch += mix[part] * parts->by_stretch[first + part];
    }
    *by_goal = stretches(problem) ? scale * by_stretch : -weight;
    return scale * (height - allowed * limits->level);
}

double optimal_cut_excess(const struct bounds *limits, const struct problem *problem,
                          const struct cut *cut, double *row)
{
    double *extra = row + curve_unknowns(&problem->curve);
    extra[UNKNOWN_EXCESS] = -1;
    if (cut->limit == LIMIT_WAVE || cut->limit == LIMIT_RESIDUAL)
        return wave_excess(limits, problem, cut, row, &extra[UNKNOWN_GOAL]);
    if (cut->limit == LIMIT_CORRIDOR)
        return corridor_excess(limits, problem, cut, row);
    double by_stretch, excess = bound_excess(limits, problem, cut, row, &by_stretch);
    extra[UNKNOWN_GOAL] = stretches(problem) ? by_stretch : 0;
    return excess;
}
