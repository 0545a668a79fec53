#include "devices/feetech/lerobot.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    static const struct arm_settings arm = {.gripper.id = 6};
    static const struct robot no_joints;
    struct servo_calibration all[GRIPPER + 1], *jaws = &all[GRIPPER];
    if (lerobot_parse((const char *)data, size, &arm, &no_joints, all, &error) &&
        (abs(jaws->offset) > 2047 || jaws->low < 0 || jaws->high <= jaws->low || jaws->high > 4095))
        abort();
    return 0;
}
