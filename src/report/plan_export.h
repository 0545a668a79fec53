/* A plan in the formats that other programs read. Each runs from its first motion to its last. */
#pragma once

#include <stdio.h>

#include "plan/plan.h"

/* `rate` is in Hz. The last is a trajectory_msgs/JointTrajectory, as YAML. */
typedef void plan_writer(FILE *out, const struct plan *plan, const struct robot *robot,
                         double rate);
plan_writer plan_write_angles, plan_write_poses, plan_write_ros;

/* No output replaces a YAML file, which may be settings; this removes one that is an export. */
void plan_remove_ros(const char *path);
