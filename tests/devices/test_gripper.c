/* The jaws of a servo arm, when their servo misbehaves or is not there. */
#include "devices/chain/chain.h"
#include "devices/feetech/protocol.h"
#include "support/servo_bench.h"

static void jaws_that_fall_silent_while_closing_are_not_taken_to_hold(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    bench_hold(b);
    b->driver->jaws(b->arm, JAWS_CLOSE);
    await(b, bench_peek(b, 6, STS_TORQUE, 1));
    provoke(b->rig, "arm 6 mute");
    bench_drive(b, 0.3);
    assert_int_equal(b->reading.grip, GRIP_MOVING);
}

static void a_release_that_cannot_be_delivered_lapses(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    bench_hold(b);
    int goal = bench_peek(b, 6, STS_GOAL, 2);
    provoke(b->rig, "arm 6 mute");
    b->driver->jaws(b->arm, JAWS_OPEN);
    bench_drive(b, LONGEST_SILENCE + 0.05);
    provoke(b->rig, "arm 6 unmute");
    bench_drive(b, 0.05);
    assert_int_equal(bench_peek(b, 6, STS_GOAL, 2), goal);
    assert_int_equal(b->reading.grip, GRIP_HOLDING);
}

static void jaws_that_go_limp_have_lost_the_cup_and_still_open(void **state)
{
    struct bench *b = bench_start(state, "so101", 0);
    bench_hold(b);
    provoke(b->rig, "arm 6 restart");
    await(b, b->reading.grip == GRIP_EMPTY);
    b->driver->jaws(b->arm, JAWS_OPEN);
    await(b, b->reading.grip == GRIP_OPEN);
}

static void lerobots_gripper_settings_are_replaced_before_the_loop(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    provoke(b->rig, "arm 6 poke %d 1 25", STS_OVERLOAD_THRESHOLD);
    bench_hold(b);
    assert_int_equal(bench_peek(b, 6, STS_OVERLOAD_THRESHOLD, 1), 80);
    assert_int_equal(bench_peek(b, 6, STS_TORQUE, 1), 0);
}

static void an_arm_without_one_is_told_what_to_set(void **state)
{
    struct bench *b = bench_start(state, "so101", RIG_PARKED);
    provoke(b->rig, "arm 6 mute");
    assert_false(bench_open(b));
    assert_contains(b->error.text, "gripper.id: 0");
    assert_contains(bench_probe(b).keys.text, "gripper.id: 0");
    b->rig->settings.devices.arm.gripper.id = 0;
    bench_hold(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(jaws_that_fall_silent_while_closing_are_not_taken_to_hold),
        BENCH_TEST(a_release_that_cannot_be_delivered_lapses),
        BENCH_TEST(jaws_that_go_limp_have_lost_the_cup_and_still_open),
        BENCH_TEST(lerobots_gripper_settings_are_replaced_before_the_loop),
        BENCH_TEST(an_arm_without_one_is_told_what_to_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
