/* The `optimal` strategy: the shortest motion that holds every limit, with free tilt and path. */
#include <stdio.h>

#include "plan/check.h"
#include "plan/optimal/search.h"
#include "plan/strategy.h"

#define LONGEST_SWING 400.0 /* rad of the first mode; a longer step needs too many samples */
#define NEGLIGIBLE 0.01     /* of the wave limits: a wave that is not worth lowering */
#define EXTENT_SHARE 0.2    /* of a curved path's size: the most that it is strayed from */
#define FIRST_GUESS 0.76    /* of the seed's duration */

/* More spans gain little, and the time to plan grows with their cube. */
#define SEED_SPAN 0.032 /* s */
#define FEWEST_SPANS 22
#define USUAL_SPANS 32    /* the most, unless the path's bends need more */
#define SPANS_PER_PIECE 2 /* of a curved path */

/* With a given duration the heave limit may be passed, but the liquid's model must hold; g. */
#define UTMOST_HEAVE (0.95 - LIQUID_LEAST_FORCE)

static double longest_duration(const struct task *task)
{
    return LONGEST_SWING / liquid_frequency(task->model, 0);
}

/* Makes the seed a straight line in joint space, at the pace of the joints' speed limits. */
static void draw_joint_line(const struct task *task, struct trajectory *track)
{
    double duration = 0.5;
    for (int j = 0; j < JOINTS; j++)
        duration = greater(duration, 2.5 * fabs(task->to[j] - task->from[j]) /
                                         task->rig->robot.limits.speed[j]);
    struct joint_state from = joints_at_rest(task->from), to = joints_at_rest(task->to);
    track->count = 0;
    trajectory_add(track, 0, &from);
    trajectory_add(track, duration, &to);
}

/* The shortest `tilt` motion of still liquid, or failing that any motion between the ends. */
static bool find_seed(const struct task *task, struct curve *seed)
{
    struct task calm = *task;
    struct piece piece = {0};
    calm.duration = 0;
    calm.longest = longest_duration(task);
    for (int pitch = 0; pitch < PITCHES; pitch++)
        calm.liquid[pitch] = liquid_at_rest();
    bool found = tilt_strategy.plan(&calm, &piece) || shaped_strategy.plan(&calm, &piece);
    if (!found && task->path->shape.kind == PATH_LINE) {
        draw_joint_line(task, &piece.track);
        found = true;
    }
    double spans = clamp(trajectory_duration(&piece.track) / SEED_SPAN, FEWEST_SPANS, USUAL_SPANS);
    spans = greater(spans, SPANS_PER_PIECE * task->path->pieces);
    found = found && spans <= MOST_SPANS && task->duration <= calm.longest;
    if (found) {
        curve_from_track(seed, &piece.track, (int)spans);
        seed->duration = task->duration > 0 ? task->duration : FIRST_GUESS * seed->duration;
    }
    trajectory_free(&piece.track);
    return found;
}

/* What is to be made small: the duration or, if that is given, the wave. */
static double goal_of(const struct task *task, const struct piece *piece)
{
    if (task->duration <= 0)
        return trajectory_duration(&piece->track);
    return greater(piece->usage.of[LIMIT_WAVE], piece->usage.of[LIMIT_RESIDUAL]);
}

/* Swaps in the plan of a closed form, if it is better or `piece` is no plan. */
static bool try_instead(const struct strategy *strategy, const struct task *task, bool planned,
                        struct piece *piece)
{
    struct piece other = {0};
    bool held = strategy->plan(task, &other);
    bool better = held && (!planned || goal_of(task, &other) < goal_of(task, piece));
    /* With no plan at all, the usage must tell why. */
    if (better || (!planned && piece->track.count == 0)) {
        struct piece replaced = *piece;
        *piece = other;
        other = replaced;
    }
    trajectory_free(&other.track);
    return better;
}

/* A loop that is small beside the corridor would shrink to nothing, so it gets a narrower one. */
static double corridor_for(const struct task *task)
{
    const struct path *path = task->path;
    if (path->shape.kind == PATH_LINE)
        return task->limits.corridor;
    double extent = 0;
    for (size_t i = 0; i < path->outline_count; i++)
        extent = greater(extent, vec3_length(vec3_sub(path->outline[i], path->shape.from)));
    return lesser(task->limits.corridor, EXTENT_SHARE * extent);
}

/* If the first search fails, a second has more time to start from, or more heave. */
static bool optimise(const struct task *task, struct curve seed, struct piece *piece)
{
    struct task aimed = *task;
    aimed.limits.corridor = corridor_for(task);
    aimed.limits.residual = lesser(task->limits.residual, task->limits.wave);
    aimed.limits.heave = lesser(task->limits.heave, UTMOST_HEAVE);
    if (!optimal_search(&aimed, &seed, piece)) {
        if (task->duration > 0)
            aimed.limits.heave = UTMOST_HEAVE;
        else
            seed.duration = lesser(3 * seed.duration, longest_duration(task));
        if (!optimal_search(&aimed, &seed, piece))
            return false;
    }
    return check_piece(task, piece);
}

/* A soft arm raises more wave from brisk corrections than they take off a plan that is calm. */
static bool tilt_will_do(const struct task *task, struct piece *piece)
{
    if (task->duration <= 0 || !tilt_strategy.plan(task, piece))
        return false;
    if (goal_of(task, piece) < NEGLIGIBLE)
        return true;
    snprintf(piece->note, sizeof piece->note, "%s",
             "moves as tilt does, which holds every limit in this time and shakes a soft arm less");
    return !task->rig->exact && usage_holds(&piece->usage, ALL_LIMITS);
}

static bool plan(const struct task *task, struct piece *piece)
{
    if (tilt_will_do(task, piece))
        return true;
    struct curve seed;
    piece_clear(piece);
    bool seeded = find_seed(task, &seed);
    bool solved = seeded && optimise(task, seed, piece);

    struct task bounded = *task;
    if (solved) /* their searches overshoot a little before they close in */
        bounded.longest = 1.2 * trajectory_duration(&piece->track);
    const struct strategy *closed_forms[] = {&tilt_strategy, &shaped_strategy}, *used = NULL;
    for (size_t i = 0; i < COUNT_OF(closed_forms); i++)
        if (try_instead(closed_forms[i], &bounded, solved || used, piece))
            used = closed_forms[i];
    if (used)
        snprintf(piece->note, sizeof piece->note, "fell back on %s: %s", used->name,
                 !seeded  ? "the step is too long to optimise"
                 : solved ? "the search found nothing better"
                          : "the search found no plan that passed the check");
    return (solved || used) && !task_cancelled(task);
}

const struct strategy optimal_strategy = {
    "optimal", "the shortest that holds every limit, with free tilt and path", plan};
