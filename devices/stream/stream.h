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

enum { STREAM_TEXT_SIZE = 200 };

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
    int baud;    /* the best that it can do, which a probe suggests */
    double rate; /* the same, Hz */
    bool (*ask_version)(struct serial *serial, char text[STREAM_TEXT_SIZE]);
    /* As a driver's `setup`, with the port at the device's baud. */
    bool (*set_up)(struct serial *serial, const struct bus_place *place, bool apply,
                   struct notes *changes, struct error *error);
};

extern const struct stream_family hipnuc_stream, witmotion_stream;

/* Whether samples come at `rate`, in one of a few short surveys. `found` gets the last one's. */
bool stream_has_rate(const struct stream_family *family, struct serial *serial, double rate,
                     double *found);

/* Leaves the port at the device's baud. One whose output is off is found by asking. */
bool stream_locate(const struct stream_family *family, struct serial *serial, struct error *error);

/* After a restart: waits up to `patience`, s, for frames to come at `baud`. */
void stream_await(const struct stream_family *family, struct serial *serial, int baud,
                  double patience);

/* A driver's operations. */
double stream_budget(const struct bus_place *place);
void *stream_open(const struct bus_place *place, struct error *error);
int stream_read(void *self, struct imu_sample samples[DRIVER_SAMPLES_MAX], struct bus_tally *tally);
void stream_close(void *self);
bool stream_probe(struct serial *serial, struct finding *finding);
bool stream_setup(const struct bus_place *place, bool apply, struct notes *changes,
                  struct error *error);

/* For a driver whose `family` is a struct stream_family. */
#define STREAM_DRIVER_OPS                                                                          \
    .device = DEVICE_IMU, .budget = stream_budget, .open = stream_open, .close = stream_close,     \
    .imu = {stream_read}, .probe = stream_probe, .streams = true, .setup = stream_setup
