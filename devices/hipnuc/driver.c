#include "devices/hipnuc/driver.h"

#include "devices/hipnuc/protocol.h"

/* The device's clock, carried on past its wrap after 49 days and past a restart. */
struct device_clock {
    uint32_t last;    /* ms */
    uint64_t elapsed; /* ms; 0 before the first sample */
};

static struct vec3 scaled(const float values[3], double unit)
{
    return vec3_scale((struct vec3){values[0], values[1], values[2]}, unit);
}

static bool decode(void *decoder, const struct frame *frame, double period,
                   struct imu_sample *sample)
{
    (void)period;
    const uint32_t longest_step = 60000; /* ms; more is a clock that went back */
    struct device_clock *clock = decoder;
    struct hi91 packet;
    if (!hi91_decode(frame->bytes, frame->length, &packet))
        return false;
    uint32_t step = packet.time - clock->last;
    clock->elapsed += clock->elapsed && step <= longest_step ? step : 1;
    clock->last = packet.time;
    *sample = (struct imu_sample){.time = 1e-3 * (double)clock->elapsed,
                                  .gyro = scaled(packet.gyro, DEGREE),
                                  .accel = scaled(packet.accel, GRAVITY)};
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
    .decoder_size = sizeof(struct device_clock),
    .decode = decode,
    .set_up = hipnuc_set_up,
};

const struct driver hipnuc_driver = {
    .name = "hipnuc", .family = &hipnuc_stream, .probe = hipnuc_probe, STREAM_DRIVER_OPS};
