/* The console in tmux, read and typed at as a user would. */
#include <signal.h>

#include "support/check.h"
#include "support/live_daemon.h"

#define TMUX "tmux -u -f /dev/null -S $SCRATCH/tmux "
#define SCREEN TMUX "capture-pane -p"
#define IDEAL "exec spillrigd --rig ideal --set rate=200 >/dev/null"

/* The shell around it notes the terminal's modes before and after. */
static void open_console(const char *environment)
{
    scratch_file("a.yaml", SHORT_TRIAL);
    scratch_file("b.yaml", LONG_TRIAL);
    assert_int_equal(
        shell("cd $SCRATCH; rm -f tmux ended; " TMUX
              "new -d -x 80 -y 24 \"stty -g >before; %s timeout --foreground 100 sh -c "
              "'echo \\$\\$ >pid; exec spillrig console --rig ideal'; echo \\$? >status; stty -g "
              ">after; touch ended\"",
              environment)
            .status,
        0);
}

static void press(const char *keys)
{
    assert_int_equal(shell(TMUX "send-keys %s", keys).status, 0);
}

static void see(const char *pattern)
{
    eventually(SCREEN " | tee /dev/stderr | grep -q '%s'", pattern);
}

static void assert_terminal_restored(void)
{
    eventually("test -e $SCRATCH/ended");
    assert_string_equal(shell("cd $SCRATCH; cmp before after && cat status").out, "0\n");
}

static void a_newcomer_needs_one_terminal(void **state)
{
    (void)state;
    open_console("LC_ALL=C.UTF-8");
    see("No daemon is running");
    press("s");
    see("SIMULATED  holding");
    see("⣿");
    press("r Up Up Enter");
    see("a: pass");
    press("t");
    see("verdict  *pass");
    press("Escape");
    see("Joints");
    press("r Down Enter");
    see("b: motion 1");
    press("?");
    see("works on every screen");
    press("Space");
    see("b: aborted");
    press("q");
    assert_terminal_restored();
    assert_int_equal(shell("test -e $SPILLRIG_SOCKET").status, 1);
}

static void keys_jog_the_cup_mark_its_place_and_save_gains(void **state)
{
    (void)state;
    start_daemon(IDEAL);
    open_console("LC_ALL=C.UTF-8");
    see("holding");
    const json_t *before = json_object_get(shell_json("spillrig status --json"), "position");
    press("Left");
    see("jogging");
    see("SIMULATED  holding");
    json_t *after = shell_json("spillrig status --json");
    assert_near(json_number_value(json_array_get(json_object_get(after, "position"), 1)),
                json_number_value(json_array_get(before, 1)) + 0.005, 1e-4);
    assert_below(number_in(after, "envelope_mm"), 0.2);
    press("m");
    see("this is place1");
    assert_int_equal(
        shell("cd $SCRATCH; spillrig teach here && grep -o '\\[.*]' places.yaml | uniq -d | grep .")
            .status,
        0);
    press("k Right");
    see("> kp   0.020");
    press("s");
    see("saved");
    assert_int_equal(shell("grep 'kp: 0.02' $SCRATCH/gains.yaml && spillrig plan timed --rig ideal "
                           "--with $SCRATCH/gains.yaml")
                         .status,
                     0);
    press("q o");
    see("Open the jaws?");
    press("n q");
    assert_terminal_restored();
    assert_true(json_is_true(json_object_get(shell_json("spillrig status --json"), "loaded")));
}

static void a_series_runs_as_chosen_and_a_fault_is_told_whole(void **state)
{
    (void)state;
    start_daemon(IDEAL);
    open_console("LC_ALL=C.UTF-8");
    shell("rm -f $SCRATCH/gains.yaml $SCRATCH/places.yaml");
    scratch_file("c.yaml", SHORT_TRIAL "faults: [dropout: {target: 2, at: 0.1}]\n");
    see("holding");
    press("r Up Up Up Right Tab Tab Right Right Right Right Right Right Tab Right");
    see("strategy  *pendulum");
    see("< 2 >");
    press("Enter");
    see("a 2 of 2: pass");
    assert_string_equal(
        shell("spillrig list --strategy pendulum --where 'cup.fill=30 mm' | grep -c pass").out,
        "2\n");
    press("r Down Down Enter");
    see("c 1 of 2: aborted");
    scratch_file("fault", text_in(shell_json("spillrig status --json"), "fault"));
    assert_int_equal(
        shell(SCREEN " | sed 's/│//g' | tr -s ' \\n' ' ' | grep -Ff $SCRATCH/fault").status, 0);
    press("q");
    assert_terminal_restored();
}

static void it_survives_plain_terminals_resizing_and_a_restart(void **state)
{
    (void)state;
    start_daemon(IDEAL);
    open_console("LC_ALL=C NO_COLOR=1");
    see("spill risk");
    assert_int_equal(shell(SCREEN " | LC_ALL=C grep -P '[^ -~]'").status, 1);
    assert_int_equal(shell(SCREEN " -e | grep -P '\\x1b\\[[0-9;]*3[0-7]m'").status, 1);
    shell(TMUX "resize-window -x 3 -y 2; sleep 0.2; " TMUX "resize-window -x 30 -y 8");
    see("tilt error");
    shell(TMUX "resize-window -x 140 -y 45");
    see("Last trials");
    signal_daemon(SIGKILL);
    see("No daemon is running");
    start_daemon(IDEAL);
    see("SIMULATED  holding");
    shell("kill $(cat $SCRATCH/pid)");
    assert_terminal_restored();
    assert_int_equal(shell("spillrig console").status, STATUS_BAD_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_newcomer_needs_one_terminal, end_daemon),
        cmocka_unit_test_teardown(keys_jog_the_cup_mark_its_place_and_save_gains, end_daemon),
        cmocka_unit_test_teardown(a_series_runs_as_chosen_and_a_fault_is_told_whole, end_daemon),
        cmocka_unit_test_teardown(it_survives_plain_terminals_resizing_and_a_restart, end_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
