/* The Modbus drives' driver against their emulations, quirks and all. */
#include "base/clock.h"
#include "devices/modbus/driver.h"
#include "support/check.h"
#include "support/virtual_rig.h"

static const char mks[] = "arm.modbus.map=mks-servo42d", leadshine[] = "arm.modbus.map=leadshine";
static const struct driver *const ops = &modbus_arm_driver;

/* The first line of a virtual rig, which carries the base joint's drive, or on TCP all five. */
struct line {
    struct virtual_rig *rig;
    struct bus_place place;
    struct device_line *drives;
    struct arm_reading reading;
    struct error error;
};

static void start(struct line *line, const char *map, bool tcp, unsigned flags)
{
    const char *set[] = {map,
                         "arm.modbus.timeout=0.15",
                         "arm.watchdog=0",
                         tcp ? "arm.port=tcp://127.0.0.1:0" : NULL,
                         "arm.modbus.ports=shared",
                         NULL};
    *line = (struct line){
        .rig = virtual_rig_start("modbus-arm", flags | RIG_NO_IMU | RIG_VIRTUAL_CLOCK, set)};
    struct bus_place places[RIG_BUSES_MAX];
    const struct settings *settings = &line->rig->settings;
    assert_int_equal(drivers_place(&settings->rig, &settings->devices, places, &line->error),
                     tcp ? 1 : MIN_JOINTS);
    line->place = places[0];
}

static const struct joint_reading *read_base(struct line *line)
{
    const struct joint_reading *joint = &line->reading.joints[0];
    line->reading.joints[0].fresh = false;
    for (int i = 0; i < 10 && !joint->fresh; i++)
        ops->read(line->drives, &line->reading);
    assert_true(joint->fresh);
    return joint;
}

static void attach(struct line *line)
{
    line->drives = driver_open(&line->place, &line->error);
    assert_succeeds(line->drives, line->error);
    read_base(line);
}

static void detach(struct line *line)
{
    driver_close(line->drives);
    line->drives = NULL;
}

static void engaged(struct line *line, const char *map, bool tcp, unsigned flags)
{
    start(line, map, tcp, flags);
    attach(line);
    assert_succeeds(ops->engage(line->drives), line->drives->error);
    assert_true(read_base(line)->torque_on);
}

static void finish(struct line *line)
{
    detach(line);
    virtual_rig_stop(line->rig);
}

static double true_base(const struct line *line)
{
    double angle[MAX_JOINTS];
    virtual_rig_truth(line->rig, angle);
    return angle[0];
}

static void send_base(struct line *line, double angle)
{
    struct joint_state goals = {0};
    for (int j = 1; j < MIN_JOINTS; j++)
        goals.angle[j] = line->reading.joints[j].held_goal;
    goals.angle[0] = angle;
    ops->write(line->drives, &goals);
}

static void move_base(struct line *line, double angle)
{
    for (int i = 0, settled = 0; i < 300 && settled < 5; i++) {
        double began = clock_now();
        send_base(line, angle);
        settled = fabs(read_base(line)->angle - angle) < 0.3 * DEGREE ? settled + 1 : 0;
        clock_sleep_until(began + 0.02);
    }
    assert_near(true_base(line), angle, 0.5 * DEGREE);
}

static void both_maps_engage_move_and_release_on_rtu_and_tcp(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        struct line line;
        engaged(&line, i % 2 ? mks : leadshine, i / 2, RIG_PARKED);
        assert_near(true_base(&line), 0, 0.2 * DEGREE);
        provoke(line.rig, "arm skip 1"); /* a target dropped without a word */
        move_base(&line, -6 * DEGREE);
        ops->release(line.drives);
        assert_false(read_base(&line)->torque_on);
        finish(&line);
    }
}

static void a_target_left_by_a_quick_stop_does_not_run_at_the_next_enable(void **state)
{
    (void)state;
    struct line line;
    start(&line, leadshine, false, RIG_PARKED);
    struct modbus_link *link = driver_connect(&line.place, &line.error);
    assert_succeeds(link, line.error);
    uint16_t far_off[] = {0x11, 0, 30000, 1000, 10, 10, 0, 0x10};
    assert_true(
        node_ask(link->nodes, (struct map_request){MAP_WRITE_MANY, 0x6200, 8}, far_off, ONCE));
    assert_true(node_ask(link->nodes, (struct map_request){MAP_WRITE_ONE, 0x6002, 1},
                         &(uint16_t){0x40}, ONCE));
    driver_close(&link->line);
    attach(&line);
    assert_succeeds(ops->engage(line.drives), line.drives->error);
    clock_sleep_until(clock_now() + 0.1);
    assert_near(true_base(&line), 0, 0.1 * DEGREE);
    finish(&line);
}

static void a_torn_position_is_never_used(void **state)
{
    (void)state;
    struct line line;
    engaged(&line, mks, false, 0);
    provoke(line.rig, "arm tear 1");
    assert_near(read_base(&line)->angle, 0, 0.2 * DEGREE);
    assert_int_equal(line.reading.joints[0].alarms, 0);
    finish(&line);
}

/* The Leadshine shows it by its lost mapping; the MKS by a jump alone, here across an unplug. */
static void a_brownout_is_seen_and_torque_is_then_refused(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        struct line line;
        engaged(&line, i ? mks : leadshine, false, 0);
        double angle = i ? 20 * DEGREE : 0;
        move_base(&line, angle);
        if (i)
            detach(&line);
        provoke(line.rig, "arm brownout 1");
        if (i)
            attach(&line);
        assert_true(read_base(&line)->alarms & ALARM_RESTARTED);
        assert_near(line.reading.joints[0].angle, angle, DEGREE);
        assert_false(ops->engage(line.drives));
        assert_contains(line.drives->error.text, "base (unit 1) has restarted");
        finish(&line);
    }
}

static void a_drive_that_was_long_silent_does_not_leap_when_it_returns(void **state)
{
    (void)state;
    struct line line;
    engaged(&line, leadshine, true, 0);
    provoke(line.rig, "arm mute 1");
    for (double until = clock_now() + LONGEST_SILENCE; clock_now() < until;)
        ops->read(line.drives, &line.reading);
    send_base(&line, 0.5);
    provoke(line.rig, "arm unmute 1");
    read_base(&line);
    send_base(&line, 0.5);
    clock_sleep_until(clock_now() + 0.1);
    assert_near(true_base(&line), 0, 0.2 * DEGREE);
    assert_succeeds(ops->engage(line.drives), line.drives->error);
    move_base(&line, 2 * DEGREE);
    finish(&line);
}

static void a_drive_that_restarts_with_torque_is_stopped_short_of_our_last_target(void **state)
{
    (void)state;
    struct line line;
    engaged(&line, mks, false, 0);
    move_base(&line, 20 * DEGREE);
    provoke(line.rig, "arm brownout 1");
    provoke(line.rig, "arm wake-on 1");
    clock_sleep_until(clock_now() + 0.1); /* it is deaf while it starts */
    send_base(&line, 100 * DEGREE);
    assert_true(read_base(&line)->alarms & ALARM_RESTARTED);
    clock_sleep_until(clock_now() + 0.5);
    assert_below(true_base(&line), 55 * DEGREE);
    finish(&line);
}

static void a_stall_raises_an_alarm_that_the_next_enable_clears(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        struct line line;
        engaged(&line, i ? mks : leadshine, false, 0);
        provoke(line.rig, "arm stall 1");
        unsigned alarms = read_base(&line)->alarms;
        alarms |= read_base(&line)->alarms;
        assert_int_equal(alarms, i ? ALARM_OVERLOAD : ALARM_ELECTRICAL);
        assert_false(line.reading.joints[0].torque_on);
        assert_succeeds(ops->engage(line.drives), line.drives->error);
        assert_true(read_base(&line)->torque_on && !line.reading.joints[0].alarms);
        finish(&line);
    }
}

static void the_watchdog_holds_and_enable_recovers_from_it(void **state)
{
    (void)state;
    struct line line;
    start(&line, mks, false, 0);
    line.rig->settings.devices.arm.watchdog = 0.2;
    attach(&line);
    assert_succeeds(ops->engage(line.drives), line.drives->error);
    clock_sleep_until(clock_now() + 0.25);
    line.drives->bad_frames = 0;
    send_base(&line, 0.1);
    assert_int_equal(line.drives->bad_frames, 1);
    assert_true(read_base(&line)->torque_on);
    detach(&line);
    line.rig->settings.devices.arm.watchdog = 0;
    attach(&line);
    assert_succeeds(ops->engage(line.drives), line.drives->error);
    move_base(&line, 2 * DEGREE);
    finish(&line);
}

static void closing_stops_a_drive_that_is_on_its_way(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        struct line line;
        engaged(&line, i ? mks : leadshine, false, 0);
        send_base(&line, 140 * DEGREE);
        detach(&line);
        clock_sleep_until(clock_now() + 0.3);
        double stopped = true_base(&line);
        clock_sleep_until(clock_now() + 0.1);
        assert_near(true_base(&line), stopped, DEGREE);
        assert_below(stopped, 100 * DEGREE);
        attach(&line);
        assert_true(line.reading.joints[0].torque_on);
        finish(&line);
    }
}

static void closing_and_engaging_again_leave_a_loaded_arm_where_it_hangs(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        struct line line;
        double before[MAX_JOINTS], after[MAX_JOINTS];
        engaged(&line, i ? mks : leadshine, true, 0);
        clock_sleep_until(clock_now() + 0.3);
        virtual_rig_truth(line.rig, before);
        assert_succeeds(ops->engage(line.drives), line.drives->error);
        send_base(&line, read_base(&line)->held_goal);
        detach(&line);
        clock_sleep_until(clock_now() + 0.2);
        virtual_rig_truth(line.rig, after);
        for (int j = 0; j < MIN_JOINTS; j++)
            assert_near(after[j], before[j], 0.2 * DEGREE);
        finish(&line);
    }
}

static void report_8_tcp_is_not_left_one_reply_behind(void **state)
{
    (void)state;
    struct line line;
    engaged(&line, leadshine, true, 0);
    provoke(line.rig, "arm late 0.25");
    line.drives->bad_frames = 0;
    ops->read(line.drives, &line.reading);
    assert_above(line.drives->bad_frames, 1);
    read_base(&line);
    for (int j = 0; j < MIN_JOINTS; j++)
        assert_near(line.reading.joints[j].angle, line.rig->settings.rig.ready[j], 2 * DEGREE);
    assert_false(line.drives->serial.gone);
    provoke(line.rig, "arm unplug");
    ops->read(line.drives, &line.reading);
    assert_true(line.drives->serial.gone);
    finish(&line);
}

static void report_12_the_emulator_answers_after_any_idle_time(void **state)
{
    (void)state;
    struct line line;
    start(&line, leadshine, false, 0);
    detach(&line);
    struct modbus_link *link = driver_connect(&line.place, &line.error);
    assert_succeeds(link, line.error);
    uint16_t pulses = 0;
    for (int i = 0; i < 4; i++) {
        clock_sleep_until(clock_now() + 0.02 * i * i * i);
        assert_true(
            node_ask(link->nodes, (struct map_request){MAP_READ_HOLDING, 1, 1}, &pulses, ONCE));
    }
    assert_int_equal(pulses, 10000);
    driver_close(&link->line);
    finish(&line);
}

static void new_drives_are_refused_until_they_are_set_up(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        struct line line;
        start(&line, i ? mks : leadshine, false, RIG_FACTORY);
        line.rig->settings.devices.arm.modbus.line.timeout =
            0.06; /* it is waited out at each baud */
        assert_null(driver_open(&line.place, &line.error));
        assert_contains(line.error.text, "spillrig setup");
        struct notes shown = {0}, done = {0}, left = {0};
        assert_succeeds(driver_set_up(&line.place, 0, false, &shown, &line.error), line.error);
        assert_contains(shown.text, i ? "switch Modbus on" : "0x0145: 136 -> 8");
        assert_succeeds(driver_set_up(&line.place, 0, true, &done, &line.error), line.error);
        assert_contains(done.text, i ? "38400 -> 115200" : "0x0145: 136 -> 8");
        provoke(line.rig, "arm brownout 1");
        clock_sleep_until(clock_now() + 0.1);
        assert_succeeds(driver_set_up(&line.place, 0, false, &left, &line.error), line.error);
        assert_string_equal(left.text, "");
        attach(&line);
        assert_succeeds(ops->engage(line.drives), line.drives->error);
        finish(&line);
    }
}

static void the_budget_counts_every_byte_and_pause(void **state)
{
    (void)state;
    struct settings settings;
    struct error error;
    struct settings_sources sources = {.rig = "modbus-arm"};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    struct bus_place place = {.rig = &settings.rig,
                              .devices = &settings.devices,
                              .baud = 115200,
                              .joints = ((1U << MIN_JOINTS) - 1)};
    /* 33 bytes for a target, 25 for the mapped read, and the manual's 1.24 ms around each. */
    assert_near(modbus_arm_driver.budget(&place), 5 * (58 * 10 / 115200.0 + 2 * 1.24e-3), 1e-9);
    place.joints = 0;
    assert_near(modbus_imu_driver.budget(&place), 1 / 145.0, 1e-4);
    settings_free(&settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_maps_engage_move_and_release_on_rtu_and_tcp),
        cmocka_unit_test(a_target_left_by_a_quick_stop_does_not_run_at_the_next_enable),
        cmocka_unit_test(a_torn_position_is_never_used),
        cmocka_unit_test(a_brownout_is_seen_and_torque_is_then_refused),
        cmocka_unit_test(a_drive_that_was_long_silent_does_not_leap_when_it_returns),
        cmocka_unit_test(a_drive_that_restarts_with_torque_is_stopped_short_of_our_last_target),
        cmocka_unit_test(a_stall_raises_an_alarm_that_the_next_enable_clears),
        cmocka_unit_test(the_watchdog_holds_and_enable_recovers_from_it),
        cmocka_unit_test(closing_stops_a_drive_that_is_on_its_way),
        cmocka_unit_test(closing_and_engaging_again_leave_a_loaded_arm_where_it_hangs),
        cmocka_unit_test(report_8_tcp_is_not_left_one_reply_behind),
        cmocka_unit_test(report_12_the_emulator_answers_after_any_idle_time),
        cmocka_unit_test(new_drives_are_refused_until_they_are_set_up),
        cmocka_unit_test(the_budget_counts_every_byte_and_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
