/* Modbus against other people's code: pymodbus as a server, and mbpoll as a client. */
#include <arpa/inet.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "devices/modbus/driver.h"
#include "support/check.h"
#include "support/virtual_rig.h"

/* Neither device is a shipped one: a new drive or IMU is only a map. */
static const char drive_map[] =
    "target: {register: 0x20, words: [position_high, position_low, speed]}\n"
    "target_counts: 36000\n"
    "position: {input: 2, type: int32, low_first: true}\n"
    "position_counts: 36000\n"
    "enabled: {input: 1, mask: 1, is: 1}\n"
    "enable: [{hold: required}, {write: {register: 0x10, words: [1]}}]\n"
    "disable: [{write: {register: 0x10, words: [0]}}]\n";
static const char imu_map[] = "accel: {input: 0, type: float32}\naccel_unit: 1\n"
                              "gyro: {input: 6, type: float32}\ngyro_unit: 1 rad/s\n";
static const char own_maps[] =
    "arm.modbus: {map: drive.yaml, timeout: 1 s, gear: [10, -10, 10, 10, 10], zero: 0}\n"
    "imu: {id: 9, modbus: {map: imu.yaml, timeout: 1 s}}\n";

static void drive_five_axes(const struct bus_place *place)
{
    const struct driver *arm = &modbus_arm_driver;
    struct error error;
    struct arm_reading reading = {0};
    struct device_line *drives = driver_open(place, &error);
    assert_succeeds(drives, error);
    arm->read(drives, &reading);
    assert_false(reading.joints[0].torque_on);
    assert_succeeds(arm->engage(drives), drives->error);
    arm->read(drives, &reading);
    for (int j = 0; j < MIN_JOINTS; j++) {
        assert_near(reading.joints[j].angle, (j == 1 ? 1 : -1) * (j + 1) * DEGREE, 1e-12);
        assert_true(reading.joints[j].torque_on);
    }
    struct joint_state goals = {.angle = {-1.5, 1.25, -0.5, 0.25, 99}};
    arm->write(drives, &goals);
    arm->release(drives);
    arm->read(drives, &reading);
    goals.angle[4] = place->rig->robot.links[4].upper;
    for (int j = 0; j < MIN_JOINTS; j++) {
        assert_near(reading.joints[j].angle, goals.angle[j], 1e-3 * DEGREE);
        assert_false(reading.joints[j].torque_on);
    }
    assert_int_equal(drives->bad_frames, 0);
    driver_close(drives);
}

static void read_imu(const struct bus_place *place)
{
    struct error error;
    struct imu_sample samples[DRIVER_SAMPLES_MAX];
    void *imu = driver_open(place, &error);
    assert_succeeds(imu, error);
    assert_int_equal(modbus_imu_driver.sample(imu, samples), 1);
    assert_vec3_near(samples[0].accel, ((struct vec3){0.5, -0.25, 9.75}), 0);
    assert_vec3_near(samples[0].gyro, ((struct vec3){0.125, 0, -2}), 0);
    driver_close(imu);
}

static void maps_of_a_users_own_work_against_pymodbus(void **state)
{
    (void)state;
    if (shell("/usr/bin/python3 -c 'import pymodbus.server.async_io'").status != 0)
        skip();
    struct ran server = shell("cd $SCRATCH; mkfifo port; /usr/bin/python3 \"$OLDPWD/tests/devices/"
                              "modbus_server.py\" >port 2>/dev/null & echo $!; head -n 1 port");
    char *rest;
    pid_t pid = (pid_t)strtol(server.out, &rest, 10);
    assert_true(pid > 1);
    scratch_file("drive.yaml", drive_map);
    scratch_file("imu.yaml", imu_map);
    struct settings settings;
    struct error error;
    struct settings_sources sources = {
        .rig = "modbus-arm", .with = {scratch_file("maps.yaml", own_maps)}, .with_count = 1};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    struct bus_place place = {.driver = &modbus_arm_driver,
                              .rig = &settings.rig,
                              .devices = &settings.devices,
                              .joints = ((1U << MIN_JOINTS) - 1)};
    snprintf(place.port, PORT_SIZE, "tcp://127.0.0.1:%ld", strtol(rest, NULL, 10));
    drive_five_axes(&place);
    place.driver = &modbus_imu_driver;
    place.joints = 0;
    read_imu(&place);
    kill(pid, SIGTERM);
    settings_free(&settings);
}

static void mbpoll_reads_the_emulator(void **state)
{
    (void)state;
    if (shell("command -v mbpoll").status != 0)
        skip();
    const char *set[] = {"arm.port=tcp://127.0.0.1:0", "arm.modbus.ports=shared", NULL};
    struct virtual_rig *rig = virtual_rig_start("modbus-arm", 0, set);
    const struct device_settings *devices = &rig->settings.devices;
    struct ran ran = shell("mbpoll -1 -0 -m rtu -b 115200 -P none -a 80 -r 46 -t 4:hex %s",
                           devices->imu.link.port);
    assert_contains(ran.out, "0x46CC");
    /* The elbow is 35 deg short of its park pose, at 30 to 1 and 10000 pulses a turn. */
    ran = shell("mbpoll -1 -0 -m tcp -p %s -a 3 -r 24620 -t 4:int 127.0.0.1",
                strrchr(devices->arm.link.port, ':') + 1);
    assert_contains(ran.out, "[24620]:");
    double pulses = strtod(strstr(ran.out, "[24620]:") + strlen("[24620]:"), NULL);
    assert_near(pulses * 360 / 30 / 10000, -35, 1);
    virtual_rig_stop(rig);
}

static void report_11_a_connection_that_times_out_is_reset_not_drained(void **state)
{
    (void)state;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int deaf = socket(AF_INET, SOCK_STREAM, 0);
    assert_true(bind(deaf, (struct sockaddr *)&address, size) == 0 && listen(deaf, 8) == 0 &&
                getsockname(deaf, (struct sockaddr *)&address, &size) == 0);
    static const struct device_settings devices = {.imu = {.id = 1, .modbus.line.timeout = 0.01}};
    struct bus_place place = {&modbus_imu_driver, .devices = &devices};
    snprintf(place.port, PORT_SIZE, "tcp://127.0.0.1:%d", ntohs(address.sin_port));
    char bytes[256];
    struct error error;
    struct modbus_link *link = driver_connect(&place, &error);
    assert_succeeds(link, error);
    const struct map_request target = {MAP_WRITE_MANY, 0x6200, 2};
    for (int i = 0; i < 3; i++) {
        assert_false(node_ask(link->nodes, target, (uint16_t[]){1, 2}, ONCE));
        assert_int_equal(link->reply, REPLY_LOST);
        int client = accept(deaf, NULL, NULL);
        ssize_t got = read(client, bytes, sizeof bytes);
        assert_below((double)got, 17); /* one request at most */
        assert_true((got < 0 || read(client, bytes, sizeof bytes) < 0) && errno == ECONNRESET);
        close(client);
    }
    close(deaf);
    assert_false(node_ask(link->nodes, target, (uint16_t[]){1, 2}, ONCE));
    assert_int_equal(link->reply, REPLY_GONE);
    driver_close(&link->line);
}

static void a_faulty_map_is_refused_with_its_key(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"arm.modbus.map.target.words.2=postion_high", "position_high, position_low"},
        {"arm.modbus.map.position.count=1", "needs 2 registers"},
        {"arm.modbus.map.position.input=5", "beside \"holding\""},
        {"arm.modbus.map.enabled.is=4", "outside the mask"},
        {"arm.modbus.map.enable=[{write: {register: 15, words: [1]}}]", "old target"},
        {"arm.modbus.map.start=[{hold: required}]", "belongs in"},
        {"arm.modbus.map.target_counts=0", "not as 0"},
        {"arm.modbus.gear=300", "top speed of 1.05 rad/s"},
        {"arm.modbus.map=leadshin", "leadshine"},
        {"imu.modbus.map.gyro.offset=4", "needs 7 registers"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct settings settings;
        struct error error;
        struct settings_sources sources = {
            .rig = "modbus-arm", .set = {cases[i][0]}, .set_count = 1};
        assert_false(settings_load(&settings, &sources, &error));
        assert_contains(error.text, cases[i][1]);
        assert_int_equal(error.status, STATUS_BAD_INPUT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_of_a_users_own_work_against_pymodbus),
        cmocka_unit_test(mbpoll_reads_the_emulator),
        cmocka_unit_test(report_11_a_connection_that_times_out_is_reset_not_drained),
        cmocka_unit_test(a_faulty_map_is_refused_with_its_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
