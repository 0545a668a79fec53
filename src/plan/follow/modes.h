/* What the follower does with a target, and without one. Private to the follower. */
#pragma once

#include "plan/follower.h"

enum { FOLLOWER_SPANS = 18 }; /* of a horizon that pursues a target */

#define NIMBLE 30.0 /* times scale with the cube root of this over the joints' limit, rad/s^2 */

static inline struct vec3 follower_place(const struct follower *follower,
                                         const struct joint_state *joints)
{
    return robot_cup_pose(&follower->limits.rig->robot, joints->angle).position;
}

/* Where the horizon comes to rest. */
static inline struct vec3 follower_end(const struct follower *follower)
{
    return follower_place(follower, &follower->horizon.at[follower->horizon.steps]);
}

/* Sets the horizon's steps, and makes it a plain stop from `joints` that takes `duration`. */
void follower_lay_out(struct follower *follower, double duration);

/* One update, with the trust region that the last ones have earned. */
struct improvement follower_improve(struct follower *follower, struct objective objective);

/* How long the arm is given to come to rest from this instant, s. */
double brake_duration(const struct limits *limits, const struct instant *from);

/* Improves the horizon until it holds the limits, or begins it again with more time. */
void brake_update(struct follower *follower);

/* Bends the horizon towards the target. `elapsed` is since the last call, s. */
void pursuit_update(struct follower *follower, double elapsed);

/* False once the target has stood, and the horizon has come no nearer, for a while. */
bool pursuit_is_active(const struct follower *follower);
