#include "plan/planner.h"

#include <stdlib.h>
#include <string.h>

#include "plan/check.h"
#include "plan/refuse.h"

#define PLAN_LARGEST (512 << 20) /* bytes */
#define WAIT_UNTIL 0.8           /* of the residual limit, which leaves the next step some */
#define DAMPING_TRUSTED 0.79     /* damping is poorly known, and less is the safe side */
#define SAME_POSE 1e-9           /* rad, or m */
#define LINEAR_WAVE 0.001        /* a lower one keeps its phase as the linear model has it, m */
#define NO_LIQUID_LIMIT 100      /* m, or g */

enum { MEMOS_EACH = 8 }; /* for one step; the last is for any goal that the others are not */

/* One motion of a step, kept in case the step is planned again. */
struct memo {
    struct memo *next;
    struct trajectory trajectory;
    char note[NOTE_SIZE];
    double slowdown, shortest; /* what it was slowed by, and from; s */
    int first;                 /* of its knots in the present plan, or 0 */
};

struct plan_memory {
    size_t count;
    struct memo *steps[];
};

struct plan_memory *plan_memory_new(size_t step_count)
{
    struct plan_memory *memory = allocated(calloc(1, sizeof *memory + step_count * sizeof(void *)));
    memory->count = step_count;
    return memory;
}

void plan_memory_free(struct plan_memory *memory)
{
    for (size_t i = 0; i < memory->count; i++)
        for (struct memo *memo = memory->steps[i], *next; memo; memo = next) {
            next = memo->next;
            trajectory_free(&memo->trajectory);
            free(memo);
        }
    free(memory);
}

static void take_payload(struct planner *planner, const struct profile *profile)
{
    struct task *task = &planner->task;
    planner->payload = profile->payload;
    for (int i = 0; i < planner->payload.liquid_count; i++)
        planner->payload.liquids[i].damping *= DAMPING_TRUSTED;
    task->limits.payload = &planner->payload;
    task->limits.of = profile->limits;
    task->models = (struct wave_models){&planner->payload, true, profile->limits.spread};
    task->pendulum_ratio = profile->pendulum_ratio;
    const struct slosh_drive drive = check_still_drive(task, planner->state.joints.angle);
    waves_settle(&task->models, &planner->state.waves, &drive);
}

struct planner *planner_begin(const struct plan_request *request, const double start[MAX_JOINTS],
                              size_t step_count, struct error *error)
{
    struct planner *planner = allocated(calloc(1, sizeof *planner));
    planner->request = request;
    planner->error = error;
    planner->task = (struct task){
        .limits.rig = request->rig, .start = &planner->state, .cancel = request->cancel};
    memcpy(planner->state.joints.angle, start, request->rig->robot.joint_count * sizeof *start);
    planner->segment.waves = &planner->waves;
    trajectory_add(&planner->knots, 0, &planner->state.joints);
    planner->plan.steps = allocated(calloc(step_count + 1, sizeof *planner->plan.steps));
    planner->plan.step_count = step_count;
    planner->memory = request->memory ? request->memory : plan_memory_new(step_count);
    for (size_t i = 0; i < step_count; i++) {
        planner->plan.steps[i] = (struct step_summary){.slowdown = 1, .usage = usage_none()};
        for (struct memo *memo = planner->memory->steps[i]; memo; memo = memo->next)
            memo->first = 0;
    }
    if (request->profile)
        take_payload(planner, request->profile);
    return planner;
}

struct plan *planner_end(struct planner *planner, bool succeeded)
{
    planner->plan.motion.knots = planner->knots.knots;
    planner->plan.motion.knot_count = planner->knots.count;
    struct plan *plan = succeeded ? plan_copy(&planner->plan) : NULL;
    plan_knots_free(&planner->plan.motion);
    free(planner->plan.steps);
    if (!planner->request->memory)
        plan_memory_free(planner->memory);
    trajectory_free(&planner->segment.trajectory);
    free(planner);
    return plan;
}

struct pose planner_pose(const struct planner *planner)
{
    return robot_cup_pose(&planner->task.limits.rig->robot, planner->state.joints.angle);
}

double planner_speed(const struct planner *planner)
{
    const struct profile *profile = planner->request->profile;
    return profile && profile->speed > 0 ? profile->speed : 1;
}

bool planner_has_room(struct planner *planner, double duration)
{
    if (planner->plan.duration + duration > PLAN_LONGEST)
        return FAIL(
            planner->error, STATUS_BAD_INPUT,
            "the profile would run past the limit of %.0f hours. Split it into several trials.",
            PLAN_LONGEST / 3600);
    if (planner->knots.count * sizeof(struct knot) > PLAN_LARGEST)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "the plan would grow past the limit of %d MB. Split it, or use `repeat`.",
                    PLAN_LARGEST >> 20);
    return true;
}

/* Its knots are stored too, unless they already are, at `first`. Gives where they are. */
static int add_segment(struct planner *planner, const struct trajectory *trajectory, int first)
{
    struct plan_knots *motion = &planner->plan.motion;
    if (first == 0) {
        first = (int)planner->knots.count;
        trajectory_append(&planner->knots, trajectory);
    }
    motion->segments = grown(motion->segments, motion->segment_count, sizeof *motion->segments);
    motion->segments[motion->segment_count++] =
        (struct knot_segment){(int)planner->step, first, (int)trajectory->count, ACTION_NONE};
    planner->plan.duration += trajectory_duration(trajectory);
    planner->state.joints = trajectory_end(trajectory)->joints;
    return first;
}

double planner_tilt(const struct planner *planner)
{
    return vec3_angle(planner_pose(planner).rotation.z, VEC3_UP);
}

bool planner_hold(struct planner *planner, double duration)
{
    const struct task *task = &planner->task;
    if (!planner_has_room(planner, duration))
        return false;
    if (duration <= 0)
        return true;
    const struct slosh_drive still = check_still_drive(task, planner->state.joints.angle);
    const bool upright = planner_tilt(planner) < UPRIGHT_ENOUGH;
    struct waves *waves = &planner->state.waves;
    double left = duration;
    while (left > 0) {
        const bool linear = upright && waves_envelope(&task->models, waves) <= LINEAR_WAVE;
        const double part = linear ? left : lesser(left, RESIDUAL_WINDOW);
        left -= part;
        if (linear)
            waves_rest(&task->models, waves, part);
        else
            waves_stand(&task->models, waves, &still, part, 2 * check_step(task));
    }
    struct knot ends[] = {{0, planner->state.joints}, {duration, planner->state.joints}};
    add_segment(planner, &(struct trajectory){ends, .count = COUNT_OF(ends)}, 0);
    return true;
}

/* The wave in the next second, beyond what tilt shows; or a bound on it that is under `enough`. */
static double wave_carried(struct planner *planner, double enough)
{
    const struct task *task = &planner->task;
    const double bound = waves_envelope(&task->models, &planner->state.waves);
    if (bound < enough)
        return bound;
    const struct slosh_drive still = check_still_drive(task, planner->state.joints.angle);
    waves_copy(&task->models, &planner->waves, &planner->state.waves);
    const struct wave_heights left =
        waves_stand(&task->models, &planner->waves, &still, RESIDUAL_WINDOW, 2 * check_step(task));
    return greater(left.accurate.wave, left.fast) -
           payload_tilt_wave(&planner->payload, planner_tilt(planner));
}

/* A step cannot be sure to leave less wave than it found, so that must first fade to the limit. */
static bool wait_for_calm(struct planner *planner)
{
    const struct plan_limits *limits = &planner->task.limits.of;
    const double limit = lesser(limits->residual, limits->wave);
    double decay = 0, allowed = limit; /* of the main mode that fades soonest, 1/s */
    for (int i = 0; i < planner->payload.liquid_count; i++) {
        const struct slosh_model *liquid = &planner->payload.liquids[i];
        decay = greater(decay, liquid->damping * slosh_mode(liquid, NULL, 0, 0).frequency);
    }
    for (double left; (left = wave_carried(planner, allowed)) > allowed;) {
        /* The higher modes fade sooner than the first, so go part of the way and look again. */
        const double wait = ceil(10 * 0.7 * log(left / (WAIT_UNTIL * limit)) / decay) / 10;
        if (!planner_hold(planner, wait))
            return false;
        planner->waited += wait;
        allowed = (1 + WAIT_UNTIL) / 2 * limit;
    }
    return true;
}

static bool is_goal(const struct task *task, const double angle[MAX_JOINTS])
{
    if (!task->path)
        return joints_apart(angle, task->to) < SAME_POSE;
    const struct pose cup = robot_cup_pose(&task->limits.rig->robot, angle);
    const double turn = remainder(cup_yaw(cup.rotation) - task->yaw - task->turn, 2 * M_PI);
    return vec3_length(vec3_sub(cup.position, task->path->to)) < SAME_POSE &&
           (!task->holds_yaw || fabs(turn) < SAME_POSE);
}

static bool ends_alike(const struct memo *memo, const struct task *task)
{
    return memo && is_goal(task, trajectory_end(&memo->trajectory)->joints.angle);
}

/* Where the step keeps its motion to this goal: one that is a loop, or one that is not. */
static struct memo **memo_for(const struct planner *planner, const struct task *task)
{
    const bool loop = is_goal(task, task->start->joints.angle);
    struct memo **memo = &planner->memory->steps[planner->step];
    for (int kept = 1; *memo && kept < MEMOS_EACH; kept++, memo = &(*memo)->next)
        if (ends_alike(*memo, task) &&
            is_goal(task, (*memo)->trajectory.knots->joints.angle) == loop)
            break;
    return memo;
}

static bool matches(const struct memo *memo, const struct task *task)
{
    return ends_alike(memo, task) && joints_apart(memo->trajectory.knots->joints.angle,
                                                  task->start->joints.angle) < SAME_POSE;
}

double planner_slowdown(const struct planner *planner, const struct task *task)
{
    const double *slowdown = planner->request->slowdown;
    return task->duration <= 0 && slowdown ? greater(slowdown[planner->step], 1) : 1;
}

static int play(struct planner *planner, const struct task *task, int first)
{
    const struct segment *segment = &planner->segment;
    struct plan_summary *summary = &planner->plan.summary;
    struct step_summary *step = &planner->plan.steps[planner->step];
    if (summary->last_motion == 0)
        summary->first_motion = planner->plan.duration;
    step->slowdown = greater(step->slowdown, planner_slowdown(planner, task));
    first = add_segment(planner, &segment->trajectory, first);
    waves_copy(&task->models, &planner->state.waves, segment->waves);
    /* Past the limits the two models part, and no later step could calm both. */
    if (!usage_holds(&segment->usage, WAVE_LIMITS))
        waves_trust_accurate(&task->models, &planner->state.waves);
    summary->last_motion = planner->plan.duration;
    summary->wave = greater(summary->wave, greater(segment->usage.wave, segment->usage.residual));
    summary->residual = segment->usage.residual;
    usage_join(&step->usage, &segment->usage);
    if (segment->note[0])
        memcpy(step->note, segment->note, NOTE_SIZE);
    return first;
}

static bool add_and_keep(struct planner *planner, const struct task *task, double shortest)
{
    const struct segment *segment = &planner->segment;
    if (!planner_has_room(planner, trajectory_duration(&segment->trajectory)))
        return false;
    struct memo **slot = memo_for(planner, task);
    const int first = play(planner, task, 0);
    if (!planner->request->memory && planner->plan.steps[planner->step].depth == 0)
        return true;
    struct memo *memo = *slot = *slot ? *slot : allocated(calloc(1, sizeof *memo));
    trajectory_copy(&memo->trajectory, &segment->trajectory);
    memcpy(memo->note, segment->note, NOTE_SIZE);
    memo->slowdown = planner_slowdown(planner, task);
    memo->shortest = shortest;
    memo->first = first;
    return true;
}

bool planner_add(struct planner *planner, const struct task *task)
{
    return add_and_keep(planner, task, 0);
}

bool planner_reuse(struct planner *planner, const struct task *task)
{
    struct memo *memo = *memo_for(planner, task);
    struct segment *segment = &planner->segment;
    if (!matches(memo, task) || memo->slowdown != planner_slowdown(planner, task) ||
        planner->plan.duration + trajectory_duration(&memo->trajectory) > PLAN_LONGEST)
        return false;
    trajectory_copy(&segment->trajectory, &memo->trajectory);
    memcpy(segment->note, memo->note, NOTE_SIZE);
    if (!check_segment(task, segment))
        return false;
    memo->first = play(planner, task, memo->first);
    return true;
}

/* The one way to slow a motion: generate it again, for a duration that is at least this. */
static bool slow_down(const struct generator *generator, struct task task, double least,
                      struct segment *segment)
{
    for (int attempt = 0; attempt < 12 && !task_cancelled(&task); attempt++) {
        task.duration = ceil(1000 * least * (1 + 0.01 * attempt * attempt)) / 1000;
        if (task.duration > PLAN_LONGEST)
            break;
        if (generator->generate(&task, segment) && usage_holds(&segment->usage, ALL_LIMITS))
            return true;
    }
    return false;
}

static bool move_freely(struct planner *planner, const struct generator *generator,
                        const struct task *task)
{
    struct segment *segment = &planner->segment;
    const struct memo *memo = *memo_for(planner, task);
    const double factor = planner_slowdown(planner, task) / planner_speed(planner);
    double shortest = factor > 1 && matches(memo, task) ? memo->shortest : 0;
    if (shortest == 0 && generator->generate(task, segment))
        shortest = trajectory_duration(&segment->trajectory);
    if (shortest == 0 || (factor > 1 && !slow_down(generator, *task, shortest * factor, segment)))
        return refuse_motion(planner, task, &segment->usage, 0);
    return add_and_keep(planner, task, shortest);
}

/*
 * A strategy may miss one duration and meet a shorter one. Its fastest motion is then played more
 * slowly, so that every duration from the shortest up is accepted.
 */
static bool move_in_time(struct planner *planner, const struct generator *generator,
                         const struct task *task)
{
    struct segment *segment = &planner->segment;
    if (generator->generate(task, segment))
        return planner_add(planner, task);
    const struct usage missed = segment->usage;
    struct task joints_only = *task;
    struct plan_limits *limits = &joints_only.limits.of;
    joints_only.duration = 0;
    joints_only.thorough = true;
    limits->wave = limits->residual = limits->heave = NO_LIQUID_LIMIT;
    const double shortest =
        generator->generate(&joints_only, segment) ? trajectory_duration(&segment->trajectory) : 0;
    if (shortest > 0 && shortest <= task->duration + 1e-9) {
        trajectory_stretch(&segment->trajectory, task->duration);
        if (check_segment(task, segment))
            return planner_add(planner, task);
    }
    return refuse_motion(planner, task, &missed, shortest);
}

bool planner_move(struct planner *planner, const struct generator *generator, struct task task)
{
    const bool timed = task.duration > 0;
    task.duration /= planner_speed(planner);
    if ((!timed && task.models.payload && !wait_for_calm(planner)) ||
        !planner_has_room(planner, task.duration))
        return false;
    limits_allow(&task.limits, task.start->joints.angle);
    limits_allow(&task.limits, task.to);
    if (planner_reuse(planner, &task))
        return true;
    /* Spare joints that end where they did last time let the steps after this one be reused. */
    const struct memo *memo = *memo_for(planner, &task);
    task.fixed_end = ends_alike(memo, &task);
    if (task.fixed_end)
        memcpy(task.to, trajectory_end(&memo->trajectory)->joints.angle, sizeof task.to);
    return timed ? move_in_time(planner, generator, &task) : move_freely(planner, generator, &task);
}
