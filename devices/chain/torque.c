/* Torque on without a jump, and off again. */
#include <stdlib.h>

#include "base/text.h"
#include "devices/chain/servo.h"

/* A folded arm rests on the stops that its limits were taken from, give or take its play. */
static const double resting_play = 1 * DEGREE;

static bool is_fit(struct servo_chain *chain, struct chain_servo *servo)
{
    AUTO_FREE char *faults = servo_alarm_text(servo->alarms & ~(ALARM_WATCHDOG | ALARM_RESTARTED));
    if (faults)
        return LINE_FAIL(chain,
                         "%s reports a fault (%s) at %.1f V and %.0f C. Support the arm, switch "
                         "its supply off, remove the cause and switch it on again.",
                         servo->label, faults, servo->voltage, servo->temperature);
    double beyond = greater(servo->low - servo->position, servo->position - servo->high) * TICK;
    if (beyond > resting_play && !servo_holds(servo))
        return LINE_FAIL(chain,
                         "%s rests %.1f deg outside its own limits, and would jump to them. Move "
                         "it inside by hand.",
                         servo->label, beyond / DEGREE);
    return !servo_fights(servo) ||
           LINE_FAIL(chain,
                     "%s and %s share a shaft but read %.1f deg apart, so they would fight. Run "
                     "\"spillrig setup\" to align them.",
                     servo->first->label, servo->label,
                     abs(servo->position - servo->first->position) * TICK / DEGREE);
}

/* A servo that holds keeps its goal: the arm hangs below that, and would drop again. */
static bool seed_goal(struct servo_chain *chain, struct chain_servo *servo)
{
    const struct chain_servo *first = servo->first ? servo->first : servo;
    int here = (int)clamp(first->position, greater(first->low, 1), first->high);
    int goal = servo_holds(first) ? first->goal : servo_holds(servo) ? servo->goal : here;
    return servo_set(chain, servo, "goal", chain->family->goal, (uint32_t)goal);
}

bool chain_prime(struct servo_chain *chain, struct chain_servo *servo)
{
    bool bears_load = servo->joint != GRIPPER && servo_holds(servo);
    /*
     * A joint that has torque and a stale goal would dash there as soon as it was given speed. A
     * tripped watchdog refuses the new goal, but also keeps the servo still.
     */
    if (servo->joint != GRIPPER && servo->torque_on && !bears_load)
        seed_goal(chain, servo);
    struct needs needs = chain->family->needs(&chain->line.place.devices->arm, servo);
    servo->primed = true;
    for (const struct need *need = needs.list; need->name; need++) {
        uint32_t has = servo_has(servo, need->span);
        if (!(need->kind & NEED_SESSION) || (has == need->value && !(need->kind & NEED_ALWAYS)))
            continue;
        if (need->kind & NEED_LIMP && bears_load)
            return LINE_FAIL(chain,
                             "%s is holding with %s %u; the rig's %u would move it. Support the "
                             "arm, and switch its supply off and on.",
                             servo->label, need->name, has, need->value);
        if (!servo_set(chain, servo, need->name, need->span, need->value) &&
            !(need->kind & NEED_TRY))
            return false;
    }
    return !chain->family->vet_ram || chain->family->vet_ram(chain, servo);
}

static bool switch_on(struct servo_chain *chain, struct chain_servo *servo)
{
    return servo_holds(servo) ||
           (seed_goal(chain, servo) && servo_set(chain, servo, "torque", chain->family->torque, 1));
}

static bool stays_on(struct servo_chain *chain, struct chain_servo *servo)
{
    servo->ramp = (struct ramp){.from = servo->goal};
    return servo->torque_on ||
           LINE_FAIL(chain, "%s lost its torque as soon as it was switched on. Check the supply.",
                     servo->label);
}

static void set_driven(struct servo_chain *chain, bool driven)
{
    for (int i = 0; i < chain->joint_servos; i++) {
        chain->servos[i].driven = driven;
        chain->servos[i].restarted = false;
    }
}

bool chain_engage(void *self)
{
    struct servo_chain *chain = self;
    const int joints = chain->joint_servos;
    set_driven(chain, false);
    if (!chain_call_roll(chain) || !chain_each(chain, joints, is_fit) ||
        !chain_each(chain, joints, chain_prime))
        return false;
    /* The gripper too, so that none of its EEPROM's addresses is left to be written in the loop. */
    if (chain->count > joints && !chain->servos[joints].torque_on)
        chain_prime(chain, &chain->servos[joints]);
    bool engaged = chain_refresh(chain) && chain_each(chain, joints, switch_on) &&
                   chain_refresh(chain) && chain_each(chain, joints, stays_on);
    set_driven(chain, engaged);
    return engaged;
}

/* An armed watchdog would trip under the next program to drive the arm. */
static void disarm(struct servo_chain *chain)
{
    unsigned mask = 0;
    for (int i = 0; i < chain->count; i++)
        mask |= (unsigned)chain->servos[i].driven << i;
    chain_scatter(chain, chain->family->watchdog, mask, (uint64_t[CHAIN_MAX]){0});
}

/*
 * Leaves the servos as the next program, such as LeRobot, expects to find them. But jaws that hold
 * something keep their limits: at full effort they would overload and let go.
 */
void chain_leave(void *self)
{
    struct servo_chain *chain = self;
    disarm(chain);
    int count = chain->grip.grip == GRIP_OPEN ? chain->count : chain->joint_servos;
    for (struct chain_servo *servo = chain->servos; servo < chain->servos + count; servo++) {
        if (!servo->primed || servo->misses)
            continue;
        struct needs needs = chain->family->needs(&chain->line.place.devices->arm, servo);
        for (const struct need *need = needs.list; need->name; need++)
            if (need->kind & NEED_PARTING)
                servo_tell(chain, servo->id, need->span, need->value);
    }
}

void chain_release(void *self)
{
    struct servo_chain *chain = self;
    unsigned joints = (1U << chain->joint_servos) - 1;
    disarm(chain);
    set_driven(chain, false);
    chain_scatter(chain, chain->family->torque, joints, (uint64_t[CHAIN_MAX]){0});
    chain->unsettled = true;
}
