#include "model/inverse.h"
#include "plan/check.h"
#include "plan/optimal/problem.h"
#include "plan/planner.h"
#include "plan/strategy.h"
#include "support/check.h"
#include "support/planning.h"
#include "tools/benchmarks/random_moves.h"

#define OPTIMAL "strategy: optimal\n"
#define SWEEP ACROSS "steps: [{move: [0.3, 0.18, 0.14]}]"

/* The summary of a plan's first step, which must not have fallen back. */
static struct step_summary optimised(const struct planned *planned)
{
    const struct step_summary *step = plan_step(planned->plan, 0);
    assert_string_equal(step->note, "");
    return *step;
}

/* The floors of the first four are from Ipopt, for a simpler liquid that is known exactly. */
static void makes_the_standard_moves_between_goal_and_floor(void **state)
{
    (void)state;
    only_in_release();
    const struct {
        const char *from, *to;
        double wave, floor, goal;
    } moves[] = {
        {"0.30, -0.18, 0.14", "0.30, 0.18, 0.14", 0.002, 0.814, 0.880},
        {"0.28, 0, 0.14", "0.44, 0, 0.14", 0.002, 0.812, 0.865},
        {"0.32, -0.15, 0.09", "0.30, 0.15, 0.26", 0.002, 0.749, 0.805},
        {"0.34, -0.04, 0.14", "0.34, 0.04, 0.14", 0.002, 0.502, 0.560},
        {"0.30, -0.18, 0.14", "0.30, 0.18, 0.14", 0.005, 0, 0.800},
        {"0.28, 0, 0.14", "0.44, 0, 0.14", 0.005, 0, 0.785},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        const struct planned *planned =
            must_plan("ideal", OPTIMAL "start: [%s]\nlimits: {wave: %g}\nsteps: [{move: [%s]}]",
                      moves[i].from, moves[i].wave, moves[i].to);
        judge_all(planned);
        assert_between(optimised(planned).duration, moves[i].floor, moves[i].goal);
    }
}

static void beats_the_closed_forms_on_random_moves(void **state)
{
    (void)state;
    only_in_release();
    struct planned planned;
    struct settings *settings = &planned.settings;
    assert_succeeds(load_sweep(settings, "ideal", &planned.error), planned.error);
    for (int number = 0; number < 5; number++) {
        draw_random_move(settings, number);
        rig_hold(&settings->rig, &settings->profile.payload, true);
        planned.plan = plan_by(settings, "optimal");
        assert_non_null(planned.plan);
        judge_all(&planned);
        assert_below(optimised(&planned).duration,
                     lesser(duration_by(settings, "tilt"), duration_by(settings, "shaped")));
        free(planned.plan);
    }
    settings_free(settings);
}

static void rides_the_torque_curve_and_clears_the_table(void **state)
{
    (void)state;
    only_in_release();
    const struct planned *planned = must_plan(
        "so101", OPTIMAL "start: [0.35, -0.1, 0.067]\nsteps: [{move: [0.35, 0.1, 0.067]}]");
    assert_between(optimised(planned).usage.of[LIMIT_TABLE], 0.99, 1);
    planned =
        must_plan("so101", OPTIMAL "servos: {stall_torque: 1.4 N m, free_speed: 2.5}\n" SWEEP);
    judge_all(planned);
    assert_between(optimised(planned).usage.of[LIMIT_TORQUE], 0.99, 1);
    assert_below(optimised(planned).duration, 1.3);
}

static void note_pan(void *hardest, double time, const struct joint_state *joints,
                     struct vec3 place)
{
    (void)time;
    (void)place;
    *(double *)hardest = greater(*(double *)hardest, fabs(joints->accel[0]));
}

static void leaves_a_gear_that_rattles_alone(void **state)
{
    (void)state;
    only_in_release();
    double hardest = 0;
    trace_plan(
        must_plan("so101", OPTIMAL "start: [0.28, 0, 0.14]\nsteps: [{move: [0.44, 0, 0.14]}]"),
        note_pan, &hardest);
    assert_below(hardest, 0.15);
}

static void lowers_the_wave_in_a_given_duration(void **state)
{
    (void)state;
    only_in_release();
    const char *sweep = ACROSS "steps: [{move: {to: [0.3, 0.18, 0.14], duration: 1.1}}]";
    struct judgement tilt = judge_joints(must_plan("ideal", "strategy: tilt\n%s", sweep));
    const struct planned *planned = must_plan("ideal", OPTIMAL "%s", sweep);
    struct judgement optimal = judge_all(planned);
    assert_near(optimised(planned).duration, 1.1, 1e-12);
    assert_below(optimal.wave, tilt.wave / 2);
    assert_below(optimal.residual, tilt.residual / 2);
}

/* The first move is too fast for `tilt`, and leaves a wave that the second must cancel. */
static void starts_from_the_wave_that_was_left(void **state)
{
    (void)state;
    only_in_release();
    const struct planned *planned =
        must_plan("ideal", OPTIMAL ACROSS "steps:\n"
                                          "- move: {to: [0.3, 0.18, 0.14], duration: 0.75}\n"
                                          "- move: {to: [0.3, 0, 0.14], duration: 1.2}");
    assert_above(optimised(planned).usage.of[LIMIT_RESIDUAL], 2);
    /* What is in the rings and saddles answers only weakly to any motion. */
    assert_below(judge_joints(planned).residual, 0.6 * optimised(planned).usage.residual);
}

static void note_furthest(void *furthest, double time, const struct joint_state *joints,
                          struct vec3 place)
{
    (void)time;
    (void)joints;
    *(double *)furthest = greater(*(double *)furthest, place.y);
}

static void goes_to_the_tip_of_a_hairpin(void **state)
{
    (void)state;
    const struct planned *planned =
        must_plan("ideal", OPTIMAL ACROSS
                  "steps: [{via: {points: [[0.3, -0.08, 0.14], [0.3, -0.18, 0.14]]}}]");
    double furthest = -INFINITY;
    trace_plan(planned, note_furthest, &furthest);
    optimised(planned);
    judge_all(planned);
    assert_near(furthest, -0.08, planned->settings.profile.limits.corridor);
}

static void takes_a_residual_limit_above_the_wave_limit(void **state)
{
    (void)state;
    only_in_release();
    const struct planned *planned = must_plan("ideal", OPTIMAL "limits: {residual: 4 mm}\n" SWEEP);
    assert_below(optimised(planned).usage.residual, planned->settings.profile.limits.wave);
}

static void says_when_it_falls_back(void **state)
{
    (void)state;
    only_in_release();
    const struct planned *planned = must_plan(
        "ideal", OPTIMAL ACROSS "steps: [{circle: {centre: [0.3, -0.17, 0.14], turns: 5}}]");
    assert_contains(plan_step(planned->plan, 0)->note, "fell back on");
    judge_all(planned);
}

static double violation_of(const struct problem *problem, const struct cut *cut, double *row)
{
    return cut->limit == LIMIT_WAVE || cut->limit == LIMIT_RESIDUAL
               ? sloshing_row(problem, cut, row)
               : bounds_row(problem, cut, row);
}

static double violation_after(struct problem *problem, const struct cut *cut, const double *step,
                              double share)
{
    double row[MOST_COLUMNS] = {0};
    problem_take_step(problem, step, share);
    problem_evaluate(problem);
    return violation_of(problem, cut, row);
}

/* Compares a row with central differences along a random step, against the sizes of its terms. */
static void assert_row_is_gradient(struct problem *problem, struct cut cut, struct random *random)
{
    double row[MOST_COLUMNS] = {0}, step[MOST_COLUMNS] = {0}, predicted = 0, size = 0;
    violation_of(problem, &cut, row);
    for (int i = 0; i <= problem->columns + COLUMN_GOAL; i++) {
        step[i] = 1e-4 * random_normal(random);
        predicted += row[i] * step[i];
        size += square(row[i] * step[i]);
    }
    double change = violation_after(problem, &cut, step, 0.5);
    change -= violation_after(problem, &cut, step, -1);
    violation_after(problem, &cut, step, 0.5);
    assert_above(size, 1e-20);
    assert_near(predicted, change, 0.1 * sqrt(size)); /* the liquid's leaves out weak links */
}

/* A move that sets out while the arm is already turning. */
static struct task moving_task(struct planner *planner, const struct path *path)
{
    struct task task = planner->task;
    task.path = path;
    robot_solve(&task.limits.rig->robot, path->to, VEC3_UP, 0, task.to);
    planner->state.joints.speed[0] = -0.2;
    planner->state.joints.accel[1] = 0.3;
    return task;
}

static struct planner *planner_for(const struct planned *planned)
{
    static struct plan_request request;
    static struct error error;
    double start[MAX_JOINTS];
    request = (struct plan_request){&planned->settings.rig, .profile = &planned->settings.profile};
    plan_start(planned->plan, start);
    return planner_begin(&request, start, 1, &error);
}

static void rows_are_the_gradients_of_the_limits(void **state)
{
    (void)state;
    const struct planned *planned = must_plan("ideal", "strategy: tilt\n" SWEEP);
    struct planner *planner = planner_for(planned);
    const struct path path =
        path_line(planner_pose(planner).position, (struct vec3){0.3, 0.18, 0.14});
    struct task task = moving_task(planner, &path);
    task.models.accurate = NULL;
    assert_true(tilt_strategy.generate(&task, &planner->segment));
    struct problem problem;
    problem_init(&problem, &task, &planner->segment.trajectory, 20, 6);
    problem.sloshing = sloshing_create(&problem, &task.models);
    problem.level = problem.aim[LIMIT_WAVE] = problem.aim[LIMIT_RESIDUAL] = 1;
    problem_evaluate(&problem);
    problem_linearise(&problem);
    struct random random = random_seeded(1, 0);
    for (int i = 1; i < 30; i++) {
        struct cut cut = {i % 2 ? LIMIT_WAVE : LIMIT_RESIDUAL, 3 * i, i % 3, i,
                          .toward = {0.6, 0, 0.8}};
        assert_row_is_gradient(&problem, cut, &random);
        cut.limit = i % 2 ? LIMIT_CORRIDOR : LIMIT_HEAVE;
        for (cut.index = 0; problem.bounds[cut.index].limit != cut.limit;)
            cut.index++;
        assert_row_is_gradient(&problem, cut, &random);
    }
    problem_free(&problem);
    planner_end(planner, false);
}

static void every_strategy_sets_out_from_a_moving_state(void **state)
{
    (void)state;
    const struct planned *planned =
        must_plan("ideal", "limits: {corridor: 0.1, wave: 5 mm}\n" SWEEP);
    for (size_t s = 0; strategy_at(s); s++) {
        struct planner *planner = planner_for(planned);
        const struct path path =
            path_line(planner_pose(planner).position, (struct vec3){0.3, 0.18, 0.14});
        const struct task task = moving_task(planner, &path);
        const struct trajectory *trajectory = &planner->segment.trajectory;
        assert_true(strategy_at(s)->generate(&task, &planner->segment));
        assert_string_equal(planner->segment.note, "");
        const struct joint_state soon = trajectory_at(trajectory, 1e-6);
        assert_near(soon.speed[0], -0.2, 1e-5);
        assert_near(soon.accel[1], 0.3, 2e-3);
        assert_below(joints_apart(trajectory_end(trajectory)->joints.angle, task.to), 1e-9);
        planner_end(planner, false);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(makes_the_standard_moves_between_goal_and_floor),
        cmocka_unit_test(beats_the_closed_forms_on_random_moves),
        cmocka_unit_test(rides_the_torque_curve_and_clears_the_table),
        cmocka_unit_test(leaves_a_gear_that_rattles_alone),
        cmocka_unit_test(lowers_the_wave_in_a_given_duration),
        cmocka_unit_test(starts_from_the_wave_that_was_left),
        cmocka_unit_test(goes_to_the_tip_of_a_hairpin),
        cmocka_unit_test(takes_a_residual_limit_above_the_wave_limit),
        cmocka_unit_test(says_when_it_falls_back),
        cmocka_unit_test(rows_are_the_gradients_of_the_limits),
        cmocka_unit_test(every_strategy_sets_out_from_a_moving_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
