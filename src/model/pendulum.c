#include "model/pendulum.h"

struct pendulum pendulum_hanging(double rod, struct vec3 bob)
{
    return (struct pendulum){.rod = rod,
                             .gravity = GRAVITY,
                             .pivot = vec3_add_scaled(bob, VEC3_UP, rod),
                             .axis = VEC3_UP};
}

static struct vec3 force_at_pivot(const struct pendulum *pendulum, struct vec3 pivot_accel)
{
    return vec3_add_scaled(pivot_accel, VEC3_UP, pendulum->gravity);
}

double pendulum_tension(const struct pendulum *pendulum, struct vec3 pivot_accel)
{
    return vec3_dot(force_at_pivot(pendulum, pivot_accel), pendulum->axis) +
           pendulum->rod * vec3_dot(pendulum->axis_rate, pendulum->axis_rate);
}

struct vec3 pendulum_swing(const struct pendulum *pendulum, struct vec3 pivot_accel)
{
    struct vec3 unbalanced = vec3_add_scaled(force_at_pivot(pendulum, pivot_accel), pendulum->axis,
                                             -pendulum_tension(pendulum, pivot_accel));
    return vec3_scale(unbalanced, 1 / pendulum->rod);
}

struct cup_motion pendulum_bob(const struct pendulum *pendulum, struct vec3 pivot_accel)
{
    struct cup_motion pivot = {.position = pendulum->pivot,
                               .velocity = pendulum->velocity,
                               .accel = pivot_accel,
                               .axis = pendulum->axis,
                               .axis_rate = pendulum->axis_rate,
                               .axis_accel = pendulum_swing(pendulum, pivot_accel)};
    return cup_motion_raised(pivot, -pendulum->rod);
}

void pendulum_tidy(struct pendulum *pendulum)
{
    pendulum->axis = vec3_unit(pendulum->axis);
    pendulum->axis_rate = vec3_across(pendulum->axis_rate, pendulum->axis);
}
