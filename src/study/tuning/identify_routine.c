/* What the arm does to be identified. */
#include <stdlib.h>
#include <string.h>

#include "model/dynamics.h"
#include "model/inverse.h"
#include "motion/trajectory.h"
#include "study/tuning/identify.h"
#include "trial/forecast.h"
#include "trial/rehearse.h"
#include "trial/simulate.h"

#define GENTLE_RISK 0.5 /* the most in any of a few simulated arms */
#define FIRST_SPEED 0.8
#define EASY_STRAIN 0.66
#define SHRINK 0.85

enum { ATTEMPTS = 6, SHRINKS = 12, ARMS = 8, PLACING_JOINTS = 3 };

/*
 * Turns of the first three joints from the ready pose, deg, which give the places that the cup
 * visits. Each link leans both ways, which weighs the links against the payload; the moves between
 * show damping, inertia, friction and delay; and those of the first joint cross its play.
 */
static const double fit_tour[][PLACING_JOINTS] = {
    {25, 55, -55}, {-25, 55, -55}, {-25, -25, 30}, {25, -25, 30},  {25, 15, -45}, {0, 50, -5},
    {-25, -30, 0}, {25, -30, 0},   {20, 60, -75},  {-20, 60, -75}, {-20, 15, 25}, {0, 0, 0}};
static const double check_tour[][PLACING_JOINTS] = {
    {-25, 35, -15}, {20, 5, -20}, {-10, 45, -50}, {0, 0, 0}};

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
    for (int j = 0; j < JOINTS; j++)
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

static bool is_gentle(const struct settings *settings, const struct plan *plan, struct error *error)
{
    struct settings possible = *settings;
    forecast_settings(&possible);
    for (uint64_t arm = 0; arm < ARMS; arm++) {
        struct outcome outcome;
        if (!simulate(&(struct simulation){.settings = &possible, .plan = plan, .seed = ~arm},
                      &outcome, error))
            return false;
        if (outcome.verdict == VERDICT_ABORTED || outcome.figures.spill_risk > GENTLE_RISK)
            return FAIL(error, STATUS_BAD_INPUT,
                        "it would shake the liquid too much. Fill the cup less. %s",
                        outcome.reason);
    }
    return rehearse(&(struct rehearsal){.settings = settings, .plan = plan, .loaded = true}, error);
}

static void write_steps(struct settings *settings, enum identify_run run)
{
    struct profile *profile = &settings->profile;
    const double(*tour)[PLACING_JOINTS] = run == IDENTIFY_FIT ? fit_tour : check_tour;
    size_t count = run == IDENTIFY_FIT ? COUNT_OF(fit_tour) : COUNT_OF(check_tour);
    free(profile->steps);
    profile->steps = allocated(calloc(count, sizeof *profile->steps));
    profile->step_count = 0;
    profile->start = robot_cup_pose(&settings->rig.robot, settings->rig.ready).position;
    profile->limits.spill_risk = INFINITY;
    profile->speed = FIRST_SPEED;
    settings->control.tracking.learned.count = 0;
    snprintf(profile->strategy, sizeof profile->strategy, "tilt");
    snprintf(profile->name, sizeof profile->name, "identify%s",
             run == IDENTIFY_FIT ? "" : "-check");
    for (size_t i = 0; i < count; i++)
        add_visit(&settings->rig, profile, tour[i]);
}

struct plan *identify_routine(struct settings *settings, enum identify_run run, struct error *error)
{
    struct profile *profile = &settings->profile;
    write_steps(settings, run);
    error_set(error, STATUS_BAD_INPUT, "the arm has no room to move there.");
    for (int attempt = 0; attempt < ATTEMPTS && profile->step_count > 2; attempt++) {
        struct plan *plan =
            plan_profile(&(struct plan_request){.rig = &settings->rig, .profile = profile}, error);
        if (plan && is_gentle(settings, plan, error))
            return plan;
        free(plan);
        profile->speed *= SHRINK;
    }
    error_prefix(error, "No routine about the ready pose suits this rig and cup: ");
    return NULL;
}
