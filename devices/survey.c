#include "devices/survey.h"

#include <jansson.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static bool try_drivers(struct serial *serial, bool streams, struct finding *finding)
{
    for (const struct driver *const *driver = drivers; *driver; driver++) {
        if ((*driver)->streams != streams || !(*driver)->probe)
            continue;
        finding->driver = *driver;
        if ((*driver)->probe(serial, finding))
            return true;
    }
    finding->driver = NULL;
    return false;
}

static void *survey_port(void *context)
{
    struct port_survey *survey = context;
    struct serial serial;
    if (!serial_open(&serial, survey->port, (struct serial_format){.baud = 115200}, &survey->error))
        return NULL;
    if (!try_drivers(&serial, true, &survey->finding))
        try_drivers(&serial, false, &survey->finding);
    double timer = serial_latency_timer(&serial);
    if (timer > 0.002)
        notes_add(&survey->finding.hints,
                  "The adapter holds bytes back for %.0f ms. Write 1 to its latency_timer in "
                  "/sys/bus/usb-serial/devices, as the shipped udev rules do.",
                  1e3 * timer);
    serial_close(&serial);
    return NULL;
}

void survey_ports(struct port_survey *surveys, int count)
{
    pthread_t threads[SURVEY_PORTS_MAX];
    int started = 0;
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[started], NULL, survey_port, &surveys[i]) == 0)
            started++;
        else
            survey_port(&surveys[i]);
    while (started > 0)
        pthread_join(threads[--started], NULL);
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
            if (!first->driver || !second->driver ||
                first->driver->device != second->driver->device)
                continue;
            if (!first->joints || !second->joints || first->joints & second->joints)
                return FAIL(
                    error, STATUS_BAD_INPUT,
                    "%s and %s each have an %s, so no rig file was written. Probe again, "
                    "naming only the ports of the rig that carries the cup, not a leader's. "
                    "Unplug one to see which it is.",
                    a->port, b->port, device_name(first->driver->device));
        }
    return true;
}

/* The first port to give a key decides it. Values are quoted, as a path may hold anything. */
static void add_key(struct notes *rig, const char *key, int key_length, const char *value,
                    size_t value_length)
{
    for (const char *line = rig->text; *line; line = strchrnul(line, '\n'), line += *line != 0)
        if (strncmp(line, key, (size_t)key_length) == 0 && line[key_length] == ':')
            return;
    const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-_. ";
    if (strspn(value, plain) >= value_length) {
        notes_add(rig, "%.*s: %.*s", key_length, key, (int)value_length, value);
        return;
    }
    json_t *string = json_stringn(value, value_length);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    notes_add(rig, "%.*s: %s", key_length, key, quoted ? quoted : "");
    free(quoted);
    json_decref(string);
}

static void add_keys(struct notes *rig, const struct notes *keys)
{
    for (const char *line = keys->text; *line;) {
        size_t key = strcspn(line, ":\n"), length = strcspn(line, "\n");
        if (key + 2 <= length)
            add_key(rig, line, (int)key, line + key + 2, length - key - 2);
        line += length + (line[length] != '\0');
    }
}

void survey_rig(const struct port_survey *surveys, int count, const char *base, struct notes *rig)
{
    const struct port_survey *arm = survey_find(surveys, count, DEVICE_ARM);
    const struct port_survey *imu = survey_find(surveys, count, DEVICE_IMU);
    struct notes own = {0};
    notes_add(&own, "base: %s", base ? base : arm ? arm->finding.rig : "so101");
    if (arm)
        notes_add(&own, "arm.driver: %s\narm.port: %s", arm->finding.driver->name, arm->port);
    if (imu)
        notes_add(&own, "imu.driver: %s\nimu.port: %s\nsafety.trust_imu: false",
                  imu->finding.driver->name, imu->port);
    else
        notes_add(&own, "imu.driver: none");
    add_keys(rig, &own);
    for (const struct port_survey *survey = surveys; survey < surveys + count; survey++)
        if ((imu && survey == imu) || (arm && survey->finding.driver == arm->finding.driver))
            add_keys(rig, &survey->finding.keys);
}
