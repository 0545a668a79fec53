/* The device's side of Modbus RTU and TCP. libmodbus cannot serve several units on one line. */
#pragma once

#include "emulator/wire.h"

enum { SERVER_WORDS_MAX = 125, SERVER_FRAME_MAX = 260 };

/* Beyond the first two, Modbus's exception codes. */
enum answer { STAY_SILENT = -1, ANSWER = 0, NO_FUNCTION = 1, NO_ADDRESS = 2, BAD_VALUE = 3 };

/* A read fills in `words`. A write is echoed, with whatever is left in `count` and words[0]. */
struct exchange {
    int unit, function, address, count;
    uint16_t words[SERVER_WORDS_MAX];
};

struct modbus_server {
    double turnaround; /* s */
    double recovery;   /* after a reply, in which an RTU request is not heard, s */
    enum answer (*serve)(void *self, struct exchange *exchange);
};

/* Answers the requests that the wire has received. */
void modbus_serve(struct wire *wire, struct modbus_server server);
