/* Modbus requests and replies as a device sees them, on RTU and on TCP. */
#pragma once

#include "devices/stream/scanner.h"

enum { SERVER_WORDS_MAX = 125, CODEC_FRAME_MAX = 260 };
enum { READ_HOLDING = 3, READ_INPUT = 4, WRITE_ONE = 6, WRITE_MANY = 16 };

/* Beyond the first two, Modbus's exception codes. */
enum answer { STAY_SILENT = -1, ANSWER = 0, NO_FUNCTION = 1, NO_ADDRESS = 2, BAD_VALUE = 3 };

/* A read fills in `words`. A write is echoed, with whatever is left in `count` and words[0]. */
struct exchange {
    int unit, function, address, count;
    uint16_t words[SERVER_WORDS_MAX];
};

frame_rule rtu_request_length, tcp_request_length;

/* False if its counts do not add up. */
bool exchange_decode(const struct frame *request, bool tcp, struct exchange *exchange);

/* Gives the reply's length. */
size_t exchange_encode(const struct exchange *exchange, enum answer answer,
                       const struct frame *request, bool tcp, uint8_t reply[CODEC_FRAME_MAX]);
