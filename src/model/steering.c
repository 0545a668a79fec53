#include "model/steering.h"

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

/* The bob accelerates by tension x axis less gravity, so the swing tells its higher derivatives. */
static void bob_derivatives(const struct steering *steering, struct vec3 d[AIM_ORDERS])
{
    const struct cup_motion bob = steering_bob(steering);
    const double *lift = steering->lift, per_up = 1 / bob.axis.z;
    double tension = (steering->pendulum.gravity + lift[0]) * per_up;
    double first = (lift[1] - tension * bob.axis_rate.z) * per_up;
    double second = (lift[2] - 2 * first * bob.axis_rate.z - tension * bob.axis_accel.z) * per_up;
    d[0] = bob.position;
    d[1] = bob.velocity;
    d[2] = bob.accel;
    d[3] = vec3_add_scaled(vec3_scale(bob.axis_rate, tension), bob.axis, first);
    d[4] = vec3_add_scaled(
        vec3_add_scaled(vec3_scale(bob.axis_accel, tension), bob.axis_rate, 2 * first), bob.axis,
        second);
}

/* The fifth derivative of the bob's position at the start, middle and end of a step. */
struct effort {
    struct vec3 at[3];
};

/*
 * These gains give the polynomial in time that brings the bob to the aim at the horizon with the
 * least square of effort, which sets the jerk of the wrist. Each step begins a fresh one.
 */
static struct effort feedback(const struct steering *steering, const struct aim *aim, double dt)
{
    static const double gains[AIM_ORDERS][AIM_ORDERS] = {
        {15120, 8400, 2100, 300, 25},
        {-302400, -161280, -37800, -4800, -300},
        {1360800, 705600, 158760, 18900, 1050},
        {-2116800, -1075200, -235200, -26880, -1400},
        {1058400, 529200, 113400, 12600, 630}};
    const double per_horizon = 1 / aim->horizon;
    struct vec3 state[AIM_ORDERS];
    bob_derivatives(steering, state);
    struct effort effort = {0};
    for (int when = 0; when < 3; when++) {
        const double u = when * dt / 2 * per_horizon;
        for (int i = 0; i < AIM_ORDERS; i++) {
            double gain = 0;
            for (int power = AIM_ORDERS - 1; power >= 0; power--)
                gain = gain * u + gains[power][i];
            effort.at[when] = vec3_scale(
                vec3_add_scaled(effort.at[when], vec3_sub(aim->d[i], state[i]), gain), per_horizon);
        }
    }
    return effort;
}

/* The rate of each part of the state. The push is that of a small swing; feedback mends it. */
static struct steering rates(const struct steering *steering, struct vec3 effort)
{
    const struct pendulum *p = &steering->pendulum;
    struct vec3 accel = pivot_accel(steering);
    return (struct steering){
        .pendulum = {.pivot = p->velocity,
                     .velocity = accel,
                     .axis = p->axis_rate,
                     .axis_rate = pendulum_swing(p, accel)},
        .push = vec3_add_scaled(vec3_scale(p->axis_rate, p->gravity), effort, p->rod / p->gravity),
        .lift = {steering->lift[1], steering->lift[2], effort.z}};
}

static void add_rates(struct steering *steering, const struct steering *rate, double dt)
{
    for (size_t i = 0; i < sizeof *rate / sizeof(double); i++)
        ((double *)steering)[i] += ((const double *)rate)[i] * dt;
}

/* Classical Runge-Kutta, written for this state because it runs in the tick. */
void steering_step(struct steering *steering, const struct aim *aim, const struct aim *next_aim,
                   double dt)
{
    static const double weight[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, next[] = {0.5, 0.5, 1, 0};
    const struct steering start = *steering;
    const struct effort effort = feedback(steering, aim, dt);
    const struct vec3 of_aim = vec3_scale(vec3_sub(next_aim->d[4], aim->d[4]), 1 / dt);
    struct steering probe = start;
    for (int stage = 0; stage < 4; stage++) {
        struct steering rate = rates(&probe, vec3_add(effort.at[(stage + 1) / 2], of_aim));
        add_rates(steering, &rate, weight[stage] * dt);
        probe = start;
        add_rates(&probe, &rate, next[stage] * dt);
    }
    pendulum_tidy(&steering->pendulum);
}
