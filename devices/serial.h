/* A serial port, held exclusively. Real or a pseudo-terminal, its traffic takes one descriptor. */
#pragma once

#include "base/error.h"
#include "devices/scanner.h"
#include "devices/settings.h"

enum parity { PARITY_NONE, PARITY_EVEN, PARITY_ODD };

/* Always 8 data bits. */
struct serial_format {
    int baud;
    enum parity parity;
    bool two_stop_bits;
};

struct serial {
    int fd; /* does not block */
    struct serial_format format;
    char path[PORT_SIZE];
    struct sp_port *port; /* NULL for a pseudo-terminal */
    bool gone;            /* it has vanished, or takes no more bytes */
    struct scanner received;
    double emptied_at; /* when a read last took all that was waiting, s */
    size_t backlog;    /* bytes read since then */
};

/* Opens raw, with nothing waiting. The error names the port, the cause and the remedy. */
bool serial_open(struct serial *serial, const char *path, struct serial_format format,
                 struct error *error);
void serial_close(struct serial *serial);

/* Lets what was written leave first, and drops what was received. */
bool serial_set_baud(struct serial *serial, int baud);

void serial_write(struct serial *serial, const void *bytes, size_t count);

/*
 * Adds to `received` what has arrived, as soon as anything has, and gives how many bytes. Past
 * `deadline` (clock_now) it takes only what is waiting, and then gives 0.
 */
size_t serial_receive(struct serial *serial, double deadline);

/* The next frame to be received by then. */
bool serial_next_frame(struct serial *serial, frame_rule *rule, double deadline,
                       struct frame *frame);

/* Drops what has been received. */
void serial_flush(struct serial *serial);

/* How long `count` bytes take on the wire, s. */
double serial_wire_time(struct serial_format format, size_t count);

/* How long an FTDI adapter holds bytes back, s; 0 for other ports. serial_open() asks for 1 ms. */
double serial_latency_timer(const struct serial *serial);

/* The machine's USB serial ports, by their stable names where they have one. */
struct serial_candidate {
    char path[PORT_SIZE];
    char description[PORT_SIZE];
};
int serial_list(struct serial_candidate *candidates, int most);
