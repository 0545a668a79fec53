/* A simulated trial tick by tick, goals from outside, and the ensemble. */
#include <stdlib.h>
#include <string.h>

#include "support/check.h"
#include "support/planning.h"
#include "trial/ensemble.h"

static struct simulation across(void)
{
    const struct planned *planned = must_plan("so101", ACROSS "steps: [move: [0.3, 0.18, 0.14]]");
    return (struct simulation){&planned->settings, planned->plan, .seed = 7};
}

static struct outcome outcome_of(const struct simulation *simulation)
{
    struct outcome outcome;
    struct error error;
    assert_succeeds(simulate(simulation, &outcome, &error), error);
    return outcome;
}

static void *begin_nothing(const struct outside_controller *self, const struct rig *rig,
                           bool real_time, struct error *error)
{
    (void)self, (void)rig, (void)real_time, (void)error;
    static int state;
    return &state;
}

static void end_nothing(void *state)
{
    (void)state;
}

static bool follow_reference(void *context, const struct record *record, double goals[MAX_JOINTS])
{
    (void)context;
    memcpy(goals, record->control.want.angle, sizeof record->control.want.angle);
    return true;
}

static void stepped_goals_and_a_controller_give_the_same_trial(void **state)
{
    (void)state;
    struct simulation simulation = across();
    const struct outcome own = outcome_of(&simulation);
    struct error error;
    struct sim_trial *trial = sim_trial_begin(&simulation, &error);
    assert_succeeds(trial, error);
    const struct record *tick = sim_trial_tick(trial);
    assert_true(tick->phase == PHASE_MOTION && tick->time == 0);
    for (struct joint_state want = tick->control.want; sim_trial_step(trial, want.angle);)
        want = tick->control.want;
    struct outcome stepped;
    sim_trial_finish(trial, &stepped);

    simulation.controller = &(struct outside_controller){
        .begin = begin_nothing, .tick = follow_reference, .end = end_nothing};
    assert_true(outcome_of(&simulation).figures.peak_wave == stepped.figures.peak_wave);
    assert_true(stepped.figures.peak_wave != own.figures.peak_wave);
}

static void check_goals(void *context, struct runner *runner, const struct record *record)
{
    (void)context;
    assert_int_equal(
        robot_outside_range(&runner->control.setup.rig.robot, record->goals.joints.angle), -1);
}

static struct {
    double by;      /* rad */
    double growing; /* rad/s */
} spoiler;

static bool spoil_goal(void *state, const struct record *record, double goals[MAX_JOINTS])
{
    (void)state;
    if (record->time > 0.6)
        goals[1] += spoiler.by + spoiler.growing * (record->time - 0.6);
    return true;
}

static struct outcome spoiled(double by, double growing)
{
    spoiler.by = by;
    spoiler.growing = growing;
    struct simulation simulation = across();
    simulation.watch = check_goals;
    simulation.controller = &(struct outside_controller){
        .begin = begin_nothing, .tick = spoil_goal, .end = end_nothing};
    return outcome_of(&simulation);
}

static void a_goal_that_is_no_number_out_of_range_or_too_fast_brakes_the_arm(void **state)
{
    (void)state;
    const double leaps[] = {NAN, INFINITY, 4, 20 * DEGREE};
    for (size_t i = 0; i < COUNT_OF(leaps); i++) {
        const struct outcome outcome = spoiled(leaps[i], 0);
        assert_int_equal(outcome.fault, FAULT_CONTROLLER);
        assert_between(outcome.fault_time, 0.6, 0.611);
        assert_false(outcome.spilled);
    }
    const struct outcome ramp = spoiled(0, -20); /* under 6 deg a tick, but nine times the limit */
    assert_int_equal(ramp.fault, FAULT_CONTROLLER);
    assert_between(ramp.fault_time, 0.6, 0.62);
}

static bool keep_wave(void *context, int member, const struct outcome *outcome,
                      const struct error *error)
{
    (void)error;
    ((double *)context)[member] = outcome->figures.peak_wave;
    return member != 3;
}

static void each_member_of_an_ensemble_is_the_trial_of_its_seed(void **state)
{
    (void)state;
    double waves[6];
    struct simulation simulation = across();
    const struct ensemble ensemble = {6, 3, simulation, .take = keep_wave, .context = waves};
    assert_int_equal(ensemble_run(&ensemble), 4);
    simulation.seed += 2;
    assert_true(waves[2] == outcome_of(&simulation).figures.peak_wave);
    assert_true(waves[2] != waves[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stepped_goals_and_a_controller_give_the_same_trial),
        cmocka_unit_test(a_goal_that_is_no_number_out_of_range_or_too_fast_brakes_the_arm),
        cmocka_unit_test(each_member_of_an_ensemble_is_the_trial_of_its_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
