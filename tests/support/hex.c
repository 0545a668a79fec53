#include "support/hex.h"

#include <stdlib.h>

struct bytes hex(const char *text)
{
    struct bytes bytes = {0};
    for (char *end; bytes.count < sizeof bytes.data; text = end) {
        bytes.data[bytes.count] = (uint8_t)strtoul(text, &end, 16);
        if (end == text)
            break;
        bytes.count++;
    }
    return bytes;
}
