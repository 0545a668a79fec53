/* What a profile's steps imply about the cups on the table. */
#include "plan/steps/grasp.h"

bool profile_grasps(const struct profile *profile)
{
    return profile->empty_handed ||
           steps_have(profile->steps, profile->step_count, STEP_PICK, STEP_RELEASE);
}

struct tour {
    const struct payload *payload;
    const struct rig *rig;
    bool at_grips;
    struct vec3 here;                  /* where the last step with a target ended */
    struct standing_cups needed, left; /* from the start; by the steps so far */
};

/* A cup that was there from the start can be taken only once. */
static bool take(struct tour *tour, bool may_stand)
{
    return standing_take(&tour->left, tour->payload, tour->here) || !may_stand ||
           standing_find(&tour->needed, tour->payload, tour->here) >= 0 ||
           standing_add(&tour->needed, tour->here);
}

static bool visit(struct tour *tour, const struct step *steps, size_t count)
{
    bool fits = true;
    for (const struct step *step = steps; fits && count-- > 0; step++) {
        const enum step_kind kind = step->kind;
        if (kind == STEP_MOVE || kind == STEP_GO || kind == STEP_PICK || kind == STEP_PLACE)
            tour->here = step->to;
        else if (kind == STEP_JOINTS && !step->relative)
            tour->here = robot_cup_pose(&tour->rig->robot, step->angles).position;
        else if (step->point_count > 0)
            tour->here = step->points[step->point_count - 1];
        const double height = scene_height(&tour->rig->scene, tour->payload, tour->here);
        if (kind == STEP_PICK || kind == STEP_GRIP)
            fits = take(tour, kind == STEP_PICK || (tour->at_grips && fabs(height) <= ON_SUPPORT));
        else if (kind == STEP_PLACE || kind == STEP_RELEASE)
            fits = standing_add(&tour->left, tour->here);
        else
            fits = visit(tour, step->body, step->body_count);
    }
    return fits;
}

bool profile_cups(const struct profile *profile, const struct rig *rig, bool at_grips,
                  struct standing_cups *cups)
{
    struct tour tour = {&profile->payload, rig, at_grips, .here = profile->start};
    if (profile->start_joint_count > 0)
        tour.here = robot_cup_pose(&rig->robot, profile->start_joints).position;
    const bool fits = visit(&tour, profile->steps, profile->step_count);
    *cups = tour.needed;
    return fits;
}
