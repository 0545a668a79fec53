/* Finds a way past obstacles, the table and the arm itself, as a few straight lines. */
#pragma once

#include <stdatomic.h>

#include "motion/constraint.h"

enum { ROUTE_CORNERS = 24 };

struct route_request {
    const struct limits *limits;
    const double *from, *to; /* joint angles, rad */
    bool upright;   /* lines of the upright cup, to its place at `to`; else lines in joint space */
    bool holds_yaw; /* with `upright`: the cup keeps the yaw that it starts with */
    double margin;  /* beyond the scene's clearance, but for near the ends, m */
    bool brief;     /* give up four times sooner, as a narrower margin is still to be tried */
    const atomic_bool *cancel; /* may be NULL */
};

/* The joints at the end of each line. */
struct route {
    double corners[ROUTE_CORNERS][MAX_JOINTS];
    int count;
};

/* A short way, and always the same one. False if a search of about a second finds none. */
bool route_find(const struct route_request *request, struct route *route);
