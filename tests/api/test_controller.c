/* Users' controllers, as shared objects in sim, sweep, replay and the daemon. */
#include <stdlib.h>

#include "api/plugin.h"
#include "support/check.h"
#include "support/live_daemon.h"
#include "support/wire_rig.h"

static int build_controllers(void **state)
{
    (void)state;
    return shell("cc -shared -fPIC -Isrc/api src/api/examples/controller.c -o $SCRATCH/own.so && "
                 "cc -shared -fPIC -Isrc tests/api/misbehave.c -o $SCRATCH/bad.so")
        .status;
}

static void the_example_passes_and_is_named_in_a_log_that_replays(void **state)
{
    (void)state;
    const double builtin = number_in(shell_json("spillrig sim timed --json"), "peak_wave_mm");
    const json_t *own =
        shell_json("cd $SCRATCH && spillrig sim timed --controller own.so >out && spillrig show "
                   "--json");
    assert_string_equal(text_in(own, "verdict"), "pass");
    assert_true(number_in(own, "peak_wave_mm") != builtin);
    assert_string_equal(text_in(own, "controller"), "own.so");
    /* A gzip file ends with the CRC-32 and the size of what it holds. */
    assert_string_equal(text_in(own, "controller_checksum"),
                        shell("printf crc32:%%s $(gzip <$SCRATCH/own.so | tail -c 8 | od -An -N4 "
                              "-tx4)")
                            .out);
    assert_contains(shell("spillrig replay last").out, "Identical");

    const json_t *sweep =
        shell_json("spillrig sweep timed --controller $SCRATCH/own.so --trials 1 --json");
    assert_near(number_in(json_object_get(sweep, "mean"), "peak_wave_mm"),
                number_in(own, "peak_wave_mm"), 1e-5);
    const json_t *again =
        shell_json("%s --json",
                   json_string_value(json_object_get(json_object_get(sweep, "worst"), "command")));
    assert_near(number_in(again, "peak_wave_mm"), number_in(own, "peak_wave_mm"), 1e-5);
}

static void a_bad_goal_or_an_overrun_brakes_dry_and_names_the_controller(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"nan", "controller"},
                                           {"range", "controller"},
                                           {"forget", "controller"},
                                           {"spin", "controller_overrun"},
                                           {"sleep", "controller_overrun"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *outcome = shell_json(
            "MISBEHAVE=%s spillrig sim timed --controller $SCRATCH/bad.so --json", cases[i][0]);
        assert_string_equal(text_in(outcome, "fault"), cases[i][1]);
        assert_contains(text_in(outcome, "reason"), "bad.so");
        assert_below(number_in(outcome, "spill_risk"), 0.6);
        assert_contains(shell("spillrig replay last").out, "Identical");
    }
}

static struct wire_outcome on_the_wire(const char *file)
{
    const struct wire_trial trial = {.sources = {.profile = "timed"}, .seed = 2};
    struct error error;
    struct outside_controller *controller = plugin_open(scratch_path(file), &error);
    assert_succeeds(controller, error);
    struct wire_rig *rig = wire_rig_start(&trial.sources, 0, trial.seed);
    rig->daemon->controller = controller;
    wire_rig_do(rig, "enable");
    const struct wire_outcome outcome = wire_rig_run(rig, &trial);
    wire_rig_stop(rig);
    plugin_close(controller);
    return outcome;
}

static void on_the_wire_it_runs_or_is_refused_or_brakes_dry(void **state)
{
    (void)state;
    const struct wire_outcome sound = on_the_wire("own.so");
    assert_string_equal(sound.reason, "");
    assert_string_equal(sound.verdict, "pass");

    setenv("MISBEHAVE", "nan", true);
    const struct wire_outcome refused = on_the_wire("bad.so");
    assert_true(refused.refused);
    assert_contains(refused.reason, "bad.so");

    setenv("BEHAVE_IN_REHEARSAL", "", true);
    const struct wire_outcome braked = on_the_wire("bad.so");
    assert_string_equal(braked.fault, "controller");
    assert_below(braked.true_wave, 0.6 * braked.freeboard);
    unsetenv("BEHAVE_IN_REHEARSAL");
    unsetenv("MISBEHAVE");
}

static void a_tick_that_hangs_leaves_the_daemon_holding(void **state)
{
    (void)state;
    start_daemon(
        "MISBEHAVE=hang exec spillrigd --plant sim --rig ideal --controller $SCRATCH/bad.so");
    const json_t *outcome =
        shell_json("spillrig run %s --json", scratch_file("short.yaml", SHORT_TRIAL));
    assert_string_equal(text_in(outcome, "fault"), "controller_overrun");
    assert_contains(text_in(outcome, "reason"), "bad.so");
    assert_below(number_in(outcome, "spill_risk"), 0.3);
    assert_int_equal(shell("spillrig reset").status, 0);
}

static void what_is_no_controller_is_refused_with_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"spillrig sim timed --controller nowhere.so", "nowhere.so"},
        {"spillrig sim timed --controller README.md", "cc -shared -fPIC"},
        {"echo 'int x;' | cc -shared -xc - -o $SCRATCH/x.so && "
         "spillrig sim timed --controller $SCRATCH/x.so",
         "has no function spillrig_controller_init"},
        {"MISBEHAVE=refuse spillrig sim timed --controller $SCRATCH/bad.so", "bad.so refused"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct ran ran = shell("%s", cases[i][0]);
        assert_int_equal(ran.status, 2);
        assert_contains(ran.err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_passes_and_is_named_in_a_log_that_replays),
        cmocka_unit_test(a_bad_goal_or_an_overrun_brakes_dry_and_names_the_controller),
        cmocka_unit_test(on_the_wire_it_runs_or_is_refused_or_brakes_dry),
        cmocka_unit_test_teardown(a_tick_that_hangs_leaves_the_daemon_holding, end_daemon),
        cmocka_unit_test(what_is_no_controller_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, build_controllers, NULL);
}
