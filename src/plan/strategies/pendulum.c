/* The cup hangs from a spherical pendulum, whose pivot is steered by feedback. */
#include "model/steering.h"
#include "plan/strategies/carry.h"
#include "plan/strategies/search.h"
#include "plan/strategy.h"

#define LONGEST_STEP 0.02     /* that steering_step() takes, s */
#define FOLLOWING_HORIZON 0.3 /* s; about a period of the slosh, so chasing does not excite it */

enum { LEAST_STEPS = 64, USUAL_TIMINGS = 3 };

/*
 * On a line, the smoothest way is to tell the pendulum only where and when to end. On a curve, or
 * where that would be too fast at its peak, it chases an aim that cruises along the path.
 */
static struct aim aim_at(const struct path *path, bool chases, double depth, double time_left,
                         const double progress[PATH_ORDERS])
{
    struct aim aim = {.d = {path->to}, .horizon = time_left};
    if (chases) {
        const struct path_point point = path_travelled(path, progress);
        for (int order = 0; order < AIM_ORDERS; order++)
            aim.d[order] = point.d[order];
        aim.horizon = lesser(aim.horizon, FOLLOWING_HORIZON);
    }
    aim.d[0].z -= depth;
    return aim;
}

static bool draw(const struct task *task, int variant, double duration,
                 struct trajectory *trajectory)
{
    const struct path *path = task->path;
    const struct timing timing = timing_smooth(path, variant, duration);
    const bool chases = variant > 0 || path->kind != PATH_LINE;
    const double depth = payload_main_mode(task->models.payload).depth;
    const double rod = task->pendulum_ratio * payload_height(task->models.payload);
    const int steps = (int)greater(ceil(duration / LONGEST_STEP), LEAST_STEPS);
    const double dt = duration / steps;

    double progress[PATH_ORDERS] = {0};
    struct steering steering = {
        .pendulum = pendulum_hanging(rod, vec3_add_scaled(path->from, VEC3_UP, -depth))};
    struct aim aim = aim_at(path, chases, depth, duration, progress);
    struct joint_state joints = joints_at_rest(task->start->joints.angle);
    trajectory_add(trajectory, 0, &joints);
    /* The gains grow without bound at the end. By then the bob is all but there. */
    for (int step = 1; step + STEERING_LEAST_STEPS <= steps; step++) {
        timing_at(&timing, step * dt, progress);
        const struct aim next_aim = aim_at(path, chases, depth, duration - step * dt, progress);
        steering_step(&steering, &aim, &next_aim, dt);
        aim = next_aim;
        const struct cup_motion bob = steering_bob(&steering);
        if (!carry_follow(task, &bob, depth, progress, dt, &joints))
            return false;
        trajectory_add(trajectory, step * dt, &joints);
    }
    return carry_arrive(task, duration, trajectory);
}

static bool generate(const struct task *task, struct segment *segment)
{
    /* The other timings are seldom calmer, but one of them may meet a duration that these miss. */
    return (!task->thorough &&
            search_family(task, &(struct family){USUAL_TIMINGS, draw, 5}, segment)) ||
           search_family(task, &(struct family){SMOOTH_TIMINGS, draw, 5}, segment);
}

const struct generator pendulum_strategy = {"pendulum", "hanging from a steered pendulum",
                                            generate};
