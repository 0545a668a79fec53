/* spillrig plan, and the example profiles, as a user runs them. */
#include <stdlib.h>
#include <string.h>

#include "plan/strategy.h"
#include "settings/csv.h"
#include "support/check.h"
#include "support/planning.h"

static void the_csv_runs_from_first_motion_to_last_at_1_khz(void **state)
{
    (void)state;
    const char *profile =
        scratch_file("p.yaml", ACROSS "steps: [dwell: 0.3337, move: [0.3, 0.18, 0.14], dwell: 2]");
    json_t *result =
        shell_json("spillrig plan %s --rig ideal --json --csv $SCRATCH/p.csv", profile);
    assert_contains(shell("head -1 $SCRATCH/p.csv").out, "t,q1,q2,q3,q4,q5\n");
    static const struct csv_column columns[] = {{.name = "t"}, {.name = "q5"}};
    struct error error;
    size_t rows = 0;
    double(*cells)[2] = (void *)csv_load(
        &(struct csv_request){scratch_path("p.csv"), columns, 2, 9999}, &rows, &error);
    assert_succeeds(cells, error);
    assert_near(cells[rows - 1][0], number_in(result, "duration_s"), 1e-9);
    assert_near(cells[rows - 1][0], (double)(rows - 1) / 1000, 1e-9);
    double jerk = 0;
    for (size_t i = 3; i < rows; i++)
        jerk = fmax(
            jerk,
            fabs(cells[i][1] - 3 * cells[i - 1][1] + 3 * cells[i - 2][1] - cells[i - 3][1]) * 1e9);
    assert_between(jerk, 50, 1000);
    assert_true(cells[1][1] != cells[0][1] && cells[rows - 2][1] != cells[rows - 1][1]);
    free(cells);
    assert_int_equal(
        shell("spillrig plan %s --rig ideal --csv - | cmp - $SCRATCH/p.csv", profile).status, 0);
    assert_int_equal(shell("spillrig plan across --rig ideal --csv /dev/full").status,
                     STATUS_BAD_INPUT);
}

static void it_tells_what_binds_what_waits_and_what_would_spill(void **state)
{
    (void)state;
    only_in_release();
    assert_contains(shell("spillrig plan across --rig ideal --set strategy=tilt").out,
                    "shoulder_pan speed");
    assert_contains(shell("spillrig plan resonance --rig ideal").out, "Step 2 first waits");
    assert_contains(shell("spillrig plan resonance --rig ideal --set cup.height=65mm").out,
                    "WOULD SPILL");
    struct ran ran = shell("spillrig plan across --set strategy=level --set limits.wave=30mm --set "
                           "limits.spill_risk=0.4");
    assert_contains(ran.out, "Step 1 is slowed to");
    assert_contains(ran.out, "On this arm  expect");
}

static void all_compares_every_strategy(void **state)
{
    (void)state;
    json_t *rows =
        json_object_get(shell_json("spillrig plan across --rig ideal --all --json"), "strategies");
    assert_null(strategy_at(json_array_size(rows)));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        assert_string_equal(text_in(json_array_get(rows, i), "strategy"), strategy_at(i)->name);
        assert_below(number_in(json_array_get(rows, i), "peak_wave_mm"), 2);
    }
    assert_int_equal(shell("spillrig plan across --all --set start=[1,1,1]").status,
                     STATUS_BAD_INPUT);
}

static void the_examples_plan_on_every_rig(void **state)
{
    (void)state;
    only_in_release();
    static const char *const rigs[] = {"so101", "ideal", "wx250", "modbus-arm"};
    static const char *const examples[] = {"across", "first-water", "resonance", "shelf",
                                           "sweep",  "tour",        "wrist"};
    for (size_t r = 0; r < COUNT_OF(rigs); r++)
        for (size_t e = 0; e < COUNT_OF(examples); e++)
            assert_above(plan_duration(must_plan(rigs[r], "base: %s", examples[e])->plan), 1);
    for (size_t i = 0; strategy_at(i); i++)
        must_plan("so101", "base: sweep\nstrategy: %s", strategy_at(i)->name);
    assert_near(
        payload_liquid_mass(&must_plan("so101", "base: first-water")->settings.profile.payload),
        0.050, 0.0002);
}

static void on_the_soft_arm_the_pendulum_leaves_less_wave_than_level(void **state)
{
    (void)state;
    only_in_release();
    double ratio = 1;
    for (int seed = 1; seed <= 4; seed++) {
        static const char command[] = "spillrig sim across --json --seed %d --set strategy=%s "
                                      "--set steps.1.move.duration=1.8";
        ratio *= number_in(shell_json(command, seed, "pendulum"), "peak_wave_mm") /
                 number_in(shell_json(command, seed, "level"), "peak_wave_mm");
    }
    assert_below(pow(ratio, 0.25), 0.9);
}

static void every_file_written_is_checked_alike(void **state)
{
    (void)state;
    assert_contains(shell("spillrig plan across --poses - --json").err, "--json takes standard");
    assert_contains(shell("spillrig report --out - --json").err, "--json takes standard");
    const char *input = scratch_file("arm.csv", "t\n");
    assert_contains(shell("spillrig validate %s --chart %s", input, input).err, "is an input");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_written_is_checked_alike),
        cmocka_unit_test(the_csv_runs_from_first_motion_to_last_at_1_khz),
        cmocka_unit_test(it_tells_what_binds_what_waits_and_what_would_spill),
        cmocka_unit_test(all_compares_every_strategy),
        cmocka_unit_test(the_examples_plan_on_every_rig),
        cmocka_unit_test(on_the_soft_arm_the_pendulum_leaves_less_wave_than_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
