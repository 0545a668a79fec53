/* The integrators, on y' = y cos t and an oscillator, whose solutions are known. */
#include "math/integrate.h"
#include "support/check.h"

static void slope(const void *context, double time, const double *state, double *rates)
{
    (void)context;
    rates[0] = state[0] * cos(time);
    rates[1] = state[2];
    rates[2] = -state[1];
}

static double miss(double time, const double *state)
{
    return fabs(state[0] - exp(sin(time))) + fabs(state[1] - cos(time));
}

struct errors {
    double at_steps, between;
    long steps;
};

/* Dormand-Prince is held to a fixed step by where each step must end. */
static struct errors solve(enum ode_method method, double step, double tolerance)
{
    struct integrator integrator = {.ode = {3, slope, NULL, method, step, tolerance}};
    integrator_start(&integrator, 0, (double[]){1, 1, 0});
    struct errors errors = {0};
    for (int i = 1; integrator.time < 4; i++) {
        assert_true(integrator_step(&integrator, tolerance < 1 ? 4 : i * step));
        double inside = integrator.began + 0.4 * (integrator.time - integrator.began), state[3];
        integrator_at(&integrator, inside, state);
        errors.between = greater(errors.between, miss(inside, state));
        errors.at_steps = greater(errors.at_steps, miss(integrator.time, integrator.state));
    }
    errors.steps = integrator.steps;
    return errors;
}

static void each_converges_at_its_order(void **state)
{
    (void)state;
    static const double orders[] = {[ODE_EULER] = 1, [ODE_RK4] = 4, [ODE_DORMAND_PRINCE] = 5};
    for (enum ode_method method = ODE_EULER; method <= ODE_DORMAND_PRINCE; method++) {
        struct errors coarse = solve(method, 1.0 / 32, 1), fine = solve(method, 1.0 / 64, 1);
        double order = log2(coarse.at_steps / fine.at_steps);
        print_message("order %.2f\n", order);
        assert_near(order, orders[method], 0.1);
        assert_near(log2(coarse.between / fine.between), orders[method], 0.15);
    }
}

static void adaptive_error_follows_the_tolerance(void **state)
{
    (void)state;
    for (int digits = 5; digits <= 13; digits += 2) {
        double tolerance = pow(10, -digits);
        struct errors errors = solve(ODE_DORMAND_PRINCE, 1, tolerance);
        assert_between(errors.between, tolerance / 100, 100 * tolerance);
        assert_below((double)errors.steps, 3 * pow(tolerance, -0.2));
    }
}

static void explode(const void *context, double time, const double *state, double *rates)
{
    (void)context, (void)time;
    rates[0] = square(state[0]);
}

static void a_solution_that_blows_up_ends_the_run(void **state)
{
    (void)state;
    for (enum ode_method method = ODE_EULER; method <= ODE_DORMAND_PRINCE; method++) {
        struct integrator integrator = {.ode = {1, explode, NULL, method, 0.01, 1e-9}};
        integrator_start(&integrator, 0, (double[]){1}); /* 1 / (1 - t) */
        while (integrator.time < 2 && integrator_step(&integrator, 2))
            assert_true(isfinite(integrator.state[0]));
        assert_between(integrator.time, 0.99, 1.2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_converges_at_its_order),
        cmocka_unit_test(adaptive_error_follows_the_tolerance),
        cmocka_unit_test(a_solution_that_blows_up_ends_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
