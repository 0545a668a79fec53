/*
 * Joint motion that another planner made: a trajectory_msgs/JointTrajectory as YAML or JSON, alone
 * or inside a goal or one of MoveIt's messages; or CSV with the columns t and q1 to qN.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "settings/csv.h"
#include "settings/step_keys.h"
#include "settings/table/document.h"

static void make_room(struct step *step, size_t count)
{
    free(step->waypoints);
    step->waypoints = allocated(calloc(count, sizeof *step->waypoints));
    step->waypoint_count = count;
}

static bool load_csv(struct step *step, const struct chain *chain, struct error *error)
{
    const int joints = chain->joint_count, width = joints + 2;
    char names[MAX_JOINTS + 1][NAME_SIZE + 8];
    struct csv_column columns[MAX_JOINTS + 2] = {{.name = "t"}};
    for (int j = 0; j <= joints; j++) {
        snprintf(names[j], sizeof names[j], "q%d%s%s", j + 1, j < joints ? "|" : "",
                 j < joints ? chain->joints[j].name : "");
        columns[1 + j] = (struct csv_column){names[j], .optional = j == joints};
    }
    size_t count = 0;
    AUTO_FREE double *rows = csv_load(
        &(struct csv_request){step->text.file, columns, width, WAYPOINT_ROWS_MAX}, &count, error);
    if (!rows)
        return fnmatch("*.[ct]sv", step->text.file, FNM_CASEFOLD) != 0 &&
               FAIL(error, error->status, "%s If it is a ROS message, end its name in .yaml.",
                    error->text);
    make_room(step, count);
    for (size_t i = 0; i < count; i++) {
        step->waypoints[i] = (struct waypoint){rows[i * width], .angle_count = joints};
        memcpy(step->waypoints[i].joints.angle, &rows[i * width + 1], joints * sizeof *rows);
    }
    return isnan(rows[width - 1]) ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s has a column q%d, but the arm has %d joints. Choose its rig with --rig.",
                step->text.file, joints + 1, joints);
}

/*
 * The first mapping, at any depth, that has `points`; MoveIt's postures are the gripper's. Sets
 * `sequel` if a later item of a list has another, as when a motion is planned in parts.
 */
static const struct node *find_trajectory(const struct node *node, const struct node **sequel)
{
    const struct node *points = node_member(node, "points"), *found = NULL;
    if (points && points->count)
        return node->name && strstr(node->name, "_posture") ? NULL : node;
    for (const struct node *child = node->first; child && !*sequel; child = child->next)
        if (!found)
            found = find_trajectory(child, sequel);
        else if (node->kind == NODE_LIST && find_trajectory(child, sequel))
            *sequel = child;
    return found;
}

static bool read_number(const struct node *node, enum unit unit, double *value, struct error *error)
{
    if (node->kind != NODE_SCALAR)
        return NODE_FAIL(node, error, "must be a number.");
    return unit_parse(node->text, unit, value, error) || node_blame(node, error);
}

/* Seconds, or the two parts of a ROS 1 or ROS 2 duration. */
static bool read_time(const struct node *node, double *time, struct error *error)
{
    if (!node || node->kind != NODE_MAP)
        return !node || read_number(node, UNIT_TIME, time, error);
    for (const struct node *part = node->first; part; part = part->next) {
        double value = 0;
        if (fnmatch("?(n|nano)sec?(s|onds)", part->name, FNM_EXTMATCH) != 0)
            return NODE_FAIL(part, error, "is no part of a duration. Give sec and nanosec.");
        if (!read_number(part, UNIT_NONE, &value, error))
            return false;
        *time += part->name[0] == 'n' ? value / 1e9 : value;
    }
    return true;
}

/* Which of the file's joints, of `width` in all, each of the arm's is. */
struct columns {
    size_t width, of[MAX_JOINTS];
    int joints;
};

static bool match_names(const struct node *names, const struct chain *chain,
                        struct columns *columns, struct error *error)
{
    const bool named = names && names->count;
    *columns = (struct columns){named ? names->count : (size_t)chain->joint_count,
                                .joints = chain->joint_count};
    for (int j = 0; j < chain->joint_count; j++) {
        const struct node *name = named ? names->first : NULL;
        while (name && !(name->text && strcasecmp(name->text, chain->joints[j].name) == 0))
            name = name->next;
        if (named && !name)
            return NODE_FAIL(names, error,
                             "lacks the arm's joint \"%s\". Choose its rig with --rig, or remove "
                             "joint_names to take the joints in order.",
                             chain->joints[j].name);
        columns->of[j] = name ? name->number - 1 : (size_t)j;
    }
    return true;
}

/* An empty list, or none, gives a count of 0. */
static bool read_list(const struct node *list, const struct columns *columns, double *values,
                      int *count, struct error *error)
{
    if (!list || (list->kind == NODE_LIST && list->count == 0) || node_is_empty(list))
        return true;
    if (list->kind != NODE_LIST || list->count != columns->width)
        return NODE_FAIL(list, error, "must be a list of %zu numbers, one for each joint.",
                         columns->width);
    for (const struct node *item = list->first; item; item = item->next)
        for (int j = 0; j < columns->joints; j++)
            if (columns->of[j] == item->number - 1 &&
                !read_number(item, UNIT_NONE, &values[j], error))
                return false;
    *count = columns->joints;
    return true;
}

static bool read_point(const struct node *node, const struct columns *columns,
                       struct waypoint *point, struct error *error)
{
    struct joint_state *joints = &point->joints;
    if (!node_member(node, "positions"))
        return NODE_FAIL(node, error, "needs \"positions\", with an angle for each joint.");
    return read_time(node_member(node, "time_from_start"), &point->time, error) &&
           read_list(node_member(node, "positions"), columns, joints->angle, &point->angle_count,
                     error) &&
           read_list(node_member(node, "velocities"), columns, joints->speed, &point->speed_count,
                     error) &&
           read_list(node_member(node, "accelerations"), columns, joints->accel,
                     &point->accel_count, error);
}

static bool read_message(struct step *step, const struct node *root, const struct chain *chain,
                         struct error *error)
{
    const struct node *sequel = NULL, *message = find_trajectory(root, &sequel);
    if (sequel)
        return NODE_FAIL(sequel, error, "is a second trajectory. Give each its own file and step.");
    if (!message)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s holds no JointTrajectory: it needs \"points\", each with \"positions\".",
                    step->text.file);
    const struct node *points = node_member(message, "points");
    struct columns columns;
    if (points->count > WAYPOINT_POINTS_MAX)
        return NODE_FAIL(points, error, "are %zu, above the limit of %d. Sample it less densely.",
                         points->count, WAYPOINT_POINTS_MAX);
    if (!match_names(node_member(message, "joint_names"), chain, &columns, error))
        return false;
    make_room(step, points->count);
    struct waypoint *point = step->waypoints;
    for (const struct node *node = points->first; node; node = node->next)
        if (!read_point(node, &columns, point++, error))
            return false;
    return true;
}

bool trajectory_file_load(struct step *step, const struct chain *chain, struct error *error)
{
    const char *path = step->text.file, *ending = strrchr(path, '.');
    if (!ending || (strncasecmp(ending, ".y", 2) != 0 && strcasecmp(ending, ".json") != 0))
        return load_csv(step, chain, error);
    struct documents documents = {.error = error};
    const struct node *root = document_read(&documents, path);
    const bool read = root && read_message(step, root, chain, error);
    documents_free(&documents);
    return read;
}
