/* A Leadshine drive in PR mode, with the quirks that have been reported of the iCL57. */
#include "emulator/stepper.h"

enum {
    NORMALLY_CLOSED = 0x88, /* an enable input that is on while nothing is wired to it */
    MAPPED_VALUES = 0x0F00,
    MAPPED_ADDRESSES = 0x0F10,
    PR_BLOCK = 0x6000,
    PATH = 0x6200,
    ODD_READ = 8, /* an exception */
};

static const double SWITCH_TIME = 0.03; /* s */
static const double SAVE_TIME = 1.3;    /* s */

static void restart(struct stepper *stepper)
{
    struct leadshine_state *state = &stepper->leadshine;
    *state = (struct leadshine_state){.pulses = state->saved_pulses,
                                      .input_function = state->saved_input_function,
                                      .saved_pulses = state->saved_pulses,
                                      .saved_input_function = state->saved_input_function};
}

/* Its address and baud are set with switches, which are taken to be as the rig has them. */
static void start(struct stepper *stepper)
{
    stepper->leadshine.saved_pulses = 10000;
    stepper->leadshine.saved_input_function = stepper->world->factory ? NORMALLY_CLOSED : 0x08;
    restart(stepper);
    stepper->leadshine.forced_on = !stepper->world->factory && !stepper->world->parked;
}

static void run_path(struct stepper *stepper)
{
    struct leadshine_state *state = &stepper->leadshine;
    const uint16_t *path = state->path;
    bool interrupts = path[0] & 0x10;
    state->target_waits = !stepper_is_on(stepper);
    if ((path[0] & 0xF) != 1 || (stepper_is_moving(stepper) && !interrupts))
        return;
    double turns = (int32_t)((uint32_t)path[1] << 16 | path[2]) / (double)state->pulses;
    stepper_move(stepper, turns + (path[0] & 0x40 ? stepper_goal(stepper) : 0), path[3],
                 path[4] ? 1e6 / path[4] : INFINITY);
}

static uint16_t half_of(struct stepper *stepper, double turns, int address)
{
    uint16_t words[2];
    stepper_put_counts(stepper, turns * stepper->leadshine.pulses, 2, words);
    return words[address & 1];
}

static uint16_t read_word(struct stepper *stepper, int address)
{
    const struct leadshine_state *state = &stepper->leadshine;
    const struct {
        int address, value;
    } plain[] = {
        {0x0001, state->pulses},
        {0x000F, state->forced_on},
        {0x0145, state->input_function},
        {0x01FF, 103},
        {0x1003, stepper->stalled | stepper_is_on(stepper) << 1 | stepper_is_moving(stepper) << 2},
        {0x1901, state->save_result},
        {0x2203, 0x8200}, /* whether it has a fault or not */
        {0x6002, stepper_is_moving(stepper) << 8},
    };
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (plain[i].address == address)
            return (uint16_t)plain[i].value;
    if (address == 0x602A || address == 0x602B)
        return half_of(stepper, stepper_goal(stepper), address);
    if (address == 0x602C || address == 0x602D)
        return half_of(stepper, stepper_position(stepper), address);
    return address >= PATH && address < PATH + 8 ? state->path[address - PATH] : 0;
}

static enum answer read_words(struct stepper *stepper, struct exchange *exchange)
{
    bool swapped = exchange->address >= PR_BLOCK;
    if (swapped && exchange->count % 2)
        return (enum answer)ODD_READ;
    for (int i = 0; i < exchange->count; i++) {
        int address = exchange->address + (swapped ? i ^ 1 : i);
        if (address >= MAPPED_VALUES && address < MAPPED_VALUES + 10)
            address = stepper->leadshine.mapped[address - MAPPED_VALUES];
        exchange->words[i] = read_word(stepper, address);
    }
    return ANSWER;
}

static void trigger(struct stepper *stepper, uint16_t value)
{
    if (value == 0x10)
        run_path(stepper);
    if (value == 0x21)
        stepper->zero = stepper->world->sensors.joints[stepper->joint].angle;
    if (value == 0x40) {
        stepper_halt(stepper);
        stepper->leadshine.target_waits = true;
    }
}

static void control(struct stepper *stepper, uint16_t value)
{
    struct leadshine_state *state = &stepper->leadshine;
    if (value == 0x1111)
        stepper->stalled = false;
    if (value == 0x2211) {
        state->saved_pulses = state->pulses;
        state->saved_input_function = state->input_function;
        state->save_result = 0x5555;
        stepper->deaf_until = stepper->world->now + SAVE_TIME;
    }
}

static enum answer write_word(struct stepper *stepper, int address, uint16_t value)
{
    struct leadshine_state *state = &stepper->leadshine;
    if (address == 0x0001 && value >= 200) {
        state->pulses = value;
    } else if (address == 0x000F) {
        state->forced_on = value;
        state->switches_at = stepper->world->now + (value ? SWITCH_TIME : 0);
    } else if (address == 0x0145) {
        state->input_function = value;
    } else if (address >= MAPPED_ADDRESSES && address < MAPPED_ADDRESSES + 10) {
        state->mapped[address - MAPPED_ADDRESSES] = value;
    } else if (address == 0x1801) {
        control(stepper, value);
    } else if (address == 0x6002 || address == PATH + 7) {
        trigger(stepper, value);
    } else if (address >= PATH && address < PATH + 7) {
        state->path[address - PATH] = value;
    } else {
        return NO_ADDRESS;
    }
    return ANSWER;
}

static enum answer serve(struct stepper *stepper, struct exchange *exchange)
{
    if (exchange->function == READ_HOLDING)
        return read_words(stepper, exchange);
    if (exchange->function != WRITE_ONE && exchange->function != WRITE_MANY)
        return NO_FUNCTION;
    enum answer answer = ANSWER;
    for (int i = 0; i < exchange->count && answer == ANSWER; i++)
        answer = write_word(stepper, exchange->address + i, exchange->words[i]);
    return answer;
}

static void step(struct stepper *stepper)
{
    const struct leadshine_state *state = &stepper->leadshine;
    if (stepper->world->now < state->switches_at)
        return;
    bool was_on = stepper_is_on(stepper);
    stepper_switch(stepper, state->forced_on || state->input_function == NORMALLY_CLOSED);
    if (!was_on && stepper_is_on(stepper) && state->target_waits)
        run_path(stepper);
}

const struct stepper_family leadshine_family = {.map = "leadshine",
                                                .turnaround = 0.64e-3,
                                                .recovery = 0.6e-3,
                                                .start = start,
                                                .restart = restart,
                                                .serve = serve,
                                                .step = step};
