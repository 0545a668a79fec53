/* The jaws: closing at limited effort, and telling from the servo alone what they hold. */
#include <stdlib.h>

#include "devices/chain/registers.h"
#include "plant/clock.h"

static const double settling_time = 0.2;          /* s */
static const double stillness = 1 * DEGREE;       /* jaws that stay within this have stopped */
static const double thinnest_object = 5 * DEGREE; /* short of closed */

static int jaws_goal(const struct servo_chain *chain, const struct chain_servo *gripper,
                     enum jaws jaws)
{
    const struct gripper_settings *settings = &chain->place.devices->arm.gripper;
    return servo_ticks(gripper, jaws == JAWS_CLOSE ? settings->closed : settings->open);
}

/* The effort is limited first. The goal is given again last, as torque-on may reset it. */
static void command(struct servo_chain *chain, struct chain_servo *gripper)
{
    const struct family *family = chain->family;
    uint32_t goal = (uint32_t)jaws_goal(chain, gripper, chain->grip.pending);
    if (servo_fetch_table(chain, gripper) && chain_prime(chain, gripper, &(struct error){0}) &&
        servo_set(chain, gripper, family->goal, goal) &&
        servo_set(chain, gripper, family->torque, 1))
        servo_set(chain, gripper, family->goal, goal);
    chain->grip = (struct grip_watch){JAWS_LEAVE, gripper->state.position, clock_now()};
}

void chain_jaws(void *self, enum jaws jaws, struct bus_tally *tally)
{
    (void)tally;
    struct servo_chain *chain = self;
    chain->grip.pending = jaws;
}

enum grip chain_grip(struct servo_chain *chain)
{
    struct chain_servo *gripper = &chain->servos[chain->count - 1];
    struct grip_watch *watch = &chain->grip;
    if (watch->pending != JAWS_LEAVE && !gripper->misses)
        command(chain, gripper);

    const struct servo_state *state = &gripper->state;
    if (abs(state->position - watch->position) * TICK > stillness) {
        watch->position = state->position;
        watch->since = clock_now();
    }
    if (watch->pending != JAWS_LEAVE || clock_now() - watch->since < settling_time)
        return GRIP_MOVING;
    int closed = jaws_goal(chain, gripper, JAWS_CLOSE);
    if (!state->torque_on || state->goal != closed)
        return GRIP_OPEN;
    return abs(state->position - closed) * TICK > thinnest_object ? GRIP_HOLDING : GRIP_EMPTY;
}
