/* A file of `places`, to which they are added one at a time. */
#pragma once

#include "base/error.h"
#include "math/vector.h"

#define PLACES_FILE "places.yaml"

/*
 * Adds the place, or replaces the line that has its name, and keeps the rest of the file as it is.
 * An empty `name`, of NAME_SIZE, is given the first of place1, place2... that is free.
 */
bool teach_place(const char *path, char *name, struct vec3 at, struct error *error);
