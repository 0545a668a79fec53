/* One port, its driver, and the thread that stands between them and the tick. */
#pragma once

#include <semaphore.h>

#include "base/latest.h"
#include "base/ring.h"
#include "base/thread.h"
#include "devices/driver.h"

/* What the tick wants now. One-off requests are counted, so a busy bus misses none. */
struct bus_order {
    enum torque torque;
    struct joint_state goals; /* with the trims taken off */
    enum jaws jaws;           /* the last that was asked for */
    unsigned engagements, jaw_moves;
};

struct bus_report {
    struct arm_reading reading;
    unsigned engagements; /* how many are dealt with */
    bool refused;         /* the last of them */
    float round_trip;     /* s */
};

struct bus {
    struct bus_place place;

    /* Between the two sides. */
    struct latest order, report;
    struct error refusal;         /* the last of torque */
    pthread_mutex_t refusal_lock; /* any client may ask; the tick never does */
    struct ring samples;
    atomic_int bad_frames;
    atomic_bool unplugged, stopping;
    sem_t wake;

    /* The thread's own, once it runs. */
    pthread_t thread;
    bool running;
    struct device_line *line; /* NULL while unplugged */
    struct bus_report state;
    unsigned jaw_moves;
    bool engaged, has_torque; /* by our order; at any joint, by the last reading */
    double retry_at;          /* s */
};

/* Opens the device, checks that the bus can carry its rate, and starts. Close it regardless. */
bool bus_open(struct bus *bus, const struct bus_place *place, struct notes *notes,
              struct error *error);

/* Starts one exchange on an arm's bus, in place of any that has not begun. Never waits. */
void bus_send(struct bus *bus, const struct bus_order *order);

/* Carries out the last order first. */
void bus_close(struct bus *bus);
