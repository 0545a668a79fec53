/* One device on a Modbus link, and carrying out its map's reads, writes and steps. */
#pragma once

#include "devices/modbus/link.h"

struct node {
    struct modbus_link *link;
    char label[2 * NAME_SIZE]; /* such as "elbow (unit 3)", for messages */
    struct map_values values;  /* for its writes; they hold its address */
    /* Drives only: makes the target the present position. */
    enum reply (*hold)(struct node *node);
};

/* The unit of a joint, or for -1 of the IMU. */
struct node node_at(struct modbus_link *link, const struct bus_place *place, int joint);

/* One exchange each. */
enum reply node_write(struct node *node, const struct map_write *write);
enum reply node_read(struct node *node, const struct map_field *field, double *value);
enum reply node_test(struct node *node, const struct map_test *test, bool *holds);

enum { NODE_TRIES = 3 }; /* outside the loop, a lost exchange is repeated */

/* Words the failure of an exchange with this register. Gives false. */
bool node_fail(const struct node *node, enum reply reply, int address, struct error *error);

/* Each step on every unit before the next step, so that their waits overlap. */
bool nodes_run(struct node *const *nodes, int count, const struct map_steps *steps,
               struct error *error);
bool node_run(struct node *node, const struct map_steps *steps, struct error *error);
