/* The emulator's faults reach the daemon by the wire alone, and on a clock that repeats itself. */
#include "support/check.h"
#include "support/wire_rig.h"

static void a_trial_repeats_exactly(void **state)
{
    (void)state;
    struct wire_trial trial = {.sources = {.profile = "across"}, 2, .cues = {{0.7, "stall 0.02"}}};
    double first = wire_trial_run(&trial).true_wave;
    assert_near(wire_trial_run(&trial).true_wave, first, 0);
}

static void each_kind_of_fault_is_felt(void **state)
{
    (void)state;
    static const struct injection faults[] = {
        {INJECT_DROPOUT, .joints = 2},
        {INJECT_STUCK, .joints = 1},
        {INJECT_OFFSET, .joints = 4, .amount = 0.5},
        {INJECT_NOISE, .joints = 8, .amount = 0.1},
        {INJECT_DELAY, .joints = 1, .amount = 0.4},
        {INJECT_CORRUPT, .imu = true, .amount = 1},
        {INJECT_UNPLUG, .joints = 1},
        {INJECT_STUCK, .imu = true},
        {INJECT_OFFSET, .imu = true, .gyro = {2, 0, 0}},
        {INJECT_PUSH, .vector = {0, 0, -20}},
        {INJECT_TORQUE, .joints = 2, .amount = 4},
        {INJECT_JAM, .joints = 1},
        {INJECT_SLIP, .vector = {0.4, 0, 0}},
        {INJECT_BROWNOUT, .amount = 0.9},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct wire_trial trial = {.sources = {.profile = "across"}, .seed = 1};
        struct injection fault = faults[i];
        fault.at = 0.5;
        fault.duration = INFINITY;
        wire_trial_inject(&trial, &fault);
        struct wire_outcome outcome = wire_trial_run(&trial);
        print_message("%s: %s at %.2f s, %.1f mm\n", trial.cues[0].line, outcome.fault,
                      outcome.fault_time, 1e3 * outcome.true_wave);
        assert_string_not_equal(outcome.fault, "");
        assert_above(outcome.fault_time, fault.at);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_trial_repeats_exactly),
                                       cmocka_unit_test(each_kind_of_fault_is_felt)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
