#include "devices/feetech/leader.h"

#include <stdio.h>
#include <stdlib.h>

#include "devices/chain/servo.h"
#include "devices/feetech/lerobot.h"
#include "devices/feetech/protocol.h"

struct leader {
    struct rig rig;
    struct device_settings devices;
    struct servo_chain *chain;
};

static bool is_a_leader(struct servo_chain *chain, struct chain_servo *servo)
{
    if (servo->torque_on)
        return LINE_FAIL(chain,
                         "%s on %s has torque, so it cannot be led by hand. If this is the "
                         "leader's port, switch its supply off and on.",
                         servo->label, chain->line.place.port);
    return servo->calibration.high || chain->family->vet(chain, servo);
}

static bool find_servos(struct leader *leader, const char *port, const char *calibration,
                        struct error *error)
{
    struct arm_settings *arm = &leader->devices.arm;
    struct servo_calibration file[GRIPPER + 1] = {0};
    struct bus_place place = {&feetech_driver, &leader->rig, &leader->devices,
                              .baud = arm->link.baud};
    snprintf(place.port, sizeof place.port, "%s", port);
    arm->gripper.id = 0;      /* its trigger is not used */
    *arm->calibration = '\0'; /* that is the follower's */
    if (!lerobot_read(calibration ? calibration : "", LEROBOT_LEADER, arm, &leader->rig.robot, file,
                      error) ||
        !(leader->chain = driver_connect(&place, error)))
        return false;
    struct servo_chain *chain = leader->chain;
    for (int j = 0; j < chain->count; j++)
        chain->servos[j].calibration = file[j];
    bool good = chain_call_roll(chain) && chain_each(chain, chain->count, is_a_leader);
    *error = chain->line.error;
    return good;
}

struct leader *leader_open(const char *port, const char *calibration, const struct rig *rig,
                           const struct device_settings *devices, struct error *error)
{
    struct leader *leader = allocated(malloc(sizeof *leader));
    *leader = (struct leader){*rig, *devices, NULL};
    if (find_servos(leader, port, calibration, error))
        return leader;
    error_prefix(error, "leader: ");
    leader_close(leader);
    return NULL;
}

/* A servo takes its own offset off its encoder, and that need not be the file's. */
static double angle_of(const struct leader *leader, const struct chain_servo *servo)
{
    const struct servo_calibration *file = &servo->calibration;
    int offset = sts_signed(servo_word(servo, STS_OFFSET, 2), STS_SIGN_OFFSET);
    double zero = file->high ? (file->low + file->high) / 2.0 + file->offset - offset : servo->zero;
    return remainder((servo->position - zero) * TICK, 2 * M_PI) +
           leader->devices.arm.trim[servo->joint];
}

bool leader_read(struct leader *leader, struct vec3 *place, struct error *error)
{
    struct servo_chain *chain = leader->chain;
    if (!chain_refresh(chain))
        return FAIL(error, STATUS_RIG_FAULT, "leader: %s", chain->line.error.text);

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
    driver_close((struct device_line *)leader->chain);
    free(leader);
}
