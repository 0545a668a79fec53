/* Obstacles and places, as files describe them. */
#pragma once

#include "model/scene.h"

enum { MAX_PLACES = 128 };

/* What does not apply to its kind is zero. */
struct given_obstacle {
    enum { OBSTACLE_BOX, OBSTACLE_CYLINDER } kind;
    char name[NAME_SIZE];
    struct vec3 at, size;  /* m */
    double yaw;            /* rad */
    double radius, height; /* m */
};

struct obstacles {
    struct given_obstacle items[MAX_OBSTACLES];
    size_t count;
};

/* Replaces the scene's with these. */
void obstacles_build(const struct obstacles *obstacles, struct scene *scene);

struct places {
    struct named_place {
        char name[NAME_SIZE];
        struct vec3 at; /* m */
    } items[MAX_PLACES];
    size_t count;
};
