/* spillrig_follower: the follower alone, with no plant behind it. */
#include <stdlib.h>

#include "api/handles.h"
#include "plan/follower.h"
#include "plan/steps.h"

struct spillrig_follower {
    struct settings settings;
    struct follower follower;
    struct phrase hindrance;
};

/* With no start in the profile, it is the rig's ready pose. */
static bool begin(spillrig_follower *made, struct error *error)
{
    const struct rig *rig = &made->settings.rig;
    const struct profile *profile = &made->settings.profile;
    struct motion_state start = {.joints = joints_at_rest(rig->ready)};
    const bool has_start = profile->start_joint_count || vec3_length(profile->start) > 0;
    if (has_start && !start_joints(&(struct plan_request){.rig = rig, .profile = profile},
                                   start.joints.angle, error))
        return false;
    const struct limits limits = {.rig = rig, .payload = &profile->payload, .of = profile->limits};
    follower_begin(&made->follower, &limits, &start);
    return true;
}

spillrig_follower *spillrig_follower_create(const spillrig_settings *settings,
                                            spillrig_error *error)
{
    struct call call = call_begin();
    spillrig_follower *follower = allocated(malloc(sizeof *follower));
    settings_copy(&follower->settings, &settings->settings);
    if (!begin(follower, &call.error)) {
        spillrig_follower_free(follower);
        follower = NULL;
    }
    return call_end(&call, follower, error);
}

const char *spillrig_follower_step(spillrig_follower *follower, const double target[3],
                                   spillrig_joints *joints, double position[3])
{
    struct follower *own = &follower->follower;
    const struct rig *rig = &follower->settings.rig;
    const bool taken =
        !target || follower_set_target(own, (struct vec3){target[0], target[1], target[2]});
    const bool moving = follower_advance(own, 1 / rig->rate);
    if (joints)
        public_joints(joints, &own->joints);
    if (position) {
        const struct vec3 at = robot_cup_pose(&rig->robot, own->joints.angle).position;
        position[0] = at.x, position[1] = at.y, position[2] = at.z;
    }
    follower->hindrance = hindrance_describe(own->hindrance, &own->limits);
    if (!taken)
        return "the target is not a number, so the last one stands";
    return *follower->hindrance.text ? follower->hindrance.text : moving ? "coming to rest" : NULL;
}

void spillrig_follower_free(spillrig_follower *follower)
{
    if (follower)
        settings_free(&follower->settings);
    free(follower);
}
