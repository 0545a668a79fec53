/* Every signal of every tick as one JSON datagram, for PlotJuggler's UDP server. */
#pragma once

#include "base/error.h"
#include "base/ring.h"

#define BROADCAST_DEFAULT "127.0.0.1:9870"

struct broadcast;

/* `to` is ADDRESS:PORT with a numeric IPv4 address, or a port on loopback. NULL on failure. */
struct broadcast *broadcast_open(const char *to, struct error *error);

/* Takes a `struct record` for each datagram. */
struct ring *broadcast_ring(struct broadcast *broadcast);

void broadcast_close(struct broadcast *broadcast);
