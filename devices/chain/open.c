/* Finding a rig's servos on their wire, and checking that they are what the rig needs. */
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "devices/chain/servo.h"

/* How far a servo's own limits may cut into a joint's range before its zero is in doubt. */
static const double most_shortfall = 20 * DEGREE;
static const double least_room = 45 * DEGREE; /* each way from the ready pose */

bool chain_each(struct servo_chain *chain, int count, servo_step *step)
{
    for (int i = 0; i < count; i++)
        if (!step(chain, &chain->servos[i]))
            return false;
    return true;
}

static void add_servo(struct servo_chain *chain, const char *name, int id, int joint,
                      const struct chain_servo *first)
{
    struct chain_servo *servo = &chain->servos[chain->count];
    *servo = (struct chain_servo){.id = id, .joint = joint, .first = first};
    snprintf(servo->label, sizeof servo->label, "%s (id %d)", name, id);
    chain->order[chain->count] = chain->count;
    chain->count++;
}

static bool has_own_id(struct servo_chain *chain, struct chain_servo *servo)
{
    for (const struct chain_servo *other = chain->servos; other < servo; other++)
        if (other->id == servo->id)
            return FAIL(&chain->line.error, STATUS_BAD_INPUT,
                        "%s and %s have the same id. Correct arm.ids, arm.pair_ids or gripper.id.",
                        other->label, servo->label);
    return true;
}

bool chain_connect(void *self)
{
    struct servo_chain *chain = self;
    const struct arm_settings *arm = &chain->line.place.devices->arm;
    const struct robot *robot = &chain->line.place.rig->robot;
    chain->family = chain->line.place.driver->family;
    for (int j = 0; j < robot->joint_count; j++) {
        add_servo(chain, robot->links[j].name, arm->ids[j], j, NULL);
        if (arm->pair_ids[j])
            add_servo(chain, robot->links[j].name, arm->pair_ids[j], j,
                      &chain->servos[chain->count - 1]);
    }
    chain->joint_servos = chain->count;
    if (arm->gripper.id)
        add_servo(chain, "gripper", arm->gripper.id, GRIPPER, NULL);
    return chain_each(chain, chain->count, has_own_id) &&
           (!chain->family->prepare || chain->family->prepare(chain)) && line_connect(chain);
}

bool chain_call_roll(struct servo_chain *chain)
{
    const struct bus_place *place = &chain->line.place;
    AUTO_FREE char *silent = NULL;
    bool any = false, garbled = false;
    for (struct chain_servo *servo = chain->servos; servo < chain->servos + chain->count; servo++) {
        if (servo_ping(chain, servo->id, silent ? 2 : 5) && servo_fetch_table(chain, servo)) {
            servo->sampled = clock_now();
            any = true;
        } else {
            garbled |= chain->line.serial.received.skipped > 0;
            text_append(&silent, "%s%s", silent ? ", " : "", servo->label);
        }
    }
    if (!any)
        return LINE_FAIL(
            chain,
            "%s is there, but no %s servo answers at %d baud%s. Switch on the servos' own supply, "
            "as USB does not power them. If it is on, run \"spillrig probe %s\".",
            place->port, place->driver->name, place->baud,
            garbled ? " (something else is talking)" : "", place->port);
    if (!silent)
        return true;
    return LINE_FAIL(
        chain,
        "no answer from %s on %s. Check the cable to the first of them, then run \"spillrig probe "
        "%s\".%s",
        silent, place->port, place->port,
        strstr(silent, "gripper") == silent ? " An arm without one needs gripper.id: 0." : "");
}

static bool is_set_up(struct servo_chain *chain, struct chain_servo *servo)
{
    struct needs needs = chain->family->needs(&chain->line.place.devices->arm, servo);
    for (const struct need *need = needs.list; need->name; need++)
        if (need->kind == NEED_STORED && servo_has(servo, need->span) != need->value)
            return LINE_FAIL(chain, "%s has %s %u, and the rig needs %u. Run \"spillrig setup\".",
                             servo->label, need->name, servo_has(servo, need->span), need->value);
    return !chain->family->vet || chain->family->vet(chain, servo);
}

static bool has_the_range(struct servo_chain *chain, struct chain_servo *servo)
{
    const struct bus_place *place = &chain->line.place;
    const struct link *link = &place->rig->robot.links[servo->joint];
    double trim = place->devices->arm.trim[servo->joint], ready = place->rig->ready[servo->joint];
    double low = servo_angle(servo, servo->low) + trim,
           high = servo_angle(servo, servo->high) + trim;
    if (servo->first || (low < link->lower + most_shortfall && high > link->upper - most_shortfall))
        return true;
    /* A joint that was never swept has its zero anywhere, and so its encoder's end too. */
    bool whole_turn = servo->high - servo->low == TICKS_PER_TURN - 1;
    if (whole_turn && low < ready - least_room && high > ready + least_room)
        return true;
    return LINE_FAIL(chain,
                     "%s limits itself to %.0f..%.0f deg, but the rig gives it %.0f..%.0f deg. "
                     "Calibrate it from the middle of its travel and over all of it, or correct "
                     "arm.trim or the joint's range in the rig file.",
                     servo->label, low / DEGREE, high / DEGREE, link->lower / DEGREE,
                     link->upper / DEGREE);
}

bool chain_start(void *self)
{
    struct servo_chain *chain = self;
    if (!chain_call_roll(chain))
        return false;
    chain->grip.position = chain->servos[chain->count - 1].position;
    return chain_each(chain, chain->count, servo_is_known) &&
           chain_each(chain, chain->count, is_set_up) &&
           chain_each(chain, chain->joint_servos, has_the_range);
}
