/* The links and joints of a URDF file, as it lists them. */
#pragma once

#include "settings/chain.h"

enum { URDF_PARTS_MAX = 512, URDF_NAME_SIZE = 128 };

struct urdf_link {
    char name[URDF_NAME_SIZE];
    struct chain_joint own; /* its capsules; and its mass, in the frame of this xyz and rpy */
    /* The <collision> being read: */
    struct {
        struct vec3 xyz, rpy, size;
        double radius, length;
    } shape;
};

struct urdf_joint {
    struct chain_joint joint;
    char name[URDF_NAME_SIZE], type[URDF_NAME_SIZE], parent[URDF_NAME_SIZE], child[URDF_NAME_SIZE];
    char mimics[URDF_NAME_SIZE];
    int line;
};

struct urdf_robot {
    struct urdf_link links[URDF_PARTS_MAX];
    struct urdf_joint joints[URDF_PARTS_MAX];
    int link_count, joint_count;
};

/* The caller frees it. NULL on failure. */
struct urdf_robot *urdf_read_xml(const char *text, size_t size, const char *path,
                                 struct error *error);
