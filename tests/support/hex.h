/* Frames written as manuals print them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct bytes {
    uint8_t data[260];
    size_t count;
};

/* From text such as "FF AA 69". */
struct bytes hex(const char *text);
