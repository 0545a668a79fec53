#include <stdio.h>
#include <string.h>

#include "devices/chain/registers.h"
#include "devices/feetech/lerobot.h"
#include "devices/feetech/protocol.h"

enum {
    ACCELERATION_UNIT = 100, /* ticks/s^2 */
    TOP_SPEED = 3400,        /* ticks/s */
    LEAST_SPEED = 50,        /* its firmware goes no slower */
    JAW_SPEED = 1000,
    COARSE_SPEED_UNIT = 50,
    FULL_TORQUE = 1000,
    NEARLY_A_TURN = 3900, /* ticks */
};

static uint16_t alarms_in(unsigned status)
{
    return (status & STS_BAD_VOLTAGE ? ALARM_VOLTAGE : 0) |
           (status & STS_BAD_ENCODER ? ALARM_ENCODER : 0) |
           (status & STS_TOO_HOT ? ALARM_TEMPERATURE : 0) |
           (status & STS_OVERCURRENT ? ALARM_ELECTRICAL : 0) |
           (status & STS_OVERLOAD ? ALARM_OVERLOAD : 0);
}

static int signed_word(const struct chain_servo *servo, int address, enum sts_sign bit)
{
    return sts_signed(servo_register(servo, address, 2), bit);
}

/* A step under the value that it has at power-on, so that a restart shows. */
static uint32_t marked_torque(const struct chain_servo *servo)
{
    uint32_t most = servo_register(servo, STS_MAX_TORQUE, 2);
    return most - (most > 0);
}

static int speed_unit(const struct chain_servo *servo)
{
    return servo->registers[STS_PHASE] & STS_FINE_SPEED ? 1 : COARSE_SPEED_UNIT;
}

/* Goal, a time of 0, and speed. */
static uint64_t move_to(const struct chain_servo *servo, int goal, double distance, double *speed)
{
    (void)distance;
    long word = lround(clamp(*speed, LEAST_SPEED, TOP_SPEED) / speed_unit(servo));
    *speed = (double)(word * speed_unit(servo));
    return (uint64_t)goal | (uint64_t)word << 32;
}

static void interpret(struct chain_servo *servo)
{
    const uint8_t *registers = servo->registers;
    struct servo_state *state = &servo->state;
    state->model = (int)servo_register(servo, STS_MODEL, 2);
    state->model_name = state->model == 777 ? "STS3215" : state->model == 2825 ? "STS3250" : NULL;
    if (!state->firmware[0])
        snprintf(state->firmware, sizeof state->firmware, "%d.%d", registers[STS_FIRMWARE],
                 registers[STS_FIRMWARE + 1]);
    state->position = signed_word(servo, STS_POSITION, STS_SIGN_POSITION);
    state->goal = signed_word(servo, STS_GOAL, STS_SIGN_POSITION);
    state->low = (int)servo_register(servo, STS_MIN_POSITION, 2);
    state->high = (int)servo_register(servo, STS_MAX_POSITION, 2);
    /* LeRobot's convention, which the SO-101's geometry assumes. The servo applies the offset. */
    state->zero = (state->low + state->high) / 2.0;
    state->torque_on = registers[STS_TORQUE] == 1;
    state->stands_still =
        !servo_register(servo, STS_SPEED_CAP, 2) && !(registers[STS_PHASE] & STS_ZERO_IS_FASTEST);
    state->load = (float)signed_word(servo, STS_LOAD, STS_SIGN_LOAD) / FULL_TORQUE;
    state->voltage = 0.1F * registers[STS_VOLTAGE];
    state->temperature = registers[STS_TEMPERATURE];
    state->alarms = alarms_in(servo->status);
    if (servo->driven && servo_register(servo, STS_TORQUE_LIMIT, 2) != marked_torque(servo))
        state->alarms |= ALARM_RESTARTED;
}

static void stored_needs(const struct chain_servo *servo, struct needs *needs)
{
    const struct servo_calibration *calibration = &servo->calibration;
    needs_add(needs, "reply level", STS_REPLY_LEVEL, 1, 1, NEED_STORED);
    needs_add(needs, "mode", STS_MODE, 1, 0, NEED_STORED);
    needs_add(needs, "phase (16 is multi-turn)", STS_PHASE, 1,
              servo->registers[STS_PHASE] & ~STS_MULTI_TURN, NEED_STORED);
    uint32_t offset = 0;
    if (!calibration->high || !sts_unsigned(calibration->offset, STS_SIGN_OFFSET, &offset))
        return;
    needs_add(needs, "calibration offset", STS_OFFSET, 2, offset, NEED_STORED);
    needs_add(needs, "calibration minimum", STS_MIN_POSITION, 2, calibration->low, NEED_STORED);
    needs_add(needs, "calibration maximum", STS_MAX_POSITION, 2, calibration->high, NEED_STORED);
}

static void list_needs(const struct servo_chain *chain, const struct chain_servo *servo,
                       struct needs *needs)
{
    const struct arm_settings *arm = &chain->place.devices->arm;
    const unsigned gain = NEED_STORED | NEED_SESSION | NEED_LIMP;
    bool gripper = servo->joint == GRIPPER;
    stored_needs(servo, needs);

    /* LeRobot writes its own gains whenever it connects. Under the lock ours are not stored. */
    needs_add(needs, "EEPROM lock", STS_LOCK, 1, 1, NEED_SESSION);
    needs_add(needs, "P gain", STS_P, 1, arm->gain ? arm->gain : 32, gain);
    needs_add(needs, "D gain", STS_D, 1, 32, NEED_STORED | NEED_SESSION);
    needs_add(needs, "I gain", STS_I, 1, 0, gain);
    if (gripper) /* above any effort of ours, so that a steady grip is no overload */
        needs_add(needs, "overload threshold", STS_OVERLOAD_THRESHOLD, 1, 80, NEED_SESSION);

    /* Its own ramp is off only with both at 0, and the cap acts from the next write of the other.
     */
    needs_add(needs, "acceleration cap", STS_ACCELERATION_CAP, 1, 0, NEED_SESSION | NEED_TRY);
    needs_add(needs, "acceleration", STS_ACCELERATION, 1, 0, NEED_SESSION | NEED_ALWAYS);
    needs_add(needs, "speed cap", STS_SPEED_CAP, 2,
              (gripper ? JAW_SPEED : TOP_SPEED) / speed_unit(servo), NEED_SESSION);
    uint32_t torque =
        gripper ? (uint32_t)lround(arm->gripper.effort * FULL_TORQUE) : marked_torque(servo);
    needs_add(needs, "torque limit", STS_TORQUE_LIMIT, 2, torque, NEED_SESSION);

    /* LeRobot sets the gains and the ramp for itself, but not these. */
    bool zero_is_fastest = servo->registers[STS_PHASE] & STS_ZERO_IS_FASTEST;
    needs_add(needs, "speed cap", STS_SPEED_CAP, 2,
              zero_is_fastest ? 0 : TOP_SPEED / speed_unit(servo), NEED_PARTING);
    needs_add(needs, "torque limit", STS_TORQUE_LIMIT, 2, servo_register(servo, STS_MAX_TORQUE, 2),
              NEED_PARTING);
}

static bool load_calibration(struct servo_chain *chain, struct error *error)
{
    const struct arm_settings *arm = &chain->place.devices->arm;
    if (arm->gain > UINT8_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "arm.gain is %d, but a Feetech servo takes at most 255. It comes with 32.",
                    arm->gain);
    struct servo_calibration calibrations[GRIPPER + 1] = {0};
    bool good = lerobot_read(arm, &chain->place.rig->robot, LEROBOT_FOLLOWER, calibrations, error);
    for (struct chain_servo *servo = chain->servos; servo < chain->servos + chain->count; servo++)
        if (!servo->first)
            servo->calibration = calibrations[servo->joint];
    return good;
}

/* A joint with stops shows a whole turn if it was never swept, or if its sweep crossed 0. */
static bool vet(const struct servo_chain *chain, const struct chain_servo *servo,
                struct error *error)
{
    const struct servo_state *state = &servo->state;
    const struct link *links = chain->place.rig->robot.links;
    bool bounded = servo->joint == GRIPPER ||
                   links[servo->joint].upper - links[servo->joint].lower < 300 * DEGREE;
    if (state->high > state->low && !(bounded && state->high - state->low > NEARLY_A_TURN))
        return true;
    return FAIL(error, STATUS_RIG_FAULT,
                "%s has the range %d..%d, which is no calibration of a joint with stops. Run "
                "lerobot-calibrate, starting with each joint in the middle of its travel.",
                servo->label, state->low, state->high);
}

static bool vet_ram(const struct servo_chain *chain, const struct chain_servo *servo,
                    struct error *error)
{
    double cap = servo->registers[STS_ACCELERATION_CAP] * ACCELERATION_UNIT * TICK;
    if (servo->joint == GRIPPER || cap == 0 ||
        cap >= chain->place.rig->robot.limits.accel[servo->joint])
        return true;
    return FAIL(error, STATUS_RIG_FAULT,
                "%s keeps a ramp of %.1f rad/s^2 that cannot be turned off. Update its firmware, "
                "or add \"joint_limits.accel: %.1f rad/s^2\" to the rig file.",
                servo->label, cap, floor(10 * cap) / 10);
}

static void advise(const struct chain_servo *servo, struct notes *hints)
{
    if (strcmp(servo->state.firmware, "3.9") == 0)
        notes_add(hints, "id %d: firmware 3.9 is known for garbled replies. Update it to 3.10.",
                  servo->id);
    if (servo->id == 1 && servo->state.high - servo->state.low > NEARLY_A_TURN)
        notes_add(hints, "The servos hold no calibration. Run lerobot-calibrate, or name its file "
                         "in arm.calibration and run \"spillrig setup\".");
}

static const struct family family = {
    .rigs = {{"so101", 6}},
    .dialect = &feetech_dialect,
    .bauds = sts_bauds,
    .id = {STS_ID, 1},
    .baud = {STS_BAUD, 1},
    .torque = {STS_TORQUE, 1},
    .goal = {STS_GOAL, 2},
    .move = {STS_GOAL, 6},
    .lock = {STS_LOCK, 1},
    .table = (const struct reg_span[]){{0, 20}, {20, 20}, {40, 24}, {STS_ACCELERATION_CAP, 1}, {0}},
    .polled = {STS_TORQUE, STS_TEMPERATURE + 1 - STS_TORQUE},
    .details = (const struct reg_span[]){{0}},
    .interpret = interpret,
    .move_to = move_to,
    .needs = list_needs,
    .prepare = load_calibration,
    .vet = vet,
    .vet_ram = vet_ram,
    .advise = advise,
};

const struct driver feetech_driver = {.name = "feetech", .family = &family, CHAIN_DRIVER_OPS};
