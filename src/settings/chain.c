#include "settings/chain.h"

#include <string.h>

#include "math/rotation.h"
#include "model/dynamics.h"

/* Of the arm's length: the radius of a link whose shape is not given, as on the arms shipped. */
#define GUESSED_RADIUS 0.045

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

int chain_find_joint(const struct chain *chain, struct suggestion *suggestion)
{
    const char *typed = suggestion->typed;
    for (int j = 0; j < chain->joint_count; j++) {
        const char *name = chain->joints[j].name;
        if (strcasecmp(typed, name) == 0 || (typed[0] == '1' + j && !typed[1]))
            return j;
        suggestion_offer(suggestion, name, strlen(name));
    }
    return -1;
}

void chain_from_dh(struct chain *chain)
{
    /* Each row's fixed part follows its joint's turn, so it is the next joint's origin. */
    struct vec3 xyz = {0}, rpy = {0};
    chain->joint_count = chain->dh_count;
    chain->found = (struct urdf_findings){0};
    for (int j = 0; j < chain->joint_count; j++) {
        const struct chain_dh *row = &chain->dh[j];
        struct chain_joint *joint = &chain->joints[j];
        *joint = row->joint;
        joint->xyz = xyz;
        joint->rpy = rpy;
        joint->axis = VEC3_UP;
        xyz = (struct vec3){row->a * cos(row->theta), row->a * sin(row->theta), row->d};
        rpy = (struct vec3){row->alpha, 0, row->theta};
        struct pose frame = {rotation_from_rpy(rpy), xyz};
        chain_set_body(joint, body_moved(frame, chain_body(joint)));
        for (int k = 0; k < joint->capsule_count; k++)
            joint->capsules[k] = capsule_moved(frame, joint->capsules[k]);
    }
    chain->tool_xyz = xyz;
    chain->tool_rpy = rpy;
}

static double volume_of(struct capsule capsule)
{
    double length = vec3_length(vec3_sub(capsule.to, capsule.from));
    return M_PI * square(capsule.radius) * (length + 4 * capsule.radius / 3);
}

void capsules_add(struct capsule capsules[LINK_CAPSULES], int *count, struct capsule added)
{
    struct capsule all[LINK_CAPSULES + 1];
    memcpy(all, capsules, *count * sizeof *all);
    all[*count] = added;
    if (*count < LINK_CAPSULES) {
        capsules[(*count)++] = added;
        return;
    }
    int kept = 0, dropped = 1;
    double least = INFINITY;
    for (int b = 1; b <= LINK_CAPSULES; b++)
        for (int a = 0; a < b; a++) {
            double growth = volume_of(capsule_join(all[a], all[b])) -
                            greater(volume_of(all[a]), volume_of(all[b]));
            if (growth < least) {
                least = growth;
                kept = a;
                dropped = b;
            }
        }
    all[kept] = capsule_join(all[kept], all[dropped]);
    all[dropped] = all[LINK_CAPSULES];
    memcpy(capsules, all, LINK_CAPSULES * sizeof *all);
}

/*
 * A capsule from the joint to `end`. A link whose centre of mass is outside that, such as an upper
 * arm set off to one side, gets a second beside it.
 */
static void guess_shape(struct link *link, struct vec3 start, struct vec3 end, double radius)
{
    capsules_add(link->capsules, &link->capsule_count, (struct capsule){start, end, radius});
    link->doubt = radius / 2;
    double aside = link->body.centre.z - (start.z + end.z) / 2;
    if (hypot(end.x, end.y) > 2 * radius && fabs(aside) > radius) {
        start.z = end.z = link->body.centre.z;
        capsules_add(link->capsules, &link->capsule_count, (struct capsule){start, end, radius});
    }
}

static void guess_shapes(const struct chain *chain, struct rig *rig)
{
    struct robot *robot = &rig->robot;
    robot->cup.position = pose_apply(rig->tool, rig->grasp.offset);
    const double radius = GUESSED_RADIUS * robot_length(robot);
    const struct vec3 foot = {0, 0, pose_inverse(robot->links[0].origin).position.z};
    for (int j = 0; j < robot->joint_count; j++) {
        const bool hand = j + 1 == robot->joint_count;
        if (chain->joints[j].guess_shape || !chain->joints[j].capsule_count)
            guess_shape(&robot->links[j], j ? (struct vec3){0} : foot,
                        hand ? robot->cup.position : robot->links[j + 1].origin.position,
                        hand ? radius / 2 : radius);
    }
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
        link->effort = joint->effort > 0 ? joint->effort : INFINITY;
        link->capsule_count = joint->capsule_count;
        for (int k = 0; k < joint->capsule_count; k++)
            link->capsules[k] = capsule_moved(back, joint->capsules[k]);
        memcpy(link->name, joint->name, sizeof link->name);
    }
    rig->tool =
        pose_multiply(back, (struct pose){rotation_from_rpy(chain->tool_rpy), chain->tool_xyz});
    guess_shapes(chain, rig);
}
