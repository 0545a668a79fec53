/* What IMUs that stream over a serial port share: reading, timing, and finding the baud. */
#pragma once

#include "devices/driver.h"
#include "devices/stream/scanner.h"

/* A port, read frame by frame. */
struct frame_reader {
    struct serial *serial;
    struct scanner scanner;
    size_t received; /* bytes */
    bool emptied;    /* the port, by the last read */
    bool gone;
};

/* Drops what was waiting. */
void frame_reader_start(struct frame_reader *reader, struct serial *serial, frame_rule *rule);

/* False once `deadline` has passed and no frame is waiting, or the port is gone. */
bool frame_reader_next(struct frame_reader *reader, double deadline, struct frame *frame);

struct stream_family {
    const char *name;       /* for messages */
    const char *look_alike; /* a sentence on the models that this driver cannot read */
    frame_rule *rule;
    const int *bauds;    /* the likeliest first; ends with 0 */
    size_t sample_size;  /* bytes */
    double drift;        /* the share by which its clock may run slow */
    size_t decoder_size; /* of the state that `decode` keeps, which starts as all zero */
    /* True if the frame completes a sample. Its time is the device's, at a nominal `period`. */
    bool (*decode)(void *decoder, const struct frame *frame, double period,
                   struct imu_sample *sample);
    /* As a driver's `setup`, on the open port. */
    bool (*set_up)(struct serial *serial, const struct bus_place *place, bool apply,
                   struct notes *changes, struct error *error);
};

/* What came in a quarter of a second. */
struct stream_survey {
    size_t bytes;
    int frames;
    double rate; /* of whole samples, Hz; 0 if too few came to tell */
};

struct stream_survey stream_survey(const struct stream_family *family, struct serial *serial);

/* Whether samples come at `rate`, in one of a few surveys. `survey` gets the last. */
bool stream_has_rate(const struct stream_family *family, struct serial *serial, double rate,
                     struct stream_survey *survey);

/* Only listens, at the port's baud and then the family's. Leaves the port at the one found. */
bool stream_find(const struct stream_family *family, struct serial *serial,
                 struct stream_survey *survey);

/* Says why a survey found nothing. Gives false. */
bool stream_refuse(const struct stream_family *family, const struct serial *serial,
                   const struct stream_survey *survey, struct error *error);

/* After a restart: waits up to `patience`, s, for frames to come at `baud`. */
void stream_await(const struct stream_family *family, struct serial *serial, int baud,
                  double patience);

/* A driver's operations. */
double stream_budget(const struct bus_place *place);
void *stream_open(const struct bus_place *place, struct error *error);
int stream_read(void *self, struct imu_sample samples[DRIVER_SAMPLES_MAX], struct bus_tally *tally);
void stream_close(void *self);
bool stream_setup(const struct bus_place *place, bool apply, struct notes *changes,
                  struct error *error);

/* For a driver whose `family` is a struct stream_family. */
#define STREAM_DRIVER_OPS                                                                          \
    .device = DEVICE_IMU, .budget = stream_budget, .open = stream_open, .close = stream_close,     \
    .imu = {stream_read}, .streams = true, .setup = stream_setup
