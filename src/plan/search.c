#include "plan/search.h"

#include "plan/check.h"
#include "plan/plan.h"

#define LEAST_DURATION 0.05 /* s */
#define LEAST_GROWTH 0.005  /* from one try to the next */
#define MOST_GROWTH 0.3     /* as a logarithm; far too fast a motion follows no power law */
#define BROKEN 1e9          /* above any use of the wave limits */
#define PATIENCE 80         /* tries of one variant, after which the search hurries */

struct search {
    const struct task *task;
    const struct family *family;
    struct piece *piece;
};

struct candidate {
    double failed, next; /* durations, s */
    int tries;
};

static bool draw(const struct search *search, int variant, double duration)
{
    struct piece *piece = search->piece;
    piece_clear(piece);
    if (search->family->draw(search->task, variant, duration, piece))
        return true;
    piece->usage = usage_none();
    piece->usage.of[LIMIT_RANGE] = 2;
    return false;
}

static bool holds_roughly(const struct search *search, int variant, double duration)
{
    return draw(search, variant, duration) && check_roughly(search->task, search->piece);
}

static bool holds(const struct search *search, int variant, double duration)
{
    return draw(search, variant, duration) && check_piece(search->task, search->piece);
}

/* How much longer a motion must be, at least, to bring this usage within the limits. */
static double growth_needed(const struct usage *usage, int steepness)
{
    /* The residual wave beats against the duration, so it can fall very fast. */
    const double power[LIMITS] = {[LIMIT_RANGE] = 4,
                                  [LIMIT_TABLE] = 2,
                                  [LIMIT_WORKSPACE] = 2,
                                  [LIMIT_CORRIDOR] = 4,
                                  [LIMIT_SPEED] = steepness - 2,
                                  [LIMIT_ACCEL] = steepness - 1,
                                  [LIMIT_JERK] = steepness,
                                  [LIMIT_TORQUE] = steepness - 1,
                                  [LIMIT_WAVE] = steepness + 1,
                                  [LIMIT_RESIDUAL] = 16,
                                  [LIMIT_HEAVE] = steepness - 1};
    double growth = 0;
    for (int limit = 0; limit < LIMITS; limit++)
        if (usage->of[limit] > 1)
            growth = greater(growth, log(usage->of[limit]) / power[limit]);
    return exp(lesser(growth, MOST_GROWTH));
}

static double least_duration(const struct task *task)
{
    double least = LEAST_DURATION;
    for (int j = 0; j < JOINTS; j++)
        least =
            greater(least, fabs(task->to[j] - task->from[j]) / task->rig->robot.limits.speed[j]);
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

/* Closes in on where a variant begins to hold, and has the fine check confirm it. */
static bool settle(const struct search *search, int variant, double fails, double passes)
{
    const double closeness = 0.003;
    double shortest = passes;
    while (shortest - fails > closeness * shortest) {
        double middle = (fails + shortest) / 2;
        *(holds_roughly(search, variant, middle) ? &shortest : &fails) = middle;
    }
    for (int doubling = 0; doubling < 4; doubling++) {
        double margin = closeness * ((1 << doubling) - 1);
        if (holds(search, variant, in_whole_milliseconds(shortest * (1 + margin))))
            return true;
    }
    return false;
}

static void postpone(struct candidate *candidate, const struct search *search, int variant)
{
    double growth =
        greater(growth_needed(&search->piece->usage, search->family->steepness), 1 + LEAST_GROWTH);
    if (++candidate->tries > PATIENCE)
        growth =
            variant == 0 ? greater(growth, 1 + 0.02 * (candidate->tries - PATIENCE)) : INFINITY;
    candidate->failed = candidate->next;
    candidate->next *= growth;
}

/* The tries of another variant may have stepped over a duration below the one that was found. */
static bool improve(const struct search *search, const struct candidate *candidates, int best)
{
    double duration = trajectory_duration(&search->piece->track);
    for (int v = 0; v < search->family->variants; v++) {
        const double shorter = (1 - LEAST_GROWTH) * duration;
        if (candidates[v].failed < shorter && holds_roughly(search, v, shorter) &&
            settle(search, v, candidates[v].failed, shorter) &&
            trajectory_duration(&search->piece->track) < duration) {
            best = v;
            duration = trajectory_duration(&search->piece->track);
        }
    }
    return holds(search, best, duration);
}

/* The wave does not fall steadily with duration, so each variant is tried upward from too short. */
static bool shortest(const struct search *search)
{
    struct candidate candidates[VARIANTS_MAX] = {0};
    const double least = least_duration(search->task), longest = longest_duration(search->task);
    for (int v = 0; v < search->family->variants; v++)
        candidates[v] = (struct candidate){.failed = least, .next = least};
    while (!task_cancelled(search->task)) {
        int soonest = 0;
        for (int v = 1; v < search->family->variants; v++)
            soonest = candidates[v].next < candidates[soonest].next ? v : soonest;
        struct candidate *candidate = &candidates[soonest];
        if (candidate->next > longest || candidate->tries > 2 * PATIENCE)
            return false;
        if (holds_roughly(search, soonest, candidate->next) &&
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
        bool held = holds_roughly(search, v, duration);
        rank[v] = badness(&search->piece->usage, held);
    }
    for (int attempt = 0; attempt < variants && !task_cancelled(search->task); attempt++) {
        int best = 0;
        for (int v = 1; v < variants; v++)
            best = rank[v] < rank[best] ? v : best;
        if (attempt > 0 && rank[best] > nearly_held)
            break;
        if (holds(search, best, duration))
            return true;
        rank[best] = INFINITY;
    }
    return false;
}

bool search_family(const struct task *task, const struct family *family, struct piece *piece)
{
    const struct search search = {task, family, piece};
    return task->duration > 0 ? calmest(&search) : shortest(&search);
}
