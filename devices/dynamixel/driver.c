#include <stdlib.h>

#include "devices/chain/servo.h"
#include "devices/dynamixel/protocol.h"

enum {
    MIDDLE = 2048,
    WATCHDOG_FIRMWARE = 38,
    JAW_SPEED = 60,    /* 0.229 rpm */
    JAW_TIME = 500,    /* ms, in its place under a timed profile */
    OFFSET_MAX = 1024, /* a larger one is ignored */
};

static const struct servo_model models[] = {
    {"XM430-W350", 1020}, {"XM430-W210", 1030}, {"XL430-W250", 1060}, {"XC430-W150", 1070},
    {"XM540-W270", 1120}, {"XL330-M077", 1190}, {"XL330-M288", 1200}, {NULL, 0}};

static uint16_t alarms_of(const struct chain_servo *servo)
{
    unsigned errors = servo->registers[DXL_HARDWARE_ERROR];
    bool alert = servo->status & DXL_ALERT, limp = !servo->registers[DXL_TORQUE];
    return (errors & DXL_BAD_VOLTAGE ? ALARM_VOLTAGE : 0) |
           (errors & DXL_TOO_HOT ? ALARM_TEMPERATURE : 0) |
           (errors & DXL_BAD_ENCODER ? ALARM_ENCODER : 0) |
           (errors & DXL_ELECTRICAL || (alert && !errors) ? ALARM_ELECTRICAL : 0) |
           (errors & DXL_OVERLOAD ? ALARM_OVERLOAD : 0) |
           (servo->driven && servo->registers[DXL_WATCHDOG] == DXL_WATCHDOG_TRIPPED ? ALARM_WATCHDOG
                                                                                    : 0) |
           (servo->driven && limp && !alert ? ALARM_RESTARTED : 0);
}

static void interpret(struct chain_servo *servo)
{
    /* While limp it counts on across turns. Torque folds it back into one. */
    servo->position = (int)(servo_word(servo, DXL_POSITION, 4) % TICKS_PER_TURN);
    servo->goal = (int32_t)servo_word(servo, DXL_GOAL, 4);
    servo->low = (int32_t)servo_word(servo, DXL_MIN_POSITION, 4);
    servo->high = (int32_t)servo_word(servo, DXL_MAX_POSITION, 4);
    servo->zero = MIDDLE;
    servo->torque_on = servo->registers[DXL_TORQUE];
    servo->load = (float)(int16_t)servo_word(servo, DXL_PWM, 2) / DXL_FULL_PWM;
    servo->voltage = 0.1F * (float)servo_word(servo, DXL_VOLTAGE, 2);
    servo->temperature = servo->registers[DXL_TEMPERATURE];
    servo->unexplained = servo->status & DXL_ALERT && !servo->registers[DXL_HARDWARE_ERROR];
    servo->alarms = alarms_of(servo);
}

static struct needs needs(const struct arm_settings *arm, const struct chain_servo *servo)
{
    bool gripper = servo->joint == GRIPPER;
    unsigned watches = servo->registers[DXL_FIRMWARE] >= WATCHDOG_FIRMWARE ? NEED_SESSION : 0;
    /* The two of a pair face each other. */
    bool reverse = gripper ? servo->registers[DXL_DRIVE_MODE] & DXL_REVERSE
                           : arm->reversed[servo->joint] != (servo->first != NULL);
    /* Interbotix's software leaves a timed profile, which a time of 0 turns off just as well. */
    unsigned timed = servo->registers[DXL_DRIVE_MODE] & DXL_TIMED_PROFILE;
    uint32_t jaw_profile = timed ? JAW_TIME : JAW_SPEED, full = servo_word(servo, DXL_PWM_LIMIT, 2);
    uint32_t output = gripper ? (uint32_t)lround(full * arm->gripper.effort) : full;
    uint32_t silence = (uint32_t)ceil(arm->watchdog / DXL_WATCHDOG_UNIT);
    unsigned limits = NEED_SESSION | NEED_ALWAYS | (gripper ? 0 : NEED_TRY);
    return (struct needs){{
        {"return delay", {DXL_RETURN_DELAY, 1}, 0, NEED_STORED},
        {"operating mode", {DXL_OPERATING_MODE, 1}, DXL_POSITION_MODE, NEED_STORED},
        {"drive mode (1 is reversed)", {DXL_DRIVE_MODE, 1}, reverse | timed, NEED_STORED},
        {"reply level", {DXL_REPLY_LEVEL, 1}, 2, NEED_SESSION},
        {"watchdog", {DXL_WATCHDOG, 1}, 0, watches}, /* once tripped, it refuses goals until this */
        /* With no arm.gain it keeps its model's own, as it always does for D. */
        {"P gain", {DXL_P, 2}, arm->gain, arm->gain ? NEED_SESSION | NEED_LIMP : 0},
        {"I gain", {DXL_I, 2}, 0, NEED_SESSION | NEED_LIMP},
        {"feed-forward", {DXL_FEEDFORWARD, 4}, 0, NEED_SESSION},
        {"profile acceleration", {DXL_PROFILE_ACCELERATION, 4}, 0, NEED_SESSION},
        {"profile velocity", {DXL_PROFILE_VELOCITY, 4}, gripper ? jaw_profile : 0, NEED_SESSION},
        {"output limit", {DXL_GOAL_PWM, 2}, output, limits},
        {"watchdog", {DXL_WATCHDOG, 1}, silence, gripper ? 0 : watches},
        {"profile velocity", {DXL_PROFILE_VELOCITY, 4}, 0, NEED_PARTING},
        {"output limit", {DXL_GOAL_PWM, 2}, full, NEED_PARTING},
    }};
}

/* The profile's speed, or its time in ms, and then the goal. A profile of 0 is a jump. */
static uint64_t move_to(struct chain_servo *servo)
{
    const double unit = DXL_SPEED_UNIT / TICK, most = INT16_MAX;
    struct ramp *ramp = &servo->ramp;
    double word = 0, distance = fabs(ramp->goal - ramp->from);
    if (isfinite(ramp->speed) && servo->registers[DXL_DRIVE_MODE] & DXL_TIMED_PROFILE) {
        word = round(clamp(1e3 * distance / ramp->speed, 1, most));
        ramp->speed = 1e3 * distance / word;
    } else if (isfinite(ramp->speed)) {
        word = round(clamp(ramp->speed / unit, 1, most));
        ramp->speed = word * unit;
    }
    return (uint64_t)word | (uint64_t)(int)ramp->goal << 32;
}

/* Sources differ on which way an offset counts in a reversed servo, so both are tried. */
static bool align(struct servo_chain *chain, struct chain_servo *second)
{
    const struct reg_span span = {DXL_HOMING_OFFSET, 4};
    int old = (int32_t)servo_has(second, span), gap = second->first->position - second->position;
    const int offsets[] = {old + gap, old - gap, old};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        if (abs(offsets[i]) <= OFFSET_MAX &&
            servo_set(chain, second, "offset", span, (uint32_t)offsets[i]) &&
            servo_fetch(chain, second, chain->family->polled) && !servo_fights(second))
            return true;
    return LINE_FAIL(chain, "%s cannot be aligned with its pair. Refit its horn.", second->label);
}

/* A servo may refuse a read that touches an undefined address, so no span bridges a gap. */
static const struct reg_span table[] = {
    {DXL_MODEL, 2},
    {DXL_FIRMWARE, DXL_SHADOW_ID + 1 - DXL_FIRMWARE},
    {DXL_HOMING_OFFSET, 4},
    {DXL_PWM_LIMIT, 2},
    {DXL_MAX_POSITION, 8},
    {DXL_TORQUE, 1},
    {DXL_REPLY_LEVEL, 1},
    {DXL_HARDWARE_ERROR, 1},
    {DXL_D, 6},
    {DXL_FEEDFORWARD, 4},
    {DXL_WATCHDOG, 1},
    {DXL_PROFILE_ACCELERATION, DXL_GOAL + 4 - DXL_PROFILE_ACCELERATION},
    {DXL_PWM, DXL_POSITION + 4 - DXL_PWM},
    {DXL_VOLTAGE, 3},
    {0},
};

/* A sync write gets no reply, so only polling shows a watchdog that has tripped. */
static const struct reg_span details[] = {
    {DXL_TORQUE, 1},  {DXL_WATCHDOG, 1},       {DXL_GOAL, 4},
    {DXL_VOLTAGE, 3}, {DXL_HARDWARE_ERROR, 1}, {0},
};

static const struct family family = {
    .rigs = {{"wx250", 8}, {"vx300s", 9}},
    .dialect = &dynamixel_dialect,
    .ping_size = 3,
    .model = {DXL_MODEL, 2},
    .firmware = {DXL_FIRMWARE, 1},
    .torque = {DXL_TORQUE, 1},
    .goal = {DXL_GOAL, 4},
    .move = {DXL_PROFILE_VELOCITY, 8},
    .cause = {DXL_HARDWARE_ERROR, 1},
    .watchdog = {DXL_WATCHDOG, 1},
    .models = models,
    .table = table,
    .polled = {DXL_PWM, DXL_POSITION + 4 - DXL_PWM},
    .details = details,
    .interpret = interpret,
    .move_to = move_to,
    .needs = needs,
    .align = align,
};

const struct driver dynamixel_driver = {.name = "dynamixel", .family = &family, CHAIN_DRIVER_OPS};
