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
    static const struct {
        int cause;
        const char *text;
    } reasons[] = {
        {ENOENT,
         "does not exist. Plug in its adapter, or run \"spillrig probe\" to find the port."},
        {EACCES, "is forbidden to you. Join the group that owns it (\"sudo adduser $USER "
                 "dialout\") and log in again."},
        {EBUSY, "is busy. Stop the program that has it, such as another spillrigd, LeRobot or "
                "ModemManager."},
    };
    if (strstr(path, "tcp:/"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is no serial port. Only the modbus driver speaks TCP, and probe does not.",
                    path);
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (reasons[i].cause == cause)
            return FAIL(error, STATUS_RIG_FAULT, "%s %s", path, reasons[i].text);
    return FAIL(error, STATUS_RIG_FAULT,
                "%s cannot be used as a serial port: %s. Run \"spillrig probe\" to list the ports.",
                path, strerror(cause));
}

/* A pseudo-terminal has no parity or stop bits to set. */
static bool configure_pty(struct serial *serial)
{
    speed_t baud = (speed_t)serial->format.baud;
    struct termios2 raw = {
        .c_cflag = CS8 | CREAD | CLOCAL | BOTHER, .c_ispeed = baud, .c_ospeed = baud};
    raw.c_cc[VMIN] = 1;
    return ioctl(serial->fd, TCSETS2, &raw) == 0;
}

static bool configure_port(struct serial *serial)
{
    static const enum sp_parity parities[] = {SP_PARITY_NONE, SP_PARITY_EVEN, SP_PARITY_ODD};
    struct sp_port *port = serial->port;
    return sp_set_bits(port, 8) == SP_OK &&
           sp_set_parity(port, parities[serial->format.parity]) == SP_OK &&
           sp_set_stopbits(port, serial->format.two_stop_bits ? 2 : 1) == SP_OK &&
           sp_set_flowcontrol(port, SP_FLOWCONTROL_NONE) == SP_OK &&
           sp_set_baudrate(port, serial->format.baud) == SP_OK;
}

static bool configure(struct serial *serial, struct error *error)
{
    if (!(serial->port ? configure_port(serial) : configure_pty(serial)))
        return FAIL(error, STATUS_RIG_FAULT, "%s cannot be set to %d baud: %s.", serial->path,
                    serial->format.baud, strerror(errno));
    serial_flush(serial);
    return true;
}

/* On an FTDI adapter this cuts the latency timer from 16 ms to 1 ms. Others ignore it. */
static void ask_for_low_latency(int fd)
{
    struct serial_struct info;
    if (ioctl(fd, TIOCGSERIAL, &info) != 0)
        return;
    info.flags |= ASYNC_LOW_LATENCY;
    ioctl(fd, TIOCSSERIAL, &info);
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
    ask_for_low_latency(serial->fd);
    return ioctl(serial->fd, TIOCEXCL) == 0;
}

bool serial_open(struct serial *serial, const char *path, struct serial_format format,
                 struct error *error)
{
    *serial = (struct serial){.fd = -1, .format = format};
    snprintf(serial->path, sizeof serial->path, "%s", path);
    bool opened = take(serial) ? configure(serial, error) : refuse(path, errno, error);
    if (!opened)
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

bool serial_set_baud(struct serial *serial, int baud, struct error *error)
{
    const double adapter_buffer = 0.02; /* s; the kernel cannot see a USB adapter drain */
    if (baud == serial->format.baud) {
        serial_flush(serial);
        return true;
    }
    ioctl(serial->fd, TCSBRK, 1); /* tcdrain() */
    clock_sleep_until(clock_now() + adapter_buffer);
    serial->format.baud = baud;
    return configure(serial, error);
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

bool serial_write(struct serial *serial, const void *bytes, size_t count)
{
    const double patience = 0.2; /* s */
    double deadline = clock_now() + patience + serial_wire_time(serial->format, count);
    for (size_t sent = 0; sent < count;) {
        ssize_t wrote = write(serial->fd, (const uint8_t *)bytes + sent, count - sent);
        if (wrote > 0)
            sent += (size_t)wrote;
        else if (errno != EAGAIN || wait_for(serial->fd, POLLOUT, deadline) != POLLOUT)
            return false;
    }
    return true;
}

ssize_t serial_read(struct serial *serial, void *bytes, size_t size, double deadline)
{
    for (;;) {
        int events = wait_for(serial->fd, POLLIN, deadline);
        if (!events)
            return 0;
        ssize_t got = read(serial->fd, bytes, size);
        if (got > 0)
            return got;
        if (events != POLLIN || (got < 0 && errno != EAGAIN))
            return -1;
    }
}

void serial_flush(struct serial *serial)
{
    ioctl(serial->fd, TCFLSH, TCIFLUSH);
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
