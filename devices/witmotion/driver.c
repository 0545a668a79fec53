/* WitMotion IMUs that stream over a serial port. */
#include <stdio.h>

#include "base/clock.h"
#include "devices/stream/stream.h"
#include "devices/witmotion/protocol.h"

static const double WRITE_PAUSE = 0.06;   /* s; writes are not acknowledged, and it needs time */
static const double REPLY_PATIENCE = 0.2; /* s; a reply waits its turn in the stream */
static const double RESTART_PATIENCE = 3; /* s */

/* Joins each cycle's two frames. They carry no time, so cycles are counted, even broken ones. */
static bool decode(struct decoder *decoder, const struct frame *frame)
{
    struct wit_frame part = wit_frame_decode(frame->bytes);
    struct vec3 raw = {part.words[0], part.words[1], part.words[2]};
    /* A gyro frame after a loss may belong to a later cycle than the accelerometer's. */
    decoder->half_done &= frame->skipped == 0;
    if (part.type != WIT_ACCEL && part.type != WIT_GYRO)
        return false;
    bool whole = part.type == WIT_GYRO && decoder->half_done;
    decoder->half_done = part.type == WIT_ACCEL;
    decoder->ticks += !whole;
    decoder->sample.time = (double)decoder->ticks * decoder->period;
    if (part.type == WIT_ACCEL)
        decoder->sample.accel = vec3_scale(raw, WIT_ACCEL_STEP);
    else
        decoder->sample.gyro = vec3_scale(raw, WIT_GYRO_STEP);
    return whole;
}

/* In the order of writing: the baud comes last. */
static const struct {
    const char *name;
    enum wit_register address;
} settings[] = {{"output (6 is accelerometer and gyro only)", WIT_CONTENT},
                {"filter (Hz)", WIT_BANDWIDTH},
                {"rate (Hz)", WIT_RATE},
                {"zeroing of a slow gyro (0 is on)", WIT_STILL_ZEROING},
                {"baud", WIT_BAUD}};

enum { SETTINGS = COUNT_OF(settings), ZEROING = 3, BAUD = 4 };

static void send_command(struct serial *serial, uint8_t address, uint16_t value)
{
    uint8_t command[WIT_COMMAND_SIZE];
    wit_command_encode(address, value, command);
    serial_write(serial, command, sizeof command);
}

static void write_register(struct serial *serial, uint8_t address, uint16_t value)
{
    send_command(serial, WIT_KEY, WIT_UNLOCK);
    clock_sleep_until(clock_now() + WRITE_PAUSE);
    send_command(serial, address, value);
    clock_sleep_until(clock_now() + WRITE_PAUSE);
}

/* A reply does not say what it answers, so only one read is ever under way. */
static bool read_register(struct serial *serial, uint8_t address, int *value)
{
    serial_flush(serial);
    send_command(serial, WIT_READ, address);
    double deadline = clock_now() + REPLY_PATIENCE;
    for (struct frame frame; serial_next_frame(serial, wit_frame_length, deadline, &frame);) {
        struct wit_frame reply = wit_frame_decode(frame.bytes);
        *value = (uint16_t)reply.words[0];
        if (reply.type == WIT_REPLY)
            return true;
    }
    return false;
}

static bool ask_version(struct serial *serial, char text[STREAM_TEXT_SIZE])
{
    int version = 0;
    return read_register(serial, WIT_VERSION, &version) &&
           snprintf(text, STREAM_TEXT_SIZE, "%d", version) > 0;
}

static double shown(enum wit_register address, int code)
{
    double meaning = wit_code_meaning(address, (unsigned)code);
    return meaning > 0 ? meaning : code;
}

/* Some firmware takes a baud or rate at once, and some only after a save and a restart. */
static bool store(struct stream *stream, const int *now, const int *wanted)
{
    struct serial *serial = &stream->line.serial;
    for (int i = 0; i < SETTINGS; i++)
        if (now[i] != wanted[i])
            write_register(serial, (uint8_t)settings[i].address, (uint16_t)wanted[i]);
    if (now[BAUD] != wanted[BAUD] &&
        !(serial_set_baud(serial, stream->line.place.baud) && stream_locate(stream)))
        return false;
    write_register(serial, WIT_SAVE, 0);
    write_register(serial, WIT_SAVE, WIT_REBOOT);
    stream_await(stream, RESTART_PATIENCE);
    return true;
}

static bool set_up(void *self, bool apply, struct notes *changes)
{
    struct device_line *line = self;
    struct serial *serial = &line->serial;
    if (!stream_locate(self))
        return false;
    int now[SETTINGS], before = changes->count;
    for (int i = 0; i < SETTINGS; i++)
        if (!read_register(serial, (uint8_t)settings[i].address, &now[i]))
            return LINE_FAIL(
                line,
                "The WitMotion IMU on %s streams but does not answer. Check the wire from the "
                "adapter's TX to its RX. A JY61 has other commands and cannot be set up here.",
                serial->path);
    double rate = line->place.rig->imu.rate;
    if (wit_code_for(WIT_RATE, rate) < 0)
        return FAIL(&line->error, STATUS_BAD_INPUT,
                    "imu.rate is %g Hz, but a WitMotion sends at 10, 20, 50, 100 or 200 Hz.", rate);
    if (wit_code_for(WIT_BAUD, line->place.baud) < 0)
        return FAIL(&line->error, STATUS_BAD_INPUT,
                    "imu.baud is %d, which a WitMotion cannot take. Use 115200.", line->place.baud);
    /* Above 1 the zeroing register is the newer firmware's time, for which no "off" is known. */
    const int wanted[SETTINGS] = {WIT_ACCEL_AND_GYRO, (int)wit_bandwidth_for(rate),
                                  wit_code_for(WIT_RATE, rate), now[ZEROING] ? now[ZEROING] : 1,
                                  wit_code_for(WIT_BAUD, line->place.baud)};
    for (int i = 0; i < SETTINGS; i++)
        if (now[i] != wanted[i])
            notes_add(changes, "IMU %s: %g -> %g", settings[i].name,
                      shown(settings[i].address, now[i]), shown(settings[i].address, wanted[i]));
    if (changes->count == before &&
        (serial->format.baud != line->place.baud || !stream_has_rate(self)))
        notes_add(changes, "IMU: its stored baud and rate are not in use until it restarts (if "
                           "this remains, unplug it and plug it in again)");
    return !apply || changes->count == before || store(self, now, wanted);
}

static const int bauds[] = {115200, 9600, 230400, 921600, 460800, 57600, 38400, 19200, 4800, 0};

const struct stream_family witmotion_stream = {
    .name = "WitMotion",
    .look_alike =
        "An RS485 model, such as the WT901C485, sends nothing unasked and needs "
        "\"imu.driver: modbus\"; Bluetooth models send other frames and are not supported.",
    .rule = wit_frame_length,
    .bauds = bauds,
    .sample_size = 2 * WIT_FRAME_SIZE,
    .drift = 0.01,
    .decode = decode,
    .baud = 115200,
    .rate = 200,
    .ask_version = ask_version,
};

const struct driver witmotion_driver = {
    .name = "witmotion", .family = &witmotion_stream, .set_up = set_up, STREAM_DRIVER_OPS};
