/*
 * libmodbus frames and checks each exchange. Its own recovery stays off, as it retries for ever on
 * an unplugged adapter, and it neither keeps silence between frames nor drops a late reply. Nor
 * does it open the serial port: it would turn a baud that it does not know into 9600.
 */
#include "devices/modbus/link.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

enum { REQUEST_SIZE = 8, ECHO_SIZE = 8 }; /* of a read or a write of one register; bytes */

static const double CONNECT_PATIENCE = 1;      /* s */
static const double NETWORK_ROUND_TRIP = 5e-4; /* s */

static double standard_silence(struct serial_format format)
{
    return greater(serial_wire_time(format, 7) / 2, 1.75e-3);
}

struct link_timing link_timing_of(const struct bus_place *place, const struct modbus_line *line,
                                  const struct map_device *device)
{
    return (struct link_timing){port_is_tcp(place->port),
                                {place->baud, (enum parity)line->parity, line->stop_bits == 2},
                                device->turnaround,
                                device->silence,
                                line->timeout};
}

static double silence_of(const struct link_timing *timing)
{
    if (isnan(timing->silence))
        return standard_silence(timing->format);
    return greater(timing->silence, serial_wire_time(timing->format, 7) / 2);
}

static double wire_time(const struct link_timing *timing, int bytes)
{
    return timing->tcp ? 0 : serial_wire_time(timing->format, (size_t)bytes);
}

static double exchange_time(const struct link_timing *timing, int bytes)
{
    return wire_time(timing, bytes) + timing->turnaround +
           (timing->tcp ? NETWORK_ROUND_TRIP : silence_of(timing));
}

double link_read_time(const struct link_timing *timing, int registers)
{
    return exchange_time(timing, REQUEST_SIZE + 5 + 2 * registers);
}

double link_write_time(const struct link_timing *timing, int registers)
{
    return exchange_time(timing, 9 + 2 * registers + ECHO_SIZE);
}

static void set_timeout(struct modbus_link *link, double seconds)
{
    modbus_set_response_timeout(link->context, (uint32_t)seconds,
                                (uint32_t)(1e6 * fmod(seconds, 1)));
    modbus_set_byte_timeout(link->context, 0, 0); /* so that the first covers the whole reply */
}

/* With a reset, not a goodbye, so that a target still queued in the kernel is never delivered. */
static void hang_up(struct modbus_link *link)
{
    struct linger at_once = {.l_onoff = 1};
    int fd = modbus_get_socket(link->context);
    if (fd < 0)
        return;
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    close(fd);
    modbus_set_socket(link->context, -1);
}

static bool dial(struct modbus_link *link)
{
    set_timeout(link, CONNECT_PATIENCE);
    if (modbus_connect(link->context) != 0)
        return false;
    if (modbus_get_socket(link->context) < FD_SETSIZE) /* libmodbus selects without a check */
        return true;
    hang_up(link);
    errno = EMFILE;
    return false;
}

static bool open_tcp(struct modbus_link *link, struct error *error)
{
    char host[PORT_SIZE];
    snprintf(host, sizeof host, "%s", link->port + strlen("tcp://"));
    char *colon = strrchr(host, ':');
    if (colon)
        *colon = '\0';
    link->context = host[0] ? modbus_new_tcp_pi(host, colon ? colon + 1 : "502") : NULL;
    if (!link->context)
        return FAIL(error, STATUS_BAD_INPUT, "\"%s\" should look like tcp://192.168.1.20:502.",
                    link->port);
    if (dial(link))
        return true;
    error_set(error, STATUS_RIG_FAULT,
              "%s takes no connection: %s. Check its power, its cable and the address.", link->port,
              errno == EINPROGRESS ? "no answer" : modbus_strerror(errno));
    link_close(link);
    return false;
}

static bool attach(struct modbus_link *link, struct serial *serial, struct error *error)
{
    link->serial = serial;
    snprintf(link->port, sizeof link->port, "%s", serial->path);
    if (serial->fd >= FD_SETSIZE) {
        link_close(link);
        return FAIL(error, STATUS_RIG_FAULT, "%s: too many files are open.", link->port);
    }
    link->context = allocated(modbus_new_rtu(link->port, serial->format.baud, 'N', 8, 1));
    modbus_set_socket(link->context, serial->fd);
    return true;
}

bool link_open(struct modbus_link *link, const char *port, struct link_timing timing,
               struct error *error)
{
    *link = (struct modbus_link){.timing = timing};
    snprintf(link->port, sizeof link->port, "%s", port);
    if (timing.tcp)
        return open_tcp(link, error);
    return serial_open(&link->own, port, timing.format, error) && attach(link, &link->own, error);
}

bool link_borrow(struct modbus_link *link, struct serial *serial, struct link_timing timing,
                 struct error *error)
{
    *link = (struct modbus_link){.timing = timing};
    link->timing.format = serial->format;
    return attach(link, serial, error);
}

void link_close(struct modbus_link *link)
{
    if (link->context && link->timing.tcp)
        hang_up(link);
    if (link->serial == &link->own)
        serial_close(&link->own);
    modbus_free(link->context);
    link->context = NULL;
    link->serial = NULL;
}

bool link_set_baud(struct modbus_link *link, int baud, struct error *error)
{
    link->timing.format.baud = baud;
    link->reply_is_owed = false; /* at another baud it would be garbage */
    return serial_set_baud(link->serial, baud, error);
}

/* Drops what comes until the line has been quiet for `gap`. Gives how many bytes, or -1. */
static ssize_t await_quiet(struct modbus_link *link, double gap)
{
    double deadline = clock_now() + gap + link->timing.timeout;
    ssize_t dropped = 0, got;
    uint8_t bytes[MODBUS_RTU_MAX_ADU_LENGTH];
    while ((got = serial_read(link->serial, bytes, sizeof bytes, link->last_heard + gap)) > 0) {
        dropped += got;
        link->last_heard = clock_now();
        if (link->last_heard > deadline)
            break;
    }
    return got < 0 ? -1 : dropped;
}

static bool begin(struct modbus_link *link, int unit, int request_size, int reply_size)
{
    const struct link_timing *timing = &link->timing;
    if (timing->tcp ? modbus_get_socket(link->context) < 0 && !dial(link)
                    : await_quiet(link, silence_of(timing)) < 0) {
        link->cause = errno;
        return false;
    }
    modbus_set_slave(link->context, unit);
    set_timeout(link, wire_time(timing, request_size + reply_size) + timing->turnaround +
                          timing->timeout);
    link->asked_at = clock_now() + wire_time(timing, request_size);
    return true;
}

static enum reply failure_of(int cause)
{
    if ((cause >= EMBXILFUN && cause < EMBXGPATH) || cause == EMBBADDATA || cause == EMBUNKEXC)
        return REPLY_REFUSED;
    return cause == ETIMEDOUT || cause > MODBUS_ENOBASE || cause == EAGAIN ? REPLY_LOST
                                                                           : REPLY_GONE;
}

/* `result` is that of the libmodbus call just made. */
static enum reply end(struct modbus_link *link, int result)
{
    link->cause = result < 0 ? errno : 0;
    enum reply reply = result < 0 ? failure_of(link->cause) : REPLY_GOOD;
    link->last_heard = clock_now();
    if (link->timing.tcp) {
        if (reply != REPLY_GOOD && (reply != REPLY_REFUSED || link->cause == EMBBADDATA))
            hang_up(link);
        return reply == REPLY_GONE ? REPLY_LOST : reply; /* gone only if it cannot be redialled */
    }
    /* An RTU reply does not say what it answers. If a second follows, this was the owed one. */
    if (reply != REPLY_LOST && link->reply_is_owed && await_quiet(link, link->timing.timeout) != 0)
        return REPLY_LOST;
    link->reply_is_owed = link->cause == ETIMEDOUT || link->cause == EMBBADSLAVE ||
                          (link->reply_is_owed && reply == REPLY_LOST);
    return reply;
}

enum reply link_read(struct modbus_link *link, int unit, struct map_request request,
                     uint16_t *reply)
{
    if (!begin(link, unit, REQUEST_SIZE, 5 + 2 * request.count))
        return REPLY_GONE;
    return end(link, (request.input ? modbus_read_input_registers : modbus_read_registers)(
                         link->context, request.address, request.count, reply));
}

/* Sent raw, as libmodbus 3.1.6 does not look at the echo, where some drives put their refusal. */
enum reply link_write_one(struct modbus_link *link, int unit, int address, uint16_t value)
{
    if (!begin(link, unit, REQUEST_SIZE, ECHO_SIZE))
        return REPLY_GONE;
    uint8_t request[] = {(uint8_t)unit,    MODBUS_FC_WRITE_SINGLE_REGISTER, (uint8_t)(address >> 8),
                         (uint8_t)address, (uint8_t)(value >> 8),           (uint8_t)value};
    uint8_t echo[MODBUS_MAX_ADU_LENGTH] = {0};
    int result = modbus_send_raw_request(link->context, request, sizeof request);
    if (result >= 0)
        result = modbus_receive_confirmation(link->context, echo);
    const uint8_t *heard = echo + modbus_get_header_length(link->context) - 1;
    if (result >= 0 && (result == 0 || memcmp(heard, request, sizeof request) != 0)) {
        errno = result == 0 || heard[0] != request[0] ? EMBBADSLAVE : EMBBADDATA;
        result = -1;
    }
    return end(link, result);
}

enum reply link_write_many(struct modbus_link *link, int unit, int address, const uint16_t *words,
                           int count)
{
    if (!begin(link, unit, 9 + 2 * count, ECHO_SIZE))
        return REPLY_GONE;
    return end(link, modbus_write_registers(link->context, address, count, words));
}

bool link_tally(enum reply reply, struct bus_tally *tally)
{
    tally->bad_frames += reply != REPLY_GOOD;
    tally->gone |= reply == REPLY_GONE;
    return reply == REPLY_GOOD;
}
