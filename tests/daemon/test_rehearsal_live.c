/* On an emulated rig, a profile that misdescribes the arm cannot talk its way past rehearsal. */
#include <signal.h>
#include <stdlib.h>

#include "support/check.h"
#include "support/live_daemon.h"
#include "support/virtual_rig.h"

#define SHAKE                                                                                      \
    "start: [0.33, 0, 0.22]\nsteps: [{sine: {axis: y, amplitude: 2 mm, frequency: 3.9 Hz, "        \
    "duration: 4 s}}]\n"

static void no_file_alone_makes_a_real_rig_spill(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {SHAKE, "spills"},
        {SHAKE "sim: {centre: {damping: [30, 0.6, 0.6, 0.6, 0.6]}}\n", "spills"},
        {SHAKE "safety: {spill_risk: none}\n", "safety.spill_risk"},
        {"start: [0.33, 0, 0.22]\nsteps: [{move: {to: [0.33, 0.03, 0.22], duration: 1}}]\nservos: "
         "{stiffness: 5}\n",
         "in rehearsal"},
        {"start: [0.33, 0, 0.22]\nsteps: [{move: {to: [0.36, 0, 0.03]}}]\nworkspace: {table: "
         "none}\n",
         "workspace.table"},
    };
    struct virtual_rig *rig = virtual_rig_start("so101", 0, NULL);
    setenv("RIG", rig->file, 1);
    start_daemon("exec spillrigd --rig $RIG --plant hardware >/dev/null");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran = shell("spillrig run %s", scratch_file("liar.yaml", cases[i][0]));
        assert_contains(ran.err, cases[i][1]);
        assert_int_equal(ran.status, STATUS_BAD_INPUT);
    }
    assert_int_equal(number_in(shell_json("spillrig status --json"), "trials"), 0);
    signal_daemon(SIGTERM);
    virtual_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(no_file_alone_makes_a_real_rig_spill, end_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
