/* The table of emulated device families. */
#include "tools/emulator/emulation.h"

extern const struct emulation feetech_emulation, dynamixel_emulation;

const struct emulation *const emulations[] = {
    &feetech_emulation,
    &dynamixel_emulation,
    NULL,
};
