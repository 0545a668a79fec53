/* A plan in the formats that other programs read. Each runs from its first motion to its last. */
#pragma once

#include <stdio.h>

#include "plan/plan.h"

struct plan_export {
    const struct plan *plan;
    const struct rig *rig;
    double rate; /* Hz */
};

/* "-" is standard output. */
bool plan_export_angles(struct plan_export export, const char *path, struct error *error);
bool plan_export_poses(struct plan_export export, const char *path, struct error *error);

/* A trajectory_msgs/JointTrajectory, as YAML. */
bool plan_export_ros(struct plan_export export, const char *path, struct error *error);
