/* The step `trajectory`: another planner's motion, as timed or as fast as its path allows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plan/check.h"
#include "plan/refuse.h"
#include "plan/steps.h"

#define SAME_START 1e-3        /* a first point that is further off is first moved to, rad */
#define APPROACH_RISK 0.5      /* the most spill risk on that way */
#define FINEST_SMOOTHING 0.001 /* s */
#define MOST_SMOOTHING 0.07    /* s; about what a robot's own controller rounds off */

/* From the parabola through three points. */
static void estimate_rates(const struct knot *before, struct knot *knot, const struct knot *after,
                           const struct waypoint *given)
{
    const double back = knot->time - before->time, on = after->time - knot->time;
    for (int j = 0; j < MAX_JOINTS; j++) {
        const double in = (knot->joints.angle[j] - before->joints.angle[j]) / back;
        const double out = (after->joints.angle[j] - knot->joints.angle[j]) / on;
        if (!given->speed_count)
            knot->joints.speed[j] = (in * on + out * back) / (back + on);
        if (!given->accel_count)
            knot->joints.accel[j] = 2 * (out - in) / (back + on);
    }
}

/* From rest where the arm is, to rest. Points with no times come a second apart. */
static struct trajectory trajectory_of(const struct step *step, const struct joint_state *start)
{
    const struct waypoint *points = step->waypoints;
    const size_t last = step->waypoint_count - 1;
    const bool timed = points[last].time > points->time;
    struct trajectory given = {0};
    for (size_t i = 0; i <= last; i++) {
        const struct joint_state joints =
            i == 0 || i == last ? joints_at_rest(points[i].joints.angle) : points[i].joints;
        trajectory_add(&given, timed ? points[i].time - points->time : (double)i, &joints);
    }
    for (size_t i = 1; i < last; i++)
        estimate_rates(&given.knots[i - 1], &given.knots[i], &given.knots[i + 1], &points[i]);
    trajectory_blend(&given, start, NULL);
    return given;
}

/*
 * Takes samples of the motion as the control points of a cubic B-spline, whose derivatives can be
 * no larger than the motion's own. That rounds off noise and jumps in acceleration, and adds two
 * spans.
 */
static void smooth(const struct trajectory *given, double span, struct trajectory *smoothed)
{
    const double duration = trajectory_duration(given);
    const int spans = (int)ceil(duration / span - 1e-6);
    span = duration / spans;
    struct spline spline = {3, spans + 2, MAX_JOINTS, (spans + 2) * span, NULL};
    spline.points = allocated(calloc(spline_points(&spline), sizeof(double[MAX_JOINTS])));
    for (int i = 0; i < spline_points(&spline); i++)
        memcpy(spline.points + i * MAX_JOINTS, trajectory_at(given, (i - 2) * span).angle,
               sizeof(double[MAX_JOINTS]));
    trajectory_of_spline(smoothed, &spline, &given->knots->joints, &trajectory_end(given)->joints);
    free(spline.points);
}

/* As it is, or smoothed as little as keeps the joints' rates. Gives by how much, s. */
static double draw_as_timed(const struct task *task, const struct trajectory *given,
                            struct segment *segment)
{
    const double most_knots = 2e5;
    double span = 0;
    trajectory_copy(&segment->trajectory, given);
    double next = greater(FINEST_SMOOTHING, trajectory_duration(given) / most_knots);
    while (next < MOST_SMOOTHING && !check_rates(task, segment)) {
        span = next;
        smooth(given, span, &segment->trajectory);
        next *= 2;
    }
    return span;
}

static bool play_as_timed(struct planner *planner, struct task *task, struct trajectory *given)
{
    struct segment *segment = &planner->segment;
    task->duration = trajectory_duration(given) / planner_speed(planner);
    limits_allow(&task->limits, task->start->joints.angle);
    if (!planner_has_room(planner, task->duration))
        return false;
    if (planner_reuse(planner, task))
        return true;
    trajectory_stretch(given, task->duration);
    const double span = draw_as_timed(task, given, segment);
    segment->note[0] = '\0';
    if (span > 2 * FINEST_SMOOTHING)
        snprintf(segment->note, sizeof segment->note,
                 "smoothed over %.0f ms, to keep the joints' limits on acceleration and jerk",
                 1000 * span);
    if (check_segment(task, segment))
        return planner_add(planner, task);
    const enum limit worst = usage_worst(&segment->usage, ARM_LIMITS);
    return FAIL(
        planner->error, STATUS_BAD_INPUT,
        "cannot be played as timed: %s. Its wave would be %.1f mm, a spill risk of %.2f. %s.",
        usage_describe(&segment->usage, &task->limits, ARM_LIMITS).text,
        1000 * greater(segment->usage.wave, segment->usage.residual), segment->usage.risk,
        constraints[worst]->breach ? "Plan it again for this rig and scene"
                                   : "Add `retime: true`, or slow it with `speed`");
}

/* The cup is carried there, and then the joints that this leaves free are turned. */
static bool go_to_start(struct planner *planner, const double angle[MAX_JOINTS])
{
    const struct pose cup = robot_cup_pose(&planner->task.limits.rig->robot, angle);
    if (joints_apart(planner->state.joints.angle, angle) < SAME_START)
        return true;
    if (!go_straight(planner, planner->strategy, cup.position, 0) ||
        !go_by_joints(planner, angle, 0)) {
        error_prefix(planner->error, "the way to its first point: ");
        return false;
    }
    return planner->segment.usage.risk < APPROACH_RISK ||
           FAIL(planner->error, STATUS_BAD_INPUT,
                "begins far from the arm's pose, and the cup would tilt %.0f deg on the way there. "
                "Make it the first step and leave `start` out, or plan it from this pose.",
                planner->segment.usage.tilt / DEGREE);
}

bool plan_trajectory(struct planner *planner, const struct step *step)
{
    const struct waypoint *first = step->waypoints, *last = first + step->waypoint_count - 1;
    if (!accept_joints(planner, last->joints.angle) || !go_to_start(planner, first->joints.angle))
        return false;
    struct trajectory given = trajectory_of(step, &planner->state.joints);
    struct task task = planner->task;
    memcpy(task.to, last->joints.angle, sizeof task.to);
    struct segment as_timed = {0};
    if (step->retime)
        draw_as_timed(&task, &given, &as_timed);
    task.given = &as_timed.trajectory;
    const bool done = step->retime ? retime(planner, task, &given, first->speed_count > 0)
                                   : play_as_timed(planner, &task, &given);
    trajectory_free(&as_timed.trajectory);
    trajectory_free(&given);
    return done;
}
