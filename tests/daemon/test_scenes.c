/* The obstacles that the daemon keeps to, beyond those of the trial in hand. */
#include "support/check.h"
#include "support/live_daemon.h"

static void a_trials_obstacles_outlast_it_and_the_rigs_cannot_be_moved(void **state)
{
    (void)state;
    start_daemon("exec spillrigd --rig ideal --set rate=100 --set "
                 "'obstacles=[box: {centre: [1, 0, 0], size: [0.1, 0.1, 0.1]}]' >/dev/null");
    scratch_file("aside.yaml", "start: [0.3, 0.15, 0.24]\nsteps: [dwell: 0]\n");
    assert_contains(shell("spillrig run $SCRATCH/aside.yaml --set obstacles.1.centre=2,0,0").err,
                    "obstacles.1.box.centre belongs to the running plant");
    assert_int_equal(shell("spillrig run $SCRATCH/aside.yaml").status, 0);
    assert_int_equal(shell("spillrig run $SCRATCH/aside.yaml --set 'obstacles=[cylinder: "
                           "{base: [0.32, 0, 0], radius: 20 mm, height: 0.3, name: vase}]'")
                         .status,
                     0);
    assert_contains(shell("spillrig ready").err, "obstacle 2 (vase)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_trials_obstacles_outlast_it_and_the_rigs_cannot_be_moved,
                                  end_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
