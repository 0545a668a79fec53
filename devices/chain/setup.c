/* From any stored settings to those that the rig needs. The only code that writes EEPROM. */
#include "devices/chain/servo.h"

/* A new servo has id 1, and one from another arm a low one. */
enum { IDS_TO_SEARCH = 12 };

/* Leaves the port at the servo's baud. That of its neighbour, the present one, is the likeliest. */
static bool locate(struct servo_chain *chain, struct chain_servo *servo)
{
    bool found = servo_ping(chain, servo->id, 3);
    for (const int *baud = chain->family->dialect->bauds; !found && *baud; baud++)
        found = serial_set_baud(&chain->line.serial, *baud) && servo_ping(chain, servo->id, 2);
    return (found && servo_fetch_table(chain, servo)) ||
           LINE_FAIL(
               chain,
               "%s does not answer on %s at any baud. Check the servos' supply and its cable. If "
               "it is new, connect it alone and run \"spillrig setup --servo JOINT\".",
               servo->label, chain->line.place.port);
}

static bool takes_the_baud(struct servo_chain *chain)
{
    const struct bus_place *place = &chain->line.place;
    return dialect_baud_code(chain->family->dialect, place->baud) >= 0 ||
           FAIL(&chain->line.error, STATUS_BAD_INPUT,
                "%s servos cannot be set to %d baud. Use arm.baud=1000000.", place->driver->name,
                place->baud);
}

static void note_baud(const struct device_line *line, const char *label, struct notes *changes)
{
    if (line->serial.format.baud != line->place.baud)
        notes_add(changes, "%s: baud %d -> %d", label, line->serial.format.baud, line->place.baud);
}

static bool set_lock(struct servo_chain *chain, struct chain_servo *servo, bool locked)
{
    struct reg_span lock = chain->family->lock;
    return !lock.size || servo_set(chain, servo, "EEPROM lock", lock, locked);
}

static bool unlock(struct servo_chain *chain, struct chain_servo *servo)
{
    return servo_set(chain, servo, "torque", chain->family->torque, 0) &&
           set_lock(chain, servo, false);
}

/* The servo changes over at once, so it is locked again at the new baud. */
static bool finish(struct servo_chain *chain, struct chain_servo *servo)
{
    const struct dialect *dialect = chain->family->dialect;
    int old = chain->line.serial.format.baud, baud = chain->line.place.baud;
    if (old != baud)
        servo_tell(chain, servo->id, dialect->baud, (uint32_t)dialect_baud_code(dialect, baud));
    serial_set_baud(&chain->line.serial, baud);
    bool locked = set_lock(chain, servo, true);
    serial_set_baud(&chain->line.serial, old);
    return locked;
}

static bool store(struct servo_chain *chain, struct chain_servo *servo, const struct needs *needs)
{
    const struct family *family = chain->family;
    if (!unlock(chain, servo))
        return false;
    /* Even a value that reads right: it may never have been stored. */
    for (const struct need *need = needs->list; need->name; need++)
        if (need->kind & NEED_STORED &&
            !servo_set(chain, servo, need->name, need->span, need->value))
            return false;
    return servo_fetch(chain, servo, family->polled) &&
           (!servo_fights(servo) || !family->align || family->align(chain, servo)) &&
           finish(chain, servo);
}

static bool set_up_servo(struct servo_chain *chain, struct chain_servo *servo, bool apply,
                         struct notes *changes)
{
    int before = changes->count;
    struct needs needs = chain->family->needs(&chain->line.place.devices->arm, servo);
    for (const struct need *need = needs.list; need->name; need++)
        if (need->kind & NEED_STORED && servo_has(servo, need->span) != need->value)
            notes_add(changes, "%s: %s %u -> %u", servo->label, need->name,
                      servo_has(servo, need->span), need->value);
    if (servo_fights(servo) && chain->family->align)
        notes_add(changes, "%s: position %d -> %d, as its pair reads", servo->label,
                  servo->position, servo->first->position);
    note_baud(&chain->line, servo->label, changes);
    if (changes->count > before && servo_holds(servo))
        return LINE_FAIL(chain,
                         "%s is holding, and setup would let go. Park and disable the arm, or "
                         "support it and switch its supply off and on.",
                         servo->label);
    return changes->count == before || !apply || store(chain, servo, &needs);
}

bool chain_set_up(void *self, bool apply, struct notes *changes)
{
    struct servo_chain *chain = self;
    bool good = takes_the_baud(chain);
    for (struct chain_servo *servo = chain->servos; servo < chain->servos + chain->count; servo++)
        good = good && locate(chain, servo) && servo_is_known(chain, servo) &&
               set_up_servo(chain, servo, apply, changes);
    return good;
}

/* Gives how many servos answer, at the first baud at which any does. */
static int find_lone(struct servo_chain *chain, int wanted, struct chain_servo *servo)
{
    int found = 0;
    for (const int *baud = chain->family->dialect->bauds; !found && *baud; baud++)
        for (int id = 0; id < BROADCAST_ID; id++)
            if ((id <= IDS_TO_SEARCH || id == wanted) &&
                serial_set_baud(&chain->line.serial, *baud) &&
                servo_ping(chain, id, id == 1 || id == wanted ? 3 : 1)) {
                servo->id = id;
                found++;
            }
    return found;
}

bool chain_number(void *self, int id, bool apply, struct notes *changes)
{
    struct servo_chain *chain = self;
    struct chain_servo servo = {.label = "the servo"};
    if (!takes_the_baud(chain))
        return false;
    int found = find_lone(chain, id, &servo);
    if (found != 1)
        return LINE_FAIL(
            chain,
            "%d servos answer on %s. Connect only the one to be numbered, with its supply on.",
            found, chain->line.place.port);
    if (servo.id != id)
        notes_add(changes, "the servo: id %d -> %d", servo.id, id);
    note_baud(&chain->line, servo.label, changes);
    if (!apply || !unlock(chain, &servo))
        return !apply;
    servo_tell(chain, servo.id, chain->family->dialect->id, (uint32_t)id);
    servo.id = id;
    return finish(chain, &servo);
}
