/* Plans one motion after another, each from the pose and the wave that the last one left. */
#pragma once

#include "plan/draft.h"
#include "plan/memory.h"
#include "plan/strategy.h"

/* A motion inside a repeat, kept in case the next run can use it again. */
struct memo {
    struct piece piece;
    struct segment segment;
};

struct planner {
    const struct plan_request *request;
    const struct strategy *strategy;
    struct liquid_model model;
    struct task task; /* `from` and `liquid` tell the present; the rest is set for each motion */
    struct draft draft;
    struct piece piece;
    struct memo **memos; /* PARTS_MAX for each step */
    size_t step;         /* the one being planned */
    int part;
    double waited; /* in this step, s */
    struct error *error;
};

/* One motion from the present pose, to the joints in the planner's task.to. */
struct motion {
    bool (*plan)(const struct task *task, struct piece *piece); /* as for a strategy */
    const struct path *path;                                    /* or NULL */
    struct plan_limits limits;
    double duration; /* as the profile gives it, s; or 0 */
};

/* Starts at rest, with still liquid. A request with no profile is for an arm with empty jaws. */
void planner_begin(struct planner *planner, const struct plan_request *request,
                   const double start[MAX_JOINTS], size_t step_count, struct error *error);

/* Releases the planner, and gives its plan if `succeeded`. */
struct plan *planner_end(struct planner *planner, bool succeeded);

struct pose planner_pose(const struct planner *planner);

/* The share of full speed that the profile asks for. */
double planner_speed(const struct planner *planner);

/* Each of these is false with the error set. */
bool planner_has_room(struct planner *planner, double duration);
bool planner_hold(struct planner *planner, double duration);
bool planner_move(struct planner *planner, const struct motion *motion);

/* Adds the planner's own piece, which has passed its check. */
bool planner_add(struct planner *planner, const struct vec3 *controls);

/* Adds the motion that this part of the step had in the last run of its repeat, if it holds. */
bool planner_reuse(struct planner *planner, const struct task *task);
