/* One Modbus RTU line or TCP connection, on which a late reply is never taken for a new one. */
#pragma once

#include <modbus.h>

#include "devices/driver.h"

enum reply {
    REPLY_GOOD,
    REPLY_REFUSED, /* an exception, or an echo that differs */
    REPLY_LOST,    /* missing, late or corrupt */
    REPLY_GONE,    /* the port vanished, or the server takes no connection */
};

struct link_timing {
    bool tcp;
    struct serial_format format;
    double turnaround, silence, timeout; /* s */
};

struct modbus_link {
    struct link_timing timing;
    char port[PORT_SIZE];
    modbus_t *context;
    struct serial *serial; /* NULL on TCP */
    struct serial own;
    double last_heard;  /* s */
    double asked_at;    /* when the last request reached the device, s */
    bool reply_is_owed; /* a request went unanswered, and its reply may yet come */
    int cause;          /* errno of the last failure */
};

struct link_timing link_timing_of(const struct bus_place *place, const struct modbus_line *line,
                                  const struct map_device *device);

/* The bus time of one exchange, s. */
double link_read_time(const struct link_timing *timing, int registers);
double link_write_time(const struct link_timing *timing, int registers);

bool link_open(struct modbus_link *link, const char *port, struct link_timing timing,
               struct error *error);

/* On a port that the caller keeps open. */
bool link_borrow(struct modbus_link *link, struct serial *serial, struct link_timing timing,
                 struct error *error);
void link_close(struct modbus_link *link);

/* Not for TCP. */
bool link_set_baud(struct modbus_link *link, int baud, struct error *error);

enum reply link_read(struct modbus_link *link, int unit, struct map_request request,
                     uint16_t *reply);
enum reply link_write_one(struct modbus_link *link, int unit, int address, uint16_t value);
enum reply link_write_many(struct modbus_link *link, int unit, int address, const uint16_t *words,
                           int count);

/* Counts a failure. True for a good reply. */
bool link_tally(enum reply reply, struct bus_tally *tally);
