/* The serial protocol of WitMotion's WT901, JY901 and HWT905-TTL: frames out, commands in. */
#pragma once

#include "control/sensors.h"

enum { WIT_FRAME_SIZE = 11, WIT_COMMAND_SIZE = 5, WIT_WORDS = 4 };

enum wit_type {
    WIT_TIME = 0x50,
    WIT_ACCEL = 0x51,
    WIT_GYRO = 0x52,
    WIT_LAST_STREAMED = 0x5A,
    WIT_REPLY = 0x5F, /* four registers, from the one that was asked for */
};

enum wit_register {
    WIT_SAVE = 0x00,
    WIT_CONTENT = 0x02, /* bit n streams the frame of type 0x50 + n */
    WIT_RATE = 0x03,
    WIT_BAUD = 0x04,
    WIT_BANDWIDTH = 0x1F,
    WIT_READ = 0x27,
    WIT_VERSION = 0x2E,
    WIT_STILL_ZEROING = 0x63, /* old firmware: 0 on, 1 off; new firmware: a time in ms */
    WIT_KEY = 0x69,
};

enum {
    WIT_UNLOCK = 0xB588,        /* for WIT_KEY; lasts 10 s */
    WIT_REBOOT = 0xFF,          /* for WIT_SAVE */
    WIT_ACCEL_AND_GYRO = 0x006, /* for WIT_CONTENT */
};

#define WIT_ACCEL_STEP (16 * GRAVITY / 32768) /* m/s^2 */
#define WIT_GYRO_STEP (2000 * DEGREE / 32768) /* rad/s */

struct wit_frame {
    uint8_t type;
    int16_t words[WIT_WORDS];
};

/* The length of the frame that `bytes` begin with; 0 if it is too soon to tell; -1 if none. */
int wit_frame_length(const uint8_t *bytes, size_t count);

struct wit_frame wit_frame_decode(const uint8_t bytes[WIT_FRAME_SIZE]);
void wit_frame_encode(const struct wit_frame *frame, uint8_t bytes[WIT_FRAME_SIZE]);
void wit_command_encode(uint8_t address, uint16_t value, uint8_t bytes[WIT_COMMAND_SIZE]);

/* What a register's code stands for, in Hz or bit/s, or 0; and the code for a value, or -1. */
double wit_code_meaning(enum wit_register address, unsigned code);
int wit_code_for(enum wit_register address, double meaning);

/* The code of the widest filter that samples at `rate` can carry. */
unsigned wit_bandwidth_for(double rate);
