/* Picking up and setting down, in simulation and through the wire path. */
#include <stdlib.h>
#include <string.h>

#include "settings/teach.h"
#include "support/check.h"
#include "support/loading.h"
#include "support/shell.h"
#include "support/wire_rig.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

#define QUICK "limits.spill_risk=none", "strategy=level"
#define CARRIED "holding=true", "start=0.32,0.15,0.1", "steps=[place: desk]"
#define FILL 0.06 /* of the default cup, m */

struct result {
    struct outcome outcome;
    struct vec3 let_go; /* where the cup last was in the jaws, m */
    bool loaded;
};

static void watch(void *context, struct runner *runner, const struct record *record)
{
    (void)runner;
    struct result *result = context;
    if (record->sensors.grip == GRIP_HOLDING)
        result->let_go = record->truth.position;
    result->loaded = record->control.loaded;
}

static struct result run_on(const struct settings *settings, uint64_t seed)
{
    struct error error;
    struct result result = {0};
    struct plan *plan = prepare_plan(settings, NULL, &error);
    assert_succeeds(plan, error);
    const struct simulation simulation = {settings, plan, seed, .watch = watch, .context = &result};
    assert_succeeds(simulate(&simulation, &result.outcome, &error), error);
    free(plan);
    return result;
}

static struct result run(const struct settings *settings)
{
    return run_on(settings, 1);
}

static void assert_fails(const struct settings *settings, const char *cause)
{
    const struct result result = run(settings);
    assert_int_equal(result.outcome.verdict, VERDICT_FAIL);
    assert_contains(result.outcome.reason, cause);
}

static void assert_refused(const struct settings *settings, const char *cause)
{
    struct error error;
    assert_null(prepare_plan(settings, NULL, &error));
    assert_contains(error.text, cause);
}

static void the_cup_ends_at_the_desk(void **state)
{
    (void)state;
    const struct result result = run(must_load("ideal", "fetch", "sim.table_error=0", NULL));
    assert_string_equal(result.outcome.reason, "");
    assert_vec3_near(result.let_go, ((struct vec3){0.32, 0.15, FILL}), 0.0035);
    assert_false(result.loaded || result.outcome.dry);
}

static void it_is_set_down_on_a_table_5_mm_out(void **state)
{
    (void)state;
    static const char *const rigs[] = {"so101", "wx250", "ideal"};
    for (size_t i = 0; i < 2 * COUNT_OF(rigs); i++) {
        const char *error = i % 2 ? "sim.table_error=5mm" : "sim.table_error=-5mm";
        const struct result result =
            run(must_load(rigs[i / 2], "fetch", QUICK, CARRIED, error, NULL));
        assert_string_equal(result.outcome.reason, "");
        assert_between(result.let_go.z - FILL - (i % 2 ? 0.005 : -0.005), -0.0035, 0.001);
    }
}

/* On this arm the cup rises by 4 mm as the dip begins. */
static void a_rise_of_the_cup_is_not_taken_for_the_table(void **state)
{
    (void)state;
    const struct settings *settings = must_load("so101", "fetch", "limits.spill_risk=none", NULL);
    assert_string_equal(run_on(settings, 42).outcome.reason, "");
    assert_string_equal(run_on(settings, 58).outcome.reason, "");
}

static void with_no_table_a_soft_arm_keeps_the_cup_and_a_stiff_one_drops_it(void **state)
{
    (void)state;
    const char *gone = "sim.table_error=-50mm";
    const struct result kept = run(must_load("so101", "fetch", QUICK, CARRIED, gone, NULL));
    assert_int_equal(kept.outcome.fault, FAULT_NO_TABLE);
    assert_true(kept.loaded && kept.outcome.verdict == VERDICT_FAIL);
    assert_fails(must_load("ideal", "fetch", CARRIED, gone, NULL), "dropped");
}

static void each_mishap_fails_with_its_cause(void **state)
{
    (void)state;
    const char *pick = "steps=[pick: tap]";
    assert_fails(must_load("ideal", "fetch", pick, "sim.cup_error=0.15,-0.1", NULL), "grip missed");
    assert_fails(must_load("ideal", "fetch", pick, "sim.cup_error=-0.01,-0.025", NULL), "knocked");
    assert_fails(must_load("ideal", "fetch", "steps=[grip]", NULL), "grip missed");
    assert_fails(must_load("ideal", "across", "steps=[release]", NULL), "dropped");
}

static void steps_by_hand_and_a_cup_that_was_put_back(void **state)
{
    (void)state;
    const char *steps = "steps=[grip, move: [0.32, -0.15, 0.1], move: tap, release: {}]";
    struct result result = run(must_load("ideal", "fetch", "workspace.clearance=0", "start=tap",
                                         "sim.table_error=0", "workspace.table=-1mm", steps, NULL));
    assert_string_equal(result.outcome.reason, "");
    steps = "steps=[repeat: {times: 2, steps: [pick: tap, place: tap]}]";
    assert_string_equal(run(must_load("ideal", "fetch", steps, NULL)).outcome.reason, "");
}

static void what_cannot_work_is_refused_with_the_remedy(void **state)
{
    (void)state;
    assert_refused(must_load("ideal", "fetch", "holding=true", NULL), "holding: false");
    assert_refused(must_load("ideal", "fetch", "steps=[place: desk]", NULL), "hand is empty");
    assert_refused(must_load("ideal", "fetch", "places.tap=0.32,-0.15,0.1", NULL), "z of 0.060");
    assert_refused(must_load("ideal", "fetch", "grasp.opening=65mm", NULL), "60 mm wide");
    assert_refused(must_load("ideal", "fetch", "steps=[move: tap, pick: tap]", NULL), "the cup at");
    const char *low = "places={tap: [0.32, -0.15, 0.04], desk: [0.32, 0.15, 0.04]}";
    assert_refused(must_load("ideal", "fetch", "cup.fill=40mm", low, NULL), "level of 1.40");
    struct error error;
    struct plan *plan = prepare_plan(
        must_load("ideal", "fetch", "cup.fill=40mm", low, "grasp.level=1.4", NULL), NULL, &error);
    assert_succeeds(plan != NULL, error);
    free(plan);
}

static void the_emulator_has_one_cup_to_fetch(void **state)
{
    (void)state;
    const struct wire_trial trial = {.sources = {.rig = "wx250", .profile = "fetch"}};
    struct wire_rig *rig = wire_rig_start(&trial.sources, 0, 1);
    wire_rig_do(rig, "enable");
    struct wire_outcome outcome = wire_rig_run(rig, &trial);
    assert_string_equal(outcome.reason, "");
    assert_between(outcome.true_wave, 0.0005, outcome.freeboard);

    outcome = wire_rig_run(rig, &trial);
    assert_string_equal(outcome.verdict, "fail");
    assert_string_equal(outcome.fault, "missed_grip");
    wire_rig_stop(rig);
}

static void taught_places_are_added_and_replaced(void **state)
{
    (void)state;
    struct error error;
    const char *file = scratch_file("places.yaml", "# mine\r\nplaces:\r\n  tap: [0.1, 0, 0]\r\n");
    char tap[NAME_SIZE] = "tap", unnamed[NAME_SIZE] = "", odd[NAME_SIZE] = "a: b";
    assert_succeeds(teach_place(file, unnamed, (struct vec3){0.3, 0.1, 0.2}, &error), error);
    assert_succeeds(teach_place(file, tap, (struct vec3){0.3, -0.1, 0.06}, &error), error);
    assert_false(teach_place(file, odd, VEC3_UP, &error));
    assert_string_equal(unnamed, "place1");
    const struct places *places = &must_load("ideal", file, NULL)->places;
    assert_int_equal(places->count, 2);
    assert_vec3_near(places->items[0].at, ((struct vec3){0.3, -0.1, 0.06}), 1e-9);
    assert_contains(shell("cat %s", file).out, "# mine");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cup_ends_at_the_desk),
        cmocka_unit_test(it_is_set_down_on_a_table_5_mm_out),
        cmocka_unit_test(a_rise_of_the_cup_is_not_taken_for_the_table),
        cmocka_unit_test(with_no_table_a_soft_arm_keeps_the_cup_and_a_stiff_one_drops_it),
        cmocka_unit_test(each_mishap_fails_with_its_cause),
        cmocka_unit_test(steps_by_hand_and_a_cup_that_was_put_back),
        cmocka_unit_test(what_cannot_work_is_refused_with_the_remedy),
        cmocka_unit_test(the_emulator_has_one_cup_to_fetch),
        cmocka_unit_test(taught_places_are_added_and_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
