#include "devices/witmotion/protocol.h"

enum { HEADER = 0x55 };

static const struct code {
    enum wit_register address;
    unsigned code;
    double meaning;
} codes[] = {
    {WIT_RATE, 1, 0.2},      {WIT_RATE, 2, 0.5},     {WIT_RATE, 3, 1},
    {WIT_RATE, 4, 2},        {WIT_RATE, 5, 5},       {WIT_RATE, 6, 10},
    {WIT_RATE, 7, 20},       {WIT_RATE, 8, 50},      {WIT_RATE, 9, 100},
    {WIT_RATE, 10, 125},     {WIT_RATE, 11, 200},    {WIT_BAUD, 1, 4800},
    {WIT_BAUD, 2, 9600},     {WIT_BAUD, 3, 19200},   {WIT_BAUD, 4, 38400},
    {WIT_BAUD, 5, 57600},    {WIT_BAUD, 6, 115200},  {WIT_BAUD, 7, 230400},
    {WIT_BAUD, 8, 460800},   {WIT_BAUD, 9, 921600},  {WIT_BANDWIDTH, 0, 256},
    {WIT_BANDWIDTH, 1, 188}, {WIT_BANDWIDTH, 2, 98}, {WIT_BANDWIDTH, 3, 42},
    {WIT_BANDWIDTH, 4, 20},  {WIT_BANDWIDTH, 5, 10}, {WIT_BANDWIDTH, 6, 5},
};

static uint8_t checksum(const uint8_t *frame)
{
    unsigned sum = 0;
    for (int i = 0; i < WIT_FRAME_SIZE - 1; i++)
        sum += frame[i];
    return (uint8_t)sum;
}

int wit_frame_length(const uint8_t *bytes, size_t count)
{
    if (count >= 1 && bytes[0] != HEADER)
        return -1;
    if (count < WIT_FRAME_SIZE)
        return 0;
    /* The 8-bit sum alone would pass one false start in 256. */
    bool known = (bytes[1] >= WIT_TIME && bytes[1] <= WIT_LAST_STREAMED) || bytes[1] == WIT_REPLY;
    return known && checksum(bytes) == bytes[WIT_FRAME_SIZE - 1] ? WIT_FRAME_SIZE : -1;
}

struct wit_frame wit_frame_decode(const uint8_t bytes[WIT_FRAME_SIZE])
{
    struct wit_frame frame = {.type = bytes[1]};
    for (int i = 0; i < WIT_WORDS; i++)
        frame.words[i] = (int16_t)(bytes[2 + 2 * i] | bytes[3 + 2 * i] << 8);
    return frame;
}

void wit_frame_encode(const struct wit_frame *frame, uint8_t bytes[WIT_FRAME_SIZE])
{
    bytes[0] = HEADER;
    bytes[1] = frame->type;
    for (int i = 0; i < WIT_WORDS; i++) {
        bytes[2 + 2 * i] = (uint8_t)frame->words[i];
        bytes[3 + 2 * i] = (uint8_t)((uint16_t)frame->words[i] >> 8);
    }
    bytes[WIT_FRAME_SIZE - 1] = checksum(bytes);
}

void wit_command_encode(uint8_t address, uint16_t value, uint8_t bytes[WIT_COMMAND_SIZE])
{
    bytes[0] = 0xFF;
    bytes[1] = 0xAA;
    bytes[2] = address;
    bytes[3] = (uint8_t)value;
    bytes[4] = (uint8_t)(value >> 8);
}

double wit_code_meaning(enum wit_register address, unsigned code)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (codes[i].address == address && codes[i].code == code)
            return codes[i].meaning;
    return 0;
}

int wit_code_for(enum wit_register address, double meaning)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (codes[i].address == address && codes[i].meaning == meaning)
            return (int)codes[i].code;
    return -1;
}

unsigned wit_bandwidth_for(double rate)
{
    unsigned code = 0;
    while (wit_code_meaning(WIT_BANDWIDTH, code) > rate / 2 &&
           wit_code_meaning(WIT_BANDWIDTH, code + 1) > 0)
        code++;
    return code;
}

static struct vec3 scaled(const struct wit_frame *frame, double step)
{
    return vec3_scale((struct vec3){frame->words[0], frame->words[1], frame->words[2]}, step);
}

bool wit_pair(struct wit_pairing *pairing, const struct wit_frame *frame, bool after_loss,
              struct imu_sample *sample)
{
    /* A gyro frame after a loss may belong to a later cycle than the accelerometer's. */
    if (after_loss)
        pairing->has_accel = false;
    if (frame->type == WIT_ACCEL) {
        pairing->accel = scaled(frame, WIT_ACCEL_STEP);
        pairing->has_accel = true;
        pairing->cycle++;
    }
    if (frame->type != WIT_GYRO)
        return false;
    if (!pairing->has_accel) {
        pairing->cycle++;
        return false;
    }
    pairing->has_accel = false;
    sample->accel = pairing->accel;
    sample->gyro = scaled(frame, WIT_GYRO_STEP);
    return true;
}
