#include "plant/faults.h"

#include <stddef.h>

enum { RANDOM_STREAM = 0xFA17 };

#define SLIP_TIME 0.1 /* a cup slides in the jaws; it does not leap, s */

const char *injection_name(enum injection_kind kind)
{
    static const char *const names[INJECTION_KINDS] = {"dropout", "stuck",   "offset", "noise",
                                                       "delay",   "corrupt", "unplug", "push",
                                                       "torque",  "jam",     "slip",   "brownout"};
    return names[kind];
}

double fault_schedule_onset(const struct fault_schedule *schedule)
{
    double onset = schedule->count > 0 ? INFINITY : 0;
    for (int i = 0; i < schedule->count; i++)
        onset = lesser(onset, schedule->items[i].at);
    return onset;
}

static bool by_chance(struct injector *injector, double share)
{
    return random_between(&injector->random, 0, 1) < share;
}

/* Queues the reading, and swaps in the newest from before `until` that is later than the `last`. */
static void delay_joint(struct delayed_angles *queue, struct joint_reading *reading, double last,
                        double until)
{
    if (reading->fresh && queue->put - queue->taken < DELAY_SLOTS)
        queue->slots[queue->put++ % DELAY_SLOTS] =
            (struct timed_angle){reading->time, reading->angle};
    reading->fresh = false;
    while (queue->taken != queue->put && queue->slots[queue->taken % DELAY_SLOTS].time <= until) {
        const struct timed_angle late = queue->slots[queue->taken++ % DELAY_SLOTS];
        reading->time = late.time;
        reading->angle = late.angle;
        reading->fresh = late.time >= last;
    }
}

static void spoil_joint(struct injector *injector, const struct injection *fault, int j, double now,
                        struct sensors *sensors)
{
    struct joint_reading *reading = &sensors->joints[j];
    struct bus_health *bus = &sensors->buses[DEVICE_ARM];
    if (fault->kind == INJECT_DELAY)
        delay_joint(&injector->late_joints[j], reading, injector->joints[j].time,
                    now - fault->amount);
    if (fault->kind == INJECT_UNPLUG) {
        bus->unplugged = injector->arm_unplugged = true;
        reading->fresh = false;
    }
    if (!reading->fresh)
        return;
    if (fault->kind == INJECT_STUCK)
        reading->angle = injector->joints[j].angle;
    if (fault->kind == INJECT_OFFSET)
        reading->angle += fault->amount;
    if (fault->kind == INJECT_NOISE)
        reading->angle += fault->amount * random_normal(&injector->random);
    if (fault->kind == INJECT_DROPOUT ||
        (fault->kind == INJECT_CORRUPT && by_chance(injector, fault->amount))) {
        reading->fresh = false;
        bus->bad_frames++;
    }
}

static void delay_imu(struct delayed_samples *queue, struct sensors *sensors, double last,
                      double until)
{
    for (int i = 0; i < sensors->imu_count && queue->put - queue->taken < DELAY_SLOTS; i++)
        queue->slots[queue->put++ % DELAY_SLOTS] = sensors->imu[i];
    sensors->imu_count = 0;
    while (queue->taken != queue->put && sensors->imu_count < IMU_SAMPLES_MAX &&
           queue->slots[queue->taken % DELAY_SLOTS].time <= until) {
        sensors->imu[sensors->imu_count] = queue->slots[queue->taken++ % DELAY_SLOTS];
        sensors->imu_count += sensors->imu[sensors->imu_count].time >= last;
    }
}

static struct vec3 noise(struct injector *injector, struct vec3 deviation)
{
    deviation.x *= random_normal(&injector->random);
    deviation.y *= random_normal(&injector->random);
    deviation.z *= random_normal(&injector->random);
    return deviation;
}

/* False if the sample is lost. */
static bool spoil_sample(struct injector *injector, const struct injection *fault,
                         struct imu_sample *sample)
{
    if (fault->kind == INJECT_STUCK) {
        sample->gyro = injector->imu.gyro;
        sample->accel = injector->imu.accel;
    }
    if (fault->kind == INJECT_OFFSET) {
        sample->gyro = vec3_add(sample->gyro, fault->gyro);
        sample->accel = vec3_add(sample->accel, fault->accel);
    }
    if (fault->kind == INJECT_NOISE) {
        sample->gyro = vec3_add(sample->gyro, noise(injector, fault->gyro));
        sample->accel = vec3_add(sample->accel, noise(injector, fault->accel));
    }
    if (fault->kind == INJECT_CORRUPT)
        return !by_chance(injector, fault->amount);
    return fault->kind != INJECT_DROPOUT && fault->kind != INJECT_UNPLUG;
}

static void spoil_imu(struct injector *injector, const struct injection *fault, double now,
                      struct sensors *sensors)
{
    struct bus_health *bus = &sensors->buses[DEVICE_IMU];
    if (fault->kind == INJECT_DELAY)
        delay_imu(&injector->late_imu, sensors, injector->imu.time, now - fault->amount);
    if (fault->kind == INJECT_UNPLUG)
        bus->unplugged = true;
    int kept = 0;
    for (int i = 0; i < sensors->imu_count; i++) {
        if (spoil_sample(injector, fault, &sensors->imu[i]))
            sensors->imu[kept++] = sensors->imu[i];
        else if (fault->kind == INJECT_CORRUPT)
            bus->bad_frames++;
    }
    sensors->imu_count = kept;
}

static void add_disturbance(struct disturbance *sum, const struct injection *fault, double time)
{
    if (fault->kind == INJECT_PUSH)
        sum->push = vec3_add(sum->push, fault->vector);
    if (fault->kind == INJECT_JAM)
        sum->jammed |= fault->joints;
    if (fault->kind == INJECT_BROWNOUT)
        sum->supply_drop = greater(sum->supply_drop, fault->amount);
    if (fault->kind == INJECT_SLIP) {
        double share = lesser((time - fault->at) / SLIP_TIME, 1);
        sum->slip = vec3_add_scaled(sum->slip, fault->vector, share * share * (3 - 2 * share));
    }
    for (int j = 0; j < MAX_JOINTS; j++)
        if (fault->kind == INJECT_TORQUE && (fault->joints & (1U << j)))
            sum->torque[j] += fault->amount;
}

/* A reading that is not fresh is the last good one, so it must not leak the plant's newer angle. */
static void remember(struct injector *injector, struct sensors *sensors)
{
    for (int j = 0; j < MAX_JOINTS; j++) {
        if (sensors->joints[j].fresh || !injector->begun)
            injector->joints[j] = sensors->joints[j];
        sensors->joints[j].time = injector->joints[j].time;
        sensors->joints[j].angle = injector->joints[j].angle;
    }
    if (sensors->imu_count > 0)
        injector->imu = sensors->imu[sensors->imu_count - 1];
}

void injector_begin(struct injector *injector, const struct fault_schedule *schedule, uint64_t seed)
{
    injector->schedule = schedule && schedule->count > 0 ? schedule : NULL;
    injector->random = random_seeded(seed, RANDOM_STREAM);
    injector->begun = injector->arm_unplugged = false;
}

void injector_read(struct injector *injector, struct plant *plant, double now, double time,
                   struct sensors *sensors)
{
    plant->ops->read(plant, now, sensors);
    if (!injector->schedule)
        return;
    if (!injector->begun)
        remember(injector, sensors);
    injector->begun = true;
    struct disturbance disturbance = {0};
    injector->arm_unplugged = false;
    for (int i = 0; i < injector->schedule->count; i++) {
        const struct injection *fault = &injector->schedule->items[i];
        if (time < fault->at || time >= fault->at + fault->duration)
            continue;
        add_disturbance(&disturbance, fault, time);
        if (fault->imu)
            spoil_imu(injector, fault, now, sensors);
        for (int j = 0; j < MAX_JOINTS; j++)
            if (fault->joints & (1U << j))
                spoil_joint(injector, fault, j, now, sensors);
    }
    remember(injector, sensors);
    if (plant->ops->disturb)
        plant->ops->disturb(plant, &disturbance);
}

void injector_write(struct injector *injector, struct plant *plant, double now,
                    const struct goals *goals)
{
    static const struct goals nothing = {TORQUE_LEAVE, JAWS_LEAVE, {{0}, {0}, {0}}};
    plant->ops->write(plant, now, injector->arm_unplugged ? &nothing : goals);
}

void injector_end(struct injector *injector, struct plant *plant)
{
    if (injector->schedule && plant->ops->disturb)
        plant->ops->disturb(plant, &(struct disturbance){0});
    injector_begin(injector, NULL, 0);
}
