/* The public views of a rig and of a tick's record. */
#include <string.h>

#include "api/handles.h"

_Static_assert(sizeof(spillrig_joints) == sizeof(struct joint_state), "they are copied whole");

spillrig_rig public_rig(const struct rig *rig)
{
    const struct robot *robot = &rig->robot;
    spillrig_rig view = {.joint_count = robot->joint_count, .period = 1 / rig->rate};
    for (int j = 0; j < robot->joint_count; j++) {
        view.lower[j] = robot->links[j].lower;
        view.upper[j] = robot->links[j].upper;
        view.speed[j] = robot->limits.speed[j];
        view.names[j] = robot->links[j].name;
    }
    return view;
}

void public_joints(spillrig_joints *view, const struct joint_state *joints)
{
    memcpy(view, joints, sizeof *view);
}

static void put(double view[3], struct vec3 vector)
{
    memcpy(view, &vector, sizeof vector);
}

void public_tick(spillrig_tick *view, const struct record *record, const double *builtin)
{
    const struct estimate *estimate = &record->control.estimate;
    const struct sensors *sensors = &record->sensors;
    view->time = record->time;
    public_joints(&view->reference, &record->control.want);
    public_joints(&view->estimate, &estimate->joints);
    for (int j = 0; j < record->joint_count; j++) {
        view->measured[j] = sensors->joints[j].angle;
        view->builtin[j] = builtin[j];
    }
    if (sensors->imu_count > 0) {
        put(view->gyro, sensors->imu[sensors->imu_count - 1].gyro);
        put(view->force, sensors->imu[sensors->imu_count - 1].accel);
    }
    put(view->reference_axis, record->control.tracking.reference_axis);
    put(view->axis, estimate->cup.axis);
    put(view->position, estimate->cup.position);
    view->wave = estimate->wave;
}
