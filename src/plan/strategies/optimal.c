/* The `optimal` strategy: the shortest motion that holds every limit, with free tilt and path. */
#include <stdio.h>

#include "plan/check.h"
#include "plan/optimal/search.h"
#include "plan/strategies/carry.h"
#include "plan/strategy.h"

#define NEGLIGIBLE 0.01  /* of the wave limits: a wave that is not worth lowering */
#define EXTENT_SHARE 0.2 /* of a curved path's size: the most that it is strayed from */
#define SEED_GROWTH 1.12 /* from one duration that is tried for the seed to the next */
#define BACK_OFF 1.2     /* times the duration at which a search failed */
#define FIRST_GUESS 0.65 /* of the seed's duration: about what optimising gains */

/* Of the wave limit, that a plan for a soft arm aims for: its servos will add the rest. */
#define SOFT_SHARE 0.33

/* More spans gain little, and the time to plan grows with their cube. */
#define SEED_SPAN 0.032 /* s */
#define FEWEST_SPANS 22
#define USUAL_SPANS 40    /* the most, unless the path's bends need more */
#define SPANS_PER_PIECE 2 /* of a curved path */

/* With a given duration the heave limit may be passed, but the liquid's model must hold; g. */
#define UTMOST_HEAVE (0.95 - SLOSH_LEAST_FORCE)

/* Roughly the shortest `tilt` motion; or failing that, a straight line in joint space. */
static bool find_seed(const struct task *task, struct segment *seed)
{
    const struct robot *robot = &task->limits.rig->robot;
    const struct joint_state *from = &task->start->joints, to = joints_at_rest(task->to);
    struct task calm = *task;
    calm.duration = 0;
    /* The wave that the last step left is for the search to deal with. */
    calm.limits.of.wave += waves_envelope(&task->models, &task->start->waves);
    calm.limits.of.residual = calm.limits.of.wave;
    double least = 2 * M_PI / payload_main_mode(task->models.payload).frequency;
    for (int j = 0; j < robot->joint_count; j++)
        least = greater(least, 1.5 * fabs(to.angle[j] - from->angle[j]) / robot->limits.speed[j]);
    double time = least;
    while (optimal_is_within_reach(task, time, FEWEST_SPANS)) {
        for (int variant = 0; variant < 2; variant++) {
            const struct timing timing = timing_smooth(task->path, variant, time);
            seed->trajectory.count = 0;
            if (!carry(task, &timing, CARRY_ALIGNED, &seed->trajectory))
                continue;
            trajectory_blend(&seed->trajectory, from, NULL);
            if (check_roughly(&calm, seed))
                return true;
        }
        time *= SEED_GROWTH;
    }
    seed->trajectory.count = 0;
    trajectory_add(&seed->trajectory, 0, from);
    trajectory_add(&seed->trajectory, 2 * least, &to);
    return task->path->kind == PATH_LINE;
}

/* A loop that is small beside the corridor would shrink to nothing, so it gets a narrower one. */
static double corridor_for(const struct task *task)
{
    const struct path *path = task->path;
    double extent = path->kind == PATH_LINE ? INFINITY : 0;
    for (size_t i = 0; i < path->outline_count; i++)
        extent = greater(extent, vec3_length(vec3_sub(path->outline[i], path->from)));
    return lesser(task->limits.of.corridor, EXTENT_SHARE * extent);
}

/*
 * A search may end at a duration in which the wave that came before cannot quite be calmed. The
 * calmest motion that is a little longer usually holds.
 */
static bool back_off(struct task task, int spans, struct segment *segment)
{
    if (task.duration > 0 || segment->trajectory.count == 0)
        return false;
    struct trajectory reached = {0};
    trajectory_append(&reached, &segment->trajectory);
    task.duration = BACK_OFF * trajectory_duration(&reached);
    trajectory_stretch(&reached, task.duration);
    const bool found = optimal_search(&task, &reached, spans, segment);
    trajectory_free(&reached);
    return found && usage_holds(&segment->usage, ALL_LIMITS);
}

/* A second search has more heave; or starts with more time, and holds the residual throughout. */
static bool optimise(const struct task *task, struct trajectory *seed, int spans,
                     struct segment *segment)
{
    struct task aimed = *task;
    struct plan_limits *limits = &aimed.limits.of;
    limits->corridor = corridor_for(task);
    if (!task->limits.rig->exact && task->duration <= 0)
        limits->wave = lesser(limits->wave, SOFT_SHARE * limits->wave +
                                                waves_envelope(&task->models, &task->start->waves));
    limits->residual = lesser(limits->residual, limits->wave);
    limits->heave = lesser(limits->heave, UTMOST_HEAVE);
    if (!optimal_search(&aimed, seed, spans, segment) && !back_off(aimed, spans, segment)) {
        limits->wave = task->limits.of.wave;
        aimed.thorough = true;
        if (task->duration > 0)
            limits->heave = UTMOST_HEAVE;
        else
            trajectory_stretch(seed, 2 * trajectory_duration(seed));
        if (!optimal_search(&aimed, seed, spans, segment))
            return false;
    }
    /* Its use is told of the task's own limits. */
    segment->usage.of[LIMIT_CORRIDOR] *= limits->corridor / task->limits.of.corridor;
    segment->usage.of[LIMIT_WAVE] *= limits->wave / task->limits.of.wave;
    segment->usage.of[LIMIT_RESIDUAL] *= limits->residual / task->limits.of.residual;
    segment->usage.of[LIMIT_HEAVE] *= limits->heave / task->limits.of.heave;
    return true;
}

/* Gives why it failed, or NULL. */
static const char *search(const struct task *task, struct segment *segment)
{
    struct segment seed = {.waves = segment->waves};
    const bool seeded = find_seed(task, &seed);
    const double found = trajectory_duration(&seed.trajectory);
    const double duration = task->duration > 0 ? task->duration : FIRST_GUESS * found;
    const int spans =
        (int)greater(2 * round(clamp(found / SEED_SPAN, FEWEST_SPANS, USUAL_SPANS) / 2),
                     SPANS_PER_PIECE * task->path->pieces);
    const char *failure = "the step is too long to optimise";
    if (seeded && optimal_is_within_reach(task, duration, spans)) {
        trajectory_stretch(&seed.trajectory, duration);
        trajectory_blend(&seed.trajectory, &task->start->joints, task->fixed_end ? task->to : NULL);
        failure = optimise(task, &seed.trajectory, spans, segment)
                      ? NULL
                      : "the search found no plan that passed the check";
    }
    trajectory_free(&seed.trajectory);
    return failure;
}

/* What is to be made small: the duration or, if that is given, the wave. */
static double goal_of(const struct task *task, const struct segment *segment)
{
    if (task->duration <= 0)
        return trajectory_duration(&segment->trajectory);
    return greater(segment->usage.of[LIMIT_WAVE], segment->usage.of[LIMIT_RESIDUAL]);
}

/* Swaps in the plan of a closed form, if it is better or the segment is no plan. */
static bool try_instead(const struct generator *strategy, const struct task *task, bool planned,
                        struct segment *segment)
{
    struct waves waves;
    struct segment other = {.waves = &waves};
    /* One that does not hold even at the duration to beat is not worth a search. */
    struct task probe = *task;
    probe.least = probe.longest = 0.99 * trajectory_duration(&segment->trajectory);
    const bool promising = !planned || task->duration > 0 || strategy->generate(&probe, &other);
    const bool better = promising && strategy->generate(task, &other) &&
                        (!planned || goal_of(task, &other) < goal_of(task, segment));
    /* With no plan at all, the usage must tell why. */
    if (better || (!planned && segment->trajectory.count == 0))
        segment_take(task, segment, &other);
    trajectory_free(&other.trajectory);
    return better;
}

/* A soft arm raises more wave from brisk corrections than they take off a plan that is calm. */
static bool tilt_will_do(const struct task *task, struct segment *segment)
{
    if (task->duration <= 0 || !tilt_strategy.generate(task, segment))
        return false;
    if (goal_of(task, segment) < NEGLIGIBLE)
        return true;
    snprintf(segment->note, sizeof segment->note, "%s",
             "moves as tilt does, which holds every limit in this time and shakes a soft arm less");
    return !task->limits.rig->exact && usage_holds(&segment->usage, ALL_LIMITS);
}

static bool generate(const struct task *task, struct segment *segment)
{
    if (tilt_will_do(task, segment))
        return true;
    segment->trajectory.count = 0;
    segment->note[0] = '\0';
    const char *failure = search(task, segment);
    const struct generator *closed_forms[] = {&tilt_strategy, &shaped_strategy}, *used = NULL;
    for (size_t i = 0; i < COUNT_OF(closed_forms); i++)
        if (try_instead(closed_forms[i], task, !failure || used, segment))
            used = closed_forms[i];
    if (used)
        snprintf(segment->note, sizeof segment->note, "fell back on %s: %s", used->name,
                 failure ? failure : "the search found nothing better");
    return (!failure || used) && !task_cancelled(task);
}

const struct generator optimal_strategy = {
    "optimal", "the shortest that holds every limit, with free tilt and path", generate};
