#include "model/plane.h"

/* The constants of the equations of motion. */
struct terms {
    double inertia[PLANE_LINKS]; /* about each joint, with the second link's mass on the first */
    double coupling;             /* kg m^2 */
    double weight[PLANE_LINKS];  /* gravity's torque with the link level, N m */
};

static struct terms terms_of(const struct plane_pendulum *pendulum)
{
    struct plane_link a = pendulum->links[0];
    struct plane_link b = pendulum->link_count > 1 ? pendulum->links[1] : (struct plane_link){0};
    return (struct terms){
        .inertia = {a.inertia + a.mass * square(a.centre) + b.mass * square(a.length),
                    b.inertia + b.mass * square(b.centre)},
        .coupling = b.mass * a.length * b.centre,
        .weight = {(a.mass * a.centre + b.mass * a.length) * pendulum->gravity,
                   b.mass * b.centre * pendulum->gravity}};
}

static void add_friction(const struct plane_pendulum *pendulum, const struct plane_state *state,
                         const double torque[PLANE_LINKS], double total[PLANE_LINKS])
{
    double between = pendulum->link_count > 1
                         ? pendulum->links[1].friction * (state->rate[1] - state->rate[0])
                         : 0;
    total[0] = torque[0] - pendulum->links[0].friction * state->rate[0] + between;
    total[1] = torque[1] - between;
}

void plane_accelerate(const struct plane_pendulum *pendulum, const struct plane_state *state,
                      const double torque[PLANE_LINKS], double accel[PLANE_LINKS])
{
    struct terms terms = terms_of(pendulum);
    double push[PLANE_LINKS];
    add_friction(pendulum, state, torque, push);
    push[0] -= terms.weight[0] * sin(state->angle[0]);
    if (pendulum->link_count == 1) {
        accel[0] = push[0] / terms.inertia[0];
        accel[1] = 0;
        return;
    }
    double apart = state->angle[0] - state->angle[1];
    double cross = terms.coupling * cos(apart), fling = terms.coupling * sin(apart);
    push[0] -= fling * square(state->rate[1]);
    push[1] += fling * square(state->rate[0]) - terms.weight[1] * sin(state->angle[1]);
    double determinant = terms.inertia[0] * terms.inertia[1] - square(cross);
    accel[0] = (terms.inertia[1] * push[0] - cross * push[1]) / determinant;
    accel[1] = (terms.inertia[0] * push[1] - cross * push[0]) / determinant;
}

double plane_accelerate_linear(const struct plane_pendulum *pendulum,
                               const struct plane_state *state, double torque)
{
    struct terms terms = terms_of(pendulum);
    double friction = pendulum->links[0].friction * state->rate[0];
    return (torque - friction - terms.weight[0] * state->angle[0]) / terms.inertia[0];
}

double plane_power(const struct plane_pendulum *pendulum, const struct plane_state *state,
                   const double torque[PLANE_LINKS])
{
    double total[PLANE_LINKS];
    add_friction(pendulum, state, torque, total);
    return total[0] * state->rate[0] + total[1] * state->rate[1];
}

double plane_kinetic(const struct plane_pendulum *pendulum, const struct plane_state *state)
{
    struct terms terms = terms_of(pendulum);
    const double *rate = state->rate;
    return (terms.inertia[0] * square(rate[0]) + terms.inertia[1] * square(rate[1])) / 2 +
           terms.coupling * cos(state->angle[0] - state->angle[1]) * rate[0] * rate[1];
}

double plane_potential(const struct plane_pendulum *pendulum, const struct plane_state *state)
{
    struct terms terms = terms_of(pendulum);
    return -terms.weight[0] * cos(state->angle[0]) - terms.weight[1] * cos(state->angle[1]);
}

static struct vec3 along(double angle)
{
    return (struct vec3){sin(angle), 0, -cos(angle)};
}

void plane_ends(const struct plane_pendulum *pendulum, const struct plane_state *state,
                struct vec3 end[PLANE_LINKS])
{
    end[0] = vec3_scale(along(state->angle[0]), pendulum->links[0].length);
    end[1] = vec3_add_scaled(end[0], along(state->angle[1]), pendulum->links[1].length);
}

void plane_tensions(const struct plane_pendulum *pendulum, const struct plane_state *state,
                    const double accel[PLANE_LINKS], double tension[PLANE_LINKS])
{
    struct vec3 felt = {0, 0, pendulum->gravity}; /* specific force at the link's joint */
    struct vec3 force[PLANE_LINKS] = {0};         /* that each link's own mass needs */
    for (int i = 0; i < pendulum->link_count; i++) {
        const struct plane_link *link = &pendulum->links[i];
        struct vec3 out = along(state->angle[i]), across = {-out.z, 0, out.x};
        struct vec3 swing =
            vec3_add_scaled(vec3_scale(across, accel[i]), out, -square(state->rate[i]));
        force[i] = vec3_scale(vec3_add_scaled(felt, swing, link->centre), link->mass);
        felt = vec3_add_scaled(felt, swing, link->length);
    }
    tension[0] = -vec3_dot(vec3_add(force[0], force[1]), along(state->angle[0]));
    tension[1] = -vec3_dot(force[1], along(state->angle[1]));
}

double plane_linear_period(const struct plane_pendulum *pendulum)
{
    struct terms terms = terms_of(pendulum);
    return 2 * M_PI * sqrt(terms.inertia[0] / terms.weight[0]);
}

double plane_period(const struct plane_pendulum *pendulum, const struct plane_state *state)
{
    /* The elliptic integral, by the arithmetic-geometric mean of 1 and cos(amplitude / 2). */
    double climb = plane_kinetic(pendulum, state) / (2 * terms_of(pendulum).weight[0]);
    double a = 1, b = sqrt(square(cos(state->angle[0] / 2)) - climb);
    for (int i = 0; i < 12; i++) {
        double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return plane_linear_period(pendulum) / a;
}
