/* The programs themselves against the emulator, on the wall clock. */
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

static int begin(void **state)
{
    static struct live live;
    *state = &live;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_pulled_adapter_aborts_the_trial_and_a_new_daemon_takes_over,
                                  stop),
    };
    return cmocka_run_group_tests(tests, begin, NULL);
}
