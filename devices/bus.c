#include "devices/bus.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"

enum { BUS_PRIORITY = 70, SAMPLES_QUEUED = 512, TIMED_READS = 12 };

static const double reopen_interval = 0.25; /* s */

static bool is_arm(const struct bus *bus)
{
    return bus->place.driver->device == DEVICE_ARM;
}

/* The mask of this bus's joints that have torque. */
static unsigned with_torque(const struct bus *bus)
{
    unsigned mask = 0;
    for (int j = 0; j < MAX_JOINTS; j++)
        mask |= (unsigned)bus->state.reading.joints[j].torque_on << j;
    return mask & bus->place.joints;
}

/* Gives the mask of joints that answered. */
static unsigned read_arm(struct bus *bus, struct bus_tally *tally)
{
    struct joint_reading *joints = bus->state.reading.joints;
    for (int j = 0; j < MAX_JOINTS; j++)
        joints[j].fresh = false;
    double start = clock_now();
    bus->place.driver->arm.read(bus->device, &bus->state.reading, tally);
    bus->state.round_trip = (float)(clock_now() - start);
    unsigned answered = 0;
    double heard = 0;
    for (int j = 0; j < MAX_JOINTS; j++) {
        answered |= (unsigned)joints[j].fresh << j;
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
        answered = read_arm(bus, &(struct bus_tally){0});
        if (answered == place->joints)
            *quickest = lesser(*quickest, bus->state.round_trip);
    }
    for (int j = 0; j < MAX_JOINTS && !isfinite(*quickest); j++)
        if (place->joints & ~answered & 1U << j)
            return FAIL(error, STATUS_RIG_FAULT,
                        "%s (id %d) on %s gives no usable position. Check its cable and supply, "
                        "then run \"spillrig probe %s\".",
                        place->rig->robot.links[j].name, place->devices->arm.ids[j], place->port,
                        place->port);
    return true;
}

bool bus_open(struct bus *bus, const struct bus_place *place, struct notes *notes,
              struct error *error)
{
    *bus = (struct bus){.place = *place};
    latest_init(&bus->order, sizeof(struct bus_order));
    latest_init(&bus->report, sizeof(struct bus_report));
    pthread_mutex_init(&bus->refusal_lock, NULL);
    ring_init(&bus->samples, sizeof(struct imu_sample), SAMPLES_QUEUED);
    sem_init(&bus->wake, 0, 0);
    if (!budget_check(place, 0, error))
        return false;
    bus->device = place->driver->open(&bus->place, error);
    if (!bus->device)
        return false;

    double measured = 0;
    if (is_arm(bus) && !(time_reads(bus, &measured, error) && budget_check(place, measured, error)))
        return false;
    char trip[48] = "";
    if (measured > 0)
        snprintf(trip, sizeof trip, ", round trip %.1f ms", 1e3 * measured);
    notes_add(notes, "%s: %s on %s, %.0f %% busy%s", device_name(place->driver->device),
              place->driver->name, place->port, 100 * budget_load(place, measured), trip);
    const char *caution = place->driver->caution ? place->driver->caution(place) : NULL;
    if (caution && !strstr(notes->text, caution))
        notes_add(notes, "%s", caution);
    latest_put(&bus->report, &bus->state);
    return true;
}

/* By the same path, which a udev rule or /dev/serial/by-id keeps true. True if it is open. */
static bool reopen(struct bus *bus)
{
    if (!bus->device && clock_now() >= bus->retry_at) {
        bus->device = bus->place.driver->open(&bus->place, &(struct error){0});
        bus->retry_at = clock_now() + reopen_interval;
    }
    return bus->device;
}

static void account(struct bus *bus, const struct bus_tally *tally)
{
    atomic_fetch_add(&bus->bad_frames, tally->bad_frames);
    atomic_store(&bus->unplugged, tally->gone);
    if (!tally->gone)
        return;
    /* While it stays open, the adapter would come back under another name. */
    bus->place.driver->close(bus->device);
    bus->device = NULL;
    bus->engaged = false;
    bus->retry_at = clock_now() + reopen_interval;
}

static void engage(struct bus *bus)
{
    struct error error;
    if (bus->device)
        bus->engaged = bus->place.driver->arm.engage(bus->device, &error);
    else
        error_set(&error, STATUS_RIG_FAULT, "%s is unplugged, or its servos have no power.",
                  bus->place.port);
    bus->state.refused = !bus->engaged;
    pthread_mutex_lock(&bus->refusal_lock);
    bus->refusal = bus->engaged ? (struct error){0} : error;
    pthread_mutex_unlock(&bus->refusal_lock);
}

static void obey(struct bus *bus, const struct bus_order *order, struct bus_tally *tally)
{
    const struct arm_ops *arm = &bus->place.driver->arm;
    if (order->torque == TORQUE_DRIVE && bus->engaged)
        arm->write(bus->device, &order->goals, tally);
    if (order->torque == TORQUE_OFF && (bus->engaged || with_torque(bus))) {
        arm->release(bus->device, tally);
        bus->engaged = false;
    }
    if (order->jaw_moves != bus->jaw_moves && arm->jaws)
        arm->jaws(bus->device, order->jaws, tally);
}

static void exchange(struct bus *bus, const struct bus_order *order)
{
    bool open = reopen(bus);
    bool still_wanted = order->torque == TORQUE_ENGAGE || order->torque == TORQUE_DRIVE;
    if (order->engagements != bus->state.engagements && still_wanted &&
        !atomic_load(&bus->stopping))
        engage(bus);
    if (open) {
        struct bus_tally tally = {0};
        obey(bus, order, &tally);
        read_arm(bus, &tally);
        account(bus, &tally);
    }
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
        if (!last || bus->device)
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
        struct bus_tally tally = {0};
        int count = bus->place.driver->imu.read(bus->device, samples, &tally);
        for (int i = 0; i < count; i++)
            ring_push(&bus->samples, &samples[i]);
        account(bus, &tally);
    }
    return NULL;
}

bool bus_start(struct bus *bus, struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&bus->thread, NULL, is_arm(bus) ? serve_arm : serve_imu, bus);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return FAIL(error, STATUS_RIG_FAULT, "No thread can be started for %s: %s.",
                    bus->place.port, strerror(failure));
    bus->running = true;
    pthread_setname_np(bus->thread, is_arm(bus) ? "arm-bus" : "imu-bus");
    pthread_setschedparam(bus->thread, SCHED_FIFO, &(struct sched_param){BUS_PRIORITY});
    return true;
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
    if (bus->device)
        bus->place.driver->close(bus->device);
    sem_destroy(&bus->wake);
    ring_free(&bus->samples);
    latest_free(&bus->report);
    latest_free(&bus->order);
}
