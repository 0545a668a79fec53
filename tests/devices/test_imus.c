/* The three IMU drivers against their emulations, and against streams that a test plays. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "devices/hipnuc/protocol.h"
#include "devices/modbus/driver.h"
#include "devices/stream/stream.h"
#include "support/check.h"
#include "support/scripted_port.h"
#include "support/virtual_rig.h"

struct bench {
    struct virtual_rig *rig;
    struct bus_place place;
    struct error error;
};

static void start(struct bench *b, const char *rig, unsigned flags)
{
    b->rig = virtual_rig_start(rig, flags | RIG_VIRTUAL_CLOCK,
                               (const char *[]){"imu.modbus.timeout=0.1", NULL});
    struct bus_place places[RIG_BUSES_MAX];
    const struct settings *settings = &b->rig->settings;
    int count = drivers_place(&settings->rig, &settings->devices, places, &b->error);
    assert_succeeds(count > 0, b->error);
    b->place = places[count - 1];
}

static struct finding probe(const struct driver *driver, const char *port, bool present)
{
    struct serial serial;
    struct error error;
    struct finding finding = {0};
    assert_succeeds(serial_open(&serial, port, (struct serial_format){.baud = 115200}, &error),
                    error);
    bool found = driver_probe(driver, &serial, &finding);
    found = found ||
            (present && driver_probe(driver, &serial, &finding)); /* a busy machine misses one */
    serial_close(&serial);
    assert_int_equal(found, present);
    return finding;
}

static void reads_gravity(struct bench *b)
{
    const struct driver *driver = b->place.driver;
    struct device_line *imu = driver_open(&b->place, &b->error);
    assert_succeeds(imu, b->error);
    struct imu_sample samples[DRIVER_SAMPLES_MAX];
    double last = 0;
    int total = 0;
    for (int i = 0; i < 200 && total < 20; i++) {
        int count = driver->sample(imu, samples);
        for (int k = 0; k < count; k++, total++) {
            assert_near(vec3_length(samples[k].accel), GRAVITY, 1);
            assert_between(samples[k].time, last + 1e-9, clock_now());
            last = samples[k].time;
        }
    }
    assert_above(total, 20);
    provoke(b->rig, "imu unplug");
    for (int i = 0; i < 20 && !imu->serial.gone; i++)
        driver->sample(imu, samples);
    assert_true(imu->serial.gone);
    driver_close(imu);
}

/* Probe, setup and first samples of a new device. The settings must outlast a loss of power. */
static void first_day(const char *rig, const char *quirk, const char *seen, const char *change)
{
    struct bench b;
    start(&b, rig, RIG_FACTORY);
    if (quirk)
        provoke(b.rig, "imu %s", quirk);
    const struct driver *driver = b.place.driver;
    if (seen)
        assert_contains(probe(driver, b.place.port, true).seen.text, seen);
    struct notes changes = {0}, left = {0};
    assert_succeeds(driver_set_up(&b.place, 0, true, &changes, &b.error), b.error);
    assert_contains(changes.text, change);
    provoke(b.rig, "imu power-cycle");
    clock_sleep_until(clock_now() + 0.1);
    assert_succeeds(driver_set_up(&b.place, 0, false, &left, &b.error), b.error);
    assert_string_equal(left.text, "");
    reads_gravity(&b);
    virtual_rig_stop(b.rig);
}

static void report_4_a_new_witmotion_is_found_and_its_content_and_rate_are_set(void **state)
{
    (void)state;
    first_day("so101", "needs-restart", "WitMotion IMU at 9600 baud", "rate (Hz): 10 -> 200");
}

static void a_new_hipnuc_is_set_up_whenever_it_takes_its_baud(void **state)
{
    (void)state;
    first_day("wx250", NULL, "APP_VER=154", "baud: 115200 -> 921600");
    first_day("wx250", "needs-restart", NULL, "rate (Hz): 100 -> 500");
}

static void a_new_modbus_imu_is_found_and_set_up(void **state)
{
    (void)state;
    first_day("modbus-arm", NULL, "unit 80 at 9600 baud", "0x0063: 0 -> 1");
}

/* Reports 13 and 14: libserialport cannot open a pseudo-terminal, and hides why an open fails. */
static void reports_13_and_14_a_virtual_port_opens_and_a_refusal_has_its_cause(void **state)
{
    (void)state;
    struct scripted_port port;
    struct serial serial;
    struct error error;
    scripted_port_open(&port, NULL);
    assert_succeeds(serial_open(&serial, port.path, (struct serial_format){.baud = 256000}, &error),
                    error);
    serial_close(&serial);
    scripted_port_close(&port);
    assert_false(serial_open(&serial, scratch_file("no-tty", ""), serial.format, &error));
    assert_contains(error.text, "Inappropriate ioctl");
}

static void report_3_silence_and_foreign_frames_are_told_apart(void **state)
{
    (void)state;
    struct bench b;
    start(&b, "modbus-arm", 0);
    b.place.driver = &witmotion_driver;
    assert_null(driver_open(&b.place, &b.error));
    assert_contains(b.error.text, "No bytes");
    assert_contains(b.error.text, "RS485");
    virtual_rig_stop(b.rig);

    start(&b, "wx250", 0);
    b.place.driver = &witmotion_driver;
    assert_null(driver_open(&b.place, &b.error));
    assert_contains(b.error.text, "but no WitMotion frames");
    virtual_rig_stop(b.rig);
}

/* A HiPNUC at 1 kHz, played by the test. */
struct played {
    struct scripted_port port;
    struct rig rig;
    atomic_bool opened;
    uint32_t sent;
    void *imu;
};

static void send_frames(struct played *p, int count)
{
    for (int i = 0; i < count; i++) {
        uint8_t frame[HI91_FRAME_SIZE];
        p->sent++;
        hi91_encode(&(struct hi91){.time = p->sent, .accel = {(float)p->sent}}, frame);
        assert_int_equal(write(p->port.far, frame, sizeof frame), sizeof frame);
    }
}

static void *stream_until_opened(void *context)
{
    struct played *p = context;
    while (!p->opened) {
        send_frames(p, 1);
        clock_sleep_until(clock_now() + 0.005);
    }
    return NULL;
}

/* Gives the number of the newest sample, after checking that none between is missing. */
static long drain(struct played *p, long before, double *time)
{
    struct imu_sample samples[DRIVER_SAMPLES_MAX];
    for (int tries = 0; before < p->sent && tries < 100; tries++) {
        int count = hipnuc_driver.sample(p->imu, samples);
        for (int i = 0; i < count; i++) {
            long number = lround(samples[i].accel.x / GRAVITY);
            assert_true(before < 0 ? number > -before : number == before + 1);
            before = number;
            *time = samples[i].time;
        }
    }
    return before;
}

static long play(struct played *p)
{
    *p = (struct played){.rig.imu.rate = 1000};
    scripted_port_open(&p->port, NULL);
    send_frames(p, 40); /* waiting from before */
    struct bus_place place = {.driver = &hipnuc_driver, .rig = &p->rig, .baud = 921600};
    memcpy(place.port, p->port.path, PORT_SIZE);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, stream_until_opened, p), 0);
    struct error error;
    p->imu = driver_open(&place, &error);
    p->opened = true;
    pthread_join(thread, NULL);
    assert_succeeds(p->imu, error);
    send_frames(p, 1);
    double time;
    return drain(p, -40, &time);
}

static void stop_playing(struct played *p)
{
    driver_close(p->imu);
    scripted_port_close(&p->port);
}

static void report_1_a_backlog_is_drained_and_its_samples_keep_their_age(void **state)
{
    (void)state;
    struct played p;
    play(&p);
    send_frames(&p, 45);
    clock_sleep_until(clock_now() + 0.1);
    struct imu_sample samples[DRIVER_SAMPLES_MAX];
    assert_int_equal(hipnuc_driver.sample(p.imu, samples), 45);
    assert_above(clock_now() - samples[0].time, 0.044);
    assert_near(samples[44].time - samples[0].time, 0.044, 1e-6);
    stop_playing(&p);
}

static void reports_2_and_5_old_bytes_are_dropped_and_bursts_at_1_khz_lose_nothing(void **state)
{
    (void)state;
    struct played p;
    long last = play(&p);
    double time = 0;
    for (int burst = 0; burst < 600; burst++) {
        send_frames(&p, 16);
        last = drain(&p, last, &time);
        assert_int_equal(last, p.sent);
    }
    assert_below(time, clock_now());
    stop_playing(&p);
}

static void *flood(void *context)
{
    static const char noise[4096] = "U";
    struct played *p = context;
    while (!p->opened)
        if (write(p->port.far, noise, sizeof noise) < 0)
            clock_sleep_until(clock_now() + 1e-4);
    return NULL;
}

static void a_port_that_never_falls_silent_is_given_up(void **state)
{
    (void)state;
    struct played p = {.rig.imu.rate = 200};
    scripted_port_open(&p.port, NULL);
    fcntl(p.port.far, F_SETFL, O_NONBLOCK);
    struct bus_place place = {.driver = &witmotion_driver, .rig = &p.rig, .baud = 115200};
    memcpy(place.port, p.port.path, PORT_SIZE);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, flood, &p), 0);
    struct error error;
    p.imu = driver_open(&place, &error);
    p.opened = true;
    pthread_join(thread, NULL);
    scripted_port_close(&p.port);
    assert_null(p.imu);
    assert_contains(error.text, "but no WitMotion frames");
}

static void probes_name_the_drives_and_pass_over_other_devices(void **state)
{
    (void)state;
    const char *set[] = {"arm.modbus.map=mks-servo42d", NULL};
    struct virtual_rig *rig = virtual_rig_start("modbus-arm", RIG_FACTORY | RIG_VIRTUAL_CLOCK, set);
    struct finding finding =
        probe(&modbus_arm_driver, rig->settings.devices.arm.modbus.ports[2], true);
    assert_contains(finding.seen.text, "unit 3 at 38400 baud, with Modbus off");
    assert_contains(finding.keys.text, "arm.modbus.map: mks-servo42d\narm.modbus.ports.3: ");
    probe(&witmotion_driver, rig->settings.devices.imu.link.port, false);
    virtual_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(report_1_a_backlog_is_drained_and_its_samples_keep_their_age),
        cmocka_unit_test(reports_2_and_5_old_bytes_are_dropped_and_bursts_at_1_khz_lose_nothing),
        cmocka_unit_test(report_3_silence_and_foreign_frames_are_told_apart),
        cmocka_unit_test(report_4_a_new_witmotion_is_found_and_its_content_and_rate_are_set),
        cmocka_unit_test(reports_13_and_14_a_virtual_port_opens_and_a_refusal_has_its_cause),
        cmocka_unit_test(a_new_hipnuc_is_set_up_whenever_it_takes_its_baud),
        cmocka_unit_test(a_new_modbus_imu_is_found_and_set_up),
        cmocka_unit_test(a_port_that_never_falls_silent_is_given_up),
        cmocka_unit_test(probes_name_the_drives_and_pass_over_other_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
