#include "devices/serial.h"

/* The kernel's own termios, which takes any baud. It cannot be included beside <termios.h>. */
#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libserialport.h>
#include <limits.h>
#include <linux/serial.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

static bool refuse(const char *path, int cause, struct error *error)
{
    if (strstr(path, "tcp:/"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is no serial port. Only the modbus driver speaks TCP, and probe does not.",
                    path);
    if (cause == ENOENT)
        return FAIL(
            error, STATUS_RIG_FAULT,
            "%s does not exist. Plug in its adapter, or run \"spillrig probe\" to find the port.",
            path);
    if (cause == EACCES)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s is forbidden to you. Join the group that owns it (\"sudo adduser $USER "
                    "dialout\") and log in again.",
                    path);
    if (cause == EBUSY)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s is busy. Stop the program that has it, such as another spillrigd, LeRobot "
                    "or ModemManager.",
                    path);
    return FAIL(error, STATUS_RIG_FAULT,
                "%s cannot be used as a serial port: %s. Run \"spillrig probe\" to list the ports.",
                path, strerror(cause));
}

/* libserialport refuses a pseudo-terminal, which has no parity or stop bits to set anyway. */
static bool configure(struct serial *serial)
{
    static const enum sp_parity parities[] = {SP_PARITY_NONE, SP_PARITY_EVEN, SP_PARITY_ODD};
    struct sp_port *port = serial->port;
    struct termios2 raw = {.c_cflag = CS8 | CREAD | CLOCAL | BOTHER, .c_cc[VMIN] = 1};
    raw.c_ispeed = raw.c_ospeed = (speed_t)serial->format.baud;
    if (!port)
        return ioctl(serial->fd, TCSETS2, &raw) == 0;
    return sp_set_bits(port, 8) == SP_OK &&
           sp_set_parity(port, parities[serial->format.parity]) == SP_OK &&
           sp_set_stopbits(port, serial->format.two_stop_bits ? 2 : 1) == SP_OK &&
           sp_set_flowcontrol(port, SP_FLOWCONTROL_NONE) == SP_OK &&
           sp_set_baudrate(port, serial->format.baud) == SP_OK;
}

static bool lock(int fd)
{
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    errno = EBUSY;
    return false;
}

/*
 * The lock is tried first, as sp_open() would disturb a port that is in use. It then moves to the
 * library's descriptor, since from 0.1.2 the library asks for it too. A pseudo-terminal gets no
 * TIOCEXCL, which there would outlive a program that is killed. Sets errno on failure.
 */
static bool take(struct serial *serial)
{
    char real[PATH_MAX];
    if (!realpath(serial->path, real))
        return false;
    serial->fd = open(real, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (serial->fd < 0 || !isatty(serial->fd) || !lock(serial->fd))
        return false;
    if (strncmp(real, "/dev/pts/", strlen("/dev/pts/")) == 0)
        return true;
    close(serial->fd);
    serial->fd = -1;
    if (sp_get_port_by_name(real, &serial->port) != SP_OK ||
        sp_open(serial->port, SP_MODE_READ_WRITE) != SP_OK ||
        sp_get_port_handle(serial->port, &serial->fd) != SP_OK || !lock(serial->fd))
        return false;
    /* On an FTDI adapter this cuts the latency timer from 16 ms to 1 ms. Others ignore it. */
    struct serial_struct info;
    if (ioctl(serial->fd, TIOCGSERIAL, &info) == 0) {
        info.flags |= ASYNC_LOW_LATENCY;
        ioctl(serial->fd, TIOCSSERIAL, &info);
    }
    return ioctl(serial->fd, TIOCEXCL) == 0;
}

bool serial_open(struct serial *serial, const char *path, struct serial_format format,
                 struct error *error)
{
    *serial = (struct serial){.fd = -1, .format = format};
    snprintf(serial->path, sizeof serial->path, "%s", path);
    bool opened =
        (take(serial) || refuse(path, errno, error)) &&
        (configure(serial) || FAIL(error, STATUS_RIG_FAULT, "%s cannot be set to %d baud: %s.",
                                   path, format.baud, strerror(errno)));
    if (opened)
        serial_flush(serial);
    else
        serial_close(serial);
    return opened;
}

void serial_close(struct serial *serial)
{
    if (serial->port) {
        ioctl(serial->fd, TIOCNXCL);
        sp_close(serial->port);
        sp_free_port(serial->port);
    } else if (serial->fd >= 0) {
        close(serial->fd);
    }
    serial->port = NULL;
    serial->fd = -1;
}

bool serial_set_baud(struct serial *serial, int baud)
{
    const double adapter_buffer = 0.02; /* s; the kernel cannot see a USB adapter drain */
    bool set = baud == serial->format.baud;
    if (!set) {
        ioctl(serial->fd, TCSBRK, 1); /* tcdrain() */
        clock_sleep_until(clock_now() + adapter_buffer);
        serial->format.baud = baud;
        set = configure(serial);
    }
    serial_flush(serial);
    return set;
}

/* The events that ended the wait, or 0 at the deadline. */
static int wait_for(int fd, short events, double deadline)
{
    struct pollfd watch = {fd, events, 0};
    struct timespec left;
    do
        left = clock_timespec(greater(deadline - clock_now(), 0));
    while (ppoll(&watch, 1, &left, NULL) < 0 && errno == EINTR);
    return watch.revents;
}

void serial_write(struct serial *serial, const void *bytes, size_t count)
{
    const double patience = 0.2; /* s */
    double deadline = clock_now() + patience + serial_wire_time(serial->format, count);
    for (size_t sent = 0; sent < count && !serial->gone;) {
        ssize_t wrote = write(serial->fd, (const uint8_t *)bytes + sent, count - sent);
        if (wrote > 0)
            sent += (size_t)wrote;
        else
            serial->gone = errno != EAGAIN || wait_for(serial->fd, POLLOUT, deadline) != POLLOUT;
    }
}

/*
 * A port that was emptied after the deadline is not asked again. A device that never stops talking
 * would keep us here; and polling an empty terminal waits for the kernel worker that fed it, which
 * has ordinary priority.
 */
size_t serial_receive(struct serial *serial, double deadline)
{
    const size_t flood = 128 << 10; /* bytes, more than a terminal holds: that counts as emptied */
    uint8_t bytes[SCANNER_SIZE / 2];
    int events = 0;
    while (!serial->gone && serial->emptied_at <= deadline &&
           (events = wait_for(serial->fd, POLLIN, deadline))) {
        double now = clock_now();
        ssize_t got = read(serial->fd, bytes, sizeof bytes);
        bool more = got == (ssize_t)sizeof bytes && serial->backlog < flood;
        serial->backlog = more ? serial->backlog + sizeof bytes : 0;
        if (!more)
            serial->emptied_at = now;
        if (got > 0)
            return scanner_add(&serial->received, bytes, (size_t)got);
        serial->gone = events != POLLIN || (got < 0 && errno != EAGAIN);
    }
    return 0;
}

bool serial_next_frame(struct serial *serial, frame_rule *rule, double deadline,
                       struct frame *frame)
{
    while (!scanner_next(&serial->received, rule, frame))
        if (!serial_receive(serial, deadline))
            return false;
    return true;
}

void serial_flush(struct serial *serial)
{
    ioctl(serial->fd, TCFLSH, TCIFLUSH);
    serial->received.start = serial->received.end = serial->received.skipped = 0;
}

double serial_wire_time(struct serial_format format, size_t count)
{
    int bits = 10 + (format.parity != PARITY_NONE) + format.two_stop_bits;
    return (double)count * bits / format.baud;
}

double serial_latency_timer(const struct serial *serial)
{
    if (!serial->port)
        return 0;
    char path[PATH_MAX], milliseconds[16] = "";
    snprintf(path, sizeof path, "/sys/bus/usb-serial/devices/%s/latency_timer",
             basename(sp_get_port_name(serial->port)));
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t got = read(fd, milliseconds, sizeof milliseconds - 1);
    close(fd);
    return got > 0 ? 1e-3 * strtod(milliseconds, NULL) : 0;
}

/* A name that stays the same when the adapter is plugged in again. */
static void stable_name(const char *device, char name[PORT_SIZE])
{
    snprintf(name, PORT_SIZE, "%s", device);
    glob_t links;
    if (glob("/dev/serial/by-id/*", 0, NULL, &links) != 0)
        return;
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char real[PATH_MAX];
        if (realpath(links.gl_pathv[i], real) && strcmp(real, device) == 0)
            snprintf(name, PORT_SIZE, "%s", links.gl_pathv[i]);
    }
    globfree(&links);
}

int serial_list(struct serial_candidate *candidates, int most)
{
    struct sp_port **ports = NULL;
    if (sp_list_ports(&ports) != SP_OK)
        return 0;
    int count = 0;
    for (struct sp_port **port = ports; *port && count < most; port++) {
        if (sp_get_port_transport(*port) != SP_TRANSPORT_USB)
            continue;
        struct serial_candidate *candidate = &candidates[count++];
        const char *description = sp_get_port_description(*port);
        stable_name(sp_get_port_name(*port), candidate->path);
        snprintf(candidate->description, PORT_SIZE, "%s", description ? description : "");
        text_make_printable(candidate->description);
    }
    sp_free_port_list(ports);
    return count;
}
