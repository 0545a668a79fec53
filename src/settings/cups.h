/* The vessels as the files give them. model/payload.h has what follows from them. */
#pragma once

#include "model/payload.h"

struct given_liquid {
    double density;   /* kg/m^3 */
    double viscosity; /* Pa s */
};

/* Of radius, wall and the box's sides, one is set; the rest are zero. Lengths are in m. */
struct given_cup {
    double at[2];
    double radius;
    struct wall_point *wall;
    size_t wall_count;
    double length, width;
    double height;    /* zero for the top of the wall */
    double fill[2];   /* the least and the greatest */
    double volume[2]; /* the same, m^3; zero unless it stands for the fill */
    struct given_liquid liquid;
};

struct given_cups {
    struct given_cup lone; /* counts only if there is no tray */
    struct given_cup tray[MAX_VESSELS];
    size_t tray_count;
};
