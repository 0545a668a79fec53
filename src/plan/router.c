/*
 * A rapidly-exploring random tree (RRT), whose samples spread out from the straight line, and then
 * random shortcuts. It works in metres: in the cup's x, y and z, or in each joint's angle times the
 * length of arm beyond it.
 */
#include "plan/router.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "math/random.h"
#include "model/inverse.h"

#define STANDING_LIMITS (ARM_LIMITS & ~RATE_LIMITS & ~LIMIT_BIT(LIMIT_CORRIDOR))
#define SHORTEST_STRIDE 0.004 /* between checks, m; under the clearance */
#define LONGEST_STRIDE 0.03   /* m; inverse kinematics stays on its branch */
#define MARGIN_SLOPE 0.2      /* the margin grows by this share of the distance from an end */
#define RANGE_USED 0.97       /* which leaves the wrist room to tilt the cup */
#define TORQUE_USED 0.8       /* standing still, which leaves some to move with */

enum {
    MOST_CHECKS = 100000, /* of a pose among few obstacles, which takes 3 to 10 us */
    MOST_NODES = 2000,
    TREES = 5,           /* each may pass an obstacle on another side */
    TREE_CHECKS = 20000, /* after which a way that was found is good enough */
    NUDGES = 12,         /* of each corner, in one round of shortening */
};

struct point {
    double at[MAX_JOINTS];
    double angle[MAX_JOINTS];
    int parent;
};

struct way {
    struct point points[ROUTE_CORNERS + 1]; /* from the start */
    int count;
};

struct search {
    const struct route_request *request;
    const struct robot *robot;
    int size;                 /* of a point */
    double scale[MAX_JOINTS]; /* m/rad */
    struct yaw_motion yaw;
    struct point ends[2];
    struct use at_ends[2][ALL_USES];
    struct random random;
    long checks;
    struct point nodes[MOST_NODES];
};

static double apart(const struct search *search, const struct point *a, const struct point *b)
{
    return points_apart(a->at, b->at, search->size);
}

/* With the angles of `a`, as a guess. */
static struct point between(const struct point *a, const struct point *b, double share)
{
    struct point point = *a;
    for (int i = 0; i < MAX_JOINTS; i++)
        point.at[i] += share * (b->at[i] - a->at[i]);
    return point;
}

static int measure(const struct search *search, const double *angle, struct use uses[ALL_USES])
{
    struct instant at;
    instant_at_rest(&at, search->request->limits, angle);
    return constraints_measure(search->request->limits, STANDING_LIMITS, &at, uses);
}

static bool set_angles(const struct search *search, struct point *point)
{
    if (!search->request->upright) {
        for (int j = 0; j < search->size; j++)
            point->angle[j] = point->at[j] / search->scale[j];
        return true;
    }
    const struct cup_motion cup = {{point->at[0], point->at[1], point->at[2]}, .axis = VEC3_UP};
    struct joint_state joints = joints_at_rest(point->angle);
    struct robot_frames frames;
    enum reach reach =
        robot_follow(search->robot, &cup, search->request->holds_yaw ? &search->yaw : NULL, 0, 0,
                     &joints, &frames);
    memcpy(point->angle, joints.angle, sizeof joints.angle);
    return reach != REACH_TOO_FAR;
}

/* Solves for the point's angles. Gives its distance from the scene, or -1 if it is ruled out. */
static double room_at(struct search *search, struct point *point)
{
    struct use uses[ALL_USES];
    search->checks += 1 + (long)search->request->limits->rig->scene.obstacle_count / 16;
    if (!set_angles(search, point))
        return -1;
    const double away[] = {apart(search, point, &search->ends[0]),
                           apart(search, point, &search->ends[1])};
    const int count = measure(search, point->angle, uses);
    double room = INFINITY;
    for (int i = 0; i < count; i++) {
        const enum limit limit = uses[i].limit;
        const bool scene = limit == LIMIT_TABLE || limit == LIMIT_OBSTACLE;
        double allowed = scene                   ? 1 - search->request->margin / LENGTH_SCALE
                         : limit == LIMIT_RANGE  ? RANGE_USED
                         : limit == LIMIT_TORQUE ? TORQUE_USED
                                                 : 1;
        for (int end = 0; end < 2; end++) {
            const double there = use_size(&search->at_ends[end][i]);
            const double fade = scene && there <= 1 ? MARGIN_SLOPE * away[end] / LENGTH_SCALE : 0;
            allowed = greater(allowed, there - fade + 1e-6);
        }
        if (!(use_size(&uses[i]) <= allowed))
            return -1;
        if (scene || limit == LIMIT_SELF)
            room =
                lesser(room, greater(1 - uses[i].value, 0) * (scene ? LENGTH_SCALE : FAR_SELF_GAP));
    }
    return room;
}

/* Goes straight towards `to` as far as it can, and leaves `to` there. True if it arrives. */
static bool walk(struct search *search, const struct point *from, struct point *to)
{
    const struct point target = *to;
    const double length = apart(search, from, &target);
    double gone = 0, room = 0;
    *to = *from;
    while (gone < length) {
        gone = lesser(gone + clamp(room, SHORTEST_STRIDE, LONGEST_STRIDE), length);
        struct point next = between(from, &target, gone / length);
        memcpy(next.angle, to->angle, sizeof next.angle);
        room = room_at(search, &next);
        if (room < 0)
            return false;
        *to = next;
    }
    return true;
}

static bool out_of_time(const struct search *search)
{
    const atomic_bool *cancel = search->request->cancel;
    return search->checks > MOST_CHECKS / (search->request->brief ? 4 : 1) ||
           (cancel && atomic_load(cancel));
}

static void scatter(struct search *search, struct point *point, double spread)
{
    for (int i = 0; i < search->size; i++)
        point->at[i] += spread * random_normal(&search->random);
}

/* The way from the start through a node to the end, leaving out the corners that it can. */
static bool trace(struct search *search, int node, struct way *way)
{
    int chain[MOST_NODES], count = 0;
    for (; node > 0; node = search->nodes[node].parent)
        chain[count++] = node;
    way->points[0] = search->ends[0];
    for (way->count = 1; way->count <= ROUTE_CORNERS; way->count++) {
        struct point *next = &way->points[way->count];
        int reached = -1; /* the end, and then each node back from it */
        while (*next = reached < 0 ? search->ends[1] : search->nodes[chain[reached]],
               !walk(search, next - 1, next))
            if (++reached == count)
                return false;
        if (reached < 0)
            return ++way->count;
        count = reached;
    }
    return false;
}

static bool grow_tree(struct search *search, struct way *way)
{
    const double near = apart(search, &search->ends[0], &search->ends[1]) / 4;
    struct point *nodes = search->nodes;
    nodes[0] = search->ends[0];
    for (int count = 1, tries = 0; count < MOST_NODES && !out_of_time(search); tries++) {
        struct point *node = &nodes[count], end = search->ends[1];
        const double widest = lesser(near * (1 + 0.05 * tries), robot_length(search->robot));
        *node = between(&nodes[0], &end, random_between(&search->random, 0, 1));
        scatter(search, node, widest * random_between(&search->random, 0.1, 1));
        int parent = 0;
        double nearest = INFINITY;
        for (int i = 0; i < count; i++) {
            const double distance = apart(search, &nodes[i], node);
            parent = distance < nearest ? i : parent;
            nearest = lesser(nearest, distance);
        }
        walk(search, &nodes[parent], node);
        node->parent = parent;
        if (apart(search, &nodes[parent], node) < 2 * SHORTEST_STRIDE)
            continue;
        if (walk(search, node, &end) && trace(search, count, way))
            return true;
        count++;
    }
    return false;
}

static double length_of(const struct search *search, const struct point *points, int count)
{
    double length = 0;
    for (int i = 1; i < count; i++)
        length += apart(search, &points[i - 1], &points[i]);
    return length;
}

/* Moves each corner at random, and keeps each move that is clear and shorter. */
static void shorten(struct search *search, struct way *way, double spread)
{
    for (int nudge = 0; nudge < NUDGES; nudge++)
        for (struct point *at = way->points; at + 2 < way->points + way->count; at++) {
            const struct point straight =
                between(at, at + 2, random_between(&search->random, 0, 1));
            struct point tried[] = {at[0], between(at + 1, &straight, spread), at[2]};
            scatter(search, &tried[1], apart(search, at + 1, &tried[1]));
            if (length_of(search, tried, 3) < length_of(search, at, 3) &&
                walk(search, &tried[0], &tried[1]) && walk(search, &tried[1], &tried[2]))
                memcpy(at, tried, sizeof tried);
        }
}

/* Replaces each corner with two, where the line between them is clear. */
static void cut_corners(struct search *search, struct way *way)
{
    for (int i = way->count - 2; i > 0 && way->count <= ROUTE_CORNERS; i--) {
        struct point *at = &way->points[i];
        for (int parts = 3; parts <= 12; parts *= 2) {
            struct point cut[] = {between(at, at - 1, 1.0 / parts),
                                  between(at, at + 1, 1.0 / parts)};
            if (!walk(search, at - 1, &cut[0]) || !walk(search, &cut[0], &cut[1]))
                continue;
            memmove(at + 1, at, (way->count++ - i) * sizeof *at);
            memcpy(at, cut, sizeof cut);
            break;
        }
    }
}

static void begin(struct search *search, const struct route_request *request)
{
    const struct robot *robot = search->robot = &request->limits->rig->robot;
    search->request = request;
    search->size = request->upright ? 3 : robot->joint_count;
    search->random = random_seeded(1, 0);
    search->yaw.angle = cup_yaw(robot_cup_pose(robot, request->from).rotation);
    double beyond = robot_length(robot);
    for (int j = 0; j < robot->joint_count; j++) {
        beyond -= j ? vec3_length(robot->links[j].origin.position) : 0;
        search->scale[j] = greater(beyond, LONGEST_STRIDE);
    }
    for (int i = 0; i < 2; i++) {
        struct point *end = &search->ends[i];
        memcpy(end->angle, i ? request->to : request->from, robot->joint_count * sizeof(double));
        const struct vec3 cup = robot_cup_pose(robot, end->angle).position;
        const double place[] = {cup.x, cup.y, cup.z};
        for (int k = 0; k < search->size; k++)
            end->at[k] = request->upright ? place[k] : end->angle[k] * search->scale[k];
        measure(search, end->angle, search->at_ends[i]);
    }
}

bool route_find(const struct route_request *request, struct route *route)
{
    struct search *search = allocated(calloc(1, sizeof *search));
    begin(search, request);
    struct way way, best = {.count = 0};
    const bool straight = trace(search, 0, &way);
    if (straight)
        best = way;
    for (int tree = 0;
         !straight && tree < TREES && search->checks < TREE_CHECKS && grow_tree(search, &way);
         tree++) {
        shorten(search, &way, 0.3);
        if (!best.count ||
            length_of(search, way.points, way.count) < length_of(search, best.points, best.count))
            best = way;
    }
    if (request->upright) /* an empty arm stops at each corner, so it is better off with few */
        cut_corners(search, &best);
    shorten(search, &best, 0.2);
    shorten(search, &best, 0.1);
    free(search);
    for (route->count = 0; route->count + 1 < best.count; route->count++)
        memcpy(route->corners[route->count], best.points[route->count + 1].angle,
               sizeof route->corners[0]);
    return best.count > 0;
}
