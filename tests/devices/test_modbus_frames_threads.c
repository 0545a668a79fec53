/* The Modbus link and the shipped maps against vendors' frames, and against a bad line. */
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "devices/modbus/axis.h"
#include "settings/settings.h"
#include "support/check.h"
#include "support/scripted_port.h"

#define ECHOED(frame)                                                                              \
    {                                                                                              \
        frame, frame, 0                                                                            \
    }

/* A link to a scripted device, with the first joint's drive on it: geared 1 to 1, zero at 0. */
struct bench {
    struct scripted_port port;
    struct settings settings;
    struct bus_place place;
    struct modbus_link *link;
    struct axis axis;
    const struct drive_map *map;
};

static void begin(struct bench *b, const char *map, double timeout,
                  const struct script_line *script)
{
    struct error error;
    struct settings_sources sources = {.rig = "modbus-arm",
                                       .set = {map, "arm.modbus.gear=1", "arm.modbus.zero=0"},
                                       .set_count = 3};
    assert_succeeds(settings_load(&b->settings, &sources, &error), error);
    scripted_port_open(&b->port, script);
    b->place = (struct bus_place){.driver = &modbus_arm_driver,
                                  .rig = &b->settings.rig,
                                  .devices = &b->settings.devices,
                                  .baud = 115200,
                                  .joints = 1};
    snprintf(b->place.port, PORT_SIZE, "%s", b->port.path);
    b->settings.devices.arm.modbus.line.timeout = timeout;
    b->link = driver_connect(&b->place, &error);
    assert_succeeds(b->link, error);
    b->axis = axis_of(b->link->nodes);
    b->map = b->axis.map;
}

static void end(struct bench *b)
{
    driver_close((struct device_line *)b->link);
    settings_free(&b->settings);
    scripted_port_close(&b->port);
}

static const char mks[] = "arm.modbus.map=mks-servo42d", leadshine[] = "arm.modbus.map=leadshine";

static enum reply exchange(struct bench *b, int function, int address, int count, uint16_t *words)
{
    node_ask(b->axis.node, (struct map_request){function, address, count}, words, ONCE);
    return b->link->reply;
}

static enum reply write_one(struct bench *b, int address, uint16_t value)
{
    return exchange(b, MAP_WRITE_ONE, address, 1, &value);
}

static void sends(struct bench *b, const struct map_write *write)
{
    assert_true(node_write(b->axis.node, write, ONCE));
}

static void sends_target(struct bench *b, struct map_write target, int word, const char *text)
{
    snprintf(target.words.items[word], MAP_WORD_SIZE, "%s", text);
    sends(b, &target);
}

static void mks_map_gives_the_manuals_frames(void **state)
{
    (void)state;
    static const char taken[] = "01 10 00 F5 00 04 D1 F8";
    static const struct script_line script[] = {
        ECHOED("01 06 00 82 00 05 E9 E1"),
        ECHOED("01 06 00 F3 00 01 B8 39"),
        ECHOED("01 06 00 3D 00 01 D9 C6"),
        {"01 10 00 98 00 02 04 00 00 00 64 FA 8E", "01 10 00 98 00 02 C0 27", 0},
        {"01 10 00 F5 00 04 08 00 02 01 2C 00 02 80 00 8A A0", taken, 0},
        {"01 10 00 F5 00 04 08 00 02 02 58 00 02 80 00 3A 98", taken, 0},
        {"01 10 00 F5 00 04 08 00 02 00 00 00 00 00 00 DA B7", taken, 0},
        {"01 04 00 31 00 03 E1 C4", "01 04 06 FF FF FF FF FF F0 21 18", 0},
        {"01 04 00 F1 00 01 60 39", "01 04 02 00 01 78 F0", 0},
        {"01 04 00 3E 00 01 50 06", "01 04 02 00 01 78 F0", 0},
        ECHOED("01 06 00 92 00 01 E9 E7"),
        ECHOED("01 06 00 F7 00 01 F9 F8"),
        {0}};
    struct bench b;
    begin(&b, mks, 1, script);
    b.axis.node->values = (struct map_values){163840, 300, 100, 1};
    sends(&b, &b.map->device.setup.before.items[0].write);
    sends(&b, &b.map->enable.items[2].write);
    sends(&b, &b.map->reset.items[0].write);
    sends(&b, &b.map->watchdog.items[0].write);
    sends_target(&b, b.map->target, 0, "2"); /* the manual's ramp */
    b.axis.node->values.speed = 600;
    sends_target(&b, b.map->target, 0, "2");
    sends_target(&b, b.map->stop.items[0].write, 0, "2");
    assert_true(axis_read_position(&b.axis, ONCE));
    assert_near(b.axis.angle, -16 * 2 * M_PI / 16384, 1e-12);
    bool moving = true;
    assert_true(node_test(b.axis.node, &b.map->moving, &moving, ONCE) && !moving);
    assert_true(axis_read_flag(&b.axis, AXIS_FAULT, ONCE) && b.axis.flags[AXIS_FAULT]);
    assert_int_equal(write_one(&b, 0x92, 1), REPLY_GOOD);
    assert_int_equal(write_one(&b, 0xF7, 1), REPLY_GOOD);
    uint16_t wake[MAP_WORDS_MAX];
    map_fill(&b.map->device.setup.wake, &b.axis.node->values, wake);
    assert_memory_equal(wake, ((uint16_t[]){0xFA, 0x01, 0x8E, 0x01, 0x8A}), 5 * sizeof *wake);
    end(&b);
}

static void leadshine_map_gives_the_manuals_frames(void **state)
{
    (void)state;
    static const struct script_line script[] = {
        ECHOED("01 06 00 0F 00 01 78 09"),
        ECHOED("01 06 60 02 00 40 37 FA"),
        ECHOED("01 06 18 01 11 11 12 F6"),
        {"01 03 10 03 00 01 70 CA", "01 03 02 00 02 39 85", 0},
        {"01 03 60 2C 00 02 1B C2", "01 03 04 D8 F0 FF FF C1 10", 0},
        {"01 10 62 00 00 08 10 00 11 FF FF D8 F0 00 3C 00 32 00 32 00 00 00 10 23 2C",
         "01 10 62 00 00 08 DE 77", 0},
        {"07 10 62 00 00 08 10 00 01 00 00 27 10 00 00 27 10 27 10 00 00 00 10 8D 50",
         "07 10 62 00 00 08 DE 11", 0},
        {"11 10 62 00 00 08 10 00 01 00 01 86 A0 01 F4 00 64 00 64 00 00 00 10 67 B3",
         "11 10 62 00 00 08 DC E7", 0},
        {0}};
    struct bench b;
    begin(&b, leadshine, 1, script);
    sends(&b, &b.map->enable.items[1].write);
    sends(&b, &b.map->stop.items[0].write);
    sends(&b, &b.map->reset.items[0].write);
    bool enabled = false;
    assert_true(node_test(b.axis.node, &b.map->enable.items[2].test, &enabled, ONCE));
    assert_true(enabled);
    double position = 0;
    struct map_field swapped = {0x602C, MAP_NONE, .type = MAP_INT32, .low_first = true};
    assert_true(node_read(b.axis.node, &swapped, &position, ONCE) && position == -10000);

    const struct {
        struct map_values values;
        const char *mode, *ramp;
    } moves[] = {{{-10000, 60, 0, 1}, "0x11", "50"},
                 {{10000, 0, 0, 7}, "1", "10000"},
                 {{100000, 500, 0, 17}, "1", "100"}};
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        struct map_write target = b.map->target;
        b.axis.node->values = moves[i].values;
        for (int word = 4; word <= 5; word++)
            snprintf(target.words.items[word], MAP_WORD_SIZE, "%s", moves[i].ramp);
        sends_target(&b, target, 0, moves[i].mode);
    }
    end(&b);
}

static const char imu_poll[] = "50 03 00 34 00 06 89 87";
static const char imu_reply[] = "50 03 0C 00 0C 02 93 08 6D 00 10 FF F0 00 00 68 A4";

static void witmotion_map_reads_the_vendors_frame(void **state)
{
    (void)state;
    static const struct script_line script[] = {
        {imu_poll, imu_reply, 0}, {imu_poll, imu_reply, 0}, {0}};
    struct bench b;
    begin(&b, "imu.modbus.timeout=1", 1, script);
    driver_close(&b.link->line);
    b.link = NULL;
    b.place.driver = &modbus_imu_driver;
    b.place.joints = 0;
    struct error error;
    void *imu = driver_open(&b.place, &error);
    assert_succeeds(imu, error);
    struct imu_sample samples[DRIVER_SAMPLES_MAX];
    assert_int_equal(modbus_imu_driver.sample(imu, samples), 1);
    assert_vec3_near(vec3_scale(samples[0].accel, 1 / GRAVITY),
                     ((struct vec3){0.0059, 0.3218, 1.0532}), 1e-4);
    assert_vec3_near(vec3_scale(samples[0].gyro, 1 / DEGREE), ((struct vec3){0.977, -0.977, 0}),
                     1e-3);
    driver_close(imu);
    end(&b);
}

static void witmotion_requests(void **state)
{
    (void)state;
    static const char refusal[] = "50 83 02 91 20";
    static const struct script_line script[] = {
        ECHOED("50 06 00 69 B5 88 22 A1"),       ECHOED("50 06 00 00 00 00 84 4B"),
        ECHOED("50 06 00 04 00 06 45 88"),       ECHOED("50 06 00 04 00 07 84 48"),
        ECHOED("50 06 00 1F 00 02 34 4C"),       ECHOED("50 06 00 24 00 01 05 80"),
        ECHOED("50 06 00 1A 00 02 24 4D"),       {"50 03 00 34 00 03 49 84", refusal, 0},
        {"50 03 00 34 00 0C 09 80", refusal, 0}, {"50 03 00 30 00 11 88 48", refusal, 0},
        {"50 03 00 51 00 04 18 59", refusal, 0}, {0}};
    struct bench b;
    begin(&b, mks, 1, script);
    const struct map_setup *setup = &b.settings.devices.imu.modbus.map.device.setup;
    b.axis.node->values.unit = 0x50;
    sends(&b, &setup->before.items[0].write);
    sends(&b, &setup->after.items[0].write);
    const int writes[][2] = {{setup->baud_register, setup->bauds[1].code},
                             {setup->baud_register, setup->bauds[2].code},
                             {0x1F, 2},
                             {0x24, 1},
                             {0x1A, 2}};
    for (size_t i = 0; i < COUNT_OF(writes); i++)
        assert_int_equal(write_one(&b, writes[i][0], (uint16_t)writes[i][1]), REPLY_GOOD);
    const int reads[][2] = {{0x34, 3}, {0x34, 12}, {0x30, 17}, {0x51, 4}};
    uint16_t words[MAP_READ_MAX];
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        assert_int_equal(exchange(&b, MAP_READ_HOLDING, reads[i][0], reads[i][1], words),
                         REPLY_REFUSED);
    end(&b);
}

static void a_refusal_in_the_echo_is_no_success(void **state)
{
    (void)state;
    static const struct script_line script[] = {
        {"01 06 00 F3 00 01 B8 39", "01 06 00 F3 FF FF 78 49", 0},
        {"01 10 00 98 00 02 04 00 00 00 64 FA 8E", "01 10 00 98 00 00 41 E6", 0},
        {0}};
    struct bench b;
    begin(&b, mks, 1, script);
    assert_int_equal(write_one(&b, 0xF3, 1), REPLY_REFUSED);
    assert_int_equal(exchange(&b, MAP_WRITE_MANY, 0x98, 2, (uint16_t[]){0, 100}), REPLY_REFUSED);
    end(&b);
}

static const char ask[] = "01 04 00 F1 00 01 60 39";
static const char one[] = "01 04 02 00 01 78 F0", two[] = "01 04 02 00 02 38 F1";

/* The value read, or -1. */
static int poll_once(struct bench *b)
{
    uint16_t word = 0;
    return exchange(b, MAP_READ_INPUT, 0xF1, 1, &word) == REPLY_GOOD ? word : -1;
}

static void report_7_a_late_reply_is_never_taken_for_the_next(void **state)
{
    (void)state;
    /* The first comes while the second request waits, the third before the fourth is sent. */
    static const struct script_line script[] = {{ask, one, 0.3}, {ask, two, 0.01}, {ask, one, 0.3},
                                                {ask, two, 0},   {ask, one, 0},    {0}};
    struct bench b;
    begin(&b, mks, 0.2, script);
    assert_int_equal(poll_once(&b), -1);
    assert_int_not_equal(poll_once(&b), 1);
    assert_int_equal(poll_once(&b), -1);
    while (b.port.played < 3)
        clock_sleep_until(clock_now() + 0.02);
    assert_int_equal(poll_once(&b), 2);
    assert_int_equal(poll_once(&b), 1);
    end(&b);
}

static void report_9_requests_keep_their_silence(void **state)
{
    (void)state;
    static const struct script_line script[] = {{ask, one, 0}, {ask, two, 0}, {ask, one, 0}, {0}};
    struct bench b;
    begin(&b, mks, 1, script);
    for (int i = 0; i < 3; i++)
        assert_int_equal(poll_once(&b), 1 + i % 2);
    end(&b);
    assert_above(b.port.least_gap, 1.75e-3);
}

static void garbage_and_corrupt_replies_cost_only_their_own_exchange(void **state)
{
    (void)state;
    static const struct script_line script[] = {{ask, "01 04 02 00 03 78 F0", 0},
                                                {ask, one, 0}, /* a flipped bit */
                                                {ask, "01 04 02 00", 0},
                                                {ask, two, 0}, /* cut short */
                                                {ask, "00 FF 01 04 02 00 02 38 F1", 0},
                                                {ask, one, 0}, /* noise before it */
                                                {ask, "02 04 02 00 02 7C F1", 0},
                                                {ask, one, 0}, /* another unit's */
                                                {ask, "01 04 FF 00 01 02 03 04 05 06", 0},
                                                {ask, two, 0}, /* a false length */
                                                {0}};
    struct bench b;
    begin(&b, mks, 0.15, script);
    for (const struct script_line *line = script; line->request; line += 2) {
        assert_int_equal(poll_once(&b), -1);
        assert_int_equal(poll_once(&b), line[1].reply == one ? 1 : 2);
    }
    end(&b);
}

static void report_10_an_unplugged_adapter_ends_the_exchange(void **state)
{
    (void)state;
    struct bench b;
    begin(&b, mks, 1, NULL);
    close(b.port.far);
    b.port.far = -1;
    assert_false(axis_read_position(&b.axis, ONCE));
    assert_int_equal(b.link->reply, REPLY_GONE);
    assert_int_equal(write_one(&b, 0xF3, 1), REPLY_GONE);
    end(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mks_map_gives_the_manuals_frames),
        cmocka_unit_test(leadshine_map_gives_the_manuals_frames),
        cmocka_unit_test(witmotion_map_reads_the_vendors_frame),
        cmocka_unit_test(witmotion_requests),
        cmocka_unit_test(a_refusal_in_the_echo_is_no_success),
        cmocka_unit_test(report_7_a_late_reply_is_never_taken_for_the_next),
        cmocka_unit_test(report_9_requests_keep_their_silence),
        cmocka_unit_test(garbage_and_corrupt_replies_cost_only_their_own_exchange),
        cmocka_unit_test(report_10_an_unplugged_adapter_ends_the_exchange),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
