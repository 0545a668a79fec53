#include "devices/feetech/lerobot.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct servo_calibration joint;
    json_t *file = lerobot_parse((const char *)data, size, &error);
    if (file && lerobot_joint(file, "gripper", 6, &joint, &error) &&
        (abs(joint.offset) > 2047 || joint.low < 0 || joint.high <= joint.low || joint.high > 4095))
        abort();
    json_decref(file);
    return 0;
}
