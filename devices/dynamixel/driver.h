/* Dynamixel X-series servos on Protocol 2.0, as in the WidowX-250. */
#pragma once

#include "devices/driver.h"

extern const struct driver dynamixel_driver;
