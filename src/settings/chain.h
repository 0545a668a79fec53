/* An arm's geometry as files describe it, and its conversion to the model's. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/suggest.h"
#include "model/rig.h"

enum { PATH_SIZE = 1024 };

#define ANGLE_MAX (4 * M_PI) /* of any joint, rad */
#define RATING_MAX 1e6       /* of a speed or an effort, in SI */

/* As in URDF: the link's frame is parent x translate(xyz) x rotate(rpy) x turn about `axis`. */
struct chain_joint {
    char name[NAME_SIZE];
    struct vec3 xyz; /* m */
    struct vec3 rpy; /* rad */
    struct vec3 axis;
    double lower, upper;  /* rad */
    double mass;          /* of the link that it turns, kg */
    struct vec3 centre;   /* m */
    double inertia[6];    /* about the centre: xx, yy, zz, xy, xz, yz, kg m^2 */
    double speed, effort; /* the most that its maker allows, rad/s and N m; 0 if not stated */
    struct capsule capsules[LINK_CAPSULES];
    int capsule_count;
    bool guess_shape;              /* although it has capsules */
    double file_lower, file_upper; /* the range in a URDF file, rad; else both 0 */
};

/* Standard Denavit-Hartenberg parameters: Rz(theta + angle) Tz(d) Tx(a) Rx(alpha). */
struct chain_dh {
    struct chain_joint joint; /* its name, range and mass, in the frame after those four */
    double theta, d, a, alpha;
};

/* What a URDF file showed, besides the chain. */
struct urdf_findings {
    char tool[2 * NAME_SIZE]; /* the link taken as the tool; empty if there was no file */
    char finger[NAME_SIZE];   /* a moving joint that the last link carries, or empty */
    bool finger_slides;
    struct vec3 finger_axis, finger_root; /* in the tool's frame */
};

struct chain {
    struct chain_joint joints[MAX_JOINTS];
    int joint_count;
    struct vec3 tool_xyz, tool_rpy; /* in the last link's frame */
    /* Other ways to give the above: */
    struct chain_dh dh[MAX_JOINTS];
    int dh_count;
    char urdf[PATH_SIZE];
    char urdf_tool[2 * NAME_SIZE];
    struct urdf_findings found;
};

/* The index of the joint whose name or number was typed; else -1, having offered their names. */
int chain_find_joint(const struct chain *chain, struct suggestion *suggestion);

/* Fills in the joints and the tool from `dh`. */
void chain_from_dh(struct chain *chain);

/* Sets the rig's links and tool, with each link's frame turned so that its axis is z.
 * Guesses the shapes that are not given, for which it needs the rig's grasp. */
void chain_build(const struct chain *chain, struct rig *rig);

/* The joint's link as a body, and back. */
struct body chain_body(const struct chain_joint *joint);
void chain_set_body(struct chain_joint *joint, struct body body);

/* Adds a capsule to a link's. If they are too many, it joins the two for which that adds least. */
void capsules_add(struct capsule capsules[LINK_CAPSULES], int *count, struct capsule added);
