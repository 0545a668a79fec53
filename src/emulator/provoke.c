/* Provocations. Faults of the arm and its sensors act on the devices, so only the wire tells. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "emulator/wire.h"

#define RESTART_DROP 0.5 /* share of the supply whose loss restarts a servo, as in the plant */

enum { NUMBERS_MAX = 6 };
enum subject { OF_JOINT, OF_IMU, OF_CUP, OF_SUPPLY };

static const struct verb {
    const char *name;
    int numbers; /* that follow it, a joint's among them */
    enum subject subject;
    enum injection_kind kind;
    double unit, least, most; /* of its amount */
} verbs[] = {
    {"freeze", 1, OF_JOINT, INJECT_STUCK, 1, 0, 0},
    {"offset", 2, OF_JOINT, INJECT_OFFSET, DEGREE, -360, 360},
    {"jitter", 2, OF_JOINT, INJECT_NOISE, DEGREE, -360, 360},
    {"lag", 2, OF_JOINT, INJECT_DELAY, 1, 0, INJECTED_DELAY_MAX},
    {"jam", 1, OF_JOINT, INJECT_JAM, 1, 0, 0},
    {"torque", 2, OF_JOINT, INJECT_TORQUE, 1, -100, 100},
    {"imu freeze", 0, OF_IMU, INJECT_STUCK, 1, 0, 0},
    {"imu offset", 6, OF_IMU, INJECT_OFFSET, DEGREE, -2000, 2000},
    {"imu jitter", 6, OF_IMU, INJECT_NOISE, DEGREE, -2000, 2000},
    {"push", 3, OF_CUP, INJECT_PUSH, 1, -100, 100},
    {"slip", 2, OF_CUP, INJECT_SLIP, DEGREE, -180, 180},
    {"brownout", 1, OF_SUPPLY, INJECT_BROWNOUT, 1, 0, 1},
};

bool line_is(const char *line, const char *verb, int count, double *numbers)
{
    const double largest = 2e9; /* so that any of them fits an int */
    double read[NUMBERS_MAX];
    if (strncmp(line, verb, strlen(verb)) != 0)
        return false;
    line += strlen(verb);
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        read[i] = strtod(line, &end);
        if (*line != ' ' || end == line || !(fabs(read[i]) <= largest))
            return false;
        line = end;
    }
    bool is = !line[strspn(line, " ")];
    for (int i = 0; is && i < count; i++)
        numbers[i] = read[i];
    return is;
}

bool line_sets(const char *line, const char *verb, bool *flag)
{
    return line_is(line, verb, 0, NULL) && (*flag = true);
}

static bool is_joint(const struct world *world, double number)
{
    return number >= 1 && number <= world->settings.rig.robot.joint_count;
}

/* It replaces one of the same kind on the same part. */
static bool add_fault(struct world *world, const struct verb *verb, const double *n)
{
    bool of_joint = verb->subject == OF_JOINT;
    if (of_joint && !is_joint(world, n[0]))
        return false;
    for (int i = of_joint; i < verb->numbers; i++)
        if (n[i] < verb->least || n[i] > verb->most)
            return false;
    struct vec3 first = vec3_scale((struct vec3){n[0], n[1], n[2]}, verb->unit);
    struct injection fault = {.kind = verb->kind,
                              .joints = of_joint ? 1U << ((int)n[0] - 1) : 0,
                              .imu = verb->subject == OF_IMU,
                              .at = world->now,
                              .duration = INFINITY,
                              .amount = n[of_joint] * verb->unit,
                              .gyro = first,
                              .accel = {n[3], n[4], n[5]},
                              .vector = first};
    struct fault_schedule *faults = &world->faults;
    struct injection *slot = faults->items, *end = slot + faults->count;
    while (slot < end && (slot->kind != fault.kind || slot->joints != fault.joints))
        slot++;
    if (slot == faults->items + INJECTIONS_MAX)
        return false;
    faults->count += slot == end;
    *slot = fault;
    if (fault.kind == INJECT_BROWNOUT)
        world->unpowered = fault.amount > RESTART_DROP;
    return true;
}

static void calm(struct world *world)
{
    for (int i = 0; i < world->faults.count; i++)
        world->faults.items[i].duration = 0;
    for (struct wire **wire = world->wires; *wire; wire++) {
        (*wire)->provoked = (struct wire_troubles){0};
        wire_provoke(*wire, "plug");
    }
    world->muted = 0;
    world->unpowered = false;
}

static bool provoke_plant(struct world *world, const char *line)
{
    double n[NUMBERS_MAX] = {0};
    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++)
        if (line_is(line, verb->name, verb->numbers, n))
            return add_fault(world, verb, n);
    struct truth truth;
    world->plant->ops->truth(world->plant, &truth);
    if (line_is(line, "mute", 1, n) && is_joint(world, n[0])) {
        world->muted |= 1U << ((int)n[0] - 1);
    } else if (line_is(line, "calm", 0, NULL)) {
        calm(world);
    } else if (line_is(line, "truth", 0, NULL)) {
        AUTO_FREE char *angles = NULL;
        for (int j = 0; j < world->settings.rig.robot.joint_count; j++)
            text_append(&angles, "%.6f ", truth.angle[j]);
        notes_add(&world->answer, "%s%.6f", angles, vec3_angle(truth.axis, VEC3_UP));
    } else if (line_is(line, "wave", 0, NULL)) {
        notes_add(&world->answer, "%.3f", 1e3 * world->peak_wave);
        world->peak_wave = 0;
    } else if (line_is(line, "mishap", 0, NULL)) {
        notes_add(&world->answer, "%s", mishap_text(truth.mishap));
    } else if (line_is(line, "stage", 0, NULL)) {
        sim_stage(world->plant, &world->settings.rig.scene);
    } else {
        return false;
    }
    return true;
}

/* What follows the word and a space; else nothing. */
static const char *after(const char *line, const char *word)
{
    size_t length = strlen(word);
    return strncmp(line, word, length) == 0 && line[length] == ' ' ? line + length + 1 : "";
}

bool world_provoke(struct world *world, const char *line)
{
    world_advance(world, clock_now());
    world->asked = world->now;
    world->answer = (struct notes){0};
    for (struct wire **next = world->wires, *wire; (wire = *next); next++) {
        const char *device = device_name(wire->place.driver->device);
        if (wire_provoke(wire, after(line, wire->name)) ||
            (wire->emulation->provoke && wire->emulation->provoke(wire, after(line, device))))
            return true;
    }
    return provoke_plant(world, line);
}
