/* One device on a Modbus link, and carrying out its map's reads, writes and steps. */
#pragma once

#include "devices/modbus/link.h"

struct unit {
    struct modbus_link *link;
    char label[2 * NAME_SIZE]; /* such as "elbow (unit 3)", for messages */
    struct map_values values;  /* for its writes; they hold its address */
    /* Drives only: makes the target the present position. */
    enum reply (*hold)(struct unit *unit);
};

/* The unit of a joint, or for -1 of the IMU. */
struct unit unit_at(struct modbus_link *link, const struct bus_place *place, int joint);

/* One exchange each. */
enum reply unit_write(struct unit *unit, const struct map_write *write);
enum reply unit_read(struct unit *unit, const struct map_field *field, double *value);
enum reply unit_test(struct unit *unit, const struct map_test *test, bool *holds);

enum { UNIT_TRIES = 3 }; /* outside the loop, a lost exchange is repeated */

/* Words the failure of an exchange with this register. Gives false. */
bool unit_fail(const struct unit *unit, enum reply reply, int address, struct error *error);

/* Each step on every unit before the next step, so that their waits overlap. */
bool units_run(struct unit *const *units, int count, const struct map_steps *steps,
               struct error *error);
bool unit_run(struct unit *unit, const struct map_steps *steps, struct error *error);
