/* Finds a protocol's frames in bytes that arrive in any pieces, among any garbage. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCANNER_SIZE = 2048 }; /* well above the longest frame */

/* The length of the frame that `bytes` begin with; 0 if it is too soon to tell; -1 if none. */
typedef int frame_rule(const uint8_t *bytes, size_t count);

/* Starts as all zero. */
struct scanner {
    uint8_t bytes[SCANNER_SIZE];
    size_t start, end;
    size_t skipped;
};

struct frame {
    const uint8_t *bytes; /* valid until more are added */
    size_t length;
    size_t skipped; /* bytes dropped since the frame before */
};

/* Takes as many of the bytes as fit, and gives their number. Take out every frame in between. */
size_t scanner_add(struct scanner *scanner, const uint8_t *bytes, size_t count);

bool scanner_next(struct scanner *scanner, frame_rule *rule, struct frame *frame);
