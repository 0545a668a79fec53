/* The daemon as a process: how it starts, how it ends, and what that leaves. */
#include <signal.h>

#include "support/check.h"
#include "support/live_daemon.h"

#define IDEAL "exec spillrigd --rig ideal --set rate=200 >$SCRATCH/daemon.out"

static pid_t begin_long_trial(void)
{
    scratch_file("long.yaml", LONG_TRIAL);
    pid_t client = background("exec spillrig run $SCRATCH/long.yaml >/dev/null 2>&1");
    await_mid_trial();
    return client;
}

/* A dead halt of this trial would raise several millimetres. */
static void assert_braked(void)
{
    eventually("spillrig show last --json | grep '\"residual_wave_mm\": [0-9]' && ! spillrig "
               "status --json | grep '\"job\": \"run'");
    json_t *trial = shell_json("spillrig show last --json");
    assert_string_equal(text_in(trial, "verdict"), "aborted");
    assert_below(number_in(trial, "peak_wave_mm"), 3); /* the trial's own shaking raises 2.8 */
    assert_below(number_in(trial, "residual_wave_mm"), 2);
    assert_below(number_in(trial, "duration_s"), 30);
    assert_true(
        json_is_true(json_object_get(shell_json("spillrig replay last --json"), "identical")));
}

static void with_no_hardware_it_simulates_says_so_and_replays(void **state)
{
    (void)state;
    start_daemon("exec spillrigd --set arm.port=$SCRATCH/none --set imu.port=$SCRATCH/none2 "
                 ">$SCRATCH/daemon.out");
    assert_contains(shell("cat $SCRATCH/daemon.out").out, "SIMULATED");
    assert_contains(shell("spillrig status").out, "SIMULATED");
    assert_string_equal(shell("stat -c %%a $SPILLRIG_SOCKET").out, "600\n");
    json_t *trial = shell_json("spillrig run %s --speed 50%% --junit $SCRATCH/j.xml --json",
                               scratch_file("short.yaml", SHORT_TRIAL));
    assert_string_equal(text_in(trial, "verdict"), "pass");
    assert_string_equal(text_in(trial, "plant"), "sim");
    assert_contains(shell("cat $SCRATCH/j.xml").out, "tests=\"1\" failures=\"0\"");
    assert_true(json_is_true(json_object_get(
        shell_json("spillrig replay %s --json", text_in(trial, "log")), "identical")));

    struct ran second = shell("spillrigd --plant sim");
    assert_int_equal(second.status, STATUS_RIG_FAULT);
    assert_contains(second.err, "already running");
    assert_int_equal(signal_daemon(SIGTERM), 0);
    assert_int_equal(shell("test -e $SPILLRIG_SOCKET").status, 1);
    assert_int_equal(shell("spillrig status").status, STATUS_RIG_FAULT);
}

static void ctrl_c_a_lost_client_and_sigterm_all_brake(void **state)
{
    (void)state;
    start_daemon(IDEAL);
    pid_t client = begin_long_trial();
    kill(client, SIGINT);
    assert_int_equal(await_exit(client), STATUS_RIG_FAULT);
    assert_braked();

    client = begin_long_trial();
    kill(client, SIGKILL);
    await_exit(client);
    assert_braked();

    client = begin_long_trial();
    assert_int_equal(signal_daemon(SIGTERM), 0);
    assert_int_equal(await_exit(client), STATUS_RIG_FAULT);
    assert_braked();
}

static void after_kill_9_the_log_opens_and_the_stale_socket_is_no_obstacle(void **state)
{
    (void)state;
    start_daemon(IDEAL);
    pid_t client = begin_long_trial();
    eventually("spillrig status --json | grep '\"time_s\": [2-9]'");
    signal_daemon(SIGKILL);
    assert_int_equal(await_exit(client), STATUS_RIG_FAULT);
    json_t *trial = shell_json("spillrig show last --json");
    assert_string_equal(text_in(trial, "verdict"), "aborted");
    assert_above(number_in(trial, "duration_s"), 1);
    start_daemon(IDEAL);
}

static void a_disk_that_fills_ends_the_trial_safely_and_leaves_a_valid_log(void **state)
{
    (void)state;
    start_daemon("ulimit -f 500; " IDEAL);
    json_t *trial = shell_json("spillrig run %s --json", scratch_file("long.yaml", LONG_TRIAL));
    assert_string_equal(text_in(trial, "verdict"), "aborted");
    assert_string_equal(text_in(trial, "fault"), "log");
    assert_below(number_in(trial, "peak_wave_mm"), 2);
    assert_above(number_in(shell_json("spillrig show last --json"), "logged_s"), 0.5);
    assert_int_equal(shell("spillrig run $SCRATCH/long.yaml").status, STATUS_RIG_FAULT);
    assert_string_equal(text_in(shell_json("spillrig reset --json"), "state"), "holding");
}

static void a_log_that_cannot_be_made_refuses_the_trial(void **state)
{
    (void)state;
    start_daemon(IDEAL " --trials /dev/null/trials");
    json_t *before = json_object_get(shell_json("spillrig status --json"), "position");
    struct ran ran = shell("spillrig run across");
    assert_int_not_equal(ran.status, 0);
    assert_contains(ran.err, "/dev/null/trials");
    assert_true(
        json_equal(before, json_object_get(shell_json("spillrig status --json"), "position")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(with_no_hardware_it_simulates_says_so_and_replays, end_daemon),
        cmocka_unit_test_teardown(ctrl_c_a_lost_client_and_sigterm_all_brake, end_daemon),
        cmocka_unit_test_teardown(after_kill_9_the_log_opens_and_the_stale_socket_is_no_obstacle,
                                  end_daemon),
        cmocka_unit_test_teardown(a_disk_that_fills_ends_the_trial_safely_and_leaves_a_valid_log,
                                  end_daemon),
        cmocka_unit_test_teardown(a_log_that_cannot_be_made_refuses_the_trial, end_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
