#include "devices/stream/stream.h"

#include <string.h>

#include "base/clock.h"

enum { SURVEYS_MAX = 4 };

static const double SURVEY_TIME = 0.25; /* s: two cycles at the slowest factory rate */
static const double RATE_TOLERANCE = 0.15;
static const double READ_PATIENCE = 0.05; /* s */

static const struct stream_family *family_of(const struct stream *stream)
{
    return stream->line.place.driver->family;
}

/* Listens for a moment. True if the family's frames come. */
static bool survey(struct stream *stream)
{
    const struct stream_family *family = family_of(stream);
    struct serial *serial = &stream->line.serial;
    struct decoder decoder = {0};
    double deadline = clock_now() + SURVEY_TIME, first = 0, last = 0;
    int samples = 0;
    serial_flush(serial);
    stream->frames = 0;
    for (struct frame frame; serial_next_frame(serial, family->rule, deadline, &frame);) {
        stream->frames++;
        if (!family->decode(&decoder, &frame))
            continue;
        /* With no nominal period, only a device that has a clock gives a time. */
        last = decoder.sample.time > 0 ? decoder.sample.time : clock_now();
        first = samples++ ? first : last;
    }
    stream->heard |= serial->received.end > 0;
    stream->rate = last > first ? (samples - 1) / (last - first) : 0;
    return stream->frames >= 2;
}

bool stream_has_rate(struct stream *stream)
{
    double rate = stream->line.place.rig->imu.rate;
    for (int i = 0; i < SURVEYS_MAX; i++) {
        survey(stream);
        if (fabs(stream->rate - rate) <= RATE_TOLERANCE * rate)
            return true;
        if (i > 0 && stream->rate < rate / 3) /* more than a busy computer explains */
            break;
    }
    return false;
}

/* Only listens, at the port's baud and then the family's. */
static bool find(struct stream *stream)
{
    int first = stream->line.serial.format.baud;
    bool found = survey(stream);
    /* At a wrong baud a stream still shows as garbage, so silence ends the search. */
    for (const int *baud = family_of(stream)->bauds; *baud && stream->heard && !found; baud++)
        found = *baud != first && serial_set_baud(&stream->line.serial, *baud) && survey(stream);
    return found;
}

static bool refuse(struct stream *stream)
{
    const struct stream_family *family = family_of(stream);
    if (!stream->heard)
        return LINE_FAIL(stream,
                         "No bytes come from the %s IMU on %s. Check its power, and that its TX "
                         "goes to the adapter's RX. %s",
                         family->name, stream->line.place.port, family->look_alike);
    return LINE_FAIL(stream,
                     "Bytes come from %s, but no %s frames. If the IMU is new it has another baud: "
                     "run \"spillrig setup\". %s",
                     stream->line.place.port, family->name, family->look_alike);
}

bool stream_locate(struct stream *stream)
{
    struct serial *serial = &stream->line.serial;
    char version[STREAM_TEXT_SIZE];
    bool found = find(stream);
    for (const int *baud = family_of(stream)->bauds; *baud && !found; baud++)
        found = serial_set_baud(serial, *baud) && family_of(stream)->ask_version(serial, version);
    return found || refuse(stream);
}

bool stream_probe(void *self, struct finding *finding)
{
    struct stream *stream = self;
    const struct stream_family *family = family_of(stream);
    if (!find(stream))
        return false;
    int baud = stream->line.serial.format.baud;
    notes_add(&finding->seen, "%s IMU at %d baud, %.0f samples a second", family->name, baud,
              stream->rate);
    char version[STREAM_TEXT_SIZE];
    double asked = clock_now();
    if (family->ask_version(&stream->line.serial, version))
        notes_add(&finding->seen, "firmware %s, answers in %.1f ms", version,
                  1e3 * (clock_now() - asked));
    else
        notes_add(&finding->hints, "The IMU does not answer. Check the wire to its RX pin.");
    notes_add(&finding->keys, "imu.baud: %d\nimu.rate: %g Hz", family->baud, family->rate);
    if (baud != family->baud || fabs(stream->rate / family->rate - 1) > RATE_TOLERANCE)
        notes_add(&finding->hints, "The IMU needs \"spillrig setup\" for %d baud and %g Hz.",
                  family->baud, family->rate);
    return true;
}

void stream_await(struct stream *stream, double patience)
{
    double deadline = clock_now() + patience;
    serial_set_baud(&stream->line.serial, stream->line.place.baud);
    while (clock_now() < deadline && !survey(stream))
        continue;
}

double stream_budget(const struct bus_place *place)
{
    const struct stream_family *family = place->driver->family;
    return serial_wire_time((struct serial_format){.baud = place->baud}, family->sample_size);
}

bool stream_start(void *self)
{
    struct stream *stream = self;
    double rate = stream->line.place.rig->imu.rate;
    stream->clock.drift = family_of(stream)->drift;
    stream->decoder.period = 1 / rate;
    if (stream_has_rate(stream)) {
        serial_flush(&stream->line.serial);
        return true;
    }
    if (stream->frames < 2)
        return refuse(stream);
    return LINE_FAIL(stream,
                     "The %s IMU on %s sends its accelerometer and gyro %.0f times a second, but "
                     "imu.rate is %g Hz. Run \"spillrig setup\".",
                     family_of(stream)->name, stream->line.place.port, stream->rate, rate);
}

/* Waits for one sample, then empties the port: a backlog left there would only grow. */
int stream_sample(void *self, struct imu_sample samples[DRIVER_SAMPLES_MAX])
{
    struct stream *stream = self;
    const struct stream_family *family = family_of(stream);
    double began = clock_now();
    int count = 0;
    struct frame frame;
    while (serial_next_frame(&stream->line.serial, family->rule,
                             began + (count ? 0 : READ_PATIENCE), &frame)) {
        stream->line.bad_frames += frame.skipped > 0 && stream->clock.running;
        if (!family->decode(&stream->decoder, &frame))
            continue;
        if (count == DRIVER_SAMPLES_MAX) { /* the newest matter most */
            count /= 2;
            memmove(samples, samples + count, count * sizeof *samples);
            stream->line.bad_frames++;
        }
        samples[count++] = stream->decoder.sample;
    }
    double wire = stream_budget(&stream->line.place);
    if (count)
        sample_clock_stamp(&stream->clock, samples, count, clock_now() - wire);
    return count;
}
