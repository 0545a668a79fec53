/* The table of device families, a rig's buses, and whether each can carry its rate. */
#include "devices/driver.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const double slowest_rate = 20;  /* Hz */
static const double write_share = 0.15; /* what an arm's goals add to a measured read */

const struct driver *const drivers[] = {&witmotion_driver,
                                        &hipnuc_driver,
                                        &feetech_driver,
                                        &dynamixel_driver,
                                        &modbus_arm_driver,
                                        &modbus_imu_driver,
                                        NULL};

void notes_add(struct notes *notes, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_make_printable(line);
    size_t used = strlen(notes->text);
    snprintf(notes->text + used, sizeof notes->text - used, "%s\n", line);
    notes->count++;
}

bool port_is_tcp(const char *port)
{
    return strncmp(port, "tcp://", strlen("tcp://")) == 0;
}

const char *device_name(enum device device)
{
    return device == DEVICE_ARM ? "arm" : "imu";
}

static const struct driver *find_driver(enum device device, const char *name, struct error *error)
{
    AUTO_FREE char *known = NULL;
    for (const struct driver *const *driver = drivers; *driver; driver++) {
        if ((*driver)->device != device)
            continue;
        if (strcasecmp((*driver)->name, name) == 0)
            return *driver;
        text_append(&known, ", %s", (*driver)->name);
    }
    error_set(error, STATUS_BAD_INPUT, "%s.driver is \"%s\", which is not one of: none%s.",
              device_name(device), name, known);
    return NULL;
}

static int place_device(enum device device, const struct port_settings *link,
                        struct bus_place whole, struct bus_place *places, struct error *error)
{
    if (strcasecmp(link->driver, "none") == 0)
        return 0;
    whole.driver = find_driver(device, link->driver, error);
    if (!whole.driver)
        return -1;
    snprintf(whole.port, sizeof whole.port, "%s", link->port);
    whole.baud = link->baud;
    whole.joints = device == DEVICE_ARM ? robot_all_joints(&whole.rig->robot) : 0;
    places[0] = whole;
    return whole.driver->layout ? whole.driver->layout(places) : 1;
}

int drivers_place(const struct rig *rig, const struct device_settings *devices,
                  struct bus_place places[RIG_BUSES_MAX], struct error *error)
{
    struct bus_place whole = {.rig = rig, .devices = devices};
    int arms = place_device(DEVICE_ARM, &devices->arm.link, whole, places, error);
    if (arms < 0 || !rig->imu.fitted)
        return arms;
    int imus = place_device(DEVICE_IMU, &devices->imu.link, whole, places + arms, error);
    return imus < 0 ? -1 : arms + imus;
}

bool line_connect(void *self)
{
    struct device_line *line = self;
    struct serial_format format = {.baud = line->place.baud};
    return serial_open(&line->serial, line->place.port, format, &line->error);
}

void driver_close(struct device_line *line)
{
    if (!line)
        return;
    if (line->place.driver->leave)
        line->place.driver->leave(line);
    serial_close(&line->serial);
    free(line);
}

/* Gives the line if all went well. Else it closes the line, and passes on why. */
static void *kept_if(bool well, struct device_line *line, struct error *error)
{
    if (well)
        return line;
    *error = line->error;
    driver_close(line);
    return NULL;
}

void *driver_connect(const struct bus_place *place, struct error *error)
{
    struct device_line *line = allocated(calloc(1, place->driver->size));
    *line = (struct device_line){*place, .serial.fd = -1};
    return kept_if(place->driver->connect(line), line, error);
}

void *driver_open(const struct bus_place *place, struct error *error)
{
    struct device_line *line = driver_connect(place, error);
    return line ? kept_if(place->driver->start(line), line, error) : NULL;
}

bool driver_probe(const struct driver *driver, struct serial *serial, struct finding *finding)
{
    AUTO_FREE struct device_line *line = allocated(calloc(1, driver->size));
    *line = (struct device_line){.place.driver = driver, .serial = *serial};
    finding->driver = driver->probe(line, finding) ? driver : NULL;
    if (driver->leave)
        driver->leave(line);
    serial->format = line->serial.format;
    return finding->driver;
}

bool driver_set_up(const struct bus_place *place, int id, bool apply, struct notes *changes,
                   struct error *error)
{
    struct device_line *line = driver_connect(place, error);
    if (!line)
        return false;
    bool done = id ? place->driver->number(line, id, apply, changes)
                   : place->driver->set_up(line, apply, changes);
    driver_close(kept_if(done, line, error));
    return done;
}

double budget_load(const struct bus_place *place, double measured)
{
    double rate = place->joints ? place->rig->rate : place->rig->imu.rate;
    return greater(place->driver->budget(place), measured * (1 + write_share)) * rate;
}

bool budget_check(const struct bus_place *place, double measured, struct error *error)
{
    /* An arm's exchange starts when the tick ends, which wanders; an IMU keeps its own time. */
    const bool arm = place->joints;
    double most = arm ? 0.9 : 0.97, load = budget_load(place, measured);
    if (load <= most)
        return true;
    double rate = arm ? place->rig->rate : place->rig->imu.rate, best = rate * most / load;
    double step = best < 100 ? 5 : 25, lower = step * floor(best / step);
    const char *key = arm ? "rate" : "imu.rate";
    AUTO_FREE char *advice = NULL;
    if (lower >= slowest_rate)
        text_append(&advice, "Use --set %s=%.0f, or", key, lower);
    else
        text_append(&advice, "That is under %.0f Hz, so", slowest_rate);
    if (measured > 0)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s cannot carry %s %g Hz: an exchange takes %.1f ms, though the wire needs "
                    "%.1f ms. %s shorten the adapter's delay (on an FTDI, write 1 to "
                    "/sys/bus/usb-serial/devices/ttyUSB*/latency_timer).",
                    place->port, key, rate, 1e3 * load / rate, 1e3 * place->driver->budget(place),
                    advice);
    return FAIL(error, STATUS_RIG_FAULT,
                "%s cannot carry %s %g Hz: each cycle needs %.1f ms at %d baud. %s raise %s.baud, "
                "if the device has a higher one, and run \"spillrig setup\".",
                place->port, key, rate, 1e3 * load / rate, place->baud, advice,
                device_name(place->driver->device));
}
