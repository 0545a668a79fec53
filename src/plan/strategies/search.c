#include "plan/strategies/search.h"

#include "plan/check.h"

#define LEAST_DURATION 0.05 /* s */
#define CLOSENESS 0.001     /* of the result to the shortest duration, as a share */
#define LEAST_GROWTH 0.005  /* from one try to the next */
#define MOST_GROWTH 0.3     /* as a logarithm; far too fast a motion follows no power law */
#define BROKEN 1e9          /* above any use of the wave limits */
#define PATIENCE 80         /* tries of one variant, after which the search hurries */

/* The most that a use falls with the duration, as a power of it. The residual beats against it. */
#define BEATING_POWER 16
#define PLACE_POWER 4

struct search {
    const struct task *task;
    const struct family *family;
    struct segment *segment;
};

/* A duration that was tried, s, and what it used. */
struct attempt {
    double duration;
    struct usage usage;
};

struct candidate {
    struct attempt failed;
    double next; /* s */
    int tries;
};

/* Draws one motion into the segment, and puts it to one of the checks. */
static bool holds(const struct search *search, int variant, double duration,
                  bool (*check)(const struct task *, struct segment *))
{
    struct segment *segment = search->segment;
    segment->trajectory.count = 0;
    segment->note[0] = '\0';
    if (search->family->draw(search->task, variant, duration, &segment->trajectory)) {
        trajectory_blend(&segment->trajectory, &search->task->start->joints, NULL);
        return check(search->task, segment);
    }
    segment->usage = usage_none();
    segment->usage.of[LIMIT_RANGE] = 2;
    return false;
}

/* How much longer a motion must be, at least, to bring this usage within the limits. */
static double growth_needed(const struct usage *usage, int steepness)
{
    double growth = 0;
    for (enum limit limit = 0; limit < LIMITS; limit++) {
        const int order = constraints[limit]->order;
        const double power = limit == LIMIT_RESIDUAL ? BEATING_POWER
                             : limit == LIMIT_WAVE   ? steepness + 1
                             : order == ORDER_ANGLE  ? PLACE_POWER
                                                     : steepness + order - ORDER_JERK;
        /* With an exact power, aim past the margin, or the next try may skip a narrow window. */
        const bool exact = LIMIT_BIT(limit) & RATE_LIMITS && power == order;
        if (usage->of[limit] > 1)
            growth = greater(growth, log(usage->of[limit]) / power +
                                         (exact ? 1.3 * constraints[limit]->margin : 0));
    }
    return exp(lesser(growth, MOST_GROWTH));
}

static double least_duration(const struct task *task)
{
    const struct robot *robot = &task->limits.rig->robot;
    double least = greater(task->least, LEAST_DURATION);
    for (int j = 0; j < robot->joint_count; j++)
        least = greater(least,
                        fabs(task->to[j] - task->start->joints.angle[j]) / robot->limits.speed[j]);
    return least;
}

static double longest_duration(const struct task *task)
{
    const double ample = 60 /* s */, crawl = 0.003 /* m/s */;
    if (task->longest > 0)
        return task->longest;
    return lesser(ample + (task->path ? task->path->length / crawl : 0), PLAN_LONGEST);
}

static double in_whole_milliseconds(double duration)
{
    return ceil(duration * 1000 - 1e-6) / 1000;
}

/* Regula falsi: where the failing limit would just hold, if its use is a power of the duration. */
static double share_between(const struct attempt *fails, const struct attempt *passes)
{
    const enum limit limit = usage_worst(&fails->usage, ALL_LIMITS);
    const double allowed = 1 - constraints[limit]->margin;
    const double over = log(fails->usage.of[limit] / allowed);
    const double under = log(allowed / passes->usage.of[limit]);
    return over > 0 && isfinite(over + under) ? over / (over + under) : 0.5;
}

/* From a duration that holds roughly, closes in on the shortest, and has the check confirm it. */
static bool settle(const struct search *search, int variant, struct attempt fails, double duration)
{
    struct segment *segment = search->segment;
    if (!check_closely(search->task, segment))
        return false;
    struct attempt passes = {duration, segment->usage};
    for (int round = 0;; round++) {
        const double gap = log(passes.duration / fails.duration);
        const double share = round < 4 ? share_between(&fails, &passes) : 0.5;
        if ((1 - share) * gap < CLOSENESS)
            break;
        duration = fails.duration * exp(greater(share, 0.1) * gap + CLOSENESS / 3);
        const bool held = holds(search, variant, duration, check_closely);
        *(held ? &passes : &fails) = (struct attempt){duration, segment->usage};
    }
    for (int doubling = 0; doubling < 4; doubling++) {
        const double margin = 2 * CLOSENESS * ((1 << doubling) - 1);
        if (holds(search, variant, in_whole_milliseconds(passes.duration * (1 + margin)),
                  check_segment))
            return true;
    }
    return false;
}

static void postpone(struct candidate *candidate, const struct search *search, int variant)
{
    double growth = greater(growth_needed(&search->segment->usage, search->family->steepness),
                            1 + LEAST_GROWTH);
    if (++candidate->tries > PATIENCE)
        growth =
            variant == 0 ? greater(growth, 1 + 0.02 * (candidate->tries - PATIENCE)) : INFINITY;
    candidate->failed = (struct attempt){candidate->next, search->segment->usage};
    candidate->next *= growth;
}

/* The tries of another variant may have stepped over a duration below the one that was found. */
static bool improve(const struct search *search, const struct candidate *candidates, int best)
{
    double duration = trajectory_duration(&search->segment->trajectory);
    for (int v = 0; v < search->family->variants; v++) {
        const double shorter = (1 - LEAST_GROWTH) * duration;
        if (candidates[v].failed.duration < shorter && holds(search, v, shorter, check_roughly) &&
            settle(search, v, candidates[v].failed, shorter) &&
            trajectory_duration(&search->segment->trajectory) < duration) {
            best = v;
            duration = trajectory_duration(&search->segment->trajectory);
        }
    }
    return holds(search, best, duration, check_segment);
}

/* The wave does not fall steadily with duration, so each variant is tried upward from too short. */
static bool shortest(const struct search *search)
{
    struct candidate candidates[VARIANTS_MAX] = {0};
    const double least = least_duration(search->task), longest = longest_duration(search->task);
    for (int v = 0; v < search->family->variants; v++)
        candidates[v] = (struct candidate){.failed.duration = least, .next = least};
    while (!task_cancelled(search->task)) {
        int soonest = 0;
        for (int v = 1; v < search->family->variants; v++)
            soonest = candidates[v].next < candidates[soonest].next ? v : soonest;
        struct candidate *candidate = &candidates[soonest];
        if (candidate->next > longest || candidate->tries > 2 * PATIENCE)
            return false;
        if (holds(search, soonest, candidate->next, check_roughly) &&
            settle(search, soonest, candidate->failed, candidate->next))
            return !search->task->thorough || improve(search, candidates, soonest);
        postpone(candidate, search, soonest);
    }
    return false;
}

/* Those that break a limit of the arm rank after all that do not. */
static double badness(const struct usage *usage, bool held)
{
    if (!held)
        return BROKEN * lesser(usage->of[usage_worst(usage, ARM_LIMITS)], 1e9);
    return greater(usage->of[LIMIT_WAVE], usage->of[LIMIT_RESIDUAL]);
}

static bool calmest(const struct search *search)
{
    const double duration = search->task->duration, nearly_held = 1.02 * BROKEN;
    const int variants = search->family->variants;
    double rank[VARIANTS_MAX] = {0};
    for (int v = 0; variants > 1 && v < variants && !task_cancelled(search->task); v++) {
        bool held = holds(search, v, duration, check_roughly);
        rank[v] = badness(&search->segment->usage, held);
    }
    for (int attempt = 0; attempt < variants && !task_cancelled(search->task); attempt++) {
        int best = 0;
        for (int v = 1; v < variants; v++)
            best = rank[v] < rank[best] ? v : best;
        if (attempt > 0 && rank[best] > nearly_held)
            break;
        if (holds(search, best, duration, check_segment))
            return true;
        rank[best] = INFINITY;
    }
    return false;
}

bool search_family(const struct task *task, const struct family *family, struct segment *segment)
{
    const struct search search = {task, family, segment};
    return task->duration > 0 ? calmest(&search) : shortest(&search);
}
