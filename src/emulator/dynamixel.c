/* Dynamixel X-series servos. */
#include <stdlib.h>
#include <string.h>

#include "devices/dynamixel/protocol.h"
#include "emulator/servo_bus.h"

enum { MIDDLE = 2048, FIRMWARE = 45, NO_SHADOW = 255, MISALIGNMENT = 40 };

enum { XM430_W350 = 1020, XL430_W250 = 1060, XM540_W270 = 1120 };

static const double rpm = 2 * M_PI / 60; /* rad/s */

static int makers_gain(const struct servo_unit *unit)
{
    return unit_get(unit, DXL_MODEL, 2) == XL430_W250 ? 640 : 800;
}

static int rig_gain(const struct servo_unit *unit)
{
    int gain = unit->world->settings.devices.arm.gain;
    return gain ? gain : makers_gain(unit);
}

static double middle(const struct servo_unit *unit)
{
    int offset = (int32_t)unit_get(unit, DXL_HOMING_OFFSET, 4);
    return unit->zero + (abs(offset) <= 1024 ? offset : 0);
}

/* Of its joint for each that it counts, rad. */
static double tick_of(const struct servo_unit *unit)
{
    return unit->mirrored == (unit->registers[DXL_DRIVE_MODE] & DXL_REVERSE) ? TICK : -TICK;
}

static double limit(double angle, int margin)
{
    return clamp(MIDDLE + round(angle / TICK) + margin, 0, TICKS_PER_TURN - 1);
}

/* Told by its speed. A gripper has the same as the last joint. */
static uint32_t model_of(const struct robot *robot, int joint)
{
    double speed = robot->servos[joint == GRIPPER ? robot->joint_count - 1 : joint].free_speed;
    return speed > 55 * rpm ? XL430_W250 : speed > 38 * rpm ? XM430_W350 : XM540_W270;
}

static void make(struct servo_unit *unit, struct servo_calibration from_file)
{
    (void)from_file;
    const struct settings *settings = &unit->world->settings;
    const struct link *link = &settings->rig.robot.links[unit->joint % MAX_JOINTS];
    bool factory = unit->world->request.factory, gripper = unit->joint == GRIPPER;
    double trim = settings->devices.arm.trim[unit->joint % MAX_JOINTS];
    uint8_t *registers = unit->registers;
    unit->zero = MIDDLE + (factory && unit->second ? MISALIGNMENT : 0);
    unit->mirrored = !gripper && settings->devices.arm.reversed[unit->joint] != unit->second;
    unit_put(unit, DXL_MODEL, 2, model_of(&settings->rig.robot, unit->joint));
    registers[DXL_FIRMWARE] = FIRMWARE;
    registers[DXL_BAUD] = factory ? 1 : registers[DXL_BAUD];
    registers[DXL_RETURN_DELAY] = factory ? 250 : 0;
    registers[DXL_DRIVE_MODE] =
        (unit->mirrored ? DXL_REVERSE : 0) | (factory ? DXL_TIMED_PROFILE : 0);
    registers[DXL_OPERATING_MODE] = DXL_POSITION_MODE;
    registers[DXL_SHADOW_ID] =
        unit->second ? (uint8_t)settings->devices.arm.ids[unit->joint] : NO_SHADOW;
    unit_put(unit, DXL_PWM_LIMIT, 2, DXL_FULL_PWM);
    unit_put(unit, DXL_MIN_POSITION, 4, limit(gripper ? -M_PI : link->lower - trim, -2));
    unit_put(unit, DXL_MAX_POSITION, 4, limit(gripper ? M_PI : link->upper - trim, 2));
}

static void power_on(struct servo_unit *unit, bool hold, double goal)
{
    double effort =
        hold && unit->joint == GRIPPER ? unit->world->settings.devices.arm.gripper.effort : 1;
    unit->registers[DXL_TORQUE] = hold;
    unit->registers[DXL_REPLY_LEVEL] = 2;
    unit_put(unit, DXL_P, 2, hold ? rig_gain(unit) : makers_gain(unit));
    unit_put(unit, DXL_D, 2, unit_get(unit, DXL_MODEL, 2) == XL430_W250 ? 4000 : 0);
    unit_put(unit, DXL_GOAL_PWM, 2, effort * unit_get(unit, DXL_PWM_LIMIT, 2));
    unit_put(unit, DXL_GOAL, 4, middle(unit) + (hold ? goal : unit->angle) / tick_of(unit));
    unit->ramp = (struct ramp){.goal = unit_get(unit, DXL_GOAL, 4), .speed = INFINITY};
}

/* A new goal starts a new profile from where the last had got to. */
static void start_profile(struct servo_unit *unit)
{
    double from = ramp_at(&unit->ramp, unit->heard), goal = unit_get(unit, DXL_GOAL, 4);
    double word = unit_get(unit, DXL_PROFILE_VELOCITY, 4);
    double speed = unit->registers[DXL_DRIVE_MODE] & DXL_TIMED_PROFILE
                       ? greater(fabs(goal - from), 1) / (1e-3 * word)
                       : word * DXL_SPEED_UNIT / TICK;
    unit->ramp = (struct ramp){from, goal, word > 0 ? speed : INFINITY, unit->heard};
}

static bool sense(struct servo_unit *unit)
{
    uint8_t *registers = unit->registers;
    long position = lround(middle(unit) + unit->angle / tick_of(unit));
    if (registers[DXL_TORQUE])
        position &= TICKS_PER_TURN - 1;
    unit_put(unit, DXL_POSITION, 4, (double)position);
    unit_put(unit, DXL_PWM, 2, DXL_FULL_PWM * clamp(unit->load, -1, 1));
    /* A still servo dithers around 0, and these two then spell out a header. */
    unit_put(unit, DXL_CURRENT, 2, -1);
    unit_put(unit, DXL_VELOCITY, 4, -3);
    unit_put(unit, DXL_VOLTAGE, 2, 10 * unit->voltage);
    registers[DXL_TEMPERATURE] = (uint8_t)lround(clamp(unit->temperature, 0, UINT8_MAX));

    int watchdog = registers[DXL_WATCHDOG];
    if (registers[DXL_TORQUE] && watchdog &&
        unit->world->now - unit->heard > watchdog * DXL_WATCHDOG_UNIT)
        registers[DXL_WATCHDOG] = DXL_WATCHDOG_TRIPPED;
    if (unit_overloaded(unit, 0.8, 2))
        unit->faults |= DXL_OVERLOAD;
    registers[DXL_HARDWARE_ERROR] = (uint8_t)unit->faults;
    bool shuts_down =
        unit->faults & (DXL_TOO_HOT | DXL_ELECTRICAL | DXL_OVERLOAD) && registers[DXL_TORQUE];
    if (shuts_down)
        registers[DXL_TORQUE] = 0;
    return shuts_down;
}

static int check_write(const struct servo_unit *unit, struct reg_span span, const uint8_t *bytes)
{
    bool read_only = span.address < DXL_ID || span_covers(span, DXL_HARDWARE_ERROR) ||
                     span.address + span.size > DXL_GOAL + 4;
    if (read_only || (span.address < DXL_TORQUE && unit->registers[DXL_TORQUE]))
        return DXL_NO_ACCESS;
    if (unit->registers[DXL_WATCHDOG] == DXL_WATCHDOG_TRIPPED &&
        (span_covers(span, DXL_GOAL) || span_covers(span, DXL_GOAL_PWM)))
        return DXL_OUT_OF_RANGE;
    if (!span_covers(span, DXL_GOAL) || !span_covers(span, DXL_GOAL + 3))
        return 0;
    uint32_t goal = word_at(bytes + DXL_GOAL - span.address, 4);
    bool within =
        goal >= unit_get(unit, DXL_MIN_POSITION, 4) && goal <= unit_get(unit, DXL_MAX_POSITION, 4);
    return within ? 0 : DXL_BEYOND_LIMIT;
}

static int write_registers(struct servo_unit *unit, struct reg_span span, const uint8_t *bytes)
{
    uint8_t *registers = unit->registers;
    int error = check_write(unit, span, bytes);
    if (error)
        return error;
    bool was_on = registers[DXL_TORQUE];
    memcpy(registers + span.address, bytes, span.size);
    if (span.address < DXL_TORQUE) {
        memcpy(unit->stored, registers, DXL_TORQUE);
        unit->stores++;
    }
    if (span_covers(span, DXL_GOAL) && registers[DXL_DRIVE_MODE] & DXL_GOAL_ENABLES)
        registers[DXL_TORQUE] = 1;
    else if (!was_on && registers[DXL_TORQUE])
        unit_put(unit, DXL_GOAL, 4, unit_get(unit, DXL_POSITION, 4) % TICKS_PER_TURN);
    if (span_covers(span, DXL_GOAL) || !was_on)
        start_profile(unit);
    return 0;
}

static double answer(const struct servo_unit *unit, enum instruction instruction,
                     struct reg_span span, struct packet *reply)
{
    const uint8_t *registers = unit->registers;
    bool reads = instruction == INSTRUCTION_READ || instruction >= INSTRUCTION_SYNC_READ;
    int level = instruction == INSTRUCTION_PING ? 0 : reads ? 1 : 2;
    if (level > registers[DXL_REPLY_LEVEL] ||
        (instruction == INSTRUCTION_FAST_SYNC_READ &&
         (registers[DXL_FIRMWARE] < FIRMWARE || unit->no_fast_read)))
        return UNIT_SILENT;
    if (instruction == INSTRUCTION_PING) {
        packet_append(reply, 2, unit_get(unit, DXL_MODEL, 2));
        packet_append(reply, 1, registers[DXL_FIRMWARE]);
    }
    if (memchr(unit->undefined + span.address, true, span.size))
        *reply = (struct packet){true, reply->id, DXL_NO_ACCESS, span.size, {0}};
    reply->code |= unit->faults ? DXL_ALERT : 0;
    return 10e-6 + 2e-6 * registers[DXL_RETURN_DELAY];
}

static struct sim_drive drive(const struct servo_unit *unit)
{
    double accel = unit_get(unit, DXL_PROFILE_ACCELERATION, 4);
    double goal = (unit_get(unit, DXL_GOAL, 4) - middle(unit)) * tick_of(unit);
    bool timed = unit->registers[DXL_DRIVE_MODE] & DXL_TIMED_PROFILE;
    return (struct sim_drive){.torque_on = unit->registers[DXL_TORQUE] &&
                                           unit->registers[DXL_OPERATING_MODE] == DXL_POSITION_MODE,
                              .goal = goal,
                              .gain = (double)unit_get(unit, DXL_P, 2) / rig_gain(unit),
                              .effort = (double)unit_get(unit, DXL_GOAL_PWM, 2) / DXL_FULL_PWM,
                              .speed_cap = unit->ramp.speed * TICK,
                              .accel_cap =
                                  accel > 0 && !timed ? 214.577 * rpm / 60 * accel : INFINITY};
}

static const struct unit_family family = {.dialect = &dynamixel_dialect,
                                          .ram = DXL_TORQUE,
                                          .shadow_id = DXL_SHADOW_ID,
                                          .waits = true,
                                          .make = make,
                                          .power_on = power_on,
                                          .sense = sense,
                                          .write = write_registers,
                                          .answer = answer,
                                          .drive = drive};

const struct emulation dynamixel_emulation = {&dynamixel_driver, .family = &family,
                                              .start = servo_bus_start, SERVO_BUS_OPS};
