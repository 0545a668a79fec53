/* From any stored settings to those that the rig needs. The only code that writes EEPROM. */
#include "devices/chain/registers.h"

/* A new servo has id 1, and one from another arm a low one. */
enum { IDS_TO_SEARCH = 12 };

static bool use_baud(struct servo_chain *chain, int baud)
{
    return serial_set_baud(&chain->serial, baud, &(struct error){0});
}

/* Leaves the port at the servo's baud. That of its neighbour is the likeliest. */
static bool locate(struct servo_chain *chain, struct chain_servo *servo, int *likely,
                   struct error *error)
{
    bool found = use_baud(chain, *likely) && servo_ping(chain, servo->id, 3);
    for (const int *baud = chain->family->bauds; !found && *baud; baud++)
        found = use_baud(chain, *baud) && servo_ping(chain, servo->id, 2);
    *likely = chain->serial.format.baud;
    if (found && servo_fetch_table(chain, servo))
        return true;
    return FAIL(error, STATUS_RIG_FAULT,
                "%s does not answer on %s at any baud. Check the servos' supply and its cable. If "
                "it is new, connect it alone and run \"spillrig setup --servo JOINT\".",
                servo->label, chain->place.port);
}

static bool baud_code(const struct servo_chain *chain, uint32_t *code, struct error *error)
{
    for (*code = 0; chain->family->bauds[*code]; ++*code)
        if (chain->family->bauds[*code] == chain->place.baud)
            return true;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s servos cannot be set to %d baud. Use arm.baud=1000000.",
                chain->place.driver->name, chain->place.baud);
}

static void list_changes(const struct servo_chain *chain, const struct chain_servo *servo,
                         struct notes *changes)
{
    struct needs needs = servo_needs(chain, servo);
    for (const struct need *need = needs.list; need < needs.list + needs.count; need++)
        if (need->kind & NEED_STORED && !need_is_met(need, servo))
            notes_add(changes, "%s: %s %u -> %u", servo->label, need->name,
                      servo_register(servo, need->span.address, need->span.size), need->value);
    if (servo_fights(servo) && chain->family->align)
        notes_add(changes, "%s: position %d -> %d, as its pair reads", servo->label,
                  servo->state.position, servo->first->state.position);
    if (chain->serial.format.baud != chain->place.baud)
        notes_add(changes, "%s: baud %d -> %d", servo->label, chain->serial.format.baud,
                  chain->place.baud);
}

static bool set_lock(struct servo_chain *chain, struct chain_servo *servo, bool locked,
                     struct error *error)
{
    struct need lock = {"EEPROM lock", chain->family->lock, locked, 0};
    return !lock.span.size || servo_meet(chain, servo, &lock, error);
}

static bool unlock(struct servo_chain *chain, struct chain_servo *servo, struct error *error)
{
    struct need limp = {"torque", chain->family->torque, 0, 0};
    return servo_meet(chain, servo, &limp, error) && set_lock(chain, servo, false, error);
}

/* The servo changes over at once, so it is locked again at the new baud. */
static bool finish(struct servo_chain *chain, struct chain_servo *servo, struct error *error)
{
    uint32_t code = 0;
    if (chain->serial.format.baud != chain->place.baud) {
        if (!baud_code(chain, &code, error))
            return false;
        servo_tell(chain, servo->id, chain->family->baud, code);
        use_baud(chain, chain->place.baud);
    }
    return set_lock(chain, servo, true, error);
}

static bool store(struct servo_chain *chain, struct chain_servo *servo, struct error *error)
{
    if (!unlock(chain, servo, error))
        return false;
    /* Even a value that reads right: it may never have been stored. */
    struct needs needs = servo_needs(chain, servo);
    for (const struct need *need = needs.list; need < needs.list + needs.count; need++)
        if (need->kind & NEED_STORED && !servo_meet(chain, servo, need, error))
            return false;
    if (!servo_fetch(chain, servo, chain->family->polled))
        return FAIL(error, STATUS_RIG_FAULT, "%s stopped answering.", servo->label);
    if (servo_fights(servo) && chain->family->align && !chain->family->align(chain, servo))
        return FAIL(error, STATUS_RIG_FAULT, "%s cannot be aligned with its pair. Refit its horn.",
                    servo->label);
    return finish(chain, servo, error);
}

static bool is_limp(const struct chain_servo *servo, struct error *error)
{
    return !servo_holds(servo) ||
           FAIL(error, STATUS_RIG_FAULT,
                "%s is holding, and setup would let go. Park and disable the arm, or support it "
                "and switch its supply off and on.",
                servo->label);
}

static bool set_up_servo(struct servo_chain *chain, struct chain_servo *servo, bool apply,
                         struct notes *changes, struct error *error)
{
    if (!servo->state.model_name)
        return FAIL(error, STATUS_RIG_FAULT, "%s is model %d, whose registers we do not know.",
                    servo->label, servo->state.model);
    int before = changes->count;
    list_changes(chain, servo, changes);
    if (changes->count == before)
        return true;
    return is_limp(servo, error) && (!apply || store(chain, servo, error));
}

bool chain_setup(const struct bus_place *place, bool apply, struct notes *changes,
                 struct error *error)
{
    struct servo_chain *chain = chain_connect(place, error);
    if (!chain)
        return false;
    int likely = place->baud;
    bool good = baud_code(chain, &(uint32_t){0}, error);
    for (int i = 0; good && i < chain->count; i++)
        good = locate(chain, &chain->servos[i], &likely, error) &&
               set_up_servo(chain, &chain->servos[i], apply, changes, error);
    chain_close(chain);
    return good;
}

/* Gives how many servos answer, at the first baud at which any does. */
static int find_lone(struct servo_chain *chain, int wanted, struct chain_servo *servo)
{
    int found = 0;
    for (const int *baud = chain->family->bauds; !found && *baud; baud++) {
        if (!use_baud(chain, *baud))
            continue;
        for (int id = 0; id < BROADCAST_ID; id++)
            if ((id <= IDS_TO_SEARCH || id == wanted) &&
                servo_ping(chain, id, id == 1 || id == wanted ? 3 : 1)) {
                servo->id = id;
                found++;
            }
    }
    return found;
}

static bool number_lone(struct servo_chain *chain, int id, bool apply, struct notes *changes,
                        struct error *error)
{
    struct chain_servo servo = {.label = "the servo"};
    int found = find_lone(chain, id, &servo);
    if (found != 1 || !servo_fetch_table(chain, &servo))
        return FAIL(error, STATUS_RIG_FAULT,
                    "%d servos answer on %s. Connect only the one to be numbered, with its supply "
                    "on.",
                    found, chain->place.port);
    if (servo.id != id)
        notes_add(changes, "the servo: id %d -> %d", servo.id, id);
    if (chain->serial.format.baud != chain->place.baud)
        notes_add(changes, "the servo: baud %d -> %d", chain->serial.format.baud,
                  chain->place.baud);
    if (!apply)
        return true;
    if (!unlock(chain, &servo, error))
        return false;
    servo_tell(chain, servo.id, chain->family->id, (uint32_t)id);
    servo.id = id;
    return finish(chain, &servo, error);
}

bool chain_number(const struct bus_place *place, int id, bool apply, struct notes *changes,
                  struct error *error)
{
    struct servo_chain *chain = chain_connect(place, error);
    if (!chain)
        return false;
    bool good = number_lone(chain, id, apply, changes, error);
    chain_close(chain);
    return good;
}
