/* The Dynamixel driver. report_NN is a failure that users have met: see reports.md. */
#include <stdlib.h>

#include "devices/chain/chain.h"
#include "devices/dynamixel/protocol.h"
#include "support/servo_bench.h"

enum { SERVOS = 8, GRIPPER_ID = 8 };

static void setup_takes_servos_from_the_factory_to_the_rig(void **state)
{
    struct bench *b = bench_start(state, "wx250", RIG_FACTORY);
    assert_contains(bench_probe(b).seen.text, "57600 baud");
    assert_near(provoke(b->rig, "arm 3 stores"), 0, 0);
    provoke(b->rig, "arm 5 poke %d 1 0", DXL_DRIVE_MODE); /* two replacements, not yet reversed */
    provoke(b->rig, "arm 6 poke %d 1 0", DXL_DRIVE_MODE);
    struct notes changes = bench_set_up(b);
    assert_contains(changes.text, "waist (id 1): baud 57600 -> 1000000");
    assert_contains(changes.text, "gripper (id 8): return delay 250 -> 0");
    assert_contains(changes.text, "shoulder (id 3): position");
    provoke(b->rig, "arm all restart");
    clock_sleep_until(clock_now() + 0.2);
    bench_hold(b);
    for (int j = 0; j < MIN_JOINTS; j++)
        assert_near(b->goals.angle[j], b->rig->settings.rig.park[j], 2 * TICK);
}

static void a_pair_gets_one_goal_and_must_agree(void **state)
{
    struct bench *b = bench_start(state, "wx250", 0);
    provoke(b->rig, "arm 3 poke %d 1 255", DXL_SHADOW_ID);
    bench_hold(b);
    b->goals.angle[1] = 100 * TICK;
    bench_drive(b, 0.01);
    bench_poll_all(b);
    assert_int_equal(bench_peek(b, 2, DXL_GOAL, 4), 2148);
    assert_int_equal(bench_peek(b, 3, DXL_GOAL, 4), 2148);

    bench_start(state, "wx250", RIG_PARKED);
    provoke(b->rig, "arm 5 shift -60");
    assert_succeeds(bench_open(b), b->error);
    assert_false(bench_engage(b));
    assert_contains(b->error.text, "elbow (id 4) and elbow (id 5) share a shaft");
}

static void the_watchdog_trips_in_silence_and_enabling_clears_it(void **state)
{
    struct bench *b = bench_start(state, "wx250", 0);
    bench_hold(b);
    int goal = bench_peek(b, 4, DXL_GOAL, 4);
    clock_sleep_until(clock_now() + 0.6);
    await(b, b->reading.joints[2].alarms == ALARM_WATCHDOG);
    assert_succeeds(bench_engage(b), b->error);
    assert_int_equal(b->reading.joints[2].alarms, 0);
    assert_int_equal(bench_peek(b, 4, DXL_GOAL, 4), goal);
    assert_int_equal(bench_peek(b, 4, DXL_WATCHDOG, 1), 25);
    bench_close(b);
    for (double until = clock_now() + 10; bench_peek(b, 4, DXL_WATCHDOG, 1) != 0;)
        assert_below(clock_now(), until);
}

static void a_dead_servo_does_not_silence_those_after_it(void **state)
{
    struct bench *b = bench_start(state, "wx250", 0);
    bench_hold(b);
    provoke(b->rig, "arm 1 mute");
    for (double until = clock_now() + 10; bench_poll(b) != (((1U << MIN_JOINTS) - 1) & ~1U);)
        assert_below(clock_now(), until);
}

static void a_limp_servo_that_has_counted_a_turn_reads_within_one(void **state)
{
    struct bench *b = bench_start(state, "wx250", RIG_PARKED);
    double truth[MAX_JOINTS];
    provoke(b->rig, "arm 1 shift -4096");
    assert_succeeds(bench_open(b), b->error);
    bench_poll_all(b);
    virtual_rig_truth(b->rig, truth);
    assert_near(b->reading.joints[0].angle, truth[0], 2 * TICK);
}

static void only_the_registers_in_the_manuals_table_are_needed(void **state)
{
    struct bench *b = bench_start(state, "wx250", RIG_PARKED);
    const int gaps[] = {2, 5, 13, 69, 100, 123, 136, 143};
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        provoke(b->rig, "arm all undefined %d", gaps[i]);
    bench_hold(b);
    assert_near(b->goals.angle[1], b->rig->settings.rig.park[1], 2 * TICK);
    provoke(b->rig, "arm drop 1");
    bench_poll(b);
    bench_poll_all(b);
}

static void data_beside_an_error_is_not_used(void **state)
{
    struct bench *b = bench_start(state, "wx250", 0);
    bench_hold(b);
    provoke(b->rig, "arm 1 undefined %d", DXL_TORQUE); /* its refusal carries a 0 */
    bench_drive(b, 0.2);
    assert_true(b->reading.joints[0].torque_on);
    assert_int_equal(b->reading.joints[0].alarms, 0);
    assert_above(b->arm->bad_frames, 1);
}

static void a_timed_profile_left_by_other_software_needs_no_setup(void **state)
{
    struct bench *b = bench_start(state, "wx250", RIG_PARKED);
    provoke(b->rig, "arm 1 poke %d 1 %d", DXL_DRIVE_MODE, DXL_TIMED_PROFILE);
    provoke(b->rig, "arm 8 poke %d 1 %d", DXL_DRIVE_MODE, DXL_TIMED_PROFILE);
    provoke(b->rig, "arm 1 poke %d 4 2000", DXL_PROFILE_VELOCITY);
    bench_hold(b);
    assert_int_equal(bench_peek(b, 1, DXL_PROFILE_VELOCITY, 4), 0);
    b->driver->jaws(b->arm, JAWS_CLOSE);
    await(b, b->reading.grip == GRIP_HOLDING);
}

static void each_model_keeps_its_own_gains(void **state)
{
    struct bench *b = bench_start(state, "wx250", RIG_PARKED);
    bench_hold(b);
    assert_int_equal(bench_peek(b, 1, DXL_P, 2), 800);
    assert_int_equal(bench_peek(b, 7, DXL_P, 2), 640);
    assert_int_equal(bench_peek(b, 7, DXL_D, 2), 4000);
}

/* The maker's example: two bytes of voltage from id 1, and one of temperature from id 2. */
static void the_emulator_answers_a_bulk_read(void **state)
{
    struct bench *b = bench_start(state, "wx250", RIG_PARKED);
    assert_int_equal(bench_send(b, "FF FF FD 00 FE 0D 00 92 01 90 00 02 00 02 92 00 01 00 1A 05"),
                     13 + 12);
}

static void report_16_stuffed_replies_are_read(void **state)
{
    struct bench *b = bench_start(state, "wx250", 0);
    double truth[MAX_JOINTS];
    assert_int_equal(bench_peek(b, 1, DXL_CURRENT, 3), 0xFDFFFF);
    assert_succeeds(bench_open(b), b->error);
    for (int i = 0; i < 5; i++)
        bench_poll_all(b);
    virtual_rig_truth(b->rig, truth);
    for (int j = 0; j < MIN_JOINTS; j++)
        assert_near(b->reading.joints[j].angle, truth[j], 0.3 * DEGREE);
}

static void report_18_a_slow_baud_is_refused_and_a_failed_read_unused(void **state)
{
    struct bench *b = bench_start(state, "wx250", 0);
    bench_hold(b);
    struct joint_reading before = b->reading.joints[0];
    provoke(b->rig, "arm drop 2");
    assert_int_equal(bench_poll(b), 0);
    assert_near(b->reading.joints[0].time, before.time, 0);
    assert_near(b->reading.joints[0].angle, before.angle, 0);

    b->places[0].baud = 57600;
    assert_false(budget_check(&b->places[0], 0, &b->error));
    assert_contains(b->error.text, "raise arm.baud");
    b->places[0].baud = 115200;
    assert_false(budget_check(&b->places[0], 0, &b->error));
    assert_contains(b->error.text, "--set rate=20,");
    b->rig->settings.rig.rate = 20;
    assert_true(budget_check(&b->places[0], 0, &b->error));
}

static void report_19_a_shutdown_of_either_servo_of_a_pair_shows_at_once(void **state)
{
    struct bench *b = bench_start(state, "wx250", 0);
    bench_hold(b);
    provoke(b->rig, "arm 3 fault %d", DXL_OVERLOAD);
    bench_poll_all(b);
    assert_int_not_equal(b->reading.joints[1].alarms, 0);
    await(b, b->reading.joints[1].alarms == ALARM_OVERLOAD && !b->reading.joints[1].torque_on);
    assert_false(bench_engage(b));
    assert_contains(b->error.text, "shoulder (id 3) reports a fault (overload)");
}

static void report_20_the_grip_stays_under_the_overload_threshold(void **state)
{
    struct bench *b = bench_start(state, "wx250", RIG_PARKED);
    assert_succeeds(bench_open(b), b->error);
    b->driver->jaws(b->arm, JAWS_CLOSE);
    await(b, b->reading.grip == GRIP_HOLDING);
    assert_near(abs((int16_t)bench_peek(b, GRIPPER_ID, DXL_PWM, 2)), 0.3 * DXL_FULL_PWM, 1);

    /* Unlimited, it would push with all it has. */
    provoke(b->rig, "arm %d poke %d 2 %d", GRIPPER_ID, DXL_GOAL_PWM, DXL_FULL_PWM);
    await(b, abs((int16_t)bench_peek(b, GRIPPER_ID, DXL_PWM, 2)) == DXL_FULL_PWM);
}

static void report_21_torque_and_profile_are_set_and_not_inherited(void **state)
{
    struct bench *b = bench_start(state, "wx250", RIG_PARKED);
    provoke(b->rig, "arm all poke %d 4 1", DXL_PROFILE_VELOCITY);
    bench_hold(b);
    for (int id = 1; id < SERVOS; id++) {
        assert_int_equal(bench_peek(b, id, DXL_TORQUE, 1), 1);
        assert_int_equal(bench_peek(b, id, DXL_PROFILE_VELOCITY, 4), 0);
    }
    b->goals.angle[0] += 0.1;
    bench_drive(b, 0.02);
    await(b, fabs(b->reading.joints[0].angle - b->goals.angle[0]) < 0.03);
    provoke(b->rig, "arm 7 poke %d 1 0", DXL_TORQUE);
    await(b, !b->reading.joints[4].torque_on);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(setup_takes_servos_from_the_factory_to_the_rig),
        BENCH_TEST(a_pair_gets_one_goal_and_must_agree),
        BENCH_TEST(the_watchdog_trips_in_silence_and_enabling_clears_it),
        BENCH_TEST(a_dead_servo_does_not_silence_those_after_it),
        BENCH_TEST(a_limp_servo_that_has_counted_a_turn_reads_within_one),
        BENCH_TEST(only_the_registers_in_the_manuals_table_are_needed),
        BENCH_TEST(data_beside_an_error_is_not_used),
        BENCH_TEST(a_timed_profile_left_by_other_software_needs_no_setup),
        BENCH_TEST(each_model_keeps_its_own_gains),
        BENCH_TEST(the_emulator_answers_a_bulk_read),
        BENCH_TEST(report_16_stuffed_replies_are_read),
        BENCH_TEST(report_18_a_slow_baud_is_refused_and_a_failed_read_unused),
        BENCH_TEST(report_19_a_shutdown_of_either_servo_of_a_pair_shows_at_once),
        BENCH_TEST(report_20_the_grip_stays_under_the_overload_threshold),
        BENCH_TEST(report_21_torque_and_profile_are_set_and_not_inherited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
