#include "devices/modbus/node.h"

#include <errno.h>
#include <stdio.h>

#include "base/clock.h"

struct node node_at(struct modbus_link *link, const struct bus_place *place, int joint)
{
    const struct device_settings *devices = place->devices;
    struct node node = {.link = link};
    node.values.unit = joint < 0 ? devices->imu.id : devices->arm.ids[joint];
    node.values.watchdog = (uint32_t)lround(1e3 * devices->arm.watchdog);
    snprintf(node.label, sizeof node.label, "%s (unit %d)",
             joint < 0 ? "The IMU" : place->rig->robot.links[joint].name, node.values.unit);
    return node;
}

enum reply node_write(struct node *node, const struct map_write *write)
{
    uint16_t words[MAP_WORDS_MAX] = {0};
    map_fill(&write->words, &node->values, words);
    if (write->words.count == 1 && !write->multiple)
        return link_write_one(node->link, node->values.unit, write->address, words[0]);
    return link_write_many(node->link, node->values.unit, write->address, words,
                           write->words.count);
}

enum reply node_read(struct node *node, const struct map_field *field, double *value)
{
    uint16_t words[MAP_READ_MAX];
    enum reply reply = link_read(node->link, node->values.unit, map_request_for(field, 1), words);
    if (reply == REPLY_GOOD)
        *value = map_value(field, words, 0);
    return reply;
}

enum reply node_test(struct node *node, const struct map_test *test, bool *holds)
{
    uint16_t words[MAP_READ_MAX];
    struct map_request request = map_request_for(&test->field, 1);
    enum reply reply = link_read(node->link, node->values.unit, request, words);
    if (reply == REPLY_GOOD)
        *holds = map_test_holds(test, words);
    return reply;
}

bool node_fail(const struct node *node, enum reply reply, int address, struct error *error)
{
    const struct modbus_link *link = node->link;
    if (reply == REPLY_GONE)
        return FAIL(error, STATUS_RIG_FAULT, "%s is gone: %s. Check its cable.", link->port,
                    modbus_strerror(link->cause));
    if (reply == REPLY_REFUSED)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s on %s refuses the request for register 0x%04X (%s). Check that the map is "
                    "this device's, and that \"spillrig setup\" has been run.",
                    node->label, link->port, address,
                    link->cause == EMBBADDATA ? "its echo differs" : modbus_strerror(link->cause));
    return FAIL(error, STATUS_RIG_FAULT,
                "%s on %s %s. Check its power, its address and its wiring. If it is new, run "
                "\"spillrig setup\".",
                node->label, link->port,
                link->cause == ETIMEDOUT ? "does not answer" : "answers, but not in valid frames");
}

static bool run_write(struct node *node, const struct map_write *write, struct error *error)
{
    enum reply reply = REPLY_LOST;
    for (int i = 0; i < NODE_TRIES && reply == REPLY_LOST; i++)
        reply = node_write(node, write);
    return reply == REPLY_GOOD || node_fail(node, reply, write->address, error);
}

static bool run_hold(struct node *node, enum map_hold hold, struct error *error)
{
    enum reply reply = REPLY_LOST;
    for (int i = 0; i < NODE_TRIES && reply == REPLY_LOST; i++)
        reply = node->hold(node);
    if (reply == REPLY_REFUSED)
        return hold == MAP_HOLD_OPTIONAL ||
               FAIL(error, STATUS_RIG_FAULT,
                    "%s on %s refuses a target. Check that it is set to take them over the bus.",
                    node->label, node->link->port);
    return reply == REPLY_GOOD || node_fail(node, reply, 0, error);
}

static bool run_expect(struct node *node, const struct map_step *step, struct error *error)
{
    double deadline = clock_now() + step->time;
    int address = map_request_for(&step->test.field, 1).address, lost = 0;
    bool holds = false, last;
    enum reply reply;
    do {
        last = clock_now() >= deadline;
        reply = node_test(node, &step->test, &holds);
        lost += last && reply == REPLY_LOST;
    } while (reply == REPLY_LOST ? lost < NODE_TRIES : reply == REPLY_GOOD && !holds && !last);
    if (reply != REPLY_GOOD)
        return node_fail(node, reply, address, error);
    return holds ||
           FAIL(error, STATUS_RIG_FAULT, "%s on %s fails its map's check of register 0x%04X: %s.",
                node->label, node->link->port, address,
                step->test.what[0] ? step->test.what : "it holds another value");
}

static bool run_step(struct node *node, const struct map_step *step, struct error *error)
{
    if (step->kind == MAP_WRITE)
        return run_write(node, &step->write, error);
    if (step->kind == MAP_HOLD)
        return run_hold(node, step->hold, error);
    return run_expect(node, step, error);
}

bool nodes_run(struct node *const *nodes, int count, const struct map_steps *steps,
               struct error *error)
{
    for (const struct map_step *step = steps->items; step < steps->items + steps->count; step++) {
        if (step->kind == MAP_WAIT)
            clock_sleep_until(clock_now() + step->time);
        for (int i = 0; i < count && step->kind != MAP_WAIT; i++)
            if (!run_step(nodes[i], step, error))
                return false;
    }
    return true;
}

bool node_run(struct node *node, const struct map_steps *steps, struct error *error)
{
    return nodes_run(&node, 1, steps, error);
}
