/* Requests and their replies, on the one wire that a chain of servos shares. */
#pragma once

#include "devices/chain/packet.h"
#include "devices/serial.h"

struct line {
    struct serial *serial;
    const struct dialect *dialect;
    double latency;  /* of the adapter and a servo, beyond wire time, by the quickest reply, s */
    double quiet_at; /* when the last request will have left, s */
    bool garbled;    /* the last request got bytes back that were no reply */
    bool gone;
};

void line_send(struct line *line, const struct packet *request);

/* One servo's reply, with `size` bytes of data. Each attempt waits some tens of milliseconds. */
bool line_ask(struct line *line, const struct packet *request, size_t size, int attempts,
              struct packet *reply);

/* One sync read, which gives up within milliseconds. Gives the mask of the `ids` that answered. */
unsigned line_gather(struct line *line, const uint8_t *ids, int count, struct reg_span span,
                     struct packet replies[CHAIN_MAX]);

/* The bytes on the wire, both ways. */
size_t line_gather_bytes(const struct dialect *dialect, int count, size_t size);
size_t line_scatter_bytes(const struct dialect *dialect, int count, size_t size);
