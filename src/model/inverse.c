#include "model/inverse.h"

#include <stdbool.h>
#include <string.h>

#include "model/joint_matrix.h"

#define LONGEST_STEP 0.3 /* of any joint in one Newton step, rad */
#define LAST_STEP 1e-7   /* a step this short leaves an error near rounding, rad */

struct aim {
    struct vec3 position, axis;
    double depth;
};

/* The five equations: three for the point, two for the axis along the cup's own x and y. */
static void equations(const struct pose *cup, struct vec3 point, struct vec3 axis,
                      double row[MAX_JOINTS])
{
    row[0] = point.x;
    row[1] = point.y;
    row[2] = point.z;
    row[3] = vec3_dot(axis, cup->rotation.x);
    row[4] = vec3_dot(axis, cup->rotation.y);
}

static struct vec3 point_at_depth(const struct pose *cup, double depth)
{
    return vec3_add_scaled(cup->position, cup->rotation.z, -depth);
}

/* Gives the Jacobian's determinant, whose sign tells the branch. */
static double factor_jacobian(const struct robot_frames *frames, double depth,
                              struct joint_solver *solver)
{
    struct vec3 point = point_at_depth(&frames->cup, depth);
    struct joint_matrix jacobian;
    for (int j = 0; j < JOINTS; j++) {
        struct vec3 hinge = frames->links[j].rotation.z;
        double column[MAX_JOINTS];
        equations(&frames->cup, vec3_cross(hinge, vec3_sub(point, frames->links[j].position)),
                  vec3_cross(hinge, frames->cup.rotation.z), column);
        for (int i = 0; i < JOINTS; i++)
            jacobian.at[i][j] = column[i];
    }
    return joint_solver_init(solver, &jacobian);
}

/* Gives the length of the whole step, and the step itself cut to LONGEST_STEP. */
static double newton_step(const struct joint_solver *solver, const struct pose *cup,
                          const struct aim *aim, double step[MAX_JOINTS])
{
    equations(cup, vec3_sub(aim->position, point_at_depth(cup, aim->depth)), aim->axis, step);
    joint_solve(solver, step, step);
    double length = 0;
    for (int j = 0; j < JOINTS; j++)
        length = greater(length, fabs(step[j]));
    for (int j = 0; length > LONGEST_STEP && j < JOINTS; j++)
        step[j] *= LONGEST_STEP / length;
    return length;
}

/* Newton's method, backing off from any step that would cross to another branch. */
static bool converge(const struct robot *robot, const struct aim *aim, int tries,
                     double angle[MAX_JOINTS], struct robot_frames *frames,
                     struct joint_solver *solver)
{
    double branch = 0;
    double step[MAX_JOINTS] = {0};
    for (int i = 0; i < tries; i++) {
        robot_place(robot, angle, frames);
        double determinant = factor_jacobian(frames, aim->depth, solver);
        branch = i == 0 ? determinant : branch;
        if (!(determinant * branch > 0)) {
            for (int j = 0; j < JOINTS; j++)
                angle[j] -= step[j] /= 2;
            continue;
        }
        double length = newton_step(solver, &frames->cup, aim, step);
        for (int j = 0; j < JOINTS; j++)
            angle[j] += step[j];
        if (length < LAST_STEP)
            return vec3_dot(frames->cup.rotation.z, aim->axis) > 0;
    }
    return false;
}

/* Swings the first joint to face the target, so that the search does not pass over the base. */
static void face(const struct robot *robot, struct vec3 target, double angle[MAX_JOINTS])
{
    const struct link *base = &robot->links[0];
    struct pose into_base = pose_inverse(base->origin);
    struct vec3 from = pose_apply(into_base, robot_cup_pose(robot, angle).position);
    struct vec3 to = pose_apply(into_base, target);
    double turn = atan2(from.x * to.y - from.y * to.x, from.x * to.x + from.y * to.y);
    if (fabs(turn) < LONGEST_STEP)
        return;
    angle[0] += turn;
    double middle = (base->lower + base->upper) / 2;
    if (angle[0] < base->lower || angle[0] > base->upper)
        angle[0] = middle + remainder(angle[0] - middle, 2 * M_PI);
}

static enum reach judge_range(const struct robot *robot, const double angle[MAX_JOINTS])
{
    return robot_outside_range(robot, angle) < 0 ? REACH_OK : REACH_OUT_OF_RANGE;
}

enum reach robot_solve(const struct robot *robot, struct vec3 position, struct vec3 axis,
                       double depth, double angle[MAX_JOINTS])
{
    struct robot_frames frames;
    struct joint_solver solver;
    double found[MAX_JOINTS];
    memcpy(found, angle, sizeof found);
    face(robot, position, found);
    if (!converge(robot, &(struct aim){position, axis, depth}, 120, found, &frames, &solver))
        return REACH_TOO_FAR;
    memcpy(angle, found, sizeof found);
    return judge_range(robot, angle);
}

enum reach robot_follow(const struct robot *robot, const struct cup_motion *target, double depth,
                        double dt, struct joint_state *joints, struct robot_frames *frames)
{
    struct joint_state found = {0};
    struct joint_solver solver;
    for (int j = 0; j < JOINTS; j++)
        found.angle[j] = joints->angle[j] + dt * (joints->speed[j] + dt / 2 * joints->accel[j]);
    struct aim aim = {target->position, target->axis, depth};
    if (!converge(robot, &aim, 16, found.angle, frames, &solver))
        return REACH_TOO_FAR;

    equations(&frames->cup, target->velocity, target->axis_rate, found.speed);
    joint_solve(&solver, found.speed, found.speed);

    struct body_motion body = robot_motion(frames, &found);
    struct cup_motion coasting = cup_motion_raised(cup_motion_of(&body), -depth);
    equations(&frames->cup, vec3_sub(target->accel, coasting.accel),
              vec3_sub(target->axis_accel, coasting.axis_accel), found.accel);
    joint_solve(&solver, found.accel, found.accel);
    *joints = found;
    return judge_range(robot, found.angle);
}
