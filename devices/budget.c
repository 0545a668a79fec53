/* Whether a bus can carry its rate: by arithmetic before it is opened, by the clock after. */
#include <stdio.h>

#include "devices/driver.h"

static const double slowest_rate = 20;  /* Hz */
static const double write_share = 0.15; /* what an arm's goals add to a measured read */

static bool is_arm(const struct bus_place *place)
{
    return place->driver->device == DEVICE_ARM;
}

static double rate_of(const struct bus_place *place)
{
    return is_arm(place) ? place->rig->rate : place->rig->imu.rate;
}

static double cycle_time(const struct bus_place *place, double measured)
{
    return greater(place->driver->budget(place), measured * (1 + write_share));
}

double budget_load(const struct bus_place *place, double measured)
{
    return cycle_time(place, measured) * rate_of(place);
}

bool budget_check(const struct bus_place *place, double measured, struct error *error)
{
    /* An arm's exchange starts when the tick ends, which wanders; an IMU keeps its own time. */
    double most = is_arm(place) ? 0.9 : 0.97;
    if (budget_load(place, measured) <= most)
        return true;

    const char *device = device_name(place->driver->device), *key = is_arm(place) ? "" : "imu.";
    double cycle = cycle_time(place, measured), best = most / cycle;
    double step = best < 100 ? 5 : 25, rate = step * floor(best / step);
    char lower[64] = "";
    if (rate >= slowest_rate)
        snprintf(lower, sizeof lower, "Use --set %srate=%.0f, or ", key, rate);
    else
        snprintf(lower, sizeof lower, "That is under %.0f Hz, so ", slowest_rate);
    if (measured > 0)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s cannot carry %srate %g Hz: an exchange takes %.1f ms, though the wire "
                    "needs %.1f ms. %sshorten the adapter's delay (on an FTDI, write 1 to "
                    "/sys/bus/usb-serial/devices/ttyUSB*/latency_timer).",
                    place->port, key, rate_of(place), 1e3 * cycle, 1e3 * cycle_time(place, 0),
                    lower);
    return FAIL(error, STATUS_RIG_FAULT,
                "%s cannot carry %srate %g Hz: each cycle needs %.1f ms at %d baud. %sraise "
                "%s.baud, if the device has a higher one, and run \"spillrig setup\".",
                place->port, key, rate_of(place), 1e3 * cycle, place->baud, lower, device);
}
