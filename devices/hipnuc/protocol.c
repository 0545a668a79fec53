#include "devices/hipnuc/protocol.h"

#include <math.h>
#include <string.h>

#include "devices/chain/packet.h"

enum { SYNC_1 = 0x5A, SYNC_2 = 0xA5, HEADER_SIZE = 6, PAYLOAD_MAX = 506, HI91_TAG = 0x91 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
                   sizeof(struct hi91) == HI91_FRAME_SIZE - HEADER_SIZE,
               "a packet is copied as it is");

/* CRC-16/XMODEM, a byte at a time with the polynomial 0x1021 folded into shifts. */
static uint16_t crc_add(uint16_t crc, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        unsigned top = (crc >> 8) ^ bytes[i];
        top ^= top >> 4;
        crc = (uint16_t)(crc << 8 ^ top << 12 ^ top << 5 ^ top);
    }
    return crc;
}

/* Over the whole frame but the CRC's own two bytes. */
static uint16_t frame_crc(const uint8_t *frame, size_t payload)
{
    return crc_add(crc_add(0, frame, 4), frame + HEADER_SIZE, payload);
}

int hipnuc_frame_length(const uint8_t *bytes, size_t count)
{
    if ((count >= 1 && bytes[0] != SYNC_1) || (count >= 2 && bytes[1] != SYNC_2))
        return -1;
    if (count < HEADER_SIZE)
        return 0;
    size_t payload = word_at(bytes + 2, 2);
    if (payload == 0 || payload > PAYLOAD_MAX)
        return -1;
    if (count < HEADER_SIZE + payload)
        return 0;
    return frame_crc(bytes, payload) == word_at(bytes + 4, 2) ? (int)(HEADER_SIZE + payload) : -1;
}

bool hi91_decode(const uint8_t *frame, size_t length, struct hi91 *packet)
{
    const uint8_t *payload = frame + HEADER_SIZE;
    if (length < HI91_FRAME_SIZE || payload[0] != HI91_TAG)
        return false;
    memcpy(packet, payload, sizeof *packet);
    for (int i = 0; i < 3; i++)
        if (!isfinite(packet->accel[i]) || !isfinite(packet->gyro[i]))
            return false;
    return true;
}

void hi91_encode(const struct hi91 *packet, uint8_t frame[HI91_FRAME_SIZE])
{
    memcpy(frame + HEADER_SIZE, packet, sizeof *packet);
    frame[0] = SYNC_1;
    frame[1] = SYNC_2;
    frame[HEADER_SIZE] = HI91_TAG;
    word_put(frame + 2, 2, sizeof *packet);
    word_put(frame + 4, 2, frame_crc(frame, sizeof *packet));
}
