/* The Feetech driver. report_NN is a failure that users have met: see reports.md. */
#include "devices/chain/chain.h"
#include "devices/feetech/protocol.h"
#include "support/servo_bench.h"

static void enabling_a_limp_arm_moves_and_stores_nothing(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    double before[MAX_JOINTS];
    virtual_rig_truth(b->rig, before);
    assert_int_equal(bench_peek(b, 2, STS_GOAL, 2), 0);
    bench_hold(b);
    bench_drive(b, 0.2);
    bench_assert_still(b, before, 2.5 * DEGREE); /* it takes its own weight */
    for (int j = 0; j < MIN_JOINTS; j++) {
        assert_true(b->reading.joints[j].torque_on);
        assert_near(b->goals.angle[j] + b->rig->settings.devices.arm.trim[j], before[j], TICK);
        assert_near(provoke(b->rig, "arm %d stores", j + 1), 0, 0);
    }
}

static void a_servo_that_powers_up_with_torque_does_not_keep_its_goal_of_0(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    provoke(b->rig, "jam 1");
    provoke(b->rig, "arm 1 poke %d 1 1", STS_TORQUE);
    bench_hold(b);
    assert_near(bench_peek(b, 1, STS_GOAL, 2), bench_peek(b, 1, STS_POSITION, 2), 12);
}

static void a_servo_stuck_at_speed_0_does_not_dash_to_its_old_goal(void **state)
{
    const int gaps[] = {100, 900}; /* ticks: one could pass for sag */
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        struct bench *b = bench_start(state, "so101", 0);
        double before[MAX_JOINTS];
        virtual_rig_truth(b->rig, before);
        provoke(b->rig, "arm 1 poke %d 1 %d", STS_PHASE, STS_FINE_SPEED);
        provoke(b->rig, "arm 1 poke %d 2 %d", STS_GOAL, bench_peek(b, 1, STS_GOAL, 2) + gaps[i]);
        provoke(b->rig, "arm latency 0.002");
        bench_hold(b);
        bench_drive(b, 0.1);
        bench_assert_still(b, before, 1 * DEGREE);
    }
}

static void a_holding_arm_keeps_its_own_goals(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    int goal = bench_peek(b, 3, STS_GOAL, 2);
    bench_hold(b);
    assert_above(fabs(b->goals.angle[2] - b->reading.joints[2].angle), 1 * DEGREE); /* the sag */
    bench_drive(b, 0.02);
    assert_int_equal(bench_peek(b, 3, STS_GOAL, 2), goal);
    assert_int_equal(b->reading.grip, GRIP_HOLDING);
}

static void a_restarted_servo_stays_where_it_woke(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    bench_hold(b);
    double before[MAX_JOINTS];
    virtual_rig_truth(b->rig, before);
    provoke(b->rig, "arm 1 restart");
    b->goals.angle[0] += 0.5;
    for (double until = clock_now() + 10; !(b->reading.joints[0].alarms & ALARM_RESTARTED);) {
        bench_drive(b, 0.01);
        assert_below(clock_now(), until);
    }
    bench_drive(b, 0.2);
    bench_assert_still(b, before, 3 * DEGREE);
    assert_succeeds(bench_engage(b), b->error);
    assert_int_equal(b->reading.joints[0].alarms, 0);
}

static void a_servo_that_was_long_silent_does_not_leap_when_it_returns(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    bench_hold(b);
    int goal = bench_peek(b, 1, STS_GOAL, 2);
    provoke(b->rig, "arm 1 mute");
    b->goals.angle[0] += 0.5;
    bench_drive(b, LONGEST_SILENCE + 0.05);
    bench_poll(b);
    provoke(b->rig, "arm 1 unmute");
    bench_drive(b, 0.03);
    assert_int_equal(bench_peek(b, 1, STS_GOAL, 2), goal);
}

static void a_late_reply_is_not_taken_for_the_next(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    assert_succeeds(bench_open(b), b->error);
    bench_poll_all(b);
    provoke(b->rig, "arm latency 0.02");
    double angle = b->reading.joints[0].angle;
    if (bench_poll(b))
        skip(); /* this thread was held up for longer than the reply was */
    provoke(b->rig, "arm latency 0");
    provoke(b->rig, "arm 1 shift 50");
    await(b, b->reading.joints[0].fresh);
    assert_near(b->reading.joints[0].angle, angle + 50 * TICK, 5 * TICK);
}

static void report_01_no_goal_is_sent_while_disabled_or_beyond_the_limits(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    bench_hold(b);
    b->goals.angle[0] = 3;
    bench_drive(b, 0.01);
    await(b, bench_peek(b, 1, STS_GOAL, 2) == bench_peek(b, 1, STS_MAX_POSITION, 2));
    b->driver->release(b->arm);
    bench_drive(b, 0.02);
    await(b, !b->reading.joints[0].torque_on);
    for (int id = 1; id <= MIN_JOINTS; id++)
        assert_int_equal(bench_peek(b, id, STS_TORQUE, 1), 0);

    bench_start(state, "so101", RIG_PARKED);
    provoke(b->rig, "arm 1 shift 1400");
    assert_succeeds(bench_open(b), b->error);
    assert_false(bench_engage(b));
    assert_contains(b->error.text, "shoulder_pan (id 1) rests");
    assert_int_equal(bench_peek(b, 2, STS_TORQUE, 1), 0);
}

static void report_02_one_corrupt_reply_is_counted_and_ridden_through(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    bench_hold(b);
    b->arm->bad_frames = 0;
    provoke(b->rig, "arm corrupt 1");
    bench_poll(b);
    assert_int_equal(b->arm->bad_frames, 1);
    bench_poll_all(b);
    assert_false(b->arm->serial.gone);
}

static void report_03_noise_under_load_never_gives_a_wrong_reading(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    bench_hold(b);
    provoke(b->rig, "arm noise 0.5");
    struct arm_reading before = b->reading;
    while (b->arm->bad_frames < 30) {
        bench_drive(b, 0.001);
        for (int j = 0; j < MIN_JOINTS; j++) {
            assert_near(b->reading.joints[j].angle, before.joints[j].angle, 1 * DEGREE);
            assert_between(b->reading.joints[j].voltage, 6, 8);
        }
    }
}

static void report_04_probe_gives_each_firmware_and_voltage(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    provoke(b->rig, "arm 2 poke %d 1 9", STS_FIRMWARE + 1);
    provoke(b->rig, "arm 4 supply 12");
    struct finding finding = bench_probe(b);
    assert_contains(finding.seen.text, "id 2: STS3215, firmware 3.9, 7.");
    assert_contains(finding.seen.text, "id 4: STS3215, firmware 3.10, 12.0 V");
    assert_contains(finding.hints.text, "id 2: firmware 3.9");
    assert_contains(finding.hints.text, "id 4 refuses its supply of 12.0 V");
}

static void report_05_a_faulted_servo_is_not_called_absent(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_FACTORY);
    provoke(b->rig, "arm 4 supply 12");
    bench_set_up(b);
    assert_succeeds(bench_open(b), b->error);
    assert_false(bench_engage(b));
    assert_contains(b->error.text, "wrist_flex (id 4) reports a fault (voltage) at 12.0 V");
}

static void report_06_multi_turn_readings_are_refused(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    assert_succeeds(bench_open(b), b->error);
    provoke(b->rig, "arm 5 poke %d 1 28", STS_PHASE);
    provoke(b->rig, "arm 5 shift %d", 4368 - bench_peek(b, 5, STS_POSITION, 2));
    assert_near(bench_peek(b, 5, STS_POSITION, 2), 4368, 1);
    for (double until = clock_now() + 0.5; clock_now() < until;)
        assert_false(bench_poll(b) & 1U << 4);
    assert_false(bench_open(b));
    assert_contains(b->error.text, "multi-turn");
    assert_contains(bench_set_up(b).text, "wrist_roll (id 5): phase (16 is multi-turn) 28 -> 12");
}

static void report_08_travel_across_zero_is_refused_and_a_jump_is_not_believed(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    b->rig->settings.devices.arm.calibration[0] = '\0';
    assert_succeeds(bench_open(b), b->error);
    bench_poll_all(b);
    provoke(b->rig, "arm 1 shift 2000");
    double since = b->reading.joints[0].time;
    await(b, b->reading.joints[0].fresh);
    assert_above(b->reading.joints[0].time - since, 0.15); /* time enough to have got there */

    provoke(b->rig, "arm 3 poke %d 2 3", STS_MIN_POSITION);
    provoke(b->rig, "arm 3 poke %d 2 4092", STS_MAX_POSITION);
    assert_false(bench_open(b));
    assert_contains(b->error.text, "elbow_flex (id 3) has the range 3..4092");
}

static void report_10_a_speed_of_0_does_not_freeze_the_arm(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    provoke(b->rig, "arm 1 poke %d 1 0", STS_PHASE);
    bench_hold(b);
    b->goals.angle[0] += 0.1;
    bench_drive(b, 0.02);
    await(b, fabs(b->reading.joints[0].angle - b->goals.angle[0]) < 0.03);
}

static void report_11_overload_shows_in_load_and_alarm(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    bench_hold(b);
    provoke(b->rig, "arm 2 poke %d 1 10", STS_OVERLOAD_TIME);
    provoke(b->rig, "jam 2");
    b->goals.angle[1] -= 0.4;
    bench_drive(b, 0.02);
    await(b, fabsf(b->reading.joints[1].load) > 0.8F || b->reading.joints[1].alarms);
    await(b, b->reading.joints[1].alarms == ALARM_OVERLOAD);
}

static void report_12_the_rigs_gain_is_set_without_storing_it(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    b->rig->settings.devices.arm.gain = 16;
    provoke(b->rig, "arm 3 poke %d 1 0", STS_LOCK);
    bench_hold(b);
    assert_int_equal(bench_peek(b, 3, STS_P, 1), 16);
    assert_near(provoke(b->rig, "arm 3 stores"), 0, 0);

    b->rig->settings.devices.arm.gain = 32;
    assert_false(bench_engage(b));
    assert_contains(b->error.text, "is holding with P gain 16");
}

static void report_14_servos_must_hold_the_calibration_of_the_rig(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    int offset = bench_peek(b, 2, STS_OFFSET, 2);
    provoke(b->rig, "arm 2 poke %d 2 85", STS_OFFSET);
    assert_false(bench_open(b));
    assert_contains(b->error.text, "shoulder_lift (id 2) has calibration offset 85");
    bench_set_up(b);
    provoke(b->rig, "arm 2 restart");
    assert_int_equal(bench_peek(b, 2, STS_OFFSET, 2), offset);

    /* The SO-100's URDF counts this joint from its stop. */
    b->rig->settings.rig.robot.links[1].lower = 0;
    b->rig->settings.rig.robot.links[1].upper = 3.5;
    clock_sleep_until(clock_now() + 0.2);
    assert_false(bench_open(b));
    assert_contains(b->error.text, "but the rig gives it 0..201 deg");
    b->rig->settings.devices.arm.trim[1] = 100 * DEGREE;
    b->rig->settings.devices.arm.trim[4] = 40 * DEGREE;
    assert_succeeds(bench_open(b), b->error);
    b->rig->settings.devices.arm.trim[4] = 90 * DEGREE; /* upright is then at its encoder's end */
    assert_false(bench_open(b));
}

static void report_15_one_dead_servo_is_named_and_the_rest_are_read(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    bench_hold(b);
    provoke(b->rig, "arm 3 mute");
    for (double until = clock_now() + 10; bench_poll(b) != (((1U << MIN_JOINTS) - 1) & ~4U);)
        assert_below(clock_now(), until);
    assert_false(bench_open(b));
    assert_contains(b->error.text, "no answer from elbow_flex (id 3) on");
    assert_contains(bench_probe(b).hints.text, "id 3 is absent");
}

static void its_own_ramp_is_off_whatever_lerobot_left(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    provoke(b->rig, "arm all poke %d 1 254", STS_ACCELERATION);
    bench_hold(b);
    assert_int_equal(bench_peek(b, 1, STS_ACCELERATION_CAP, 1), 0);
    assert_int_equal(bench_peek(b, 1, STS_ACCELERATION, 1), 0);
}

static void a_deferred_write_waits_for_its_action(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    bench_send(b, "FF FF 01 04 04 15 14 CD"); /* P = 20 */
    assert_int_equal(bench_peek(b, 1, STS_P, 1), 32);
    bench_send(b, "FF FF FE 02 05 FA");
    assert_int_equal(bench_peek(b, 1, STS_P, 1), 20);
}

static void a_lone_servo_is_given_its_id(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    struct notes changes = {0};
    assert_false(driver_set_up(&b->places[0], 4, true, &changes, &b->error));
    assert_contains(b->error.text, "6 servos answer");
    provoke(b->rig, "arm all mute");
    provoke(b->rig, "arm 1 unmute");
    assert_succeeds(driver_set_up(&b->places[0], 9, true, &changes, &b->error), b->error);
    assert_contains(changes.text, "id 1 -> 9");
    provoke(b->rig, "arm 9 restart");
    assert_int_equal(bench_peek(b, 9, STS_ID, 1), 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(enabling_a_limp_arm_moves_and_stores_nothing),
        BENCH_TEST(a_servo_that_powers_up_with_torque_does_not_keep_its_goal_of_0),
        BENCH_TEST(a_servo_stuck_at_speed_0_does_not_dash_to_its_old_goal),
        BENCH_TEST(a_holding_arm_keeps_its_own_goals),
        BENCH_TEST(a_restarted_servo_stays_where_it_woke),
        BENCH_TEST(a_servo_that_was_long_silent_does_not_leap_when_it_returns),
        BENCH_TEST(a_late_reply_is_not_taken_for_the_next),
        BENCH_TEST(report_01_no_goal_is_sent_while_disabled_or_beyond_the_limits),
        BENCH_TEST(report_02_one_corrupt_reply_is_counted_and_ridden_through),
        BENCH_TEST(report_03_noise_under_load_never_gives_a_wrong_reading),
        BENCH_TEST(report_04_probe_gives_each_firmware_and_voltage),
        BENCH_TEST(report_05_a_faulted_servo_is_not_called_absent),
        BENCH_TEST(report_06_multi_turn_readings_are_refused),
        BENCH_TEST(report_08_travel_across_zero_is_refused_and_a_jump_is_not_believed),
        BENCH_TEST(report_10_a_speed_of_0_does_not_freeze_the_arm),
        BENCH_TEST(report_11_overload_shows_in_load_and_alarm),
        BENCH_TEST(report_12_the_rigs_gain_is_set_without_storing_it),
        BENCH_TEST(report_14_servos_must_hold_the_calibration_of_the_rig),
        BENCH_TEST(report_15_one_dead_servo_is_named_and_the_rest_are_read),
        BENCH_TEST(its_own_ramp_is_off_whatever_lerobot_left),
        BENCH_TEST(a_deferred_write_waits_for_its_action),
        BENCH_TEST(a_lone_servo_is_given_its_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
