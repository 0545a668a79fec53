/* Torque on without a jump, and off again. */
#include "base/clock.h"
#include "devices/chain/registers.h"

enum { ATTEMPTS = 6 };

/* A folded arm rests on the stops that its limits were taken from, give or take its play. */
static const double resting_play = 1 * DEGREE;

static bool is_joint(const struct chain_servo *servo)
{
    return servo->joint != GRIPPER;
}

/* Everything that changes, from every joint. */
static bool refresh(struct servo_chain *chain, struct error *error)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        chain->unsettled = true;
        if (chain_poll(chain) && !chain->unsettled)
            return true;
    }
    return FAIL(error, STATUS_RIG_FAULT,
                "%s gives no usable answer on %s. Check its cable and the servos' supply.",
                chain->servos[chain->order[chain->count - 1]].label, chain->place.port);
}

static bool is_fit(const struct chain_servo *servo, struct error *error)
{
    const struct servo_state *state = &servo->state;
    unsigned faults = state->alarms & ~(ALARM_WATCHDOG | ALARM_RESTARTED);
    char text[ALARM_TEXT_SIZE];
    if (faults)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s reports a fault (%s) at %.1f V and %.0f C. Support the arm, switch its "
                    "supply off, remove the cause and switch it on again.",
                    servo->label, servo_alarm_text(faults, text), state->voltage,
                    state->temperature);
    double beyond = greater(state->low - state->position, state->position - state->high) * TICK;
    if (beyond > resting_play && !servo_holds(servo))
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s rests %.1f deg outside its own limits, and would jump to them. Move it "
                    "inside by hand.",
                    servo->label, beyond / DEGREE);
    if (servo_fights(servo))
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s and %s share a shaft but read %.1f deg apart, so they would fight. Run "
                    "\"spillrig setup\" to align them.",
                    servo->first->label, servo->label,
                    fabs(servo_angle(servo, state->position) -
                         servo_angle(servo, servo->first->state.position)) /
                        DEGREE);
    return true;
}

static bool prime(struct servo_chain *chain, struct chain_servo *servo, bool bears_load,
                  struct error *error)
{
    struct needs needs = servo_needs(chain, servo);
    servo->primed = true;
    for (const struct need *need = needs.list; need < needs.list + needs.count; need++) {
        bool met = need_is_met(need, servo);
        if (!(need->kind & NEED_SESSION) || (met && !(need->kind & NEED_ALWAYS)))
            continue;
        if (need->kind & NEED_LIMP && bears_load)
            return FAIL(error, STATUS_RIG_FAULT,
                        "%s is holding with %s %u; the rig's %u would move it. Support the arm, "
                        "and switch its supply off and on.",
                        servo->label, need->name,
                        servo_register(servo, need->span.address, need->span.size), need->value);
        if (!servo_meet(chain, servo, need, error))
            return false;
    }
    return !chain->family->vet_ram || chain->family->vet_ram(chain, servo, error);
}

bool chain_prime_gripper(struct servo_chain *chain, struct chain_servo *gripper)
{
    return prime(chain, gripper, false, &(struct error){0});
}

/* A servo that holds keeps its goal: the arm hangs below that, and would drop again. */
static int goal_for(const struct chain_servo *servo)
{
    const struct chain_servo *first = servo->first ? servo->first : servo;
    if (servo_holds(first))
        return first->state.goal;
    if (servo_holds(servo))
        return servo->state.goal;
    return (int)clamp(first->state.position, greater(first->state.low, 1), first->state.high);
}

static bool seed_goal(struct servo_chain *chain, struct chain_servo *servo, struct error *error)
{
    struct need goal = {"goal", chain->family->goal, (uint32_t)goal_for(servo), 0};
    return servo_meet(chain, servo, &goal, error);
}

/* One that has torque and a stale goal would dash there as soon as it was given speed. */
static bool prime_safely(struct servo_chain *chain, struct chain_servo *servo, struct error *error)
{
    bool astray = servo->state.torque_on && !servo_holds(servo);
    if (astray) /* a tripped watchdog refuses it, but also keeps the servo still */
        seed_goal(chain, servo, error);
    return prime(chain, servo, !astray && servo_holds(servo), error);
}

static bool prepare(struct servo_chain *chain, struct error *error)
{
    struct chain_servo *servos = chain->servos;
    for (int i = 0; i < chain->count; i++) {
        servos[i].driven = servos[i].restarted = false;
        if (!servo_fetch_table(chain, &servos[i]))
            return FAIL(error, STATUS_RIG_FAULT, "%s does not answer on %s. Check its cable.",
                        servos[i].label, chain->place.port);
        servos[i].sampled = clock_now();
    }
    for (int i = 0; i < chain->count; i++)
        if (is_joint(&servos[i]) && !is_fit(&servos[i], error))
            return false;
    for (int i = 0; i < chain->count; i++)
        if (is_joint(&servos[i]) && !prime_safely(chain, &servos[i], error))
            return false;
    /* Now, so that none of its EEPROM's addresses is left to be written in the loop. */
    struct chain_servo *last = &servos[chain->count - 1];
    if (!is_joint(last) && !last->state.torque_on)
        chain_prime_gripper(chain, last);
    return true;
}

static bool switch_on(struct servo_chain *chain, struct chain_servo *servo, struct error *error)
{
    struct need torque = {"torque", chain->family->torque, 1, 0};
    return servo_holds(servo) ||
           (seed_goal(chain, servo, error) && servo_meet(chain, servo, &torque, error));
}

bool chain_engage(void *self, struct error *error)
{
    struct servo_chain *chain = self;
    struct chain_servo *servos = chain->servos;
    if (!prepare(chain, error) || !refresh(chain, error))
        return false;
    for (int i = 0; i < chain->count; i++)
        if (is_joint(&servos[i]) && !switch_on(chain, &servos[i], error))
            return false;
    if (!refresh(chain, error))
        return false;
    for (int i = 0; i < chain->count; i++)
        if (is_joint(&servos[i]) && !servos[i].state.torque_on)
            return FAIL(error, STATUS_RIG_FAULT,
                        "%s lost its torque as soon as it was switched on. Check the supply.",
                        servos[i].label);
    for (int i = 0; i < chain->count; i++) {
        servos[i].driven = is_joint(&servos[i]);
        servos[i].ramp = (struct ramp){.from = servos[i].state.goal};
    }
    return true;
}

/* An armed watchdog would trip under the next program to drive the arm. */
static void disarm(struct servo_chain *chain)
{
    unsigned mask = 0;
    for (int i = 0; i < chain->count; i++)
        mask |= (unsigned)chain->servos[i].driven << i;
    if (chain->family->watchdog.size)
        chain_scatter(chain, chain->family->watchdog, mask, (uint64_t[CHAIN_MAX]){0});
}

/* Jaws that hold something keep their limits: at full effort they would overload and let go. */
void chain_leave(struct servo_chain *chain)
{
    disarm(chain);
    for (struct chain_servo *servo = chain->servos; servo < chain->servos + chain->count; servo++) {
        if (!servo->primed || servo->misses || (!is_joint(servo) && chain->grip.grip != GRIP_OPEN))
            continue;
        struct needs needs = servo_needs(chain, servo);
        for (const struct need *need = needs.list; need < needs.list + needs.count; need++)
            if (need->kind & NEED_PARTING)
                servo_tell(chain, servo->id, need->span, need->value);
    }
}

void chain_release(void *self, struct bus_tally *tally)
{
    struct servo_chain *chain = self;
    unsigned mask = 0;
    disarm(chain);
    for (int i = 0; i < chain->count; i++) {
        chain->servos[i].driven = chain->servos[i].restarted = false;
        mask |= (unsigned)is_joint(&chain->servos[i]) << i;
    }
    chain_scatter(chain, chain->family->torque, mask, (uint64_t[CHAIN_MAX]){0});
    chain->unsettled = true;
    tally->gone |= chain->line.gone;
}
