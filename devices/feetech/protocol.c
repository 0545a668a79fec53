#include "devices/feetech/protocol.h"

#include <stdlib.h>
#include <string.h>

enum { AT_ID = 2, AT_LENGTH = 3, AT_CODE = 4, AT_DATA = 5, OVERHEAD = 6 };

/* Sources differ on codes 5 to 7, so those are left out. */
static const int bauds[] = {1000000, 500000, 250000, 128000, 115200, 0};

static uint8_t checksum(const uint8_t *frame, size_t data_count)
{
    unsigned sum = 0;
    for (size_t i = AT_ID; i < AT_DATA + data_count; i++)
        sum += frame[i];
    return (uint8_t)~sum;
}

static size_t encode(const struct packet *packet, uint8_t frame[FRAME_MAX])
{
    frame[0] = frame[1] = 0xFF;
    frame[AT_ID] = packet->id;
    frame[AT_LENGTH] = (uint8_t)(packet->count + 2);
    frame[AT_CODE] = packet->code;
    memcpy(frame + AT_DATA, packet->data, packet->count);
    frame[AT_DATA + packet->count] = checksum(frame, packet->count);
    return packet->count + OVERHEAD;
}

static int match(const uint8_t *bytes, size_t count, struct expected expected,
                 struct packet *packet)
{
    if (bytes[0] != 0xFF || (count > 1 && bytes[1] != 0xFF))
        return MATCH_NONE;
    if (count < AT_DATA)
        return MATCH_PARTIAL;
    size_t data_count = (size_t)bytes[AT_LENGTH] - 2;
    if (bytes[AT_ID] > BROADCAST_ID || data_count > expected.most || data_count > PACKET_DATA_MAX)
        return MATCH_NONE;
    if (expected.reply && (bytes[AT_ID] == BROADCAST_ID || bytes[AT_CODE] > 0x7F))
        return MATCH_NONE;
    if (count < data_count + OVERHEAD)
        return MATCH_PARTIAL;
    if (bytes[AT_DATA + data_count] != checksum(bytes, data_count))
        return MATCH_NONE;
    *packet = (struct packet){expected.reply, bytes[AT_ID], bytes[AT_CODE], data_count, {0}};
    memcpy(packet->data, bytes + AT_DATA, data_count);
    return (int)(data_count + OVERHEAD);
}

const struct dialect feetech_dialect = {.word = 1,
                                        .request_overhead = OVERHEAD,
                                        .reply_overhead = OVERHEAD,
                                        .id = {STS_ID, 1},
                                        .baud = {STS_BAUD, 1},
                                        .bauds = bauds,
                                        .encode = encode,
                                        .match = match};

int sts_signed(uint32_t raw, enum sts_sign bit)
{
    int magnitude = (int)(raw & ((1U << bit) - 1));
    return raw >> bit & 1 ? -magnitude : magnitude;
}

bool sts_unsigned(int value, enum sts_sign bit, uint32_t *raw)
{
    *raw = (uint32_t)labs(value) | (uint32_t)(value < 0) << bit;
    return labs(value) < 1L << bit;
}
