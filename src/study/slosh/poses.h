/* The poses of a cup in a CSV file, checked, as the centre of its surface and its axis. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "math/vector.h"

/* Starts as {0}. */
struct poses {
    double *times; /* never falling, s */
    struct vec3 *positions, *axes;
    size_t count, capacity;
};

/*
 * Reads t,x,y,z,qw,qx,qy,qz, of which the last four may be left out for a cup that stays upright.
 * Times are counted from the file's first, which goes in `start`.
 */
bool poses_read(struct poses *poses, double *start, const char *path, struct error *error);

void poses_add(struct poses *poses, double time, struct vec3 position, struct vec3 axis);
void poses_free(struct poses *poses);
