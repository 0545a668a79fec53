/* The inside of a WitMotion IMU, which its serial and its Modbus models share. */
#pragma once

#include "emulator/emulation.h"

enum { WIT_UNIT_REGISTERS = 0x90, WIT_UNIT_ACCEL = 0x34, WIT_UNIT_GYRO = 0x37 };

struct wit_unit {
    uint16_t registers[WIT_UNIT_REGISTERS], saved[WIT_UNIT_REGISTERS];
    int baud;    /* in use */
    double rate; /* in use, Hz */
    double unlocked_until, deaf_until;
    bool needs_restart; /* firmware on which a new baud or rate waits for a save and a restart */
    bool new_firmware;  /* its zeroing of the gyro has no switch */
    double threshold;   /* under which the gyro counts as still, rad/s */
    struct vec3 resting;
    double still_since;
};

void wit_unit_start(struct wit_unit *unit, const struct world *world);

/* Ignored while it is locked. */
void wit_unit_write(struct wit_unit *unit, unsigned address, uint16_t value, double now);

/* Puts a sample in the registers. */
void wit_unit_measure(struct wit_unit *unit, const struct imu_sample *sample);

/* "needs-restart", "new-firmware", "threshold DEG_PER_S" or "power-cycle". */
bool wit_unit_provoke(struct wit_unit *unit, const char *line, double now);
