#include "model/inverse.h"
#include "plan/check.h"
#include "plan/optimal/limits.h"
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
    const struct planned *planned = must_plan(
        "so101", OPTIMAL "start: [0.35, -0.1, 0.067]\nsteps: [{move: [0.35, 0.1, 0.067]}]");
    assert_between(optimised(planned).usage.of[LIMIT_TABLE], 0.99, 1);
    planned = must_plan("so101", OPTIMAL "servos: {stall_torque: 1.6 N m}\n" SWEEP);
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
    double hardest = 0;
    trace_plan(
        must_plan("so101", OPTIMAL "start: [0.28, 0, 0.14]\nsteps: [{move: [0.44, 0, 0.14]}]"),
        note_pan, &hardest);
    assert_below(hardest, 0.15);
}

static void lowers_the_wave_in_a_given_duration(void **state)
{
    (void)state;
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
    const struct planned *planned =
        must_plan("ideal", OPTIMAL ACROSS "steps:\n"
                                          "- move: {to: [0.3, 0.18, 0.14], duration: 0.75}\n"
                                          "- move: {to: [0.3, 0, 0.14], duration: 1.2}");
    assert_above(optimised(planned).usage.of[LIMIT_RESIDUAL], 2);
    assert_below(judge_joints(planned).residual, optimised(planned).usage.residual / 2);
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
    const struct planned *planned = must_plan("ideal", OPTIMAL "limits: {residual: 4 mm}\n" SWEEP);
    assert_below(optimised(planned).usage.residual, planned->settings.profile.limits.wave);
}

static void says_when_it_falls_back(void **state)
{
    (void)state;
    const struct planned *planned = must_plan(
        "ideal", OPTIMAL ACROSS "steps: [{circle: {centre: [0.3, -0.17, 0.14], turns: 5}}]");
    assert_contains(plan_step(planned->plan, 0)->note, "fell back on");
    judge_all(planned);
}

static double excess_after(struct problem *problem, const struct bounds *limits,
                           const struct cut *cut, const double *step, double share)
{
    struct curve before = problem->curve;
    int count = curve_unknowns(&before);
    double row[MOST_SPANS * JOINTS] = {0};
    for (int i = 0; i < count; i++)
        problem->curve.points[FIXED_POINTS + i / JOINTS][i % JOINTS] += share * step[i];
    problem->curve.duration *= 1 + share * step[count + UNKNOWN_GOAL];
    optimal_problem_evaluate(problem);
    problem->curve = before;
    return optimal_cut_excess(limits, problem, cut, row);
}

/* Compares a row with central differences along a random step, against the sizes of its terms. */
static void assert_row_is_slope(struct problem *problem, const struct bounds *limits,
                                struct cut cut, struct random *random)
{
    double row[MOST_SPANS * JOINTS] = {0}, step[MOST_SPANS * JOINTS] = {0};
    double predicted = 0, size = 0;
    optimal_problem_evaluate(problem);
    optimal_cut_excess(limits, problem, &cut, row);
    for (int i = 0; i <= curve_unknowns(&problem->curve) + UNKNOWN_GOAL; i++) {
        step[i] = 1e-5 * random_normal(random);
        predicted += row[i] * step[i];
        size += square(row[i] * step[i]);
    }
    double change = excess_after(problem, limits, &cut, step, 0.5) -
                    excess_after(problem, limits, &cut, step, -0.5);
    assert_above(size, 1e-20);
    assert_near(predicted, change, 0.02 * sqrt(size));
}

static void rows_are_the_slopes_of_the_limits(void **state)
{
    (void)state;
    struct settings settings;
    struct error error;
    assert_succeeds(load_sweep(&settings, "ideal", &error), error);
    const struct profile *profile = &settings.profile;
    struct liquid_model model;
    struct path path = path_line(profile->start, profile->steps[0].to);
    struct task task = {
        &settings.rig, &profile->cup,
        &model,        profile->limits,
        .path = &path, .liquid = {liquid_at_rest(), liquid_at_rest(), liquid_at_rest()}};
    liquid_model_init(&model, &profile->cup);
    robot_solve(&settings.rig.robot, path.shape.from, VEC3_UP, 0, task.from);
    robot_solve(&settings.rig.robot, path.shape.to, VEC3_UP, 0, task.to);
    struct piece piece = {0};
    struct curve curve;
    struct problem problem;
    struct bounds limits;
    assert_true(tilt_strategy.plan(&task, &piece));
    curve_from_track(&curve, &piece.track, 20);
    curve.duration *= 0.8;
    optimal_problem_init(&problem, &task, &curve, 0.15);
    optimal_problem_evaluate(&problem);
    optimal_problem_linearise(&problem);
    optimal_limits_init(&limits, &problem);
    struct random random = random_seeded(1, 0);
    for (int i = 1; i < 30; i++) {
        const enum limit kinds[] = {LIMIT_WAVE, LIMIT_RESIDUAL, LIMIT_CORRIDOR};
        struct cut cut = {kinds[i % 3], 4 * i, i / 3 % PITCHES, i, {0.6, 0, 0.8}};
        assert_row_is_slope(&problem, &limits, cut, &random);
    }
    optimal_limits_free(&limits);
    optimal_problem_free(&problem);
    trajectory_free(&piece.track);
    settings_free(&settings);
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
        cmocka_unit_test(rows_are_the_slopes_of_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
