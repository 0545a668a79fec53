/* The table of emulated device families. */
#include "emulator/emulation.h"

extern const struct emulation feetech_emulation, dynamixel_emulation, modbus_arm_emulation;
extern const struct emulation witmotion_emulation, hipnuc_emulation, modbus_imu_emulation;

const struct emulation *const emulations[] = {
    &feetech_emulation,
    &dynamixel_emulation,
    &modbus_arm_emulation,
    &witmotion_emulation,
    &hipnuc_emulation,
    &modbus_imu_emulation,
    NULL,
};
