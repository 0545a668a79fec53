/* The spherical pendulum, free and steered. */
#include "model/steering.h"
#include "support/check.h"

static void coast(struct pendulum *p, double dt)
{
    /* The midpoint rule, with the pivot still. */
    struct pendulum half = *p;
    half.axis = vec3_add_scaled(p->axis, p->axis_rate, dt / 2);
    half.axis_rate = vec3_add_scaled(p->axis_rate, pendulum_swing(p, (struct vec3){0}), dt / 2);
    p->axis = vec3_add_scaled(p->axis, half.axis_rate, dt);
    p->axis_rate = vec3_add_scaled(p->axis_rate, pendulum_swing(&half, (struct vec3){0}), dt);
}

static double energy(const struct pendulum *p)
{
    return square(p->rod) * vec3_dot(p->axis_rate, p->axis_rate) / 2 - GRAVITY * p->rod * p->axis.z;
}

static void a_free_pendulum_keeps_its_energy_and_angular_momentum(void **state)
{
    (void)state;
    struct pendulum p = pendulum_hanging(0.48, (struct vec3){0});
    p.axis = (struct vec3){sin(1), 0, cos(1)};
    p.axis_rate = (struct vec3){0, 2, 0};
    const double start = energy(&p), momentum = vec3_cross(p.axis, p.axis_rate).z;
    for (int i = 0; i < 200000; i++)
        coast(&p, 2e-5);
    assert_near(energy(&p), start, 1e-7);
    assert_near(vec3_cross(p.axis, p.axis_rate).z, momentum, 1e-7);
    assert_near(vec3_length(p.axis), 1, 1e-8);
}

static void the_bob_feels_no_sideways_force(void **state)
{
    (void)state;
    struct pendulum p = pendulum_hanging(0.24, (struct vec3){0});
    p.axis = (struct vec3){sin(0.4), 0, cos(0.4)};
    p.axis_rate = (struct vec3){1.5 * cos(0.4), 0, -1.5 * sin(0.4)};
    const struct vec3 pivot_accel = {3, 0, -1};
    struct cup_motion bob = pendulum_bob(&p, pivot_accel);
    assert_near((bob.accel.z + GRAVITY) * tan(0.4), bob.accel.x, 1e-12);
    assert_near(vec3_length(specific_force(bob.accel)), pendulum_tension(&p, pivot_accel), 1e-12);
}

/* Least effort from rest to rest is the polynomial of degree nine, whatever the rod. */
static void steering_arrives_at_rest_at_the_horizon(void **state)
{
    (void)state;
    const struct vec3 target = {0.3, -0.1, 0.1};
    const double duration = 1.28, dt = 0.02;
    for (int ratio = 3; ratio <= 9; ratio += 3) {
        struct steering steering = {.pendulum = pendulum_hanging(0.08 * ratio, (struct vec3){0})};
        for (int i = 1; i <= 64 - STEERING_LEAST_STEPS; i++) {
            const struct aim aim = {{target}, duration - (i - 1) * dt};
            steering_step(&steering, &aim, &aim, dt);
            double u = i * dt / duration;
            double progress = pow(u, 5) * (126 + u * (-420 + u * (540 + u * (-315 + u * 70))));
            assert_vec3_near(steering_bob(&steering).position, vec3_scale(target, progress), 0.003);
        }
        assert_vec3_near(steering_bob(&steering).position, target, 3e-4);
    }
}

static void steering_with_a_fixed_horizon_stills_a_swing(void **state)
{
    (void)state;
    struct steering steering = {.pendulum = pendulum_hanging(0.48, (struct vec3){0})};
    steering.pendulum.axis_rate = (struct vec3){0.5, -1, 0};
    const struct aim aim = {{{0.05, 0, 0.02}}, 0.6};
    for (int i = 0; i < 250; i++)
        steering_step(&steering, &aim, &aim, 0.01);
    assert_vec3_near(steering_bob(&steering).position, aim.d[0], 1e-6);
    assert_vec3_near(steering.pendulum.axis, VEC3_UP, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_free_pendulum_keeps_its_energy_and_angular_momentum),
        cmocka_unit_test(the_bob_feels_no_sideways_force),
        cmocka_unit_test(steering_arrives_at_rest_at_the_horizon),
        cmocka_unit_test(steering_with_a_fixed_horizon_stills_a_swing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
