#include "devices/chain/registers.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ATTEMPTS = 5 };

static const double most_sag = 15 * DEGREE; /* beyond this a soft servo is at its stall torque */
static const double most_sag_if_still = 4 * DEGREE;
static const double most_pair_gap = 1.5 * DEGREE;

uint32_t servo_register(const struct chain_servo *servo, int address, int size)
{
    return word_at(servo->registers + address, (size_t)size);
}

void servo_absorb(const struct family *family, struct chain_servo *servo, struct reg_span span,
                  const struct packet *reply)
{
    memcpy(servo->registers + span.address, reply->data, span.size);
    servo->status = reply->code;
    family->interpret(servo);
}

bool servo_ping(struct servo_chain *chain, int id, int attempts)
{
    struct packet ping = {.id = (uint8_t)id, .code = INSTRUCTION_PING}, reply;
    return line_ask(&chain->line, &ping, chain->family->ping_size, attempts, &reply);
}

bool servo_fetch(struct servo_chain *chain, struct chain_servo *servo, struct reg_span span)
{
    struct packet request = packet_request(chain->line.dialect, INSTRUCTION_READ, servo->id, span);
    struct packet reply;
    if (!line_ask(&chain->line, &request, span.size, ATTEMPTS, &reply))
        return false;
    servo_absorb(chain->family, servo, span, &reply);
    return true;
}

bool servo_fetch_table(struct servo_chain *chain, struct chain_servo *servo)
{
    for (const struct reg_span *span = chain->family->table; span->size; span++)
        if (!servo_fetch(chain, servo, *span))
            return false;
    return true;
}

void servo_tell(struct servo_chain *chain, int id, struct reg_span span, uint32_t value)
{
    struct packet request = packet_request(chain->line.dialect, INSTRUCTION_WRITE, id, span), reply;
    packet_append(&request, span.size, value);
    line_ask(&chain->line, &request, 0, 1, &reply);
}

bool servo_set(struct servo_chain *chain, struct chain_servo *servo, struct reg_span span,
               uint32_t value)
{
    for (int attempt = 0; attempt < 3; attempt++) {
        servo_tell(chain, servo->id, span, value);
        if (!servo_fetch(chain, servo, span))
            return false;
        if (servo_register(servo, span.address, span.size) == value)
            return true;
    }
    return false;
}

bool servo_meet(struct servo_chain *chain, struct chain_servo *servo, const struct need *need,
                struct error *error)
{
    if (servo_set(chain, servo, need->span, need->value) || need->kind & NEED_TRY)
        return true;
    return FAIL(error, STATUS_RIG_FAULT,
                "%s does not take %u as its %s (register %d). Check its cable and supply.",
                servo->label, need->value, need->name, need->span.address);
}

struct needs servo_needs(const struct servo_chain *chain, const struct chain_servo *servo)
{
    struct needs needs = {0};
    chain->family->needs(chain, servo, &needs);
    return needs;
}

void needs_add(struct needs *needs, const char *name, int address, int size, uint32_t value,
               unsigned kind)
{
    assert(needs->count < NEEDS_MAX);
    struct reg_span span = {(uint16_t)address, (uint16_t)size};
    needs->list[needs->count++] = (struct need){name, span, value, kind};
}

bool need_is_met(const struct need *need, const struct chain_servo *servo)
{
    return servo_register(servo, need->span.address, need->span.size) == need->value;
}

double servo_angle(const struct chain_servo *servo, double ticks)
{
    return (ticks - servo->state.zero) * TICK;
}

int servo_ticks(const struct chain_servo *servo, double angle)
{
    const struct servo_state *state = &servo->state;
    return (int)lround(clamp(state->zero + angle / TICK, state->low, state->high));
}

bool servo_holds(const struct chain_servo *servo)
{
    const struct servo_state *state = &servo->state;
    bool in_range = state->goal > 0 && state->goal >= state->low && state->goal <= state->high;
    double reach = state->stands_still ? most_sag_if_still : most_sag;
    return state->torque_on && in_range &&
           (servo->joint == GRIPPER || abs(state->goal - state->position) * TICK < reach);
}

bool servo_fights(const struct chain_servo *servo)
{
    return servo->first &&
           abs(servo->state.position - servo->first->state.position) * TICK > most_pair_gap;
}

const char *servo_alarm_text(unsigned alarms, char *text)
{
    static const char *const names[] = {"voltage",    "temperature", "overload", "encoder",
                                        "electrical", "restart",     "watchdog"};
    int used = 0;
    text[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (alarms & 1U << i)
            used +=
                snprintf(text + used, ALARM_TEXT_SIZE - used, "%s%s", used ? ", " : "", names[i]);
    return text;
}
