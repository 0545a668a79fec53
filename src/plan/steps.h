/* The kinds of step. Each plans itself from the planner's present pose; false with the error set.
 */
#pragma once

#include "plan/planner.h"

bool plan_move(struct planner *planner, const struct step *step);
bool plan_go(struct planner *planner, const struct step *step);
bool plan_via(struct planner *planner, const struct step *step);
bool plan_circle(struct planner *planner, const struct step *step);
bool plan_eight(struct planner *planner, const struct step *step);
bool plan_table(struct planner *planner, const struct step *step);
bool plan_trajectory(struct planner *planner, const struct step *step);
bool plan_follow(struct planner *planner, const struct step *step);
bool plan_joints(struct planner *planner, const struct step *step);
bool plan_step_excitation(struct planner *planner, const struct step *step);
bool plan_oscillation(struct planner *planner, const struct step *step);

/* What those are made of. A duration of 0 is the shortest. */
bool go_straight(struct planner *planner, const struct generator *strategy, struct vec3 to,
                 double duration);

/* The same by any clear way, with the cup upright at the end. */
bool go_clear(struct planner *planner, const struct generator *strategy, struct vec3 to,
              double duration);

/*
 * Takes over the path, which begins at the cup. `task` is the planner's, with any duration or other
 * limits. `yaw` is that at the end, or NULL.
 */
bool go_along(struct planner *planner, const struct generator *strategy, struct path path,
              struct task task, const double *yaw);

bool go_by_joints(struct planner *planner, const double to[MAX_JOINTS], double duration);

/* The joints at the profile's start. */
bool start_joints(const struct plan_request *request, double angle[MAX_JOINTS],
                  struct error *error);

/* Whether the arm can stand at this target. */
bool accept_joints(struct planner *planner, const double angle[MAX_JOINTS]);
