#include "devices/hardware.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "devices/bus.h"

static const double stale_sample = 0.25; /* s */
static const double near_park = 10 * DEGREE;

struct hardware {
    struct plant plant;
    struct rig rig;
    struct device_settings devices;
    struct bus buses[RIG_BUSES_MAX];
    int bus_count;

    /* The tick's own. */
    struct bus_order order;
    enum jaws last_jaws;
    double sampled[MAX_JOINTS]; /* the time of each joint's last reading, s */
};

static void read_joint(struct hardware *hardware, int j, const struct bus_report *report,
                       double now, struct sensors *sensors)
{
    struct joint_reading joint = report->reading.joints[j];
    joint.fresh = joint.time != hardware->sampled[j];
    hardware->sampled[j] = joint.time;
    joint.time = lesser(joint.time, now);
    joint.angle += hardware->devices.arm.trim[j];
    joint.held_goal += hardware->devices.arm.trim[j];

    /* Torque that was found on does not count until the checks have passed. */
    bool pending = report->engagements != hardware->order.engagements;
    if (hardware->order.torque == TORQUE_ENGAGE && (pending || report->refused))
        joint.torque_on = false;
    if (hardware->order.torque == TORQUE_ENGAGE && pending)
        joint.alarms &= ~(ALARM_RESTARTED | ALARM_WATCHDOG);
    if (hardware->order.torque >= TORQUE_ENGAGE && !pending && report->refused)
        joint.alarms |= ALARM_REFUSED;
    sensors->joints[j] = joint;
}

static void read_arm(struct hardware *hardware, struct bus *bus, double now,
                     struct sensors *sensors)
{
    const struct bus_report *report = latest_get(&bus->report);
    for (int j = 0; j < MAX_JOINTS; j++)
        if (bus->place.joints & 1U << j)
            read_joint(hardware, j, report, now, sensors);
    struct bus_health *health = &sensors->buses[DEVICE_ARM];
    health->round_trip = fmaxf(health->round_trip, report->round_trip);

    /* With no gripper the user fixes the cup, and says so with `grip`. */
    if (bus->place.driver->jaws && hardware->devices.arm.gripper.id)
        sensors->grip = report->reading.grip;
    else
        sensors->grip = hardware->order.jaws == JAWS_CLOSE ? GRIP_HOLDING : GRIP_OPEN;
}

/* Takes the samples up to `now`. Of a backlog it keeps the newest. */
static void read_imu(struct bus *bus, double now, struct sensors *sensors)
{
    const struct imu_sample *sample = NULL;
    while ((sample = ring_peek(&bus->samples)) && sample->time <= now) {
        if (sensors->imu_count == IMU_SAMPLES_MAX)
            memmove(sensors->imu, sensors->imu + 1, --sensors->imu_count * sizeof *sample);
        if (now - sample->time < stale_sample)
            sensors->imu[sensors->imu_count++] = *sample;
        ring_drop(&bus->samples);
    }
}

static void hardware_read(struct plant *plant, double now, struct sensors *sensors)
{
    struct hardware *hardware = (struct hardware *)plant;
    memset(sensors->buses, 0, sizeof sensors->buses);
    sensors->imu_count = 0;
    for (int i = 0; i < hardware->bus_count; i++) {
        struct bus *bus = &hardware->buses[i];
        enum device device = bus->place.driver->device;
        sensors->buses[device].bad_frames += (uint16_t)atomic_exchange(&bus->bad_frames, 0);
        sensors->buses[device].unplugged |= atomic_load(&bus->unplugged);
        if (device == DEVICE_ARM)
            read_arm(hardware, bus, now, sensors);
        else
            read_imu(bus, now, sensors);
    }
}

static void hardware_write(struct plant *plant, double now, const struct goals *goals)
{
    (void)now;
    struct hardware *hardware = (struct hardware *)plant;
    struct bus_order *order = &hardware->order;
    order->engagements += goals->torque == TORQUE_ENGAGE && order->torque != TORQUE_ENGAGE;
    order->torque = goals->torque;
    if (goals->jaws != JAWS_LEAVE && goals->jaws != hardware->last_jaws) {
        order->jaws = goals->jaws;
        order->jaw_moves++;
    }
    hardware->last_jaws = goals->jaws;
    order->goals = goals->joints;
    for (int j = 0; j < hardware->rig.robot.joint_count; j++) {
        order->goals.angle[j] -= hardware->devices.arm.trim[j];
        if (order->torque == TORQUE_DRIVE &&
            !isfinite(order->goals.angle[j] + order->goals.speed[j]))
            order->torque = TORQUE_LEAVE;
    }
    for (int i = 0; i < hardware->bus_count; i++)
        if (hardware->buses[i].place.joints)
            bus_send(&hardware->buses[i], order);
}

static void hardware_explain(struct plant *plant, struct error *error)
{
    struct hardware *hardware = (struct hardware *)plant;
    for (struct bus *bus = hardware->buses; bus < hardware->buses + hardware->bus_count; bus++) {
        HOLD_LOCK(&bus->refusal_lock);
        if (bus->refusal.status != STATUS_PASS)
            *error = bus->refusal;
    }
}

static void hardware_close(struct plant *plant)
{
    struct hardware *hardware = (struct hardware *)plant;
    for (int i = 0; i < hardware->bus_count; i++)
        bus_close(&hardware->buses[i]);
    free(hardware);
}

static bool open_buses(struct hardware *hardware, struct notes *notes, struct error *error)
{
    struct bus_place places[RIG_BUSES_MAX];
    int count = drivers_place(&hardware->rig, &hardware->devices, places, error);
    if (count < 0)
        return false;
    if (count == 0 || places[0].driver->device != DEVICE_ARM)
        return FAIL(error, STATUS_RIG_FAULT,
                    "The rig \"%s\" has no arm.driver, so it can only be simulated. Use --plant "
                    "sim, or another --rig.",
                    hardware->rig.name);
    for (int i = 0; i < count; i++)
        if (!bus_open(&hardware->buses[hardware->bus_count++], &places[i], notes, error)) {
            error_prefix(error, "%s: ", device_name(places[i].driver->device));
            return false;
        }
    return true;
}

static void learn_facts(struct hardware *hardware, struct arm_facts *facts)
{
    bool holding = true, away = false;
    *facts = (struct arm_facts){0};
    for (int j = 0; j < hardware->rig.robot.joint_count; j++) {
        struct bus *bus = hardware->buses;
        while (!(bus->place.joints & 1U << j))
            bus++;
        const struct arm_reading *reading = &bus->state.reading; /* its thread has had no order */
        double trim = hardware->devices.arm.trim[j];
        facts->angle[j] = reading->joints[j].angle + trim;
        facts->low[j] = reading->low[j] + trim;
        facts->high[j] = reading->high[j] + trim;
        facts->voltage = greater(reading->joints[j].voltage, facts->voltage);
        holding &= reading->joints[j].torque_on;
        away |= fabs(facts->angle[j] - hardware->rig.park[j]) > near_park;
    }
    /* A bracket cannot tell. An arm found holding away from its rest is taken to carry the cup. */
    hardware->order.jaws = holding && away ? JAWS_CLOSE : JAWS_LEAVE;
}

struct plant *hardware_open(const struct rig *rig, const struct device_settings *devices,
                            struct arm_facts *facts, struct notes *notes, struct error *error)
{
    static const struct plant_ops ops = {.read = hardware_read,
                                         .write = hardware_write,
                                         .close = hardware_close,
                                         .explain = hardware_explain};
    struct hardware *hardware = allocated(calloc(1, sizeof *hardware));
    hardware->plant = (struct plant){&ops, devices->emulated ? PLANT_EMULATED : PLANT_HARDWARE};
    hardware->rig = *rig;
    hardware->devices = *devices;
    if (!open_buses(hardware, notes, error)) {
        hardware_close(&hardware->plant);
        return NULL;
    }
    learn_facts(hardware, facts);
    if (!rig->imu.fitted)
        notes_add(notes, "imu: none; tilt comes from the joints alone");
    return &hardware->plant;
}

bool hardware_absent(const struct rig *rig, const struct device_settings *devices)
{
    struct bus_place places[RIG_BUSES_MAX];
    int count = drivers_place(rig, devices, places, &(struct error){0});
    for (int i = 0; i < count; i++) {
        const char *port = places[i].port;
        if (port_is_tcp(port) || access(port, F_OK) == 0 || errno != ENOENT)
            return false;
    }
    return count >= 0;
}
