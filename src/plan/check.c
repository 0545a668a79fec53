#include "plan/check.h"

#define LONGEST_STEP 0.003 /* s; the liquid's shapes go up to 12 Hz in the default cup */
#define STEP_SWING 0.075   /* of the main mode in one step, rad; for smaller vessels */
#define ROUGHNESS 4        /* times that step, in a rough check */
#define PLAINLY 0.95       /* of a limit: a bound under this holds it, nonlinear terms and all */

enum { LEAST_STEPS = 32, BATCH = 512 /* steps of the arm, and then of each wave */ };

struct usage check_pose(const struct task *task, const double angle[MAX_JOINTS])
{
    const struct limits limits = {task->limits.rig, task->limits.payload, .of = task->limits.of};
    struct usage usage = usage_none();
    struct instant at;
    instant_at_rest(&at, &limits, angle);
    usage_measure(&usage, &limits, ARM_LIMITS, &at);
    usage.tilt = vec3_angle(at.cup.pose.rotation.z, VEC3_UP);
    return usage;
}

struct slosh_drive check_still_drive(const struct task *task, const double angle[MAX_JOINTS])
{
    return slosh_drive_of(
        &(struct body_motion){.pose = robot_cup_pose(&task->limits.rig->robot, angle)});
}

double check_step(const struct task *task)
{
    const struct payload *payload = task->models.payload;
    return lesser(payload ? STEP_SWING / payload_main_mode(payload).frequency : 1, LONGEST_STEP);
}

bool check_rates(const struct task *task, struct segment *segment)
{
    const struct trajectory *trajectory = &segment->trajectory;
    segment->usage = usage_none();
    for (const struct knot *knot = trajectory->knots; knot < trajectory_end(trajectory); knot++) {
        struct span span;
        struct instant at;
        span_between(&span, knot, knot + 1);
        at.joints = knot[1].joints;
        for (int j = 0; j < task->limits.rig->robot.joint_count; j++)
            at.jerk[j] = quintic_peak_third(&span.joints[j], span.to - span.from);
        usage_measure(&segment->usage, &task->limits, RATE_LIMITS, &at);
    }
    return usage_holds(&segment->usage, ARM_LIMITS);
}

/* A walk along a trajectory. */
struct walk {
    const struct task *task;
    struct usage *usage;
    const struct knot *knot, *last; /* the end of the span, and of the trajectory */
    struct joint_state reached;
    struct span span;
    bool on_knots;   /* steps are centred on every one */
    double least_up; /* of the cup's axis */
    size_t near;     /* the place on the path's outline */
};

static struct slosh_drive visit(struct walk *walk, const struct joint_state *joints)
{
    const struct task *task = walk->task;
    struct instant at;
    struct chord chord;
    instant_init(&at, &task->limits, joints, NULL);
    if (task->path) {
        const double known = walk->usage->of[LIMIT_CORRIDOR] * task->limits.of.corridor;
        chord = path_nearest(task->path, at.cup.pose.position, known, &walk->near);
        at.path = &chord;
    }
    usage_measure(walk->usage, &task->limits, ALL_LIMITS & ~WAVE_LIMITS & ~LIMIT_BIT(LIMIT_JERK),
                  &at);
    walk->least_up = lesser(walk->least_up, at.cup.pose.rotation.z.z);
    return slosh_drive_of(&at.cup);
}

/* It visits the knots on the way: that is where accelerations peak. */
static struct joint_state walk_to(struct walk *walk, double time)
{
    if (walk->knot->time < time) {
        for (; walk->knot->time < time && walk->knot < walk->last; walk->knot++)
            if (!walk->on_knots)
                visit(walk, &walk->knot->joints);
        span_between(&walk->span, walk->knot - 1, walk->knot);
    }
    struct joint_state joints;
    span_at(&walk->span, time, &joints);
    return joints;
}

/* Off the knots, accelerations are the step's means, or their kinks would alias onto the waves. */
static struct slosh_drive walk_step(struct walk *walk, double middle, double dt)
{
    struct joint_state joints = walk_to(walk, middle);
    if (walk->on_knots)
        return visit(walk, &joints);
    const struct joint_state end = walk_to(walk, middle + dt / 2);
    for (int j = 0; j < MAX_JOINTS; j++)
        joints.accel[j] = (end.speed[j] - walk->reached.speed[j]) / dt;
    walk->reached = end;
    return visit(walk, &joints);
}

/* Keeps what is reported, and gives the wave that must hold the limit. */
static double note_heights(struct usage *usage, struct wave_heights heights, double *reported)
{
    if (heights.accurate.wave > greater(usage->wave, usage->residual))
        usage->vessel = heights.accurate.wave_vessel;
    *reported = greater(*reported, heights.accurate.wave);
    usage->risk = greater(usage->risk, heights.accurate.risk);
    return greater(heights.accurate.wave, heights.fast);
}

/* Runs the arm and the waves through even steps from this time. Gives the highest wave. */
static double walk_steps(struct walk *walk, struct waves *waves, double from, long steps, double dt)
{
    double highest = 0;
    for (long done = 0, count; done < steps; done += count) {
        struct slosh_drive drives[BATCH];
        for (count = 0; count < BATCH && done + count < steps; count++)
            drives[count] = walk_step(walk, from + ((double)(done + count) + 0.5) * dt, dt);
        const struct wave_heights heights =
            waves_run(&walk->task->models, waves, dt, drives, 1, count);
        highest = greater(highest, note_heights(walk->usage, heights, &walk->usage->wave));
    }
    return highest;
}

static bool has_even_knots(const struct trajectory *trajectory)
{
    const double span = trajectory_duration(trajectory) / (double)(trajectory->count - 1);
    for (size_t k = 1; k < trajectory->count; k++)
        if (fabs(trajectory->knots[k].time - (double)k * span) > 1e-9)
            return false;
    return true;
}

/* Where it can, it centres steps on the knots: the wave has kinks there too. */
static double walk_whole(struct walk *walk, struct segment *segment, double step)
{
    const double duration = trajectory_duration(&segment->trajectory);
    const long spans = (long)segment->trajectory.count - 1;
    long steps = lround(greater(ceil(duration / step), LEAST_STEPS));
    walk->on_knots = spans > 0 && spans <= steps && has_even_knots(&segment->trajectory);
    if (!walk->on_knots)
        return walk_steps(walk, segment->waves, 0, steps, duration / (double)steps);
    steps = (steps + spans / 2) / spans * spans;
    const double dt = duration / (double)steps;
    const double first = walk_steps(walk, segment->waves, 0, 1, dt / 2);
    const double most = greater(first, walk_steps(walk, segment->waves, dt / 2, steps - 1, dt));
    return greater(most, walk_steps(walk, segment->waves, duration - dt / 2, 1, dt / 2));
}

static bool check_samples(const struct task *task, struct segment *segment, double step)
{
    const struct wave_models *models = &task->models;
    const struct trajectory *trajectory = &segment->trajectory;
    struct usage *usage = &segment->usage;
    struct walk walk = {task,
                        usage,
                        trajectory->knots,
                        trajectory_end(trajectory),
                        trajectory->knots->joints,
                        .least_up = 1};
    waves_copy(models, segment->waves, &task->start->waves);
    struct instant peaks = {.wave = walk_whole(&walk, segment, step)};
    const struct slosh_drive still = visit(&walk, &trajectory_end(trajectory)->joints);
    /* A search needs no figure for the residual if it plainly holds, or if the wave fails. */
    const bool searching = step > check_step(task) && task->duration <= 0 && task->path;
    if (!searching ||
        (peaks.wave < task->limits.of.wave &&
         waves_envelope(models, segment->waves) > PLAINLY * task->limits.of.residual)) {
        struct waves left;
        waves_copy(models, &left, segment->waves);
        peaks.residual = note_heights(usage,
                                      waves_stand(models, &left, &still, RESIDUAL_WINDOW,
                                                  lesser(2 * step, ROUGHNESS * check_step(task))),
                                      &usage->residual);
    }
    usage_measure(usage, &task->limits, WAVE_LIMITS, &peaks);
    usage->tilt = acos(clamp(walk.least_up, -1, 1));
    return usage_holds(usage, task_limits(task));
}

bool check_segment(const struct task *task, struct segment *segment)
{
    check_rates(task, segment);
    return check_samples(task, segment, check_step(task));
}

bool check_closely(const struct task *task, struct segment *segment)
{
    return check_rates(task, segment) && check_samples(task, segment, ROUGHNESS * check_step(task));
}

bool check_roughly(const struct task *task, struct segment *segment)
{
    struct task fast = *task;
    fast.models.accurate = false;
    return check_closely(&fast, segment);
}
