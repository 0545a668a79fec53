/* The tree of links and joints in a URDF file. */
#pragma once

#include "settings/chain.h"

enum { URDF_PARTS_MAX = 512, URDF_NAME_SIZE = 128 };

struct urdf_joint {
    struct chain_joint joint;
    char name[URDF_NAME_SIZE], type[URDF_NAME_SIZE], parent[URDF_NAME_SIZE], child[URDF_NAME_SIZE];
    char mimics[URDF_NAME_SIZE];
    int line;
};

struct urdf_link {
    char name[URDF_NAME_SIZE];
    struct chain_joint own; /* its capsules; and its mass, in the frame of this xyz and rpy */
    struct {
        struct vec3 xyz, rpy, size;
        double radius, length;
    } shape; /* the <collision> being read */

    const struct urdf_joint *joint; /* that carries it; NULL for the root */
    struct urdf_link *parent;
    int moving;                   /* joints between it and the root that are not fixed */
    const struct urdf_link *last; /* that the outermost of those turns */
    bool carries;                 /* other links */
    bool to_tool;                 /* it or one of those is named as a tool is */
    bool candidate;               /* for holding the cup */
    int turns;                    /* the arm's joint that turns it directly, from 1; else 0 */
};

struct urdf {
    const char *path; /* for messages */
    struct error *error;
    struct urdf_link links[URDF_PARTS_MAX], *links_end;
    struct urdf_joint joints[URDF_PARTS_MAX], *joints_end;
};

/* Lists the links and joints, as the file does. */
bool urdf_read_xml(struct urdf *urdf, const char *text, size_t size);
