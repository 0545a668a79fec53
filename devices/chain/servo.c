#include "devices/chain/servo.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"

enum { FETCH_ATTEMPTS = 5, SET_ATTEMPTS = 3 };

/* How long to wait beyond wire time and latency, s. */
static const double ask_patience = 0.03;
static const double gather_patience = 0.01;
static const double straggler_patience = 0.002; /* once the replies have begun */

static const double most_sag = 15 * DEGREE; /* beyond this a soft servo is at its stall torque */
static const double most_sag_if_still = 4 * DEGREE;
static const double most_pair_gap = 1.5 * DEGREE;

/* Gives when that many replies, each with `size` bytes of data, could be here at the soonest. */
static double send_request(struct servo_chain *chain, const struct packet *request, int replies,
                           size_t size)
{
    const struct dialect *dialect = chain->family->dialect;
    struct serial *serial = &chain->line.serial;
    uint8_t frame[FRAME_MAX];
    size_t length = dialect->encode(request, frame);
    if (replies)
        serial_flush(serial);
    chain->quiet_at =
        greater(chain->quiet_at, clock_now()) + serial_wire_time(serial->format, length);
    serial_write(serial, frame, length);
    return chain->quiet_at +
           serial_wire_time(serial->format, replies * (dialect->reply_overhead + size));
}

static bool next_reply(struct servo_chain *chain, size_t size, double deadline,
                       struct packet *reply)
{
    struct serial *serial = &chain->line.serial;
    while (!packet_next(&serial->received, chain->family->dialect, (struct expected){true, size},
                        reply))
        if (!serial_receive(serial, deadline))
            return false;
    return true;
}

/* One servo's reply, with `size` bytes of data. */
static bool ask(struct servo_chain *chain, const struct packet *request, size_t size, int attempts,
                struct packet *reply)
{
    for (int attempt = 0; attempt < attempts; attempt++) {
        double due = send_request(chain, request, 1, size);
        while (next_reply(chain, size, due + ask_patience, reply)) {
            if (reply->id == request->id && reply->code & chain->family->dialect->refusal)
                break;
            if (reply->id != request->id || reply->count != size)
                continue;
            double latency = greater(clock_now() - due, 1e-6);
            chain->latency = chain->latency > 0 ? lesser(chain->latency, latency) : latency;
            /* It may answer an earlier attempt. The rest would pass for the next replies. */
            if (attempt > 0)
                clock_sleep_until(clock_now() + ask_patience);
            return true;
        }
    }
    return false;
}

unsigned chain_gather(struct servo_chain *chain, struct reg_span span,
                      struct packet replies[CHAIN_MAX])
{
    const struct dialect *dialect = chain->family->dialect;
    struct packet request = packet_request(dialect, INSTRUCTION_SYNC_READ, BROADCAST_ID, span),
                  reply;
    for (int i = 0; i < chain->count; i++)
        packet_append(&request, 1, (uint32_t)chain->servos[chain->order[i]].id);
    double due = send_request(chain, &request, chain->count, span.size) + chain->latency;
    double deadline = due + gather_patience;
    unsigned answered = 0, refused = 0;
    while (answered != (1U << chain->count) - 1 && next_reply(chain, span.size, deadline, &reply))
        for (int i = 0; i < chain->count; i++) { /* a silent one leaves a gap */
            if (reply.id != chain->servos[i].id || reply.count != span.size)
                continue;
            if (!answered)
                deadline = greater(due, clock_now() + chain->latency) + straggler_patience;
            replies[i] = reply;
            answered |= 1U << i;
            refused |= reply.code & dialect->refusal ? 1U << i : 0;
        }
    return answered & ~refused;
}

void chain_scatter(struct servo_chain *chain, struct reg_span span, unsigned mask,
                   const uint64_t *values)
{
    struct packet request =
        packet_request(chain->family->dialect, INSTRUCTION_SYNC_WRITE, BROADCAST_ID, span);
    for (int i = 0; i < chain->count; i++)
        if (mask & 1U << i) {
            packet_append(&request, 1, (uint32_t)chain->servos[i].id);
            packet_append(&request, span.size, values[i]);
        }
    if (mask && span.size)
        send_request(chain, &request, 0, 0);
}

bool servo_ping(struct servo_chain *chain, int id, int attempts)
{
    struct packet ping = {.id = (uint8_t)id, .code = INSTRUCTION_PING}, reply;
    return ask(chain, &ping, chain->family->ping_size, attempts, &reply);
}

void servo_absorb(const struct family *family, struct chain_servo *servo, struct reg_span span,
                  const struct packet *reply)
{
    memcpy(servo->registers + span.address, reply->data, span.size);
    servo->status = reply->code;
    family->interpret(servo);
}

bool servo_fetch(struct servo_chain *chain, struct chain_servo *servo, struct reg_span span)
{
    struct packet reply,
        read = packet_request(chain->family->dialect, INSTRUCTION_READ, servo->id, span);
    if (!ask(chain, &read, span.size, FETCH_ATTEMPTS, &reply))
        return LINE_FAIL(chain, "%s stopped answering on %s. Check its cable and supply.",
                         servo->label, chain->line.place.port);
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
    struct packet write = packet_request(chain->family->dialect, INSTRUCTION_WRITE, id, span),
                  reply;
    packet_append(&write, span.size, value);
    ask(chain, &write, 0, 1, &reply);
}

bool servo_set(struct servo_chain *chain, struct chain_servo *servo, const char *name,
               struct reg_span span, uint32_t value)
{
    for (int attempt = 0; attempt < SET_ATTEMPTS; attempt++) {
        servo_tell(chain, servo->id, span, value);
        if (!servo_fetch(chain, servo, span))
            return false;
        if (servo_has(servo, span) == value)
            return true;
    }
    return LINE_FAIL(chain,
                     "%s does not take %u as its %s (register %d). Check its cable and supply.",
                     servo->label, value, name, span.address);
}

const char *servo_model_name(const struct family *family, const struct chain_servo *servo)
{
    const struct servo_model *model = family->models;
    while (model->name && model->number != servo_has(servo, family->model))
        model++;
    return model->name;
}

bool servo_is_known(struct servo_chain *chain, struct chain_servo *servo)
{
    return servo_model_name(chain->family, servo) ||
           LINE_FAIL(
               chain,
               "%s is model %u, which the %s driver does not know. Check arm.ids and arm.driver.",
               servo->label, servo_has(servo, chain->family->model),
               chain->line.place.driver->name);
}

double servo_angle(const struct chain_servo *servo, double ticks)
{
    return (ticks - servo->zero) * TICK;
}

int servo_ticks(const struct chain_servo *servo, double angle)
{
    return (int)lround(clamp(servo->zero + angle / TICK, servo->low, servo->high));
}

bool servo_holds(const struct chain_servo *servo)
{
    bool in_range = servo->goal > 0 && servo->goal >= servo->low && servo->goal <= servo->high;
    double reach = servo->stands_still ? most_sag_if_still : most_sag;
    return servo->torque_on && in_range &&
           (servo->joint == GRIPPER || abs(servo->goal - servo->position) * TICK < reach);
}

bool servo_fights(const struct chain_servo *servo)
{
    return servo->first && abs(servo->position - servo->first->position) * TICK > most_pair_gap;
}

char *servo_alarm_text(unsigned alarms)
{
    static const char *const names[] = {"voltage",    "temperature", "overload", "encoder",
                                        "electrical", "restart",     "watchdog"};
    char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (alarms & 1U << i)
            text_append(&text, "%s%s", text ? ", " : "", names[i]);
    return text;
}
