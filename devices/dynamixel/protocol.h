/* Dynamixel Protocol 2.0: FF FF FD 00 id length code data... CRC, and the X series' registers. */
#pragma once

#include "devices/chain/packet.h"

extern const struct dialect dynamixel_dialect;

/* Those below DXL_TORQUE are in EEPROM, and take a write only while torque is off. */
enum dxl_register {
    DXL_MODEL = 0,
    DXL_FIRMWARE = 6,
    DXL_ID = 7,
    DXL_BAUD = 8,
    DXL_RETURN_DELAY = 9, /* 2 us */
    DXL_DRIVE_MODE = 10,
    DXL_OPERATING_MODE = 11,
    DXL_SHADOW_ID = 12,
    DXL_HOMING_OFFSET = 20,
    DXL_PWM_LIMIT = 36,
    DXL_MAX_POSITION = 48,
    DXL_MIN_POSITION = 52,
    DXL_TORQUE = 64,
    DXL_REPLY_LEVEL = 68,
    DXL_HARDWARE_ERROR = 70,
    DXL_D = 80,
    DXL_I = 82,
    DXL_P = 84,
    DXL_FEEDFORWARD = 88, /* two words */
    DXL_WATCHDOG = 98,    /* 20 ms */
    DXL_GOAL_PWM = 100,   /* in position mode, the limit of the output */
    DXL_PROFILE_ACCELERATION = 108,
    DXL_PROFILE_VELOCITY = 112,
    DXL_GOAL = 116,
    DXL_PWM = 124,
    DXL_CURRENT = 126,
    DXL_VELOCITY = 128,
    DXL_POSITION = 132,
    DXL_VOLTAGE = 144,
    DXL_TEMPERATURE = 146,
};

enum dxl_status {
    DXL_OUT_OF_RANGE = 4,
    DXL_BEYOND_LIMIT = 6,
    DXL_NO_ACCESS = 7,
    DXL_ALERT = 0x80, /* beside any of those: DXL_HARDWARE_ERROR has the cause */
};

enum dxl_hardware_error {
    DXL_BAD_VOLTAGE = 0x01,
    DXL_TOO_HOT = 0x04,
    DXL_BAD_ENCODER = 0x08,
    DXL_ELECTRICAL = 0x10,
    DXL_OVERLOAD = 0x20,
};

enum dxl_drive_mode { DXL_REVERSE = 0x01, DXL_TIMED_PROFILE = 0x04, DXL_GOAL_ENABLES = 0x08 };

enum { DXL_POSITION_MODE = 3, DXL_FULL_PWM = 885, DXL_WATCHDOG_TRIPPED = 0xFF };

#define DXL_WATCHDOG_UNIT 0.02                 /* s */
#define DXL_SPEED_UNIT (0.229 * 2 * M_PI / 60) /* rad/s */

uint16_t dxl_crc(const uint8_t *bytes, size_t count);

/* The one frame in which `count` servos answer a fast sync read. Gives its length. */
size_t dxl_encode_shared(const struct packet *replies, int count, uint8_t frame[FRAME_MAX]);
