/* The gaps from the arm and its payload to the table, to obstacles, and to the arm itself. */
#include <stdio.h>

#include "motion/constraint.h"

/* A use's part tells both what comes near, and what it comes near to. */
static struct use use_of(struct gap gap, double least)
{
    return (struct use){1 + (least - gap.distance) / LENGTH_SCALE,
                        .part = gap.other * PARTS + gap.part};
}

/* The links from `first` on, each by itself or as one, and then any payload. */
static int uses_of(const struct limits *limits, struct gap each[PARTS], int first, double least,
                   struct use *uses)
{
    int count = 0;
    for (int j = 0; j < first; j++)
        if (each[j].distance < each[first].distance)
            each[first] = each[j];
    for (int j = first; j < limits->rig->robot.joint_count; j++)
        uses[count++] = use_of(each[j], least);
    if (limits->payload)
        uses[count++] = use_of(each[PART_PAYLOAD], least);
    return count;
}

static int measure_table(const struct limits *limits, const struct instant *at, struct use *uses)
{
    const struct rig *rig = limits->rig;
    if (isinf(rig->scene.table))
        return 0;
    struct gaps gaps = scene_table_gaps(&rig->scene, &rig->robot, &at->frames);
    return uses_of(limits, gaps.each, rig->robot.joint_count - 1,
                   rig->scene.clearance + limits->leeway, uses);
}

static int measure_obstacles(const struct limits *limits, const struct instant *at,
                             struct use *uses)
{
    const struct rig *rig = limits->rig;
    if (rig->scene.obstacle_count == 0)
        return 0;
    struct gaps gaps = scene_obstacle_gaps(&rig->scene, &rig->robot, &at->frames);
    return uses_of(limits, gaps.each, 1, rig->scene.clearance + limits->leeway, uses);
}

static int measure_self(const struct limits *limits, const struct instant *at, struct use *uses)
{
    struct gaps gaps = robot_self_gaps(&limits->rig->robot, &at->frames);
    /* Links are always near each other, so this limit is counted as unused from FAR_SELF_GAP on. */
    for (int part = 0; part < PARTS; part++)
        gaps.each[part].distance *= LENGTH_SCALE / FAR_SELF_GAP;
    return uses_of(limits, gaps.each, limits->rig->robot.joint_count - 1, 0, uses);
}

static void name_part(const struct limits *limits, int part, char *name, size_t size)
{
    snprintf(name, size, "%s", robot_part_name(&limits->rig->robot, part % PARTS).text);
}

static void name_obstacle(const struct limits *limits, int part, char *name, size_t size)
{
    snprintf(name, size, "%s and %s", robot_part_name(&limits->rig->robot, part % PARTS).text,
             limits->rig->scene.obstacles[part / PARTS].name);
}

static void name_pair(const struct limits *limits, int part, char *name, size_t size)
{
    snprintf(name, size, "%s and %s", robot_part_name(&limits->rig->robot, part % PARTS).text,
             robot_part_name(&limits->rig->robot, part / PARTS).text);
}

const struct constraint table_constraint = {"table", measure_table, .weight = 0.4,
                                            .breach = "would come too near the table",
                                            .name_part = name_part};
const struct constraint obstacle_constraint = {"clearance", measure_obstacles, .weight = 0.4,
                                               .breach = "would come too close",
                                               .name_part = name_obstacle};
const struct constraint self_constraint = {"self-clearance", measure_self, .weight = 0.4,
                                           .breach = "would collide", .name_part = name_pair};
