/* The servos' bodies: their power, what they sense, and the jaws. */
#include "emulator/servo_bus.h"

#include <stdlib.h>
#include <string.h>

#include "devices/feetech/lerobot.h"

static const double boot_time = 0.15;  /* s */
static const double jaw_stiffness = 5; /* share of full effort, for each rad */

bool unit_overloaded(struct servo_unit *unit, double threshold, double time)
{
    if (fabs(unit->load) <= threshold)
        unit->strained = unit->world->now;
    return unit->world->now - unit->strained > time;
}

void unit_act(struct servo_bus *bus, struct servo_unit *unit)
{
    bus->family->sense(unit);
    if (unit->joint == GRIPPER || unit->second || !bus->world->plant)
        return;
    struct sim_drive drive = bus->family->drive(unit);
    drive.goal += bus->world->settings.devices.arm.trim[unit->joint];
    drive.torque_on &= !unit->unpowered;
    world_drive(bus->world, unit->joint, &drive, 0);
}

static void power_on(struct servo_bus *bus, struct servo_unit *unit, bool hold, double goal)
{
    memcpy(unit->registers, unit->stored, sizeof unit->registers);
    unit->faults = 0;
    unit->strained = unit->heard = bus->world->now;
    bus->family->power_on(unit, hold, goal);
    unit_act(bus, unit);
}

void unit_restart(struct servo_bus *bus, struct servo_unit *unit)
{
    unit->deaf_until = greater(unit->deaf_until, bus->world->now + boot_time);
    power_on(bus, unit, false, 0);
}

/* The jaws have no dynamics: they run at their speed cap until the cup stops them, half way. */
static void move_jaws(struct servo_bus *bus, struct servo_unit *unit)
{
    const struct gripper_settings *gripper = &bus->world->settings.devices.arm.gripper;
    struct plant *plant = bus->world->plant;
    struct sim_drive drive = bus->family->drive(unit);
    double reach = lesser(drive.speed_cap, 5) * (bus->world->now - bus->jaws_time);
    double opening = copysign(1, gripper->open - gripper->closed),
           cup = (gripper->open + gripper->closed) / 2;
    bool powered = drive.torque_on && !unit->unpowered,
         outside = opening * (unit->angle - cup) >= 0;
    if (powered)
        unit->angle += clamp(drive.goal - unit->angle, -reach, reach);
    bool stalled = powered && !bus->no_cup && plant && sim_offers_cup(plant) && outside &&
                   opening * (unit->angle - cup) <= 0 && opening * (drive.goal - cup) < 0;
    if (stalled != bus->holding)
        sim_jaws(plant, stalled ? JAWS_CLOSE : JAWS_OPEN);
    bus->holding = stalled;
    bus->jaws_time = bus->world->now;
    unit->angle = stalled ? cup : unit->angle;
    unit->load =
        stalled ? clamp(jaw_stiffness * (drive.goal - cup), -drive.effort, drive.effort) : 0;
}

static void feel(struct servo_unit *unit)
{
    const struct settings *settings = &unit->world->settings;
    int j = unit->joint == GRIPPER ? settings->rig.robot.joint_count - 1 : unit->joint;
    const struct joint_reading *joint = &unit->world->sensors.joints[j];
    unit->voltage = unit->supply > 0 ? unit->supply : joint->voltage;
    unit->temperature = joint->temperature;
    if (unit->joint == GRIPPER)
        return;
    unit->angle = joint->angle - settings->devices.arm.trim[j];
    unit->load = joint->load;
}

void servo_bus_step(void *self)
{
    struct servo_bus *bus = self;
    for (struct servo_unit *unit = bus->units; unit < bus->end; unit++) {
        feel(unit);
        if (unit->joint == GRIPPER)
            move_jaws(bus, unit);
        bool changed = bus->world->unpowered != unit->unpowered;
        unit->unpowered = bus->world->unpowered;
        if (changed)
            unit_restart(bus, unit);
        if (!unit->unpowered && bus->family->sense(unit))
            unit_act(bus, unit);
    }
}

static void add_unit(struct servo_bus *bus, int id, int joint, bool second,
                     const struct servo_calibration *calibrations)
{
    const struct dialect *dialect = bus->family->dialect;
    const struct arm_settings *arm = &bus->world->settings.devices.arm;
    struct servo_unit *unit = bus->end++;
    *unit = (struct servo_unit){bus->world, joint, .second = second};
    unit->angle = bus->holding ? (arm->gripper.open + arm->gripper.closed) / 2 : arm->gripper.open;
    feel(unit);
    int code = dialect_baud_code(dialect, arm->link.baud);
    unit_put(unit, dialect->baud.address, 1, code < 0 ? dialect_baud_code(dialect, 1000000) : code);
    unit_put(unit, dialect->id.address, 1, id);
    bus->family->make(unit, calibrations[joint]);
    memcpy(unit->stored, unit->registers, sizeof unit->stored);
    double goal =
        joint == GRIPPER ? arm->gripper.closed : bus->world->drives[joint].goal - arm->trim[joint];
    power_on(bus, unit, !bus->world->parked, goal);
}

bool servo_bus_start(void *self, struct error *error)
{
    struct servo_bus *bus = self;
    bus->world = bus->world ? bus->world : bus->wire.world;
    bus->family = bus->wire.emulation->family;
    bus->end = bus->units;
    const struct settings *settings = &bus->world->settings;
    const struct arm_settings *arm = &settings->devices.arm;
    struct servo_calibration calibrations[GRIPPER + 1] = {0};
    if (settings->rig.exact)
        return FAIL(error, STATUS_BAD_INPUT,
                    "A rig whose joints are exact has no servos to emulate.");
    if (!lerobot_read(arm->calibration, LEROBOT_FOLLOWER, arm, &settings->rig.robot, calibrations,
                      error))
        return false;
    bus->holding = !bus->world->parked && !settings->profile.empty_handed;
    bus->jaws_time = bus->world->now;
    for (int j = 0; j < settings->rig.robot.joint_count; j++) {
        add_unit(bus, arm->ids[j], j, false, calibrations);
        if (arm->pair_ids[j])
            add_unit(bus, arm->pair_ids[j], j, true, calibrations);
    }
    if (arm->gripper.id)
        add_unit(bus, arm->gripper.id, GRIPPER, false, calibrations);
    return true;
}

static bool provoke_register(struct servo_bus *bus, struct servo_unit *unit, const char *line)
{
    double n[3];
    bool peek = line_is(line, "peek", 2, n);
    if ((!peek && !line_is(line, "poke", 3, n)) || n[0] < 0 || n[1] < 1 || n[1] > 4 ||
        n[0] + n[1] > UNIT_REGISTERS)
        return false;
    int address = (int)n[0], size = (int)n[1];
    if (peek)
        notes_add(&bus->world->answer, "%u", unit_get(unit, address, size));
    else
        unit_put(unit, address, size, n[2]);
    if (!peek && address < bus->family->ram)
        memcpy(unit->stored + address, unit->registers + address, (size_t)size);
    return true;
}

static bool provoke_unit(struct servo_bus *bus, struct servo_unit *unit, const char *line)
{
    double n = 0;
    if (line_is(line, "mute", 0, NULL) || line_is(line, "unmute", 0, NULL))
        unit->deaf_until = *line == 'm' ? INFINITY : 0;
    else if (line_is(line, "restart", 0, NULL))
        unit_restart(bus, unit);
    else if (line_is(line, "fault", 1, &n))
        unit->faults = (unsigned)(int)n;
    else if (line_is(line, "shift", 1, &n))
        unit->zero += n;
    else if (line_is(line, "undefined", 1, &n) && n >= 0 && n < UNIT_REGISTERS)
        unit->undefined[(int)n] = true;
    else if (line_is(line, "stores", 0, NULL))
        notes_add(&bus->world->answer, "%d", unit->stores);
    else if (!line_is(line, "supply", 1, &unit->supply) &&
             !line_sets(line, "no-fast-read", &unit->no_fast_read) &&
             !provoke_register(bus, unit, line))
        return false;
    feel(unit);
    unit_act(bus, unit);
    return true;
}

/* "no-cup", or an id or "all" and then what to do. */
bool servo_bus_provoke(void *self, const char *line)
{
    struct servo_bus *bus = self;
    const char *rest = strchr(line, ' ');
    bool all = strncmp(line, "all ", strlen("all ")) == 0,
         known = line_sets(line, "no-cup", &bus->no_cup);
    for (struct servo_unit *unit = bus->units; rest && unit < bus->end; unit++)
        if (all || unit->registers[bus->family->dialect->id.address] == strtol(line, NULL, 10))
            known = provoke_unit(bus, unit, rest + 1);
    return known;
}
