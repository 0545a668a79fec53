/*
 * The chain rule from what the cup feels back to the control points. A change of acceleration is
 * the second difference of the change of place, which spares every derivative of the Jacobian.
 */
#include "plan/follow/problem.h"

static void add(struct wrench *wrench, struct vec3 push, struct vec3 twist)
{
    wrench->push = vec3_add(wrench->push, push);
    wrench->twist = vec3_add(wrench->twist, twist);
}

void wrenches_of_drive(const struct problem *problem, int step, struct vec3 point,
                       const struct slosh_drive *gradient, struct wrench *wrench)
{
    const struct mat3 axes = problem->at[step].cup.pose.rotation;
    const struct slosh_drive *drive = &problem->drives[step];
    add(wrench, (struct vec3){0},
        mat3_apply(axes, vec3_cross(gradient->force, slosh_force_at(drive, point))));
    if (step == problem->steps) /* which is at rest, whatever changes */
        return;
    const double rate = 1 / problem->trial.dt;
    const struct vec3 spin = vec3_sub(gradient->spin, vec3_cross(gradient->spin_rate, drive->spin));
    const struct vec3 by_spin = mat3_apply(axes, vec3_scale(spin, rate / 2));
    const struct vec3 push = mat3_apply(axes, vec3_scale(gradient->force, square(rate)));
    const struct vec3 twist = mat3_apply(axes, vec3_scale(gradient->spin_rate, square(rate)));
    add(wrench - 1, push, vec3_sub(twist, by_spin));
    add(wrench, vec3_scale(push, -2), vec3_scale(twist, -2));
    add(wrench + 1, push, vec3_add(twist, by_spin));
}

void row_add_wrench(const struct problem *problem, int step, struct vec3 point,
                    const struct wrench *wrench, double *row)
{
    const struct robot_frames *frames = &problem->at[step].frames;
    const struct basis *basis = &problem->basis[step];
    const struct vec3 place = pose_apply(frames->cup, point);
    for (int j = 0; j < problem->joints; j++) {
        const double torque = vec3_dot(robot_point_rate(frames, j, place), wrench->push) +
                              vec3_dot(frames->links[j].rotation.z, wrench->twist);
        for (int k = 0; k < basis->count; k++)
            row[(basis->first + k) * problem->joints + j] += basis->weight[ORDER_ANGLE][k] * torque;
    }
}

void cut_add(struct problem *problem, double *row, double spare, enum slack slack)
{
    for (int i = 0; i < problem->points; i++)
        spare += row[i] * problem->change[i];
    row[problem->points + slack] = -1;
    qp_add_row(problem->qp, spare, 0);
}
