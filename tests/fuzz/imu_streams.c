/* Any bytes, in any pieces, through both IMU protocols and the clock that times their samples. */
#include <stdlib.h>

#include "devices/hipnuc/protocol.h"
#include "devices/stream/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void take_frames(const struct stream_family *family, struct scanner *scanner,
                        struct decoder *decoder, struct sample_clock *clock, double now,
                        size_t *accounted)
{
    for (struct frame frame; scanner_next(scanner, family->rule, &frame);) {
        *accounted += frame.skipped + frame.length;
        if (!family->decode(decoder, &frame))
            continue;
        struct imu_sample sample = decoder->sample;
        double before = clock->given;
        sample_clock_stamp(clock, &sample, 1, now);
        if (!(sample.time > before) || !isfinite(vec3_length(vec3_add(sample.gyro, sample.accel))))
            abort();
    }
}

static void feed(const struct stream_family *family, const uint8_t *data, size_t size, size_t piece)
{
    struct scanner scanner = {0};
    struct sample_clock clock = {.drift = family->drift};
    struct decoder decoder = {.period = 0.005};
    size_t accounted = 0;
    for (size_t at = 0; at < size;) {
        at += scanner_add(&scanner, data + at, piece < size - at ? piece : size - at);
        take_frames(family, &scanner, &decoder, &clock, 1 + 1e-3 * (double)at, &accounted);
    }
    if (accounted + scanner.skipped + scanner.end - scanner.start != size)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    feed(&witmotion_stream, data + 1, size - 1, 1 + data[0] * 9);
    feed(&hipnuc_stream, data + 1, size - 1, 1 + data[0] * 9);
    struct hi91 packet;
    hi91_decode(data, size, &packet); /* as a fuzzer seldom finds a right CRC */
    return 0;
}
