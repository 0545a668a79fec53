#include "model/steering.h"

struct steering steering_at_rest(double rod, struct vec3 bob)
{
    return (struct steering){.pendulum = pendulum_hanging(rod, bob)};
}

/* A swinging bob rises, so the pivot dips by just as much as gives the bob the lift it wants. */
static struct vec3 pivot_accel(const struct steering *steering)
{
    const struct pendulum *p = &steering->pendulum;
    double tension = (p->gravity + steering->lift[0]) / p->axis.z;
    double from_swing = p->rod * vec3_dot(p->axis_rate, p->axis_rate);
    double from_push = steering->push.x * p->axis.x + steering->push.y * p->axis.y;
    return (struct vec3){steering->push.x, steering->push.y,
                         (tension - from_swing - from_push) / p->axis.z - p->gravity};
}

struct cup_motion steering_bob(const struct steering *steering)
{
    return pendulum_bob(&steering->pendulum, pivot_accel(steering));
}

/*
 * The fifth derivative of the bob's position that the feedback asks for. For a small swing, the
 * bob's sideways acceleration is gravity times the axis. These gains then bring it to the aim at
 * the horizon with the least square of that derivative, which sets the jerk of the wrist.
 */
static struct vec3 feedback(const struct steering *steering, const struct cup_motion *bob,
                            const struct aim *aim)
{
    static const double gains[AIM_ORDERS] = {15120, 8400, 2100, 300, 25};
    const double g = steering->pendulum.gravity;
    const struct vec3 state[AIM_ORDERS] = {
        bob->position,
        bob->velocity,
        {g * bob->axis.x, g * bob->axis.y, steering->lift[0]},
        {g * bob->axis_rate.x, g * bob->axis_rate.y, steering->lift[1]},
        {g * bob->axis_accel.x, g * bob->axis_accel.y, steering->lift[2]}};
    double per_horizon = 1 / aim->horizon;
    struct vec3 sum = {0};
    for (int i = 0; i < AIM_ORDERS; i++)
        sum =
            vec3_scale(vec3_add_scaled(sum, vec3_sub(aim->d[i], state[i]), gains[i]), per_horizon);
    return sum;
}

/* The rate of change of each part of the state. */
static struct steering rates(const struct steering *steering, const struct aim *aim)
{
    const struct pendulum *p = &steering->pendulum;
    struct vec3 accel = pivot_accel(steering);
    struct cup_motion bob = pendulum_bob(p, accel);
    struct vec3 wanted = feedback(steering, &bob, aim);
    return (struct steering){
        .pendulum = {.pivot = p->velocity,
                     .velocity = accel,
                     .axis = p->axis_rate,
                     .axis_rate = bob.axis_accel},
        .push = vec3_add_scaled(vec3_scale(p->axis_rate, p->gravity), wanted, p->rod / p->gravity),
        .lift = {steering->lift[1], steering->lift[2], wanted.z}};
}

static void add_rates(struct steering *steering, const struct steering *rate, double dt)
{
    struct pendulum *p = &steering->pendulum;
    p->pivot = vec3_add_scaled(p->pivot, rate->pendulum.pivot, dt);
    p->velocity = vec3_add_scaled(p->velocity, rate->pendulum.velocity, dt);
    p->axis = vec3_add_scaled(p->axis, rate->pendulum.axis, dt);
    p->axis_rate = vec3_add_scaled(p->axis_rate, rate->pendulum.axis_rate, dt);
    steering->push.x += rate->push.x * dt;
    steering->push.y += rate->push.y * dt;
    for (int i = 0; i < 3; i++)
        steering->lift[i] += rate->lift[i] * dt;
}

/* Classical Runge-Kutta, written for this state because it runs in the tick. */
void steering_advance(struct steering *steering, const struct aim aims[3], double dt)
{
    static const double weight[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, next[] = {0.5, 0.5, 1, 0};
    const struct steering start = *steering;
    struct steering probe = start;
    for (int stage = 0; stage < 4; stage++) {
        struct steering rate = rates(&probe, &aims[(stage + 1) / 2]);
        add_rates(steering, &rate, weight[stage] * dt);
        probe = start;
        add_rates(&probe, &rate, next[stage] * dt);
    }
    pendulum_tidy(&steering->pendulum);
}
