/* The jaws: closing at limited effort, and telling from the servo alone what they hold. */
#include <stdlib.h>

#include "base/clock.h"
#include "devices/chain/servo.h"

static const double settling_time = 0.2;          /* s */
static const double stillness = 1 * DEGREE;       /* jaws that stay within this have stopped */
static const double thinnest_object = 5 * DEGREE; /* short of closed */

static int jaws_goal(const struct servo_chain *chain, const struct chain_servo *gripper,
                     enum jaws jaws)
{
    const struct gripper_settings *settings = &chain->line.place.devices->arm.gripper;
    return servo_ticks(gripper, jaws == JAWS_CLOSE ? settings->closed : settings->open);
}

/*
 * It closes only once its effort is limited, but opens regardless. The goal is given again last, as
 * torque-on may reset it.
 */
static bool command(struct servo_chain *chain, struct chain_servo *gripper, enum jaws jaws)
{
    const struct family *family = chain->family;
    uint32_t goal = (uint32_t)jaws_goal(chain, gripper, jaws);
    bool limited = servo_fetch_table(chain, gripper) && chain_prime(chain, gripper);
    return (limited || jaws == JAWS_OPEN) &&
           servo_set(chain, gripper, "goal", family->goal, goal) &&
           servo_set(chain, gripper, "torque", family->torque, 1) &&
           servo_set(chain, gripper, "goal", family->goal, goal);
}

void chain_jaws(void *self, enum jaws jaws)
{
    struct servo_chain *chain = self;
    chain->grip.pending = jaws;
    chain->grip.asked = clock_now();
}

static enum grip judge(struct servo_chain *chain, const struct chain_servo *gripper)
{
    struct grip_watch *watch = &chain->grip;
    if (abs(gripper->position - watch->position) * TICK > stillness) {
        watch->position = gripper->position;
        watch->since = gripper->sampled;
    }
    /* Jaws that shut down or restart let go unasked. */
    if (watch->held && !gripper->torque_on)
        return GRIP_EMPTY;
    if (gripper->sampled - watch->since < settling_time)
        return GRIP_MOVING;
    int closed = jaws_goal(chain, gripper, JAWS_CLOSE);
    if (!gripper->torque_on || gripper->goal != closed)
        return GRIP_OPEN;
    return abs(gripper->position - closed) * TICK > thinnest_object ? GRIP_HOLDING : GRIP_EMPTY;
}

enum grip chain_grip(struct servo_chain *chain)
{
    struct chain_servo *gripper = &chain->servos[chain->count - 1];
    struct grip_watch *watch = &chain->grip;
    /* A command is tried until it is taken, but lapses: jaws must not move long after it. */
    if (watch->pending != JAWS_LEAVE && clock_now() - watch->asked > LONGEST_SILENCE)
        watch->pending = JAWS_LEAVE;
    if (watch->pending != JAWS_LEAVE && !gripper->misses && command(chain, gripper, watch->pending))
        *watch = (struct grip_watch){.position = gripper->position, .since = clock_now()};
    if (!gripper->misses)
        watch->grip = judge(chain, gripper);
    watch->held |= watch->grip == GRIP_HOLDING;
    return watch->pending != JAWS_LEAVE ? GRIP_MOVING : watch->grip;
}
