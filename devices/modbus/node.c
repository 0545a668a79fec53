/* Carrying out a map's reads, writes and steps. */
#include "base/clock.h"
#include "devices/modbus/driver.h"

bool node_disbelieve(struct node *node)
{
    struct device_line *line = &node->link->line;
    line->bad_frames++;
    return LINE_FAIL(
        line, "%s on %s gives a value that cannot be right. Check that the map is this device's.",
        node->label, line->place.port);
}

bool node_write(struct node *node, const struct map_write *write, int tries)
{
    uint16_t words[MAP_WORDS_MAX] = {0};
    map_fill(&write->words, &node->values, words);
    int function = write->words.count == 1 && !write->multiple ? MAP_WRITE_ONE : MAP_WRITE_MANY;
    return node_ask(node, (struct map_request){function, write->address, write->words.count}, words,
                    tries);
}

bool node_read(struct node *node, const struct map_field *field, double *value, int tries)
{
    uint16_t words[MAP_READ_MAX];
    if (!node_ask(node, map_request_for(field, 1), words, tries))
        return false;
    *value = map_value(field, words, 0);
    return true;
}

bool node_test(struct node *node, const struct map_test *test, bool *holds, int tries)
{
    uint16_t words[MAP_READ_MAX];
    if (!node_ask(node, map_request_for(&test->field, 1), words, tries))
        return false;
    *holds = map_test_holds(test, words);
    return true;
}

static bool run_hold(struct node *node, enum map_hold hold)
{
    struct modbus_link *link = node->link;
    if (link->hold(node))
        return true;
    return link->reply == REPLY_REFUSED &&
           (hold == MAP_HOLD_OPTIONAL ||
            LINE_FAIL(link,
                      "%s on %s refuses a target. Check that it is set to take them over the bus.",
                      node->label, link->line.place.port));
}

/* A device may be deaf until the time is up. */
static bool run_expect(struct node *node, const struct map_test *test, double time)
{
    struct modbus_link *link = node->link;
    bool holds = false, last = false;
    for (double deadline = clock_now() + time; !holds && !last;) {
        last = clock_now() >= deadline;
        if (!node_test(node, test, &holds, last ? PATIENTLY : ONCE) &&
            (last || link->reply != REPLY_LOST))
            return false;
    }
    return holds ||
           LINE_FAIL(link, "%s on %s fails its map's check of register 0x%04X: %s.", node->label,
                     link->line.place.port, map_request_for(&test->field, 1).address,
                     test->what[0] ? test->what : "it holds another value");
}

bool nodes_run(struct node *nodes, int count, const struct map_steps *steps)
{
    for (const struct map_step *step = steps->items; step < steps->items + steps->count; step++) {
        if (step->kind == MAP_WAIT)
            clock_sleep_until(clock_now() + step->time);
        for (struct node *node = nodes; node < nodes + count; node++)
            if ((step->kind == MAP_WRITE && !node_write(node, &step->write, PATIENTLY)) ||
                (step->kind == MAP_HOLD && !run_hold(node, step->hold)) ||
                (step->kind == MAP_EXPECT && !run_expect(node, &step->test, step->time)))
                return false;
    }
    return true;
}
