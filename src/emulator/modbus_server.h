/* The device's side of Modbus RTU and TCP. libmodbus cannot serve several units on one line. */
#pragma once

#include "emulator/emulation.h"
#include "emulator/modbus_codec.h"

struct modbus_server {
    struct world *world;
    double turnaround; /* s */
    double recovery;   /* after a reply, in which an RTU request is not heard, s */
    enum answer (*serve)(void *context, struct exchange *exchange);
    /* Optional: sees the bytes of a serial line first, for a protocol other than Modbus. */
    wire_receiver *overhear;
    void *context;

    struct wire *wire;
    bool tcp;
    struct scanner requests;
    double replied_at;
};

/* With the members above the gap set. Listens on loopback if `port` is a TCP one. */
bool modbus_server_start(struct modbus_server *server, struct emulator *emulator, const char *name,
                         const char *port, struct serial_format format, struct error *error);
