#include "devices/chain/servo.h"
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
    return sts_signed(servo_word(servo, address, 2), bit);
}

/* A step under the value that it has at power-on, so that a restart shows. */
static uint32_t marked_torque(const struct chain_servo *servo)
{
    uint32_t most = servo_word(servo, STS_MAX_TORQUE, 2);
    return most - (most > 0);
}

static int speed_unit(const struct chain_servo *servo)
{
    return servo->registers[STS_PHASE] & STS_FINE_SPEED ? 1 : COARSE_SPEED_UNIT;
}

/* Goal, a time of 0, and speed. */
static uint64_t move_to(struct chain_servo *servo)
{
    long word = lround(clamp(servo->ramp.speed, LEAST_SPEED, TOP_SPEED) / speed_unit(servo));
    servo->ramp.speed = (double)(word * speed_unit(servo));
    return (uint64_t)servo->ramp.goal | (uint64_t)word << 32;
}

static void interpret(struct chain_servo *servo)
{
    const uint8_t *registers = servo->registers;
    servo->position = signed_word(servo, STS_POSITION, STS_SIGN_POSITION);
    servo->goal = signed_word(servo, STS_GOAL, STS_SIGN_POSITION);
    servo->low = (int)servo_word(servo, STS_MIN_POSITION, 2);
    servo->high = (int)servo_word(servo, STS_MAX_POSITION, 2);
    /* LeRobot's convention, which the SO-101's geometry assumes. The servo applies the offset. */
    servo->zero = (servo->low + servo->high) / 2.0;
    servo->torque_on = registers[STS_TORQUE] == 1;
    servo->stands_still =
        !servo_word(servo, STS_SPEED_CAP, 2) && !(registers[STS_PHASE] & STS_ZERO_IS_FASTEST);
    servo->load = (float)signed_word(servo, STS_LOAD, STS_SIGN_LOAD) / FULL_TORQUE;
    servo->voltage = 0.1F * registers[STS_VOLTAGE];
    servo->temperature = registers[STS_TEMPERATURE];
    servo->alarms = alarms_in(servo->status);
    if (servo->driven && servo_word(servo, STS_TORQUE_LIMIT, 2) != marked_torque(servo))
        servo->alarms |= ALARM_RESTARTED;
}

static struct needs needs(const struct arm_settings *arm, const struct chain_servo *servo)
{
    const struct servo_calibration *file = &servo->calibration;
    const unsigned gain = NEED_STORED | NEED_SESSION, phase = servo->registers[STS_PHASE];
    bool gripper = servo->joint == GRIPPER;
    uint32_t offset = 0, fastest = TOP_SPEED / speed_unit(servo),
             slow = JAW_SPEED / speed_unit(servo);
    unsigned from_file =
        file->high && sts_unsigned(file->offset, STS_SIGN_OFFSET, &offset) ? NEED_STORED : 0;
    uint32_t torque =
        gripper ? (uint32_t)lround(arm->gripper.effort * FULL_TORQUE) : marked_torque(servo);
    return (struct needs){{
        {"reply level", {STS_REPLY_LEVEL, 1}, 1, NEED_STORED},
        {"mode", {STS_MODE, 1}, 0, NEED_STORED},
        {"phase (16 is multi-turn)", {STS_PHASE, 1}, phase & ~STS_MULTI_TURN, NEED_STORED},
        {"calibration offset", {STS_OFFSET, 2}, offset, from_file},
        {"calibration minimum", {STS_MIN_POSITION, 2}, file->low, from_file},
        {"calibration maximum", {STS_MAX_POSITION, 2}, file->high, from_file},
        /* LeRobot writes its own gains whenever it connects. Under the lock ours are not stored. */
        {"EEPROM lock", {STS_LOCK, 1}, 1, NEED_SESSION},
        {"P gain", {STS_P, 1}, arm->gain ? arm->gain : 32, gain | NEED_LIMP},
        {"D gain", {STS_D, 1}, 32, gain},
        {"I gain", {STS_I, 1}, 0, gain | NEED_LIMP},
        /* Above any effort of ours, so that a steady grip is no overload. */
        {"overload threshold", {STS_OVERLOAD_THRESHOLD, 1}, 80, gripper ? NEED_SESSION : 0},
        /* Its ramp is off only with both at 0. The cap acts from the next write of the other. */
        {"acceleration cap", {STS_ACCELERATION_CAP, 1}, 0, NEED_SESSION | NEED_TRY},
        {"acceleration", {STS_ACCELERATION, 1}, 0, NEED_SESSION | NEED_ALWAYS},
        {"speed cap", {STS_SPEED_CAP, 2}, gripper ? slow : fastest, NEED_SESSION},
        {"torque limit", {STS_TORQUE_LIMIT, 2}, torque, NEED_SESSION},
        /* LeRobot sets the gains and the ramp for itself, but not these. */
        {"speed cap", {STS_SPEED_CAP, 2}, phase & STS_ZERO_IS_FASTEST ? 0 : fastest, NEED_PARTING},
        {"torque limit", {STS_TORQUE_LIMIT, 2}, servo_word(servo, STS_MAX_TORQUE, 2), NEED_PARTING},
    }};
}

static bool load_calibration(struct servo_chain *chain)
{
    struct error *error = &chain->line.error;
    const struct arm_settings *arm = &chain->line.place.devices->arm;
    if (arm->gain > UINT8_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "arm.gain is %d, but a Feetech servo takes at most 255. It comes with 32.",
                    arm->gain);
    struct servo_calibration calibrations[GRIPPER + 1] = {0};
    bool good = lerobot_read(arm->calibration, LEROBOT_FOLLOWER, arm, &chain->line.place.rig->robot,
                             calibrations, error);
    for (struct chain_servo *servo = chain->servos; servo < chain->servos + chain->count; servo++)
        if (!servo->first)
            servo->calibration = calibrations[servo->joint];
    return good;
}

/* A joint with stops shows a whole turn if it was never swept, or if its sweep crossed 0. */
static bool vet(struct servo_chain *chain, struct chain_servo *servo)
{
    const struct link *links = chain->line.place.rig->robot.links;
    bool bounded = servo->joint == GRIPPER ||
                   links[servo->joint].upper - links[servo->joint].lower < 300 * DEGREE;
    if (servo->high > servo->low && !(bounded && servo->high - servo->low > NEARLY_A_TURN))
        return true;
    return LINE_FAIL(chain,
                     "%s has the range %d..%d, which is no calibration of a joint with stops. Run "
                     "lerobot-calibrate, starting with each joint in the middle of its travel.",
                     servo->label, servo->low, servo->high);
}

static bool vet_ram(struct servo_chain *chain, struct chain_servo *servo)
{
    double cap = servo->registers[STS_ACCELERATION_CAP] * ACCELERATION_UNIT * TICK;
    if (servo->joint == GRIPPER || cap == 0 ||
        cap >= chain->line.place.rig->robot.limits.accel[servo->joint])
        return true;
    return LINE_FAIL(chain,
                     "%s keeps a ramp of %.1f rad/s^2 that cannot be turned off. Update its "
                     "firmware, or add \"joint_limits.accel: %.1f rad/s^2\" to the rig file.",
                     servo->label, cap, floor(10 * cap) / 10);
}

static void advise(const struct chain_servo *servo, struct notes *hints)
{
    if (servo->registers[STS_FIRMWARE] == 3 && servo->registers[STS_FIRMWARE + 1] == 9)
        notes_add(hints, "id %d: firmware 3.9 is known for garbled replies. Update it to 3.10.",
                  servo->id);
    if (servo->id == 1 && servo->high - servo->low > NEARLY_A_TURN)
        notes_add(hints, "The servos hold no calibration. Run lerobot-calibrate, or name its file "
                         "in arm.calibration and run \"spillrig setup\".");
}

static const struct family family = {
    .rigs = {{"so101", 6}},
    .dialect = &feetech_dialect,
    .model = {STS_MODEL, 2},
    .firmware = {STS_FIRMWARE, 2},
    .torque = {STS_TORQUE, 1},
    .goal = {STS_GOAL, 2},
    .move = {STS_GOAL, 6},
    .lock = {STS_LOCK, 1},
    .models = (const struct servo_model[]){{"STS3215", 777}, {"STS3250", 2825}, {0}},
    .table = (const struct reg_span[]){{0, 20}, {20, 20}, {40, 24}, {STS_ACCELERATION_CAP, 1}, {0}},
    .polled = {STS_TORQUE, STS_TEMPERATURE + 1 - STS_TORQUE},
    .details = (const struct reg_span[]){{0}},
    .interpret = interpret,
    .move_to = move_to,
    .needs = needs,
    .prepare = load_calibration,
    .vet = vet,
    .vet_ram = vet_ram,
    .advise = advise,
};

const struct driver feetech_driver = {.name = "feetech", .family = &family, CHAIN_DRIVER_OPS};
