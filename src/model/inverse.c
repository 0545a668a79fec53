/*
 * Newton's method on the cup's equations. With spare joints, each step and each speed is the
 * weighted least-norm solution, M J' (J M J')^-1, where a joint's mobility M falls to nothing at
 * the ends of its range.
 */
#include "model/inverse.h"

#include <string.h>

#include "math/random.h"
#include "model/joint_matrix.h"

#define LONGEST_STEP 0.3    /* of any joint in one Newton step, rad */
#define LAST_STEP 1e-7      /* a step this short leaves an error near rounding, rad */
#define LEAST_MOBILITY 1e-4 /* so that a joint on its limit can still leave it */
#define PULL 0.3            /* of the way back to the first guess, each step; more can oscillate */
#define SCATTER 1.2         /* of the last restart, rad; more would often change the branch */
#define SINGULAR_GAIN 50.0  /* rad of joints per rad of tilt, or per arm's length of travel */

enum { FOLLOW_STEPS = 16, SOLVE_STEPS = 120, PULLED_STEPS = 60, RESTARTS = 30 };

/* The equations: three for the point, two for the axis along the cup's x and y, and the yaw. */
enum { ROW_TILT_X = 3, ROW_TILT_Y, ROW_YAW };

struct aim {
    struct vec3 position, axis;
    double depth, yaw;
    int rows;
};

/* The equations, linearised at one pose. */
struct linear {
    int rows, joints;
    struct joint_matrix jacobian; /* rows by joints */
    double mobility[MAX_JOINTS];
    struct joint_solver solver; /* of the Jacobian, or with spare joints of J M J' */
};

static void equations(const struct pose *cup, struct vec3 point, struct vec3 axis, double yaw,
                      double row[MAX_JOINTS])
{
    row[0] = point.x;
    row[1] = point.y;
    row[2] = point.z;
    row[ROW_TILT_X] = vec3_dot(axis, cup->rotation.x);
    row[ROW_TILT_Y] = vec3_dot(axis, cup->rotation.y);
    row[ROW_YAW] = yaw;
}

static int rows_for(const struct robot *robot, bool yaw_held)
{
    return yaw_held && robot->joint_count > ROW_YAW ? ROW_YAW + 1 : ROW_YAW;
}

static struct vec3 point_at_depth(const struct pose *cup, double depth)
{
    return vec3_add_scaled(cup->position, cup->rotation.z, -depth);
}

/* The yaw's rate is the cup's spin along this vector. */
static struct vec3 yaw_direction(struct vec3 axis)
{
    return vec3_scale(vec3_add(axis, VEC3_UP), 1 / (1 + axis.z));
}

static struct vec3 yaw_direction_rate(struct vec3 axis, struct vec3 axis_rate)
{
    return vec3_scale(vec3_add_scaled(axis_rate, yaw_direction(axis), -axis_rate.z),
                      1 / (1 + axis.z));
}

/* How readily a joint takes a share of a motion; `slope` is the derivative by its angle. */
static double mobility(const struct robot *robot, int j, double angle, double *slope)
{
    const struct link *link = &robot->links[j];
    double half = (link->upper - link->lower) / 2, scale = square(robot->limits.speed[j]);
    double u = clamp((angle - link->lower) / half - 1, -1, 1), room = 1 - square(square(u));
    *slope = -8 * scale * room * u * u * u / half;
    return scale * (square(room) + LEAST_MOBILITY);
}

/* Factors A M J', and gives its determinant. */
static double factor_product(const struct joint_matrix *a, const struct linear *linear,
                             struct joint_solver *solver)
{
    struct joint_matrix product = {.size = linear->rows};
    for (int i = 0; i < linear->rows; i++)
        for (int k = 0; k < linear->rows; k++)
            for (int j = 0; j < linear->joints; j++)
                product.at[i][k] += a->at[i][j] * linear->mobility[j] * linear->jacobian.at[k][j];
    return joint_solver_init(solver, &product);
}

/* Gives the determinant of what it factors. */
static double linearise(const struct robot *robot, const double angle[MAX_JOINTS],
                        const struct robot_frames *frames, const struct aim *aim,
                        struct linear *linear)
{
    struct vec3 point = point_at_depth(&frames->cup, aim->depth), axis = frames->cup.rotation.z;
    struct vec3 yawing = aim->rows > ROW_YAW ? yaw_direction(axis) : (struct vec3){0};
    linear->rows = linear->jacobian.size = aim->rows;
    linear->joints = robot->joint_count;
    for (int j = 0; j < linear->joints; j++) {
        struct vec3 hinge = frames->links[j].rotation.z;
        double column[MAX_JOINTS];
        equations(&frames->cup, robot_point_rate(frames, j, point), vec3_cross(hinge, axis),
                  vec3_dot(hinge, yawing), column);
        for (int i = 0; i <= ROW_YAW; i++)
            linear->jacobian.at[i][j] = column[i];
    }
    if (linear->joints == linear->rows)
        return joint_solver_init(&linear->solver, &linear->jacobian);
    for (int j = 0; j < linear->joints; j++)
        linear->mobility[j] = mobility(robot, j, angle[j], &(double){0});
    return factor_product(&linear->jacobian, linear, &linear->solver);
}

/* Adds the least motion that changes the equations by `row`, which becomes the multipliers. */
static void add_solution(const struct linear *linear, double row[MAX_JOINTS],
                         double motion[MAX_JOINTS])
{
    joint_solve(&linear->solver, row, row);
    if (linear->joints == linear->rows) {
        for (int j = 0; j < linear->joints; j++)
            motion[j] += row[j];
        return;
    }
    for (int j = 0; j < linear->joints; j++)
        for (int i = 0; i < linear->rows; i++)
            motion[j] += linear->mobility[j] * linear->jacobian.at[i][j] * row[i];
}

/* Corrects `step` to meet the aim. Gives its whole length, and cuts it to LONGEST_STEP. */
static double newton_step(const struct linear *linear, const struct pose *cup,
                          const struct aim *aim, double step[MAX_JOINTS])
{
    double row[MAX_JOINTS], length = 0;
    double turn = aim->rows > ROW_YAW ? remainder(aim->yaw - cup_yaw(cup->rotation), 2 * M_PI) : 0;
    equations(cup, vec3_sub(aim->position, point_at_depth(cup, aim->depth)), aim->axis, turn, row);
    for (int j = 0; linear->joints > linear->rows && j < linear->joints; j++)
        for (int i = 0; i < linear->rows; i++)
            row[i] -= linear->jacobian.at[i][j] * step[j];
    add_solution(linear, row, step);
    for (int j = 0; j < linear->joints; j++)
        length = greater(length, fabs(step[j]));
    for (int j = 0; length > LONGEST_STEP && j < linear->joints; j++)
        step[j] *= LONGEST_STEP / length;
    return length;
}

/*
 * Backs off from any step that would cross a singularity to another branch, which reverses the
 * Jacobian's orientation. With `home`, the spare joints are drawn towards it on the way.
 */
static bool converge(const struct robot *robot, const struct aim *aim, const double *home,
                     double angle[MAX_JOINTS], struct robot_frames *frames, struct linear *linear)
{
    const int joints = robot->joint_count;
    const bool spare = joints > aim->rows;
    struct joint_matrix before;
    struct joint_solver unused;
    double branch = 0, step[MAX_JOINTS] = {0};
    for (int i = 0; i < (home ? SOLVE_STEPS : FOLLOW_STEPS); i++) {
        robot_place(robot, angle, frames);
        double determinant = linearise(robot, angle, frames, aim, linear);
        if (i == 0)
            branch = determinant;
        if (branch == 0)
            return false;
        if (!(determinant * branch > 0) ||
            (spare && i > 0 && !(factor_product(&before, linear, &unused) > 0))) {
            for (int j = 0; j < joints; j++)
                angle[j] -= step[j] /= 2;
            continue;
        }
        memset(step, 0, sizeof step);
        for (int j = 0; spare && home && i < PULLED_STEPS && j < joints; j++)
            step[j] = PULL * (home[j] - angle[j]);
        double length = newton_step(linear, &frames->cup, aim, step);
        for (int j = 0; j < joints; j++)
            angle[j] += step[j];
        if (length < LAST_STEP)
            return vec3_dot(frames->cup.rotation.z, aim->axis) > 0;
        if (spare)
            before = linear->jacobian;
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

/* Spare joints may have other solutions, in range. Takes the first that scattered guesses find. */
static void find_in_range(const struct robot *robot, const struct aim *aim, const double *home,
                          double found[MAX_JOINTS])
{
    struct random random = random_seeded(1, 0);
    struct robot_frames frames;
    struct linear linear;
    for (int i = 1; i <= RESTARTS; i++) {
        double guess[MAX_JOINTS] = {0}, tried[MAX_JOINTS];
        for (int j = 0; j < robot->joint_count; j++) {
            const double off = SCATTER * i / RESTARTS * random_between(&random, -1, 1);
            guess[j] = clamp(home[j] + off, robot->links[j].lower, robot->links[j].upper);
        }
        face(robot, aim->position, guess);
        memcpy(tried, guess, sizeof tried);
        if (converge(robot, aim, guess, tried, &frames, &linear) &&
            robot_outside_range(robot, tried) < 0) {
            memcpy(found, tried, sizeof tried);
            return;
        }
    }
}

enum reach robot_solve_yaw(const struct robot *robot, struct vec3 position, struct vec3 axis,
                           const double *yaw, double depth, double angle[MAX_JOINTS])
{
    const struct aim aim = {position, axis, depth, yaw ? *yaw : 0, rows_for(robot, yaw)};
    struct robot_frames frames;
    struct linear linear;
    double found[MAX_JOINTS];
    memcpy(found, angle, sizeof found);
    face(robot, position, found);
    if (!converge(robot, &aim, angle, found, &frames, &linear))
        return REACH_TOO_FAR;
    /* A short way is a step along a path, which must not jump. */
    if (robot->joint_count > aim.rows && joints_apart(found, angle) > LONGEST_STEP &&
        robot_outside_range(robot, found) >= 0)
        find_in_range(robot, &aim, angle, found);
    memcpy(angle, found, robot->joint_count * sizeof *found);
    return judge_range(robot, angle);
}

/*
 * The least-norm speeds are M J' times the multipliers, and J' times those is the torque of a
 * wrench on the cup. This sets the accelerations to their rate of change with the multipliers held.
 */
static void set_spare_accel(const struct robot *robot, const struct robot_frames *frames,
                            const struct linear *linear, const double multiplier[MAX_JOINTS],
                            const struct cup_motion *target, struct joint_state *joints)
{
    const struct mat3 *cup = &frames->cup.rotation;
    double yawing = linear->rows > ROW_YAW ? multiplier[ROW_YAW] : 0;
    struct vec3 force = {multiplier[0], multiplier[1], multiplier[2]};
    struct vec3 tilting = vec3_add_scaled(vec3_scale(cup->y, multiplier[ROW_TILT_X]), cup->x,
                                          -multiplier[ROW_TILT_Y]);
    struct vec3 moment = vec3_add_scaled(tilting, yaw_direction(cup->z), yawing);
    struct vec3 moment_rate =
        vec3_add_scaled(vec3_cross(robot_motion(frames, joints).spin, tilting),
                        yaw_direction_rate(cup->z, target->axis_rate), yawing);
    struct body_motion link = {0};
    for (int j = 0; j < linear->joints; j++) {
        link_motion(&link, &frames->links[j], joints->speed[j], 0);
        struct vec3 hinge = frames->links[j].rotation.z;
        struct vec3 about =
            vec3_add(moment, vec3_cross(vec3_sub(target->position, link.pose.position), force));
        struct vec3 about_rate =
            vec3_add(moment_rate, vec3_cross(vec3_sub(target->velocity, link.velocity), force));
        double slope = 0, share = mobility(robot, j, joints->angle[j], &slope);
        joints->accel[j] =
            share * (vec3_dot(vec3_cross(link.spin, hinge), about) + vec3_dot(hinge, about_rate)) +
            slope * joints->speed[j] * vec3_dot(hinge, about);
    }
}

/* From a guess at the angles, the whole state. */
__attribute__((flatten)) static bool meet(const struct robot *robot, const struct aim *aim,
                                          const struct cup_motion *target, struct yaw_motion yaw,
                                          struct joint_state *joints, struct robot_frames *frames)
{
    struct linear linear;
    if (!converge(robot, aim, NULL, joints->angle, frames, &linear))
        return false;
    double row[MAX_JOINTS];
    memset(joints->speed, 0, sizeof joints->speed);
    memset(joints->accel, 0, sizeof joints->accel);
    equations(&frames->cup, target->velocity, target->axis_rate, yaw.rate, row);
    add_solution(&linear, row, joints->speed);
    if (linear.joints > linear.rows)
        set_spare_accel(robot, frames, &linear, row, target, joints);

    struct body_motion body = robot_motion(frames, joints);
    struct cup_motion so_far = cup_motion_raised(cup_motion_of(&body), -aim->depth);
    if (linear.rows > ROW_YAW)
        yaw.accel -= vec3_dot(body.spin_rate, yaw_direction(so_far.axis)) +
                     vec3_dot(body.spin, yaw_direction_rate(so_far.axis, so_far.axis_rate));
    equations(&frames->cup, vec3_sub(target->accel, so_far.accel),
              vec3_sub(target->axis_accel, so_far.axis_accel), yaw.accel, row);
    add_solution(&linear, row, joints->accel);
    return true;
}

enum reach robot_follow(const struct robot *robot, const struct cup_motion *target,
                        const struct yaw_motion *yaw, double depth, double dt,
                        struct joint_state *joints, struct robot_frames *frames)
{
    const struct yaw_motion turn = yaw ? *yaw : (struct yaw_motion){0};
    const struct aim aim = {target->position, target->axis, depth, turn.angle,
                            rows_for(robot, yaw)};
    struct joint_state found = {0};
    for (int j = 0; j < robot->joint_count; j++)
        found.angle[j] = joints->angle[j] + dt * (joints->speed[j] + dt / 2 * joints->accel[j]);
    /*
     * Only their speeds fix where spare joints go. Two passes of Hermite's corrector make the
     * angles agree with the speeds so closely that a spline through them shows no false jerk.
     */
    for (int corrections = robot->joint_count > aim.rows ? 2 : 0;; corrections--) {
        if (!meet(robot, &aim, target, turn, &found, frames))
            return REACH_TOO_FAR;
        if (corrections == 0)
            break;
        for (int j = 0; j < robot->joint_count; j++)
            found.angle[j] = joints->angle[j] + dt / 2 * (joints->speed[j] + found.speed[j]) +
                             dt * dt / 12 * (joints->accel[j] - found.accel[j]);
    }
    *joints = found;
    return judge_range(robot, found.angle);
}

bool robot_near_singularity(const struct robot *robot, const double angle[MAX_JOINTS],
                            bool yaw_held)
{
    struct robot_frames frames;
    struct linear linear;
    robot_place(robot, angle, &frames);
    if (linearise(robot, angle, &frames, &(struct aim){.rows = rows_for(robot, yaw_held)},
                  &linear) == 0)
        return true;
    for (int i = 0; i < linear.rows; i++) {
        double row[MAX_JOINTS] = {0}, motion[MAX_JOINTS] = {0};
        row[i] = i < ROW_TILT_X ? robot_length(robot) : 1;
        add_solution(&linear, row, motion);
        for (int j = 0; j < linear.joints; j++)
            if (!(fabs(motion[j]) < SINGULAR_GAIN))
                return true;
    }
    return false;
}
