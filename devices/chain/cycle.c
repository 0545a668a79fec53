/* What passes in each cycle: goals out, readings in. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "devices/chain/servo.h"

/*
 * A reply does not say what it answers. So each failed poll changes how much the next ones ask for,
 * by up to this many bytes, and a late reply shows by its length.
 */
enum { PADDING_MAX = 3 };

enum { REFRESH_ATTEMPTS = 10 }; /* about 0.1 s of silence */

/* A reading further from the last than this allows is wrong, whatever its checksum says. */
static const double top_speed = 15;       /* rad/s */
static const double leeway = 10 * DEGREE; /* for when it was sampled */

static const double least_lead = 3 * TICK; /* a slower joint has nothing to gain by coasting */

double chain_budget(const struct bus_place *place)
{
    const struct family *family = place->driver->family;
    const struct dialect *dialect = family->dialect;
    size_t driven = 0, detail = 0;
    for (int j = 0; j < place->rig->robot.joint_count; j++)
        driven += place->devices->arm.pair_ids[j] ? 2 : 1;
    for (const struct reg_span *span = family->details; span->size; span++)
        detail = span->size > detail ? span->size : detail;
    size_t all = driven + (place->devices->arm.gripper.id != 0);
    size_t request = dialect->request_overhead + 2 * dialect->word;
    size_t empty_read = request + all * (1 + dialect->reply_overhead);
    size_t bytes = request + driven * (1 + family->move.size);
    bytes += empty_read + all * (family->polled.size + PADDING_MAX);
    bytes += detail ? empty_read + all * detail : 0;
    return serial_wire_time((struct serial_format){.baud = place->baud}, bytes);
}

/* The ramp that passes `angle` in the middle of the coming tick, and goes on at that speed. */
static struct ramp next_ramp(const struct bus_place *place, const struct chain_servo *servo,
                             double angle, double speed)
{
    double now = clock_now(), from = ramp_at(&servo->ramp, now);
    double period = 1 / place->rig->rate, coast = place->devices->arm.coast;
    double needed = (angle + speed * period / 2 - servo_angle(servo, from)) / period;
    if (fabs(speed) * coast < least_lead || needed * speed <= 0)
        return (struct ramp){from, servo_ticks(servo, angle), INFINITY, now};
    return (struct ramp){from, servo_ticks(servo, angle + speed * (period / 2 + coast)),
                         fabs(needed) / TICK, now};
}

void chain_write(void *self, const struct joint_state *goals)
{
    struct servo_chain *chain = self;
    uint64_t moves[CHAIN_MAX] = {0};
    unsigned mask = 0;
    for (int i = 0; i < chain->joint_servos; i++) {
        struct chain_servo *servo = &chain->servos[i];
        double angle = goals->angle[servo->joint], speed = goals->speed[servo->joint];
        servo->ramp =
            servo->first ? servo->first->ramp : next_ramp(&chain->line.place, servo, angle, speed);
        moves[i] = chain->family->move_to(servo);
        mask |= (unsigned)servo->driven << i;
    }
    chain_scatter(chain, chain->family->move, mask, moves);
}

/* Leaves the servo as it was if the position is implausible. */
static bool take_position(struct servo_chain *chain, struct chain_servo *servo,
                          struct reg_span span, const struct packet *reply)
{
    struct chain_servo read = *servo;
    servo_absorb(chain->family, &read, span, reply);
    read.sampled = chain->quiet_at;
    double reach = leeway + top_speed * (read.sampled - servo->sampled);
    if (read.position < 0 || read.position >= TICKS_PER_TURN ||
        abs(read.position - servo->position) * TICK >= reach)
        return false;
    *servo = read;
    chain->unsettled |= servo->misses > 1; /* it may have restarted meanwhile */
    return true;
}

static bool gather(struct servo_chain *chain, struct reg_span span, bool positions)
{
    struct packet replies[CHAIN_MAX];
    unsigned answered = chain_gather(chain, span, replies);
    int *first_bad = NULL, *last = &chain->order[chain->count - 1];
    for (int *i = chain->order; i <= last; i++) {
        struct chain_servo *servo = &chain->servos[*i];
        bool good = answered & 1U << *i;
        if (positions) {
            good = good && take_position(chain, servo, span, &replies[*i]);
            servo->misses = good ? 0 : servo->misses + 1;
        } else if (good) {
            servo_absorb(chain->family, servo, span, &replies[*i]);
        }
        first_bad = first_bad || good ? first_bad : i;
    }
    if (!first_bad)
        return true;
    /* Each servo may wait for the one before it, so the first that was silent goes to the back. */
    int demoted = *first_bad;
    memmove(first_bad, first_bad + 1, (size_t)(last - first_bad) * sizeof *last);
    *last = demoted;
    return false;
}

static bool gather_details(struct servo_chain *chain)
{
    const struct reg_span *details = chain->family->details;
    for (int i = 0; i < chain->count; i++)
        if (chain->servos[i].unexplained && !chain->servos[i].misses)
            return gather(chain, chain->family->cause, false);
    if (!details[chain->next_detail].size)
        chain->next_detail = 0;
    if (!chain->unsettled)
        return !details->size || gather(chain, details[chain->next_detail++], false);
    bool good = true;
    for (; details->size; details++)
        good &= gather(chain, *details, false);
    chain->unsettled = false;
    return good;
}

/* Stops driving a servo that went limp, restarted or stays silent. */
static void review(struct servo_chain *chain, struct chain_servo *servo)
{
    bool lost = servo->misses && chain->quiet_at - servo->sampled > LONGEST_SILENCE;
    servo->restarted = servo->alarms & ALARM_RESTARTED;
    servo->driven = servo->torque_on && !servo->restarted && !lost;
    /* Our last goal switched it on as it woke, and it is setting off from wherever it fell. */
    if (servo->restarted && servo->torque_on)
        servo_set(chain, servo, "goal", chain->family->goal, (uint32_t)servo->position);
}

/* Reads every position, and the details that are due. False if a reply was missing. */
static bool poll_servos(struct servo_chain *chain)
{
    struct reg_span polled = chain->family->polled;
    polled.size += chain->failures % (PADDING_MAX + 1);
    bool good = gather(chain, polled, true);
    good &= gather_details(chain);
    chain->failures += !good;
    for (int i = 0; i < chain->count; i++)
        if (chain->servos[i].driven)
            review(chain, &chain->servos[i]);
    return good;
}

bool chain_refresh(struct servo_chain *chain)
{
    for (int attempt = 0; attempt < REFRESH_ATTEMPTS; attempt++) {
        chain->unsettled = true;
        if (poll_servos(chain) && !chain->unsettled)
            return true;
    }
    return LINE_FAIL(chain, "%s stopped answering usably on %s. Check its cable and supply.",
                     chain->servos[chain->order[chain->count - 1]].label, chain->line.place.port);
}

/* A pair reads as its first servo, with the worse health of the two. A lone one is its own pair. */
static struct joint_reading reading_of(const struct chain_servo *a, const struct chain_servo *b)
{
    return (struct joint_reading){
        .time = a->sampled,
        .angle = servo_angle(a, a->position),
        .held_goal = servo_angle(a, servo_holds(a) ? a->goal : a->position),
        .load = a->load,
        .voltage = fminf(a->voltage, b->voltage),
        .temperature = fmaxf(a->temperature, b->temperature),
        .alarms = a->alarms | b->alarms | (a->restarted || b->restarted ? ALARM_RESTARTED : 0),
        .fresh = true,
        .torque_on = a->torque_on && b->torque_on};
}

void chain_read(void *self, struct arm_reading *reading)
{
    struct servo_chain *chain = self;
    chain->line.bad_frames += !poll_servos(chain);
    const struct chain_servo *servo = chain->servos;
    for (int j = 0; j < chain->line.place.rig->robot.joint_count; j++) {
        const struct chain_servo *second =
            servo + (chain->line.place.devices->arm.pair_ids[j] != 0);
        if (!servo->misses && !second->misses)
            reading->joints[j] = reading_of(servo, second);
        reading->low[j] = servo_angle(servo, servo->low);
        reading->high[j] = servo_angle(servo, servo->high);
        servo = second + 1;
    }
    if (chain->count > chain->joint_servos)
        reading->grip = chain_grip(chain);
}
