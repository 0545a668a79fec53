/* One servo at a time, with retries: its registers, their mirror, and its ticks as angles. */
#pragma once

#include "devices/chain/chain.h"

uint32_t servo_register(const struct chain_servo *servo, int address, int size);

/* Puts a reply's data in the mirror, and has the family interpret it. */
void servo_absorb(const struct family *family, struct chain_servo *servo, struct reg_span span,
                  const struct packet *reply);

bool servo_ping(struct servo_chain *chain, int id, int attempts);
bool servo_fetch(struct servo_chain *chain, struct chain_servo *servo, struct reg_span span);
bool servo_fetch_table(struct servo_chain *chain, struct chain_servo *servo);

/* Writes and expects nothing: whether a servo answers a write is itself a setting. */
void servo_tell(struct servo_chain *chain, int id, struct reg_span span, uint32_t value);

/* Writes and reads back. */
bool servo_set(struct servo_chain *chain, struct chain_servo *servo, struct reg_span span,
               uint32_t value);

/* The same, with the reason if it fails. */
bool servo_meet(struct servo_chain *chain, struct chain_servo *servo, const struct need *need,
                struct error *error);

struct needs servo_needs(const struct servo_chain *chain, const struct chain_servo *servo);
void needs_add(struct needs *needs, const char *name, int address, int size, uint32_t value,
               unsigned kind);
bool need_is_met(const struct need *need, const struct chain_servo *servo);

double servo_angle(const struct chain_servo *servo, double ticks);

/* Within the servo's own limits, beyond which some clamp a goal and some ignore it. */
int servo_ticks(const struct chain_servo *servo, double angle);

/* Whether it holds a goal that a host gave it. After power-on a goal may be 0, or anything. */
bool servo_holds(const struct chain_servo *servo);

/* Whether two servos on one shaft would fight each other. */
bool servo_fights(const struct chain_servo *servo);

/* "overload, voltage", in a buffer of ALARM_TEXT_SIZE. */
enum { ALARM_TEXT_SIZE = 96 };
const char *servo_alarm_text(unsigned alarms, char *text);
