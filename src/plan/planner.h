/* Plans one motion after another, each from the pose and the waves that the last one left. */
#pragma once

#include "plan/plan.h"
#include "plan/steps/grasp.h"

struct planner {
    const struct plan_request *request;
    const struct generator *strategy;
    struct error *error;
    size_t step;    /* the one being planned */
    double waited;  /* in this step, s */
    double offered; /* the duration that the last refusal said could be met, s; or 0 */

    struct task task; /* what every motion's has in common: copy it, and add the goal */
    struct motion_state state;
    struct segment segment; /* the latest */
    struct plan plan;       /* so far, but for its knots */
    struct trajectory knots;
    struct plan_memory *memory;
    struct payload payload; /* with the damping that can be trusted */
    struct waves waves;     /* the segment's */
    struct hand hand;       /* if the steps use the jaws */
};

/* Starts at rest, with still liquid. A request with no profile is for an arm with empty jaws. */
struct planner *planner_begin(const struct plan_request *request, const double start[MAX_JOINTS],
                              size_t step_count, struct error *error);

/* Releases the planner, and gives its plan if `succeeded`. */
struct plan *planner_end(struct planner *planner, bool succeeded);

struct pose planner_pose(const struct planner *planner);
double planner_tilt(const struct planner *planner); /* rad */

/* The share of full speed that the profile asks for. */
double planner_speed(const struct planner *planner);

/* The factor on the shortest duration that the request asks for in this step. */
double planner_slowdown(const struct planner *planner, const struct task *task);

/* Each of these is false with the error set. */
bool planner_has_room(struct planner *planner, double duration);
bool planner_hold(struct planner *planner, double duration);

/* Generates a motion and adds it. The task's duration is the profile's, or 0. */
bool planner_move(struct planner *planner, const struct generator *generator, struct task task);

/* Adds the planner's own segment, which has passed its check for this task. */
bool planner_add(struct planner *planner, const struct task *task);

/* Adds the motion that this step last had for the same task, if that still holds. */
bool planner_reuse(struct planner *planner, const struct task *task);
