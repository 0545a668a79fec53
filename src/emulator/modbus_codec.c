#include "emulator/modbus_codec.h"

#include <string.h>

enum { TCP_HEADER = 6, FIXED_PART = 6, CRC_SIZE = 2 };

static int word_at(const uint8_t *bytes)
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

int rtu_request_length(const uint8_t *bytes, size_t count)
{
    if (count < FIXED_PART + CRC_SIZE)
        return 0;
    size_t length = FIXED_PART + CRC_SIZE + (bytes[1] == WRITE_MANY ? 1 + bytes[FIXED_PART] : 0);
    if (count < length)
        return 0;
    return crc_of(bytes, length) == 0 ? (int)length : -1;
}

int tcp_request_length(const uint8_t *bytes, size_t count)
{
    if (count < TCP_HEADER)
        return 0;
    int length = TCP_HEADER + word_at(bytes + 4);
    if (word_at(bytes + 2) != 0 || length < TCP_HEADER + FIXED_PART || length > CODEC_FRAME_MAX)
        return -1;
    return count < (size_t)length ? 0 : length;
}

bool exchange_decode(const struct frame *request, bool tcp, struct exchange *exchange)
{
    const uint8_t *bytes = request->bytes + (tcp ? TCP_HEADER : 0);
    size_t length = request->length - (tcp ? TCP_HEADER : CRC_SIZE);
    *exchange = (struct exchange){bytes[0], bytes[1], word_at(bytes + 2), word_at(bytes + 4), {0}};
    if (exchange->function == WRITE_ONE) {
        exchange->words[0] = (uint16_t)exchange->count;
        exchange->count = 1;
    }
    if (exchange->count < 1 || exchange->count > SERVER_WORDS_MAX)
        return false;
    if (exchange->function != WRITE_MANY)
        return true;
    if (length != FIXED_PART + 1 + 2 * (size_t)exchange->count)
        return false;
    for (int i = 0; i < exchange->count; i++)
        exchange->words[i] = (uint16_t)word_at(bytes + FIXED_PART + 1 + 2 * i);
    return true;
}

static uint8_t *put_body(const struct exchange *exchange, enum answer answer, uint8_t *out)
{
    *out++ = (uint8_t)exchange->unit;
    *out++ = (uint8_t)(exchange->function | (answer == ANSWER ? 0 : 0x80));
    if (answer != ANSWER) {
        *out++ = (uint8_t)answer;
    } else if (exchange->function == WRITE_ONE || exchange->function == WRITE_MANY) {
        out = put_word(out, exchange->address);
        out = put_word(out, exchange->function == WRITE_ONE ? exchange->words[0] : exchange->count);
    } else {
        *out++ = (uint8_t)(2 * exchange->count);
        for (int i = 0; i < exchange->count; i++)
            out = put_word(out, exchange->words[i]);
    }
    return out;
}

size_t exchange_encode(const struct exchange *exchange, enum answer answer,
                       const struct frame *request, bool tcp, uint8_t reply[CODEC_FRAME_MAX])
{
    size_t length = (size_t)(put_body(exchange, answer, reply + (tcp ? TCP_HEADER : 0)) - reply);
    if (tcp) {
        memcpy(reply, request->bytes, 4); /* the transaction and the protocol */
        put_word(reply + 4, (unsigned)(length - TCP_HEADER));
        return length;
    }
    uint16_t crc = crc_of(reply, length);
    reply[length] = (uint8_t)crc;
    reply[length + 1] = (uint8_t)(crc >> 8);
    return length + CRC_SIZE;
}
