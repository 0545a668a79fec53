/* One open vessel and what is in it: its shape, its fill and its place in the grasp. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "model/robot.h"

enum { MAX_WALL_POINTS = 32 };

struct wall_point {
    double height, radius; /* inside, m */
};

/* Round, with straight pieces of wall between the points; or a box, if there are none. */
struct vessel {
    double at[2];                            /* of its axis, along the cup frame's x and y, m */
    struct wall_point wall[MAX_WALL_POINTS]; /* from the bottom, at height 0, up to the rim */
    size_t wall_count;
    double length, width; /* of a box, along the cup frame's x and y, m */
    double height;        /* of the rim above the inside bottom, m */
    double fill;          /* depth of the liquid; of a range of fills, the greatest; m */
    double least_fill;    /* the same as `fill`, unless that is a range, m */
    double density;       /* kg/m^3 */
    double viscosity;     /* dynamic, Pa s */
};

/* Each holds water at 20 C. Of a longer wall, the points that shape it most are kept. */
struct vessel vessel_round(const struct wall_point *wall, size_t count, double fill);
struct vessel vessel_cylinder(double radius, double fill, double height);
struct vessel vessel_box(double length, double width, double fill, double height);

static inline bool vessel_is_box(const struct vessel *vessel)
{
    return vessel->wall_count == 0;
}

/* A wave this high is a spill, m. */
static inline double vessel_freeboard(const struct vessel *vessel)
{
    return vessel->height - vessel->fill;
}

/* From the axis to the wall at this height; in a box, to a corner, m. */
double vessel_radius(const struct vessel *vessel, double height);

/* Whether the point, given as `at` is, lies within the vessel's bottom or wall, seen from above. */
bool vessel_surrounds(const struct vessel *vessel, const double point[2]);

/* Whether the liquid's model holds at each of its fills. The reason reads on from its name. */
bool vessel_is_covered(const struct vessel *vessel, struct error *reason);

/* What it holds up to this depth, m^3; and the inverse, which goes no higher than the rim. */
double vessel_volume(const struct vessel *vessel, double depth);
double vessel_depth(const struct vessel *vessel, double volume);

/* Both about the middle of the inside bottom. The liquid is at `fill`, and taken as rigid. */
struct body vessel_liquid_body(const struct vessel *vessel);
struct body vessel_wall_body(const struct vessel *vessel, double mass);

/* How far it reaches from the middle of its bottom along a unit vector (its support function). */
double vessel_extent(const struct vessel *vessel, struct vec3 direction);
