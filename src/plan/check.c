#include "plan/check.h"

#include <string.h>

#include "plan/waves.h"

#define ROUGHNESS 4 /* times the fine step */

static struct limits limits_of(const struct task *task)
{
    return (struct limits){task->rig, task->cup, .of = task->limits};
}

void check_pose(const struct task *task, const double angle[MAX_JOINTS], struct usage *usage)
{
    const struct limits limits = limits_of(task);
    const struct joint_state joints = joints_at_rest(angle);
    struct instant at;
    instant_init(&at, &limits, &joints, NULL);
    usage_measure(usage, &limits, ARM_LIMITS, &at);
    usage->tilt = greater(usage->tilt, vec3_angle(at.cup.pose.rotation.z, VEC3_UP));
}

bool check_knots(const struct task *task, struct piece *piece)
{
    const struct limits limits = limits_of(task);
    const struct trajectory *track = &piece->track;
    piece->usage = usage_none();
    for (size_t k = 1; k < track->count; k++) {
        struct span span;
        struct instant at;
        span_between(&span, &track->knots[k - 1], &track->knots[k]);
        at.joints = track->knots[k].joints;
        for (int j = 0; j < task->rig->robot.joint_count; j++)
            at.jerk[j] = quintic_peak_third(&span.joints[j], span.to - span.from);
        usage_measure(&piece->usage, &limits, RATE_LIMITS, &at);
    }
    return usage_holds(&piece->usage, ARM_LIMITS);
}

/* A walk along a track, in even steps. */
struct walk {
    const struct task *task;
    struct usage *usage;
    struct limits limits;
    struct waves waves;
    double off_path; /* the furthest so far, m */
    double least_up; /* of the cup's axis */
    size_t near;     /* the place on the path's outline */
};

static void visit(struct walk *walk, const struct joint_state *joints)
{
    const struct task *task = walk->task;
    struct instant at;
    instant_init(&at, &walk->limits, joints, NULL);
    usage_measure(walk->usage, &walk->limits, ALL_LIMITS & ~WAVE_LIMITS, &at);
    walk->least_up = lesser(walk->least_up, at.cup.pose.rotation.z.z);
    if (task->path)
        walk->off_path = greater(walk->off_path, path_distance(task->path, at.cup.pose.position,
                                                               walk->off_path, &walk->near));
    if (task->cup) {
        struct cup_motion cup = cup_motion_of(&at.cup);
        walk->usage->wave = greater(walk->usage->wave, waves_step(&walk->waves, &cup));
    }
}

static void visit_all(struct walk *walk, const struct trajectory *track, long samples, double dt)
{
    struct span span = {.to = -1};
    size_t knot = 1;
    for (long i = 0; i < samples; i++) {
        double time = (double)i * dt;
        if (time > span.to) {
            while (track->knots[knot].time < time)
                knot++;
            span_between(&span, &track->knots[knot - 1], &track->knots[knot]);
        }
        struct joint_state joints;
        span_at(&span, time, &joints);
        visit(walk, &joints);
    }
}

static struct vec3 axis_at(const struct task *task, const struct knot *knot)
{
    return robot_cup_pose(&task->rig->robot, knot->joints.angle).rotation.z;
}

static void note_liquid(struct walk *walk, struct piece *piece, double step)
{
    const struct task *task = walk->task;
    struct usage *usage = &piece->usage;
    struct vec3 axis = axis_at(task, &piece->track.knots[piece->track.count - 1]);
    waves_end(&walk->waves, axis);
    usage->residual = waves_left(task, piece->liquid, axis, step);
    usage_measure(usage, &walk->limits, WAVE_LIMITS,
                  &(struct instant){.wave = usage->wave, .residual = usage->residual});
}

/* Goes on from check_knots(). */
static bool check_samples(const struct task *task, struct piece *piece, double step)
{
    const double least_samples = 32;
    double duration = trajectory_duration(&piece->track);
    double samples = greater(ceil(duration / step), least_samples);
    /* Where knots are even, samples fall on them: that is where accelerations peak. */
    double spans = (double)piece->track.count - 1;
    if (spans <= samples)
        samples = ceil(samples / spans) * spans;
    struct walk walk = {
        .task = task, .usage = &piece->usage, .limits = limits_of(task), .least_up = 1};
    limits_allow(&walk.limits, piece->track.knots[0].joints.angle);
    limits_allow(&walk.limits, piece->track.knots[piece->track.count - 1].joints.angle);
    memcpy(piece->liquid, task->liquid, sizeof piece->liquid);
    if (task->cup)
        waves_begin(&walk.waves, task, piece->liquid, axis_at(task, piece->track.knots),
                    duration / samples);
    visit_all(&walk, &piece->track, lround(samples), duration / samples);
    piece->usage.tilt = acos(greater(walk.least_up, -1));
    if (task->path)
        piece->usage.of[LIMIT_CORRIDOR] = walk.off_path / task->limits.corridor;
    if (task->cup)
        note_liquid(&walk, piece, step);
    return usage_holds(&piece->usage, task->duration > 0 ? ARM_LIMITS : ALL_LIMITS);
}

bool check_piece(const struct task *task, struct piece *piece)
{
    check_knots(task, piece);
    return check_samples(task, piece, waves_fine_step(task));
}

bool check_roughly(const struct task *task, struct piece *piece)
{
    return check_knots(task, piece) &&
           check_samples(task, piece, ROUGHNESS * waves_fine_step(task));
}
