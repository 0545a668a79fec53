/* The ways to write a rotation, to and from its matrix. */
#pragma once

#include "math/vector.h"

struct quaternion {
    double w, x, y, z;
};

/* Rz(yaw) Ry(pitch) Rx(roll) from {roll, pitch, yaw} in rad, as in URDF; and back. */
struct mat3 rotation_from_rpy(struct vec3 rpy);
struct vec3 rotation_to_rpy(struct mat3 rotation);

/* A turn about `turn` by its length in rad; and back. */
struct mat3 rotation_from_vector(struct vec3 turn);
struct vec3 rotation_to_vector(struct mat3 rotation);

/* The quaternion need not have unit length. */
struct mat3 rotation_from_quaternion(struct quaternion q);
struct quaternion rotation_to_quaternion(struct mat3 rotation);

/* The shortest turn that takes the unit vector `from` to the unit vector `to`. */
struct mat3 rotation_between(struct vec3 from, struct vec3 to);
