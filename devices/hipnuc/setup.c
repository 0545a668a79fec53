/* Finding a HiPNUC IMU, and taking it from its factory settings to the rig's. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "devices/hipnuc/driver.h"

enum { REPLY_SIZE = 200 };

static const double REPLY_PATIENCE = 0.4; /* s */
static const double RESTART_PATIENCE = 5; /* s */

/* The run of text that ends at `end`, on one line: a reply arrives among binary frames. */
static void text_before(const char *start, const char *end, char reply[REPLY_SIZE])
{
    const char *from = end;
    while (from > start && end - from < REPLY_SIZE - 1 &&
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
            memmove(heard, heard + count - REPLY_SIZE, REPLY_SIZE);
            count = REPLY_SIZE;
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

bool hipnuc_probe(struct serial *serial, struct finding *finding)
{
    struct stream_survey survey;
    if (!stream_find(&hipnuc_stream, serial, &survey))
        return false;
    notes_add(&finding->seen, "HiPNUC IMU at %d baud, %.0f samples a second", serial->format.baud,
              survey.rate);
    char version[REPLY_SIZE];
    double asked = clock_now();
    if (command(serial, "LOG VERSION", version))
        notes_add(&finding->seen, "firmware \"%s\", answers in %.1f ms", version,
                  1e3 * (clock_now() - asked));
    else
        notes_add(&finding->hints, "The IMU does not answer. Check the wire to its RX pin.");
    notes_add(&finding->keys, "imu.baud: 921600");
    notes_add(&finding->keys, "imu.rate: 500 Hz");
    if (serial->format.baud != 921600 || fabs(survey.rate - 500) > 50)
        notes_add(&finding->hints, "The IMU needs \"spillrig setup\" for 921600 baud and 500 Hz.");
    return true;
}

/* One whose output is off is found only by asking. */
static bool find(struct serial *serial, struct stream_survey *survey, struct error *error)
{
    if (stream_find(&hipnuc_stream, serial, survey))
        return true;
    for (const int *baud = hipnuc_stream.bauds; *baud; baud++)
        if (serial_set_baud(serial, *baud, error) && command(serial, "LOG VERSION", NULL))
            return true;
    return stream_refuse(&hipnuc_stream, serial, survey, error);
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

bool hipnuc_set_up(struct serial *serial, const struct bus_place *place, bool apply,
                   struct notes *changes, struct error *error)
{
    double rate = place->rig->imu.rate;
    if (fabs(remainder(1000 / rate, 1)) > 1e-9)
        return FAIL(error, STATUS_BAD_INPUT,
                    "imu.rate is %g Hz, but a HiPNUC's period is a whole number of milliseconds. "
                    "Use 100, 200, 250, 500 or 1000 Hz.",
                    rate);
    struct stream_survey survey;
    if (!find(serial, &survey, error))
        return false;
    int before = changes->count;
    if (serial->format.baud != place->baud)
        notes_add(changes, "IMU baud: %d -> %d", serial->format.baud, place->baud);
    if (!stream_has_rate(&hipnuc_stream, serial, rate, &survey))
        notes_add(changes, "IMU rate (Hz): %.0f -> %g", survey.rate, rate);
    return !apply || changes->count == before || store(serial, place, error);
}
