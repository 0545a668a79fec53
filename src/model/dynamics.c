#include "model/dynamics.h"

#include "math/simd.h"

static const struct body *body_of(const struct robot *robot, int joint)
{
    return joint + 1 < robot->joint_count ? &robot->links[joint].body : &robot->hand;
}

/* The recursive Newton-Euler method, in the base frame and with moments about its origin. */
VECTORISED void robot_torques(const struct robot *robot, const struct robot_frames *frames,
                              const struct joint_state *joints, double torque[MAX_JOINTS])
{
    struct vec3 force[MAX_JOINTS], moment[MAX_JOINTS];
    struct body_motion link = {.accel = {0, 0, GRAVITY}};
    for (int j = 0; j < robot->joint_count; j++) {
        const struct body *body = body_of(robot, j);
        const struct pose *frame = &frames->links[j];
        link_motion(&link, frame, joints->speed[j], joints->accel[j]);
        struct vec3 lever = mat3_apply(frame->rotation, body->centre);
        force[j] = vec3_scale(vec3_add(link.accel, body_swing(&link, lever)), body->mass);

        struct vec3 spin = mat3_unapply(frame->rotation, link.spin);
        struct vec3 spin_rate = mat3_unapply(frame->rotation, link.spin_rate);
        struct vec3 own = vec3_add(mat3_apply(body->inertia, spin_rate),
                                   vec3_cross(spin, mat3_apply(body->inertia, spin)));
        moment[j] = vec3_add(mat3_apply(frame->rotation, own),
                             vec3_cross(vec3_add(frame->position, lever), force[j]));
    }
    struct vec3 all_force = {0}, all_moment = {0};
    for (int j = robot->joint_count - 1; j >= 0; j--) {
        const struct pose *frame = &frames->links[j];
        all_force = vec3_add(all_force, force[j]);
        all_moment = vec3_add(all_moment, moment[j]);
        torque[j] = vec3_dot(frame->rotation.z,
                             vec3_sub(all_moment, vec3_cross(frame->position, all_force)));
    }
}

static struct mat3 mat3_add(struct mat3 a, struct mat3 b)
{
    return (struct mat3){vec3_add(a.x, b.x), vec3_add(a.y, b.y), vec3_add(a.z, b.z)};
}

/* What a point mass at `at` adds to an inertia about the origin. */
static struct mat3 point_inertia(double mass, struct vec3 at)
{
    struct vec3 m = vec3_scale(at, mass);
    return (struct mat3){{m.y * at.y + m.z * at.z, -m.x * at.y, -m.x * at.z},
                         {-m.x * at.y, m.x * at.x + m.z * at.z, -m.y * at.z},
                         {-m.x * at.z, -m.y * at.z, m.x * at.x + m.y * at.y}};
}

struct body body_moved(struct pose frame, struct body body)
{
    const struct mat3 rows = mat3_transpose(frame.rotation),
                      turned = mat3_multiply(body.inertia, rows);
    const double xy = vec3_dot(rows.x, turned.y), xz = vec3_dot(rows.x, turned.z),
                 yz = vec3_dot(rows.y, turned.z);
    return (struct body){body.mass,
                         pose_apply(frame, body.centre),
                         {{vec3_dot(rows.x, turned.x), xy, xz},
                          {xy, vec3_dot(rows.y, turned.y), yz},
                          {xz, yz, vec3_dot(rows.z, turned.z)}}};
}

struct body body_join(struct body a, struct body b)
{
    double mass = a.mass + b.mass;
    double share = mass > 0 ? b.mass / mass : 0;
    struct vec3 apart = vec3_sub(b.centre, a.centre);
    return (struct body){
        mass, vec3_add_scaled(a.centre, apart, share),
        mat3_add(mat3_add(a.inertia, b.inertia), point_inertia(a.mass * share, apart))};
}

/* The composite rigid body method: column j is what turning all beyond joint j takes. */
VECTORISED void robot_inertia(const struct robot *robot, const struct robot_frames *frames,
                              struct joint_matrix *mass)
{
    struct body beyond = {0};
    mass->size = robot->joint_count;
    for (int j = robot->joint_count - 1; j >= 0; j--) {
        const struct pose *frame = &frames->links[j];
        beyond = body_join(beyond, body_moved(*frame, *body_of(robot, j)));
        struct vec3 hinge = frame->rotation.z;
        struct vec3 force =
            vec3_scale(vec3_cross(hinge, vec3_sub(beyond.centre, frame->position)), beyond.mass);
        struct vec3 moment = mat3_apply(beyond.inertia, hinge);
        for (int i = 0; i <= j; i++) {
            struct vec3 lever = vec3_sub(beyond.centre, frames->links[i].position);
            mass->at[i][j] = mass->at[j][i] =
                vec3_dot(frames->links[i].rotation.z, vec3_add(moment, vec3_cross(lever, force)));
        }
    }
}

double robot_give(const struct robot *robot, const double angle[MAX_JOINTS])
{
    struct robot_frames frames;
    double give = 0;
    robot_place(robot, angle, &frames);
    for (int j = 0; j < robot->joint_count; j++)
        give += square(robot_point_rate(&frames, j, frames.cup.position).z) /
                robot->servos[j].stiffness;
    return give;
}

double robot_capacity(const struct robot *robot, const double angle[MAX_JOINTS])
{
    struct robot bare = *robot;
    bare.hand = robot->links[robot->joint_count - 1].body;
    struct robot_frames frames;
    double torque[MAX_JOINTS] = {0}, most = INFINITY;
    robot_place(&bare, angle, &frames);
    robot_torques(&bare, &frames, &(struct joint_state){0}, torque);
    for (int j = 0; j < robot->joint_count; j++) {
        double per_kg = GRAVITY * robot_point_rate(&frames, j, frames.cup.position).z;
        double spare =
            HOLDING_SHARE * robot->servos[j].stall_torque - copysign(1, per_kg) * torque[j];
        most = lesser(spare / fabs(per_kg), most);
    }
    return greater(most, 0);
}
