/* Feetech STS servos: FF FF id length code data... sum, and their registers. */
#pragma once

#include "devices/chain/packet.h"

extern const struct dialect feetech_dialect;

/* Those below STS_TORQUE are in EEPROM. */
enum sts_register {
    STS_FIRMWARE = 0, /* major, minor */
    STS_MODEL = 3,
    STS_ID = 5,
    STS_BAUD = 6,
    STS_REPLY_LEVEL = 8,
    STS_MIN_POSITION = 9,
    STS_MAX_POSITION = 11,
    STS_MAX_TEMPERATURE = 13,
    STS_MAX_VOLTAGE = 14,
    STS_MIN_VOLTAGE = 15,
    STS_MAX_TORQUE = 16,
    STS_PHASE = 18,
    STS_P = 21,
    STS_D = 22,
    STS_I = 23,
    STS_OFFSET = 31,
    STS_MODE = 33,
    STS_OVERLOAD_OUTPUT = 34,
    STS_OVERLOAD_TIME = 35,
    STS_OVERLOAD_THRESHOLD = 36,
    STS_TORQUE = 40,
    STS_ACCELERATION = 41,
    STS_GOAL = 42,
    STS_SPEED_CAP = 46,
    STS_TORQUE_LIMIT = 48,
    STS_LOCK = 55, /* while 1, EEPROM registers take values but do not store them */
    STS_POSITION = 56,
    STS_LOAD = 60,
    STS_VOLTAGE = 62,
    STS_TEMPERATURE = 63,
    STS_STATUS = 65,
    STS_ACCELERATION_CAP = 85,
};

/* A reply's status tells of the servo's health, not of the request. */
enum sts_status {
    STS_BAD_VOLTAGE = 0x01,
    STS_BAD_ENCODER = 0x02,
    STS_TOO_HOT = 0x04,
    STS_OVERCURRENT = 0x08,
    STS_OVERLOAD = 0x20,
};

enum sts_phase {
    STS_FINE_SPEED = 0x04,      /* speeds are in ticks/s, else in 50 ticks/s */
    STS_ZERO_IS_FASTEST = 0x08, /* else a speed cap of 0 means stand still */
    STS_MULTI_TURN = 0x10,
};

/* Signed registers hold a magnitude, and the sign in this bit. */
enum sts_sign { STS_SIGN_LOAD = 10, STS_SIGN_OFFSET = 11, STS_SIGN_POSITION = 15 };

int sts_signed(uint32_t raw, enum sts_sign bit);

/* False if the magnitude would reach the sign. */
bool sts_unsigned(int value, enum sts_sign bit, uint32_t *raw);
