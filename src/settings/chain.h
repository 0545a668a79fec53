/* An arm's geometry as files describe it, and its conversion to the model's. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "model/rig.h"

enum { PATH_SIZE = 1024 };

/* As in URDF: the link's frame is parent x translate(xyz) x rotate(rpy) x turn about `axis`. */
struct chain_joint {
    char name[NAME_SIZE];
    struct vec3 xyz; /* m */
    struct vec3 rpy; /* rad */
    struct vec3 axis;
    double lower, upper; /* rad */
    double mass;         /* of the link that it turns, kg */
    struct vec3 centre;  /* m */
    double inertia[6];   /* about the centre: xx, yy, zz, xy, xz, yz, kg m^2 */
};

/* Standard Denavit-Hartenberg parameters: Rz(theta + angle) Tz(d) Tx(a) Rx(alpha). */
struct chain_dh {
    struct chain_joint joint; /* its name, range and mass, in the frame after those four */
    double theta, d, a, alpha;
};

struct chain {
    struct chain_joint joints[MAX_JOINTS];
    int joint_count;
    struct vec3 tool_xyz, tool_rpy; /* in the last link's frame */
    /* Other ways to give the above: */
    struct chain_dh dh[MAX_JOINTS];
    int dh_count;
    char urdf[PATH_SIZE];
    char urdf_tool[NAME_SIZE];
};

/* Fills in the joints and the tool from `dh`. */
void chain_from_dh(struct chain *chain);

/* Sets the rig's links and tool, with each link's frame turned so that its axis is z. */
void chain_build(const struct chain *chain, struct rig *rig);

/* The joint's link as a body, and back. */
struct body chain_body(const struct chain_joint *joint);
void chain_set_body(struct chain_joint *joint, struct body body);
