/* How emulated servos take requests and answer them. */
#include <string.h>

#include "emulator/servo_bus.h"

/* What goes back for one request. */
struct replies {
    int count;
    struct packet packets[CHAIN_MAX];
    double delay; /* all their waits together, s */
};

static bool hears(const struct servo_bus *bus, const struct servo_unit *unit)
{
    const int *baud = bus->model->bauds;
    for (int code = unit->registers[bus->model->baud]; code > 0 && *baud; code--)
        baud++;
    return *baud == wire_host_baud(bus->wire) && !unit->unpowered &&
           bus->world->now >= unit->deaf_until;
}

static bool has_id(const struct servo_bus *bus, const struct servo_unit *unit, int id)
{
    return unit->registers[bus->model->id] == id;
}

static bool reply(const struct servo_bus *bus, const struct servo_unit *unit,
                  const struct packet *request, struct reg_span span, int error,
                  struct replies *replies)
{
    struct packet packet = {true, unit->registers[bus->model->id], (uint8_t)error, span.size, {0}};
    memcpy(packet.data, unit->registers + span.address, span.size);
    if (memchr(unit->undefined + span.address, true, span.size)) {
        packet.code = bus->model->no_access;
        memset(packet.data, 0, span.size);
    }
    double delay = bus->model->answer(unit, request->code, &packet);
    if (delay < 0 || bus->world->muted >> unit->joint & 1 || replies->count == CHAIN_MAX)
        return false;
    replies->packets[replies->count++] = packet;
    replies->delay += delay;
    return true;
}

static int write_unit(struct servo_bus *bus, struct servo_unit *unit, struct reg_span span,
                      const uint8_t *bytes)
{
    int error = bus->model->write(unit, span, bytes);
    bus->model->sense(unit, bus->world->now);
    unit_act(bus, unit);
    return error;
}

/* A broadcast or a sync write has no `replies`. */
static void write_to(struct servo_bus *bus, const struct packet *request, int id,
                     struct reg_span span, const uint8_t *bytes, struct replies *replies)
{
    for (struct servo_unit *unit = bus->units; unit < bus->units + bus->count; unit++) {
        bool own = has_id(bus, unit, id);
        bool shadow = bus->model->shadows && bus->model->shadows(unit, id, span);
        if (!hears(bus, unit) || !(own || shadow || id == BROADCAST_ID))
            continue;
        int error = 0;
        if (request->code == INSTRUCTION_DEFERRED_WRITE)
            unit->deferred = *request;
        else
            error = write_unit(bus, unit, span, bytes);
        if (own && replies && reply(bus, unit, request, (struct reg_span){0}, error, replies))
            replies->packets[replies->count - 1].id = (uint8_t)id;
    }
}

static bool read_from(struct servo_bus *bus, const struct packet *request, int id,
                      struct reg_span span, struct replies *replies)
{
    bool answered = false;
    for (struct servo_unit *unit = bus->units; unit < bus->units + bus->count; unit++) {
        bool called =
            has_id(bus, unit, id) || (id == BROADCAST_ID && request->code == INSTRUCTION_PING);
        if (!called || !hears(bus, unit))
            continue;
        answered |= reply(bus, unit, request, span, 0, replies);
        if (request->code == INSTRUCTION_REBOOT)
            unit_restart(bus, unit);
    }
    return answered;
}

static bool fits(size_t address, size_t size)
{
    return size <= PACKET_DATA_MAX && address + size <= UNIT_REGISTERS;
}

/* False if the request names no span, or one outside the registers. */
static bool span_of(const struct dialect *dialect, const struct packet *request,
                    struct reg_span *span)
{
    bool sized = request->code != INSTRUCTION_WRITE && request->code != INSTRUCTION_DEFERRED_WRITE;
    if (request->count < dialect->word * (1 + sized))
        return false;
    uint32_t address = word_at(request->data, dialect->word);
    size_t size = sized ? word_at(request->data + dialect->word, dialect->word)
                        : request->count - dialect->word;
    *span = (struct reg_span){(uint16_t)address, (uint16_t)size};
    return fits(address, size);
}

static void act(struct servo_bus *bus, const struct packet *request, struct replies *replies)
{
    const struct dialect *dialect = bus->model->dialect;
    for (struct servo_unit *unit = bus->units; unit < bus->units + bus->count; unit++) {
        bool own = has_id(bus, unit, request->id);
        struct reg_span span;
        if (!hears(bus, unit) || !(own || request->id == BROADCAST_ID))
            continue;
        int error = span_of(dialect, &unit->deferred, &span)
                        ? write_unit(bus, unit, span, unit->deferred.data + dialect->word)
                        : 0;
        unit->deferred.count = 0;
        if (own)
            reply(bus, unit, request, (struct reg_span){0}, error, replies);
    }
}

/* Dynamixel only. Each entry is an id, an address and a size, and for a write the data. */
static void serve_bulk(struct servo_bus *bus, const struct packet *request, struct replies *replies)
{
    bool writes = request->code == INSTRUCTION_BULK_WRITE;
    const uint8_t *entry = request->data, *end = entry + request->count;
    while (bus->model->waits && end - entry >= 5) {
        int id = entry[0];
        struct reg_span span = {(uint16_t)word_at(entry + 1, 2), (uint16_t)word_at(entry + 3, 2)};
        entry += 5;
        if (!fits(span.address, span.size) || (writes && span.size > end - entry))
            return;
        if (writes)
            write_to(bus, request, id, span, entry, NULL);
        else if (!read_from(bus, request, id, span, replies))
            return;
        entry += writes ? span.size : 0;
    }
}

static void serve(struct servo_bus *bus, const struct packet *request, struct replies *replies)
{
    size_t word = bus->model->dialect->word;
    const uint8_t *list = request->data + 2 * word, *end = request->data + request->count;
    enum instruction code = request->code;
    struct reg_span span = {0};
    if (code == INSTRUCTION_PING || code == INSTRUCTION_REBOOT)
        read_from(bus, request, request->id, span, replies);
    else if (code == INSTRUCTION_ACTION)
        act(bus, request, replies);
    else if (code == INSTRUCTION_BULK_READ || code == INSTRUCTION_BULK_WRITE)
        serve_bulk(bus, request, replies);
    else if (!span_of(bus->model->dialect, request, &span))
        return;
    if (code == INSTRUCTION_READ)
        read_from(bus, request, request->id, span, replies);
    else if (code == INSTRUCTION_WRITE || code == INSTRUCTION_DEFERRED_WRITE)
        write_to(bus, request, request->id, span, request->data + word, replies);
    else if (code == INSTRUCTION_SYNC_WRITE)
        for (; end - list > span.size; list += 1 + span.size)
            write_to(bus, request, *list, span, list + 1, NULL);
    else if (code == INSTRUCTION_SYNC_READ || code == INSTRUCTION_FAST_SYNC_READ)
        while (list < end && (read_from(bus, request, *list, span, replies) || !bus->model->waits))
            list++;
}

/* Servos that share an id talk at once, and a low bit wins. */
static size_t encode_replies(const struct dialect *dialect, const struct replies *replies,
                             uint8_t *bytes)
{
    size_t start = 0, end = 0;
    for (int i = 0; i < replies->count; i++) {
        uint8_t frame[FRAME_MAX];
        size_t length = dialect->encode(&replies->packets[i], frame);
        if (i > 0 && replies->packets[i].id == replies->packets[i - 1].id) {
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
    struct replies replies = {0};
    for (struct servo_unit *unit = bus->units; unit < bus->units + bus->count; unit++)
        if (hears(bus, unit))
            unit->heard = bus->world->now;
    serve(bus, request, &replies);
    if (!replies.count)
        return;
    uint8_t bytes[CHAIN_MAX * FRAME_MAX];
    size_t count = 0, asked = request->count - 2 * bus->model->dialect->word;
    if (request->code != INSTRUCTION_FAST_SYNC_READ)
        count = encode_replies(bus->model->dialect, &replies, bytes);
    else if ((size_t)replies.count == asked &&
             asked * (replies.packets[0].count + SHARE_OVERHEAD) < PACKET_DATA_MAX)
        count = bus->model->encode_shared(replies.packets, replies.count, bytes);
    wire_send(bus->wire, bytes, count, replies.delay);
}

void servo_bus_receive(void *context, struct wire *wire, const uint8_t *bytes, size_t count)
{
    (void)wire;
    struct servo_bus *bus = context;
    const double frame_timeout = 0.02; /* s of silence, after which a begun frame is forgotten */
    const struct expected any = {false, PACKET_DATA_MAX};
    if (bus->world->now > bus->last_byte + frame_timeout)
        bus->scanner.start = bus->scanner.end;
    bus->last_byte = bus->world->now;
    for (size_t taken = 0; taken < count;) {
        taken += scanner_add(&bus->scanner, bytes + taken, count - taken);
        for (struct packet request; packet_next(&bus->scanner, bus->model->dialect, any, &request);)
            respond(bus, &request);
    }
}
