/* What IMUs that stream over a serial port share: reading, timing, and finding the baud. */
#pragma once

#include "devices/driver.h"
#include "devices/stream/sample_clock.h"

enum { STREAM_TEXT_SIZE = 200 };

/* What a family keeps from frame to frame. Starts as all zero but for the period. */
struct decoder {
    double period;            /* the nominal one, s; or 0 */
    struct imu_sample sample; /* its time is on the device's clock */
    bool half_done;           /* the next frame should complete it */
    uint64_t ticks;           /* of that clock, carried on past losses, wraps and restarts */
    uint32_t stamp;           /* of the last frame, where frames have one */
};

struct stream {
    struct device_line line;
    struct decoder decoder;
    struct sample_clock clock;
    bool heard;  /* any bytes, since the port was opened */
    int frames;  /* in the last survey */
    double rate; /* of whole samples in it, Hz; 0 if too few came to tell */
};

struct stream_family {
    const char *name;       /* for messages */
    const char *look_alike; /* a sentence on the models that this driver cannot read */
    frame_rule *rule;
    const int *bauds;   /* the likeliest first; ends with 0 */
    size_t sample_size; /* bytes */
    double drift;       /* the share by which its clock may run slow */
    int baud;           /* the best that it can do, which a probe suggests */
    double rate;        /* the same, Hz */
    bool (*decode)(struct decoder *decoder, const struct frame *frame); /* true if that is whole */
    bool (*ask_version)(struct serial *serial, char text[STREAM_TEXT_SIZE]);
};

extern const struct stream_family hipnuc_stream, witmotion_stream;

/* Whether samples come at the rig's rate, in one of a few short surveys. */
bool stream_has_rate(struct stream *stream);

/* Leaves the port at the device's baud. One whose output is off is found by asking. */
bool stream_locate(struct stream *stream);

/* After a restart: waits up to `patience`, s, for frames to come at the rig's baud. */
void stream_await(struct stream *stream, double patience);

/* A driver's operations. */
double stream_budget(const struct bus_place *place);
bool stream_start(void *self);
int stream_sample(void *self, struct imu_sample samples[DRIVER_SAMPLES_MAX]);
bool stream_probe(void *self, struct finding *finding);

/* For a driver whose `family` is a struct stream_family. */
#define STREAM_DRIVER_OPS                                                                          \
    .device = DEVICE_IMU, .size = sizeof(struct stream), .budget = stream_budget,                  \
    .connect = line_connect, .start = stream_start, .sample = stream_sample, .probe = stream_probe
