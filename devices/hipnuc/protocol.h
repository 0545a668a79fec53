/* HiPNUC's binary frames, and the HI91 packet inside them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HI91_FRAME_SIZE = 82 };

/* As it lies in a frame, in the device's own units. */
struct hi91 {
    uint8_t tag, status[2];
    int8_t temperature;  /* deg C */
    float pressure;      /* Pa */
    uint32_t time;       /* on the device's clock, ms */
    float accel[3];      /* g */
    float gyro[3];       /* deg/s */
    float magnetic[3];   /* uT */
    float euler[3];      /* deg; not to be used, as their order differs between generations */
    float quaternion[4]; /* w, x, y, z */
};

/* The length of the frame that `bytes` begin with; 0 if it is too soon to tell; -1 if none. */
int hipnuc_frame_length(const uint8_t *bytes, size_t count);

/* False unless the frame begins with an HI91 packet whose motion values are finite. */
bool hi91_decode(const uint8_t *frame, size_t length, struct hi91 *packet);

void hi91_encode(const struct hi91 *packet, uint8_t frame[HI91_FRAME_SIZE]);
