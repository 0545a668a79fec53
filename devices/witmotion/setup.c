/* Finding a WitMotion IMU, and taking it from its factory settings to the rig's. */
#include "base/clock.h"
#include "devices/witmotion/driver.h"
#include "devices/witmotion/protocol.h"

static const double WRITE_PAUSE = 0.06;   /* s; writes are not acknowledged, and it needs time */
static const double REPLY_PATIENCE = 0.2; /* s; a reply waits its turn in the stream */
static const double RESTART_PATIENCE = 3; /* s */

struct wit_settings {
    uint16_t content, rate, baud, bandwidth, zeroing;
};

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
static bool read_registers(struct serial *serial, uint8_t first, uint16_t values[WIT_WORDS])
{
    struct frame_reader reader;
    frame_reader_start(&reader, serial, wit_frame_length);
    send_command(serial, WIT_READ, first);
    double deadline = clock_now() + REPLY_PATIENCE;
    struct frame frame;
    while (clock_now() < deadline + REPLY_PATIENCE &&
           frame_reader_next(&reader, deadline, &frame)) {
        struct wit_frame reply = wit_frame_decode(frame.bytes);
        if (reply.type != WIT_REPLY)
            continue;
        for (int i = 0; i < WIT_WORDS; i++)
            values[i] = (uint16_t)reply.words[i];
        return true;
    }
    return false;
}

static bool read_settings(struct serial *serial, struct wit_settings *settings)
{
    uint16_t output[WIT_WORDS], bandwidth[WIT_WORDS], zeroing[WIT_WORDS];
    if (!read_registers(serial, WIT_CONTENT, output) ||
        !read_registers(serial, WIT_BANDWIDTH, bandwidth) ||
        !read_registers(serial, WIT_STILL_ZEROING, zeroing))
        return false;
    *settings = (struct wit_settings){output[0], output[1], output[2], bandwidth[0], zeroing[0]};
    return true;
}

bool witmotion_probe(struct serial *serial, struct finding *finding)
{
    struct stream_survey survey;
    if (!stream_find(&witmotion_stream, serial, &survey))
        return false;
    notes_add(&finding->seen, "WitMotion IMU at %d baud, %.0f samples a second",
              serial->format.baud, survey.rate);
    uint16_t version[WIT_WORDS];
    double asked = clock_now();
    if (read_registers(serial, WIT_VERSION, version))
        notes_add(&finding->seen, "firmware %u, answers in %.1f ms", version[0],
                  1e3 * (clock_now() - asked));
    else
        notes_add(&finding->hints, "The IMU does not answer. Check the wire to its RX pin.");
    notes_add(&finding->keys, "imu.baud: 115200");
    notes_add(&finding->keys, "imu.rate: 200 Hz");
    if (serial->format.baud != 115200 || survey.rate < 150)
        notes_add(&finding->hints, "The IMU needs \"spillrig setup\" for 115200 baud and 200 Hz.");
    return true;
}

/* One whose output is off, or very slow, is found only by asking. */
static bool find(struct serial *serial, struct error *error)
{
    struct stream_survey survey;
    if (stream_find(&witmotion_stream, serial, &survey))
        return true;
    uint16_t version[WIT_WORDS];
    for (const int *baud = witmotion_stream.bauds; *baud; baud++)
        if (serial_set_baud(serial, *baud, error) && read_registers(serial, WIT_VERSION, version))
            return true;
    return stream_refuse(&witmotion_stream, serial, &survey, error);
}

static bool wanted_settings(const struct bus_place *place, const struct wit_settings *now,
                            struct wit_settings *wanted, struct error *error)
{
    double rate = place->rig->imu.rate;
    int rate_code = wit_code_for(WIT_RATE, rate), baud_code = wit_code_for(WIT_BAUD, place->baud);
    if (rate_code < 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "imu.rate is %g Hz, but a WitMotion sends at 10, 20, 50, 100 or 200 Hz.", rate);
    if (baud_code < 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "imu.baud is %d, which a WitMotion cannot take. Use 115200.", place->baud);
    /* Above 1 the zeroing register is the newer firmware's time, for which no "off" is known. */
    *wanted =
        (struct wit_settings){WIT_ACCEL_AND_GYRO, (uint16_t)rate_code, (uint16_t)baud_code,
                              (uint16_t)wit_bandwidth_for(rate), now->zeroing ? now->zeroing : 1};
    return true;
}

static void note_code(struct notes *changes, const char *name, enum wit_register address,
                      unsigned now, unsigned wanted)
{
    if (now != wanted)
        notes_add(changes, "IMU %s: %g -> %g", name, wit_code_meaning(address, now),
                  wit_code_meaning(address, wanted));
}

static void note_changes(const struct wit_settings *now, const struct wit_settings *wanted,
                         struct notes *changes)
{
    note_code(changes, "baud", WIT_BAUD, now->baud, wanted->baud);
    note_code(changes, "rate (Hz)", WIT_RATE, now->rate, wanted->rate);
    note_code(changes, "filter (Hz)", WIT_BANDWIDTH, now->bandwidth, wanted->bandwidth);
    if (now->content != wanted->content)
        notes_add(changes, "IMU output: 0x%04X -> accelerometer and gyro only", now->content);
    if (now->zeroing != wanted->zeroing)
        notes_add(changes, "IMU zeroing of a slow gyro: on -> off");
}

/* Some firmware takes a baud or rate at once, and some only after a save and a restart. */
static bool store(struct serial *serial, const struct wit_settings *now,
                  const struct wit_settings *wanted, int baud, struct error *error)
{
    write_register(serial, WIT_CONTENT, wanted->content);
    write_register(serial, WIT_BANDWIDTH, wanted->bandwidth);
    write_register(serial, WIT_RATE, wanted->rate);
    if (now->zeroing != wanted->zeroing)
        write_register(serial, WIT_STILL_ZEROING, wanted->zeroing);
    if (now->baud != wanted->baud) {
        write_register(serial, WIT_BAUD, wanted->baud);
        if (!serial_set_baud(serial, baud, error) || !find(serial, error))
            return false;
    }
    write_register(serial, WIT_SAVE, 0);
    write_register(serial, WIT_SAVE, WIT_REBOOT);
    stream_await(&witmotion_stream, serial, baud, RESTART_PATIENCE);
    return true;
}

bool witmotion_set_up(struct serial *serial, const struct bus_place *place, bool apply,
                      struct notes *changes, struct error *error)
{
    struct wit_settings now, wanted;
    if (!find(serial, error))
        return false;
    if (!read_settings(serial, &now))
        return FAIL(error, STATUS_RIG_FAULT,
                    "The WitMotion IMU on %s streams but does not answer. Check the wire from the "
                    "adapter's TX to its RX. A JY61 has other commands and cannot be set up here.",
                    serial->path);
    if (!wanted_settings(place, &now, &wanted, error))
        return false;
    int before = changes->count;
    note_changes(&now, &wanted, changes);
    struct stream_survey survey;
    if (changes->count == before &&
        (serial->format.baud != place->baud ||
         !stream_has_rate(&witmotion_stream, serial, place->rig->imu.rate, &survey)))
        notes_add(changes, "IMU: its stored baud and rate are not in use until it restarts (if "
                           "this remains, unplug it and plug it in again)");
    return !apply || changes->count == before || store(serial, &now, &wanted, place->baud, error);
}
