/* The kinds of step. Each plans from the planner's present pose; false with the error set. */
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

/* Takes over the path, which begins at the cup. `yaw` is that at its end, or NULL. */
bool go_along(struct planner *planner, const struct generator *strategy, struct path path,
              struct task task, double duration, const double *yaw);

bool go_by_joints(struct planner *planner, const double to[MAX_JOINTS], double duration);

/*
 * Adds a motion on the path of `given`: that between its knots if they have true speeds, and
 * otherwise straight lines with the corners rounded. It is no slower than the task's own `given`,
 * if that holds the limits.
 */
bool retime(struct planner *planner, struct task task, const struct trajectory *given,
            bool has_speeds);

/* The joints at the profile's start. */
bool start_joints(const struct plan_request *request, double angle[MAX_JOINTS],
                  struct error *error);

/* Whether the arm can stand at this target. */
bool accept_joints(struct planner *planner, const double angle[MAX_JOINTS]);
