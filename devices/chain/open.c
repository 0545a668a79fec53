/* Finding a rig's servos on their wire, and checking that they are what the rig needs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "devices/chain/registers.h"

/* How far a servo's own limits may cut into a joint's range before its zero is in doubt. */
static const double most_shortfall = 20 * DEGREE;
static const double least_room = 45 * DEGREE; /* each way from the ready pose */

static void add_servo(struct servo_chain *chain, const char *name, int id, int joint,
                      const struct chain_servo *first)
{
    struct chain_servo *servo = &chain->servos[chain->count];
    *servo = (struct chain_servo){.id = id, .joint = joint, .first = first};
    snprintf(servo->label, sizeof servo->label, "%s (id %d)", name, id);
    chain->order[chain->count] = chain->count;
    chain->count++;
}

static void list_servos(struct servo_chain *chain)
{
    const struct arm_settings *arm = &chain->place.devices->arm;
    for (int j = 0; j < chain->place.rig->robot.joint_count; j++) {
        const char *name = chain->place.rig->robot.links[j].name;
        add_servo(chain, name, arm->ids[j], j, NULL);
        if (arm->pair_ids[j])
            add_servo(chain, name, arm->pair_ids[j], j, &chain->servos[chain->count - 1]);
    }
    if (arm->gripper.id)
        add_servo(chain, "gripper", arm->gripper.id, GRIPPER, NULL);
}

static bool ids_differ(const struct servo_chain *chain, struct error *error)
{
    for (int i = 0; i < chain->count; i++)
        for (int k = 0; k < i; k++)
            if (chain->servos[i].id == chain->servos[k].id)
                return FAIL(error, STATUS_BAD_INPUT,
                            "%s and %s have the same id. Correct arm.ids, arm.pair_ids or "
                            "gripper.id.",
                            chain->servos[k].label, chain->servos[i].label);
    return true;
}

struct servo_chain *chain_connect(const struct bus_place *place, struct error *error)
{
    const struct family *family = place->driver->family;
    struct servo_chain *chain = allocated(calloc(1, sizeof *chain));
    chain->family = family;
    chain->place = *place;
    chain->line = (struct line){.serial = &chain->serial, .dialect = family->dialect};
    list_servos(chain);
    if (ids_differ(chain, error) && (!family->prepare || family->prepare(chain, error)) &&
        serial_open(&chain->serial, place->port, (struct serial_format){.baud = place->baud},
                    error))
        return chain;
    free(chain);
    return NULL;
}

void chain_close(void *self)
{
    struct servo_chain *chain = self;
    chain_leave(chain);
    serial_close(&chain->serial);
    free(chain);
}

bool chain_call_roll(struct servo_chain *chain, struct error *error)
{
    char silent[CHAIN_MAX * sizeof chain->servos->label] = "";
    int missing = 0;
    bool garbled = false;
    for (struct chain_servo *servo = chain->servos; servo < chain->servos + chain->count; servo++) {
        if (servo_ping(chain, servo->id, missing ? 2 : 5) && servo_fetch_table(chain, servo)) {
            servo->sampled = clock_now();
            continue;
        }
        garbled |= chain->line.garbled;
        size_t used = strlen(silent);
        snprintf(silent + used, sizeof silent - used, "%s%s", missing++ ? ", " : "", servo->label);
    }
    const char *port = chain->place.port;
    if (missing == chain->count)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s is there, but no %s servo answers at %d baud%s. Switch on the servos' own "
                    "supply, as USB does not power them. If it is on, run \"spillrig probe %s\".",
                    port, chain->place.driver->name, chain->place.baud,
                    garbled ? " (something else is talking)" : "", port);
    return !missing ||
           FAIL(error, STATUS_RIG_FAULT,
                "no answer from %s on %s. Check the cable to the first of them, then run "
                "\"spillrig probe %s\".%s",
                silent, port, port,
                strstr(silent, "gripper") == silent ? " An arm without one needs gripper.id: 0."
                                                    : "");
}

static bool is_set_up(const struct servo_chain *chain, const struct chain_servo *servo,
                      struct error *error)
{
    if (!servo->state.model_name)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s is model %d, which the %s driver does not know. Check arm.ids and "
                    "arm.driver.",
                    servo->label, servo->state.model, chain->place.driver->name);
    struct needs needs = servo_needs(chain, servo);
    for (const struct need *need = needs.list; need < needs.list + needs.count; need++)
        if (!(need->kind & (NEED_SESSION | NEED_PARTING)) && !need_is_met(need, servo))
            return FAIL(error, STATUS_RIG_FAULT,
                        "%s has %s %u, and the rig needs %u. Run \"spillrig setup\".", servo->label,
                        need->name, servo_register(servo, need->span.address, need->span.size),
                        need->value);
    return !chain->family->vet || chain->family->vet(chain, servo, error);
}

static bool has_the_range(const struct servo_chain *chain, const struct chain_servo *servo,
                          struct error *error)
{
    if (servo->joint == GRIPPER || servo->first)
        return true;
    const struct rig *rig = chain->place.rig;
    const struct link *link = &rig->robot.links[servo->joint];
    double trim = chain->place.devices->arm.trim[servo->joint], ready = rig->ready[servo->joint];
    double low = servo_angle(servo, servo->state.low) + trim;
    double high = servo_angle(servo, servo->state.high) + trim;
    if (low < link->lower + most_shortfall && high > link->upper - most_shortfall)
        return true;
    /* A joint that was never swept has its zero anywhere, and so its encoder's end too. */
    bool whole_turn = servo->state.high - servo->state.low == TICKS_PER_TURN - 1;
    if (whole_turn && low < ready - least_room && high > ready + least_room)
        return true;
    return FAIL(error, STATUS_RIG_FAULT,
                "%s limits itself to %.0f..%.0f deg, but the rig gives it %.0f..%.0f deg. "
                "Calibrate it from the middle of its travel and over all of it, or correct "
                "arm.trim or the joint's range in the rig file.",
                servo->label, low / DEGREE, high / DEGREE, link->lower / DEGREE,
                link->upper / DEGREE);
}

void *chain_open(const struct bus_place *place, struct error *error)
{
    struct servo_chain *chain = chain_connect(place, error);
    if (!chain)
        return NULL;
    bool good = chain_call_roll(chain, error);
    for (int i = 0; good && i < chain->count; i++)
        good = is_set_up(chain, &chain->servos[i], error) &&
               has_the_range(chain, &chain->servos[i], error);
    chain->grip.position = chain->servos[chain->count - 1].state.position;
    if (good)
        return chain;
    chain_close(chain);
    return NULL;
}
