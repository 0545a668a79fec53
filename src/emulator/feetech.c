/* STS3215 servos, firmware 3.10. Where reports differ, they take the worse behaviour. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "devices/feetech/protocol.h"
#include "emulator/servo_bus.h"

enum {
    LAST = TICKS_PER_TURN - 1,
    FULL = 1000,
    LEAST_SPEED = 50,
    LEROBOT_GAIN = 16,
    FACTORY_GAIN = 32
};

static const double reply_delay = 20e-6; /* s */

static int signed_word(const struct servo_unit *unit, int address, enum sts_sign bit)
{
    return sts_signed(unit_get(unit, address, 2), bit);
}

static void put_signed(struct servo_unit *unit, int address, enum sts_sign bit, int value)
{
    uint32_t raw = 0;
    sts_unsigned(value, bit, &raw);
    unit_put(unit, address, 2, raw);
}

/* What it reports at angle 0. */
static double middle(const struct servo_unit *unit)
{
    return unit->zero - signed_word(unit, STS_OFFSET, STS_SIGN_OFFSET);
}

static int rig_gain(const struct servo_bus *bus)
{
    int gain = bus->world->settings->devices.arm.gain;
    return gain ? gain : FACTORY_GAIN;
}

/* As LeRobot finds it: held near the middle, then swept. A joint that turns far is not swept. */
static struct servo_calibration made_up_calibration(const struct settings *settings, int joint,
                                                    int id)
{
    const struct gripper_settings *gripper = &settings->devices.arm.gripper;
    const struct link *link = &settings->rig.robot.links[joint % MAX_JOINTS];
    double reach = joint == GRIPPER ? greater(fabs(gripper->open), fabs(gripper->closed))
                                    : greater(-link->lower, link->upper);
    int half = (int)ceil(reach / TICK) + 8, centre = 2025 + 9 * (id % 8);
    int offset = -1470 + 587 * (id % 6);
    return reach < 150 * DEGREE ? (struct servo_calibration){offset, centre - half, centre + half}
                                : (struct servo_calibration){offset, 0, LAST};
}

static void calibrate(const struct servo_bus *bus, struct servo_unit *unit, int id)
{
    struct servo_calibration calibration = bus->calibrations[unit->joint];
    if (!calibration.high)
        calibration = made_up_calibration(bus->world->settings, unit->joint, id);
    unit->zero = (calibration.low + calibration.high) / 2.0 + calibration.offset;
    put_signed(unit, STS_OFFSET, STS_SIGN_OFFSET, calibration.offset);
    unit_put(unit, STS_MIN_POSITION, 2, calibration.low);
    unit_put(unit, STS_MAX_POSITION, 2, calibration.high);
}

static void make(const struct servo_bus *bus, struct servo_unit *unit, int id)
{
    static const uint8_t defaults[][2] = {
        {STS_FIRMWARE, 3},
        {STS_FIRMWARE + 1, 10},
        {STS_REPLY_LEVEL, 1},
        {STS_MAX_TEMPERATURE, 70},
        {STS_MIN_VOLTAGE, 40},
        {STS_PHASE, STS_FINE_SPEED | STS_ZERO_IS_FASTEST},
        {STS_D, 32},
        {STS_OVERLOAD_OUTPUT, 20},
        {STS_OVERLOAD_TIME, 200},
        {STS_OVERLOAD_THRESHOLD, 80},
        {STS_ACCELERATION_CAP, 50},
        {STS_LOCK, 1},
    };
    bool factory = bus->world->factory;
    uint8_t *registers = unit->registers;
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        registers[defaults[i][0]] = defaults[i][1];
    unit_put(unit, STS_MODEL, 2, 777);
    unit_put(unit, STS_MAX_TORQUE, 2, FULL);
    registers[STS_ID] = (uint8_t)id;
    registers[STS_BAUD] = factory ? 0 : servo_bus_baud_code(bus);
    registers[STS_MAX_VOLTAGE] = bus->world->settings->rig.robot.servos[0].voltage > 8 ? 140 : 80;
    registers[STS_P] = (uint8_t)(factory ? LEROBOT_GAIN : rig_gain(bus));
    if (factory && unit->joint == bus->world->settings->rig.robot.joint_count - 1)
        registers[STS_PHASE] |= STS_MULTI_TURN;
    calibrate(bus, unit, id);
}

/* A write to the cap takes effect only here. A value of 0 yields to the other. */
static void take_acceleration(struct servo_unit *unit)
{
    double asked = unit->registers[STS_ACCELERATION], cap = unit->registers[STS_ACCELERATION_CAP];
    unit->most_accel = 100 * TICK * lesser(asked > 0 ? asked : INFINITY, cap > 0 ? cap : INFINITY);
}

static void power_on(const struct servo_bus *bus, struct servo_unit *unit, bool hold, double goal)
{
    double effort = bus->world->settings->devices.arm.gripper.effort;
    unit_put(unit, STS_TORQUE_LIMIT, 2, unit_get(unit, STS_MAX_TORQUE, 2));
    if (hold) {
        unit->registers[STS_TORQUE] = 1;
        unit_put(unit, STS_GOAL, 2, (uint32_t)lround(middle(unit) + goal / TICK));
    }
    if (hold && unit->joint == GRIPPER)
        unit_put(unit, STS_TORQUE_LIMIT, 2, (uint32_t)lround(effort * FULL));
    take_acceleration(unit);
}

static bool sense(struct servo_unit *unit, double now)
{
    uint8_t *registers = unit->registers;
    int position = (int)lround(middle(unit) + unit->angle / TICK);
    if (!(registers[STS_PHASE] & STS_MULTI_TURN))
        position &= LAST;
    put_signed(unit, STS_POSITION, STS_SIGN_POSITION, position);
    put_signed(unit, STS_LOAD, STS_SIGN_LOAD, (int)lround(FULL * clamp(unit->load, -1, 1)));
    registers[STS_VOLTAGE] = (uint8_t)lround(clamp(10 * unit->voltage, 0, UINT8_MAX));
    registers[STS_TEMPERATURE] = (uint8_t)lround(clamp(unit->temperature, 0, UINT8_MAX));

    unsigned before = unit->faults;
    if (unit_overloaded(unit, 0.01 * registers[STS_OVERLOAD_THRESHOLD],
                        0.01 * registers[STS_OVERLOAD_TIME], now))
        unit->faults |= STS_OVERLOAD;
    if (registers[STS_TEMPERATURE] > registers[STS_MAX_TEMPERATURE])
        unit->faults |= STS_TOO_HOT;
    if (unit->faults & (STS_OVERCURRENT | STS_TOO_HOT))
        registers[STS_TORQUE] = 0;
    bool bad_voltage = registers[STS_VOLTAGE] > registers[STS_MAX_VOLTAGE] ||
                       registers[STS_VOLTAGE] < registers[STS_MIN_VOLTAGE];
    registers[STS_STATUS] = (uint8_t)(unit->faults | (bad_voltage ? STS_BAD_VOLTAGE : 0));
    return unit->faults != before;
}

static int write_registers(struct servo_unit *unit, struct reg_span span, const uint8_t *bytes)
{
    uint8_t *registers = unit->registers;
    for (int address = span.address; address < span.address + span.size; address++)
        if ((address >= STS_ID && address <= STS_LOCK) || address == STS_ACCELERATION_CAP)
            registers[address] = bytes[address - span.address];
    if (span.address < STS_TORQUE && !registers[STS_LOCK]) {
        size_t count = (size_t)lesser(span.size, STS_TORQUE - span.address);
        memcpy(unit->stored + span.address, registers + span.address, count);
        unit->stores++;
    }
    if (span_covers(span, STS_TORQUE) && !registers[STS_TORQUE])
        unit->faults &= ~STS_OVERLOAD;
    if (span_covers(span, STS_ACCELERATION))
        take_acceleration(unit);
    if (span_covers(span, STS_GOAL))
        registers[STS_TORQUE] = 1;
    return 0;
}

static double answer(const struct servo_unit *unit, enum instruction instruction,
                     struct packet *reply)
{
    reply->code = unit->registers[STS_STATUS];
    bool silent = instruction > INSTRUCTION_SYNC_WRITE ||
                  (instruction == INSTRUCTION_WRITE && !unit->registers[STS_REPLY_LEVEL]);
    return silent ? UNIT_SILENT : reply_delay;
}

static struct sim_drive drive(const struct servo_bus *bus, const struct servo_unit *unit)
{
    const uint8_t *registers = unit->registers;
    double goal = clamp(signed_word(unit, STS_GOAL, STS_SIGN_POSITION),
                        unit_get(unit, STS_MIN_POSITION, 2), unit_get(unit, STS_MAX_POSITION, 2));
    double speed = unit_get(unit, STS_SPEED_CAP, 2) * TICK;
    if (!(registers[STS_PHASE] & STS_FINE_SPEED))
        speed *= 50;
    if (speed > 0)
        speed = greater(speed, LEAST_SPEED * TICK);
    else if (registers[STS_PHASE] & STS_ZERO_IS_FASTEST)
        speed = INFINITY;
    double effort = (double)unit_get(unit, STS_TORQUE_LIMIT, 2) / FULL;
    if (unit->faults & STS_OVERLOAD)
        effort = lesser(effort, 0.01 * registers[STS_OVERLOAD_OUTPUT]);
    return (struct sim_drive){.torque_on = registers[STS_TORQUE] == 1 && !registers[STS_MODE],
                              .goal = (goal - middle(unit)) * TICK,
                              .gain = (double)registers[STS_P] / rig_gain(bus),
                              .effort = effort,
                              .speed_cap = speed,
                              .accel_cap = unit->most_accel};
}

const struct unit_model feetech_units = {.dialect = &feetech_dialect,
                                         .bauds = sts_bauds,
                                         .id = STS_ID,
                                         .baud = STS_BAUD,
                                         .ram = STS_TORQUE,
                                         .make = make,
                                         .power_on = power_on,
                                         .sense = sense,
                                         .write = write_registers,
                                         .answer = answer,
                                         .drive = drive};

/* The file that LeRobot would have written for these servos. */
static bool write_calibration(const struct servo_bus *bus, struct emulator *emulator,
                              struct error *error)
{
    const struct link *links = bus->world->settings->rig.robot.links;
    json_t *file = json_object();
    for (const struct servo_unit *unit = bus->units; unit < bus->units + bus->count; unit++)
        if (!unit->second)
            json_object_set_new(file, unit->joint == GRIPPER ? "gripper" : links[unit->joint].name,
                                json_pack("{s:i, s:i, s:i, s:i, s:i}", "id",
                                          unit->registers[STS_ID], "drive_mode", 0, "homing_offset",
                                          signed_word(unit, STS_OFFSET, STS_SIGN_OFFSET),
                                          "range_min", unit_get(unit, STS_MIN_POSITION, 2),
                                          "range_max", unit_get(unit, STS_MAX_POSITION, 2)));
    char *text = allocated(json_dumps(file, JSON_INDENT(4)));
    const char *path = emulator_file(emulator, "emulated-follower.json", text, error);
    if (path)
        emulator_set(emulator, "arm.calibration=%s", path);
    free(text);
    json_decref(file);
    return path;
}

static bool start(void *context, struct emulator *emulator, struct world *world,
                  struct error *error)
{
    return servo_bus_start(context, &feetech_units, emulator, world, error) &&
           write_calibration(context, emulator, error);
}

const struct emulation feetech_emulation = {
    "feetech", DEVICE_ARM,     sizeof(struct servo_bus), start,
    NULL,      servo_bus_step, servo_bus_provoke};
