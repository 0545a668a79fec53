#include "plan/steps/grasp.h"

#include "model/dynamics.h"
#include "plan/check.h"
#include "plan/refuse.h"
#include "plan/steps.h"
#include "plan/strategies/carry.h"
#include "plan/strategy.h"

#define SOFT_ERROR 0.008  /* of a soft arm's height at the cup, at low speed, m */
#define EXACT_ERROR 0.001 /* the same for an arm too stiff to feel the table, m */
#define STAND_OFF 0.01    /* to spare between the open hand and a cup, twice over, m */
#define FINGER_ROOM 0.005 /* that each open finger needs beside the cup, m */
#define NEAR_SPEED 0.06   /* mean, while the fingers pass a cup or it leaves the table, m/s */
#define TOUCH_SPEED 0.025 /* m/s */
#define TOUCH_CRUISE 0.7  /* share of the way down that is spent at that speed */
#define SETTLING 0.25     /* before and after the jaws move, s */
#define TAKING_WEIGHT 0.5 /* after they have closed, s */

enum { STAND_OFF_TRIES = 10 };

static void hand_update(struct hand *hand, const struct payload *payload, const struct rig *rig)
{
    hand->rig = *rig;
    if (!hand->loaded)
        rig_open_jaws(&hand->rig, payload);
    scene_add_cups(&hand->rig.scene, payload, &hand->cups);
}

void hand_init(struct hand *hand, const struct profile *profile, const struct rig *rig)
{
    hand->loaded = !profile->empty_handed;
    profile_cups(profile, rig, false, &hand->cups);
    hand_update(hand, &profile->payload, rig);
}

/* An empty hand has no wave to mind, so it goes level. */
static void use_hand(struct planner *planner, bool loaded)
{
    struct task *task = &planner->task;
    planner->hand.loaded = loaded;
    hand_update(&planner->hand, &planner->payload, planner->request->rig);
    task->limits.rig = &planner->hand.rig;
    task->limits.payload = task->models.payload = loaded ? &planner->payload : NULL;
    planner->strategy =
        loaded ? strategy_named(planner->request->profile->strategy) : &level_strategy;
}

void grasp_begin(struct planner *planner)
{
    hand_init(&planner->hand, planner->request->profile, planner->request->rig);
    use_hand(planner, planner->hand.loaded);
}

/* Gives the last motion its action, if it could be planned. */
static bool acting(struct planner *planner, enum action action, bool planned)
{
    struct plan_knots *motion = &planner->plan.motion;
    if (planned)
        motion->segments[motion->segment_count - 1].action = action;
    return planned;
}

static bool go_slowly(struct planner *planner, struct vec3 to)
{
    const double distance = vec3_length(vec3_sub(to, planner_pose(planner).position));
    return acting(planner, ACTION_NEAR,
                  go_straight(planner, &level_strategy, to, SETTLING + distance / NEAR_SPEED));
}

static bool take_aim(struct planner *planner)
{
    return planner_hold(planner, SETTLING) &&
           acting(planner, ACTION_AIM, planner_hold(planner, SETTLING));
}

static bool close_jaws(struct planner *planner)
{
    if (!acting(planner, ACTION_NEAR, planner_hold(planner, SETTLING)))
        return false;
    use_hand(planner, true);
    const struct slosh_drive still = check_still_drive(&planner->task, planner->state.joints.angle);
    waves_settle(&planner->task.models, &planner->state.waves, &still);
    return acting(planner, ACTION_GRIP, planner_hold(planner, TAKING_WEIGHT));
}

static bool accept_hand(struct planner *planner, bool loaded)
{
    return planner->hand.loaded == loaded ||
           FAIL(planner->error, STATUS_BAD_INPUT, "%s",
                loaded ? "the hand is empty by then. Pick a cup up first."
                       : "the hand already holds a cup. Put that down first, or begin the profile "
                         "with \"holding: false\".");
}

bool plan_grip(struct planner *planner, const struct step *step)
{
    (void)step;
    return accept_hand(planner, false) && close_jaws(planner);
}

bool plan_release(struct planner *planner, const struct step *step)
{
    (void)step;
    use_hand(planner, false);
    return acting(planner, ACTION_RELEASE, planner_hold(planner, SETTLING));
}

/* Where a cup stands, and the ways to and from it. */
struct berth {
    struct vec3 at;    /* on its support, m */
    struct vec3 above; /* high enough to be sure that it is clear */
    struct vec3 back;  /* from the cup to where the fingers have left it */
    double depth;      /* below `at`, that is sure to meet the support, m */
    bool feels;        /* the arm is soft enough to notice that */
};

static bool accept_support(struct planner *planner, struct vec3 at, double height)
{
    if (isinf(height))
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "there is nothing for a cup to stand on at [%.3f, %.3f, %.3f]. Set "
                    "workspace.table, or add an obstacle there.",
                    at.x, at.y, at.z);
    return fabs(height) <= ON_SUPPORT ||
           FAIL(planner->error, STATUS_BAD_INPUT,
                "a cup at [%.3f, %.3f, %.3f] would be %.0f mm %s what it should stand on. A place "
                "is the centre of the still surface, so give it a z of %.3f.",
                at.x, at.y, at.z, 1e3 * fabs(height), height > 0 ? "above" : "inside",
                at.z - height);
}

static bool hand_fits(const struct planner *planner, const struct hand *hand, struct vec3 at,
                      double angle[MAX_JOINTS], struct error *error)
{
    const struct task bare = {.limits = {&hand->rig, .of = planner->task.limits.of}};
    const enum reach reach = robot_solve(&hand->rig.robot, at, VEC3_UP, 0, angle);
    return accept_pose(&bare, "its place", at, reach, angle, error);
}

/* A standing cup cannot be raised, so a hand that is too near the table must grip it higher. */
static bool accept_grip(struct planner *planner, const struct hand *hand, struct vec3 at,
                        double angle[MAX_JOINTS])
{
    if (hand_fits(planner, hand, at, angle, planner->error))
        return true;
    const struct task bare = {.limits = {&hand->rig, .of = planner->task.limits.of}};
    const double low = LENGTH_SCALE * (check_pose(&bare, angle).of[LIMIT_TABLE] - 1);
    if (low <= 0)
        return false;
    const double level = hand->rig.grasp.level + low / payload_floor(&planner->payload);
    return FAIL(planner->error, STATUS_BAD_INPUT,
                "the hand would be %.0f mm too near the table at [%.3f, %.3f, %.3f]. Grip the cup "
                "higher, with a grasp.level of %.2f or more, or stand it on an obstacle.",
                ceil(1e3 * low), at.x, at.y, at.z, ceil(20 * level + 0.5) / 20);
}

/* Along `way`, by `least` and then by as much more as the hand needs to be clear of the cup. */
static bool draw_back(const struct planner *planner, const struct hand *hand, struct berth *berth,
                      struct vec3 way, double least, struct joint_state joints)
{
    bool fitted = false;
    for (int more = 0; more < STAND_OFF_TRIES; more++) {
        berth->back = vec3_scale(way, least + more * STAND_OFF);
        const bool fits = hand_fits(planner, hand, vec3_add(berth->at, berth->back), joints.angle,
                                    &(struct error){0});
        if (fits && fitted)
            return true;
        fitted = fits;
    }
    return false;
}

/* The hand must not be kept clear of a cup that stands there. */
static bool find_berth(struct planner *planner, struct vec3 at, struct berth *berth)
{
    const struct rig *rig = planner->request->rig;
    const struct jaw_frame jaws = jaws_of(rig, &planner->payload);
    const double height = scene_height(&rig->scene, &planner->payload, at);
    if (!accept_support(planner, at, height))
        return false;
    if (jaws.width + 2 * FINGER_ROOM > rig->grasp.opening)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "the cup is %.0f mm wide, and the jaws open to %.0f mm, which leaves under "
                    "%.0f mm each side. Use a narrower one, or correct grasp.opening.",
                    1e3 * jaws.width, 1e3 * rig->grasp.opening, 1e3 * FINGER_ROOM);

    struct joint_state joints = planner->state.joints;
    struct hand open = {.cups = planner->hand.cups};
    hand_update(&open, &planner->payload, rig);
    berth->at = vec3_add_scaled(at, VEC3_UP, -height);
    if (!accept_grip(planner, &open, berth->at, joints.angle))
        return false;

    const struct pose cup = robot_cup_pose(&rig->robot, joints.angle);
    const double weight = GRAVITY * (rig->grasp.cup_mass + payload_liquid_mass(&planner->payload));
    berth->feels = !rig->exact && weight * robot_give(&rig->robot, joints.angle) > TOUCH_GIVE / 4;
    const double error = TABLE_ERROR + (berth->feels ? SOFT_ERROR : EXACT_ERROR);
    berth->depth = error + (berth->feels ? TOUCH_GIVE : 0);
    berth->above = vec3_add_scaled(berth->at, VEC3_UP, error + rig->scene.clearance);

    /* A short arm cannot draw its hand back along the table, so its fingers pass down the sides. */
    const struct vec3 behind = vec3_scale(mat3_apply(cup.rotation, jaws.forward), -1);
    const double rim = payload_extent(&planner->payload, VEC3_UP) - jaws.centre.z;
    const double gap = STAND_OFF + rig->scene.clearance;
    scene_add_cups(&open.rig.scene, &planner->payload, &(struct standing_cups){{berth->at}, 1});
    return draw_back(planner, &open, berth, behind, jaws.depth + FINGER_REACH + gap, joints) ||
           draw_back(planner, &open, berth, VEC3_UP, rim + gap, joints) ||
           FAIL(planner->error, STATUS_BAD_INPUT,
                "the open hand can come to the cup at [%.3f, %.3f, %.3f] neither from behind nor "
                "from above. Give it more room.",
                at.x, at.y, at.z);
}

/* Until the hand next changes, the cup may meet what it stands on. */
static void allow_contact(struct planner *planner, const struct berth *berth)
{
    struct scene *scene = &planner->hand.rig.scene;
    scene_raise(scene, berth->at.z - payload_floor(&planner->payload) + EXACT_ERROR,
                -(berth->depth + scene->clearance + EXACT_ERROR));
}

bool plan_pick(struct planner *planner, const struct step *step)
{
    struct berth berth;
    if (!accept_hand(planner, false) || !plan_release(planner, step))
        return false;
    /* The planner's rig keeps this cup as an obstacle until the fingers are before it. */
    standing_take(&planner->hand.cups, &planner->payload, step->to);
    if (!find_berth(planner, step->to, &berth) ||
        !go_clear(planner, &level_strategy, vec3_add(berth.at, berth.back), 0))
        return false;
    use_hand(planner, false);
    if (!take_aim(planner) || !go_slowly(planner, berth.at) || !close_jaws(planner))
        return false;
    allow_contact(planner, &berth);
    const bool lifted = go_slowly(planner, berth.above);
    use_hand(planner, true);
    return lifted;
}

/* Down the path and up again, so that the tick can turn back wherever the table is. */
static bool draw_dip(const struct task *task, struct segment *segment)
{
    struct trajectory *dip = &segment->trajectory;
    const struct timing timing = {TIMING_QUINTIC, .duration = task->duration,
                                  .cruise = TOUCH_CRUISE * task->duration};
    dip->count = 0;
    if (!carry(task, &timing, CARRY_PLAIN, dip))
        return false;
    for (size_t i = dip->count - 1; i-- > 0;) {
        struct knot knot = dip->knots[i];
        for (int j = 0; j < MAX_JOINTS; j++)
            knot.joints.speed[j] = -knot.joints.speed[j];
        trajectory_add(dip, 2 * task->duration - knot.time, &knot.joints);
    }
    return check_segment(task, segment);
}

static bool touch_down(struct planner *planner, const struct berth *berth)
{
    const struct vec3 bottom = vec3_add_scaled(berth->at, VEC3_UP, -berth->depth);
    struct task task = planner->task;
    const double duration = 2 / (1 + TOUCH_CRUISE) * (berth->above.z - bottom.z) / TOUCH_SPEED;
    task.limits.of.corridor += berth->above.z - bottom.z; /* its check looks only forward */
    allow_contact(planner, berth);
    return acting(planner, berth->feels ? ACTION_FEEL_DOWN : ACTION_PRESS_DOWN,
                  go_along(planner, &(struct generator){.generate = draw_dip},
                           path_line(berth->above, bottom), task, duration, NULL));
}

bool plan_place(struct planner *planner, const struct step *step)
{
    struct berth berth;
    if (!accept_hand(planner, true) || !find_berth(planner, step->to, &berth) ||
        !go_clear(planner, planner->strategy, berth.above, 0) || !take_aim(planner) ||
        !touch_down(planner, &berth))
        return false;
    use_hand(planner, false);
    if (!go_slowly(planner, vec3_add(berth.above, berth.back)))
        return false;
    const bool fits = standing_add(&planner->hand.cups, berth.at);
    use_hand(planner, false);
    return fits || FAIL(planner->error, STATUS_BAD_INPUT,
                        "more than %d cups would stand on the table.", MAX_STANDING);
}
