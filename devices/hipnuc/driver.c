/* HiPNUC IMUs, which stream HI91 packets and take commands as lines of text. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "devices/hipnuc/protocol.h"
#include "devices/stream/stream.h"

static const double REPLY_PATIENCE = 0.4; /* s */
static const double RESTART_PATIENCE = 5; /* s */

/* The device's clock, carried on past its wrap after 49 days and past a restart. */
struct device_clock {
    uint32_t last;    /* ms */
    uint64_t elapsed; /* ms; 0 before the first sample */
};

static struct vec3 scaled(const float values[3], double unit)
{
    return vec3_scale((struct vec3){values[0], values[1], values[2]}, unit);
}

static bool decode(void *decoder, const struct frame *frame, double period,
                   struct imu_sample *sample)
{
    (void)period;
    const uint32_t longest_step = 60000; /* ms; more is a clock that went back */
    struct device_clock *clock = decoder;
    struct hi91 packet;
    if (!hi91_decode(frame->bytes, frame->length, &packet))
        return false;
    uint32_t step = packet.time - clock->last;
    clock->elapsed += clock->elapsed && step <= longest_step ? step : 1;
    clock->last = packet.time;
    *sample = (struct imu_sample){.time = 1e-3 * (double)clock->elapsed,
                                  .gyro = scaled(packet.gyro, DEGREE),
                                  .accel = scaled(packet.accel, GRAVITY)};
    return true;
}

/* The run of text that ends at `end`, on one line: a reply arrives among binary frames. */
static void text_before(const char *start, const char *end, char reply[STREAM_TEXT_SIZE])
{
    const char *from = end;
    while (from > start && end - from < STREAM_TEXT_SIZE - 1 &&
           (isprint((unsigned char)from[-1]) || isspace((unsigned char)from[-1])))
        from--;
    while (end > from && isspace((unsigned char)end[-1]))
        end--;
    for (; from < end; from++)
        if (*from != '\r')
            *reply++ = *from == '\n' ? ' ' : *from;
    *reply = '\0';
}

/* True once it has answered OK. `reply` may be NULL. */
static bool command(struct serial *serial, const char *text, char *reply)
{
    char heard[4096];
    size_t count = (size_t)snprintf(heard, sizeof heard, "%s\r\n", text);
    serial_flush(serial);
    serial_write(serial, heard, count);
    double deadline = clock_now() + REPLY_PATIENCE;
    for (count = 0; clock_now() < deadline;) {
        if (count == sizeof heard) {
            memmove(heard, heard + count - STREAM_TEXT_SIZE, STREAM_TEXT_SIZE);
            count = STREAM_TEXT_SIZE;
        }
        ssize_t got = serial_read(serial, heard + count, sizeof heard - count, deadline);
        if (got <= 0)
            break;
        count += (size_t)got;
        const char *ok = memmem(heard, count, "OK", 2);
        if (ok && reply)
            text_before(heard, ok, reply);
        if (ok)
            return true;
    }
    return false;
}

static bool ask_version(struct serial *serial, char text[STREAM_TEXT_SIZE])
{
    return command(serial, "LOG VERSION", text);
}

static bool insist(struct serial *serial, const char *text, struct error *error)
{
    return command(serial, text, NULL) ||
           FAIL(error, STATUS_RIG_FAULT,
                "The HiPNUC IMU on %s does not accept \"%s\". Check the wire to its RX pin, and "
                "that the model can do this. %s",
                serial->path, text, hipnuc_stream.look_alike);
}

/* Some firmware takes the new baud at once, and some only after a save and a restart. */
static bool change_baud(struct serial *serial, int baud, struct error *error)
{
    int old = serial->format.baud;
    char text[64];
    snprintf(text, sizeof text, "SERIALCONFIG %d", baud);
    command(serial, text, NULL); /* its OK may come at either baud */
    if (!serial_set_baud(serial, baud, error))
        return false;
    if (command(serial, "LOG DISABLE", NULL))
        return true;
    /* The empty line ends whatever garbage it heard meanwhile. */
    return serial_set_baud(serial, old, error) && insist(serial, "\r\nLOG DISABLE", error);
}

static bool store(struct serial *serial, const struct bus_place *place, struct error *error)
{
    char period[64];
    snprintf(period, sizeof period, "LOG HI91 ONTIME %g", 1 / place->rig->imu.rate);
    if (!insist(serial, "LOG DISABLE", error) || !insist(serial, period, error) ||
        (serial->format.baud != place->baud && !change_baud(serial, place->baud, error)) ||
        !insist(serial, "LOG ENABLE", error) || !insist(serial, "SAVECONFIG", error))
        return false;
    command(serial, "REBOOT", NULL);
    stream_await(&hipnuc_stream, serial, place->baud, RESTART_PATIENCE);
    return true;
}

static bool set_up(struct serial *serial, const struct bus_place *place, bool apply,
                   struct notes *changes, struct error *error)
{
    double rate = place->rig->imu.rate, found = 0;
    if (fabs(remainder(1000 / rate, 1)) > 1e-9)
        return FAIL(error, STATUS_BAD_INPUT,
                    "imu.rate is %g Hz, but a HiPNUC's period is a whole number of milliseconds. "
                    "Use 100, 200, 250, 500 or 1000 Hz.",
                    rate);
    int before = changes->count;
    if (serial->format.baud != place->baud)
        notes_add(changes, "IMU baud: %d -> %d", serial->format.baud, place->baud);
    if (!stream_has_rate(&hipnuc_stream, serial, rate, &found))
        notes_add(changes, "IMU rate (Hz): %.0f -> %g", found, rate);
    return !apply || changes->count == before || store(serial, place, error);
}

static const int bauds[] = {115200, 921600, 460800, 230400, 256000, 9600, 0};

const struct stream_family hipnuc_stream = {
    .name = "HiPNUC",
    .look_alike =
        "The older HI226 and HI229 take other commands: set them up with the vendor's tool.",
    .rule = hipnuc_frame_length,
    .bauds = bauds,
    .sample_size = HI91_FRAME_SIZE,
    .drift = 0.002,
    .decoder_size = sizeof(struct device_clock),
    .decode = decode,
    .baud = 921600,
    .rate = 500,
    .ask_version = ask_version,
    .set_up = set_up,
};

const struct driver hipnuc_driver = {.name = "hipnuc", .family = &hipnuc_stream, STREAM_DRIVER_OPS};
