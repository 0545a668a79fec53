/* How emulated servos take requests and answer them. */
#include <string.h>

#include "devices/dynamixel/protocol.h"
#include "emulator/servo_bus.h"

/* What follows each instruction. In a sync request each id has the data; in a bulk one the span
 * too. */
static const struct form {
    enum instruction code;
    enum { NOTHING, SPAN, ADDRESS_AND_DATA, SYNC, BULK } layout;
    bool writes;
} forms[] = {
    {INSTRUCTION_PING, NOTHING, false},
    {INSTRUCTION_REBOOT, NOTHING, false},
    {INSTRUCTION_ACTION, NOTHING, true},
    {INSTRUCTION_READ, SPAN, false},
    {INSTRUCTION_WRITE, ADDRESS_AND_DATA, true},
    {INSTRUCTION_DEFERRED_WRITE, ADDRESS_AND_DATA, true},
    {INSTRUCTION_SYNC_READ, SYNC, false},
    {INSTRUCTION_FAST_SYNC_READ, SYNC, false},
    {INSTRUCTION_SYNC_WRITE, SYNC, true},
    {INSTRUCTION_BULK_READ, BULK, false},
    {INSTRUCTION_BULK_WRITE, BULK, true},
};

/* One request, as far as it has been read, and what goes back. */
struct exchange {
    struct form form;
    const uint8_t *next, *end;
    int count;
    struct packet replies[CHAIN_MAX];
    double delay; /* all their waits together, s */
};

static bool hears(const struct servo_bus *bus, const struct servo_unit *unit)
{
    const struct dialect *dialect = bus->family->dialect;
    return unit->registers[dialect->baud.address] ==
               dialect_baud_code(dialect, bus->wire.receiving->baud) &&
           !unit->unpowered && bus->world->now >= unit->deaf_until;
}

/* Gives the error for the reply, or 0. */
static int carry_out(struct servo_bus *bus, struct servo_unit *unit,
                     const struct exchange *exchange, struct access access)
{
    if (exchange->form.code == INSTRUCTION_DEFERRED_WRITE) {
        unit->deferred = access;
        return 0;
    }
    if (exchange->form.code == INSTRUCTION_ACTION) {
        access = unit->deferred;
        unit->deferred.span.size = 0;
    }
    int error = access.span.size ? bus->family->write(unit, access.span, access.bytes) : 0;
    unit_act(bus, unit);
    return error;
}

/* The part of a request that is for one id. True if it is answered. */
static bool serve_id(struct servo_bus *bus, struct exchange *exchange, int id,
                     const struct access *access)
{
    const struct unit_family *family = bus->family;
    int before = exchange->count;
    for (struct servo_unit *unit = bus->units; unit < bus->end; unit++) {
        uint8_t own = unit->registers[family->dialect->id.address];
        bool shadows = family->shadow_id && unit->registers[family->shadow_id] == id &&
                       access->span.address >= family->ram;
        bool called = own == id || (id == BROADCAST_ID && exchange->form.code == INSTRUCTION_PING);
        if (!hears(bus, unit) ||
            !(called || (exchange->form.writes && (shadows || id == BROADCAST_ID))))
            continue;
        struct reg_span read = exchange->form.writes ? (struct reg_span){0} : access->span;
        struct packet reply = {true, own, 0, read.size, {0}};
        memcpy(reply.data, unit->registers + read.address, read.size);
        if (exchange->form.writes)
            reply.code = (uint8_t)carry_out(bus, unit, exchange, *access);
        double delay = family->answer(unit, exchange->form.code, read, &reply);
        bool mute = bus->world->muted >> unit->joint & 1 ||
                    (exchange->form.writes && exchange->form.layout >= SYNC);
        if (called && !mute && delay >= 0 && exchange->count < CHAIN_MAX) {
            exchange->replies[exchange->count++] = reply;
            exchange->delay += delay;
        }
        if (exchange->form.code == INSTRUCTION_REBOOT)
            unit_restart(bus, unit);
    }
    return exchange->count > before;
}

/* Past the request's end it gives 0, and leaves `next` there to show it. */
static uint16_t take(struct exchange *exchange, size_t size)
{
    exchange->next += size;
    return exchange->next <= exchange->end ? (uint16_t)word_at(exchange->next - size, size) : 0;
}

static void serve(struct servo_bus *bus, struct exchange *exchange, int id)
{
    const size_t word = bus->family->dialect->word;
    const struct form form = exchange->form;
    struct access access = {0};
    if (form.layout != NOTHING && form.layout != BULK) {
        access.span.address = take(exchange, word);
        access.span.size = form.layout == ADDRESS_AND_DATA
                               ? (uint16_t)(exchange->end - exchange->next)
                               : take(exchange, word);
    }
    for (bool more = form.layout != BULK || bus->family->waits; more;) {
        id = form.layout >= SYNC ? take(exchange, 1) : id;
        if (form.layout == BULK) {
            access.span.address = take(exchange, word);
            access.span.size = take(exchange, word);
        }
        int size = access.span.size, data = form.writes ? size : 0;
        if (size > PACKET_DATA_MAX || access.span.address + size > UNIT_REGISTERS ||
            exchange->end - exchange->next < data)
            return;
        memcpy(access.bytes, exchange->next, (size_t)data);
        exchange->next += data;
        bool passed_on = serve_id(bus, exchange, id, &access) || form.writes || !bus->family->waits;
        more = form.layout >= SYNC && exchange->next < exchange->end && passed_on;
    }
}

/* Servos that share an id talk at once, and a low bit wins. */
static size_t encode_replies(const struct dialect *dialect, const struct exchange *exchange,
                             uint8_t *bytes)
{
    size_t start = 0, end = 0;
    for (int i = 0; i < exchange->count; i++) {
        uint8_t frame[FRAME_MAX];
        size_t length = dialect->encode(&exchange->replies[i], frame);
        if (i > 0 && exchange->replies[i].id == exchange->replies[i - 1].id) {
            for (size_t k = 1; k < length && start + k < end; k++)
                bytes[start + k] &= frame[k - 1];
            continue;
        }
        start = end;
        memcpy(bytes + start, frame, length);
        end += length;
    }
    return end;
}

static void respond(struct servo_bus *bus, const struct packet *request)
{
    struct exchange exchange = {.next = request->data, .end = request->data + request->count};
    for (struct servo_unit *unit = bus->units; unit < bus->end; unit++)
        if (hears(bus, unit))
            unit->heard = bus->world->now;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (forms[i].code == request->code)
            exchange.form = forms[i];
    if (exchange.form.code)
        serve(bus, &exchange, request->id);
    uint8_t bytes[CHAIN_MAX * FRAME_MAX];
    size_t count = 0, asked = request->count - 2 * bus->family->dialect->word;
    if (request->code != INSTRUCTION_FAST_SYNC_READ)
        count = encode_replies(bus->family->dialect, &exchange, bytes);
    else if (asked && (size_t)exchange.count == asked &&
             asked * (exchange.replies[0].count + SHARE_OVERHEAD) < PACKET_DATA_MAX)
        count = dxl_encode_shared(exchange.replies, exchange.count, bytes);
    wire_send(&bus->wire, bytes, count, exchange.delay);
}

void servo_bus_receive(void *self)
{
    const double frame_timeout = 0.02; /* s of silence, after which a begun frame is forgotten */
    const struct expected any = {false, PACKET_DATA_MAX};
    struct servo_bus *bus = self;
    struct scanner *received = &bus->wire.received;
    if (bus->world->now > bus->last_byte + frame_timeout)
        received->start = received->end - bus->wire.receiving->count;
    bus->last_byte = bus->world->now;
    for (struct packet request; packet_next(received, bus->family->dialect, any, &request);)
        respond(bus, &request);
}
