#include "settings/urdf.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "math/rotation.h"
#include "model/dynamics.h"
#include "settings/urdf_xml.h"

enum { URDF_BYTES_MAX = 8 << 20 };

/* A link's place in the tree. */
struct branch {
    const struct urdf_joint *joint; /* that carries it; NULL for the root */
    int parent;
    int moving; /* joints between it and the root that are not fixed */
    bool has_children;
    int turns; /* the arm's joint that turns it directly, from 1; else 0 */
};

struct tree {
    const struct urdf_robot *robot;
    const char *path;
    struct branch branches[URDF_PARTS_MAX];
};

static int find_link(const struct urdf_robot *robot, const char *name)
{
    int link = robot->link_count - 1;
    while (link >= 0 && strcmp(robot->links[link].name, name) != 0)
        link--;
    return link;
}

static bool moves(const struct urdf_joint *joint)
{
    return joint && strcmp(joint->type, "fixed") != 0;
}

static struct pose origin_of(const struct chain_joint *joint)
{
    return (struct pose){rotation_from_rpy(joint->rpy), joint->xyz};
}

static bool grow_tree(struct tree *tree, struct error *error)
{
    const struct urdf_robot *robot = tree->robot;
    for (const struct urdf_joint *joint = robot->joints; joint < robot->joints + robot->joint_count;
         joint++) {
        int parent = find_link(robot, joint->parent), child = find_link(robot, joint->child);
        if (parent < 0 || child < 0)
            return FAIL(error, STATUS_BAD_INPUT, "%s:%d: There is no link \"%s\".", tree->path,
                        joint->line, parent < 0 ? joint->parent : joint->child);
        if (tree->branches[child].joint)
            return FAIL(error, STATUS_BAD_INPUT, "%s:%d: The link \"%s\" has two parents.",
                        tree->path, joint->line, joint->child);
        tree->branches[child].joint = joint;
        tree->branches[child].parent = parent;
        tree->branches[parent].has_children = true;
    }
    for (int link = 0; link < robot->link_count; link++)
        for (int at = link, climbed = 0; tree->branches[at].joint; at = tree->branches[at].parent) {
            if (++climbed > robot->link_count)
                return FAIL(error, STATUS_BAD_INPUT, "%s:%d: The joints form a loop.", tree->path,
                            tree->branches[at].joint->line);
            tree->branches[link].moving += moves(tree->branches[at].joint);
        }
    return true;
}

/* Gives the link's frame within that of the nearest link above it which the arm turns directly. */
static struct pose climb(const struct tree *tree, int link, int *turns)
{
    struct pose pose = {.rotation = MAT3_IDENTITY};
    const struct branch *branch = &tree->branches[link];
    for (; branch->joint && !branch->turns; branch = &tree->branches[branch->parent])
        pose = pose_multiply(origin_of(&branch->joint->joint), pose);
    *turns = branch->turns;
    return pose;
}

/* Of the ends of five-joint chains, one with a tool's usual name, else the only one. */
static int guess_tool(const struct tree *tree)
{
    static const char *const usual[] = {"tcp", "gripper_frame", "ee_gripper", "tool", "ee_", ""};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        int found = -1, count = 0;
        for (int link = 0; link < tree->robot->link_count; link++)
            if (tree->branches[link].moving >= MIN_JOINTS &&
                tree->branches[link].moving <= MAX_JOINTS && !tree->branches[link].has_children &&
                strcasestr(tree->robot->links[link].name, usual[i])) {
                found = link;
                count++;
            }
        if (count == 1)
            return found;
    }
    return -1;
}

static bool take_joint(const struct tree *tree, const struct branch *branch,
                       struct chain_joint *joint, struct error *error)
{
    const struct urdf_joint *given = branch->joint;
    *joint = given->joint;
    if (strcmp(given->type, "continuous") == 0) {
        joint->lower = -M_PI;
        joint->upper = M_PI;
    } else if (strcmp(given->type, "revolute") != 0) {
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s:%d: %s is of type \"%s\", but the arm's joints "
                    "must be revolute.",
                    tree->path, given->line, joint->name, given->type);
    }
    if (joint->lower >= joint->upper || vec3_length(joint->axis) < 1e-6)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s:%d: %s needs an <axis>, and a <limit> with lower "
                    "below upper.",
                    tree->path, given->line, joint->name);
    joint->axis = vec3_unit(joint->axis);
    if (moves(tree->branches[branch->parent].joint))
        return true;
    int turns = 0;
    struct pose origin = pose_multiply(climb(tree, branch->parent, &turns), origin_of(joint));
    joint->xyz = origin.position;
    joint->rpy = rotation_to_rpy(origin.rotation);
    return true;
}

static void take_masses(const struct tree *tree, struct chain *chain)
{
    for (int link = 0; link < tree->robot->link_count; link++) {
        const struct chain_joint *inertial = &tree->robot->links[link].inertial;
        int turns = 0;
        struct pose frame = pose_multiply(climb(tree, link, &turns), origin_of(inertial));
        if (!turns || inertial->mass <= 0)
            continue;
        struct chain_joint *joint = &chain->joints[turns - 1];
        chain_set_body(joint,
                       body_join(chain_body(joint), body_moved(frame, chain_body(inertial))));
    }
}

static bool take_chain(struct tree *tree, const char *tool, struct chain *chain,
                       struct error *error)
{
    int tip = *tool ? find_link(tree->robot, tool) : guess_tool(tree);
    if (tip < 0 && *tool)
        return FAIL(error, STATUS_BAD_INPUT, "%s has no link \"%s\".", tree->path, tool);
    if (tip < 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s has no one link that ends a chain of %d or more joints. "
                    "Name the link that holds the cup, as urdf: {file: ..., tool: LINK}.",
                    tree->path, MIN_JOINTS);
    chain->joint_count = tree->branches[tip].moving;
    if (chain->joint_count < MIN_JOINTS || chain->joint_count > MAX_JOINTS)
        return FAIL(error, STATUS_BAD_INPUT, "%s has %d moving joints up to \"%s\", not %d to %d.",
                    tree->path, tree->branches[tip].moving, tool, MIN_JOINTS, MAX_JOINTS);
    struct branch *branch = NULL;
    for (branch = &tree->branches[tip]; branch->joint; branch = &tree->branches[branch->parent])
        branch->turns = moves(branch->joint) ? branch->moving : 0;
    for (branch = &tree->branches[tip]; branch->joint; branch = &tree->branches[branch->parent])
        if (branch->turns && !take_joint(tree, branch, &chain->joints[branch->turns - 1], error))
            return false;
    int turns = 0;
    struct pose frame = climb(tree, tip, &turns);
    chain->tool_xyz = frame.position;
    chain->tool_rpy = rotation_to_rpy(frame.rotation);
    take_masses(tree, chain);
    return true;
}

bool urdf_parse(struct chain *chain, const char *text, size_t size, const char *path,
                const char *tool, struct error *error)
{
    struct urdf_robot *robot = urdf_read_xml(text, size, path, error);
    struct tree tree = {.robot = robot, .path = path};
    bool parsed = robot && grow_tree(&tree, error) && take_chain(&tree, tool, chain, error);
    free(robot);
    return parsed;
}

bool urdf_load(struct chain *chain, const char *path, const char *tool, struct error *error)
{
    size_t size = 0;
    char *text = file_read(path, URDF_BYTES_MAX, &size, error);
    bool loaded = text && urdf_parse(chain, text, size, path, tool, error);
    free(text);
    return loaded;
}
