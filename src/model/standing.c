#include "model/standing.h"

#include <stdio.h>

#define FINGER_RADIUS 0.004 /* m */
#define PALM_GAP 0.015      /* behind a cup that is gripped in its place, m */
#define CATCH 0.7           /* of its radius: closing jaws draw in a cup that is this far off */

static double top_of(const struct prism *shape)
{
    return shape->pose.position.z + prism_extent(shape, VEC3_UP);
}

double scene_height(const struct scene *scene, const struct payload *payload, struct vec3 place)
{
    double highest = scene->table;
    for (size_t i = 0; i < scene->obstacle_count; i++) {
        const struct prism *shape = &scene->obstacles[i].shape;
        const struct vec3 level = {place.x, place.y, shape->pose.position.z};
        const double top = top_of(shape);
        if (top > highest && top < place.z &&
            capsule_prism_distance(&(struct capsule){level, level, 0}, shape, 1) <= 0)
            highest = top;
    }
    return place.z - payload_floor(payload) - highest;
}

void scene_raise(struct scene *scene, double level, double by)
{
    scene->table += by;
    for (size_t i = 0; i < scene->obstacle_count; i++)
        if (top_of(&scene->obstacles[i].shape) < level)
            scene->obstacles[i].shape.pose.position.z += by;
}

void scene_add_cups(struct scene *scene, const struct payload *payload,
                    const struct standing_cups *cups)
{
    const double half = payload_height(payload) / 2;
    for (const struct vec3 *at = cups->at; at < cups->at + cups->count; at++) {
        struct obstacle *obstacle = &scene->obstacles[scene->obstacle_count++];
        const struct vec3 middle = vec3_add_scaled(*at, VEC3_UP, half - payload_floor(payload));
        obstacle->shape =
            (struct prism){{MAT3_IDENTITY, middle}, {0, 0, half}, payload_radius(payload)};
        snprintf(obstacle->name, NAME_SIZE, "the cup at [%.3f, %.3f, %.3f]", at->x, at->y, at->z);
    }
}

int standing_find(const struct standing_cups *cups, const struct payload *payload,
                  struct vec3 place)
{
    for (size_t i = 0; i < cups->count; i++)
        if (vec3_length(vec3_sub(cups->at[i], place)) < CATCH * payload_radius(payload))
            return (int)i;
    return -1;
}

bool standing_take(struct standing_cups *cups, const struct payload *payload, struct vec3 place)
{
    const int found = standing_find(cups, payload, place);
    if (found >= 0)
        cups->at[found] = cups->at[--cups->count];
    return found >= 0;
}

bool standing_add(struct standing_cups *cups, struct vec3 place)
{
    if (cups->count == MAX_STANDING)
        return false;
    cups->at[cups->count++] = place;
    return true;
}

struct jaw_frame jaws_of(const struct rig *rig, const struct payload *payload)
{
    const struct pose wrist = pose_inverse(rig->robot.cup);
    struct jaw_frame jaws = {.centre = rig_gripped_point(rig, payload)};
    /* A gripper points along the last joint's axis, or else straight out from it. */
    const struct vec3 out = vec3_unit(vec3_sub(jaws.centre, wrist.position));
    const double along = vec3_dot(out, wrist.rotation.z);
    jaws.forward = fabs(along) > M_SQRT1_2 ? vec3_scale(wrist.rotation.z, copysign(1, along)) : out;
    const struct vec3 across = vec3_cross(VEC3_UP, jaws.forward);
    jaws.across = vec3_length(across) > 0.1 ? vec3_unit(across) : (struct vec3){0, 1, 0};
    jaws.depth =
        payload_extent(payload, vec3_scale(jaws.forward, -1)) + vec3_dot(jaws.centre, jaws.forward);
    jaws.width = 2 * greater(payload_extent(payload, jaws.across),
                             payload_extent(payload, vec3_scale(jaws.across, -1)));
    return jaws;
}

void rig_open_jaws(struct rig *rig, const struct payload *payload)
{
    rig_hold(rig, payload, false);
    const struct jaw_frame jaws = jaws_of(rig, payload);
    const struct vec3 side = vec3_scale(jaws.across, rig->grasp.opening / 2 + FINGER_RADIUS);
    const struct vec3 tip =
        vec3_add_scaled(jaws.centre, jaws.forward, FINGER_REACH - FINGER_RADIUS);
    const struct vec3 root =
        vec3_add_scaled(jaws.centre, jaws.forward, -jaws.depth - PALM_GAP - FINGER_RADIUS);
    const struct capsule parts[] = {{vec3_add(root, side), vec3_add(tip, side), FINGER_RADIUS},
                                    {vec3_sub(root, side), vec3_sub(tip, side), FINGER_RADIUS},
                                    {vec3_add(root, side), vec3_sub(root, side), FINGER_RADIUS}};
    struct link *hand = &rig->robot.links[rig->robot.joint_count - 1];
    for (size_t i = 0; i < COUNT_OF(parts) && hand->capsule_count < LINK_CAPSULES; i++)
        hand->capsules[hand->capsule_count++] = capsule_moved(rig->robot.cup, parts[i]);
}
