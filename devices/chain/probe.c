/* Finding servos on an unknown port, by pings and reads alone. */
#include <stdio.h>
#include <string.h>

#include "devices/chain/registers.h"

/* Arms number their servos from 1. A ping to all would make them talk over each other. */
enum { IDS_TO_FIND = 3, IDS_TO_LIST = CHAIN_MAX };

static bool anyone_at(struct servo_chain *chain, int baud)
{
    if (!serial_set_baud(chain->line.serial, baud, &(struct error){0}))
        return false;
    for (int id = 1; id <= IDS_TO_FIND; id++)
        if (servo_ping(chain, id, baud == 1000000 ? 2 : 1))
            return true;
    return false;
}

static int find_baud(struct servo_chain *chain)
{
    const int usual = 1000000;
    if (anyone_at(chain, usual))
        return usual;
    for (const int *baud = chain->family->bauds; *baud; baud++)
        if (*baud != usual && anyone_at(chain, *baud))
            return *baud;
    return 0;
}

static void describe(const struct servo_chain *chain, const struct chain_servo *servo,
                     struct finding *finding)
{
    const struct servo_state *state = &servo->state;
    char model[32], alarms[ALARM_TEXT_SIZE];
    snprintf(model, sizeof model, "model %d", state->model);
    notes_add(&finding->seen, "id %d: %s, firmware %s, %.1f V, %.0f C, position %d, torque %s%s%s",
              servo->id, state->model_name ? state->model_name : model, state->firmware,
              state->voltage, state->temperature, state->position, state->torque_on ? "on" : "off",
              state->alarms ? ", FAULT: " : "", servo_alarm_text(state->alarms, alarms));
    if (state->alarms & ALARM_VOLTAGE)
        notes_add(&finding->hints, "id %d refuses its supply of %.1f V. Check its rated voltage.",
                  servo->id, state->voltage);
    if (chain->family->advise)
        chain->family->advise(servo, &finding->hints);
}

static void list_servos(struct servo_chain *chain, struct finding *finding)
{
    int last = 0;
    for (int id = 1; id <= IDS_TO_LIST && chain->count < CHAIN_MAX; id++) {
        struct chain_servo *servo = &chain->servos[chain->count];
        *servo = (struct chain_servo){.id = id};
        if (!servo_ping(chain, id, id <= last + 2 ? 3 : 1) || !servo_fetch_table(chain, servo))
            continue;
        describe(chain, servo, finding);
        for (int absent = last + 1; absent < id; absent++)
            notes_add(&finding->hints, "id %d is absent. Check its cable, its id and its baud.",
                      absent);
        last = id;
        chain->count++;
    }
}

static void review(const struct servo_chain *chain, struct notes *hints)
{
    if (chain->count < MIN_JOINTS)
        notes_add(hints,
                  "An arm needs %d servos. New ones all have id 1: connect one at a time, "
                  "and run \"spillrig setup --servo JOINT\".",
                  MIN_JOINTS);
    for (int i = 1; i < chain->count; i++) {
        const struct servo_state *a = &chain->servos[i - 1].state, *b = &chain->servos[i].state;
        if (a->model == b->model && strcmp(a->firmware, b->firmware) != 0) {
            notes_add(hints, "The servos' firmware differs (%s, %s). Update them all to one.",
                      a->firmware, b->firmware);
            break;
        }
    }
}

bool chain_probe(struct serial *serial, struct finding *finding)
{
    const struct family *family = finding->driver->family;
    struct servo_chain chain = {.family = family,
                                .line = {.serial = serial, .dialect = family->dialect}};
    int baud = find_baud(&chain);
    if (!baud)
        return false;
    list_servos(&chain, finding);
    review(&chain, &finding->hints);
    bool larger = family->rigs[1].name && chain.count > family->rigs[0].gripper_id;
    int gripper_id = family->rigs[larger].gripper_id;
    if (chain.count == gripper_id - 1 && chain.servos[chain.count - 1].id == chain.count) {
        notes_add(&finding->keys, "gripper.id: 0");
        notes_add(&finding->hints,
                  "No gripper answers as id %d, so the cup is taken to sit in a bracket. If there "
                  "is one, check its cable and probe again.",
                  gripper_id);
    }
    notes_add(&finding->seen, "%d baud, latency %.1f ms", baud, 1e3 * chain.line.latency);
    finding->rig = family->rigs[larger].name;
    return true;
}
