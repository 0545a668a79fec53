/* Ways past obstacles, judged by points on the cup and the links against a plain box. */
#include <stdlib.h>
#include <string.h>

#include "plan/strategy.h"
#include "support/check.h"
#include "support/planning.h"

struct watch {
    const struct settings *settings;
    bool loaded;
    double least; /* m */
};

static void note_ball(struct watch *watch, struct vec3 centre, double radius)
{
    const struct given_obstacle *box = &watch->settings->obstacles.items[0];
    const struct vec3 off = vec3_sub(centre, box->at);
    const struct vec3 outside = {dead_zone(off.x, box->size.x / 2),
                                 dead_zone(off.y, box->size.y / 2),
                                 dead_zone(off.z, box->size.z / 2)};
    watch->least = lesser(watch->least, vec3_length(outside) - radius);
}

static void note_pose(struct watch *watch, const double angle[MAX_JOINTS])
{
    const struct robot *robot = &watch->settings->rig.robot;
    struct robot_frames frames;
    robot_place(robot, angle, &frames);
    for (int i = 0; watch->loaded && i < 5 * 24; i++) { /* five rings of the default cup */
        const struct vec3 wall = {0.03 * cos(i * M_PI / 12), 0.03 * sin(i * M_PI / 12),
                                  0.02 * (i % 5) - 0.06};
        note_ball(watch, pose_apply(frames.cup, wall), 0);
    }
    for (int j = 1; j < robot->joint_count; j++)
        for (int k = 0; k < robot->links[j].capsule_count; k++) {
            const struct capsule link = capsule_moved(frames.links[j], robot->links[j].capsules[k]);
            for (int i = 0; i <= 10; i++)
                note_ball(watch, vec3_add_scaled(link.from, vec3_sub(link.to, link.from), i / 10.0),
                          link.radius);
        }
}

static void assert_clear(const struct settings *settings, const struct plan *plan, bool loaded)
{
    struct watch watch = {settings, loaded, INFINITY};
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    while (plan_cursor_advance(&cursor, plan, 0.01))
        note_pose(&watch, cursor.joints.angle);
    assert_between(watch.least, settings->rig.scene.clearance - 1e-4, 0.1);
}

static void every_strategy_goes_over_a_box(void **state)
{
    (void)state;
    for (size_t i = 0; strategy_at(i); i++) {
        const struct planned *planned =
            must_plan("ideal", "base: over\nstrategy: %s", strategy_at(i)->name);
        assert_vec3_near(judge_all(planned).end, ((struct vec3){0.3, 0.18, 0.14}), 1e-6);
        assert_clear(&planned->settings, planned->plan, true);
        if (strategy_at(i) == &optimal_strategy)
            assert_below(plan_duration(planned->plan), 1.0);
    }
}

static void larger_arms_go_round_a_wall(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        const struct planned *planned =
            must_plan(i ? "panda" : "ur5e",
                      "obstacles: [box: {centre: [0.75, 0, 0.3], size: [0.4, 0.1, 0.6]}]\n"
                      "start: [0.58, -0.35, 0.4]\nsteps: [go: [0.58, 0.35, 0.4]]\nstrategy: tilt");
        judge_all(planned);
        assert_clear(&planned->settings, planned->plan, true);
    }
}

static void refusals_name_the_part_the_obstacle_and_the_step(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"steps: [dwell: 1, move: left]", "step 2 (move)", "and obstacle 1 (box)"},
        {"steps: [go: [0.3, 0, 0.14]]", "step 1 (go): its target", "obstacle 1 (box)"},
        {"start: [0.3, -0.18, 0.22]\nsteps: [move: [0.3, 0.18, 0.22]]\n"
         "obstacles: [cylinder: {base: [0.17, 0, 0], radius: 10 mm, height: 0.3, name: post}]",
         "the link after", "obstacle 2 (post)"},
        {"obstacles: [box: {centre: [0.5, 0, 0], size: [0.7, 0.01, 2]}]\nworkspace.low: [0.2, "
         "none, none]",
         "step 1 (go): there is no clear way", "obstacle"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct planned *planned = try_plan("ideal", "base: over\n%s", cases[i][0]);
        assert_null(planned->plan);
        assert_contains(planned->error.text, cases[i][1]);
        assert_contains(planned->error.text, cases[i][2]);
    }
}

static void a_go_that_is_too_quick_is_offered_its_quickest_way(void **state)
{
    (void)state;
#define TIMED "base: over\nstrategy: pendulum\nsteps: [go: {to: left, duration: %.3f}]"
    const char *offer = strstr(try_plan("ideal", TIMED, 1.0)->error.text, "can manage is ");
    assert_non_null(offer);
    const double shortest = strtod(offer + strlen("can manage is "), NULL);
    judge_joints(must_plan("ideal", TIMED, shortest));
    assert_null(try_plan("ideal", TIMED, 0.97 * shortest)->plan);
}

static void the_ways_between_trials_go_round_too(void **state)
{
    (void)state;
    const struct planned *planned =
        must_plan("so101", "base: over\nstart: left\nsteps: [dwell: 1]");
    double left[MAX_JOINTS];
    plan_start(planned->plan, left);
    const struct settings *settings = &must_plan("so101", "base: over")->settings;
    struct error error;
    struct plan *plan = plan_approach(
        &(struct plan_request){.rig = &settings->rig, .profile = &settings->profile}, left, &error);
    assert_succeeds(plan, error);
    assert_clear(settings, plan, true);
    double right[MAX_JOINTS];
    memcpy(right, left, sizeof right);
    right[0] = -left[0];
    free(plan);

    struct rig empty = settings->rig;
    rig_hold(&empty, &settings->profile.payload, false);
    plan = plan_joint_move(&empty, left, right, &error);
    assert_succeeds(plan, error);
    assert_clear(settings, plan, false);
    free(plan);
    left[0] = 0;
    assert_null(plan_joint_move(&empty, right, left, &error));
    assert_contains(error.text, "obstacle 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_goes_over_a_box),
        cmocka_unit_test(larger_arms_go_round_a_wall),
        cmocka_unit_test(refusals_name_the_part_the_obstacle_and_the_step),
        cmocka_unit_test(a_go_that_is_too_quick_is_offered_its_quickest_way),
        cmocka_unit_test(the_ways_between_trials_go_round_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
