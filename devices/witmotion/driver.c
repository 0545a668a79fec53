#include "devices/witmotion/driver.h"

#include "devices/witmotion/protocol.h"

/* Its frames carry no time, so samples are counted at the nominal period. */
static bool decode(void *decoder, const struct frame *frame, double period,
                   struct imu_sample *sample)
{
    struct wit_pairing *pairing = decoder;
    struct wit_frame decoded = wit_frame_decode(frame->bytes);
    bool whole = wit_pair(pairing, &decoded, frame->skipped > 0, sample);
    sample->time = (double)pairing->cycle * period;
    return whole;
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
    .decoder_size = sizeof(struct wit_pairing),
    .decode = decode,
    .set_up = witmotion_set_up,
};

const struct driver witmotion_driver = {
    .name = "witmotion", .family = &witmotion_stream, .probe = witmotion_probe, STREAM_DRIVER_OPS};
