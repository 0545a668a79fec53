/* Feetech STS3215 and STS3250 servos, as in the SO-100 and SO-101. */
#pragma once

#include "devices/driver.h"

extern const struct driver feetech_driver;
