#include "model/scene.h"

#include <stdio.h>

#define TOUCHING 0.01 /* m; about how well a capsule fits a link */

static void begin(struct gaps *gaps, double far)
{
    gaps->least = (struct gap){far, PART_PAYLOAD, 0};
    for (int part = 0; part < PARTS; part++)
        gaps->each[part] = (struct gap){far, part, 0};
}

static void note(struct gaps *gaps, int part, int other, double distance)
{
    if (distance < gaps->each[part].distance)
        gaps->each[part] = (struct gap){distance, part, other};
    if (distance < gaps->least.distance)
        gaps->least = gaps->each[part];
}

static struct prism held_at(const struct robot *robot, const struct robot_frames *frames, int i)
{
    struct prism vessel = robot->held[i];
    vessel.pose = pose_multiply(frames->cup, vessel.pose);
    return vessel;
}

static double height_of(const struct pose *frame, struct vec3 point)
{
    const struct mat3 *r = &frame->rotation;
    return frame->position.z + r->x.z * point.x + r->y.z * point.y + r->z.z * point.z;
}

struct gaps scene_table_gaps(const struct scene *scene, const struct robot *robot,
                             const struct robot_frames *frames)
{
    struct gaps gaps;
    begin(&gaps, scene->clearance + FAR_GAP);
    if (isinf(scene->table))
        return gaps;
    for (int j = 2; j < robot->joint_count; j++)
        for (int k = 0; k < robot->links[j].capsule_count; k++) {
            const struct capsule *capsule = &robot->links[j].capsules[k];
            double low = lesser(height_of(&frames->links[j], capsule->from),
                                height_of(&frames->links[j], capsule->to));
            note(&gaps, j, 0, low - capsule->radius - scene->table);
        }
    for (int i = 0; i < robot->held_count; i++) {
        struct prism vessel = held_at(robot, frames, i);
        note(&gaps, PART_PAYLOAD, 0,
             vessel.pose.position.z - prism_extent(&vessel, VEC3_UP) - scene->table);
    }
    return gaps;
}

struct gaps scene_obstacle_gaps(const struct scene *scene, const struct robot *robot,
                                const struct robot_frames *frames)
{
    const int count = (int)scene->obstacle_count;
    struct gaps gaps;
    begin(&gaps, scene->clearance + FAR_GAP);
    for (int i = 0; count && i < robot->held_count; i++) {
        struct prism vessel = held_at(robot, frames, i);
        for (int o = 0; o < count; o++)
            note(&gaps, PART_PAYLOAD, o,
                 prism_distance(&vessel, &scene->obstacles[o].shape,
                                gaps.each[PART_PAYLOAD].distance));
    }
    for (int j = 1; count && j < robot->joint_count; j++)
        for (int k = 0; k < robot->links[j].capsule_count; k++) {
            struct capsule capsule = capsule_moved(frames->links[j], robot->links[j].capsules[k]);
            for (int o = 0; o < count; o++)
                note(&gaps, j, o,
                     capsule_prism_distance(&capsule, &scene->obstacles[o].shape,
                                            gaps.each[j].distance));
        }
    return gaps;
}

/* A capsule in the base frame, and a ball round it that rules most pairs out cheaply. */
struct placed {
    struct capsule capsule;
    struct vec3 centre;
    double reach; /* m */
};

/* Capsule k of link j is number j * LINK_CAPSULES + k. */
static void place_capsules(const struct robot *robot, const struct robot_frames *frames,
                           struct placed placed[MAX_CAPSULES])
{
    for (int j = 0; j < robot->joint_count; j++)
        for (int k = 0; k < robot->links[j].capsule_count; k++) {
            struct capsule capsule = capsule_moved(frames->links[j], robot->links[j].capsules[k]);
            struct vec3 half = vec3_scale(vec3_sub(capsule.to, capsule.from), 0.5);
            capsule.radius -= robot->links[j].doubt;
            placed[j * LINK_CAPSULES + k] = (struct placed){capsule, vec3_add(capsule.from, half),
                                                            vec3_length(half) + capsule.radius};
        }
}

static bool within(const struct placed *placed, struct vec3 point, double distance)
{
    const struct vec3 apart = vec3_sub(placed->centre, point);
    return vec3_dot(apart, apart) < square(placed->reach + distance);
}

struct gaps robot_self_gaps(const struct robot *robot, const struct robot_frames *frames)
{
    struct placed placed[MAX_CAPSULES];
    struct gaps gaps;
    begin(&gaps, FAR_SELF_GAP);
    place_capsules(robot, frames, placed);
    for (int j = 2; j < robot->joint_count; j++)
        for (int a = j * LINK_CAPSULES; a < j * LINK_CAPSULES + robot->links[j].capsule_count; a++)
            for (uint32_t left = robot->watched[a]; left; left &= left - 1) {
                const int b = __builtin_ctz(left);
                if (within(&placed[b], placed[a].centre, placed[a].reach + FAR_SELF_GAP))
                    note(&gaps, j, b / LINK_CAPSULES,
                         capsule_distance(&placed[a].capsule, &placed[b].capsule));
            }
    for (int i = 0; i < robot->held_count; i++) {
        const struct prism *held = &robot->held[i];
        const struct vec3 centre = pose_apply(frames->cup, held->pose.position);
        const double reach = vec3_length(held->half) + held->radius;
        for (uint32_t left = robot->watched_by_payload; left; left &= left - 1) {
            const int b = __builtin_ctz(left);
            if (!within(&placed[b], centre, reach + FAR_SELF_GAP))
                continue;
            const struct prism vessel = held_at(robot, frames, i);
            note(&gaps, PART_PAYLOAD, b / LINK_CAPSULES,
                 capsule_prism_distance(&placed[b].capsule, &vessel, FAR_SELF_GAP));
        }
    }
    return gaps;
}

/* From the far end of link `inner` to the near end of link `outer`, along the chain, m. */
static double length_between(const struct robot *robot, int inner, int outer)
{
    double length = 0;
    for (int j = inner + 2; j <= outer; j++)
        length += vec3_length(robot->links[j].origin.position);
    return length;
}

void robot_watch_pairs(struct robot *robot, const double ready[MAX_JOINTS])
{
    const int last = robot->joint_count - 1;
    struct robot_frames frames;
    struct placed placed[MAX_CAPSULES] = {0};
    uint32_t present = 0;
    robot_place(robot, ready, &frames);
    place_capsules(robot, &frames, placed);
    robot->watched_by_payload = 0;
    for (int a = 0; a < MAX_CAPSULES; a++) {
        const int link = a / LINK_CAPSULES;
        robot->watched[a] = 0;
        if (link > last || a % LINK_CAPSULES >= robot->links[link].capsule_count)
            continue;
        for (int b = 0; b < a; b++)
            if ((present >> b & 1) &&
                length_between(robot, b / LINK_CAPSULES, link) >
                    placed[a].capsule.radius + placed[b].capsule.radius &&
                capsule_distance(&placed[a].capsule, &placed[b].capsule) > TOUCHING)
                robot->watched[a] |= 1U << b;
        present |= 1U << a;
        bool clear = link < last - 1; /* the hand and the wrist hold it */
        for (int i = 0; clear && i < robot->held_count; i++) {
            struct prism vessel = held_at(robot, &frames, i);
            clear = capsule_prism_distance(&placed[a].capsule, &vessel, FAR_GAP) > TOUCHING;
        }
        robot->watched_by_payload |= (uint32_t)clear << a;
    }
}

struct part_name robot_part_name(const struct robot *robot, int part)
{
    struct part_name name = {"the cup"};
    if (part != PART_PAYLOAD)
        snprintf(name.text, sizeof name.text, "the link after %s", robot->links[part].name);
    return name;
}
