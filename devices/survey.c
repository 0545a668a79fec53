#include "devices/survey.h"

#include <string.h>

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"

static bool survey_port(void *surveys, int index)
{
    struct port_survey *survey = (struct port_survey *)surveys + index;
    struct serial serial;
    if (!serial_open(&serial, survey->port, (struct serial_format){.baud = 115200}, &survey->error))
        return true;
    for (const struct driver *const *driver = drivers; *driver && !survey->finding.driver; driver++)
        driver_probe(*driver, &serial, &survey->finding);
    double timer = serial_latency_timer(&serial);
    if (timer > 0.002)
        notes_add(&survey->finding.hints,
                  "The adapter holds bytes back for %.0f ms. Write 1 to its latency_timer in "
                  "/sys/bus/usb-serial/devices, as the shipped udev rules do.",
                  1e3 * timer);
    serial_close(&serial);
    return true;
}

void survey_ports(struct port_survey *surveys, int count)
{
    parallel_for(count, count, survey_port, surveys);
}

const struct port_survey *survey_find(const struct port_survey *surveys, int count,
                                      enum device device)
{
    for (const struct port_survey *survey = surveys; survey < surveys + count; survey++)
        if (survey->finding.driver && survey->finding.driver->device == device)
            return survey;
    return NULL;
}

bool survey_is_one_rig(const struct port_survey *surveys, int count, struct error *error)
{
    for (const struct port_survey *b = surveys; b < surveys + count; b++)
        for (const struct port_survey *a = surveys; a < b; a++) {
            const struct finding *first = &a->finding, *second = &b->finding;
            bool alike =
                first->driver && second->driver && first->driver->device == second->driver->device;
            if (alike && (!first->joints || !second->joints || first->joints & second->joints))
                return FAIL(error, STATUS_BAD_INPUT,
                            "%s and %s each have an %s, so no rig file was written. Probe again, "
                            "naming only the ports of the rig that carries the cup, not a "
                            "leader's. Unplug one to see which it is.",
                            a->port, b->port, device_name(first->driver->device));
        }
    return true;
}

/* The first port to give a key decides it. Values are quoted, as a path may hold anything. */
static void add_key(struct notes *rig, const char *key, const char *value)
{
    const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-_. ";
    AUTO_FREE char *given = file_format("\n%s:", key);
    json_auto_t *string = json_printable(value);
    AUTO_FREE char *quoted = allocated(json_dumps(string, JSON_ENCODE_ANY));
    if (!strstr(rig->text, given))
        notes_add(rig, "%s: %s", key, value[strspn(value, plain)] ? quoted : value);
}

static void add_keys(struct notes *rig, struct notes keys)
{
    for (char *rest = keys.text, *line = NULL; (line = strsep(&rest, "\n"));) {
        const char *key = strsep(&line, ":");
        if (line && *line)
            add_key(rig, key, line + 1);
    }
}

void survey_rig(const struct port_survey *surveys, int count, const char *base, struct notes *rig)
{
    const struct port_survey *arm = survey_find(surveys, count, DEVICE_ARM);
    const struct port_survey *imu = survey_find(surveys, count, DEVICE_IMU);
    add_key(rig, "base", base ? base : arm ? arm->finding.rig : "so101");
    if (arm) {
        add_key(rig, "arm.driver", arm->finding.driver->name);
        add_key(rig, "arm.port", arm->port);
    }
    add_key(rig, "imu.driver", imu ? imu->finding.driver->name : "none");
    if (imu) {
        add_key(rig, "imu.port", imu->port);
        add_key(rig, "safety.trust_imu", "false");
    }
    for (const struct port_survey *survey = surveys; survey < surveys + count; survey++)
        if ((imu && survey == imu) || (arm && survey->finding.driver == arm->finding.driver))
            add_keys(rig, survey->finding.keys);
}
