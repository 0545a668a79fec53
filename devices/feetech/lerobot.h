/* LeRobot's calibration file: what it wrote to each servo's offset and limits. */
#pragma once

#include <jansson.h>

#include "devices/chain/chain.h"

enum lerobot_role { LEROBOT_FOLLOWER, LEROBOT_LEADER };

/* The calibration of each joint and of GRIPPER, from arm.calibration. Does nothing without one. */
bool lerobot_read(const struct arm_settings *arm, const struct robot *robot, enum lerobot_role role,
                  struct servo_calibration calibrations[GRIPPER + 1], struct error *error);

/* `name` is a file, or ends in a robot's id to look for in LeRobot's folders. NULL on failure. */
json_t *lerobot_load(const char *name, enum lerobot_role role, char path[PORT_SIZE],
                     struct error *error);

/* The same from memory. The caller releases what both give. */
json_t *lerobot_parse(const char *text, size_t size, struct error *error);

bool lerobot_joint(const json_t *file, const char *joint, int id,
                   struct servo_calibration *calibration, struct error *error);
