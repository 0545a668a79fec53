#include "settings/chain.h"

#include <string.h>

#include "math/rotation.h"
#include "model/dynamics.h"

struct body chain_body(const struct chain_joint *joint)
{
    const double *i = joint->inertia;
    return (struct body){
        joint->mass, joint->centre, {{i[0], i[3], i[4]}, {i[3], i[1], i[5]}, {i[4], i[5], i[2]}}};
}

void chain_set_body(struct chain_joint *joint, struct body body)
{
    struct mat3 m = body.inertia;
    joint->mass = body.mass;
    joint->centre = body.centre;
    memcpy(joint->inertia, (double[]){m.x.x, m.y.y, m.z.z, m.x.y, m.x.z, m.y.z},
           sizeof joint->inertia);
}

void chain_from_dh(struct chain *chain)
{
    /* Each row's fixed part follows its joint's turn, so it is the next joint's origin. */
    struct vec3 xyz = {0}, rpy = {0};
    chain->joint_count = chain->dh_count;
    for (int j = 0; j < chain->joint_count; j++) {
        const struct chain_dh *row = &chain->dh[j];
        struct chain_joint *joint = &chain->joints[j];
        *joint = row->joint;
        joint->xyz = xyz;
        joint->rpy = rpy;
        joint->axis = VEC3_UP;
        xyz = (struct vec3){row->a * cos(row->theta), row->a * sin(row->theta), row->d};
        rpy = (struct vec3){row->alpha, 0, row->theta};
        chain_set_body(joint,
                       body_moved((struct pose){rotation_from_rpy(rpy), xyz}, chain_body(joint)));
    }
    chain->tool_xyz = xyz;
    chain->tool_rpy = rpy;
}

void chain_build(const struct chain *chain, struct rig *rig)
{
    rig->robot.joint_count = chain->joint_count;
    struct pose back = {.rotation = MAT3_IDENTITY}; /* the written frame, seen from the model's */
    for (int j = 0; j < chain->joint_count; j++) {
        const struct chain_joint *joint = &chain->joints[j];
        struct link *link = &rig->robot.links[j];
        struct pose turned = {.rotation = rotation_between(VEC3_UP, vec3_unit(joint->axis))};
        struct pose origin = {rotation_from_rpy(joint->rpy), joint->xyz};
        link->origin = pose_multiply(pose_multiply(back, origin), turned);
        back = pose_inverse(turned);
        link->body = body_moved(back, chain_body(joint));
        link->lower = joint->lower;
        link->upper = joint->upper;
        memcpy(link->name, joint->name, sizeof link->name);
    }
    rig->tool =
        pose_multiply(back, (struct pose){rotation_from_rpy(chain->tool_rpy), chain->tool_xyz});
}
