/* Taking Modbus devices from their factory settings to the rig's, as their map says. */
#include <string.h>

#include "base/clock.h"
#include "devices/modbus/driver.h"

static const double SWITCH_TIME = 0.1; /* s for a device to change its baud or protocol */

/* Even a refusal is a sign of life. */
static bool answers(struct node *node)
{
    const struct device_settings *devices = node->link->line.place.devices;
    const struct map_field *field =
        node->joint < 0 ? &devices->imu.modbus.map.accel : &devices->arm.modbus.map.position;
    return node_read(node, field, &(double){0}, 2) || node->link->reply == REPLY_REFUSED;
}

/* Leaves the link at the baud at which the unit answers. */
static bool find(struct node *node)
{
    struct modbus_link *link = node->link;
    const struct map_setup *setup = &link->device->setup;
    int wanted = link->line.place.baud;
    bool found = (link->tcp || link_set_baud(link, wanted)) && answers(node);
    for (int i = 0; i < setup->baud_count && !found && !link->tcp; i++)
        found = setup->bauds[i].baud != wanted && link_set_baud(link, setup->bauds[i].baud) &&
                answers(node);
    return found;
}

static bool wake(struct node *node)
{
    const struct map_setup *setup = &node->link->device->setup;
    uint16_t words[MAP_WORDS_MAX];
    uint8_t bytes[MAP_WORDS_MAX];
    map_fill(&setup->wake, &node->values, words);
    for (int i = 0; i < setup->wake.count; i++)
        bytes[i] = (uint8_t)words[i];
    for (int i = 0; i < setup->baud_count; i++) {
        link_set_baud(node->link, setup->bauds[i].baud);
        serial_write(&node->link->line.serial, bytes, (size_t)setup->wake.count);
        clock_sleep_until(clock_now() + SWITCH_TIME);
        if (answers(node))
            return true;
    }
    return false;
}

/* Sets a bit of `wrong` for each setting that does not hold. */
static bool check_settings(struct node *node, unsigned *wrong, struct notes *changes)
{
    const struct map_setup *setup = &node->link->device->setup;
    for (int i = 0; i < setup->setting_count; i++) {
        const struct map_setting *setting = &setup->settings[i];
        uint16_t value = 0;
        if (!node_ask(node, (struct map_request){MAP_READ_HOLDING, setting->address, 1}, &value,
                      PATIENTLY))
            return false;
        if (value == setting->value || (setting->from != MAP_NONE && value != setting->from))
            continue;
        *wrong |= 1U << i;
        notes_add(changes, "%s register 0x%04X: %d -> %d (%s)", node->label, setting->address,
                  value, setting->value, setting->what);
    }
    return true;
}

/* Leaves `code` alone if the baud is right. */
static bool check_baud(struct node *node, int *code, struct notes *changes)
{
    struct device_line *line = &node->link->line;
    const struct map_setup *setup = &node->link->device->setup;
    int baud = line->serial.format.baud, wanted = line->place.baud;
    if (node->link->tcp || baud == wanted)
        return true;
    notes_add(changes, "%s baud: %d -> %d", node->label, baud, wanted);
    for (int i = 0; i < setup->baud_count && setup->baud_register != MAP_NONE; i++)
        if (setup->bauds[i].baud == wanted) {
            *code = setup->bauds[i].code;
            return true;
        }
    return LINE_FAIL(line,
                     "%s on %s runs at %d baud, and its map has no way to set %d. Set that with "
                     "its switches or its menu, or change the rig's baud.",
                     node->label, line->place.port, baud, wanted);
}

static bool put(struct node *node, int address, int value, int tries)
{
    return node_ask(node, (struct map_request){MAP_WRITE_ONE, address, 1},
                    &(uint16_t){(uint16_t)value}, tries);
}

static bool store(struct node *node, unsigned wrong, int baud_code)
{
    const struct map_setup *setup = &node->link->device->setup;
    bool good = nodes_run(node, 1, &setup->before);
    for (int i = 0; good && i < setup->setting_count; i++)
        good = !(wrong & 1U << i) ||
               put(node, setup->settings[i].address, setup->settings[i].value, PATIENTLY);
    if (good && baud_code >= 0) {
        /* The echo may come at either baud, and the change may wait for a save: so look after. */
        put(node, setup->baud_register, baud_code, ONCE);
        clock_sleep_until(clock_now() + SWITCH_TIME);
        good = find(node) && nodes_run(node, 1, &setup->before);
    }
    return good && nodes_run(node, 1, &setup->after);
}

static bool set_up(struct node *node, bool apply, struct notes *changes)
{
    const struct modbus_link *link = node->link;
    int before = changes->count, baud_code = -1;
    unsigned wrong = 0;
    if (!find(node)) {
        if (link->reply != REPLY_LOST || !link->device->setup.wake.count || link->tcp)
            return false;
        notes_add(changes, "%s does not answer, as when new: switch Modbus on, at %d baud",
                  node->label, link->line.place.baud);
        if (!apply || !wake(node))
            return !apply;
    }
    return check_baud(node, &baud_code, changes) && check_settings(node, &wrong, changes) &&
           (changes->count == before || !apply || store(node, wrong, baud_code));
}

bool modbus_set_up(void *self, bool apply, struct notes *changes)
{
    struct modbus_link *link = self;
    int before = changes->count;
    bool done = true;
    for (int i = 0; i < link->count && done; i++)
        done = set_up(&link->nodes[i], apply, changes);
    if (changes->count > before && !strstr(changes->text, link->device->setup.note))
        notes_add(changes, "%s", link->device->setup.note);
    return done;
}
