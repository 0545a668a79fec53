/* The hardware plant, with its bus threads, on the emulator. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "devices/feetech/protocol.h"
#include "devices/hardware.h"
#include "support/check.h"
#include "support/virtual_rig.h"

struct loop {
    struct virtual_rig *rig;
    struct plant *plant;
    struct sensors sensors;
    struct goals goals;
    struct notes notes;
    struct error error;
    int imu_samples;
};

static int loop_make(void **state)
{
    *state = test_calloc(1, sizeof(struct loop));
    return 0;
}

static void close_plant(struct loop *loop)
{
    if (loop->plant)
        loop->plant->ops->close(loop->plant);
    loop->plant = NULL;
}

static int loop_free(void **state)
{
    struct loop *loop = *state;
    close_plant(loop);
    if (loop->rig)
        virtual_rig_stop(loop->rig);
    test_free(loop);
    return 0;
}

#define LOOP_TEST(test) cmocka_unit_test_setup_teardown(test, loop_make, loop_free)

static bool open_plant(struct loop *loop)
{
    close_plant(loop);
    loop->goals = (struct goals){0};
    const struct settings *settings = &loop->rig->settings;
    loop->plant = hardware_open(&settings->rig, &settings->devices, &(struct arm_facts){0},
                                &loop->notes, &loop->error);
    return loop->plant;
}

static struct loop *start(void **state, unsigned flags)
{
    struct loop *loop = *state;
    loop->rig = virtual_rig_start("so101", flags, (const char *[]){"rate=100", NULL});
    assert_succeeds(open_plant(loop), loop->error);
    return loop;
}

static void tick(struct loop *loop)
{
    loop->plant->ops->write(loop->plant, clock_now(), &loop->goals);
    clock_sleep_until(clock_now() + 1 / loop->rig->settings.rig.rate);
    double now = clock_now();
    loop->plant->ops->read(loop->plant, now, &loop->sensors);
    for (int i = 0; i < loop->sensors.imu_count; i++)
        assert_between(loop->sensors.imu[i].time, now - 0.25, now);
    loop->imu_samples += loop->sensors.imu_count;
}

#define tick_until(loop, condition)                                                                \
    for (double until = clock_now() + 10; tick(loop), !(condition);)                               \
    assert_below(clock_now(), until)

static void tick_for(struct loop *loop, double seconds)
{
    double end = clock_now() + seconds;
    tick_until(loop, clock_now() > end);
}

static void enable(struct loop *loop)
{
    loop->goals.torque = TORQUE_ENGAGE;
    tick_until(loop, loop->sensors.joints[0].torque_on && loop->sensors.joints[4].torque_on);
    for (int j = 0; j < MIN_JOINTS; j++)
        loop->goals.joints.angle[j] = loop->sensors.joints[j].held_goal;
    loop->goals.torque = TORQUE_DRIVE;
}

static int goal_of(const struct loop *loop, int id)
{
    return (int)provoke(loop->rig, "arm %d peek %d 2", id, STS_GOAL);
}

static void the_first_read_has_every_joint_and_the_grip(void **state)
{
    struct loop *loop = start(state, 0);
    double truth[MAX_JOINTS];
    loop->plant->ops->read(loop->plant, clock_now(), &loop->sensors);
    virtual_rig_truth(loop->rig, truth);
    for (int j = 0; j < MIN_JOINTS; j++) {
        assert_true(loop->sensors.joints[j].fresh && loop->sensors.joints[j].torque_on);
        assert_near(loop->sensors.joints[j].angle, truth[j], 0.2 * DEGREE);
    }
    assert_int_equal(loop->sensors.grip, GRIP_HOLDING);
    assert_int_equal(loop->plant->kind, PLANT_EMULATED);
    assert_contains(loop->notes.text, "round trip");

    loop->plant->ops->read(loop->plant, clock_now(), &loop->sensors);
    assert_false(loop->sensors.joints[0].fresh);
    tick_until(loop, loop->imu_samples > 10 && loop->sensors.imu_count);
    assert_near(vec3_length(loop->sensors.imu[0].accel), GRAVITY, 1);
}

static void goals_are_ignored_until_torque_is_engaged(void **state)
{
    struct loop *loop = start(state, RIG_PARKED | RIG_NO_IMU);
    assert_contains(loop->notes.text, "tilt comes from the joints");
    loop->goals.torque = TORQUE_DRIVE;
    tick_for(loop, 0.05);
    assert_int_equal(goal_of(loop, 2), 0);
    enable(loop);
    int goal = goal_of(loop, 1);
    loop->goals.joints.angle[0] = NAN;
    tick_for(loop, 0.05);
    assert_int_equal(goal_of(loop, 1), goal);
    loop->goals.torque = TORQUE_OFF;
    tick_until(loop, !loop->sensors.joints[0].torque_on);
}

static void a_refusal_is_flagged_and_explained(void **state)
{
    struct loop *loop = start(state, RIG_NO_IMU);
    provoke(loop->rig, "arm 2 supply 12");
    loop->goals.torque = TORQUE_ENGAGE;
    tick_until(loop, (assert_false(loop->sensors.joints[0].torque_on),
                      loop->sensors.joints[0].alarms & ALARM_REFUSED));
    loop->plant->ops->explain(loop->plant, &loop->error);
    assert_contains(loop->error.text, "shoulder_lift (id 2) reports a fault (voltage)");
    loop->goals.torque = TORQUE_LEAVE;
    tick_until(loop, !loop->sensors.joints[0].alarms);
    provoke(loop->rig, "arm 2 supply 7.4");
    enable(loop);
}

static void the_jaws_tell_a_cup_from_nothing(void **state)
{
    struct loop *loop = start(state, RIG_PARKED | RIG_NO_IMU);
    tick_until(loop, loop->sensors.grip == GRIP_OPEN);
    loop->goals.jaws = JAWS_CLOSE;
    tick_until(loop, loop->sensors.grip == GRIP_HOLDING);
    assert_near(provoke(loop->rig, "arm 6 peek %d 2", STS_TORQUE_LIMIT), 250, 0);
    provoke(loop->rig, "arm no-cup");
    tick_until(loop, loop->sensors.grip == GRIP_EMPTY);
    loop->goals.jaws = JAWS_OPEN;
    tick_until(loop, loop->sensors.grip == GRIP_OPEN);
}

static void a_pulled_adapter_comes_back_and_nothing_moves(void **state)
{
    struct loop *loop = start(state, 0);
    enable(loop);
    int goal = goal_of(loop, 1);
    provoke(loop->rig, "arm unplug");
    provoke(loop->rig, "imu unplug");
    const struct bus_health *buses = loop->sensors.buses;
    tick_until(loop, buses[DEVICE_ARM].unplugged && buses[DEVICE_IMU].unplugged);
    loop->goals.joints.angle[0] += 0.5;
    loop->goals.jaws = JAWS_OPEN;
    tick_for(loop, 0.05);
    assert_false(loop->sensors.joints[0].fresh);

    provoke(loop->rig, "arm plug");
    provoke(loop->rig, "imu plug");
    tick_until(loop, loop->sensors.joints[0].fresh && loop->sensors.imu_count);
    tick_for(loop, 0.05);
    assert_false(buses[DEVICE_ARM].unplugged || buses[DEVICE_IMU].unplugged);
    assert_int_equal(goal_of(loop, 1), goal);
    assert_int_equal(loop->sensors.grip, GRIP_HOLDING);
}

static void report_09_a_trim_corrects_the_zero_both_ways(void **state)
{
    struct loop *loop = start(state, RIG_NO_IMU);
    tick(loop);
    double untrimmed = loop->sensors.joints[4].angle;
    int goal = goal_of(loop, 5);
    loop->rig->settings.devices.arm.trim[4] = 10 * DEGREE;
    assert_succeeds(open_plant(loop), loop->error);
    enable(loop);
    tick_for(loop, 0.05);
    assert_near(loop->sensors.joints[4].angle, untrimmed + 10 * DEGREE, 0.5 * DEGREE);
    assert_int_equal(goal_of(loop, 5), goal);
}

static void report_17_a_slow_adapter_is_measured_and_a_rate_named(void **state)
{
    struct loop *loop = start(state, RIG_NO_IMU);
    provoke(loop->rig, "arm latency 0.015");
    assert_false(open_plant(loop));
    assert_int_equal(loop->error.status, STATUS_RIG_FAULT);
    assert_contains(loop->error.text, "latency_timer");
    assert_contains(loop->error.text, "--set rate=");
    loop->rig->settings.rig.rate =
        strtod(strstr(loop->error.text, "rate=") + strlen("rate="), NULL);
    assert_between(loop->rig->settings.rig.rate, 20, 50);
    assert_succeeds(open_plant(loop), loop->error);
}

static void a_port_in_use_is_refused_and_left_alone(void **state)
{
    struct loop *loop = start(state, RIG_NO_IMU);
    struct serial second;
    const char *port = loop->rig->settings.devices.arm.link.port;
    assert_false(serial_open(&second, port, (struct serial_format){.baud = 9600}, &loop->error));
    assert_contains(loop->error.text, "is busy");
    tick(loop);
    tick_until(loop, loop->sensors.joints[0].fresh);
}

static void only_a_rig_with_no_port_at_all_is_absent(void **state)
{
    struct loop *loop = start(state, 0);
    struct settings *settings = &loop->rig->settings;
    close_plant(loop);
    assert_false(hardware_absent(&settings->rig, &settings->devices));
    provoke(loop->rig, "imu unplug");
    assert_false(hardware_absent(&settings->rig, &settings->devices));
    assert_false(open_plant(loop));
    assert_contains(loop->error.text, "/imu does not exist");
    provoke(loop->rig, "arm unplug");
    assert_true(hardware_absent(&settings->rig, &settings->devices));
    strcpy(settings->devices.arm.link.port, "tcp://127.0.0.1:1");
    assert_false(hardware_absent(&settings->rig, &settings->devices));
}

static void every_shipped_rig_fits_its_buses(void **state)
{
    (void)state;
    const char *const names[] = {"so101", "wx250", "modbus-arm"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct settings settings;
        struct bus_place places[RIG_BUSES_MAX];
        struct error error;
        assert_succeeds(
            settings_load(&settings, &(struct settings_sources){.rig = names[i]}, &error), error);
        int count = drivers_place(&settings.rig, &settings.devices, places, &error);
        assert_true(count >= 2);
        for (int bus = 0; bus < count; bus++)
            assert_succeeds(budget_check(&places[bus], 0, &error), error);
        settings.rig.rate = 1000;
        assert_false(budget_check(&places[0], 0, &error));
        settings_free(&settings);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOOP_TEST(the_first_read_has_every_joint_and_the_grip),
        LOOP_TEST(goals_are_ignored_until_torque_is_engaged),
        LOOP_TEST(a_refusal_is_flagged_and_explained),
        LOOP_TEST(the_jaws_tell_a_cup_from_nothing),
        LOOP_TEST(a_pulled_adapter_comes_back_and_nothing_moves),
        LOOP_TEST(report_09_a_trim_corrects_the_zero_both_ways),
        LOOP_TEST(report_17_a_slow_adapter_is_measured_and_a_rate_named),
        LOOP_TEST(a_port_in_use_is_refused_and_left_alone),
        LOOP_TEST(only_a_rig_with_no_port_at_all_is_absent),
        LOOP_TEST(every_shipped_rig_fits_its_buses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
