/* The steps that take hold of a cup and let go of it, and what they leave the hand holding. */
#pragma once

#include "model/standing.h"
#include "plan/profile.h"

struct planner;

/* The arm and the scene as the steps so far have left them. */
struct hand {
    bool loaded;
    struct standing_cups cups; /* those to keep clear of */
    struct rig rig;            /* with them among its obstacles */
};

/* Whether the steps use the jaws, or begin with them empty. */
bool profile_grasps(const struct profile *profile);

/*
 * Where cups must stand before the steps begin: at each `pick` where no step has left one. With
 * `at_grips`, also wherever a `grip` closes just above the table. False if there are too many.
 */
bool profile_cups(const struct profile *profile, const struct rig *rig, bool at_grips,
                  struct standing_cups *cups);

/* As the profile finds it. `rig` holds the payload. */
void hand_init(struct hand *hand, const struct profile *profile, const struct rig *rig);

/* Has the planner work with its hand from here on. Call it before the first step. */
void grasp_begin(struct planner *planner);

bool plan_pick(struct planner *planner, const struct step *step);
bool plan_place(struct planner *planner, const struct step *step);
bool plan_grip(struct planner *planner, const struct step *step);
bool plan_release(struct planner *planner, const struct step *step);
