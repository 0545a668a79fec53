/* LeRobot's calibration file: what it wrote to each servo's offset and limits. */
#pragma once

#include "devices/chain/chain.h"

enum lerobot_role { LEROBOT_FOLLOWER, LEROBOT_LEADER };

/*
 * The calibration of each joint and of GRIPPER. `name` is a file, or ends in a robot's id to look
 * for in LeRobot's folders; an empty one reads nothing.
 */
bool lerobot_read(const char *name, enum lerobot_role role, const struct arm_settings *arm,
                  const struct robot *robot, struct servo_calibration calibrations[GRIPPER + 1],
                  struct error *error);

/* The same from memory. */
bool lerobot_parse(const char *text, size_t size, const struct arm_settings *arm,
                   const struct robot *robot, struct servo_calibration calibrations[GRIPPER + 1],
                   struct error *error);
