/* A Leadshine drive in PR mode, with the quirks that have been reported of the iCL57. */
#include "emulator/stepper.h"

enum leadshine_register {
    PULSES = 0x0001, /* in a turn */
    FORCED_ON = 0x000F,
    INPUT_FUNCTION = 0x0145,
    VERSION = 0x01FF,
    MAPPED_VALUES = 0x0F00, /* ten */
    MAPPED_ADDRESSES = 0x0F10,
    STATUS = 0x1003,
    CONTROL = 0x1801,
    SAVE_RESULT = 0x1901,
    ALARM = 0x2203,
    PR_BLOCK = 0x6000,
    TRIGGER = 0x6002,
    GOAL = 0x602A,
    POSITION = 0x602C,
    PATH = 0x6200, /* seven words, and a trigger */
};

enum { NORMALLY_CLOSED = 0x88 }; /* an enable input that is on while nothing is wired to it */
enum { ODD_READ = 8 };           /* an exception */

static const double SWITCH_TIME = 0.03; /* s */
static const double SAVE_TIME = 1.3;    /* s */

/* Its address and baud are set with switches, which are taken to be as the rig has them. */
static void power_on(struct stepper *stepper, bool first)
{
    struct leadshine_state *state = &stepper->leadshine;
    uint16_t pulses = first ? 10000 : state->saved_pulses;
    uint16_t input = !first                            ? state->saved_input
                     : stepper->world->request.factory ? NORMALLY_CLOSED
                                                       : 0x08;
    *state = (struct leadshine_state){{[PULSES] = pulses,
                                       [FORCED_ON] = first && !stepper->world->parked,
                                       [INPUT_FUNCTION] = input,
                                       [VERSION] = 103,
                                       [ALARM] = 0x8200 /* whether it has a fault or not */},
                                      pulses,
                                      .saved_input = input};
}

static void run_path(struct stepper *stepper)
{
    const uint16_t *registers = stepper->leadshine.registers, *path = registers + PATH;
    bool interrupts = path[0] & 0x10;
    stepper->leadshine.target_waits = !stepper->on;
    if ((path[0] & 0xF) != 1 || (stepper->moving && !interrupts))
        return;
    double turns = (int32_t)((uint32_t)path[1] << 16 | path[2]) / (double)registers[PULSES];
    stepper_move(stepper, turns + (path[0] & 0x40 ? stepper->goal : 0), path[3],
                 path[4] ? 1e6 / path[4] : INFINITY);
}

static enum answer read_words(struct stepper *stepper, struct exchange *exchange)
{
    uint16_t *registers = stepper->leadshine.registers;
    bool swapped = exchange->address >= PR_BLOCK;
    if (swapped && exchange->count % 2)
        return (enum answer)ODD_READ;
    registers[STATUS] = (uint16_t)(stepper->stalled | stepper->on << 1 | stepper->moving << 2);
    registers[TRIGGER] = (uint16_t)(stepper->moving << 8);
    stepper_put_counts(stepper, stepper->position * registers[PULSES], 2, registers + POSITION);
    stepper_put_counts(stepper, stepper->goal * registers[PULSES], 2, registers + GOAL);
    for (int i = 0; i < exchange->count; i++) {
        int address = exchange->address + (swapped ? i ^ 1 : i);
        if (address >= MAPPED_VALUES && address < MAPPED_VALUES + 10)
            address = registers[address - MAPPED_VALUES + MAPPED_ADDRESSES];
        exchange->words[i] = address < LEADSHINE_REGISTERS ? registers[address] : 0;
    }
    return ANSWER;
}

static enum answer write_word(struct stepper *stepper, int address, uint16_t value)
{
    struct leadshine_state *state = &stepper->leadshine;
    bool triggers = address == TRIGGER || address == PATH + 7;
    if ((address == PULSES && value >= 200) || address == FORCED_ON || address == INPUT_FUNCTION ||
        (address >= MAPPED_ADDRESSES && address < MAPPED_ADDRESSES + 10) ||
        (address >= PATH && address < PATH + 7))
        state->registers[address] = value;
    else if (!triggers && address != CONTROL)
        return NO_ADDRESS;

    if (address == FORCED_ON) {
        state->switches_at = stepper->world->now + (value ? SWITCH_TIME : 0);
    } else if (address == CONTROL && value == 0x1111) {
        stepper->stalled = false;
    } else if (address == CONTROL && value == 0x2211) {
        state->saved_pulses = state->registers[PULSES];
        state->saved_input = state->registers[INPUT_FUNCTION];
        state->registers[SAVE_RESULT] = 0x5555;
        stepper->deaf_until = stepper->world->now + SAVE_TIME;
    } else if (triggers && value == 0x10) {
        run_path(stepper);
    } else if (triggers && value == 0x21) {
        stepper_zero(stepper);
    } else if (triggers && value == 0x40) {
        stepper_halt(stepper);
        state->target_waits = true;
    }
    return ANSWER;
}

static enum answer serve(struct stepper *stepper, struct exchange *exchange)
{
    if (exchange->function == MAP_READ_HOLDING)
        return read_words(stepper, exchange);
    enum answer answer = exchange->function == MAP_WRITE_ONE || exchange->function == MAP_WRITE_MANY
                             ? ANSWER
                             : NO_FUNCTION;
    for (int i = 0; i < exchange->count && answer == ANSWER; i++)
        answer = write_word(stepper, exchange->address + i, exchange->words[i]);
    return answer;
}

static void step(struct stepper *stepper)
{
    const struct leadshine_state *state = &stepper->leadshine;
    bool was_on = stepper->on;
    if (stepper->world->now >= state->switches_at)
        stepper_switch(stepper, state->registers[FORCED_ON] ||
                                    state->registers[INPUT_FUNCTION] == NORMALLY_CLOSED);
    if (!was_on && stepper->on && state->target_waits)
        run_path(stepper);
}

const struct stepper_family leadshine_family = {
    "leadshine", .turnaround = 0.64e-3, .recovery = 0.6e-3, power_on, serve, .step = step};
