/* The equations of each pendulum of the bench. */
#include <string.h>

#include "model/pendulum.h"
#include "study/pendulum/specimen.h"

static struct plane_state plane_state_of(const double *state)
{
    return (struct plane_state){{state[1], state[2]}, {state[3], state[4]}};
}

static void begin_plane(const struct experiment *experiment, double nudge, double *state)
{
    const struct experiment_link *links = experiment->links;
    const double start[] = {0, links[0].angle + nudge, links[1].angle, links[0].rate,
                            links[1].rate};
    memcpy(state, start, sizeof start);
}

static void slope_plane(const struct instant *instant, double *slope)
{
    const struct plane_pendulum *pendulum = &instant->experiment->pendulum;
    struct plane_state state = plane_state_of(instant->state);
    slope[STATE_WORK] = plane_power(pendulum, &state, instant->torque);
    memcpy(slope + 1, state.rate, sizeof state.rate);
    plane_accelerate(pendulum, &state, instant->torque, slope + 3);
}

static void slope_linear(const struct instant *instant, double *slope)
{
    struct plane_state state = plane_state_of(instant->state);
    double accel =
        plane_accelerate_linear(&instant->experiment->pendulum, &state, instant->torque[0]);
    memcpy(slope, (double[]){0, state.rate[0], 0, accel, 0}, 5 * sizeof *slope);
}

static void observe_plane(const struct instant *instant, struct observation *seen)
{
    const struct plane_pendulum *pendulum = &instant->experiment->pendulum;
    struct plane_state state = plane_state_of(instant->state);
    double accel[PLANE_LINKS];
    memcpy(seen->angle, state.angle, sizeof state.angle);
    memcpy(seen->rate, state.rate, sizeof state.rate);
    plane_ends(pendulum, &state, seen->end);
    plane_accelerate(pendulum, &state, instant->torque, accel);
    plane_tensions(pendulum, &state, accel, seen->tension);
    seen->kinetic = plane_kinetic(pendulum, &state);
    seen->potential = plane_potential(pendulum, &state);
}

const struct mechanics plane_mechanics = {5, begin_plane, slope_plane, NULL, observe_plane};
const struct mechanics linear_mechanics = {5, begin_plane, slope_linear, NULL, observe_plane};

/* The direction from pivot to bob, and the two in which its angles move it. */
struct gimbal {
    struct vec3 out, way[ANGLES];
};

static struct gimbal gimbal_at(double angle, double side)
{
    return (struct gimbal){{sin(angle) * cos(side), sin(side), -cos(angle) * cos(side)},
                           {{cos(angle), 0, sin(angle)},
                            {-sin(angle) * sin(side), cos(side), cos(angle) * sin(side)}}};
}

static struct gimbal gimbal_of(struct vec3 axis, double angle[ANGLES])
{
    angle[0] = atan2(-axis.x, axis.z);
    angle[1] = atan2(-axis.y, hypot(axis.x, axis.z));
    return gimbal_at(angle[0], angle[1]);
}

static void store(double *state, struct vec3 first, struct vec3 second)
{
    memcpy(state + 1, (double[]){first.x, first.y, first.z, second.x, second.y, second.z},
           6 * sizeof *state);
}

static void begin_spherical(const struct experiment *experiment, double nudge, double *state)
{
    const struct experiment_link *link = experiment->links;
    struct gimbal gimbal = gimbal_at(link->angle + nudge, link->side_angle);
    struct vec3 rate = vec3_scale(gimbal.way[0], -link->rate * cos(link->side_angle));
    state[STATE_WORK] = 0;
    store(state, vec3_scale(gimbal.out, -1),
          vec3_add_scaled(rate, gimbal.way[1], -link->side_rate));
}

/* Gives the pendulum at this instant, and its pivot's acceleration. */
static struct pendulum pendulum_at(const struct instant *instant, struct vec3 *accel)
{
    const struct pivot_drive *drive = &instant->experiment->pivot;
    double s = lesser(instant->time / drive->time, 1), spin = 2 * M_PI * drive->frequency;
    double turn = spin * instant->time;
    struct vec3 shake = {drive->shake.x * cos(turn + drive->phase.x),
                         drive->shake.y * cos(turn + drive->phase.y),
                         drive->shake.z * cos(turn + drive->phase.z)};
    *accel = vec3_add_scaled(vec3_scale(shake, -square(spin)), drive->move,
                             60 * s * (1 - s) * (1 - 2 * s) / square(drive->time));
    const double *state = instant->state;
    struct pendulum pendulum = {
        .rod = instant->experiment->pendulum.links[0].length,
        .gravity = instant->experiment->gravity,
        .pivot = vec3_add_scaled(shake, drive->move, s * s * s * (10 - 15 * s + 6 * s * s)),
        .axis = {state[1], state[2], state[3]},
        .axis_rate = {state[4], state[5], state[6]}};
    pendulum_tidy(&pendulum);
    return pendulum;
}

static void slope_spherical(const struct instant *instant, double *slope)
{
    const struct plane_link *link = instant->experiment->pendulum.links;
    struct vec3 accel;
    struct pendulum pendulum = pendulum_at(instant, &accel);
    double angle[ANGLES];
    struct gimbal gimbal = gimbal_of(pendulum.axis, angle);
    struct vec3 push = vec3_scale(pendulum.axis_rate, -link->friction); /* on the axis, N m */
    for (int i = 0; i < ANGLES; i++)
        push = vec3_add_scaled(push, gimbal.way[i], -instant->torque[i]);
    slope[STATE_WORK] =
        vec3_dot(vec3_add_scaled(push, accel, link->mass * link->length), pendulum.axis_rate);
    store(slope, pendulum.axis_rate,
          vec3_add_scaled(pendulum_swing(&pendulum, accel), push,
                          1 / (link->mass * square(link->length))));
}

static void tidy_spherical(double *state)
{
    struct pendulum pendulum = {.axis = {state[1], state[2], state[3]},
                                .axis_rate = {state[4], state[5], state[6]}};
    pendulum_tidy(&pendulum);
    store(state, pendulum.axis, pendulum.axis_rate);
}

static void observe_spherical(const struct instant *instant, struct observation *seen)
{
    const struct plane_link *link = instant->experiment->pendulum.links;
    struct vec3 accel;
    struct pendulum pendulum = pendulum_at(instant, &accel);
    struct gimbal gimbal = gimbal_of(pendulum.axis, seen->angle);
    double inertia = link->mass * square(link->length);
    seen->rate[0] = -vec3_dot(pendulum.axis_rate, gimbal.way[0]) / cos(seen->angle[1]);
    seen->rate[1] = -vec3_dot(pendulum.axis_rate, gimbal.way[1]);
    seen->pivot = pendulum.pivot;
    seen->end[0] = pendulum_bob(&pendulum, accel).position;
    seen->tension[0] = link->mass * pendulum_tension(&pendulum, accel);
    seen->kinetic = inertia * vec3_dot(pendulum.axis_rate, pendulum.axis_rate) / 2;
    seen->potential = -link->mass * pendulum.gravity * link->length * pendulum.axis.z;
    seen->tilt = vec3_angle(pendulum.axis, VEC3_UP);
    seen->momentum = inertia * vec3_cross(pendulum.axis, pendulum.axis_rate).z;
}

const struct mechanics spherical_mechanics = {7, begin_spherical, slope_spherical, tidy_spherical,
                                              observe_spherical};
