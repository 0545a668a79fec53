/* Recognising the devices whose maps ship, with reads alone. */
#include <string.h>

#include "base/clock.h"
#include "devices/modbus/driver.h"

enum { MKS_FACTORY_BAUD = 38400, RIG_BAUD = 115200, WITMOTION_UNIT = 0x50 };

static const double PATIENCE = 0.025; /* s */

static const struct known {
    const char *map, *title;
    struct map_request mark; /* a read that this family answers */
    int version;             /* a holding register, or MAP_NONE */
} leadshine = {"leadshine", "Leadshine drive", {MAP_READ_HOLDING, 0x1003, 1}, 0x01FF},
  mks = {"mks-servo42d", "MKS SERVO42D/57D", {MAP_READ_INPUT, 0x0031, 3}, MAP_NONE},
  witmotion = {"witmotion", "WitMotion Modbus IMU", {MAP_READ_HOLDING, 0x0034, 6}, 0x002E};

static bool identify(struct modbus_link *link, int unit, const struct known *known,
                     struct finding *finding)
{
    uint16_t words[MAP_READ_MAX];
    struct node node = {link, .values.unit = unit};
    link->reply_is_owed = false; /* a silent address owes nothing */
    if (!node_ask(&node, known->mark, words, ONCE))
        return false;
    notes_add(&finding->seen, "%s, unit %d at %d baud, answers in %.1f ms", known->title, unit,
              link->line.serial.format.baud, 1e3 * (clock_now() - link->asked_at));
    struct map_request version = {MAP_READ_HOLDING, known->version, 1};
    if (known->version != MAP_NONE && node_ask(&node, version, words, ONCE))
        notes_add(&finding->seen, "unit %d has firmware %u", unit, words[0]);
    return true;
}

/* A new MKS drive speaks only its maker's protocol, so that is how it is asked for its position. */
static bool is_new_mks(struct serial *serial, int unit, struct finding *finding)
{
    uint8_t request[] = {0xFA, (uint8_t)unit, 0x31, (uint8_t)(0xFA + unit + 0x31)};
    uint8_t reply[] = {0xFB, (uint8_t)unit, 0x31};
    serial_flush(serial);
    serial_write(serial, request, sizeof request);
    for (double deadline = clock_now() + PATIENCE; serial->received.end < sizeof reply;)
        if (!serial_receive(serial, deadline))
            return false;
    if (memcmp(serial->received.bytes, reply, sizeof reply) != 0)
        return false;
    notes_add(&finding->seen, "%s, unit %d at %d baud, with Modbus off", mks.title, unit,
              serial->format.baud);
    return true;
}

/* Takes unit N for joint N. */
static bool find_drives(struct modbus_link *link, struct finding *finding)
{
    struct serial *serial = &link->line.serial;
    for (int unit = 1; unit <= MAX_JOINTS; unit++) {
        bool is_leadshine = identify(link, unit, &leadshine, finding);
        if (!is_leadshine && !identify(link, unit, &mks, finding) &&
            !(serial->format.baud == MKS_FACTORY_BAUD && is_new_mks(serial, unit, finding)))
            continue;
        finding->rig = "modbus-arm";
        finding->joints |= 1U << (unit - 1);
        notes_add(&finding->keys, "arm.baud: %d\narm.modbus.map: %s\narm.modbus.ports.%d: %s",
                  RIG_BAUD, is_leadshine ? leadshine.map : mks.map, unit, serial->path);
    }
    if (__builtin_popcount(finding->joints) > 1)
        notes_add(&finding->hints, "Drives that share a line need a lower rate: five carry 20 Hz "
                                   "at best. One adapter for each carries 50 Hz.");
    return finding->joints;
}

static bool find_imu(struct modbus_link *link, struct finding *finding)
{
    if (!identify(link, WITMOTION_UNIT, &witmotion, finding))
        return false;
    notes_add(&finding->keys, "imu.baud: %d\nimu.id: %d\nimu.rate: 100 Hz\nimu.modbus.map: %s",
              RIG_BAUD, WITMOTION_UNIT, witmotion.map);
    return true;
}

static bool search(struct modbus_link *link, const int *bauds,
                   bool (*find)(struct modbus_link *link, struct finding *finding),
                   struct finding *finding)
{
    static const struct map_device any = {.silence = NAN};
    link->device = &any;
    link->timeout = PATIENCE;
    if (!link_attach(link))
        return false;
    while (*bauds && !(link_set_baud(link, *bauds) && find(link, finding)))
        bauds++;
    if (*bauds && *bauds != RIG_BAUD)
        notes_add(&finding->hints, "Run \"spillrig setup\" to bring it to %d baud.", RIG_BAUD);
    return *bauds;
}

bool modbus_arm_probe(void *self, struct finding *finding)
{
    static const int bauds[] = {RIG_BAUD, MKS_FACTORY_BAUD, 9600, 19200, 57600, 0};
    return search(self, bauds, find_drives, finding);
}

bool modbus_imu_probe(void *self, struct finding *finding)
{
    static const int bauds[] = {RIG_BAUD, 9600, 230400, 57600, 38400, 19200, 4800, 0};
    return search(self, bauds, find_imu, finding);
}
