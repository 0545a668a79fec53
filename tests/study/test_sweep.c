/* `sim` and `sweep` as a user runs them, and the two studies. */
#include <stdlib.h>

#include "support/check.h"
#include "support/shell.h"

#define GRID "spillrig sweep timed --vary strategy=level,tilt --vary cup.fill=50..62mm --trials 3"

static double of_variant(const json_t *summary, size_t variant, const char *kind,
                         const char *figure)
{
    return number_in(
        json_object_get(json_array_get(json_object_get(summary, "variants"), variant), kind),
        figure);
}

static void the_same_seed_gives_the_same_signals_and_another_does_not(void **state)
{
    (void)state;
    assert_int_equal(shell("cd $SCRATCH; for run in 1a 1b 2a; do spillrig sim timed --seed "
                           "${run%%?} --out $run.ulg && "
                           "spillrig export $run.ulg --csv $run.csv || exit 9; done; cmp 1a.csv "
                           "1b.csv && ! cmp 1a.csv 2a.csv")
                         .status,
                     0);
}

static void on_the_ideal_rig_tilt_leaves_a_tenth_of_the_wave_of_level(void **state)
{
    (void)state;
    json_t *summary =
        shell_json("spillrig sweep across --rig ideal --vary strategy=level,tilt --set "
                   "'steps=[{move: {to: [0.3, 0.18, 0.14], duration: 1.3}}]' --json");
    assert_below(of_variant(summary, 1, "mean", "peak_wave_mm"),
                 of_variant(summary, 0, "mean", "peak_wave_mm") / 10);
}

static void a_soft_arm_reports_the_duration_of_its_plan(void **state)
{
    (void)state;
    const char *profile =
        scratch_file("late.yaml", "start: [0.3, 0, 0.2]\nsteps: [{dwell: 1}, {move: {to: [0.3, "
                                  "0.1, 0.2], duration: 1}}, {dwell: 2}]\n");
    assert_near(number_in(shell_json("spillrig sim %s --json", profile), "duration_s"), 1, 0.011);
}

static void the_wave_hardly_changes_at_a_tenth_of_the_step(void **state)
{
    (void)state;
    json_t *summary =
        shell_json("spillrig sweep timed --vary sim.step=1.25ms,0.125ms --trials 12 --json");
    assert_near(of_variant(summary, 0, "mean", "peak_wave_mm") /
                    of_variant(summary, 1, "mean", "peak_wave_mm"),
                1, 0.05);
}

static void results_depend_on_neither_jobs_nor_shards(void **state)
{
    (void)state;
    assert_int_equal(shell("cd $SCRATCH; " GRID " --jobs 1 --csv one.csv && " GRID
                           " --jobs 3 --csv three.csv && cmp one.csv three.csv")
                         .status,
                     0);
    assert_int_equal(shell("seq 4 | parallel --will-cite " GRID " --shard {}/4").status, 0);
    json_t *merged = shell_json(GRID " --csv $SCRATCH/merged.csv --json");
    assert_int_equal(number_in(merged, "resumed"), 6);
    assert_int_equal(shell("cd $SCRATCH; cmp one.csv merged.csv && ! ls trials/*.jsonl").status, 0);
}

/* A BLAS that is unsafe between threads changes most of these plans. */
static void optimal_plans_made_at_once_are_those_made_alone(void **state)
{
    (void)state;
    assert_int_equal(
        shell("cd $SCRATCH; for jobs in 1 3; do spillrig sweep across --rig ideal --set "
              "strategy=optimal --set steps.1.move.to=0.3,-0.1,0.14 --vary cup.fill=30..60mm "
              "--trials 3 --jobs $jobs --csv $jobs.csv || exit 9; done; cmp 1.csv 3.csv")
            .status,
        0);
}

static void an_interrupted_sweep_resumes_but_never_from_other_settings(void **state)
{
    (void)state;
    assert_int_equal(number_in(shell_json(GRID " --shard 0/2 --json"), "trials"), 3);
    assert_int_equal(shell("truncate -s -40 $SCRATCH/trials/*.jsonl").status, 0);
    assert_int_equal(number_in(shell_json(GRID " --set pid.kp=0.11 --json"), "resumed"), 0);
    json_t *resumed = shell_json(GRID " --json");
    assert_int_equal(number_in(resumed, "resumed"), 2);
    assert_int_equal(number_in(resumed, "trials"), 6);
}

static void the_printed_command_gives_the_worst_case_again(void **state)
{
    (void)state;
    json_t *worst = json_object_get(shell_json(GRID " --vary \"name=it's,b c\" --json"), "worst");
    assert_near(number_in(shell_json("%s --json", text_in(worst, "command")), "peak_wave_mm"),
                number_in(worst, "peak_wave_mm"), 0);
}

static void a_failure_shows_in_the_status_the_rate_and_the_reports(void **state)
{
    (void)state;
    struct ran ran =
        shell("cd $SCRATCH; spillrig sweep timed --rig ideal --set strategy=level --vary "
              "cup.height=61mm,80mm --vary name=+cmd --junit j.xml --csv c.csv");
    assert_int_equal(ran.status, 1);
    assert_contains(ran.out, "SIMULATED");
    assert_contains(ran.out, "Passed: 50.0 % (95 % interval 9.5 to 90.5 %)");
    assert_contains(shell("cat $SCRATCH/j.xml").out, "tests=\"2\" failures=\"1\"");
    assert_contains(shell("cat $SCRATCH/c.csv").out, ",61mm,'+cmd,sim,fail,");
}

static void equal_time_slows_every_variant_to_the_slowest(void **state)
{
    (void)state;
    const char *sweep =
        "spillrig sweep across --rig ideal --vary strategy=tilt,level --set "
        "'steps=[move: [0.3, 0, 0.14], repeat: {times: 2, steps: [move: [0.3, 0.1, 0.14], "
        "move: [0.3, 0, 0.14]]}]'";
    assert_contains(shell("%s", sweep).out, "--equal-time");
    json_t *equal = shell_json("%s --equal-time --json", sweep);
    assert_near(of_variant(equal, 0, "mean", "duration_s"),
                of_variant(equal, 1, "mean", "duration_s"), 0);
    const double slowest = of_variant(shell_json("%s --json", sweep), 1, "mean", "duration_s");
    assert_between(of_variant(equal, 1, "mean", "duration_s"), slowest, 1.05 * slowest);
}

/* A pipe can be read only once. */
static void a_sweep_reads_its_settings_once(void **state)
{
    (void)state;
    json_t *summary =
        shell_json("echo 'name: piped' | spillrig sweep timed --rig ideal --with /dev/stdin "
                   "--vary cup.fill=50..60mm --trials 3 --logs --dir $SCRATCH/once --json");
    assert_int_equal(number_in(summary, "passed"), 3);
    assert_string_equal(shell("ls $SCRATCH/once | grep -c piped").out, "3\n");
}

static void bad_input_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--vary cup.fil=1mm,2mm", "Did you mean \"fill\""},
        {"--vary strategy", "write a list"},
        {"--vary cup.fill=70mm..40mm", "rising range"},
        {"--vary cup.fill=4cm..70mm", "one unit"},
        {"--vary strategy=level,", "write a list"},
        {"--shard 3/2", "from 0 to 2"},
        {"--vary pid.kp=1 --vary pid.kp=2", "varied twice"},
        {"--vary 'start=[2,0,0],[3,0,0]'", "reach"},
        {"--trials 1000000 --vary pid.kp=0,1", "above the limit"},
        {"--set expect.peak_wave.max=3", "3 mm"},
        {"--trials 1 >/dev/full", "standard output"},
        {"--csv $(cp profiles/timed.yaml $SCRATCH; echo $SCRATCH/timed.yaml)",
         "nothing overwrites"},
        {"--csv /nonexistent/a.csv", "/nonexistent"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran = shell("spillrig sweep timed %s", cases[i][0]);
        assert_int_equal(ran.status, STATUS_BAD_INPUT);
        assert_contains(ran.err, cases[i][1]);
    }
}

/* Runs the command in a study's own heading. */
static json_t *study(const char *name)
{
    json_t *summary = shell_json("command=$(sed -n 's/^#   //p' profiles/%s.yaml); cd $SCRATCH; rm "
                                 "-rf trials; $command --json",
                                 name);
    assert_int_equal(shell("test -s $SCRATCH/%s.html", name).status, 0);
    assert_int_equal(number_in(summary, "passed"), number_in(summary, "trials"));
    return summary;
}

static double largest_difference(const char *signal)
{
    struct ran ran = shell("cd $SCRATCH; for log in trials/*.ulg; do spillrig export $log "
                           "--signals %s --csv - | tail -n +2 | "
                           "awk -F, '{print $NF}' >$log.txt; done; paste trials/*.txt | awk 'NF == "
                           "3 { rows++; for (i = 2; i <= 3; i++) "
                           "if (($i - $1)^2 > most) most = ($i - $1)^2 } END { print (rows > 400 ? "
                           "sqrt(most) : 1e9) }'",
                           signal);
    return strtod(ran.out, NULL);
}

static void three_rods_follow_one_pattern_and_none_spills(void **state)
{
    (void)state;
    json_t *summary = study("rods");
    assert_int_equal(number_in(summary, "trials"), 3);
    assert_below(largest_difference("tilt_deg"),
                 of_variant(summary, 1, "mean", "max_tilt_deg") / 4);
    assert_below(largest_difference("distance_mm"), 360.0 / 20);
}

static void the_pid_keeps_the_cup_upright_through_a_turn(void **state)
{
    (void)state;
    json_t *summary = study("turn");
    assert_below(of_variant(summary, 1, "mean", "rms_tilt_error_deg"),
                 of_variant(summary, 0, "mean", "rms_tilt_error_deg") / 2);
}

static void equal_time_suits_every_kind_of_step(void **state)
{
    (void)state;
    const char *profile =
        scratch_file("kinds.yaml", "start: [0.3, 0, 0.2]\nspeed: 80%\nsteps:\n"
                                   "  - follow: {targets: [{t: 0, at: [0.3, 0.02, 0.2]}]}\n"
                                   "  - go: {to: [0.3, -0.1, 0.2]}\n"
                                   "  - step: {axis: y, amplitude: 20 mm, hold: 0.5}\n");
    const char *sweep = "spillrig sweep --rig ideal --vary strategy=level,tilt --json";
    const double slowest = of_variant(shell_json("%s %s", sweep, profile), 0, "mean", "duration_s");
    json_t *equal = shell_json("%s %s --equal-time", sweep, profile);
    const double both = of_variant(equal, 0, "mean", "duration_s");
    assert_near(of_variant(equal, 1, "mean", "duration_s"), both, 0);
    assert_between(both, slowest, 1.1 * slowest); /* each step has its own slowest variant */
    assert_contains(
        shell("spillrig sweep fetch --rig ideal --vary strategy=level,tilt --equal-time").out,
        "Passed: 100.0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_time_suits_every_kind_of_step),
        cmocka_unit_test(the_same_seed_gives_the_same_signals_and_another_does_not),
        cmocka_unit_test(on_the_ideal_rig_tilt_leaves_a_tenth_of_the_wave_of_level),
        cmocka_unit_test(a_soft_arm_reports_the_duration_of_its_plan),
        cmocka_unit_test(the_wave_hardly_changes_at_a_tenth_of_the_step),
        cmocka_unit_test(results_depend_on_neither_jobs_nor_shards),
        cmocka_unit_test(optimal_plans_made_at_once_are_those_made_alone),
        cmocka_unit_test(an_interrupted_sweep_resumes_but_never_from_other_settings),
        cmocka_unit_test(the_printed_command_gives_the_worst_case_again),
        cmocka_unit_test(a_failure_shows_in_the_status_the_rate_and_the_reports),
        cmocka_unit_test(equal_time_slows_every_variant_to_the_slowest),
        cmocka_unit_test(a_sweep_reads_its_settings_once),
        cmocka_unit_test(bad_input_is_refused_with_its_cause),
        cmocka_unit_test(three_rods_follow_one_pattern_and_none_spills),
        cmocka_unit_test(the_pid_keeps_the_cup_upright_through_a_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
