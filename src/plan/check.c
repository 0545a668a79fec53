#include "plan/check.h"

#include <string.h>

#include "model/dynamics.h"
#include "plan/waves.h"

#define END_SLACK 0.02 /* further out than an end that is already outside, as use */
#define ROUGHNESS 4    /* times the fine step */

double lowest_point(const struct rig *rig, const struct cup *cup, const struct robot_frames *frames)
{
    double lowest = pose_apply(frames->links[JOINTS - 1], rig->tool.position).z;
    for (int j = 2; j < JOINTS; j++)
        lowest = lesser(lowest, frames->links[j].position.z);
    if (!cup)
        return lowest;
    struct vec3 axis = frames->cup.rotation.z;
    double end = lesser(-cup->fill * axis.z, cup_freeboard(cup) * axis.z);
    double rim = cup->radius * sqrt(square(axis.x) + square(axis.y));
    return lesser(lowest, frames->cup.position.z + end - rim);
}

/* What depends on the pose alone, as use. */
struct placing {
    double range[MAX_JOINTS], table, workspace;
};

static double outside_box(const struct scene *space, struct vec3 point)
{
    struct vec3 below = vec3_sub(space->low, point), above = vec3_sub(point, space->high);
    return greater(greater(greater(below.x, above.x), greater(below.y, above.y)),
                   greater(below.z, above.z));
}

static struct placing placing_of(const struct task *task, const double angle[MAX_JOINTS],
                                 struct robot_frames *frames)
{
    const struct rig *rig = task->rig;
    const struct scene *space = &rig->scene;
    robot_place(&rig->robot, angle, frames);
    double sunk = space->table + space->clearance - lowest_point(rig, task->cup, frames);
    struct placing placing = {.table = 1 + sunk / LENGTH_SCALE};
    if (task->cup)
        placing.workspace = 1 + outside_box(space, frames->cup.position) / LENGTH_SCALE;
    for (int j = 0; j < JOINTS; j++) {
        const struct link *link = &rig->robot.links[j];
        placing.range[j] =
            fabs(2 * angle[j] - link->lower - link->upper) / (link->upper - link->lower);
    }
    return placing;
}

static double excess(double at_start, double at_end, double slack)
{
    double over = greater(at_start, at_end) - 1;
    return over > 1e-9 ? over + slack : 0;
}

/* How far the ends of a track are already outside. */
static struct placing allowance_of(const struct task *task, const struct trajectory *track)
{
    struct robot_frames frames;
    struct placing start = placing_of(task, track->knots[0].joints.angle, &frames);
    struct placing end = placing_of(task, track->knots[track->count - 1].joints.angle, &frames);
    struct placing allowance = {.table = excess(start.table, end.table, END_SLACK),
                                .workspace = excess(start.workspace, end.workspace, END_SLACK)};
    for (int j = 0; j < JOINTS; j++)
        allowance.range[j] = excess(start.range[j], end.range[j], 0);
    return allowance;
}

static void note_rates(const struct rig *rig, const struct joint_state *joints, struct usage *usage)
{
    for (int j = 0; j < JOINTS; j++) {
        usage_note(usage, LIMIT_SPEED, j, fabs(joints->speed[j]) / rig->robot.limits.speed[j]);
        usage_note(usage, LIMIT_ACCEL, j, fabs(joints->accel[j]) / rig->robot.limits.accel[j]);
    }
}

static void note_torques(const struct rig *rig, const struct robot_frames *frames,
                         const struct joint_state *joints, struct usage *usage)
{
    double load[MAX_JOINTS];
    robot_torques(&rig->robot, frames, joints, load);
    for (int j = 0; j < JOINTS; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        double effort = servo_effort(servo, load[j], joints->speed[j], joints->accel[j]);
        double use =
            fabs(effort) / servo->stall_torque + fabs(joints->speed[j]) / servo->free_speed;
        usage_note(usage, LIMIT_TORQUE, j, use / TORQUE_SHARE);
    }
}

/* Everything that the arm uses at one instant. */
static void note_arm(const struct task *task, const struct placing *allowance,
                     const struct joint_state *joints, struct robot_frames *frames,
                     struct usage *usage)
{
    struct placing placing = placing_of(task, joints->angle, frames);
    for (int j = 0; j < JOINTS; j++)
        usage_note(usage, LIMIT_RANGE, j, placing.range[j] - allowance->range[j]);
    usage_note(usage, LIMIT_TABLE, -1, placing.table - allowance->table);
    usage_note(usage, LIMIT_WORKSPACE, -1, placing.workspace - allowance->workspace);
    note_rates(task->rig, joints, usage);
    if (!task->rig->exact)
        note_torques(task->rig, frames, joints, usage);
}

void check_pose(const struct task *task, const double angle[MAX_JOINTS], struct usage *usage)
{
    struct joint_state joints = joints_at_rest(angle);
    struct robot_frames frames;
    note_arm(task, &(struct placing){0}, &joints, &frames, usage);
    usage->tilt = greater(usage->tilt, vec3_angle(frames.cup.rotation.z, VEC3_UP));
}

bool check_knots(const struct task *task, struct piece *piece)
{
    const struct trajectory *track = &piece->track;
    piece->usage = usage_none();
    for (size_t k = 1; k < track->count; k++) {
        struct span span;
        span_between(&span, &track->knots[k - 1], &track->knots[k]);
        note_rates(task->rig, &track->knots[k].joints, &piece->usage);
        for (int j = 0; j < JOINTS; j++)
            usage_note(&piece->usage, LIMIT_JERK, j,
                       quintic_peak_third(&span.joints[j], span.to - span.from) /
                           task->rig->robot.limits.jerk[j]);
    }
    return usage_holds(&piece->usage, LIMIT_WAVE);
}

/* A walk along a track, in even steps. */
struct walk {
    const struct task *task;
    struct usage *usage;
    struct placing allowance;
    struct waves waves;
    double off_path; /* the furthest so far, m */
    double least_up; /* of the cup's axis */
    size_t near;     /* the place on the path's outline */
};

static void visit(struct walk *walk, const struct joint_state *joints)
{
    const struct task *task = walk->task;
    struct robot_frames frames;
    note_arm(task, &walk->allowance, joints, &frames, walk->usage);
    walk->least_up = lesser(walk->least_up, frames.cup.rotation.z.z);
    if (task->path)
        walk->off_path = greater(walk->off_path, path_distance(task->path, frames.cup.position,
                                                               walk->off_path, &walk->near));
    if (task->cup) {
        struct body_motion body = robot_motion(&frames, joints);
        struct cup_motion cup = cup_motion_of(&body);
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
    usage_note(usage, LIMIT_WAVE, -1, greater(usage->wave, usage->residual) / task->limits.wave);
    usage_note(usage, LIMIT_RESIDUAL, -1, usage->residual / task->limits.residual);
    usage_note(usage, LIMIT_HEAVE, -1, walk->waves.heave / task->limits.heave);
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
    struct walk walk = {.task = task,
                        .usage = &piece->usage,
                        .allowance = allowance_of(task, &piece->track),
                        .least_up = 1};
    memcpy(piece->liquid, task->liquid, sizeof piece->liquid);
    if (task->cup)
        waves_begin(&walk.waves, task, piece->liquid, axis_at(task, piece->track.knots),
                    duration / samples);
    visit_all(&walk, &piece->track, lround(samples), duration / samples);
    piece->usage.tilt = acos(greater(walk.least_up, -1));
    if (task->path)
        usage_note(&piece->usage, LIMIT_CORRIDOR, -1, walk.off_path / task->limits.corridor);
    if (task->cup)
        note_liquid(&walk, piece, step);
    return usage_holds(&piece->usage, task->duration > 0 ? LIMIT_WAVE : LIMITS);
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
