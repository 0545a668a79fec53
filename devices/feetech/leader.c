#include "devices/feetech/leader.h"

#include <stdio.h>
#include <stdlib.h>

#include "devices/chain/registers.h"
#include "devices/feetech/lerobot.h"
#include "devices/feetech/protocol.h"

enum { TRIES = 10 }; /* about 0.1 s of silence */

struct leader {
    struct rig rig;
    struct device_settings devices;
    struct servo_chain *chain;
    struct servo_calibration calibrations[GRIPPER + 1]; /* all 0 without a file */
};

static bool is_a_leader(const struct leader *leader, const struct chain_servo *servo,
                        struct error *error)
{
    const struct servo_chain *chain = leader->chain;
    if (servo->state.torque_on)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s on %s has torque, so it cannot be led by hand. If this is the leader's "
                    "port, switch its supply off and on.",
                    servo->label, chain->place.port);
    return leader->calibrations[servo->joint].high || chain->family->vet(chain, servo, error);
}

struct leader *leader_open(const char *port, const char *calibration, const struct rig *rig,
                           const struct device_settings *devices, struct error *error)
{
    struct leader *leader = allocated(calloc(1, sizeof *leader));
    leader->rig = *rig;
    leader->devices = *devices;
    struct arm_settings *arm = &leader->devices.arm;
    arm->gripper.id = 0; /* its trigger is not used */
    snprintf(arm->calibration, sizeof arm->calibration, "%s", calibration ? calibration : "");
    bool good = lerobot_read(arm, &rig->robot, LEROBOT_LEADER, leader->calibrations, error);
    *arm->calibration = '\0';

    struct bus_place place = {&feetech_driver, &leader->rig, &leader->devices,
                              .baud = arm->link.baud};
    snprintf(place.port, sizeof place.port, "%s", port);
    leader->chain = good ? chain_connect(&place, error) : NULL;
    good = leader->chain && chain_call_roll(leader->chain, error);
    for (int i = 0; good && i < leader->chain->count; i++)
        good = is_a_leader(leader, &leader->chain->servos[i], error);
    if (good)
        return leader;
    error_prefix(error, "leader: ");
    leader_close(leader);
    return NULL;
}

/* A servo takes its own offset off its encoder, and that need not be the file's. */
static double angle_of(const struct leader *leader, const struct chain_servo *servo)
{
    const struct servo_calibration *file = &leader->calibrations[servo->joint];
    int offset = sts_signed(servo_register(servo, STS_OFFSET, 2), STS_SIGN_OFFSET);
    double zero =
        file->high ? (file->low + file->high) / 2.0 + file->offset - offset : servo->state.zero;
    return remainder((servo->state.position - zero) * TICK, 2 * M_PI) +
           leader->devices.arm.trim[servo->joint];
}

bool leader_read(struct leader *leader, struct vec3 *place, struct error *error)
{
    struct servo_chain *chain = leader->chain;
    bool answered = false;
    for (int i = 0; i < TRIES && !answered; i++)
        answered = chain_poll(chain);
    if (!answered)
        return FAIL(error, STATUS_RIG_FAULT,
                    "leader: %s on %s stopped answering. Check its cable and supply.",
                    chain->servos[chain->order[chain->count - 1]].label, chain->place.port);

    /* LeRobot never finds the zero of the wrist's roll, which hardly moves the grasp. */
    const struct rig *rig = &leader->rig;
    const int last = chain->count - 1;
    double angle[MAX_JOINTS] = {0};
    for (int j = 0; j <= last; j++)
        angle[j] = j < last ? angle_of(leader, &chain->servos[j]) : rig->ready[j];
    struct pose cup = robot_cup_pose(&rig->robot, angle);
    struct vec3 grasp =
        vec3_add(rig->tool.position, mat3_apply(rig->tool.rotation, rig->grasp.offset));
    double rise = vec3_length(vec3_sub(rig->robot.cup.position, grasp));
    *place = vec3_add_scaled(cup.position, vec3_sub(VEC3_UP, cup.rotation.z), rise);
    return true;
}

void leader_close(struct leader *leader)
{
    if (leader->chain)
        chain_close(leader->chain);
    free(leader);
}
