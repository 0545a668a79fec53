/* The table of device families, and a rig's buses. */
#include "devices/driver.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const struct driver *const drivers[] = {
    &feetech_driver,
    &dynamixel_driver,
    &witmotion_driver,
    &hipnuc_driver,
    &modbus_arm_driver,
    &modbus_imu_driver,
    NULL,
};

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
    char known[256] = "none";
    for (const struct driver *const *driver = drivers; *driver; driver++) {
        if ((*driver)->device != device)
            continue;
        if (strcasecmp((*driver)->name, name) == 0)
            return *driver;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, ", %s", (*driver)->name);
    }
    error_set(error, STATUS_BAD_INPUT, "%s.driver is \"%s\", which is not one of: %s.",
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
