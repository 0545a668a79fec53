/* What the arm does to be identified. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/dynamics.h"
#include "model/inverse.h"
#include "motion/trajectory.h"
#include "study/tuning/identify.h"

#define EASY_STRAIN 0.66 /* of a stall torque, that holding the cup may take */
#define SHRINK 0.85      /* of a turn that cannot be made */

enum { SHRINKS = 12, PLACING_JOINTS = 3 };

/*
 * Turns of the first three joints from the ready pose, deg, which give the places that the cup
 * visits. Each link leans both ways, which weighs the links against the payload; the moves between
 * show damping, inertia, friction and delay; and those of the first joint cross its play.
 */
static const double tour[][PLACING_JOINTS] = {
    {25, 55, -55}, {-25, 55, -55}, {-25, -25, 30}, {25, -25, 30},  {25, 15, -45}, {0, 50, -5},
    {-25, -30, 0}, {25, -30, 0},   {20, 60, -75},  {-20, 60, -75}, {-20, 15, 25}, {0, 0, 0}};

/* The greatest share of its stall torque that a servo needs to hold the cup upright there. */
static double strain_at(const struct rig *rig, struct vec3 place)
{
    struct joint_state joints = joints_at_rest(rig->ready);
    struct robot_frames frames;
    double load[MAX_JOINTS], most = 0;
    if (robot_solve(&rig->robot, place, VEC3_UP, 0, joints.angle) != REACH_OK)
        return INFINITY;
    robot_place(&rig->robot, joints.angle, &frames);
    robot_torques(&rig->robot, &frames, &joints, load);
    for (int j = 0; j < rig->robot.joint_count; j++)
        most = greater(most, fabs(load[j]) / rig->robot.servos[j].stall_torque);
    return most;
}

/* Adds a move to that place, or to one as near it as can be planned and easily held. */
static void add_visit(const struct rig *rig, struct profile *profile,
                      const double turn[PLACING_JOINTS])
{
    double most_strain = greater(EASY_STRAIN, 1.05 * strain_at(rig, profile->start));
    struct step *step = &profile->steps[profile->step_count];
    struct profile alone = *profile;
    alone.start = profile->step_count ? step[-1].to : profile->start;
    alone.steps = step;
    alone.step_count = 1;
    for (int i = 0; i < SHRINKS; i++) {
        double size = pow(SHRINK, i);
        double angle[MAX_JOINTS];
        memcpy(angle, rig->ready, sizeof angle);
        for (int j = 0; j < PLACING_JOINTS; j++)
            angle[j] += size * turn[j] * DEGREE;
        *step = (struct step){.kind = STEP_MOVE, .to = robot_cup_pose(&rig->robot, angle).position};
        if (strain_at(rig, step->to) > most_strain)
            continue;
        struct plan *plan =
            plan_profile(&(struct plan_request){.rig = rig, .profile = &alone}, &(struct error){0});
        profile->step_count += plan != NULL;
        free(plan);
        if (step < profile->steps + profile->step_count)
            return;
    }
}

bool identify_routine(struct settings *settings, struct error *error)
{
    struct profile *profile = &settings->profile;
    free(profile->steps);
    profile->steps = allocated(calloc(COUNT_OF(tour), sizeof *profile->steps));
    profile->step_count = 0;
    profile->start = robot_cup_pose(&settings->rig.robot, settings->rig.ready).position;
    profile->start_joint_count = 0;
    settings->control.tracking.learned.count = 0;
    snprintf(profile->strategy, sizeof profile->strategy, "tilt");
    snprintf(profile->name, sizeof profile->name, "identify");
    for (size_t i = 0; i < COUNT_OF(tour); i++)
        add_visit(&settings->rig, profile, tour[i]);
    return profile->step_count > 2 ||
           FAIL(error, STATUS_BAD_INPUT,
                "The arm has no room to carry this cup about its ready pose. Clear the workspace, "
                "or choose another `ready`, or fit a recording with --from.");
}
