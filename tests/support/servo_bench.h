/* An arm's driver on its emulation, called directly. */
#pragma once

#include "base/clock.h"
#include "support/check.h"
#include "support/virtual_rig.h"

struct bench {
    struct virtual_rig *rig;
    struct bus_place places[RIG_BUSES_MAX];
    const struct driver *driver;
    struct device_line *arm;
    struct arm_reading reading;
    struct joint_state goals;
    struct error error;
};

/* As a test's set-up and tear-down. */
int bench_make(void **state);
void bench_close(struct bench *b);
int bench_free(void **state);

/* Replaces any emulator that is running. It has no IMU. */
struct bench *bench_start(void **state, const char *name, unsigned flags);
bool bench_open(struct bench *b);

/* Gives the mask of joints that answered. */
unsigned bench_poll(struct bench *b);
void bench_poll_all(struct bench *b);
void bench_drive(struct bench *b, double seconds);

/* Leaves the held goals in `goals`. */
bool bench_engage(struct bench *b);

/* Opens and engages, or fails the test. */
void bench_hold(struct bench *b);

/* Writes a frame, given in hex, as another program would. Gives how many bytes come back. */
int bench_send(struct bench *b, const char *frame);

/* A register, from inside the emulator. */
int bench_peek(const struct bench *b, int id, int address, int size);
struct finding bench_probe(struct bench *b);

/* Applies the changes, checks that none is left, and gives them. */
struct notes bench_set_up(struct bench *b);
void bench_assert_still(const struct bench *b, const double before[MAX_JOINTS], double tolerance);

/* Polls until the condition holds, however busy the computer is. */
#define await(b, condition)                                                                        \
    for (double until = clock_now() + 10; bench_poll(b), !(condition);)                            \
    assert_below(clock_now(), until)

#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_make, bench_free)
