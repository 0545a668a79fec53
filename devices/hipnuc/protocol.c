#include "devices/hipnuc/protocol.h"

#include <math.h>
#include <string.h>

enum { SYNC_1 = 0x5A, SYNC_2 = 0xA5, HEADER_SIZE = 6, PAYLOAD_MAX = 506, HI91_TAG = 0x91 };

static uint32_t get(const uint8_t *bytes, int size)
{
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

static void put(uint8_t *bytes, int size, uint32_t value)
{
    for (int i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static void get_floats(const uint8_t *bytes, int count, float *values)
{
    for (int i = 0; i < count; i++) {
        uint32_t bits = get(bytes + 4 * i, 4);
        memcpy(&values[i], &bits, sizeof bits);
    }
}

static void put_floats(uint8_t *bytes, int count, const float *values)
{
    for (int i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        put(bytes + 4 * i, 4, bits);
    }
}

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
    size_t payload = get(bytes + 2, 2);
    if (payload == 0 || payload > PAYLOAD_MAX)
        return -1;
    if (count < HEADER_SIZE + payload)
        return 0;
    return frame_crc(bytes, payload) == get(bytes + 4, 2) ? (int)(HEADER_SIZE + payload) : -1;
}

bool hi91_decode(const uint8_t *frame, size_t length, struct hi91 *packet)
{
    const uint8_t *payload = frame + HEADER_SIZE;
    if (length < HI91_FRAME_SIZE || payload[0] != HI91_TAG)
        return false;
    packet->status = (uint16_t)get(payload + 1, 2);
    packet->temperature = (int8_t)payload[3];
    get_floats(payload + 4, 1, &packet->pressure);
    packet->time = get(payload + 8, 4);
    get_floats(payload + 12, 3, packet->accel);
    get_floats(payload + 24, 3, packet->gyro);
    get_floats(payload + 36, 3, packet->magnetic);
    get_floats(payload + 48, 3, packet->euler);
    get_floats(payload + 60, 4, packet->quaternion);
    for (int i = 0; i < 3; i++)
        if (!isfinite(packet->accel[i]) || !isfinite(packet->gyro[i]))
            return false;
    return true;
}

void hi91_encode(const struct hi91 *packet, uint8_t frame[HI91_FRAME_SIZE])
{
    uint8_t *payload = frame + HEADER_SIZE;
    payload[0] = HI91_TAG;
    put(payload + 1, 2, packet->status);
    payload[3] = (uint8_t)packet->temperature;
    put_floats(payload + 4, 1, &packet->pressure);
    put(payload + 8, 4, packet->time);
    put_floats(payload + 12, 3, packet->accel);
    put_floats(payload + 24, 3, packet->gyro);
    put_floats(payload + 36, 3, packet->magnetic);
    put_floats(payload + 48, 3, packet->euler);
    put_floats(payload + 60, 4, packet->quaternion);
    frame[0] = SYNC_1;
    frame[1] = SYNC_2;
    put(frame + 2, 2, HI91_FRAME_SIZE - HEADER_SIZE);
    put(frame + 4, 2, frame_crc(frame, HI91_FRAME_SIZE - HEADER_SIZE));
}
