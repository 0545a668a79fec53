/* Talking to a chain's servos, and what the mirror of one's registers says. */
#pragma once

#include "devices/chain/chain.h"

/* One sync read, which gives up within milliseconds. Gives the mask of servos that answered. */
unsigned chain_gather(struct servo_chain *chain, struct reg_span span,
                      struct packet replies[CHAIN_MAX]);

/* Writes values[i] to each servo i in the mask, in one frame that none answers. */
void chain_scatter(struct servo_chain *chain, struct reg_span span, unsigned mask,
                   const uint64_t *values);

/* Each attempt waits some tens of milliseconds. */
bool servo_ping(struct servo_chain *chain, int id, int attempts);
bool servo_fetch(struct servo_chain *chain, struct chain_servo *servo, struct reg_span span);
bool servo_fetch_table(struct servo_chain *chain, struct chain_servo *servo);

/* Writes and expects nothing: whether a servo answers a write is itself a setting. */
void servo_tell(struct servo_chain *chain, int id, struct reg_span span, uint32_t value);

/* Writes and reads back. `name` is the register's, for the error. */
bool servo_set(struct servo_chain *chain, struct chain_servo *servo, const char *name,
               struct reg_span span, uint32_t value);

/* Puts a reply's data in the mirror, and has the family interpret it. */
void servo_absorb(const struct family *family, struct chain_servo *servo, struct reg_span span,
                  const struct packet *reply);

static inline uint32_t servo_word(const struct chain_servo *servo, int address, int size)
{
    return word_at(servo->registers + address, (size_t)size);
}

static inline uint32_t servo_has(const struct chain_servo *servo, struct reg_span span)
{
    return servo_word(servo, span.address, span.size);
}

/* NULL if it is not one that we know. */
const char *servo_model_name(const struct family *family, const struct chain_servo *servo);
servo_step servo_is_known;

double servo_angle(const struct chain_servo *servo, double ticks);

/* Within the servo's own limits, beyond which some clamp a goal and some ignore it. */
int servo_ticks(const struct chain_servo *servo, double angle);

/* Whether it holds a goal that a host gave it. After power-on a goal may be 0, or anything. */
bool servo_holds(const struct chain_servo *servo);

/* Whether two servos on one shaft would fight each other. */
bool servo_fights(const struct chain_servo *servo);

/* Such as "overload, voltage"; NULL for none. Free it. */
char *servo_alarm_text(unsigned alarms);
