/* HiPNUC IMUs, which stream HI91 packets and take commands as lines of text. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "devices/hipnuc/protocol.h"
#include "devices/stream/stream.h"

static const double REPLY_PATIENCE = 0.4; /* s */
static const double RESTART_PATIENCE = 5; /* s */

static struct vec3 scaled(const float values[3], double unit)
{
    return vec3_scale((struct vec3){values[0], values[1], values[2]}, unit);
}

static bool decode(struct decoder *decoder, const struct frame *frame)
{
    const uint32_t longest_step = 60000; /* ms; more is a clock that went back */
    struct hi91 packet;
    if (!hi91_decode(frame->bytes, frame->length, &packet))
        return false;
    uint32_t step = packet.time - decoder->stamp;
    decoder->ticks += decoder->ticks && step <= longest_step ? step : 1;
    decoder->stamp = packet.time;
    decoder->sample = (struct imu_sample){.time = 1e-3 * (double)decoder->ticks,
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
    struct scanner *heard = &serial->received;
    char line[64];
    serial_flush(serial);
    serial_write(serial, line, (size_t)snprintf(line, sizeof line, "%s\r\n", text));
    for (double deadline = clock_now() + REPLY_PATIENCE; serial_receive(serial, deadline);) {
        const char *ok = memmem(heard->bytes, heard->end, "OK", 2);
        if (ok && reply)
            text_before((const char *)heard->bytes, ok, reply);
        if (ok)
            return true;
        heard->start = heard->end > STREAM_TEXT_SIZE ? heard->end - STREAM_TEXT_SIZE : 0;
    }
    return false;
}

static bool ask_version(struct serial *serial, char text[STREAM_TEXT_SIZE])
{
    return command(serial, "LOG VERSION", text);
}

static bool insist(struct device_line *line, const char *text)
{
    return command(&line->serial, text, NULL) ||
           LINE_FAIL(line,
                     "The HiPNUC IMU on %s does not accept \"%s\". Check the wire to its RX pin, "
                     "and that the model can do this. %s",
                     line->place.port, text, hipnuc_stream.look_alike);
}

/* Some firmware takes the new baud at once, and some only after a save and a restart. */
static bool change_baud(struct device_line *line)
{
    int old = line->serial.format.baud;
    char text[32];
    snprintf(text, sizeof text, "SERIALCONFIG %d", line->place.baud);
    command(&line->serial, text, NULL); /* its OK may come at either baud */
    if (serial_set_baud(&line->serial, line->place.baud) &&
        command(&line->serial, "LOG DISABLE", NULL))
        return true;
    serial_set_baud(&line->serial, old);
    return insist(line, "\r\nLOG DISABLE"); /* the empty line ends the garbage that it heard */
}

static bool set_up(void *self, bool apply, struct notes *changes)
{
    struct stream *stream = self;
    struct device_line *line = self;
    double rate = line->place.rig->imu.rate;
    if (fabs(remainder(1000 / rate, 1)) > 1e-9)
        return FAIL(&line->error, STATUS_BAD_INPUT,
                    "imu.rate is %g Hz, but a HiPNUC's period is a whole number of milliseconds. "
                    "Use 100, 200, 250, 500 or 1000 Hz.",
                    rate);
    if (!stream_locate(stream))
        return false;
    int before = changes->count, baud = line->serial.format.baud;
    if (baud != line->place.baud)
        notes_add(changes, "IMU baud: %d -> %d", baud, line->place.baud);
    if (!stream_has_rate(stream))
        notes_add(changes, "IMU rate (Hz): %.0f -> %g", stream->rate, rate);
    if (!apply || changes->count == before)
        return true;
    char period[48];
    snprintf(period, sizeof period, "LOG HI91 ONTIME %g", 1 / rate);
    if (!insist(line, "LOG DISABLE") || !insist(line, period) ||
        (baud != line->place.baud && !change_baud(line)) || !insist(line, "LOG ENABLE") ||
        !insist(line, "SAVECONFIG"))
        return false;
    command(&line->serial, "REBOOT", NULL);
    stream_await(stream, RESTART_PATIENCE);
    return true;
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
    .decode = decode,
    .baud = 921600,
    .rate = 500,
    .ask_version = ask_version,
};

const struct driver hipnuc_driver = {
    .name = "hipnuc", .family = &hipnuc_stream, .set_up = set_up, STREAM_DRIVER_OPS};
