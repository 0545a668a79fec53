/* Whole trials through the daemon, the drivers and the emulator, on the wall clock. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/check.h"
#include "support/virtual_rig.h"

struct live {
    struct virtual_rig *rig;
    pid_t daemon;
    pid_t first_day; /* it mostly waits, so it runs beside the other tests */
};

static pid_t spawn(const char *command, const char *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch_path(log),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t pid = 0;
    char *const arguments[] = {"sh", "-c", (char *)command, NULL};
    assert_int_equal(posix_spawnp(&pid, "sh", &actions, NULL, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

static int finish(pid_t *pid, int signal)
{
    int status = 0;
    if (*pid && kill(*pid, signal) == 0)
        waitpid(*pid, &status, 0);
    *pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void spawn_daemon(struct live *live)
{
    char command[PORT_SIZE];
    snprintf(command, sizeof command, "exec spillrigd --plant hardware --rig %s", live->rig->file);
    live->daemon = spawn(command, "daemon.log");
}

static bool state_is(const char *state)
{
    return strncmp(shell("spillrig status").out, state, strlen(state)) == 0;
}

static void await_state(const char *state)
{
    for (double until = clock_now() + 30; !state_is(state); clock_sleep_until(clock_now() + 0.05))
        if (clock_now() > until)
            fail_msg("not %s: %s", state, shell("spillrig status; cat $SCRATCH/daemon.log").out);
}

static struct live *start(void **state, const char *name)
{
    struct live *live = *state;
    live->rig = virtual_rig_start(name, 0, NULL);
    spawn_daemon(live);
    await_state("holding");
    return live;
}

static int stop(void **state)
{
    struct live *live = *state;
    finish(&live->daemon, SIGTERM);
    if (live->rig)
        virtual_rig_stop(live->rig);
    live->rig = NULL;
    return 0;
}

/* From the ready pose, so that there is no move to the start: 12 cm sideways and 2 cm up. */
static const char *write_profile(const struct live *live)
{
    const struct rig *rig = &live->rig->settings.rig;
    struct vec3 at = robot_cup_pose(&rig->robot, rig->ready).position;
    char text[256];
    snprintf(text, sizeof text,
             "strategy: tilt\nstart: [%f, %f, %f]\nsteps:\n"
             "  - move: {to: [%f, %f, %f], duration: 1.5 s}\n",
             at.x, at.y, at.z, at.x, at.y + 0.12, at.z + 0.02);
    return scratch_file("move.yaml", text);
}

/* docs/hardware.md explains the tolerances. */
static void agrees_with_its_simulation(void **state, const char *name)
{
    static const struct {
        const char *figure;
        double tolerance;
    } figures[] = {{"duration_s", 0.021},
                   {"max_tilt_deg", 0.25},
                   {"rms_tilt_error_deg", 0.15},
                   {"end_error_mm", 3},
                   {"peak_wave_mm", 2}};
    struct live *live = start(state, name);
    const char *profile = write_profile(live);
    json_t *offline = shell_json("spillrig sim %s --rig %s --json", profile, name);
    json_t *wired = shell_json("spillrig run %s --json", profile);
    if (!json_is_string(json_object_get(wired, "verdict")) ||
        strcmp(text_in(wired, "verdict"), "pass") != 0)
        fail_msg("%s", json_dumps(wired, 0));
    assert_string_equal(text_in(wired, "plant"), "emulated");
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        double ours = number_in(wired, figures[i].figure),
               theirs = number_in(offline, figures[i].figure);
        print_message("%-10s %-18s emulated %6.3f, offline %6.3f\n", name, figures[i].figure, ours,
                      theirs);
        assert_near(ours, theirs, figures[i].tolerance);
    }
    double true_wave = provoke(live->rig, "wave");
    print_message("%-10s true peak wave     emulated %6.3f\n", name, true_wave);
    assert_near(true_wave, number_in(offline, "peak_wave_mm"), 2);
    assert_true(json_is_true(json_object_get(
        shell_json("spillrig replay %s --json", text_in(wired, "log")), "identical")));
}

static void report_13_the_so101_agrees_despite_its_play_and_sag(void **state)
{
    agrees_with_its_simulation(state, "so101");
}

static void the_wx250_agrees(void **state)
{
    agrees_with_its_simulation(state, "wx250");
}

static void the_modbus_arm_agrees(void **state)
{
    agrees_with_its_simulation(state, "modbus-arm");
}

/* The most that any joint truly moves, until a while after the daemon has that state. */
static double motion_until(const struct live *live, const char *state)
{
    double before[MAX_JOINTS], angle[MAX_JOINTS], most = 0, until = INFINITY,
                                                  limit = clock_now() + 30;
    virtual_rig_truth(live->rig, before);
    while (clock_now() < until) {
        assert_below(clock_now(), limit);
        if (isinf(until) && state_is(state))
            until = clock_now() + 0.5;
        clock_sleep_until(clock_now() + 0.01);
        virtual_rig_truth(live->rig, angle);
        for (int j = 0; j < MIN_JOINTS; j++)
            most = greater(most, fabs(angle[j] - before[j]));
    }
    print_message("until %s, the most that a joint moved was %.2f deg\n", state, most / DEGREE);
    return most;
}

static void a_pulled_adapter_aborts_the_trial_and_a_new_daemon_takes_over(void **state)
{
    struct live *live = start(state, "so101");
    write_profile(live);
    pid_t client = spawn("exec spillrig run $SCRATCH/move.yaml --speed 50% --json", "run.log");
    await_state("running");
    clock_sleep_until(clock_now() + 0.8);
    provoke(live->rig, "arm unplug");
    assert_int_equal(finish(&client, 0), STATUS_RIG_FAULT);
    assert_contains(shell("cat $SCRATCH/run.log").out, "unplugged");
    assert_string_equal(text_in(shell_json("spillrig show last --json"), "verdict"), "aborted");
    clock_sleep_until(clock_now() + 1);

    /* A gear's play is 1 deg, and the elbow hangs 3 deg below its goal. */
    provoke(live->rig, "arm plug");
    assert_below(motion_until(live, "fault"), 0.5 * DEGREE);
    assert_int_equal(shell("spillrig reset && spillrig enable").status, 0);
    await_state("holding");
    finish(&live->daemon, SIGKILL);
    clock_sleep_until(clock_now() + 0.5);
    spawn_daemon(live);
    assert_below(motion_until(live, "holding, with a cup"), 0.5 * DEGREE);
    assert_below(provoke(live->rig, "wave"), 20);
}

static void the_first_day_goes_from_the_box_to_a_trial_and_back_to_rest(void **state)
{
    struct live *live = *state;
    int status = finish(&live->first_day, 0);
    const char *log = shell("cat $SCRATCH/day.log").out;
    assert_contains(log, "PASS  first-water, pendulum, on so101 (EMULATED)");
    assert_contains(log, "disabled, with no cup");
    assert_contains(log, "torque 0");
    assert_int_equal(status, 0);
}

static int begin_first_day(void **state)
{
    static struct live live;
    live.first_day = spawn("mkdir $SCRATCH/day && script=$PWD/tests/devices/first_day.sh && "
                           "cd $SCRATCH/day && exec bash $script",
                           "day.log");
    *state = &live;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(report_13_the_so101_agrees_despite_its_play_and_sag, stop),
        cmocka_unit_test_teardown(the_wx250_agrees, stop),
        cmocka_unit_test_teardown(the_modbus_arm_agrees, stop),
        cmocka_unit_test_teardown(a_pulled_adapter_aborts_the_trial_and_a_new_daemon_takes_over,
                                  stop),
        cmocka_unit_test_teardown(the_first_day_goes_from_the_box_to_a_trial_and_back_to_rest,
                                  stop),
    };
    return cmocka_run_group_tests(tests, begin_first_day, NULL);
}
