/* The fuzzing of a servo protocol's parser. */
#pragma once

#include "devices/chain/packet.h"

/* Aborts if the packets depend on how the bytes are split, or do not encode to what they were. */
void fuzz_dialect(const struct dialect *dialect, const uint8_t *data, size_t size);
