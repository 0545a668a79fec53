/* Provoked faults of the arm and its sensors. They act on the devices, so only the wire tells. */
#include <stdlib.h>
#include <string.h>

#include "emulator/inside.h"

#define RESTART_DROP 0.5 /* share of the supply whose loss restarts a servo, as in the plant */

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

bool provocation_is(const char *line, const char *verb, int count, double *numbers)
{
    const double largest = 2e9; /* so that any of them fits an int */
    if (strncmp(line, verb, strlen(verb)) != 0)
        return false;
    line += strlen(verb);
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(line, &end);
        if (*line != ' ' || end == line || !(fabs(numbers[i]) <= largest))
            return false;
        line = end;
    }
    return !line[strspn(line, " ")];
}

static bool is_joint(const struct emulator *emulator, double number)
{
    return number >= 1 && number <= emulator->settings.rig.robot.joint_count;
}

/* It replaces one of the same kind on the same part. */
static bool add_fault(struct emulator *emulator, const struct verb *verb, const double *n)
{
    bool of_joint = verb->subject == OF_JOINT;
    if (of_joint && !is_joint(emulator, n[0]))
        return false;
    for (int i = of_joint; i < verb->numbers; i++)
        if (n[i] < verb->least || n[i] > verb->most)
            return false;
    struct vec3 first = vec3_scale((struct vec3){n[0], n[1], n[2]}, verb->unit);
    struct injection fault = {.kind = verb->kind,
                              .joints = of_joint ? 1U << ((int)n[0] - 1) : 0,
                              .imu = verb->subject == OF_IMU,
                              .at = emulator->world.now,
                              .duration = INFINITY,
                              .amount = n[of_joint] * verb->unit,
                              .gyro = first,
                              .accel = {n[3], n[4], n[5]},
                              .vector = first};
    struct fault_schedule *faults = &emulator->faults;
    struct injection *slot = faults->items, *end = slot + faults->count;
    while (slot < end && (slot->kind != fault.kind || slot->joints != fault.joints))
        slot++;
    if (slot == faults->items + INJECTIONS_MAX)
        return false;
    faults->count += slot == end;
    *slot = fault;
    if (fault.kind == INJECT_BROWNOUT)
        emulator->world.unpowered = fault.amount > RESTART_DROP;
    return true;
}

static void calm(struct emulator *emulator)
{
    for (int i = 0; i < emulator->faults.count; i++)
        emulator->faults.items[i].duration = 0;
    for (int i = 0; i < emulator->wire_count; i++)
        wire_calm(emulator->wires[i]);
    emulator->world.muted = 0;
    emulator->world.unpowered = false;
}

bool faults_provoke(struct emulator *emulator, const char *line)
{
    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        double n[6] = {0};
        if (provocation_is(line, verb->name, verb->numbers, n))
            return add_fault(emulator, verb, n);
    }
    double joint = 0;
    if (provocation_is(line, "mute", 1, &joint) && is_joint(emulator, joint))
        emulator->world.muted |= 1U << ((int)joint - 1);
    else if (provocation_is(line, "calm", 0, NULL))
        calm(emulator);
    else
        return false;
    return true;
}
