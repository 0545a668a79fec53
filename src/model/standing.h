/* Cups that stand on the table, and how the jaws meet them. */
#pragma once

#include "model/rig.h"

#define TABLE_ERROR 0.005  /* in the height of a table or shelf, that setting down allows for, m */
#define ON_SUPPORT 0.01    /* a place whose floor is this near to one is taken to be on it, m */
#define FINGER_REACH 0.015 /* of the fingers past the gripped point, m */
#define TOUCH_GIVE 0.007   /* by which a soft arm falls behind when the table stops the cup, m */

/* Of the cup's floor above what it would stand on, m; infinite if there is nothing. */
double scene_height(const struct scene *scene, const struct payload *payload, struct vec3 place);

/* Raises the table, and each obstacle whose top is below `level`. */
void scene_raise(struct scene *scene, double level, double by);

/* Makes each standing cup an obstacle. There must be room for them. */
void scene_add_cups(struct scene *scene, const struct payload *payload,
                    const struct standing_cups *cups);

/* The index of a cup that jaws at this place would close on, or -1. */
int standing_find(const struct standing_cups *cups, const struct payload *payload,
                  struct vec3 place);

/* Removes that cup. False if there is none. */
bool standing_take(struct standing_cups *cups, const struct payload *payload, struct vec3 place);

/* False if there is no room for another. */
bool standing_add(struct standing_cups *cups, struct vec3 place);

/* In the cup's frame. */
struct jaw_frame {
    struct vec3 centre;  /* the gripped point, m */
    struct vec3 forward; /* the way that the fingers point */
    struct vec3 across;  /* the way that they open */
    double depth;        /* how far the payload reaches from the centre towards the wrist, m */
    double width;        /* of the payload between the fingers, m */
};

struct jaw_frame jaws_of(const struct rig *rig, const struct payload *payload);

/* Empties the hand, and adds its open fingers and palm to the last link's capsules if they fit. */
void rig_open_jaws(struct rig *rig, const struct payload *payload);
