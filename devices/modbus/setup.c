/* Taking Modbus devices from their factory settings to the rig's, as their map says. */
#include <string.h>

#include "base/clock.h"
#include "devices/modbus/driver.h"
#include "devices/modbus/node.h"

static const double SWITCH_TIME = 0.1; /* s for a device to change its baud or protocol */

struct job {
    struct node node;
    const struct map_setup *setup;
    const struct map_field *sign_of_life;
    int baud; /* wanted */
    bool apply;
    struct notes *changes;
};

static enum reply hail(struct job *job)
{
    double value;
    enum reply reply = REPLY_LOST;
    for (int i = 0; i < 2 && reply == REPLY_LOST; i++)
        reply = node_read(&job->node, job->sign_of_life, &value);
    return reply == REPLY_REFUSED ? REPLY_GOOD : reply;
}

/* Leaves the link at the baud at which the unit answers. */
static enum reply find(struct job *job)
{
    struct modbus_link *link = job->node.link;
    enum reply reply = link->timing.tcp ? hail(job) : REPLY_LOST;
    for (int i = -1; i < job->setup->baud_count && reply == REPLY_LOST && !link->timing.tcp; i++) {
        int baud = i < 0 ? job->baud : job->setup->bauds[i].baud;
        if ((i < 0 || baud != job->baud) && link_set_baud(link, baud, &(struct error){0}))
            reply = hail(job);
    }
    return reply;
}

static bool wake(struct job *job, struct error *error)
{
    struct modbus_link *link = job->node.link;
    const struct map_words *frame = &job->setup->wake;
    uint16_t words[MAP_WORDS_MAX];
    uint8_t bytes[MAP_WORDS_MAX];
    map_fill(frame, &job->node.values, words);
    for (int i = 0; i < frame->count; i++)
        bytes[i] = (uint8_t)words[i];
    for (int i = 0; i < job->setup->baud_count; i++) {
        if (!link_set_baud(link, job->setup->bauds[i].baud, error))
            return false;
        serial_write(link->serial, bytes, (size_t)frame->count);
        clock_sleep_until(clock_now() + SWITCH_TIME);
        if (hail(job) == REPLY_GOOD)
            return true;
    }
    return node_fail(&job->node, REPLY_LOST, 0, error);
}

/* Sets a bit of `wrong` for each setting that does not hold. */
static bool check_settings(struct job *job, unsigned *wrong, struct error *error)
{
    for (int i = 0; i < job->setup->setting_count; i++) {
        const struct map_setting *setting = &job->setup->settings[i];
        struct map_request request = {false, setting->address, 1};
        uint16_t value = 0;
        enum reply reply = REPLY_LOST;
        for (int try = 0; try < NODE_TRIES && reply == REPLY_LOST; try++)
            reply = link_read(job->node.link, job->node.values.unit, request, &value);
        if (reply != REPLY_GOOD)
            return node_fail(&job->node, reply, setting->address, error);
        if (value == setting->value || (setting->from != MAP_NONE && value != setting->from))
            continue;
        *wrong |= 1U << i;
        notes_add(job->changes, "%s register 0x%04X: %d -> %d (%s)", job->node.label,
                  setting->address, value, setting->value, setting->what);
    }
    return true;
}

static int baud_code(const struct job *job, struct error *error)
{
    for (int i = 0; i < job->setup->baud_count && job->setup->baud_register != MAP_NONE; i++)
        if (job->setup->bauds[i].baud == job->baud)
            return job->setup->bauds[i].code;
    error_set(error, STATUS_RIG_FAULT,
              "%s on %s runs at %d baud, and its map has no way to set %d. Set that with its "
              "switches or its menu, or change the rig's baud.",
              job->node.label, job->node.link->port, job->node.link->timing.format.baud, job->baud);
    return -1;
}

static bool write_settings(struct job *job, unsigned wrong, struct error *error)
{
    struct node *node = &job->node;
    if (!node_run(node, &job->setup->before, error))
        return false;
    for (int i = 0; i < job->setup->setting_count; i++) {
        const struct map_setting *setting = &job->setup->settings[i];
        enum reply reply = wrong & 1U << i ? REPLY_LOST : REPLY_GOOD;
        for (int try = 0; try < NODE_TRIES && reply == REPLY_LOST; try++)
            reply = link_write_one(node->link, node->values.unit, setting->address,
                                   (uint16_t)setting->value);
        if (reply != REPLY_GOOD)
            return node_fail(node, reply, setting->address, error);
    }
    return true;
}

/* The echo may come at either baud, and the change may wait for a save: so look for it after. */
static bool write_baud(struct job *job, int code, struct error *error)
{
    struct node *node = &job->node;
    link_write_one(node->link, node->values.unit, job->setup->baud_register, (uint16_t)code);
    clock_sleep_until(clock_now() + SWITCH_TIME);
    enum reply reply = find(job);
    return reply == REPLY_GOOD ? node_run(node, &job->setup->before, error)
                               : node_fail(node, reply, 0, error);
}

static bool set_up(struct job *job, struct error *error)
{
    const struct link_timing *timing = &job->node.link->timing;
    const char *label = job->node.label;
    int before = job->changes->count;
    enum reply reply = find(job);
    bool asleep = reply == REPLY_LOST && job->setup->wake.count && !timing->tcp;
    if (reply != REPLY_GOOD && !asleep)
        return node_fail(&job->node, reply, 0, error);
    if (asleep) {
        notes_add(job->changes, "%s does not answer, as when new: switch Modbus on, at %d baud",
                  label, job->baud);
        if (job->apply && !wake(job, error))
            return false;
    }
    unsigned wrong = 0;
    int code = -1;
    if (job->apply || !asleep) {
        if (!timing->tcp && timing->format.baud != job->baud) {
            notes_add(job->changes, "%s baud: %d -> %d", label, timing->format.baud, job->baud);
            code = baud_code(job, error);
            if (code < 0)
                return false;
        }
        if (!check_settings(job, &wrong, error))
            return false;
    }
    if (job->changes->count == before || !job->apply)
        return true;
    return write_settings(job, wrong, error) && (code < 0 || write_baud(job, code, error)) &&
           node_run(&job->node, &job->setup->after, error);
}

bool modbus_setup(const struct bus_place *place, bool apply, struct notes *changes,
                  struct error *error)
{
    const struct modbus_arm *arm = &place->devices->arm.modbus;
    const struct modbus_imu *imu = &place->devices->imu.modbus;
    const struct map_device *device = place->joints ? &arm->map.device : &imu->map.device;
    struct modbus_link link;
    if (!link_open(&link, place->port,
                   link_timing_of(place, place->joints ? &arm->line : &imu->line, device), error))
        return false;
    struct job job = {.setup = &device->setup,
                      .sign_of_life = place->joints ? &arm->map.position : &imu->map.accel,
                      .baud = place->baud,
                      .apply = apply,
                      .changes = changes};
    int before = changes->count;
    bool done = true;
    for (int j = -1; j < MAX_JOINTS && done; j++)
        if (j < 0 ? !place->joints : place->joints >> j & 1) {
            job.node = node_at(&link, place, j);
            done = set_up(&job, error);
        }
    if (changes->count > before && !strstr(changes->text, device->setup.note))
        notes_add(changes, "%s", device->setup.note);
    link_close(&link);
    return done;
}
