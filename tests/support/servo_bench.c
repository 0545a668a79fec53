#include "support/servo_bench.h"

#include "support/hex.h"

int bench_make(void **state)
{
    *state = test_calloc(1, sizeof(struct bench));
    return 0;
}

void bench_close(struct bench *b)
{
    if (b->arm)
        b->driver->close(b->arm);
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
    b->arm = b->driver->open(&b->places[0], &b->error);
    return b->arm;
}

unsigned bench_poll(struct bench *b)
{
    unsigned fresh = 0;
    for (int j = 0; j < b->rig->settings.rig.robot.joint_count; j++)
        b->reading.joints[j].fresh = false;
    b->driver->arm.read(b->arm, &b->reading, &b->tally);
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
        b->driver->arm.write(b->arm, &b->goals, &b->tally);
}

bool bench_engage(struct bench *b)
{
    if (!b->driver->arm.engage(b->arm, &b->error))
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
    uint8_t bytes[256];
    assert_succeeds(serial_open(&serial, b->places[0].port,
                                (struct serial_format){.baud = b->places[0].baud}, &b->error),
                    b->error);
    struct bytes request = hex(frame);
    serial_write(&serial, request.data, request.count);
    clock_sleep_until(clock_now() + 0.01);
    ssize_t count = serial_read(&serial, bytes, sizeof bytes, 0);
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
    struct finding finding = {.driver = b->driver};
    bench_close(b);
    assert_succeeds(
        serial_open(&serial, b->places[0].port, (struct serial_format){.baud = 9600}, &b->error),
        b->error);
    bool found = b->driver->probe(&serial, &finding);
    serial_close(&serial);
    assert_true(found);
    return finding;
}

struct notes bench_set_up(struct bench *b)
{
    struct notes changes = {0}, left = {0};
    bench_close(b);
    assert_succeeds(b->driver->setup(&b->places[0], true, &changes, &b->error), b->error);
    assert_succeeds(b->driver->setup(&b->places[0], false, &left, &b->error), b->error);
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
