/* Inverse kinematics from random guesses, of which the one that leaves most room is kept. */
#include "study/proposal.h"

#include <string.h>

#include "math/random.h"
#include "math/rotation.h"
#include "model/inverse.h"

/* As shares of the arm's length: */
#define GRIPPER_LENGTH 0.1  /* beyond a bare flange, or the roots of fingers */
#define PROBE_DISTANCE 0.15 /* that the cup should be able to go each way from `ready` */

#define PROBE_TILT 0.1     /* rad */
#define LEAST_GRIPPER 0.06 /* m; room for the default cup */
#define HEADROOM 0.03      /* m; of the links above the table, so that the cup clears it too */

enum { GUESSES = 600 };

/* The way that the hand points, in the tool's frame. */
static struct vec3 approach_of(const struct rig *rig)
{
    const struct link *last = &rig->robot.links[rig->robot.joint_count - 1];
    const struct vec3 ahead[] = {rig->tool.position, last->body.centre};
    const double from_wrist = -pose_inverse(last->origin).position.z;
    struct vec3 way = {0, 0, copysign(1, fabs(from_wrist) > 1e-3 ? from_wrist : 1)};
    if (vec3_length(ahead[0]) > 0.01)
        way = fabs(ahead[0].z) > hypot(ahead[0].x, ahead[0].y)
                  ? (struct vec3){0, 0, copysign(1, ahead[0].z)}
                  : vec3_unit(vec3_across(ahead[0], VEC3_UP));
    else if (fabs(from_wrist) <= 1e-3 && fabs(ahead[1].z) > 1e-3)
        way.z = copysign(1, ahead[1].z);
    return mat3_unapply(rig->tool.rotation, way);
}

static struct vec3 gripped_point(const struct chain *chain, const struct rig *rig,
                                 struct vec3 approach)
{
    static const char *const centres[] = {"tcp", "gripper_frame", "ee_gripper", "grasp"};
    for (size_t i = 0; i < COUNT_OF(centres); i++)
        if (strcasestr(chain->found.tool, centres[i]))
            return (struct vec3){0};
    const double root = vec3_dot(chain->found.finger_root, approach);
    const double length = greater(GRIPPER_LENGTH * robot_length(&rig->robot), LEAST_GRIPPER);
    const double beyond = *chain->found.finger ? greater(root + LEAST_GRIPPER, 0) : length;
    return vec3_scale(approach, round(beyond * 100) / 100);
}

/* The cup's axis in the tool's frame, but for its sign: between the fingers, if there are any. */
static struct vec3 cup_axis(const struct urdf_findings *found, struct vec3 approach, bool other)
{
    struct vec3 axis = found->finger_slides ? vec3_cross(approach, found->finger_axis)
                                            : vec3_across(found->finger_axis, approach);
    if (vec3_length(axis) > 0.5)
        return vec3_unit(axis);
    axis =
        vec3_unit(vec3_across(fabs(approach.z) < 0.7 ? VEC3_UP : (struct vec3){1, 0, 0}, approach));
    return other ? vec3_cross(approach, axis) : axis;
}

static bool is_free(const struct rig *rig, const double angle[MAX_JOINTS])
{
    struct robot_frames frames;
    robot_place(&rig->robot, angle, &frames);
    return robot_outside_range(&rig->robot, angle) < 0 &&
           scene_table_gaps(&rig->scene, &rig->robot, &frames).least.distance >
               rig->scene.clearance &&
           robot_self_gaps(&rig->robot, &frames).least.distance > 0 &&
           !robot_near_singularity(&rig->robot, angle, false);
}

/* Less for a pose that is mid-range, elbow up, facing outwards along x, and free to move with
 * little travel. */
static double cost_of(const struct rig *rig, const double angle[MAX_JOINTS])
{
    const struct robot *robot = &rig->robot;
    const double length = robot_length(robot);
    struct robot_frames frames;
    robot_place(robot, angle, &frames);
    const struct vec3 cup = frames.cup.position, out = vec3_unit(vec3_across(cup, VEC3_UP));
    double cost = 2 * (1 - vec3_dot(frames.cup.rotation.x, out)) + (1 - out.x);
    for (int j = 0; j < robot->joint_count; j++) {
        const struct link *link = &robot->links[j];
        const double half = (link->upper - link->lower) / 2, off = angle[j] - link->lower - half;
        cost += square(square(off / half)) + 0.1 * square(off) -
                2 * (frames.links[j].position.z - cup.z) / length;
    }
    const struct vec3 ways[] = {out, vec3_scale(vec3_cross(VEC3_UP, out), 2), VEC3_UP};
    for (size_t i = 0; i < 2 * COUNT_OF(ways); i++) {
        double there[MAX_JOINTS];
        memcpy(there, angle, sizeof there);
        struct vec3 to =
            vec3_add_scaled(cup, ways[i / 2], (i % 2 ? 1 : -1) * PROBE_DISTANCE * length);
        struct vec3 axis =
            vec3_unit(vec3_add_scaled(VEC3_UP, ways[i / 2], i % 2 ? -PROBE_TILT : PROBE_TILT));
        double travel = 0;
        if (robot_solve(robot, to, axis, 0, there) != REACH_OK || !is_free(rig, there))
            travel = INFINITY;
        for (int j = 0; j < robot->joint_count; j++)
            travel = greater(travel, fabs(there[j] - angle[j]));
        cost += lesser(travel, 2);
    }
    return cost;
}

/* A solution for a place at one of the base's four sides, from a random pose. */
static bool try_pose(const struct rig *rig, struct random *random, double angle[MAX_JOINTS])
{
    const struct robot *robot = &rig->robot;
    const double length = robot_length(robot), yaw = M_PI / 2 * (double)(random_bits(random) % 4);
    const double out = round(20 * length * random_between(random, 0.4, 0.65)) / 20;
    const double up = round(20 * length * random_between(random, 0.25, 0.55)) / 20;
    const struct vec3 base = robot->links[0].origin.position;
    const struct vec3 place = {base.x + out * cos(yaw), base.y + out * sin(yaw), up};
    for (int j = 0; j < robot->joint_count; j++) {
        const struct link *link = &robot->links[j];
        const double half = (link->upper - link->lower) / 2;
        angle[j] = link->lower + half + lesser(half, M_PI) * random_between(random, -0.8, 0.8);
    }
    return robot_solve_yaw(robot, place, VEC3_UP, &yaw, 0, angle) == REACH_OK &&
           is_free(rig, angle);
}

bool propose_grasp_and_ready(const struct chain *chain, struct grasp *grasp,
                             double ready[MAX_JOINTS])
{
    struct rig rig = {.scene.clearance = HEADROOM};
    chain_build(chain, &rig);
    for (int j = 0; j < chain->joint_count; j++)
        rig.robot.limits.speed[j] = 1;
    struct random random = random_seeded(1, 0);
    const struct vec3 approach = approach_of(&rig), offset = gripped_point(chain, &rig, approach);
    rig.grasp.offset = offset;
    chain_build(chain, &rig);
    double middle[MAX_JOINTS] = {0};
    for (int j = 0; j < chain->joint_count; j++)
        middle[j] = (chain->joints[j].lower + chain->joints[j].upper) / 2;
    robot_watch_pairs(&rig.robot, middle);
    double least = INFINITY;
    for (int guess = 0; guess < GUESSES; guess++) {
        struct vec3 up =
            vec3_scale(cup_axis(&chain->found, approach, guess & 2), guess & 1 ? -1 : 1);
        const struct pose held = {{approach, vec3_cross(up, approach), up}, offset};
        double angle[MAX_JOINTS] = {0};
        rig.robot.cup = pose_multiply(rig.tool, held);
        const double cost = try_pose(&rig, &random, angle) ? cost_of(&rig, angle) : INFINITY;
        if (cost >= least)
            continue;
        least = cost;
        grasp->offset = offset;
        grasp->rotation = rotation_to_rpy(held.rotation);
        memcpy(ready, angle, sizeof angle);
    }
    return isfinite(least);
}
