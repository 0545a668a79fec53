#include "devices/dynamixel/protocol.h"

#include <string.h>

enum { AT_ID = 4, AT_LENGTH = 5, AT_BODY = 7, CRC_SIZE = 2, STUFFING = 0xFD, REPLY_CODE = 0x55 };

static const uint8_t header[] = {0xFF, 0xFF, 0xFD, 0x00};

static const int bauds[] = {9600, 57600, 115200, 1000000, 2000000, 3000000, 4000000, 0};

uint16_t dxl_crc(const uint8_t *bytes, size_t count)
{
    unsigned crc = 0;
    for (size_t i = 0; i < count; i++) {
        crc ^= (unsigned)bytes[i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (crc & 0x8000 ? 0x8005 : 0);
    }
    return (uint16_t)crc;
}

static size_t append_crc(uint8_t *frame, size_t end)
{
    word_put(frame + end, CRC_SIZE, dxl_crc(frame, end));
    return end + CRC_SIZE;
}

static void put_head(uint8_t *frame, int id, size_t length)
{
    memcpy(frame, header, sizeof header);
    frame[AT_ID] = (uint8_t)id;
    word_put(frame + AT_LENGTH, 2, (uint32_t)length);
}

/* Whether the body, as sent up to `end`, has just spelt out the start of a header. */
static bool needs_stuffing(const uint8_t *frame, size_t end)
{
    return end >= AT_BODY + 3 && memcmp(frame + end - 3, header, 3) == 0;
}

static size_t encode(const struct packet *packet, uint8_t frame[FRAME_MAX])
{
    size_t end = AT_BODY;
    if (packet->reply)
        frame[end++] = REPLY_CODE;
    frame[end++] = packet->code;
    for (size_t i = 0; i < packet->count; i++) {
        frame[end++] = packet->data[i];
        if (needs_stuffing(frame, end))
            frame[end++] = STUFFING;
    }
    put_head(frame, packet->id, end - AT_BODY + CRC_SIZE);
    return append_crc(frame, end);
}

size_t dxl_encode_shared(const struct packet *replies, int count, uint8_t frame[FRAME_MAX])
{
    put_head(frame, BROADCAST_ID, 1 + count * (replies[0].count + SHARE_OVERHEAD));
    size_t end = AT_BODY;
    frame[end++] = REPLY_CODE;
    for (const struct packet *reply = replies; reply < replies + count; reply++) {
        frame[end++] = reply->code;
        frame[end++] = reply->id;
        memcpy(frame + end, reply->data, reply->count);
        end = append_crc(frame, end + reply->count);
    }
    return end;
}

static bool unpack(const uint8_t *frame, size_t end, struct expected expected,
                   struct packet *packet)
{
    size_t at = AT_BODY + expected.reply;
    *packet = (struct packet){expected.reply, frame[AT_ID], frame[at++], 0, {0}};
    while (at < end) {
        if (packet->count == expected.most || packet->count == PACKET_DATA_MAX)
            return false;
        packet->data[packet->count++] = frame[at++];
        if (needs_stuffing(frame, at) && (at == end || frame[at++] != STUFFING))
            return false;
    }
    return true;
}

static int match(const uint8_t *bytes, size_t count, struct expected expected,
                 struct packet *packet)
{
    if (memcmp(bytes, header, count < sizeof header ? count : sizeof header) != 0)
        return MATCH_NONE;
    if (count <= AT_BODY)
        return MATCH_PARTIAL;
    size_t length = AT_BODY + word_at(bytes + AT_LENGTH, 2);
    size_t least = AT_BODY + expected.reply + 1 + CRC_SIZE;
    if (bytes[AT_ID] > BROADCAST_ID || (bytes[AT_BODY] == REPLY_CODE) != expected.reply ||
        length < least || length > least + expected.most + (expected.most + 1) / 3 ||
        length > FRAME_MAX)
        return MATCH_NONE;
    if (count < length) /* stuffing keeps headers out of a frame, so one inside shows a cut */
        return memmem(bytes + 1, count - 1, header, sizeof header) ? MATCH_NONE : MATCH_PARTIAL;
    size_t end = length - CRC_SIZE;
    if (word_at(bytes + end, CRC_SIZE) != dxl_crc(bytes, end))
        return MATCH_NONE;
    return unpack(bytes, end, expected, packet) ? (int)length : MATCH_NONE;
}

const struct dialect dynamixel_dialect = {.word = 2,
                                          .request_overhead = AT_BODY + 1 + CRC_SIZE,
                                          .reply_overhead = AT_BODY + 2 + CRC_SIZE,
                                          .refusal = DXL_ALERT - 1,
                                          .id = {DXL_ID, 1},
                                          .baud = {DXL_BAUD, 1},
                                          .bauds = bauds,
                                          .encode = encode,
                                          .match = match};
