/*
 * libmodbus frames and checks each exchange. Its own recovery stays off, as it retries for ever on
 * an unplugged adapter, and it neither keeps silence between frames nor drops a late reply. Nor
 * does it open the serial port: it would turn a baud that it does not know into 9600.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "devices/modbus/driver.h"

static const double CONNECT_PATIENCE = 1;      /* s */
static const double NETWORK_ROUND_TRIP = 5e-4; /* s */

static const struct modbus_line *settings_of(const struct bus_place *place)
{
    return place->joints ? &place->devices->arm.modbus.line : &place->devices->imu.modbus.line;
}

static const struct map_device *device_of(const struct bus_place *place)
{
    const struct device_settings *devices = place->devices;
    return place->joints ? &devices->arm.modbus.map.device : &devices->imu.modbus.map.device;
}

static struct serial_format format_of(const struct bus_place *place)
{
    const struct modbus_line *line = settings_of(place);
    return (struct serial_format){place->baud, (enum parity)line->parity, line->stop_bits == 2};
}

/* Before an RTU request: three and a half characters, and the standard's 1.75 ms or the map's. */
static double silence_of(struct serial_format format, const struct map_device *device)
{
    return greater(serial_wire_time(format, 7) / 2,
                   isnan(device->silence) ? 1.75e-3 : device->silence);
}

static size_t request_size(int function, int registers)
{
    return function == MAP_WRITE_MANY ? 9 + 2 * registers : 8;
}

static size_t exchange_size(int function, int registers)
{
    return request_size(function, registers) + (function < MAP_WRITE_ONE ? 5 + 2 * registers : 8);
}

double modbus_time(const struct bus_place *place, int function, int registers)
{
    const struct map_device *device = device_of(place);
    if (port_is_tcp(place->port))
        return device->turnaround + NETWORK_ROUND_TRIP;
    return serial_wire_time(format_of(place), exchange_size(function, registers)) +
           device->turnaround + silence_of(format_of(place), device);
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

/* libmodbus selects without a check. */
static bool can_select(struct modbus_link *link)
{
    return modbus_get_socket(link->context) < FD_SETSIZE ||
           LINE_FAIL(link, "%s: too many files are open.", link->line.place.port);
}

static bool dial(struct modbus_link *link)
{
    set_timeout(link, CONNECT_PATIENCE);
    if (modbus_get_socket(link->context) >= 0 || modbus_connect(link->context) == 0)
        return can_select(link);
    return LINE_FAIL(
        link, "%s takes no connection: %s. Check its power, its cable and the address.",
        link->line.place.port, errno == EINPROGRESS ? "no answer" : modbus_strerror(errno));
}

bool link_attach(struct modbus_link *link)
{
    const struct serial *serial = &link->line.serial;
    link->context = allocated(modbus_new_rtu(serial->path, serial->format.baud, 'N', 8, 1));
    modbus_set_socket(link->context, serial->fd);
    return can_select(link);
}

static void add_node(struct modbus_link *link, int joint, const char *name, int unit)
{
    struct node *node = &link->nodes[link->count++];
    *node = (struct node){link, .joint = joint, .values.unit = unit};
    node->values.watchdog = (uint32_t)lround(1e3 * link->line.place.devices->arm.watchdog);
    snprintf(node->label, sizeof node->label, "%s (unit %d)", name, unit);
}

bool link_connect(void *self)
{
    struct modbus_link *link = self;
    const struct bus_place *place = &link->line.place;
    for (int j = 0; j < MAX_JOINTS; j++)
        if (place->joints >> j & 1)
            add_node(link, j, place->rig->robot.links[j].name, place->devices->arm.ids[j]);
    if (!place->joints)
        add_node(link, -1, "The IMU", place->devices->imu.id);
    link->device = device_of(place);
    link->timeout = settings_of(place)->timeout;
    link->tcp = port_is_tcp(place->port);
    if (!link->tcp)
        return serial_open(&link->line.serial, place->port, format_of(place), &link->line.error) &&
               link_attach(link);

    char host[PORT_SIZE];
    snprintf(host, sizeof host, "%s", place->port + strlen("tcp://"));
    char *colon = strrchr(host, ':');
    if (colon)
        *colon = '\0';
    link->context = host[0] ? modbus_new_tcp_pi(host, colon ? colon + 1 : "502") : NULL;
    return link->context ? dial(link)
                         : FAIL(&link->line.error, STATUS_BAD_INPUT,
                                "\"%s\" should look like tcp://192.168.1.20:502.", place->port);
}

void link_leave(void *self)
{
    struct modbus_link *link = self;
    if (link->context && link->tcp)
        hang_up(link);
    modbus_free(link->context);
}

bool link_set_baud(struct modbus_link *link, int baud)
{
    link->reply_is_owed = false; /* at another baud it would be garbage */
    return serial_set_baud(&link->line.serial, baud);
}

/* Drops what comes until the line has been quiet for `gap`. False if anything came. */
static bool await_quiet(struct modbus_link *link, double gap)
{
    struct serial *serial = &link->line.serial;
    double deadline = clock_now() + gap + link->timeout;
    bool quiet = true;
    while (link->last_heard < deadline && serial_receive(serial, link->last_heard + gap)) {
        serial->received.start = serial->received.end;
        link->last_heard = clock_now();
        quiet = false;
    }
    return quiet;
}

/* Sent raw, as libmodbus 3.1.6 does not look at the echo, where some drives put their refusal. */
static int write_one(modbus_t *context, int unit, int address, uint16_t value)
{
    uint8_t request[] = {(uint8_t)unit,    MAP_WRITE_ONE,         (uint8_t)(address >> 8),
                         (uint8_t)address, (uint8_t)(value >> 8), (uint8_t)value};
    uint8_t echo[MODBUS_MAX_ADU_LENGTH] = {0};
    int result = modbus_send_raw_request(context, request, sizeof request);
    if (result >= 0)
        result = modbus_receive_confirmation(context, echo);
    const uint8_t *heard = echo + modbus_get_header_length(context) - 1;
    if (result < 0 || (result > 0 && memcmp(heard, request, sizeof request) == 0))
        return result;
    errno = result == 0 || heard[0] != request[0] ? EMBBADSLAVE : EMBBADDATA;
    return -1;
}

/* Gives 0, or the errno of its failure. */
static int call(struct modbus_link *link, int unit, struct map_request request, uint16_t *words)
{
    struct serial_format format = link->line.serial.format;
    double byte = link->tcp ? 0 : serial_wire_time(format, 1);
    if (!link->tcp)
        await_quiet(link, silence_of(format, link->device));
    modbus_set_slave(link->context, unit);
    set_timeout(link, byte * (double)exchange_size(request.function, request.count) +
                          link->device->turnaround + link->timeout);
    link->asked_at = clock_now() + byte * (double)request_size(request.function, request.count);
    int result = 0;
    if (request.function == MAP_READ_HOLDING)
        result = modbus_read_registers(link->context, request.address, request.count, words);
    else if (request.function == MAP_READ_INPUT)
        result = modbus_read_input_registers(link->context, request.address, request.count, words);
    else if (request.function == MAP_WRITE_MANY)
        result = modbus_write_registers(link->context, request.address, request.count, words);
    else
        result = write_one(link->context, unit, request.address, *words);
    return result < 0 ? errno : 0;
}

/* What a call came to. It leaves the link fit for the next. */
static enum reply judge(struct modbus_link *link, int cause)
{
    link->last_heard = clock_now();
    bool exception = (cause >= EMBXILFUN && cause < EMBXGPATH) || cause == EMBUNKEXC;
    enum reply reply = !cause                             ? REPLY_GOOD
                       : exception || cause == EMBBADDATA ? REPLY_REFUSED
                                                          : REPLY_LOST;
    if (link->tcp && cause && !exception)
        hang_up(link); /* it is gone only if it cannot be redialled */
    if (link->tcp)
        return reply;
    if (cause && cause != ETIMEDOUT && cause != EAGAIN && cause < MODBUS_ENOBASE)
        return REPLY_GONE;
    /* An RTU reply does not say what it answers. If a second follows, this was the owed one. */
    if (reply != REPLY_LOST && link->reply_is_owed && !await_quiet(link, link->timeout))
        return REPLY_LOST;
    link->reply_is_owed =
        cause == ETIMEDOUT || cause == EMBBADSLAVE || (link->reply_is_owed && reply == REPLY_LOST);
    return reply;
}

bool node_ask(struct node *node, struct map_request request, uint16_t *words, int tries)
{
    struct modbus_link *link = node->link;
    struct device_line *line = &link->line;
    int cause = 0;
    for (link->reply = REPLY_LOST; link->reply == REPLY_LOST && tries > 0; tries--) {
        line->serial.gone |= link->tcp && !line->serial.gone && !dial(link);
        cause = line->serial.gone ? ENOTCONN : call(link, node->values.unit, request, words);
        link->reply = line->serial.gone ? REPLY_GONE : judge(link, cause);
    }
    if (link->reply == REPLY_GOOD)
        return true;
    line->bad_frames++;
    line->serial.gone = link->reply == REPLY_GONE;
    if (link->reply == REPLY_GONE)
        return LINE_FAIL(line, "%s is gone: %s. Check its cable.", line->place.port,
                         modbus_strerror(cause));
    if (link->reply == REPLY_REFUSED)
        return LINE_FAIL(line,
                         "%s on %s refuses the request for register 0x%04X (%s). Check that the "
                         "map is this device's, and that \"spillrig setup\" has been run.",
                         node->label, line->place.port, request.address,
                         cause == EMBBADDATA ? "its echo differs" : modbus_strerror(cause));
    return LINE_FAIL(line,
                     "%s on %s %s. Check its power, its address and its wiring. If it is new, run "
                     "\"spillrig setup\".",
                     node->label, line->place.port,
                     cause == ETIMEDOUT ? "does not answer" : "answers, but not in valid frames");
}
