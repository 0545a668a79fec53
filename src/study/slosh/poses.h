/* The poses of a cup, checked, from a CSV file or from memory. */
#pragma once

#include "math/vector.h"
#include "settings/csv.h"

/* The centre of the still surface, the cup's axis, and its x axis. */
enum track { TRACK_POSITION, TRACK_AXIS, TRACK_ACROSS, TRACKS };

/* Starts as {0}. */
struct poses {
    double start;  /* the first time as it was given, s */
    double *times; /* from that, never falling, s */
    struct vec3 *tracks[TRACKS];
    size_t count;
    size_t mark; /* the pose from which speed is measured */
};

/* What settles an ambiguous file. */
struct pose_options {
    struct csv_options csv;
    struct vec3 up;   /* in the file's world, along one of its axes */
    struct vec3 axis; /* of the recorded frame, that points out of the cup */
    bool needs_yaw, up_is_stated;
};

/* How the file was understood. */
struct pose_source {
    const char *orientation; /* such as "a quaternion"; NULL if there is none */
    bool assumed_radians;
    bool could_be_y_up; /* up was not stated, and the cup would lean no more if it were y */
    size_t skipped;     /* rows in which the cup was lost */
};

bool poses_read(struct poses *poses, const char *path, const struct pose_options *options,
                struct pose_source *source, struct error *error);

/* From `count` rows of t, x, y, z, qw, qx, qy, qz. */
bool poses_of_rows(struct poses *poses, const double *rows, size_t count, struct error *error);

/* Of the box that holds every position, m. */
struct vec3 poses_extent(const struct poses *poses);

void poses_add(struct poses *poses, double time, const struct vec3 at[TRACKS]);
void poses_free(struct poses *poses);
