/* Jogs and stops near an obstacle, judged by where the arm truly is. */
#include <stdlib.h>

#include "base/clock.h"
#include "support/check.h"
#include "support/loading.h"
#include "support/wire_rig.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

struct approach {
    double stop_at;  /* s */
    struct vec3 jog; /* at every tick, once the steps are over, m */
    int jogs;
    double gap; /* the least since the stop or the first jog, m */
};

static void watch(void *context, struct runner *runner, const struct record *record)
{
    struct approach *approach = context;
    if (record->phase == PHASE_MOTION && record->time >= approach->stop_at)
        runner_command(runner, &(struct command){.kind = COMMAND_STOP});
    if (record->phase == PHASE_SETTLE && approach->jogs-- > 0)
        runner_command(runner, &(struct command){COMMAND_JOG, .jog = approach->jog});
    if (record->stopped || record->phase == PHASE_SETTLE)
        approach->gap =
            lesser(approach->gap, hazard_gap(&runner->control.setup.rig, record->truth.angle));
}

static double least_gap(const struct settings *settings, const struct plan *plan, uint64_t seed,
                        struct approach approach)
{
    struct error error;
    struct outcome outcome;
    approach.gap = INFINITY;
    const struct simulation simulation = {settings, plan, seed, .watch = watch,
                                          .context = &approach};
    assert_succeeds(simulate(&simulation, &outcome, &error), error);
    assert_false(outcome.spilled);
    return approach.gap;
}

/* From these moments, the stop ends as near to the box as it may. */
static void the_brake_keeps_clear_of_a_box(void **state)
{
    (void)state;
    struct error error;
    const struct settings *settings = must_load("ideal", "over", "strategy=optimal", NULL);
    struct plan *plan = prepare_plan(settings, NULL, &error);
    assert_succeeds(plan, error);
    for (int i = 3; i <= 6; i++)
        assert_between(least_gap(settings, plan, 1, (struct approach){.stop_at = 0.03 * i}), 0.005,
                       0.01);
    free(plan);
}

static void a_soft_arm_that_is_jogged_into_a_corner_touches_nothing(void **state)
{
    (void)state;
    struct error error;
    const struct settings *settings = must_load("so101", "over", "steps=[dwell: 0.1]", NULL);
    struct plan *plan = prepare_plan(settings, NULL, &error);
    assert_succeeds(plan, error);
    const struct approach held_key = {INFINITY, {0, 0.001, -0.001}, .jogs = 300};
    for (uint64_t seed = 4; seed <= 6; seed++)
        assert_between(least_gap(settings, plan, seed, held_key), 0, 0.015);
    free(plan);
}

static void a_held_key_stops_at_a_wall_on_the_wire_and_names_it(void **state)
{
    (void)state;
    const char *wall = "obstacles=[box: {centre: [0.3, 0.15, 0.2], size: [0.3, 0.04, 0.4]}]";
    struct wire_rig *rig =
        wire_rig_start(&(struct settings_sources){"so101", .set = {wall}, .set_count = 1}, 0, 1);
    wire_rig_do(rig, "enable");
    double gap = INFINITY, angle[MAX_JOINTS] = {0};
    for (int press = 0; press < 60; press++) {
        json_decref(wire_rig_ask(rig, "{\"command\": \"jog\", \"by\": [0, 0.005, 0]}"));
        clock_sleep_until(clock_now() + 1 / 30.0);
        virtual_rig_truth(rig->emulated, angle);
        gap = lesser(gap, hazard_gap(&rig->emulated->settings.rig, angle));
    }
    assert_contains(rig->error.text, "obstacle 1");
    assert_between(gap, 0, 0.02);
    assert_below(provoke(rig->emulated, "wave"), 10);
    wire_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_brake_keeps_clear_of_a_box),
        cmocka_unit_test(a_soft_arm_that_is_jogged_into_a_corner_touches_nothing),
        cmocka_unit_test(a_held_key_stops_at_a_wall_on_the_wire_and_names_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
