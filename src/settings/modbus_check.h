/* What a Modbus map must satisfy beyond the range of each key. */
#pragma once

#include "settings/keys.h"

/* The `finish` of its section of keys. */
bool modbus_check(void *settings, struct key_origins *origins);
