/* Splines, timings and paths: each derivative against differences of the one below it. */
#include "math/spline.h"
#include "plan/strategies/timing.h"
#include "support/check.h"

#define H 1e-6

static void a_quintic_is_found_from_its_ends(void **state)
{
    (void)state;
    const struct quintic known = {{1, -2, 3, 4, 5, -2}};
    struct quintic found = quintic_between(quintic_at(&known, 0), quintic_at(&known, 0.7), 0.7);
    for (int i = 0; i < 6; i++)
        assert_near(found.c[i], known.c[i], 1e-11);
    /* 24 + 120 t - 120 t^2 peaks at t = 0.5. */
    assert_near(quintic_peak_third(&known, 0.7), 54, 1e-12);
    assert_near(quintic_peak_third(&known, 2), 216, 1e-12);
}

static void a_spline_of_either_degree_fits_a_cubic_exactly(void **state)
{
    (void)state;
    const struct quintic known = {{1, -2, 3, 4}};
    for (int degree = 3; degree <= 5; degree += 2) {
        double points[12], value;
        const struct spline spline = {degree, 7, 1, 1.4, points};
        struct spline_fit fit = spline_fit_begin(spline);
        assert_false(spline_fit_solve(&fit, 0, points));
        for (int i = 0; i <= 70; i++)
            spline_fit_add(&fit, 0.02 * i, 0, &(double){quintic_at(&known, 0.02 * i).value}, 1);
        assert_true(spline_fit_solve(&fit, 1, points));
        spline_fit_free(&fit);
        const struct slopes at = quintic_at(&known, 0.93);
        const double expected[] = {at.value, at.first, at.second, 24};
        for (int order = 0; order < 4; order++) {
            spline_at(&spline, 0.93, order, &value);
            assert_near(value, expected[order], 1e-8);
        }
    }
}

static void check_timing(struct timing timing, int continuous)
{
    double before[PATH_ORDERS], at[PATH_ORDERS], after[PATH_ORDERS], breaks[TIMING_BREAKS];
    for (int i = 0; i < 100; i++) {
        double time = (i + 0.377) / 100 * timing.duration;
        timing_at(&timing, time - H, before);
        timing_at(&timing, time, at);
        timing_at(&timing, time + H, after);
        for (int order = 1; order <= continuous; order++)
            assert_near((after[order - 1] - before[order - 1]) / (2 * H), at[order], 1e-5);
    }
    int count = timing_breaks(&timing, breaks);
    for (int i = 0; i < count; i++) {
        assert_true(i == 0 || breaks[i] >= breaks[i - 1]);
        timing_at(&timing, breaks[i] - 1e-12, before);
        timing_at(&timing, breaks[i] + 1e-12, after);
        for (int order = 0; order <= continuous; order++)
            assert_near(after[order], before[order], 1e-7);
    }
    assert_true(breaks[0] == 0 && after[0] == 1);
}

static void timings_are_as_smooth_as_their_strategies_need(void **state)
{
    (void)state;
    const struct path line = path_line((struct vec3){0}, VEC3_UP);
    const struct path endless = {.kind = PATH_LOOP, .length = 400};
    for (int variant = 0; variant < SMOOTH_TIMINGS; variant++) {
        check_timing(timing_smooth(&line, variant, 1.3), 4);
        check_timing(timing_smooth(&endless, variant, 3000), 4);
    }
    check_timing(timing_boxed(1.8, 0.35, (double[]){0.256}, 1), 2);
    check_timing((struct timing){.law = TIMING_QUINTIC, .duration = 5, .cruise = 3}, 2);
}

static void check_path(struct path path)
{
    const struct timing timing = {.law = TIMING_NONIC, .duration = 8};
    for (int i = 0; i < 40; i++) {
        struct path_point points[3];
        for (int k = 0; k < 3; k++) {
            double progress[PATH_ORDERS];
            timing_at(&timing, 0.2 * i + 0.1 + (k - 1) * H, progress);
            points[k] = path_travelled(&path, progress);
        }
        for (int order = 1; order < PATH_ORDERS; order++) {
            struct vec3 change = vec3_sub(points[2].d[order - 1], points[0].d[order - 1]);
            assert_vec3_near(vec3_scale(change, 1 / (2 * H)), points[1].d[order],
                             1e-6 * (1 + vec3_length(points[1].d[order])));
        }
    }
    assert_vec3_near(path_at(&path, 0).d[0], path.from, 1e-14);
    assert_vec3_near(path_at(&path, 1).d[0], path.to, 1e-14);
    path_free(&path);
}

static void paths_give_their_true_derivatives(void **state)
{
    (void)state;
    const struct vec3 from = {0.3, 0, 0.1}, there_and_back[] = {{0.3, 0.1, 0.1}, {0.3, 0, 0.1}};
    const struct vec3 points[] = {{0.3, 0.1, 0.1}, {0.3, 0.1, 0.1}, {0.4, 0.1, 0.2}, {0.2, 0, 0.1}};
    const struct vec3 inward = vec3_sub((struct vec3){0.35, 0, 0.1}, from);
    check_path(
        path_loop(from, (struct loop_shape){vec3_cross(inward, VEC3_UP), .versine = inward}, 1.25));
    check_path(path_loop(from, (struct loop_shape){{0.1, 0, 0}, .twice = {0, 0, 0.03}}, -1));
    check_path(path_through(from, points, COUNT_OF(points), 0.02));
    check_path(path_through(from, there_and_back, COUNT_OF(there_and_back), 0.02));
    check_path(path_along(from, points, COUNT_OF(points), 0.02));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quintic_is_found_from_its_ends),
        cmocka_unit_test(a_spline_of_either_degree_fits_a_cubic_exactly),
        cmocka_unit_test(timings_are_as_smooth_as_their_strategies_need),
        cmocka_unit_test(paths_give_their_true_derivatives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
