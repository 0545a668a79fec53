#include "support/servo_bench.h"

#include "support/hex.h"

int bench_make(void **state)
{
    *state = test_calloc(1, sizeof(struct bench));
    return 0;
}

void bench_close(struct bench *b)
{
    driver_close(b->arm);
    b->arm = NULL;
}

static void stop(struct bench *b)
{
    bench_close(b);
    if (b->rig)
        virtual_rig_stop(b->rig);
    b->rig = NULL;
}

int bench_free(void **state)
{
    stop(*state);
    test_free(*state);
    return 0;
}

struct bench *bench_start(void **state, const char *name, unsigned flags)
{
    struct bench *b = *state;
    stop(b);
    *b = (struct bench){.rig =
                            virtual_rig_start(name, flags | RIG_NO_IMU | RIG_VIRTUAL_CLOCK, NULL)};
    const struct settings *settings = &b->rig->settings;
    assert_int_equal(drivers_place(&settings->rig, &settings->devices, b->places, &b->error), 1);
    b->driver = b->places[0].driver;
    return b;
}

bool bench_open(struct bench *b)
{
    bench_close(b);
    b->arm = driver_open(&b->places[0], &b->error);
    return b->arm;
}

unsigned bench_poll(struct bench *b)
{
    unsigned fresh = 0;
    for (int j = 0; j < b->rig->settings.rig.robot.joint_count; j++)
        b->reading.joints[j].fresh = false;
    b->driver->read(b->arm, &b->reading);
    for (int j = 0; j < b->rig->settings.rig.robot.joint_count; j++)
        fresh |= (unsigned)b->reading.joints[j].fresh << j;
    return fresh;
}

void bench_poll_all(struct bench *b)
{
    double until = clock_now() + 10;
    while (bench_poll(b) != b->places[0].joints)
        assert_below(clock_now(), until);
}

void bench_drive(struct bench *b, double seconds)
{
    for (double until = clock_now() + seconds; clock_now() < until; bench_poll(b))
        b->driver->write(b->arm, &b->goals);
}

bool bench_engage(struct bench *b)
{
    bool engaged = b->driver->engage(b->arm);
    b->error = b->arm->error;
    if (!engaged)
        return false;
    bench_poll_all(b);
    for (int j = 0; j < b->rig->settings.rig.robot.joint_count; j++)
        b->goals.angle[j] = b->reading.joints[j].held_goal;
    return true;
}

void bench_hold(struct bench *b)
{
    assert_succeeds(bench_open(b), b->error);
    assert_succeeds(bench_engage(b), b->error);
}

int bench_send(struct bench *b, const char *frame)
{
    struct serial serial;
    assert_succeeds(serial_open(&serial, b->places[0].port,
                                (struct serial_format){.baud = b->places[0].baud}, &b->error),
                    b->error);
    struct bytes request = hex(frame);
    serial_write(&serial, request.data, request.count);
    clock_sleep_until(clock_now() + 0.01);
    size_t count = serial_receive(&serial, 0);
    serial_close(&serial);
    return (int)count;
}

int bench_peek(const struct bench *b, int id, int address, int size)
{
    return (int)provoke(b->rig, "arm %d peek %d %d", id, address, size);
}

struct finding bench_probe(struct bench *b)
{
    struct serial serial;
    struct finding finding = {0};
    bench_close(b);
    assert_succeeds(
        serial_open(&serial, b->places[0].port, (struct serial_format){.baud = 9600}, &b->error),
        b->error);
    bool found = driver_probe(b->driver, &serial, &finding);
    serial_close(&serial);
    assert_true(found);
    return finding;
}

struct notes bench_set_up(struct bench *b)
{
    struct notes changes = {0}, left = {0};
    bench_close(b);
    assert_succeeds(driver_set_up(&b->places[0], 0, true, &changes, &b->error), b->error);
    assert_succeeds(driver_set_up(&b->places[0], 0, false, &left, &b->error), b->error);
    assert_string_equal(left.text, "");
    return changes;
}

void bench_assert_still(const struct bench *b, const double before[MAX_JOINTS], double tolerance)
{
    double after[MAX_JOINTS];
    virtual_rig_truth(b->rig, after);
    for (int j = 0; j < b->rig->settings.rig.robot.joint_count; j++)
        assert_near(after[j], before[j], tolerance);
}
