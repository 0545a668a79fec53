#include "model/arm.h"

void arm_place(const struct arm *arm, const double angle[JOINTS], struct arm_frames *frames)
{
    double sine[JOINTS], cosine[JOINTS];
    for (int j = 0; j < JOINTS; j++)
        sincos(angle[j], &sine[j], &cosine[j]);
    struct pose frame = arm->links[0].origin;
    for (int j = 0; j < JOINTS; j++) {
        struct vec3 x = frame.rotation.x, y = frame.rotation.y;
        frame.rotation.x = vec3_add_scaled(vec3_scale(x, cosine[j]), y, sine[j]);
        frame.rotation.y = vec3_add_scaled(vec3_scale(y, cosine[j]), x, -sine[j]);
        frames->links[j] = frame;
        frame = pose_multiply(frame, j + 1 < JOINTS ? arm->links[j + 1].origin : arm->cup);
    }
    frames->cup = frame;
}

struct pose arm_cup_pose(const struct arm *arm, const double angle[JOINTS])
{
    struct arm_frames frames;
    arm_place(arm, angle, &frames);
    return frames.cup;
}

struct body_motion arm_motion(const struct arm_frames *frames, const struct joint_state *joints)
{
    struct body_motion body = {.pose.rotation = frames->cup.rotation};
    for (int j = 0; j < JOINTS; j++)
        link_motion(&body, &frames->links[j], joints->speed[j], joints->accel[j]);
    link_motion(&body, &frames->cup, 0, 0);
    return body;
}

int arm_outside_range(const struct arm *arm, const double angle[JOINTS])
{
    for (int j = 0; j < JOINTS; j++)
        if (!(angle[j] >= arm->links[j].lower && angle[j] <= arm->links[j].upper))
            return j;
    return -1;
}
