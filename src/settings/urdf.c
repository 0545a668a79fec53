/* Finds the arm in a URDF's tree of links, and folds all else into the links that carry it. */
#include "settings/urdf.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "math/rotation.h"
#include "model/dynamics.h"
#include "settings/urdf_xml.h"

enum { URDF_BYTES_MAX = 8 << 20 };

#define JAW_TRAVEL (150 * DEGREE) /* a last joint with less is a jaw: wrists turn further */

#define REFUSE(urdf, given, ...)                                                                   \
    (error_set((urdf)->error, STATUS_BAD_INPUT, __VA_ARGS__),                                      \
     error_prefix((urdf)->error, "%s:%d: ", (urdf)->path, (given)->line), false)

static struct urdf_link *find_link(struct urdf *urdf, const char *name)
{
    for (struct urdf_link *link = urdf->links_end; link > urdf->links;)
        if (strcmp((--link)->name, name) == 0)
            return link;
    return NULL;
}

static bool moves(const struct urdf_link *link)
{
    return link->joint && strcmp(link->joint->type, "fixed") != 0;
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
static bool is_finger(const struct urdf_link *link)
{
    const struct urdf_joint *given = link->joint;
    const double travel = given->joint.upper - given->joint.lower;
    const bool slides = strcmp(given->type, "prismatic") == 0;
    if (link->to_tool)
        return false;
    if (!link->carries && (slides || MENTIONS(link->name, "finger", "jaw")))
        return true;
    if (link->moving <= MIN_JOINTS || MENTIONS(given->name, "wrist", "roll", "rotat"))
        return false;
    return *given->mimics || slides ||
           MENTIONS(given->name, "finger", "jaw", "knuckle", "claw", "grip", "thumb", "drive") ||
           MENTIONS(link->name, "finger", "jaw", "knuckle", "claw", "moving") ||
           (!link->carries && travel > 0 && travel < JAW_TRAVEL);
}

static bool grow_tree(struct urdf *urdf)
{
    for (const struct urdf_joint *joint = urdf->joints; joint < urdf->joints_end; joint++) {
        struct urdf_link *parent = find_link(urdf, joint->parent),
                         *child = find_link(urdf, joint->child);
        if (!parent || !child)
            return REFUSE(urdf, joint, "There is no link \"%s\".",
                          parent ? joint->child : joint->parent);
        if (child->joint)
            return REFUSE(urdf, joint, "The link \"%s\" has two parents.", joint->child);
        child->joint = joint;
        child->parent = parent;
        parent->carries = true;
    }
    for (struct urdf_link *link = urdf->links; link < urdf->links_end; link++) {
        int climbed = 0;
        for (struct urdf_link *at = link; at->joint; at = at->parent) {
            if (++climbed > urdf->links_end - urdf->links)
                return REFUSE(urdf, at->joint, "The joints form a loop.");
            if (moves(at) && link->moving++ == 0)
                link->last = at;
            at->to_tool |= MENTIONS(link->name, "tool", "flange");
        }
    }
    return true;
}

/* Marks the links at the far end of the longest chain that is no gripper's, but for sensors. */
static int mark_candidates(struct urdf *urdf)
{
    int longest = -1;
    for (struct urdf_link *link = urdf->links; link < urdf->links_end; link++) {
        link->candidate = !MENTIONS(link->name, "camera", "optical", "imu_", "_sc");
        for (const struct urdf_link *at = link; at->joint; at = at->parent)
            link->candidate &= !moves(at) || !is_finger(at);
        longest = link->candidate && link->moving > longest ? link->moving : longest;
    }
    for (struct urdf_link *link = urdf->links; link < urdf->links_end; link++)
        link->candidate &= link->moving == longest;
    return longest;
}

/* The only candidate that has the word in its name and, if need be, carries no other; or NULL. */
static struct urdf_link *only_candidate(struct urdf *urdf, const char *word, bool at_an_end)
{
    struct urdf_link *found = NULL;
    for (struct urdf_link *link = urdf->links; link < urdf->links_end; link++) {
        bool fits = link->candidate && strcasestr(link->name, word);
        for (const struct urdf_link *other = urdf->links; at_an_end && other < urdf->links_end;
             other++)
            fits &= !other->candidate || other->parent != link;
        if (fits && found)
            return NULL;
        found = fits ? link : found;
    }
    return found;
}

/* The link of that name. With none, the candidate that is named as tools usually are. */
static struct urdf_link *find_tool(struct urdf *urdf, const char *name)
{
    static const char *const usual[] = {
        "tcp", "gripper_frame", "ee_gripper", "grasp", "end_effector", "tool", "eef",
        "ee_", "_ee",           "flange",     ""};
    const int longest = mark_candidates(urdf);
    struct suggestion suggestion = {.typed = name};
    struct urdf_link *first = NULL, *tool = *name ? find_link(urdf, name) : NULL;
    bool forks = false;
    for (struct urdf_link *link = urdf->links_end; link > urdf->links;) {
        if (!(--link)->candidate)
            continue;
        forks |= first && first->last != link->last;
        first = link;
        suggestion_offer(&suggestion, link->name, strlen(link->name));
    }
    for (size_t k = 0; !*name && !forks && !tool && k < 2 * COUNT_OF(usual); k++)
        tool = only_candidate(urdf, usual[k / 2], k % 2);
    if (tool || (!*name && first && longest < MIN_JOINTS))
        return tool ? tool : first; /* which is then refused for having too few joints */
    if (!first)
        error_set(urdf->error, STATUS_BAD_INPUT, "%s has no <link> in a <robot>. Is it URDF?",
                  urdf->path);
    else if (*name)
        error_set(urdf->error, STATUS_BAD_INPUT, "%s has no link \"%s\". %s", urdf->path, name,
                  suggestion_text(&suggestion));
    else
        error_set(urdf->error, STATUS_BAD_INPUT,
                  "%s has several links that could hold the cup. Name one, as urdf: {file: ..., "
                  "tool: LINK}. Choose from:%.*s.",
                  urdf->path, (int)strlen(suggestion.listed) - 1, suggestion.listed);
    return NULL;
}

/* Gives the link's frame within that of the nearest link above it which the arm turns directly. */
static struct pose climb(const struct urdf_link *link, int *turns)
{
    struct pose pose = {.rotation = MAT3_IDENTITY};
    for (; link->joint && !link->turns; link = link->parent)
        pose = pose_multiply(origin_of(&link->joint->joint), pose);
    *turns = link->turns;
    return pose;
}

static bool take_joint(const struct urdf *urdf, const struct urdf_link *link,
                       struct chain_joint *joint)
{
    const struct urdf_joint *given = link->joint;
    const bool endless = strcmp(given->type, "continuous") == 0;
    if (!endless && strcmp(given->type, "revolute") != 0)
        return REFUSE(urdf, given,
                      "%s is of type \"%s\", but the arm's joints must be revolute. "
                      "To leave it where it is, make it \"fixed\".",
                      given->name, given->type);
    if (*given->mimics)
        return REFUSE(urdf, given,
                      "%s mimics %s, but each of the arm's joints must have its own "
                      "motor. If it is a finger, name a link before it as urdf.tool.",
                      given->name, given->mimics);
    if (strlen(given->name) >= sizeof joint->name)
        return REFUSE(urdf, given, "This joint's name is longer than %d bytes.", NAME_SIZE - 1);
    *joint = given->joint;
    memcpy(joint->name, given->name, sizeof joint->name);
    joint->lower = joint->file_lower = endless ? -2 * M_PI : greater(joint->lower, -ANGLE_MAX);
    joint->upper = joint->file_upper = endless ? 2 * M_PI : lesser(joint->upper, ANGLE_MAX);
    joint->speed = joint->speed < RATING_MAX ? greater(joint->speed, 0) : 0;
    joint->effort = joint->effort < RATING_MAX ? greater(joint->effort, 0) : 0;
    if (joint->lower >= joint->upper || vec3_length(joint->axis) < 1e-6)
        return REFUSE(urdf, given, "%s needs an <axis>, and a <limit> with lower below upper.",
                      given->name);
    joint->axis = vec3_unit(joint->axis);
    if (moves(link->parent))
        return true;
    struct pose origin = pose_multiply(climb(link->parent, &(int){0}), origin_of(joint));
    joint->xyz = origin.position;
    joint->rpy = rotation_to_rpy(origin.rotation);
    return true;
}

/* Adds a link's mass and shapes to its joint's, and notes a gripper's finger. */
static void take_link(const struct urdf_link *link, struct pose tool, struct chain *chain)
{
    int turns = 0;
    const struct pose frame = climb(link, &turns);
    if (!turns)
        return;
    const struct chain_joint *own = &link->own;
    struct chain_joint *joint = &chain->joints[turns - 1];
    struct body body = body_moved(pose_multiply(frame, origin_of(own)), chain_body(own));
    if (own->mass > 0)
        chain_set_body(joint, body_join(chain_body(joint), body));
    for (int k = 0; k < own->capsule_count; k++)
        capsules_add(joint->capsules, &joint->capsule_count,
                     capsule_moved(frame, own->capsules[k]));
    joint->guess_shape |= own->guess_shape || turns == 1; /* the first stands for the base */

    struct urdf_findings *found = &chain->found;
    const bool slides = moves(link) && strcmp(link->joint->type, "prismatic") == 0;
    if (turns != chain->joint_count || link->turns || !moves(link) || (*found->finger && !slides))
        return;
    const struct pose in_tool = pose_multiply(pose_inverse(tool), frame);
    memcpy(found->finger, link->joint->name, sizeof found->finger - 1);
    found->finger_slides = slides;
    found->finger_axis = mat3_apply(in_tool.rotation, link->joint->joint.axis);
    found->finger_root = in_tool.position;
}

static bool take_chain(struct urdf *urdf, struct urdf_link *tool, struct chain *chain)
{
    chain->joint_count = tool->moving;
    if (chain->joint_count < MIN_JOINTS || chain->joint_count > MAX_JOINTS)
        return FAIL(
            urdf->error, STATUS_BAD_INPUT,
            "%s has %d moving joints up to \"%s\", but it takes %d to %d to place and aim a "
            "cup. If another link holds it, name that as urdf.tool.",
            urdf->path, chain->joint_count, tool->name, MIN_JOINTS, MAX_JOINTS);
    memset(chain->joints, 0, sizeof chain->joints);
    for (struct urdf_link *link = tool; link; link = link->parent)
        link->turns = moves(link) ? link->moving : 0;
    for (const struct urdf_link *link = tool; link; link = link->parent)
        if (link->turns && !take_joint(urdf, link, &chain->joints[link->turns - 1]))
            return false;
    const struct pose frame = climb(tool, &(int){0});
    chain->tool_xyz = frame.position;
    chain->tool_rpy = rotation_to_rpy(frame.rotation);
    chain->found = (struct urdf_findings){0};
    memcpy(chain->found.tool, tool->name, sizeof chain->found.tool);
    for (const struct urdf_link *link = urdf->links; link < urdf->links_end; link++)
        take_link(link, frame, chain);
    return true;
}

bool urdf_parse(struct chain *chain, const char *text, size_t size, const char *path,
                const char *tool, struct error *error)
{
    AUTO_FREE struct urdf *urdf = allocated(calloc(1, sizeof *urdf));
    urdf->path = path;
    urdf->error = error;
    struct urdf_link *end =
        urdf_read_xml(urdf, text, size) && grow_tree(urdf) ? find_tool(urdf, tool) : NULL;
    return end && take_chain(urdf, end, chain);
}

bool urdf_load(struct chain *chain, const char *path, const char *tool, struct error *error)
{
    size_t size = 0;
    AUTO_FREE char *text = file_read(path, URDF_BYTES_MAX, &size, error);
    return text && urdf_parse(chain, text, size, path, tool, error);
}
