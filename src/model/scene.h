/* The surroundings of the arm, in its base frame. */
#pragma once

#include <stdbool.h>

#include "model/robot.h"

enum { MAX_OBSTACLES = 64, MAX_STANDING = 8 };

struct obstacle {
    char name[NAME_SIZE]; /* for messages, such as "obstacle 2 (a box)" */
    struct prism shape;
};

struct standing_cups {
    struct vec3 at[MAX_STANDING]; /* the centre of each still surface, m */
    size_t count;
};

/* A bound that does not apply is infinite. */
struct scene {
    double table;          /* height of its top, m */
    double clearance;      /* kept from the table and from obstacles, m */
    struct vec3 low, high; /* the workspace: a box around the centre of the surface, m */
    struct obstacle obstacles[MAX_OBSTACLES];
    size_t obstacle_count;
    bool staged;               /* for steps that use the jaws; else the user hands them the cup */
    struct standing_cups cups; /* as those steps begin */
};

/* The parts of the arm are its links, each by its joint's index, and then the payload. */
enum { PART_PAYLOAD = MAX_JOINTS, PARTS };

/* A gap with more than this to spare is given as that, m. */
#define FAR_GAP 0.1
#define FAR_SELF_GAP 0.02

/* From one part to the nearest thing of some kind. */
struct gap {
    double distance; /* m; negative by the depth of an overlap */
    int part, other; /* `other` is an obstacle's index, or another part */
};

struct gaps {
    struct gap least, each[PARTS];
};

/* The first link only turns on the spot, so it may touch anything; the second, the table. */
struct gaps scene_table_gaps(const struct scene *scene, const struct robot *robot,
                             const struct robot_frames *frames);
struct gaps scene_obstacle_gaps(const struct scene *scene, const struct robot *robot,
                                const struct robot_frames *frames);
struct gaps robot_self_gaps(const struct robot *robot, const struct robot_frames *frames);

/*
 * Chooses the pairs that robot_self_gaps() watches: all but those that meet at a corner by design,
 * and those whose capsules, being larger than the links, touch at the ready pose.
 */
void robot_watch_pairs(struct robot *robot, const double ready[MAX_JOINTS]);

/* Such as "the cup" or "the link after elbow". */
struct part_name {
    char text[NAME_SIZE + 16];
};

struct part_name robot_part_name(const struct robot *robot, int part);
