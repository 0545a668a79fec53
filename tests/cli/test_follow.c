/* The step and the command, as a user runs them. */
#include <signal.h>

#include "support/check.h"
#include "support/live_daemon.h"

#define PLAN "cd $SCRATCH && spillrig plan follow.yaml --rig ideal"

static void write_targets(const char *rows)
{
    scratch_file("follow.yaml", "steps:\n  - follow: {file: targets.csv}\n");
    scratch_file("targets.csv", rows);
}

static void a_row_is_not_known_before_its_time(void **state)
{
    (void)state;
    write_targets("t,x,y,z\n0,0.33,0,0.2\n0.1,nan,,0.2\n0.2,0.33,0.01,0.2\n");
    assert_int_equal(shell(PLAN " --poses poses.csv").status, 0);
    const struct ran ran = shell(
        "awk -F, '$1 == 0.2 { before = $3 } { y = $3 } END { printf \"{\\\"before\\\": %%.9f, "
        "\\\"last\\\": %%.9f}\", before, y }' $SCRATCH/poses.csv");
    json_t *y = json_loads(ran.out, 0, NULL);
    assert_near(number_in(y, "before"), 0, 1e-6);
    assert_near(number_in(y, "last"), 0.01, 1e-4);
    json_decref(y);
}

static void bad_targets_get_place_cause_and_remedy(void **state)
{
    (void)state;
    write_targets("t,x,y,z\n1,0.33,0,0.2\n0.5,0.33,0,0.2\n");
    assert_contains(shell(PLAN).err, "targets.csv:3: t goes back");
    write_targets("t,x,y,z\n0,330,0,200\n");
    assert_contains(shell(PLAN).err, "in metres");
}

static void lines_of_input_make_one_trial(void **state)
{
    (void)state;
    start_daemon("exec spillrigd --rig ideal --plant sim --set rate=100");
    assert_contains(shell("echo 0.3 0 | spillrig follow").err, "line 1 of the input is no target");
    json_t *trial =
        shell_json("printf 'x,y,z\\r\\nnan nan nan\\n0.34,0.01,0.24' | spillrig follow --json");
    assert_string_equal(text_in(trial, "verdict"), "pass");
    assert_between(number_in(trial, "follow_lag_ms"), 50, 500);
    const json_t *at = json_object_get(shell_json("spillrig status --json"), "position");
    assert_near(json_number_value(json_array_get(at, 1)), 0.01, 1e-4);
}

static void the_cup_follows_a_leader_until_that_is_lost(void **state)
{
    (void)state;
    scratch_file("hand.csv", "t,x,y,z\n0,0.34,0.02,0.24\n");
    const pid_t emulator =
        background("cd $SCRATCH; exec spillrig-emulate --dir v --leader hand.csv >/dev/null");
    start_daemon("exec spillrigd --rig ideal --plant sim --set rate=100");
    eventually("test -e $SCRATCH/v/rig.yaml");
    const pid_t follow =
        background("cd $SCRATCH; exec spillrig follow --leader v/leader --json >out 2>err");
    eventually("spillrig status | grep 'start: .0.3[34].*, 0.0\\(19\\|20\\)'");
    shell("spillrig-emulate --dir $SCRATCH/v --provoke 'leader unplug'");
    assert_int_equal(await_exit(follow), 3);
    assert_contains(shell("cat $SCRATCH/out").out, "\"verdict\": \"pass\"");
    assert_contains(shell("cat $SCRATCH/err").out, "stopped answering");
    kill(emulator, SIGTERM);
    await_exit(emulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_is_not_known_before_its_time),
        cmocka_unit_test(bad_targets_get_place_cause_and_remedy),
        cmocka_unit_test_teardown(lines_of_input_make_one_trial, end_daemon),
        cmocka_unit_test_teardown(the_cup_follows_a_leader_until_that_is_lost, end_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
