/* Finding servos on an unknown port, by pings and reads alone. */
#include "base/text.h"
#include "devices/chain/servo.h"

/* Arms number their servos from 1. A ping to all would make them talk over each other. */
enum { IDS_TO_FIND = 3, IDS_TO_LIST = CHAIN_MAX, USUAL_BAUD = 1000000 };

static bool anyone_at(struct servo_chain *chain, int baud)
{
    bool found = false, set = serial_set_baud(&chain->line.serial, baud);
    for (int id = 1; set && !found && id <= IDS_TO_FIND; id++)
        found = servo_ping(chain, id, baud == USUAL_BAUD ? 2 : 1);
    return found;
}

/* Such as "3.10". Free it. */
static char *firmware_of(const struct family *family, const struct chain_servo *servo)
{
    char *text = NULL;
    for (int i = 0; i < family->firmware.size; i++)
        text_append(&text, "%s%d", i ? "." : "", servo->registers[family->firmware.address + i]);
    return text;
}

static void describe(const struct family *family, const struct chain_servo *servo,
                     struct finding *finding)
{
    const char *name = servo_model_name(family, servo);
    char model[32];
    snprintf(model, sizeof model, "model %u", servo_has(servo, family->model));
    AUTO_FREE char *firmware = firmware_of(family, servo);
    AUTO_FREE char *alarms = servo_alarm_text(servo->alarms);
    notes_add(&finding->seen, "id %d: %s, firmware %s, %.1f V, %.0f C, position %d, torque %s%s%s",
              servo->id, name ? name : model, firmware, servo->voltage, servo->temperature,
              servo->position, servo->torque_on ? "on" : "off", alarms ? ", FAULT: " : "",
              alarms ? alarms : "");
    if (servo->alarms & ALARM_VOLTAGE)
        notes_add(&finding->hints, "id %d refuses its supply of %.1f V. Check its rated voltage.",
                  servo->id, servo->voltage);
    if (family->advise)
        family->advise(servo, &finding->hints);
}

/* Gives the last id. */
static int list_servos(struct servo_chain *chain, struct finding *finding)
{
    const struct family *family = chain->family;
    bool mixed = false;
    int last = 0;
    for (int id = 1; id <= IDS_TO_LIST; id++) {
        struct chain_servo *servo = &chain->servos[chain->count];
        *servo = (struct chain_servo){.id = id};
        if (!servo_ping(chain, id, id <= last + 2 ? 3 : 1) || !servo_fetch_table(chain, servo))
            continue;
        describe(family, servo, finding);
        while (++last < id)
            notes_add(&finding->hints, "id %d is absent. Check its cable, its id and its baud.",
                      last);
        mixed |= chain->count++ &&
                 servo_has(servo, family->model) == servo_has(servo - 1, family->model) &&
                 servo_has(servo, family->firmware) != servo_has(servo - 1, family->firmware);
    }
    if (chain->count < MIN_JOINTS)
        notes_add(&finding->hints,
                  "An arm needs %d servos. New ones all have id 1: connect one at a time, "
                  "and run \"spillrig setup --servo JOINT\".",
                  MIN_JOINTS);
    if (mixed)
        notes_add(&finding->hints, "The servos' firmware differs. Update them all to one.");
    return last;
}

bool chain_probe(void *self, struct finding *finding)
{
    struct servo_chain *chain = self;
    const struct family *family = chain->family = chain->line.place.driver->family;
    bool found = anyone_at(chain, USUAL_BAUD);
    for (const int *baud = family->dialect->bauds; !found && *baud; baud++)
        found = *baud != USUAL_BAUD && anyone_at(chain, *baud);
    if (!found)
        return false;
    int last = list_servos(chain, finding);
    bool larger = family->rigs[1].name && chain->count > family->rigs[0].gripper_id;
    if (chain->count == last && last + 1 == family->rigs[larger].gripper_id) {
        notes_add(&finding->keys, "gripper.id: 0");
        notes_add(&finding->hints,
                  "No gripper answers as id %d, so the cup is taken to sit in a bracket. If there "
                  "is one, check its cable and probe again.",
                  last + 1);
    }
    notes_add(&finding->seen, "%d baud, latency %.1f ms", chain->line.serial.format.baud,
              1e3 * chain->latency);
    finding->rig = family->rigs[larger].name;
    return true;
}
