#include <stdio.h>
#include <stdlib.h>

#include "devices/chain/registers.h"
#include "devices/dynamixel/protocol.h"

enum {
    MIDDLE = 2048,
    WATCHDOG_FIRMWARE = 38,
    JAW_SPEED = 60,    /* 0.229 rpm */
    JAW_TIME = 500,    /* ms, in its place under a timed profile */
    OFFSET_MAX = 1024, /* a larger one is ignored */
};

static const struct model {
    const char *name;
    int number;
} models[] = {{"XM430-W350", 1020}, {"XM430-W210", 1030}, {"XL430-W250", 1060},
              {"XC430-W150", 1070}, {"XM540-W270", 1120}, {"XL330-M077", 1190},
              {"XL330-M288", 1200}};

static void identify(struct chain_servo *servo)
{
    struct servo_state *state = &servo->state;
    state->model = (int)servo_register(servo, DXL_MODEL, 2);
    snprintf(state->firmware, sizeof state->firmware, "%d", servo->registers[DXL_FIRMWARE]);
    for (const struct model *model = models; model < models + COUNT_OF(models); model++)
        if (model->number == state->model)
            state->model_name = model->name;
}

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
    struct servo_state *state = &servo->state;
    identify(servo);
    /* While limp it counts on across turns. Torque folds it back into one. */
    state->position = (int)(servo_register(servo, DXL_POSITION, 4) % TICKS_PER_TURN);
    state->goal = (int32_t)servo_register(servo, DXL_GOAL, 4);
    state->low = (int32_t)servo_register(servo, DXL_MIN_POSITION, 4);
    state->high = (int32_t)servo_register(servo, DXL_MAX_POSITION, 4);
    state->zero = MIDDLE;
    state->torque_on = servo->registers[DXL_TORQUE];
    state->load = (float)(int16_t)servo_register(servo, DXL_PWM, 2) / DXL_FULL_PWM;
    state->voltage = 0.1F * (float)servo_register(servo, DXL_VOLTAGE, 2);
    state->temperature = servo->registers[DXL_TEMPERATURE];
    state->unexplained = servo->status & DXL_ALERT && !servo->registers[DXL_HARDWARE_ERROR];
    state->alarms = alarms_of(servo);
}

static void list_needs(const struct servo_chain *chain, const struct chain_servo *servo,
                       struct needs *needs)
{
    const struct arm_settings *arm = &chain->place.devices->arm;
    bool gripper = servo->joint == GRIPPER,
         watches = servo->registers[DXL_FIRMWARE] >= WATCHDOG_FIRMWARE;
    needs_add(needs, "return delay", DXL_RETURN_DELAY, 1, 0, NEED_STORED);
    needs_add(needs, "operating mode", DXL_OPERATING_MODE, 1, DXL_POSITION_MODE, NEED_STORED);
    /* The two of a pair face each other. */
    bool reverse = gripper ? servo->registers[DXL_DRIVE_MODE] & DXL_REVERSE
                           : arm->reversed[servo->joint] != (servo->first != NULL);
    /* Interbotix's software leaves a timed profile, which a time of 0 turns off just as well. */
    unsigned timed = servo->registers[DXL_DRIVE_MODE] & DXL_TIMED_PROFILE;
    needs_add(needs, "drive mode (1 is reversed)", DXL_DRIVE_MODE, 1, reverse | timed, NEED_STORED);

    needs_add(needs, "reply level", DXL_REPLY_LEVEL, 1, 2, NEED_SESSION);
    if (watches) /* one that has tripped refuses goals until it is cleared */
        needs_add(needs, "watchdog", DXL_WATCHDOG, 1, 0, NEED_SESSION);
    if (arm->gain) /* else it keeps its model's own, as it always does for D */
        needs_add(needs, "P gain", DXL_P, 2, arm->gain, NEED_SESSION | NEED_LIMP);
    needs_add(needs, "I gain", DXL_I, 2, 0, NEED_SESSION | NEED_LIMP);
    needs_add(needs, "feed-forward", DXL_FEEDFORWARD, 4, 0, NEED_SESSION);
    needs_add(needs, "profile acceleration", DXL_PROFILE_ACCELERATION, 4, 0, NEED_SESSION);
    uint32_t jaw_profile = timed ? JAW_TIME : JAW_SPEED;
    needs_add(needs, "profile velocity", DXL_PROFILE_VELOCITY, 4, gripper ? jaw_profile : 0,
              NEED_SESSION);
    double output = servo_register(servo, DXL_PWM_LIMIT, 2) * (gripper ? arm->gripper.effort : 1);
    needs_add(needs, "output limit", DXL_GOAL_PWM, 2, (uint32_t)lround(output),
              NEED_SESSION | NEED_ALWAYS | (gripper ? 0 : NEED_TRY));
    if (watches && !gripper)
        needs_add(needs, "watchdog", DXL_WATCHDOG, 1,
                  (uint32_t)ceil(arm->watchdog / DXL_WATCHDOG_UNIT), NEED_SESSION);

    needs_add(needs, "profile velocity", DXL_PROFILE_VELOCITY, 4, 0, NEED_PARTING);
    needs_add(needs, "output limit", DXL_GOAL_PWM, 2, servo_register(servo, DXL_PWM_LIMIT, 2),
              NEED_PARTING);
}

/* The profile's speed, or its time in ms, and then the goal. A profile of 0 is a jump. */
static uint64_t move_to(const struct chain_servo *servo, int goal, double distance, double *speed)
{
    const double unit = DXL_SPEED_UNIT / TICK, most = INT16_MAX;
    double word = 0;
    if (isfinite(*speed) && servo->registers[DXL_DRIVE_MODE] & DXL_TIMED_PROFILE) {
        word = round(clamp(1e3 * distance / *speed, 1, most));
        *speed = 1e3 * distance / word;
    } else if (isfinite(*speed)) {
        word = round(clamp(*speed / unit, 1, most));
        *speed = word * unit;
    }
    return (uint64_t)word | (uint64_t)goal << 32;
}

static bool try_offset(struct servo_chain *chain, struct chain_servo *servo, int offset)
{
    return abs(offset) <= OFFSET_MAX &&
           servo_set(chain, servo, (struct reg_span){DXL_HOMING_OFFSET, 4}, (uint32_t)offset) &&
           servo_fetch(chain, servo, chain->family->polled) && !servo_fights(servo);
}

/* Sources differ on which way an offset counts in a reversed servo, so both are tried. */
static bool align(struct servo_chain *chain, struct chain_servo *second)
{
    int offset = (int32_t)servo_register(second, DXL_HOMING_OFFSET, 4);
    int gap = second->first->state.position - second->state.position;
    return try_offset(chain, second, offset + gap) || try_offset(chain, second, offset - gap) ||
           try_offset(chain, second, offset);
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
    .bauds = dxl_bauds,
    .ping_size = 3,
    .id = {DXL_ID, 1},
    .baud = {DXL_BAUD, 1},
    .torque = {DXL_TORQUE, 1},
    .goal = {DXL_GOAL, 4},
    .move = {DXL_PROFILE_VELOCITY, 8},
    .cause = {DXL_HARDWARE_ERROR, 1},
    .watchdog = {DXL_WATCHDOG, 1},
    .table = table,
    .polled = {DXL_PWM, DXL_POSITION + 4 - DXL_PWM},
    .details = details,
    .interpret = interpret,
    .move_to = move_to,
    .needs = list_needs,
    .align = align,
};

const struct driver dynamixel_driver = {.name = "dynamixel", .family = &family, CHAIN_DRIVER_OPS};
