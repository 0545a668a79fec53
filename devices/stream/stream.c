#include "devices/stream/stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "devices/stream/sample_clock.h"

enum { BACKLOG_MAX = 256, SURVEYS_MAX = 4 };

static const double SURVEY_TIME = 0.25; /* s: two cycles at the slowest factory rate */
static const double RATE_TOLERANCE = 0.15;
static const double READ_PATIENCE = 0.05; /* s */

struct stream {
    const struct stream_family *family;
    struct serial serial;
    struct frame_reader reader;
    struct sample_clock clock;
    void *decoder;
    double period; /* s */
    struct imu_sample backlog[BACKLOG_MAX];
    int count, handed;
};

void frame_reader_start(struct frame_reader *reader, struct serial *serial, frame_rule *rule)
{
    serial_flush(serial);
    *reader = (struct frame_reader){.serial = serial, .scanner.rule = rule};
}

bool frame_reader_next(struct frame_reader *reader, double deadline, struct frame *frame)
{
    uint8_t bytes[SCANNER_SIZE / 2];
    while (!scanner_next(&reader->scanner, frame)) {
        ssize_t got = serial_read(reader->serial, bytes, sizeof bytes, deadline);
        reader->gone = got < 0;
        if (got <= 0)
            return false;
        reader->received += scanner_add(&reader->scanner, bytes, (size_t)got);
        reader->emptied = (size_t)got < sizeof bytes;
        if (reader->emptied && clock_now() > deadline)
            return scanner_next(&reader->scanner, frame);
    }
    return true;
}

/* What came in a quarter of a second. */
struct stream_survey {
    size_t bytes;
    int frames;
    double rate; /* of whole samples, Hz; 0 if too few came to tell */
};

static struct stream_survey stream_survey(const struct stream_family *family, struct serial *serial)
{
    struct frame_reader reader;
    frame_reader_start(&reader, serial, family->rule);
    void *decoder = allocated(calloc(1, family->decoder_size));
    struct stream_survey survey = {0};
    double deadline = clock_now() + SURVEY_TIME, first = 0, last = 0;
    int samples = 0;
    struct frame frame;
    while (clock_now() < deadline + SURVEY_TIME && frame_reader_next(&reader, deadline, &frame)) {
        struct imu_sample sample;
        survey.frames++;
        if (!family->decode(decoder, &frame, 0, &sample))
            continue;
        /* With no nominal period, only a device that has a clock gives a time. */
        last = sample.time > 0 ? sample.time : clock_now();
        if (samples++ == 0)
            first = last;
    }
    free(decoder);
    survey.bytes = reader.received;
    survey.rate = last > first ? (samples - 1) / (last - first) : 0;
    return survey;
}

bool stream_has_rate(const struct stream_family *family, struct serial *serial, double rate,
                     double *found)
{
    for (int i = 0; i < SURVEYS_MAX; i++) {
        *found = stream_survey(family, serial).rate;
        if (fabs(*found - rate) <= RATE_TOLERANCE * rate)
            return true;
        if (i > 0 && *found < rate / 3) /* more than a busy computer explains */
            break;
    }
    return false;
}

/* Only listens, at the port's baud and then the family's. */
static bool stream_find(const struct stream_family *family, struct serial *serial,
                        struct stream_survey *survey)
{
    int first = serial->format.baud;
    *survey = stream_survey(family, serial);
    /* At a wrong baud a stream still shows as garbage, so silence ends the search. */
    for (const int *baud = family->bauds; *baud && survey->bytes && survey->frames < 2; baud++) {
        struct error ignored;
        if (*baud == first || !serial_set_baud(serial, *baud, &ignored))
            continue;
        size_t bytes = survey->bytes;
        *survey = stream_survey(family, serial);
        survey->bytes += bytes;
    }
    return survey->frames >= 2;
}

static bool stream_refuse(const struct stream_family *family, const struct serial *serial,
                          const struct stream_survey *survey, struct error *error)
{
    if (!survey->bytes)
        return FAIL(error, STATUS_RIG_FAULT,
                    "No bytes come from the %s IMU on %s. Check its power, and that its TX goes to "
                    "the adapter's RX. %s",
                    family->name, serial->path, family->look_alike);
    return FAIL(error, STATUS_RIG_FAULT,
                "Bytes come from %s, but no %s frames. If the IMU is new it has another baud: run "
                "\"spillrig setup\". %s",
                serial->path, family->name, family->look_alike);
}

bool stream_locate(const struct stream_family *family, struct serial *serial, struct error *error)
{
    struct stream_survey survey;
    char version[STREAM_TEXT_SIZE];
    bool found = stream_find(family, serial, &survey);
    for (const int *baud = family->bauds; *baud && !found; baud++)
        found = serial_set_baud(serial, *baud, error) && family->ask_version(serial, version);
    return found || stream_refuse(family, serial, &survey, error);
}

bool stream_probe(struct serial *serial, struct finding *finding)
{
    const struct stream_family *family = finding->driver->family;
    struct stream_survey survey;
    if (!stream_find(family, serial, &survey))
        return false;
    notes_add(&finding->seen, "%s IMU at %d baud, %.0f samples a second", family->name,
              serial->format.baud, survey.rate);
    char version[STREAM_TEXT_SIZE];
    double asked = clock_now();
    if (family->ask_version(serial, version))
        notes_add(&finding->seen, "firmware %s, answers in %.1f ms", version,
                  1e3 * (clock_now() - asked));
    else
        notes_add(&finding->hints, "The IMU does not answer. Check the wire to its RX pin.");
    notes_add(&finding->keys, "imu.baud: %d\nimu.rate: %g Hz", family->baud, family->rate);
    if (serial->format.baud != family->baud ||
        fabs(survey.rate / family->rate - 1) > RATE_TOLERANCE)
        notes_add(&finding->hints, "The IMU needs \"spillrig setup\" for %d baud and %g Hz.",
                  family->baud, family->rate);
    return true;
}

void stream_await(const struct stream_family *family, struct serial *serial, int baud,
                  double patience)
{
    double deadline = clock_now() + patience;
    bool silent = serial_set_baud(serial, baud, &(struct error){0});
    while (silent && clock_now() < deadline)
        silent = stream_survey(family, serial).frames < 2;
}

bool stream_setup(const struct bus_place *place, bool apply, struct notes *changes,
                  struct error *error)
{
    const struct stream_family *family = place->driver->family;
    struct serial serial;
    if (!serial_open(&serial, place->port, (struct serial_format){.baud = place->baud}, error))
        return false;
    bool done = stream_locate(family, &serial, error) &&
                family->set_up(&serial, place, apply, changes, error);
    serial_close(&serial);
    return done;
}

double stream_budget(const struct bus_place *place)
{
    const struct stream_family *family = place->driver->family;
    return serial_wire_time((struct serial_format){.baud = place->baud}, family->sample_size);
}

static bool check_stream(struct stream *stream, struct error *error)
{
    if (stream_has_rate(stream->family, &stream->serial, 1 / stream->period, &(double){0}))
        return true;
    struct stream_survey survey = stream_survey(stream->family, &stream->serial);
    if (survey.frames < 2)
        return stream_refuse(stream->family, &stream->serial, &survey, error);
    return FAIL(error, STATUS_RIG_FAULT,
                "The %s IMU on %s sends its accelerometer and gyro %.0f times a second, but "
                "imu.rate is %g Hz. Run \"spillrig setup\".",
                stream->family->name, stream->serial.path, survey.rate, 1 / stream->period);
}

void *stream_open(const struct bus_place *place, struct error *error)
{
    const struct stream_family *family = place->driver->family;
    struct stream *stream = allocated(calloc(1, sizeof *stream));
    stream->family = family;
    stream->clock.drift = family->drift;
    stream->decoder = allocated(calloc(1, family->decoder_size));
    stream->period = 1 / place->rig->imu.rate;
    struct serial_format format = {.baud = place->baud};
    if (!serial_open(&stream->serial, place->port, format, error) || !check_stream(stream, error)) {
        stream_close(stream);
        return NULL;
    }
    frame_reader_start(&stream->reader, &stream->serial, family->rule);
    return stream;
}

static void keep(struct stream *stream, const struct imu_sample *sample, struct bus_tally *tally)
{
    if (stream->count == BACKLOG_MAX) { /* the newest matter most */
        stream->count /= 2;
        memmove(stream->backlog, stream->backlog + stream->count, stream->count * sizeof *sample);
        tally->bad_frames++;
    }
    stream->backlog[stream->count++] = *sample;
}

/*
 * A port that was just emptied is not asked again. Polling an empty terminal waits for the kernel
 * worker that fed it, which has ordinary priority, and the sample would wait too.
 */
static bool next_waiting(struct frame_reader *reader, struct frame *frame)
{
    return reader->emptied ? scanner_next(&reader->scanner, frame)
                           : frame_reader_next(reader, 0, frame);
}

/* Waits for one sample, then empties the port: a backlog left there would only grow. */
static void drain(struct stream *stream, struct bus_tally *tally)
{
    double deadline = clock_now() + READ_PATIENCE;
    stream->count = stream->handed = 0;
    struct frame frame;
    while (stream->count ? next_waiting(&stream->reader, &frame)
                         : frame_reader_next(&stream->reader, deadline, &frame)) {
        struct imu_sample sample;
        tally->bad_frames += frame.skipped > 0 && stream->clock.running;
        if (stream->family->decode(stream->decoder, &frame, stream->period, &sample))
            keep(stream, &sample, tally);
        if (clock_now() > deadline + READ_PATIENCE)
            break;
    }
    tally->gone |= stream->reader.gone;
    double wire = serial_wire_time(stream->serial.format, stream->family->sample_size);
    if (stream->count)
        sample_clock_stamp(&stream->clock, stream->backlog, stream->count, clock_now() - wire);
}

int stream_read(void *self, struct imu_sample samples[DRIVER_SAMPLES_MAX], struct bus_tally *tally)
{
    struct stream *stream = self;
    if (stream->handed == stream->count)
        drain(stream, tally);
    int count = 0;
    while (count < DRIVER_SAMPLES_MAX && stream->handed < stream->count)
        samples[count++] = stream->backlog[stream->handed++];
    return count;
}

void stream_close(void *self)
{
    struct stream *stream = self;
    serial_close(&stream->serial);
    free(stream->decoder);
    free(stream);
}
