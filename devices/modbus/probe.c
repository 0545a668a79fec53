/* Recognising the devices whose maps ship, with reads alone. */
#include <string.h>

#include "base/clock.h"
#include "devices/modbus/driver.h"
#include "devices/modbus/link.h"

enum { MKS_FACTORY_BAUD = 38400, RIG_BAUD = 115200, WITMOTION_UNIT = 0x50 };

static const double PATIENCE = 0.025; /* s */

static const struct known {
    const char *map, *title;
    struct map_request mark; /* a read that this family answers */
    int version;             /* a holding register, or MAP_NONE */
} drives[] = {{"leadshine", "Leadshine drive", {false, 0x1003, 1}, 0x01FF},
              {"mks-servo42d", "MKS SERVO42D/57D", {true, 0x0031, 3}, MAP_NONE}},
  witmotion = {"witmotion", "WitMotion Modbus IMU", {false, 0x0034, 6}, 0x002E};

static bool borrow(struct modbus_link *link, struct serial *serial)
{
    struct link_timing timing = {.silence = NAN, .timeout = PATIENCE};
    return link_borrow(link, serial, timing, &(struct error){0});
}

static bool identify(struct modbus_link *link, int unit, const struct known *known,
                     struct finding *finding)
{
    uint16_t words[MAP_READ_MAX];
    link->reply_is_owed = false; /* a silent address owes nothing */
    if (link_read(link, unit, known->mark, words) != REPLY_GOOD)
        return false;
    double trip = clock_now() - link->asked_at;
    notes_add(&finding->seen, "%s, unit %d at %d baud, answers in %.1f ms", known->title, unit,
              link->timing.format.baud, 1e3 * trip);
    if (known->version != MAP_NONE &&
        link_read(link, unit, (struct map_request){false, known->version, 1}, words) == REPLY_GOOD)
        notes_add(&finding->seen, "unit %d has firmware %u", unit, words[0]);
    return true;
}

/* A new MKS drive speaks only its maker's protocol. This is that protocol's read of the position.
 */
static bool is_new_mks(struct serial *serial, int unit, struct finding *finding)
{
    uint8_t request[] = {0xFA, (uint8_t)unit, 0x31, (uint8_t)(0xFA + unit + 0x31)}, reply[3];
    serial_flush(serial);
    serial_write(serial, request, sizeof request);
    double deadline = clock_now() + PATIENCE;
    size_t count = 0;
    for (ssize_t got = 1; got > 0 && count<sizeof reply; count += got> 0 ? (size_t)got : 0)
        got = serial_read(serial, reply + count, sizeof reply - count, deadline);
    if (count < sizeof reply || memcmp(reply, (uint8_t[]){0xFB, (uint8_t)unit, 0x31}, count) != 0)
        return false;
    notes_add(&finding->seen, "MKS SERVO42D/57D, unit %d at %d baud, with Modbus off", unit,
              serial->format.baud);
    return true;
}

/* Gives the mask of joints found at the link's baud, taking unit N for joint N. */
static unsigned scan(struct modbus_link *link, const struct known **family, struct finding *finding)
{
    unsigned found = 0;
    for (int j = 0; j < MAX_JOINTS; j++)
        for (size_t i = 0; i < COUNT_OF(drives) && !(found >> j & 1); i++)
            if (identify(link, j + 1, &drives[i], finding) ||
                (drives[i].mark.input && link->timing.format.baud == MKS_FACTORY_BAUD &&
                 is_new_mks(link->serial, j + 1, finding))) {
                found |= 1U << j;
                *family = &drives[i];
            }
    return found;
}

static void note_arm(const struct modbus_link *link, const struct known *family, unsigned found,
                     struct finding *finding)
{
    finding->rig = "modbus-arm";
    finding->joints = found;
    notes_add(&finding->keys, "arm.baud: %d", RIG_BAUD);
    notes_add(&finding->keys, "arm.modbus.map: %s", family->map);
    for (int j = 0; j < MAX_JOINTS; j++)
        if (found >> j & 1)
            notes_add(&finding->keys, "arm.modbus.ports.%d: %s", j + 1, link->port);
    if (found & (found - 1))
        notes_add(&finding->hints, "Drives that share a line need a lower rate: five carry 20 Hz "
                                   "at best. One adapter for each carries 50 Hz.");
    if (link->timing.format.baud != RIG_BAUD)
        notes_add(&finding->hints, "Run \"spillrig setup\" to bring it to %d baud.", RIG_BAUD);
}

bool modbus_arm_probe(struct serial *serial, struct finding *finding)
{
    static const int bauds[] = {RIG_BAUD, MKS_FACTORY_BAUD, 9600, 19200, 57600};
    struct modbus_link link;
    if (!borrow(&link, serial))
        return false;
    const struct known *family = NULL;
    unsigned found = 0;
    for (size_t i = 0; i < COUNT_OF(bauds) && !found; i++)
        if (link_set_baud(&link, bauds[i], &(struct error){0}))
            found = scan(&link, &family, finding);
    if (family)
        note_arm(&link, family, found, finding);
    link_close(&link);
    return found;
}

bool modbus_imu_probe(struct serial *serial, struct finding *finding)
{
    static const int bauds[] = {RIG_BAUD, 9600, 230400, 57600, 38400, 19200, 4800};
    struct modbus_link link;
    if (!borrow(&link, serial))
        return false;
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(bauds) && !found; i++)
        found = link_set_baud(&link, bauds[i], &(struct error){0}) &&
                identify(&link, WITMOTION_UNIT, &witmotion, finding);
    if (found) {
        notes_add(&finding->keys, "imu.baud: %d", RIG_BAUD);
        notes_add(&finding->keys, "imu.id: %d", WITMOTION_UNIT);
        notes_add(&finding->keys, "imu.rate: 100 Hz");
        notes_add(&finding->keys, "imu.modbus.map: %s", witmotion.map);
    }
    if (found && serial->format.baud != RIG_BAUD)
        notes_add(&finding->hints, "Run \"spillrig setup\" to bring it to %d baud.", RIG_BAUD);
    link_close(&link);
    return found;
}
