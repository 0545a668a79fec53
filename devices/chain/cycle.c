/* What passes in each cycle: goals out, readings in. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "devices/chain/registers.h"

/*
 * A reply does not say what it answers. So each failed poll changes how much the next ones ask for,
 * by up to this many bytes, and a late reply shows by its length.
 */
enum { PADDING_MAX = 3 };

/* A reading further from the last than this allows is wrong, whatever its checksum says. */
static const double top_speed = 15;       /* rad/s */
static const double leeway = 10 * DEGREE; /* for when it was sampled */

static const double least_lead = 3 * TICK; /* a slower joint has nothing to gain by coasting */

static int widest(const struct reg_span *spans)
{
    int size = 0;
    for (; spans->size; spans++)
        size = spans->size > size ? spans->size : size;
    return size;
}

double chain_budget(const struct bus_place *place)
{
    const struct family *family = place->driver->family;
    const struct arm_settings *arm = &place->devices->arm;
    int driven = place->rig->robot.joint_count;
    for (int j = 0; j < place->rig->robot.joint_count; j++)
        driven += arm->pair_ids[j] != 0;
    int all = driven + (arm->gripper.id != 0), detail = widest(family->details);
    size_t bytes = line_scatter_bytes(family->dialect, driven, family->move.size) +
                   line_gather_bytes(family->dialect, all, family->polled.size + PADDING_MAX) +
                   (detail ? line_gather_bytes(family->dialect, all, detail) : 0);
    return serial_wire_time((struct serial_format){.baud = place->baud}, bytes);
}

void chain_scatter(struct servo_chain *chain, struct reg_span span, unsigned mask,
                   const uint64_t *values)
{
    struct packet request =
        packet_request(chain->line.dialect, INSTRUCTION_SYNC_WRITE, BROADCAST_ID, span);
    for (int i = 0; i < chain->count; i++)
        if (mask & 1U << i) {
            packet_append(&request, 1, (uint32_t)chain->servos[i].id);
            packet_append(&request, span.size, values[i]);
        }
    if (mask)
        line_send(&chain->line, &request);
}

/* The ramp that passes `angle` in the middle of the coming tick, and goes on at that speed. */
static struct ramp next_ramp(const struct servo_chain *chain, const struct chain_servo *servo,
                             double angle, double speed)
{
    double now = clock_now(), from = ramp_at(&servo->ramp, now);
    double period = 1 / chain->place.rig->rate, coast = chain->place.devices->arm.coast;
    double needed = (angle + speed * period / 2 - servo_angle(servo, from)) / period;
    if (fabs(speed) * coast < least_lead || needed * speed <= 0)
        return (struct ramp){from, servo_ticks(servo, angle), INFINITY, now};
    return (struct ramp){from, servo_ticks(servo, angle + speed * (period / 2 + coast)),
                         fabs(needed) / TICK, now};
}

void chain_write(void *self, const struct joint_state *goals, struct bus_tally *tally)
{
    struct servo_chain *chain = self;
    uint64_t moves[CHAIN_MAX] = {0};
    unsigned mask = 0;
    for (int i = 0; i < chain->count; i++) {
        struct chain_servo *servo = &chain->servos[i];
        struct ramp *ramp = &servo->ramp;
        int j = servo->joint;
        if (j == GRIPPER)
            continue;
        *ramp = servo->first ? servo->first->ramp
                             : next_ramp(chain, servo, goals->angle[j], goals->speed[j]);
        moves[i] = chain->family->move_to(servo, (int)ramp->goal, fabs(ramp->goal - ramp->from),
                                          &ramp->speed);
        mask |= (unsigned)servo->driven << i;
    }
    chain_scatter(chain, chain->family->move, mask, moves);
    tally->gone |= chain->line.gone;
}

/* Each servo may wait for the one before it, so the first that was silent goes to the back. */
static void demote(struct servo_chain *chain, int place)
{
    int index = chain->order[place];
    memmove(&chain->order[place], &chain->order[place + 1],
            (size_t)(chain->count - place - 1) * sizeof index);
    chain->order[chain->count - 1] = index;
}

static bool is_plausible(const struct chain_servo *servo, int before, double time)
{
    int position = servo->state.position;
    return position >= 0 && position < TICKS_PER_TURN &&
           abs(position - before) * TICK < leeway + top_speed * (time - servo->sampled);
}

static bool take_position(struct servo_chain *chain, struct chain_servo *servo,
                          struct reg_span span, const struct packet *reply)
{
    struct chain_servo before = *servo;
    servo_absorb(chain->family, servo, span, reply);
    bool sound = is_plausible(servo, before.state.position, chain->line.quiet_at);
    if (sound)
        servo->sampled = chain->line.quiet_at;
    else
        *servo = before;
    return sound;
}

static bool gather(struct servo_chain *chain, struct reg_span span, bool positions)
{
    uint8_t ids[CHAIN_MAX] = {0};
    for (int i = 0; i < chain->count; i++)
        ids[i] = (uint8_t)chain->servos[chain->order[i]].id;
    struct packet replies[CHAIN_MAX];
    unsigned answered = line_gather(&chain->line, ids, chain->count, span, replies);

    int first_bad = -1;
    for (int i = chain->count - 1; i >= 0; i--) {
        struct chain_servo *servo = &chain->servos[chain->order[i]];
        bool good = answered & 1U << i;
        if (positions) {
            good = good && take_position(chain, servo, span, &replies[i]);
            chain->unsettled |= good && servo->misses > 1; /* it may have restarted meanwhile */
            servo->misses = good ? 0 : servo->misses + 1;
        } else if (good) {
            servo_absorb(chain->family, servo, span, &replies[i]);
        }
        first_bad = good ? first_bad : i;
    }
    if (first_bad >= 0)
        demote(chain, first_bad);
    return first_bad < 0;
}

static bool gather_details(struct servo_chain *chain)
{
    const struct reg_span *details = chain->family->details;
    for (int i = 0; i < chain->count; i++)
        if (chain->servos[i].state.unexplained && !chain->servos[i].misses)
            return gather(chain, chain->family->cause, false);
    if (chain->unsettled) {
        bool good = true;
        for (const struct reg_span *detail = details; detail->size; detail++)
            good &= gather(chain, *detail, false);
        chain->unsettled = false;
        return good;
    }
    if (!details[chain->next_detail].size)
        chain->next_detail = 0;
    return !details->size || gather(chain, details[chain->next_detail++], false);
}

/* Stops driving a servo that went limp, restarted or stays silent. */
static void review(struct servo_chain *chain, struct chain_servo *servo)
{
    if (!servo->driven)
        return;
    const struct servo_state *state = &servo->state;
    bool lost = servo->misses && chain->line.quiet_at - servo->sampled > LONGEST_SILENCE;
    servo->restarted = state->alarms & ALARM_RESTARTED;
    servo->driven = state->torque_on && !servo->restarted && !lost;
    /* Our last goal switched it on as it woke, and it is setting off from wherever it fell. */
    if (servo->restarted && state->torque_on)
        servo_set(chain, servo, chain->family->goal, (uint32_t)state->position);
}

bool chain_poll(struct servo_chain *chain)
{
    struct reg_span polled = chain->family->polled;
    polled.size += chain->failures % (PADDING_MAX + 1);
    bool good = gather(chain, polled, true);
    good &= gather_details(chain);
    chain->failures += !good;
    for (int i = 0; i < chain->count; i++)
        review(chain, &chain->servos[i]);
    return good;
}

static uint16_t alarms_of(const struct chain_servo *servo)
{
    return servo->state.alarms | (servo->restarted ? ALARM_RESTARTED : 0);
}

static struct joint_reading reading_of(const struct chain_servo *servo)
{
    const struct servo_state *state = &servo->state;
    return (struct joint_reading){
        .time = servo->sampled,
        .angle = servo_angle(servo, state->position),
        .held_goal = servo_angle(servo, servo_holds(servo) ? state->goal : state->position),
        .load = state->load,
        .voltage = state->voltage,
        .temperature = state->temperature,
        .alarms = alarms_of(servo),
        .fresh = true,
        .torque_on = state->torque_on};
}

/* A pair reads as its first servo, with the worse health of the two. */
static void report(const struct chain_servo *servo, const struct chain_servo *second,
                   struct joint_reading *joint)
{
    if (servo->misses || (second && second->misses))
        return;
    *joint = reading_of(servo);
    if (!second)
        return;
    joint->alarms |= alarms_of(second);
    joint->torque_on &= second->state.torque_on;
    joint->voltage = fminf(joint->voltage, second->state.voltage);
    joint->temperature = fmaxf(joint->temperature, second->state.temperature);
}

void chain_read(void *self, struct arm_reading *reading, struct bus_tally *tally)
{
    struct servo_chain *chain = self;
    tally->bad_frames += !chain_poll(chain);
    const struct chain_servo *end = chain->servos + chain->count;
    for (const struct chain_servo *servo = chain->servos; servo < end; servo++) {
        int j = servo->joint;
        if (j == GRIPPER) {
            reading->grip = chain_grip(chain);
        } else if (!servo->first) {
            report(servo, servo + 1 < end && servo[1].first ? servo + 1 : NULL,
                   &reading->joints[j]);
            reading->low[j] = servo_angle(servo, servo->state.low);
            reading->high[j] = servo_angle(servo, servo->state.high);
        }
    }
    tally->gone |= chain->line.gone;
}
