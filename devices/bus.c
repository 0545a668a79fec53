#include "devices/bus.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"

enum { BUS_PRIORITY = 70, SAMPLES_QUEUED = 512, TIMED_READS = 12 };

static const double reopen_interval = 0.25; /* s */

/* Gives the mask of joints that answered. */
static unsigned read_arm(struct bus *bus)
{
    struct joint_reading *joints = bus->state.reading.joints;
    for (int j = 0; j < MAX_JOINTS; j++)
        joints[j].fresh = false;
    double start = clock_now(), heard = 0;
    bus->place.driver->read(bus->line, &bus->state.reading);
    bus->state.round_trip = (float)(clock_now() - start);
    unsigned answered = 0;
    bus->has_torque = false;
    for (int j = 0; j < MAX_JOINTS; j++) {
        answered |= (unsigned)joints[j].fresh << j;
        bus->has_torque |= joints[j].torque_on;
        heard = greater(heard, joints[j].time);
    }
    bus->engaged &= answered || start - heard < LONGEST_SILENCE;
    return answered;
}

/* The quickest whole read: a busy computer makes some slow, a slow adapter all of them. */
static bool time_reads(struct bus *bus, double *quickest, struct error *error)
{
    const struct bus_place *place = &bus->place;
    unsigned answered = 0;
    *quickest = INFINITY;
    for (int i = 0; i < TIMED_READS || (i < 4 * TIMED_READS && !isfinite(*quickest)); i++) {
        answered = read_arm(bus);
        if (answered == place->joints)
            *quickest = lesser(*quickest, bus->state.round_trip);
    }
    if (isfinite(*quickest))
        return true;
    int j = __builtin_ctz(place->joints & ~answered);
    return FAIL(error, STATUS_RIG_FAULT,
                "%s (id %d) on %s gives no usable position. Check its cable and supply, then run "
                "\"spillrig probe %s\".",
                place->rig->robot.links[j].name, place->devices->arm.ids[j], place->port,
                place->port);
}

/* By the same path, which a udev rule or /dev/serial/by-id keeps true. True if it is open. */
static bool reopen(struct bus *bus)
{
    if (!bus->line && clock_now() >= bus->retry_at) {
        bus->line = driver_open(&bus->place, &(struct error){0});
        bus->retry_at = clock_now() + reopen_interval;
    }
    return bus->line;
}

static void account(struct bus *bus)
{
    bus->bad_frames += bus->line->bad_frames;
    bus->unplugged = bus->line->serial.gone;
    if (!bus->line->serial.gone)
        return;
    /* While it stays open, the adapter would come back under another name. */
    driver_close(bus->line);
    bus->line = NULL;
    bus->engaged = false;
    bus->retry_at = clock_now() + reopen_interval;
}

static void engage(struct bus *bus)
{
    bus->engaged = bus->line && bus->place.driver->engage(bus->line);
    bus->state.refused = !bus->engaged;
    HOLD_LOCK(&bus->refusal_lock);
    if (bus->line)
        bus->refusal = bus->engaged ? (struct error){0} : bus->line->error;
    else
        error_set(&bus->refusal, STATUS_RIG_FAULT, "%s is unplugged, or its servos have no power.",
                  bus->place.port);
}

static void obey(struct bus *bus, const struct bus_order *order)
{
    const struct driver *driver = bus->place.driver;
    bus->line->bad_frames = 0; /* opening and engaging ride through their own */
    if (order->torque == TORQUE_DRIVE && bus->engaged)
        driver->write(bus->line, &order->goals);
    if (order->torque == TORQUE_OFF && (bus->engaged || bus->has_torque)) {
        driver->release(bus->line);
        bus->engaged = false;
    }
    if (order->jaw_moves != bus->jaw_moves && driver->jaws)
        driver->jaws(bus->line, order->jaws);
    read_arm(bus);
    account(bus);
}

static void exchange(struct bus *bus, const struct bus_order *order)
{
    bool open = reopen(bus), still_wanted = order->torque >= TORQUE_ENGAGE && !bus->stopping;
    if (order->engagements != bus->state.engagements && still_wanted)
        engage(bus);
    if (open)
        obey(bus, order);
    /* What was asked of an unplugged arm lapses: nothing may move when it comes back. */
    bus->state.engagements = order->engagements;
    bus->jaw_moves = order->jaw_moves;
    latest_put(&bus->report, &bus->state);
}

static void *serve_arm(void *context)
{
    struct bus *bus = context;
    for (bool last = false; !last;) {
        sem_wait(&bus->wake);
        while (sem_trywait(&bus->wake) == 0)
            continue;
        last = atomic_load(&bus->stopping);
        if (!last || bus->line)
            exchange(bus, latest_get(&bus->order));
    }
    return NULL;
}

static void *serve_imu(void *context)
{
    struct bus *bus = context;
    while (!atomic_load(&bus->stopping)) {
        if (!reopen(bus)) {
            struct timespec until = clock_timespec(bus->retry_at);
            sem_clockwait(&bus->wake, CLOCK_MONOTONIC, &until);
            continue;
        }
        struct imu_sample samples[DRIVER_SAMPLES_MAX];
        bus->line->bad_frames = 0;
        int count = bus->place.driver->sample(bus->line, samples);
        for (int i = 0; i < count; i++)
            ring_push(&bus->samples, &samples[i]);
        account(bus);
    }
    return NULL;
}

bool bus_open(struct bus *bus, const struct bus_place *place, struct notes *notes,
              struct error *error)
{
    *bus = (struct bus){.place = *place, .refusal_lock = PTHREAD_MUTEX_INITIALIZER};
    latest_init(&bus->order, sizeof(struct bus_order));
    latest_init(&bus->report, sizeof(struct bus_report));
    ring_init(&bus->samples, sizeof(struct imu_sample), SAMPLES_QUEUED);
    sem_init(&bus->wake, 0, 0);
    if (!budget_check(place, 0, error) || !(bus->line = driver_open(place, error)))
        return false;

    double measured = 0;
    if (place->joints &&
        !(time_reads(bus, &measured, error) && budget_check(place, measured, error)))
        return false;
    char trip[48] = "";
    if (measured > 0)
        snprintf(trip, sizeof trip, ", round trip %.1f ms", 1e3 * measured);
    notes_add(notes, "%s: %s on %s, %.0f %% busy%s", device_name(place->driver->device),
              place->driver->name, place->port, 100 * budget_load(place, measured), trip);
    const char *caution = bus->line->caution;
    if (caution && !strstr(notes->text, caution))
        notes_add(notes, "%s", caution);
    latest_put(&bus->report, &bus->state);
    bus->running = thread_start(&bus->thread, place->joints ? "arm-bus" : "imu-bus",
                                place->joints ? serve_arm : serve_imu, bus, error);
    if (bus->running)
        pthread_setschedparam(bus->thread, SCHED_FIFO, &(struct sched_param){BUS_PRIORITY});
    return bus->running;
}

void bus_send(struct bus *bus, const struct bus_order *order)
{
    latest_put(&bus->order, order);
    sem_post(&bus->wake);
}

void bus_close(struct bus *bus)
{
    atomic_store(&bus->stopping, true);
    sem_post(&bus->wake);
    if (bus->running)
        pthread_join(bus->thread, NULL);
    driver_close(bus->line);
    sem_destroy(&bus->wake);
    ring_free(&bus->samples);
    latest_free(&bus->report);
    latest_free(&bus->order);
}
