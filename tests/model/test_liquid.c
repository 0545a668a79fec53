#include <stdlib.h>

#include "math/random.h"
#include "model/liquid_fine.h"
#include "support/check.h"

#define STEP 0.001 /* s */

struct cupful {
    struct liquid_model model;
    struct liquid_stepper stepper;
    struct liquid liquid;
};

static const struct liquid_drive still = {.axial = GRAVITY};

static struct cupful cupful_of(struct cup cup, double pitch)
{
    struct cupful cupful = {.liquid = liquid_at_rest()};
    liquid_model_init(&cupful.model, &cup);
    liquid_stepper_init(&cupful.stepper, &cupful.model, STEP, pitch);
    return cupful;
}

static double step(struct cupful *cupful, struct liquid_drive drive)
{
    return liquid_step(&cupful->liquid, &cupful->model, &cupful->stepper, &drive);
}

static void has_the_known_modes_of_the_default_cup(void **state)
{
    (void)state;
    const struct liquid_model model = cupful_of(CUP_DEFAULT, 1).model;
    const double hertz[] = {3.90, 6.65, 8.41}, gain[] = {1.539, 0.389, 0.238};
    const double depth[] = {0.0310, 0.0113, 0.0070};
    for (int n = 0; n < 3; n++) {
        assert_near(liquid_frequency(&model, n) / (2 * M_PI), hertz[n], 0.005);
        assert_near(model.gain[n], gain[n], 0.0005);
        assert_near(model.depth[n], depth[n], 0.00005);
    }
    assert_near(liquid_frequency(&model, SHAPE_RING) / (2 * M_PI), 5.63, 0.005);
    assert_near(liquid_frequency(&model, SHAPE_SADDLE) / (2 * M_PI), 5.03, 0.005);
    assert_near(model.damping, 0.0063, 0.0001);
}

/* Whatever the pitch, and in both settings: the surface ends at right angles to the force. */
static void a_steady_force_leaves_a_plane(void **state)
{
    (void)state;
    struct cup syrup = CUP_DEFAULT;
    syrup.viscosity = 2;
    const struct liquid_drive drive = {.side = {0.6, -0.8}, .axial = 8};
    struct cupful cupful = cupful_of(syrup, 1.05);
    struct fine_liquid *fine = fine_liquid_create(&syrup, STEP, &cupful.liquid);
    double wave = 0, fine_wave = 0, plane = syrup.radius / 8;
    for (int i = 0; i < 1200; i++) {
        wave = step(&cupful, drive);
        fine_wave = fine_liquid_step(fine, &drive);
    }
    /* Height and flow both decay, which takes the square of the damping off a steady wave. */
    double short_by = square(cupful.model.damping) * GRAVITY / drive.axial;
    assert_near(wave, plane / (1 + short_by), 0.01 * plane);
    assert_near(fine_wave, wave, 0.05 * plane);
    free(fine);

    cupful = cupful_of(CUP_DEFAULT, 1);
    liquid_settle(&cupful.liquid, &cupful.model, &drive);
    for (int i = 0; i < 300; i++)
        assert_near(step(&cupful, drive), plane, 0.01 * plane);
}

static void resonance_builds_as_the_closed_form_says(void **state)
{
    (void)state;
    struct cupful cupful = cupful_of(CUP_DEFAULT, 1);
    const double w = liquid_frequency(&cupful.model, 0), zeta = cupful.model.damping, force = 0.01;
    const int steps = 4000;
    for (int i = 0; i < steps; i++)
        step(&cupful,
             (struct liquid_drive){.side = {force * sin(w * i * STEP), 0}, .axial = GRAVITY});
    double size = hypot(cupful.liquid.height[0].x, cupful.liquid.flow[0].x * w / GRAVITY);
    double steady = cupful.model.gain[0] * force / (2 * zeta * w * w);
    assert_near(size, steady * (1 - exp(-zeta * w * steps * STEP)), 0.015 * size);
}

/* The trades come from an energy, so each is minus the reverse one, weighted by the shapes' norms.
 */
static void tilting_trades_in_balance(void **state)
{
    (void)state;
    const struct liquid_model model = cupful_of(CUP_DEFAULT, 1).model;
    const double roots[] = {1.841184, 5.331443, 8.536316};
    const double ring_norm = 1, saddle_norm = (1 - square(2 / 3.054237)) / 2;
    for (int n = 0; n < 3; n++)
        for (int other = SHAPE_RING; other <= SHAPE_SADDLE; other++) {
            double ratio =
                (1 - 1 / square(roots[n])) / 2 / (other == SHAPE_RING ? ring_norm : saddle_norm);
            const double *to = model.trades[other * SHAPES + n].by;
            const double *from = model.trades[n * SHAPES + other].by;
            assert_near(to[CARRY_HEIGHT], -ratio * from[CARRY_FLOW], 1e-5);
            assert_near(to[LEVER], ratio * from[LEVER], 1e-7);
        }
}

/* An axis that goes once round a cone turns what it carries by the solid angle it encloses. */
static void its_axes_tilt_without_spinning(void **state)
{
    (void)state;
    const double lean = 0.4;
    struct liquid liquid = liquid_at_rest();
    for (int i = 0; i <= 2000; i++) {
        double around = 2 * M_PI * i / 2000;
        struct vec3 axis = {sin(lean) * cos(around), sin(lean) * sin(around), cos(lean)};
        liquid_feel(&liquid, &(struct cup_motion){.axis = axis});
    }
    liquid_feel(&liquid, &(struct cup_motion){.axis = VEC3_UP});
    assert_near(atan2(liquid.across.y, liquid.across.x), 2 * M_PI * (1 - cos(lean)), 1e-5);
}

static struct pair random_pair(struct random *random, double size)
{
    double x = size * random_normal(random);
    return (struct pair){x, size * random_normal(random)};
}

static void the_crest_is_the_highest_point_of_the_wall(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (int trial = 0; trial < 300; trial++) {
        struct pair slope = random_pair(&random, 1);
        struct pair saddle = random_pair(&random, pow(10, random_between(&random, -2, 2)));
        double highest = -INFINITY;
        for (int i = 0; i < 720; i++) {
            double phi = i * M_PI / 360;
            highest = greater(highest, slope.x * cos(phi) + slope.y * sin(phi) +
                                           saddle.x * cos(2 * phi) + saddle.y * sin(2 * phi));
        }
        assert_between(liquid_crest(0.5, slope, saddle) - 0.5, highest - 1e-12, 1.002 * highest);
    }
}

static void the_envelope_bounds_every_later_wave(void **state)
{
    (void)state;
    struct random random = random_seeded(2, 0);
    struct cupful cupful = cupful_of(CUP_DEFAULT, 1);
    for (int i = 0; i < 200; i++)
        step(&cupful, (struct liquid_drive){
                          random_pair(&random, 1), GRAVITY, random_pair(&random, 1), {0, 0}});
    double envelope = liquid_envelope(&cupful.liquid, &cupful.model), highest = 0;
    for (int i = 0; i < 2000; i++)
        highest = greater(highest, step(&cupful, still));
    assert_between(highest, envelope / 2, envelope);
}

/* How far the fine setting's highest crest is from the standard one's, for a free first mode. */
static double nonlinear_rise(double height)
{
    struct cupful cupful = cupful_of(CUP_DEFAULT, 1);
    cupful.liquid.height[0].x = height;
    struct fine_liquid *fine = fine_liquid_create(&CUP_DEFAULT, STEP, &cupful.liquid);
    double highest = 0, fine_highest = 0;
    for (int i = 0; i < 300; i++) {
        double wave = step(&cupful, still), fine_wave = fine_liquid_step(fine, &still);
        highest = i < 60 ? 0 : greater(highest, wave);
        fine_highest = i < 60 ? 0 : greater(fine_highest, fine_wave);
    }
    free(fine);
    return fine_highest - highest;
}

static void the_fine_setting_adds_the_square_of_the_wave(void **state)
{
    (void)state;
    assert_near(nonlinear_rise(1e-6), 0, 1e-9);
    assert_above(nonlinear_rise(0.002), 2e-5);
    assert_near(nonlinear_rise(0.002) / nonlinear_rise(0.001), 4, 0.3);
}

static void the_fine_setting_stays_finite_in_steep_waves(void **state)
{
    (void)state;
    struct cupful cupful = cupful_of(CUP_DEFAULT, 1);
    struct fine_liquid *fine = fine_liquid_create(&CUP_DEFAULT, 2 * STEP, &cupful.liquid);
    for (int i = 0; i < 2000; i++) {
        double t = 2 * STEP * i, force = t < 2 ? 0.4 : 0;
        struct liquid_drive drive = {.side = {force * sin(24 * t), force * sin(41 * t)},
                                     .axial = GRAVITY};
        assert_below(fine_liquid_step(fine, &drive), 1.5 * CUP_DEFAULT.radius);
    }
    free(fine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_the_known_modes_of_the_default_cup),
        cmocka_unit_test(a_steady_force_leaves_a_plane),
        cmocka_unit_test(resonance_builds_as_the_closed_form_says),
        cmocka_unit_test(tilting_trades_in_balance),
        cmocka_unit_test(its_axes_tilt_without_spinning),
        cmocka_unit_test(the_crest_is_the_highest_point_of_the_wall),
        cmocka_unit_test(the_envelope_bounds_every_later_wave),
        cmocka_unit_test(the_fine_setting_adds_the_square_of_the_wave),
        cmocka_unit_test(the_fine_setting_stays_finite_in_steep_waves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
