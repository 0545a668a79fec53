/* Time-optimal path parameterisation: a few closed forms, and then `optimal`'s search. */
#include <stdlib.h>
#include <string.h>

#include "math/polyline.h"
#include "plan/check.h"
#include "plan/optimal/search.h"
#include "plan/steps.h"
#include "plan/strategies/carry.h"
#include "plan/strategies/search.h"

#define PATH_TOLERANCE 1e-3 /* from a path that is known all the way, rad */
#define CORNER_SHARE 0.05   /* of the lines between sparse points: how far their corners are cut */
#define MOST_CORNER 0.01    /* rad */
#define TIGHT_BEND 0.3      /* a curve of this radius and tighter slows the progress, rad */
#define LONGEST_PATH 1000.0 /* rad */
#define SEARCH_SPAN 0.03    /* s; about a tenth of the slosh's period */

enum { FEWEST_SPANS = 24, MOST_SPANS = 64, PARTS_OF_SPAN = 8 };

static struct spline path_of(const struct trajectory *given, int joints, bool has_speeds,
                             double length)
{
    const int parts = has_speeds ? PARTS_OF_SPAN : 1;
    const double leg = length / (double)(given->count - 1);
    const double tolerance =
        has_speeds ? PATH_TOLERANCE : clamp(CORNER_SHARE * leg, PATH_TOLERANCE, MOST_CORNER);
    double *points = allocated(calloc(given->count * parts + 1, joints * sizeof *points));
    struct joint_state kept = given->knots->joints;
    size_t count = 1;
    memcpy(points, kept.angle, joints * sizeof *points);
    for (const struct knot *knot = given->knots; knot < trajectory_end(given); knot++)
        for (int i = 1; i <= parts; i++) {
            const struct joint_state at =
                trajectory_at(given, knot->time + (knot[1].time - knot->time) * i / parts);
            if (points_apart(at.angle, kept.angle, MAX_JOINTS) < 2 * tolerance)
                continue;
            kept = at;
            memcpy(points + count++ * joints, at.angle, joints * sizeof *points);
        }
    count += count == 1;
    memcpy(points + (count - 1) * joints, trajectory_end(given)->joints.angle,
           joints * sizeof *points);
    const struct spline path = polyline_smooth(
        &(struct polyline){points, count, joints, tolerance, 2 * tolerance, .tight = TIGHT_BEND});
    free(points);
    return path;
}

static bool draw(const struct task *task, int variant, double duration,
                 struct trajectory *trajectory)
{
    /* Shares of the duration; a long path should cruise for most of it. */
    static const double ramps[] = {0.25, 0.08};
    struct timing timing = {.law = variant ? TIMING_QUINTIC : TIMING_NONIC, .duration = duration};
    if (variant >= 2)
        timing = timing_boxed(duration, ramps[variant - 2],
                              &(double){ramps[variant - 2] * duration / 2}, 1);
    return carry(task, &timing, CARRY_PLAIN, trajectory);
}

static bool generate(const struct task *task, struct segment *segment)
{
    const bool held = search_family(task, &(struct family){4, draw, 3}, segment);
    if (held && task->duration > 0 && usage_holds(&segment->usage, ALL_LIMITS))
        return true;
    const double duration = task->duration > 0 ? task->duration
                            : held             ? 0.8 * trajectory_duration(&segment->trajectory)
                                               : trajectory_duration(task->given);
    const int spans = 2 * (int)(clamp(duration / SEARCH_SPAN, FEWEST_SPANS, MOST_SPANS) / 2);
    struct knot ends[] = {{0}, {duration, .joints.angle = {1}}};
    struct waves waves;
    struct segment other = {.waves = &waves};
    const bool found = optimal_is_within_reach(task, duration, spans) &&
                       optimal_search(task, &(struct trajectory){ends, .count = 2}, spans, &other);
    double best =
        held && task->duration <= 0 ? trajectory_duration(&segment->trajectory) : INFINITY;
    if (found && trajectory_duration(&other.trajectory) < best) {
        best = trajectory_duration(&other.trajectory);
        segment_take(task, segment, &other);
    }
    /* A path that leans the cup may hold only at the very timing that it was made for. */
    trajectory_copy(&other.trajectory, task->given);
    if (task->duration <= 0 && trajectory_duration(task->given) < best &&
        check_rates(task, &other) && check_segment(task, &other)) {
        best = trajectory_duration(task->given);
        segment_take(task, segment, &other);
    }
    trajectory_free(&other.trajectory);
    return isfinite(best);
}

bool retime(struct planner *planner, struct task task, const struct trajectory *given,
            bool has_speeds)
{
    double length = 0, tilt = 0;
    for (const struct knot *knot = given->knots; knot < trajectory_end(given); knot++) {
        length += points_apart(knot->joints.angle, knot[1].joints.angle, MAX_JOINTS);
        tilt = greater(tilt, robot_tilt(&task.limits.rig->robot, knot[1].joints.angle));
    }
    if (length < 2 * PATH_TOLERANCE || length > LONGEST_PATH)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "has a path of %.3g rad, but only those from %g to %g rad can be retimed. "
                    "Leave `retime` out, or split it.",
                    length, 2 * PATH_TOLERANCE, LONGEST_PATH);
    const struct spline path =
        path_of(given, task.limits.rig->robot.joint_count, has_speeds, length);
    task.joint_path = &path;
    const bool done = planner_move(planner, &(struct generator){.generate = generate}, task);
    free(path.points);
    const double shown = task.limits.payload ? payload_tilt_wave(task.limits.payload, tilt) : 0;
    if (done || shown < task.limits.of.wave || task_cancelled(&task))
        return done;
    return FAIL(
        planner->error, STATUS_BAD_INPUT,
        "has no timing that holds the limits: its path tilts the cup by up to %.1f deg, which "
        "alone raises the liquid %.1f mm at the wall. Plan it with the cup upright, or raise "
        "limits.wave.",
        tilt / DEGREE, 1000 * shown);
}
