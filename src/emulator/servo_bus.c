/* The servos' bodies: their power, what they sense, and the jaws. */
#include "emulator/servo_bus.h"

#include <stdlib.h>
#include <string.h>

#include "devices/feetech/lerobot.h"

static const double boot_time = 0.15;      /* s */
static const double cup_width_share = 0.5; /* of the jaws' travel */
static const double jaw_stiffness = 5;     /* share of full effort, for each rad */

uint32_t unit_get(const struct servo_unit *unit, int address, int size)
{
    return word_at(unit->registers + address, (size_t)size);
}

void unit_put(struct servo_unit *unit, int address, int size, uint32_t value)
{
    word_put(unit->registers + address, (size_t)size, value);
}

bool span_covers(struct reg_span span, int address)
{
    return address >= span.address && address < span.address + span.size;
}

bool unit_overloaded(struct servo_unit *unit, double threshold, double time, double now)
{
    if (fabs(unit->load) <= threshold)
        unit->strained = now;
    return now - unit->strained > time;
}

uint8_t servo_bus_baud_code(const struct servo_bus *bus)
{
    uint8_t usual = 0;
    for (uint8_t code = 0; bus->model->bauds[code]; code++) {
        if (bus->model->bauds[code] == bus->world->settings->devices.arm.link.baud)
            return code;
        if (bus->model->bauds[code] == 1000000)
            usual = code;
    }
    return usual;
}

void unit_act(struct servo_bus *bus, struct servo_unit *unit)
{
    if (unit->joint == GRIPPER || unit->second || !bus->world->plant)
        return;
    struct sim_drive drive = bus->model->drive(bus, unit);
    drive.goal += bus->world->settings->devices.arm.trim[unit->joint];
    drive.torque_on &= !unit->unpowered;
    world_drive(bus->world, unit->joint, &drive, 0);
}

static void power_on(struct servo_bus *bus, struct servo_unit *unit, bool hold, double goal)
{
    memcpy(unit->registers, unit->stored, sizeof unit->registers);
    unit->faults = 0;
    unit->strained = bus->world->now;
    unit->heard = bus->world->now;
    bus->model->power_on(bus, unit, hold, goal);
    bus->model->sense(unit, bus->world->now);
    unit_act(bus, unit);
}

void unit_restart(struct servo_bus *bus, struct servo_unit *unit)
{
    unit->deaf_until = greater(unit->deaf_until, bus->world->now + boot_time);
    power_on(bus, unit, false, 0);
}

static double cup_angle(const struct gripper_settings *gripper)
{
    return gripper->closed + cup_width_share * (gripper->open - gripper->closed);
}

/* The jaws have no dynamics: they run at their speed cap until the cup stops them. */
static void move_jaws(struct servo_bus *bus, struct servo_unit *unit)
{
    const struct gripper_settings *gripper = &bus->world->settings->devices.arm.gripper;
    struct sim_drive drive = bus->model->drive(bus, unit);
    double reach = lesser(drive.speed_cap, 5) * (bus->world->now - bus->jaws.time);
    double opening = copysign(1, gripper->open - gripper->closed), cup = cup_angle(gripper);
    bool powered = drive.torque_on && !unit->unpowered;
    bool outside = opening * (bus->jaws.angle - cup) >= 0;
    if (powered)
        bus->jaws.angle += clamp(drive.goal - bus->jaws.angle, -reach, reach);
    bool offered = bus->jaws.cup && (!bus->world->plant || sim_offers_cup(bus->world->plant));
    bool stalled = powered && offered && outside && opening * (bus->jaws.angle - cup) <= 0 &&
                   opening * (drive.goal - cup) < 0;
    if (stalled)
        bus->jaws.angle = cup;
    if (stalled != bus->jaws.holding && bus->world->plant)
        sim_jaws(bus->world->plant, stalled ? JAWS_CLOSE : JAWS_OPEN);
    bus->jaws.holding = stalled;
    bus->jaws.time = bus->world->now;
    unit->angle = bus->jaws.angle;
    unit->load =
        stalled ? clamp(jaw_stiffness * (drive.goal - cup), -drive.effort, drive.effort) : 0;
}

static void feel(struct servo_bus *bus, struct servo_unit *unit)
{
    const struct settings *settings = bus->world->settings;
    int j = unit->joint == GRIPPER ? settings->rig.robot.joint_count - 1 : unit->joint;
    const struct joint_reading *joint = &bus->world->sensors.joints[j];
    unit->voltage = unit->supply > 0 ? unit->supply : joint->voltage;
    unit->temperature = joint->temperature;
    if (unit->joint == GRIPPER)
        return;
    unit->angle = joint->angle - settings->devices.arm.trim[j];
    unit->load = joint->load;
}

double servo_bus_step(void *self)
{
    struct servo_bus *bus = self;
    for (struct servo_unit *unit = bus->units; unit < bus->units + bus->count; unit++) {
        feel(bus, unit);
        if (unit->joint == GRIPPER)
            move_jaws(bus, unit);
        bool unpowered = bus->world->unpowered, changed = unpowered != unit->unpowered;
        unit->unpowered = unpowered;
        if (changed)
            unit_restart(bus, unit);
        if (!unpowered && bus->model->sense(unit, bus->world->now))
            unit_act(bus, unit);
    }
    return INFINITY;
}

static void add_unit(struct servo_bus *bus, int id, int joint, bool second)
{
    const struct world *world = bus->world;
    const struct arm_settings *arm = &world->settings->devices.arm;
    struct servo_unit *unit = &bus->units[bus->count++];
    *unit = (struct servo_unit){.joint = joint, .second = second, .angle = bus->jaws.angle};
    feel(bus, unit);
    bus->model->make(bus, unit, id);
    memcpy(unit->stored, unit->registers, sizeof unit->stored);
    double goal =
        joint == GRIPPER ? arm->gripper.closed : world->drives[joint].goal - arm->trim[joint];
    power_on(bus, unit, !world->parked, goal);
}

bool servo_bus_fill(struct servo_bus *bus, const struct unit_model *model, struct world *world,
                    struct error *error)
{
    const struct arm_settings *arm = &world->settings->devices.arm;
    if (world->settings->rig.exact)
        return FAIL(error, STATUS_BAD_INPUT,
                    "A rig whose joints are exact has no servos to emulate.");
    if (!lerobot_read(arm, &world->settings->rig.robot, LEROBOT_FOLLOWER, bus->calibrations, error))
        return false;
    bus->model = model;
    bus->world = world;
    bus->jaws.holding = !world->parked && !world->settings->profile.empty_handed;
    bus->jaws.angle = !bus->jaws.holding ? arm->gripper.open : cup_angle(&arm->gripper);
    bus->jaws.time = world->now;
    bus->jaws.cup = true;
    for (int j = 0; j < world->settings->rig.robot.joint_count; j++) {
        add_unit(bus, arm->ids[j], j, false);
        if (arm->pair_ids[j])
            add_unit(bus, arm->pair_ids[j], j, true);
    }
    if (arm->gripper.id)
        add_unit(bus, arm->gripper.id, GRIPPER, false);
    return true;
}

bool servo_bus_start(struct servo_bus *bus, const struct unit_model *model,
                     struct emulator *emulator, struct world *world, struct error *error)
{
    bus->wire =
        wire_serial(emulator, "arm", (struct serial_format){0}, servo_bus_receive, bus, error);
    return bus->wire && servo_bus_fill(bus, model, world, error);
}

static bool provoke_register(struct servo_bus *bus, struct servo_unit *unit, const char *line)
{
    double n[3];
    bool peek = provocation_is(line, "peek", 2, n);
    if (!peek && !provocation_is(line, "poke", 3, n))
        return false;
    int address = (int)n[0], size = (int)n[1];
    if (address < 0 || size < 1 || size > 4 || address + size > UNIT_REGISTERS)
        return false;
    if (peek) {
        notes_add(&bus->world->answer, "%u", unit_get(unit, address, size));
        return true;
    }
    unit_put(unit, address, size, (uint32_t)(int)n[2]);
    if (address < bus->model->ram)
        word_put(unit->stored + address, (size_t)size, (uint32_t)(int)n[2]);
    return true;
}

static bool provoke_unit(struct servo_bus *bus, struct servo_unit *unit, const char *line)
{
    double n = 0;
    if (provocation_is(line, "mute", 0, &n))
        unit->deaf_until = INFINITY;
    else if (provocation_is(line, "unmute", 0, &n))
        unit->deaf_until = 0;
    else if (provocation_is(line, "restart", 0, &n))
        unit_restart(bus, unit);
    else if (provocation_is(line, "fault", 1, &n))
        unit->faults = (unsigned)(int)n;
    else if (provocation_is(line, "supply", 1, &n))
        unit->supply = n;
    else if (provocation_is(line, "shift", 1, &n))
        unit->zero += n;
    else if (provocation_is(line, "undefined", 1, &n) && n >= 0 && n < UNIT_REGISTERS)
        unit->undefined[(int)n] = true;
    else if (provocation_is(line, "no-fast-read", 0, &n))
        unit->no_fast_read = true;
    else if (provocation_is(line, "stores", 0, &n))
        notes_add(&bus->world->answer, "%d", unit->stores);
    else if (!provoke_register(bus, unit, line))
        return false;
    feel(bus, unit);
    bus->model->sense(unit, bus->world->now);
    unit_act(bus, unit);
    return true;
}

/* "no-cup", or an id or "all" and then what to do. */
bool servo_bus_provoke(void *self, const char *line)
{
    struct servo_bus *bus = self;
    if (provocation_is(line, "no-cup", 0, NULL)) {
        bus->jaws.cup = false;
        return true;
    }
    const char *rest = strchr(line, ' ');
    bool all = strncmp(line, "all ", strlen("all ")) == 0, known = false;
    long id = strtol(line, NULL, 10);
    for (struct servo_unit *unit = bus->units; rest && unit < bus->units + bus->count; unit++)
        if (all || unit->registers[bus->model->id] == id)
            known = provoke_unit(bus, unit, rest + 1);
    return known;
}
