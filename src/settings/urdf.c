/* Finds the arm in a URDF's tree of links, and folds everything else into the links that carry it.
 */
#include "settings/urdf.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/suggest.h"
#include "math/rotation.h"
#include "model/dynamics.h"
#include "settings/urdf_xml.h"

enum { URDF_BYTES_MAX = 8 << 20 };

#define JAW_TRAVEL (150 * DEGREE) /* a last joint with less is a jaw: wrists turn further */

/* A link's place in the tree. */
struct branch {
    const struct urdf_joint *joint; /* that carries it; NULL for the root */
    int parent;
    int moving;   /* joints between it and the root that are not fixed */
    int last;     /* the link that the outermost of those turns */
    bool finger;  /* one of them belongs to a gripper */
    bool carries; /* other links */
    bool to_tool; /* it or one of those is named as a tool is */
    int turns;    /* the arm's joint that turns it directly, from 1; else 0 */
};

struct tree {
    const struct urdf_robot *robot;
    const char *path;
    struct error *error;
    struct branch branches[URDF_PARTS_MAX];
};

#define REFUSE(tree, given, ...)                                                                   \
    (error_set((tree)->error, STATUS_BAD_INPUT, __VA_ARGS__),                                      \
     error_prefix((tree)->error, "%s:%d: ", (tree)->path, (given)->line), false)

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

static bool mentions(const char *name, const char *const *words)
{
    while (*words && !strcasestr(name, *words))
        words++;
    return *words;
}

#define MENTIONS(name, ...) mentions(name, (const char *const[]){__VA_ARGS__, NULL})

/* Whether the joint that turns this link is a gripper's. Arms of five joints come first. */
static bool is_finger(const struct branch *branch)
{
    const struct urdf_joint *given = branch->joint;
    const double travel = given->joint.upper - given->joint.lower;
    const bool slides = strcmp(given->type, "prismatic") == 0;
    if (branch->to_tool)
        return false;
    if (!branch->carries && (slides || MENTIONS(given->child, "finger", "jaw")))
        return true;
    if (branch->moving <= MIN_JOINTS || MENTIONS(given->name, "wrist", "roll", "rotat"))
        return false;
    return *given->mimics || slides ||
           MENTIONS(given->name, "finger", "jaw", "knuckle", "claw", "grip", "thumb", "drive") ||
           MENTIONS(given->child, "finger", "jaw", "knuckle", "claw", "moving") ||
           (!branch->carries && travel > 0 && travel < JAW_TRAVEL);
}

static bool join_links(struct tree *tree)
{
    const struct urdf_robot *robot = tree->robot;
    for (int i = 0; i < robot->joint_count; i++) {
        const struct urdf_joint *joint = &robot->joints[i];
        int parent = find_link(robot, joint->parent), child = find_link(robot, joint->child);
        if (parent < 0 || child < 0)
            return REFUSE(tree, joint, "There is no link \"%s\".",
                          parent < 0 ? joint->parent : joint->child);
        if (tree->branches[child].joint)
            return REFUSE(tree, joint, "The link \"%s\" has two parents.", joint->child);
        tree->branches[child].joint = joint;
        tree->branches[child].parent = parent;
        tree->branches[parent].carries = true;
    }
    return true;
}

static bool grow_tree(struct tree *tree)
{
    struct branch *branches = tree->branches;
    const int count = tree->robot->link_count;
    if (!join_links(tree))
        return false;
    for (int link = 0; link < count; link++)
        for (int at = link, climbed = 0; branches[at].joint; at = branches[at].parent) {
            if (++climbed > count)
                return REFUSE(tree, branches[at].joint, "The joints form a loop.");
            if (moves(branches[at].joint) && branches[link].moving++ == 0)
                branches[link].last = at;
            branches[at].to_tool |= MENTIONS(tree->robot->links[link].name, "tool", "flange");
        }
    for (int at = 0; at < count; at++)
        branches[at].finger = moves(branches[at].joint) && is_finger(&branches[at]);
    for (int link = 0; link < count; link++)
        for (int at = link; branches[at].joint; at = branches[at].parent)
            branches[link].finger |= branches[at].finger;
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

/* The links at the far end of the longest chain that is no gripper's, but for sensors. */
static int list_candidates(const struct tree *tree, int candidates[URDF_PARTS_MAX])
{
    int count = 0, longest = 0;
    for (int link = 0; link < tree->robot->link_count; link++) {
        const struct branch *branch = &tree->branches[link];
        if (branch->finger || branch->moving < longest ||
            MENTIONS(tree->robot->links[link].name, "camera", "optical", "imu_", "_sc"))
            continue;
        count = branch->moving > longest ? 0 : count;
        longest = branch->moving;
        candidates[count++] = link;
    }
    return count;
}

static bool carries_any(const struct tree *tree, int link, const int *links, int count)
{
    for (int i = 0; i < count; i++)
        if (tree->branches[links[i]].joint && tree->branches[links[i]].parent == link)
            return true;
    return false;
}

/* The one candidate with a tool's usual name, else the one that carries no other; or -1. */
static int choose_tool(const struct tree *tree, const int *candidates, int count)
{
    static const char *const usual[] = {
        "tcp", "gripper_frame", "ee_gripper", "grasp", "end_effector", "tool", "eef",
        "ee_", "_ee",           "flange",     ""};
    for (int i = 1; i < count; i++)
        if (tree->branches[candidates[i]].last != tree->branches[candidates[0]].last)
            return -1;
    for (size_t k = 0; k < 2 * COUNT_OF(usual); k++) {
        const char *word = usual[k / 2];
        const bool ends_only = k % 2;
        int found = -1, matches = 0;
        for (int i = 0; i < count; i++)
            if (strcasestr(tree->robot->links[candidates[i]].name, word) &&
                !(ends_only && carries_any(tree, candidates[i], candidates, count))) {
                found = candidates[i];
                matches++;
            }
        if (matches == 1)
            return found;
    }
    return -1;
}

static int find_tool(const struct tree *tree, const char *name)
{
    int candidates[URDF_PARTS_MAX], count = list_candidates(tree, candidates);
    int tool = *name ? find_link(tree->robot, name) : choose_tool(tree, candidates, count);
    if (!*name && tool < 0 && count > 0 && tree->branches[candidates[0]].moving < MIN_JOINTS)
        return candidates[0]; /* to be refused for that */
    if (tool >= 0)
        return tool;
    struct suggestion suggestion = {.typed = name};
    for (int i = count - 1; i >= 0; i--) {
        const char *link = tree->robot->links[candidates[i]].name;
        suggestion_offer(&suggestion, link, strlen(link));
    }
    if (count == 0)
        error_set(tree->error, STATUS_BAD_INPUT, "%s has no <link> in a <robot>. Is it URDF?",
                  tree->path);
    else if (*name)
        error_set(tree->error, STATUS_BAD_INPUT, "%s has no link \"%s\". %s", tree->path, name,
                  suggestion_text(&suggestion));
    else
        error_set(tree->error, STATUS_BAD_INPUT,
                  "%s has several links that could hold the cup. Name one, as urdf: {file: ..., "
                  "tool: LINK}. Choose from:%.*s.",
                  tree->path, (int)strlen(suggestion.listed) - 1, suggestion.listed);
    return -1;
}

static bool take_joint(const struct tree *tree, const struct branch *branch,
                       struct chain_joint *joint)
{
    const struct urdf_joint *given = branch->joint;
    const bool endless = strcmp(given->type, "continuous") == 0;
    if (!endless && strcmp(given->type, "revolute") != 0)
        return REFUSE(tree, given,
                      "%s is of type \"%s\", but the arm's joints must be revolute. "
                      "To leave it where it is, make it \"fixed\".",
                      given->name, given->type);
    if (*given->mimics)
        return REFUSE(tree, given,
                      "%s mimics %s, but each of the arm's joints must have its own "
                      "motor. If it is a finger, name a link before it as urdf.tool.",
                      given->name, given->mimics);
    if (strlen(given->name) >= sizeof joint->name)
        return REFUSE(tree, given, "This joint's name is longer than %d bytes.", NAME_SIZE - 1);
    *joint = given->joint;
    memcpy(joint->name, given->name, sizeof joint->name);
    joint->lower = joint->file_lower = endless ? -2 * M_PI : greater(joint->lower, -ANGLE_MAX);
    joint->upper = joint->file_upper = endless ? 2 * M_PI : lesser(joint->upper, ANGLE_MAX);
    joint->speed = joint->speed < RATING_MAX ? greater(joint->speed, 0) : 0;
    joint->effort = joint->effort < RATING_MAX ? greater(joint->effort, 0) : 0;
    if (joint->lower >= joint->upper || vec3_length(joint->axis) < 1e-6)
        return REFUSE(tree, given, "%s needs an <axis>, and a <limit> with lower below upper.",
                      given->name);
    joint->axis = vec3_unit(joint->axis);
    if (moves(tree->branches[branch->parent].joint))
        return true;
    struct pose origin = pose_multiply(climb(tree, branch->parent, &(int){0}), origin_of(joint));
    joint->xyz = origin.position;
    joint->rpy = rotation_to_rpy(origin.rotation);
    return true;
}

/* Adds each link's mass and shapes to those of the joint that turns it. */
static void take_links(const struct tree *tree, struct chain *chain)
{
    for (int link = 0; link < tree->robot->link_count; link++) {
        const struct chain_joint *own = &tree->robot->links[link].own;
        int turns = 0;
        struct pose frame = climb(tree, link, &turns);
        if (!turns)
            continue;
        struct chain_joint *joint = &chain->joints[turns - 1];
        struct body body = body_moved(pose_multiply(frame, origin_of(own)), chain_body(own));
        if (own->mass > 0)
            chain_set_body(joint, body_join(chain_body(joint), body));
        for (int k = 0; k < own->capsule_count; k++)
            capsules_add(joint->capsules, &joint->capsule_count,
                         capsule_moved(frame, own->capsules[k]));
        joint->guess_shape |= own->guess_shape || turns == 1; /* the first stands for the base */
    }
}

/* What the file shows of the gripper. */
static void take_hand(const struct tree *tree, int tool, struct chain *chain)
{
    struct urdf_findings *found = &chain->found;
    const struct pose into_tool = pose_inverse(climb(tree, tool, &(int){0}));
    for (int link = 0; link < tree->robot->link_count; link++) {
        const struct urdf_joint *given = tree->branches[link].joint;
        int turns = 0;
        struct pose frame = pose_multiply(into_tool, climb(tree, link, &turns));
        if (turns != chain->joint_count || tree->branches[link].turns || !moves(given) ||
            (*found->finger && strcmp(given->type, "prismatic") != 0))
            continue;
        memcpy(found->finger, given->name, sizeof found->finger - 1);
        found->finger_slides = strcmp(given->type, "prismatic") == 0;
        found->finger_axis = mat3_apply(frame.rotation, given->joint.axis);
        found->finger_root = frame.position;
    }
}

static bool take_chain(struct tree *tree, const char *name, struct chain *chain)
{
    const int tool = find_tool(tree, name);
    if (tool < 0)
        return false;
    const char *tool_name = tree->robot->links[tool].name;
    chain->joint_count = tree->branches[tool].moving;
    if (chain->joint_count < MIN_JOINTS || chain->joint_count > MAX_JOINTS)
        return FAIL(
            tree->error, STATUS_BAD_INPUT,
            "%s has %d moving joints up to \"%s\", but it takes %d to %d to place and aim a "
            "cup. If another link holds it, name that as urdf.tool.",
            tree->path, chain->joint_count, tool_name, MIN_JOINTS, MAX_JOINTS);
    memset(chain->joints, 0, sizeof chain->joints);
    struct branch *branch = NULL;
    for (branch = &tree->branches[tool]; branch->joint; branch = &tree->branches[branch->parent])
        branch->turns = moves(branch->joint) ? branch->moving : 0;
    for (branch = &tree->branches[tool]; branch->joint; branch = &tree->branches[branch->parent])
        if (branch->turns && !take_joint(tree, branch, &chain->joints[branch->turns - 1]))
            return false;
    struct pose frame = climb(tree, tool, &(int){0});
    chain->tool_xyz = frame.position;
    chain->tool_rpy = rotation_to_rpy(frame.rotation);
    chain->found = (struct urdf_findings){0};
    memcpy(chain->found.tool, tool_name, sizeof chain->found.tool);
    take_links(tree, chain);
    take_hand(tree, tool, chain);
    return true;
}

bool urdf_parse(struct chain *chain, const char *text, size_t size, const char *path,
                const char *tool, struct error *error)
{
    struct urdf_robot *robot = urdf_read_xml(text, size, path, error);
    struct tree tree = {.robot = robot, .path = path, .error = error};
    bool parsed = robot && grow_tree(&tree) && take_chain(&tree, tool, chain);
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
