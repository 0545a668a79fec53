#include "plan/planner.h"

#include <stdlib.h>
#include <string.h>

#include "plan/check.h"
#include "plan/refuse.h"
#include "plan/waves.h"

#define PLAN_LARGEST (128 << 20) /* bytes */
#define WAIT_UNTIL 0.8           /* of the residual limit, which leaves the next step some */
#define DAMPING_TRUSTED 0.79     /* damping is poorly known, and less is the safe side */
#define SAME_POSE 1e-9           /* rad */

void planner_begin(struct planner *planner, const struct plan_request *request,
                   const double start[MAX_JOINTS], size_t step_count, struct error *error)
{
    const struct profile *profile = request->profile;
    *planner = (struct planner){
        .request = request,
        .task = {.rig = request->rig, .model = &planner->model, .cancel = request->cancel},
        .memos = allocated(calloc(step_count * PARTS_MAX + 1, sizeof(struct memo *))),
        .error = error};
    memcpy(planner->task.from, start, sizeof planner->task.from);
    draft_begin(&planner->draft, start, step_count);
    if (!profile)
        return;
    planner->task.cup = &profile->cup;
    planner->task.limits = profile->limits;
    planner->task.pendulum_ratio = profile->pendulum_ratio;
    liquid_model_init(&planner->model, &profile->cup);
    planner->model.damping *= DAMPING_TRUSTED;
    waves_settle(&planner->task, planner_pose(planner).rotation.z);
}

struct plan *planner_end(struct planner *planner, bool succeeded)
{
    struct plan *plan = succeeded ? draft_plan(&planner->draft) : NULL;
    for (size_t i = 0; i < planner->draft.step_count * PARTS_MAX; i++) {
        if (planner->memos[i])
            trajectory_free(&planner->memos[i]->piece.track);
        free(planner->memos[i]);
    }
    free(planner->memos);
    trajectory_free(&planner->piece.track);
    draft_free(&planner->draft);
    return plan;
}

struct pose planner_pose(const struct planner *planner)
{
    return robot_cup_pose(&planner->task.rig->robot, planner->task.from);
}

double planner_speed(const struct planner *planner)
{
    const struct profile *profile = planner->request->profile;
    return profile && profile->speed > 0 ? profile->speed : 1;
}

bool planner_has_room(struct planner *planner, double duration)
{
    if (planner->draft.duration + duration > PLAN_LONGEST)
        return FAIL(
            planner->error, STATUS_BAD_INPUT,
            "the profile would run past the limit of %.0f hours. Split it into several trials.",
            PLAN_LONGEST / 3600);
    if (planner->draft.data.size > PLAN_LARGEST)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "the plan would grow past the limit of %d MB. Split it, or use `repeat`.",
                    PLAN_LARGEST >> 20);
    return true;
}

bool planner_hold(struct planner *planner, double duration)
{
    if (!planner_has_room(planner, duration))
        return false;
    if (duration > 0 && planner->task.cup)
        waves_wait(&planner->task, planner_pose(planner).rotation.z, duration);
    draft_hold(&planner->draft, planner->step, duration);
    return true;
}

/* The wave in the next second, beyond what tilt shows; or a bound on it, if that is under `enough`.
 */
static double wave_carried(const struct task *task, struct vec3 axis, double enough)
{
    double bound = 0;
    for (int p = 0; p < PITCHES; p++)
        bound = greater(bound, liquid_envelope(&task->liquid[p], task->model));
    if (bound < enough)
        return bound;
    return waves_left(task, task->liquid, axis, 2 * waves_fine_step(task)) -
           waves_of_tilt(task, vec3_angle(axis, VEC3_UP));
}

/* A step cannot be sure to leave less wave than it found, so that must first fade to the limit. */
static bool wait_for_calm(struct planner *planner)
{
    const struct task *task = &planner->task;
    const struct vec3 axis = planner_pose(planner).rotation.z;
    const double limit = lesser(task->limits.residual, task->limits.wave);
    const double decay =
        task->model->damping * liquid_frequency(task->model, 0) * pitch_factor(&task->limits, 0);
    double allowed = limit, left = wave_carried(task, axis, allowed);
    while (left > allowed) {
        /* The higher modes fade sooner than the first, so go part of the way and look again. */
        double wait = ceil(10 * 0.7 * log(left / (WAIT_UNTIL * limit)) / decay) / 10;
        if (!planner_hold(planner, wait))
            return false;
        planner->waited += wait;
        allowed = (1 + WAIT_UNTIL) / 2 * limit;
        left = wave_carried(task, axis, allowed);
    }
    return true;
}

static void play(struct planner *planner, struct segment segment, const struct piece *piece)
{
    draft_play(&planner->draft, planner->step, segment, piece);
    memcpy(planner->task.from, segment.end, sizeof segment.end);
    memcpy(planner->task.liquid, piece->liquid, sizeof piece->liquid);
    planner->part++;
}

static struct memo **memo_of(struct planner *planner)
{
    bool repeated = planner->draft.steps[planner->step].depth > 0 && planner->part < PARTS_MAX;
    return repeated ? &planner->memos[planner->step * PARTS_MAX + planner->part] : NULL;
}

bool planner_add(struct planner *planner, const struct vec3 *controls)
{
    struct piece *piece = &planner->piece;
    if (!planner_has_room(planner, trajectory_duration(&piece->track)))
        return false;
    struct segment segment = draft_store(&planner->draft, piece, controls);
    struct memo **memo = memo_of(planner);
    play(planner, segment, piece);
    if (memo) {
        *memo = *memo ? *memo : allocated(calloc(1, sizeof **memo));
        struct trajectory spare = (*memo)->piece.track;
        **memo = (struct memo){*piece, segment};
        piece->track = spare;
    }
    return true;
}

bool planner_reuse(struct planner *planner, const struct task *task)
{
    struct memo **slot = memo_of(planner), *memo = slot ? *slot : NULL;
    if (!memo || planner->draft.duration + memo->segment.duration > PLAN_LONGEST)
        return false;
    for (int j = 0; j < JOINTS; j++)
        if (fabs(memo->piece.track.knots[0].joints.angle[j] - task->from[j]) > SAME_POSE ||
            fabs(memo->segment.end[j] - task->to[j]) > SAME_POSE)
            return false;
    if (!check_piece(task, &memo->piece))
        return false;
    play(planner, memo->segment, &memo->piece);
    return true;
}

/* Plans the motion to last at least this long. */
static bool slow_down(const struct motion *motion, struct task task, double least,
                      struct piece *piece)
{
    for (int attempt = 0; attempt < 12 && !task_cancelled(&task); attempt++) {
        task.duration = ceil(1000 * least * (1 + 0.01 * attempt * attempt)) / 1000;
        if (task.duration > PLAN_LONGEST)
            break;
        if (motion->plan(&task, piece) && usage_holds(&piece->usage, ALL_LIMITS))
            return true;
    }
    return false;
}

static double slowdown_of(struct planner *planner)
{
    const double *slowdown = planner->request->slowdown;
    double factor = slowdown ? greater(slowdown[planner->step], 1) : 1;
    planner->draft.steps[planner->step].slowdown = factor;
    return factor / planner_speed(planner);
}

/* Outside a repeat, a motion has the same ends and path each time that its profile is planned. */
static struct remembered *remembered_of(const struct planner *planner)
{
    struct plan_memory *memory = planner->request->memory;
    bool kept =
        memory && planner->draft.steps[planner->step].depth == 0 && planner->part < PARTS_MAX;
    return kept ? &memory->motions[planner->step * PARTS_MAX + planner->part] : NULL;
}

static bool plan_free(struct planner *planner, const struct motion *motion, const struct task *task)
{
    struct piece *piece = &planner->piece;
    struct remembered *last = remembered_of(planner);
    const double factor = slowdown_of(planner);
    if (last && last->factor == factor) {
        piece_copy(piece, &last->piece);
        if (check_piece(task, piece))
            return true;
    }
    double shortest = last && factor > 1 ? last->shortest : 0;
    if (shortest == 0 && motion->plan(task, piece))
        shortest = trajectory_duration(&piece->track);
    if (shortest == 0 || (factor > 1 && !slow_down(motion, *task, shortest * factor, piece)))
        return refuse_motion(planner, motion, &piece->usage, 0);
    if (last) {
        last->shortest = shortest;
        last->factor = factor;
        piece_copy(&last->piece, piece);
    }
    return true;
}

/*
 * A strategy may miss one duration and meet a shorter one. Its fastest motion is then played more
 * slowly, so that every duration from the shortest up is accepted.
 */
static bool plan_timed(struct planner *planner, const struct motion *motion,
                       const struct task *task)
{
    struct piece *piece = &planner->piece;
    if (motion->plan(task, piece))
        return true;
    const struct usage missed = piece->usage;
    struct task joints_only = *task;
    joints_only.duration = 0;
    joints_only.thorough = true;
    joints_only.limits.wave = joints_only.limits.residual = joints_only.limits.heave = 100;
    const double shortest =
        motion->plan(&joints_only, piece) ? trajectory_duration(&piece->track) : 0;
    if (shortest > 0 && shortest <= task->duration + 1e-9) {
        trajectory_stretch(&piece->track, task->duration);
        piece->swing.steps = 0;
        if (check_piece(task, piece))
            return true;
    }
    return refuse_motion(planner, motion, &missed, shortest);
}

bool planner_move(struct planner *planner, const struct motion *motion)
{
    const bool timed = motion->duration > 0;
    if (!timed && planner->task.cup && !wait_for_calm(planner))
        return false;
    struct task task = planner->task;
    task.path = motion->path;
    task.limits = motion->limits;
    task.duration = motion->duration / planner_speed(planner);
    if (!planner_has_room(planner, task.duration))
        return false;
    if (planner_reuse(planner, &task))
        return true;
    piece_clear(&planner->piece);
    return (timed ? plan_timed(planner, motion, &task) : plan_free(planner, motion, &task)) &&
           planner_add(planner, motion->path ? motion->path->controls : NULL);
}
