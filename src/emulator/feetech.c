/* STS3215 servos, firmware 3.10. Where reports differ, they take the worse behaviour. */
#include <string.h>

#include "base/text.h"
#include "devices/feetech/protocol.h"
#include "emulator/servo_bus.h"

enum { LAST = TICKS_PER_TURN - 1, FULL = 1000, LEAST_SPEED = 50 };
enum { LEROBOT_GAIN = 16, FACTORY_GAIN = 32 };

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

static int rig_gain(const struct servo_unit *unit)
{
    int gain = unit->world->settings.devices.arm.gain;
    return gain ? gain : FACTORY_GAIN;
}

/* As LeRobot finds it: held near the middle, then swept. A joint that turns far is not swept. */
static struct servo_calibration made_up_calibration(const struct servo_unit *unit)
{
    const struct settings *settings = &unit->world->settings;
    int joint = unit->joint, id = unit->registers[STS_ID];
    const struct gripper_settings *gripper = &settings->devices.arm.gripper;
    const struct link *link = &settings->rig.robot.links[joint % MAX_JOINTS];
    double reach = joint == GRIPPER ? greater(fabs(gripper->open), fabs(gripper->closed))
                                    : greater(-link->lower, link->upper);
    int half = (int)ceil(reach / TICK) + 8, centre = 2025 + 9 * (id % 8);
    int offset = -1470 + 587 * (id % 6);
    return reach < 150 * DEGREE ? (struct servo_calibration){offset, centre - half, centre + half}
                                : (struct servo_calibration){offset, 0, LAST};
}

static void make(struct servo_unit *unit, struct servo_calibration from_file)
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
    bool factory = unit->world->request.factory;
    uint8_t *registers = unit->registers;
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        registers[defaults[i][0]] = defaults[i][1];
    unit_put(unit, STS_MODEL, 2, 777);
    unit_put(unit, STS_MAX_TORQUE, 2, FULL);
    registers[STS_BAUD] = factory ? 0 : registers[STS_BAUD];
    registers[STS_MAX_VOLTAGE] = unit->world->settings.rig.robot.servos[0].voltage > 8 ? 140 : 80;
    registers[STS_P] = (uint8_t)(factory ? LEROBOT_GAIN : rig_gain(unit));
    if (factory && unit->joint == unit->world->settings.rig.robot.joint_count - 1)
        registers[STS_PHASE] |= STS_MULTI_TURN;
    struct servo_calibration calibration = from_file.high ? from_file : made_up_calibration(unit);
    unit->zero = (calibration.low + calibration.high) / 2.0 + calibration.offset;
    put_signed(unit, STS_OFFSET, STS_SIGN_OFFSET, calibration.offset);
    unit_put(unit, STS_MIN_POSITION, 2, calibration.low);
    unit_put(unit, STS_MAX_POSITION, 2, calibration.high);
}

/* A write to the cap takes effect only here. A value of 0 yields to the other. */
static void take_acceleration(struct servo_unit *unit)
{
    double asked = unit->registers[STS_ACCELERATION], cap = unit->registers[STS_ACCELERATION_CAP];
    unit->most_accel = 100 * TICK * lesser(asked > 0 ? asked : INFINITY, cap > 0 ? cap : INFINITY);
}

static void power_on(struct servo_unit *unit, bool hold, double goal)
{
    double effort = unit->world->settings.devices.arm.gripper.effort;
    unit_put(unit, STS_TORQUE_LIMIT, 2, unit_get(unit, STS_MAX_TORQUE, 2));
    if (hold) {
        unit->registers[STS_TORQUE] = 1;
        unit_put(unit, STS_GOAL, 2, middle(unit) + goal / TICK);
    }
    if (hold && unit->joint == GRIPPER)
        unit_put(unit, STS_TORQUE_LIMIT, 2, effort * FULL);
    take_acceleration(unit);
}

static bool sense(struct servo_unit *unit)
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
                        0.01 * registers[STS_OVERLOAD_TIME]))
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
                     struct reg_span span, struct packet *reply)
{
    (void)span;
    reply->code = unit->registers[STS_STATUS];
    bool silent = instruction > INSTRUCTION_SYNC_WRITE ||
                  (instruction == INSTRUCTION_WRITE && !unit->registers[STS_REPLY_LEVEL]);
    return silent ? UNIT_SILENT : reply_delay;
}

static struct sim_drive drive(const struct servo_unit *unit)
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
                              .gain = (double)registers[STS_P] / rig_gain(unit),
                              .effort = effort,
                              .speed_cap = speed,
                              .accel_cap = unit->most_accel};
}

const struct unit_family feetech_units = {.dialect = &feetech_dialect,
                                          .ram = STS_TORQUE,
                                          .make = make,
                                          .power_on = power_on,
                                          .sense = sense,
                                          .write = write_registers,
                                          .answer = answer,
                                          .drive = drive};

/* The rig file gets the calibration that LeRobot would have written for these servos. */
static bool start(void *self, struct error *error)
{
    static const char name[] = "emulated-follower.json";
    const struct servo_bus *bus = self;
    if (!servo_bus_start(self, error))
        return false;
    struct world *world = bus->world;
    json_auto_t *file = json_object();
    for (const struct servo_unit *unit = bus->units; unit < bus->end; unit++)
        if (!unit->second)
            json_object_set_new(
                file,
                unit->joint == GRIPPER ? "gripper"
                                       : world->settings.rig.robot.links[unit->joint].name,
                json_pack("{s:i, s:i, s:i, s:i, s:i}", "id", unit->registers[STS_ID], "drive_mode",
                          0, "homing_offset", signed_word(unit, STS_OFFSET, STS_SIGN_OFFSET),
                          "range_min", unit_get(unit, STS_MIN_POSITION, 2), "range_max",
                          unit_get(unit, STS_MAX_POSITION, 2)));
    AUTO_FREE char *text = allocated(json_dumps(file, JSON_INDENT(4)));
    snprintf(world->written.devices.arm.calibration, PORT_SIZE, "%s/%s", world->directory, name);
    return world_write(world, name, text, error);
}

const struct emulation feetech_emulation = {&feetech_driver, .family = &feetech_units,
                                            .start = start, SERVO_BUS_OPS};
