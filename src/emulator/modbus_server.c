#include "emulator/modbus_server.h"

#include <string.h>

enum { TCP_HEADER = 6, FIXED_PART = 6, CRC_SIZE = 2 };

static int big_word(const uint8_t *bytes)
{
    return bytes[0] << 8 | bytes[1];
}

static uint8_t *put_word(uint8_t *out, unsigned word)
{
    *out++ = (uint8_t)(word >> 8);
    *out++ = (uint8_t)word;
    return out;
}

/* CRC-16/MODBUS, which is sent low byte first. */
static uint16_t crc_of(const uint8_t *bytes, size_t count)
{
    unsigned crc = 0xFFFF;
    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xA001 : 0);
    }
    return (uint16_t)crc;
}

static int rtu_request(const uint8_t *bytes, size_t count)
{
    size_t length = FIXED_PART + CRC_SIZE;
    if (count >= length && bytes[1] == MAP_WRITE_MANY)
        length += 1 + bytes[FIXED_PART];
    return count < length ? 0 : crc_of(bytes, length) == 0 ? (int)length : -1;
}

static int tcp_request(const uint8_t *bytes, size_t count)
{
    if (count < TCP_HEADER)
        return 0;
    int length = TCP_HEADER + big_word(bytes + 4);
    if (big_word(bytes + 2) != 0 || length < TCP_HEADER + FIXED_PART || length > SERVER_FRAME_MAX)
        return -1;
    return count < (size_t)length ? 0 : length;
}

/* False if its counts do not add up. */
static bool decode(const uint8_t *bytes, size_t length, struct exchange *exchange)
{
    bool one = bytes[1] == MAP_WRITE_ONE, many = bytes[1] == MAP_WRITE_MANY;
    int count = one ? 1 : big_word(bytes + 4);
    *exchange = (struct exchange){bytes[0], bytes[1], big_word(bytes + 2), count, {0}};
    if (count < 1 || count > SERVER_WORDS_MAX ||
        (many && length != FIXED_PART + 1 + 2 * (size_t)count))
        return false;
    for (int i = 0; i < count && (one || many); i++)
        exchange->words[i] = (uint16_t)big_word(one ? bytes + 4 : bytes + FIXED_PART + 1 + 2 * i);
    return true;
}

/* Gives its end. */
static uint8_t *encode(const struct exchange *exchange, enum answer answer, uint8_t *out)
{
    *out++ = (uint8_t)exchange->unit;
    *out++ = (uint8_t)(exchange->function | (answer == ANSWER ? 0 : 0x80));
    if (answer == ANSWER && exchange->function >= MAP_WRITE_ONE)
        return put_word(put_word(out, exchange->address),
                        exchange->function == MAP_WRITE_ONE ? exchange->words[0] : exchange->count);
    *out++ = (uint8_t)(answer == ANSWER ? 2 * exchange->count : answer);
    for (int i = 0; answer == ANSWER && i < exchange->count; i++)
        out = put_word(out, exchange->words[i]);
    return out;
}

void modbus_serve(struct wire *wire, struct modbus_server server)
{
    if (!wire->tcp && wire->world->asked < wire->quiet_at + server.recovery)
        wire->received.start = wire->received.end;
    const size_t header = wire->tcp ? TCP_HEADER : 0, trailer = wire->tcp ? 0 : CRC_SIZE;
    struct frame request;
    while (scanner_next(&wire->received, wire->tcp ? tcp_request : rtu_request, &request)) {
        struct exchange exchange;
        bool sound = decode(request.bytes + header, request.length - header - trailer, &exchange);
        enum answer answer = sound ? server.serve(wire, &exchange) : STAY_SILENT;
        if (answer == STAY_SILENT)
            continue;
        uint8_t reply[SERVER_FRAME_MAX];
        memcpy(reply, request.bytes, header); /* for its transaction and protocol */
        size_t length = (size_t)(encode(&exchange, answer, reply + header) - reply);
        if (wire->tcp)
            put_word(reply + 4, (unsigned)(length - header));
        else
            put_word(reply + length, __builtin_bswap16(crc_of(reply, length)));
        wire_send(wire, reply, length + trailer, server.turnaround);
    }
}
