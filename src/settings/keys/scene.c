/* The keys of the scene: table, workspace, obstacles and named places. */
#include <stdio.h>

#include "math/rotation.h"
#include "settings/settings.h"

#define SCENE(member) AT(struct settings, rig.scene.member)
#define OBSTACLE(member) AT(struct given_obstacle, member)
#define ANY_SIZE UNIT_LENGTH, 1e-4, 10

// clang-format off
#define NAME_ROW {"name", OBSTACLE(name), .help = "For messages"}
// clang-format on

static const struct key box_keys[] = {
    {"centre", VECTOR(struct given_obstacle, at), ANY_LENGTH, .required = true,
     .help = "The middle of the box"},
    {"center", VECTOR(struct given_obstacle, at), ANY_LENGTH, .input_only = true,
     .help = "The same as `centre`"},
    {"size", VECTOR(struct given_obstacle, size), ANY_SIZE, .required = true,
     .help = "Its whole extent along x, y and z"},
    {"yaw", OBSTACLE(yaw), ONE_TURN, .help = "Its turn about the vertical"},
    NAME_ROW,
    {0},
};

static const struct key cylinder_keys[] = {
    {"base", VECTOR(struct given_obstacle, at), ANY_LENGTH, .required = true,
     .help = "The middle of its bottom"},
    {"radius", OBSTACLE(radius), ANY_SIZE, .required = true, .help = "Its radius"},
    {"height", OBSTACLE(height), ANY_SIZE, .required = true, .help = "Its height"},
    NAME_ROW,
    {0},
};

static const struct key obstacle_keys[] = {
    [OBSTACLE_BOX] = {"box", .keys = box_keys, .help = "A box"},
    [OBSTACLE_CYLINDER] = {"cylinder", .keys = cylinder_keys, .help = "An upright cylinder"},
    {0},
};

static const struct key place_keys[] = {
    {"name", AT(struct named_place, name)},
    {"at", VECTOR(struct named_place, at), ANY_LENGTH, .required = true,
     .help = "The centre of the still surface there; [x, y, z] alone will do"},
    {0},
};

static const struct key keys[] = {
    {"workspace.table", SCENE(table), ANY_LENGTH, "0", NONE_IS(-INFINITY),
     .help = "Height of the table's top"},
    {"workspace.clearance", SCENE(clearance), UNIT_LENGTH, 0, 0.5, "5 mm",
     .help = "Kept between the arm or cup and the table or any obstacle"},
    {"workspace.low", VECTOR(struct settings, rig.scene.low), ANY_LENGTH, "none, none, none",
     NONE_IS(-INFINITY), .help = "Lowest x, y and z for the centre of the surface"},
    {"workspace.high", VECTOR(struct settings, rig.scene.high), ANY_LENGTH, "none, none, none",
     NONE_IS(INFINITY), .help = "Highest x, y and z"},
    {"obstacles", ARRAY(struct settings, obstacles.items, obstacles.count), .keys = obstacle_keys,
     .adds = true, .tagged = true,
     .help = "What arm and cup must keep clear of; those of every file count"},
    {"places", ARRAY(struct settings, places.items, places.count), .keys = place_keys,
     .named = true, .help = "Names that serve wherever a place does"},
    {0},
};

static void build_obstacle(struct obstacle *obstacle, const struct given_obstacle *given,
                           size_t index)
{
    struct prism *shape = &obstacle->shape;
    shape->pose = (struct pose){rotation_from_rpy((struct vec3){0, 0, given->yaw}),
                                vec3_add_scaled(given->at, VEC3_UP, given->height / 2)};
    shape->half = vec3_scale(vec3_add_scaled(given->size, VEC3_UP, given->height), 0.5);
    shape->radius = given->radius;
    snprintf(obstacle->name, sizeof obstacle->name, "obstacle %zu (%.40s)", index + 1,
             *given->name ? given->name : obstacle_keys[given->kind].name);
}

void obstacles_build(const struct obstacles *obstacles, struct scene *scene)
{
    scene->obstacle_count = obstacles->count;
    for (size_t i = 0; i < obstacles->count; i++)
        build_obstacle(&scene->obstacles[i], &obstacles->items[i], i);
}

static bool finish(struct settings *settings, struct key_origins *origins)
{
    struct scene *scene = &settings->rig.scene;
    obstacles_build(&settings->obstacles, scene);
    struct vec3 room = vec3_sub(scene->high, scene->low);
    return (room.x > 0 && room.y > 0 && room.z > 0) ||
           KEY_FAIL(origins, scene->high, "must be above workspace.low in x, y and z.");
}

const struct key_section scene_section = {"Scene", keys, finish};
