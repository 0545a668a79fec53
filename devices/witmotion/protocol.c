#include "devices/witmotion/protocol.h"

#include <string.h>

#include "devices/chain/packet.h"

enum { HEADER = 0x55, CODES = 12 };

static const double meanings[][CODES] = {
    [WIT_RATE] = {0, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 125, 200},
    [WIT_BAUD] = {0, 4800, 9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600},
    [WIT_BANDWIDTH] = {256, 188, 98, 42, 20, 10, 5}};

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
        frame.words[i] = (int16_t)word_at(bytes + 2 + 2 * i, 2);
    return frame;
}

void wit_frame_encode(const struct wit_frame *frame, uint8_t bytes[WIT_FRAME_SIZE])
{
    bytes[0] = HEADER;
    bytes[1] = frame->type;
    for (int i = 0; i < WIT_WORDS; i++)
        word_put(bytes + 2 + 2 * i, 2, (uint16_t)frame->words[i]);
    bytes[WIT_FRAME_SIZE - 1] = checksum(bytes);
}

void wit_command_encode(uint8_t address, uint16_t value, uint8_t bytes[WIT_COMMAND_SIZE])
{
    memcpy(bytes, (uint8_t[]){0xFF, 0xAA, address}, 3);
    word_put(bytes + 3, 2, value);
}

double wit_code_meaning(enum wit_register address, unsigned code)
{
    return address < COUNT_OF(meanings) && code < CODES ? meanings[address][code] : 0;
}

int wit_code_for(enum wit_register address, double meaning)
{
    for (unsigned code = 0; code < CODES; code++)
        if (wit_code_meaning(address, code) == meaning)
            return (int)code;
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
