/* Whether a bus can carry its rate: by arithmetic before it is opened, by the clock after. */
#pragma once

#include "devices/driver.h"

/* `measured` is the time of one read, s, or 0. The error names a rate that works. */
bool budget_check(const struct bus_plan *plan, double measured, struct error *error);

/* The share of its time that the bus is busy. */
double budget_load(const struct bus_plan *plan, double measured);
