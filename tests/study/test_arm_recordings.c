/* validate and identify --from, on recordings of a real arm and on made ones. */
#include <stdio.h>

#include "support/check.h"
#include "support/loading.h"
#include "support/shell.h"

#define AS_RECORDED " --set arm.gain=16 --set servos.voltage=12V"
/* These four had no part in the fit. */
#define HELD_OUT "spillrig validate %s/{*perturbation*,*inertia*,*rotation*,*step_resp*} --json%s"
#define SCORE "cd $SCRATCH && spillrig validate arm.csv --json --set arm.gain=16 %s"

static void the_plant_tells_a_real_so101(void **state)
{
    (void)state;
    const char *folder = outside_data("servo");
    assert_below(
        number_in(shell_json("spillrig validate %s/*.csv --json" AS_RECORDED, folder), "rms_deg"),
        0.22);
    double unseen = number_in(shell_json(HELD_OUT, folder, AS_RECORDED), "rms_deg");
    assert_below(unseen, 0.22);
    assert_above(number_in(shell_json(HELD_OUT, folder, ""), "rms_deg"), unseen * 1.2);
}

/* Goals that sweep each joint about the ready pose, in episodes of 8 s at 30 Hz. */
static void write_goals(const char *name, int episodes)
{
    const struct rig *rig = &must_load("so101", NULL, NULL)->rig;
    FILE *out = fopen(scratch_path(name), "w");
    fputs("t,goal_1,goal_2,goal_3,goal_4,goal_5,angle_1,angle_2,angle_3,angle_4,angle_5\n", out);
    for (int row = 0; row < episodes * 240; row++) {
        double time = row % 240 / 30.0;
        fprintf(out, "%.4f", time);
        for (int i = 0; i < 10; i++)
            fprintf(out, ",%.5f",
                    rig->ready[i % 5] + 0.3 * sin((1 + 0.13 * (i % 5)) * time * (1 + time / 3)));
        fputc('\n', out);
    }
    fclose(out);
}

/* The same with the angles of an arm whose servos are as `set` says. */
static void record(const char *set)
{
    write_goals("goals.csv", 1);
    assert_int_equal(
        shell("cd $SCRATCH && spillrig validate goals.csv --csv angles.csv %s && "
              "paste -d, <(cut -d, -f1-6 goals.csv) <(cut -d, -f2- angles.csv) >arm.csv",
              set)
            .status,
        0);
}

static void a_fit_finds_the_arm_and_follows_another_gain(void **state)
{
    (void)state;
    record("--set arm.gain=16 --set servos.stiffness=8 --set servos.damping=0.5");
    assert_above(number_in(shell_json(SCORE, ""), "rms_deg"), 0.5);
    shell_json("cd $SCRATCH && spillrig identify --from arm.csv --set arm.gain=16 --json");
    assert_below(number_in(shell_json(SCORE, "--with identified.yaml --chart c.html"), "rms_deg"),
                 0.1);
    assert_int_equal(shell("grep -q 'Recorded against simulated' $SCRATCH/c.html").status, 0);

    struct settings settings;
    struct error error;
    struct settings_sources sources = {.with = {scratch_path("identified.yaml")}, .with_count = 1};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    const struct servo *elbow = &settings.rig.robot.servos[2];
    assert_near(elbow->stiffness, 2 * 8, 1.5); /* at the rig's own gain of 32 */
    assert_near(elbow->damping / elbow->stiffness, 0.5 / 16, 0.002);
    settings_free(&settings);
}

static void a_file_that_is_no_recording_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"awk -F, -v OFS=, 'NR > 1 { $6 *= 57.3 } 1'", "Save the angles in rad"},
        {"awk -F, -v OFS=, 'NR == 90 { $1 = 1 } 1'", "It must rise"},
        {"head -20", "too few rows"},
        {"cut -d, -f1-10", "angle_5"}};
    write_goals("goals.csv", 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran =
            shell("cd $SCRATCH && %s goals.csv >bad.csv && spillrig validate bad.csv", cases[i][0]);
        assert_int_equal(ran.status, STATUS_BAD_INPUT);
        assert_contains(ran.err, cases[i][1]);
    }
    assert_contains(shell("spillrig validate $SCRATCH/goals.csv --rig ideal").err, "no servos");
}

/* The long runs of learn are in test_soft_arm_release.c; this one is for the sanitizers. */
static void a_short_lesson_ends_with_a_file_that_runs(void **state)
{
    (void)state;
#define HOP                                                                                        \
    "across --set 'steps=[{move: {to: [0.30, -0.14, 0.14], duration: 0.8 s}}]' --set "             \
    "safety.arms=1"
    json_t *learned =
        shell_json("spillrig learn " HOP " --plant sim --runs 3 --out $SCRATCH/hop.yaml --json");
    assert_int_equal(json_array_size(json_object_get(learned, "runs")), 3);
    assert_int_equal(shell("spillrig sim " HOP " --with $SCRATCH/hop.yaml").status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plant_tells_a_real_so101),
        cmocka_unit_test(a_fit_finds_the_arm_and_follows_another_gain),
        cmocka_unit_test(a_file_that_is_no_recording_is_refused),
        cmocka_unit_test(a_short_lesson_ends_with_a_file_that_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
