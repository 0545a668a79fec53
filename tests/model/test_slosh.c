/* The liquid's models against closed forms, conservation laws and each other. */
#include <stdlib.h>
#include <string.h>

#include "math/random.h"
#include "math/rotation.h"
#include "model/payload.h"
#include "model/slosh/equations.h"
#include "model/slosh/tangent.h"
#include "support/check.h"
#include "support/vessels.h"

#define STEP 0.002 /* s */
#define BOX vessel_box(0.12, 0.08, 0.04, 0.07)
#define CONE vessel_round((struct wall_point[]){{0, 0}, {0.06, 0.06}}, 2, 0.04)
#define TAPERED vessel_round((struct wall_point[]){{0, 0.029}, {0.11, 0.0435}}, 2, 0.09)

static struct payload payload;
static struct payload_stepper stepper;
static const struct slosh_model *const liquid = payload.liquids;

static void hold(struct vessel vessel, double frequency_scale)
{
    payload_of_vessel(&payload, vessel);
    payload_stepper_init(&stepper, &payload, STEP, frequency_scale);
}

static double step(bool is_accurate, struct payload_waves *waves, struct slosh_drive drive)
{
    return is_accurate ? accurate_step(&payload, &stepper, waves, &drive).wave
                       : slosh_wave(liquid, false, stepper.liquids, waves->liquids, &drive);
}

static double stiffness(int axis, int n)
{
    return square(slosh_mode(liquid, NULL, axis, n).frequency) / GRAVITY;
}

static void a_cylinder_has_the_modes_of_bessel(void **state)
{
    (void)state;
    const double roots[] = {1.841184, 5.331443, 8.536316, 11.706005, 14.863589}, radius = 0.03;
    for (int fills = 0; fills < 3; fills++) {
        const double fill = (double[]){0.004, 0.06, 0.5}[fills];
        hold(vessel_cylinder(radius, fill, 1), 1);
        for (int n = 0; n < SLOSH_MODES; n++) {
            struct slosh_mode mode = slosh_mode(liquid, NULL, n % 2, n);
            double xi = roots[n], depth = tanh(xi * fill / radius);
            assert_near(stiffness(0, n) * radius / (xi * depth), 1, 1e-3);
            assert_near(mode.gain / (2 * xi * depth / (xi * xi - 1)), 1, 1e-3);
            assert_near(mode.depth, 2 * radius / xi * tanh(xi * fill / (2 * radius)), 2e-5);
        }
    }
    hold(DEFAULT_VESSEL, 1);
    assert_near(liquid->damping, 0.0063, 0.0001);
}

static void other_vessels_have_their_known_modes(void **state)
{
    (void)state;
    struct wall_point sphere[MAX_WALL_POINTS] = {[MAX_WALL_POINTS - 1] = {0.06, 0.05}};
    for (int i = 0; i < MAX_WALL_POINTS - 1; i++) {
        double angle = i * M_PI / 2 / (MAX_WALL_POINTS - 2);
        sphere[i] = (struct wall_point){0.05 * (1 - cos(angle)), 0.05 * sin(angle)};
    }
    hold(vessel_round(sphere, MAX_WALL_POINTS, 0.05), 1);
    for (int n = 0; n < 3; n++)
        assert_near(stiffness(0, n) * 0.05 / ((double[]){1.5599, 5.277, 8.51}[n]), 1, 2e-3);
    hold(CONE, 1); /* its first mode is a plane, so the force drives no other */
    assert_near(stiffness(1, 0) * 0.04, 1, 1e-4);
    assert_near(slosh_mode(liquid, NULL, 1, 0).rest, 0, 1e-6);
    hold(BOX, 1);
    assert_near(stiffness(0, 0), M_PI / 0.12 * tanh(M_PI * 0.04 / 0.12), 1e-9);
    assert_near(stiffness(1, 1), 3 * M_PI / 0.08 * tanh(3 * M_PI * 0.04 / 0.08), 1e-9);
    assert_near(slosh_mode(liquid, NULL, 0, 0).gain / stiffness(0, 0), 4 * 0.12 / square(M_PI),
                1e-6);
}

static void a_steady_force_leaves_a_plane(void **state)
{
    (void)state;
    const struct slosh_drive drive = {.force = {0.3, -0.4, 8}};
    const struct vessel vessels[] = {DEFAULT_VESSEL, CONE, BOX};
    const double level = 0.04 / 16, corner = (0.06 * 0.3 + 0.04 * 0.4) / 8;
    /* In the cone the plane runs up the wall, and sinks a little to keep its volume. */
    const double planes[] = {0.03 / 16, 0.03 / 16, 0.04 / 15, level * (1 + level / 0.08),
                             corner,    corner};
    for (int i = 0; i < 6; i++) {
        struct payload_waves waves;
        hold(vessels[i / 2], 1.05);
        payload_settle(&payload, &waves, &drive);
        double mean = 0;
        for (int n = 0; n < 1000; n++)
            mean += step(i % 2, &waves, drive) / 1000;
        assert_near(mean, planes[i], 0.01 * planes[i]);
    }
}

static void resonance_builds_as_the_closed_form_says(void **state)
{
    (void)state;
    hold(TAPERED, 1);
    struct slosh_mode mode = slosh_mode(liquid, NULL, 0, 0);
    const double w = mode.frequency, zeta = liquid->damping, force = 0.002;
    const double steady = mode.gain * force / (2 * zeta * w * w);
    for (int model = 0; model < 2; model++) {
        struct payload_waves waves = {0};
        for (int i = 0; i < 2000; i++)
            step(model, &waves,
                 (struct slosh_drive){.force = {force * sin(w * i * STEP), 0, GRAVITY}});
        mode = slosh_mode(liquid, waves.liquids, 0, 0);
        assert_near(hypot(mode.height, mode.rate / w) / steady, 1 - exp(-zeta * w * 4), 0.01);
    }
}

/* A swing about y, seen from axes that spin at this rate about the vessel's own. */
static struct slosh_drive swing(double time, double spin)
{
    const double rate = 1.5 * sin(11 * time), accel = 16.5 * cos(11 * time);
    const struct mat3 axes = rotation_from_vector((struct vec3){0, 0, spin * time});
    struct slosh_drive drive = {mat3_unapply(axes, (struct vec3){0.5 * sin(7 * time), 0.2, 9}),
                                mat3_unapply(axes, (struct vec3){0, rate, spin}),
                                mat3_unapply(axes, (struct vec3){rate * spin, accel, 0})};
    return drive;
}

static void a_round_vessel_leaves_its_liquid_behind_when_it_spins(void **state)
{
    (void)state;
    hold(TAPERED, 1);
    for (int model = 0; model < 2; model++) {
        struct payload_waves plain = {0}, spun = {0};
        for (int i = 0; i < 500; i++) {
            double wave = step(model, &plain, swing(i * STEP, 0));
            assert_near(step(model, &spun, swing(i * STEP, 4)), wave, 0.005 * wave + 2e-5);
        }
    }
}

/* Which way the box is laid along x cannot matter, though its flows are series along x. */
static void a_box_is_the_same_turned_by_a_quarter(void **state)
{
    (void)state;
    const struct mat3 quarter = rotation_from_vector((struct vec3){0, 0, M_PI / 2});
    double seen[300];
    for (int turned = 0; turned < 2; turned++) {
        struct payload_waves waves = {0};
        hold(turned ? vessel_box(0.08, 0.12, 0.04, 0.07) : BOX, 1);
        for (int i = 0; i < 300; i++) {
            struct slosh_drive drive = swing(i * STEP, 3);
            drive.spin_rate.z = 10 * sin(9 * i * STEP);
            if (turned)
                drive = (struct slosh_drive){mat3_apply(quarter, drive.force),
                                             mat3_apply(quarter, drive.spin),
                                             mat3_apply(quarter, drive.spin_rate)};
            double wave = step(false, &waves, drive);
            assert_near(wave, turned ? seen[i] : wave, 0.02 * wave + 1e-5);
            seen[i] = wave;
        }
    }
}

static void the_envelope_bounds_every_later_wave(void **state)
{
    (void)state;
    for (int box = 0; box < 2; box++) {
        struct payload_waves waves = {0};
        hold(box ? BOX : TAPERED, 1);
        for (int i = 0; i < 200; i++)
            step(false, &waves, swing(i * STEP, 2));
        struct payload_waves rested = waves;
        double envelope = payload_envelope(&payload, &waves).wave, highest = 0;
        for (int i = 0; i < 1000; i++)
            highest = greater(highest, step(false, &waves, SLOSH_STILL));
        assert_between(highest, envelope / 2, envelope);
        payload_rest(&payload, &rested, 1000 * STEP, 1);
        assert_near(slosh_mode(liquid, rested.liquids, 0, 0).height,
                    slosh_mode(liquid, waves.liquids, 0, 0).height, 1e-12);
    }
}

/* The highest level of still liquid in this state, by a step of no length; and where it is. */
static double crest_of(struct slosh_state state, int *place)
{
    struct slosh_stepper instant;
    slosh_stepper_init(&instant, liquid, 0, 1);
    *place = slosh_crest_place(liquid->tables, &(struct forcing){0}, &state);
    return slosh_level_of_wave(liquid, slosh_wave(liquid, false, &instant, &state, &SLOSH_STILL));
}

static void the_crest_is_the_highest_place_of_the_wall(void **state)
{
    (void)state;
    const struct shape_id shapes[] = {{EVEN, 0}, {ODD_X, 0}, {ODD_Y, 0}, {EVEN, 1}, {ODD_BOTH, 0}};
    struct random random = random_seeded(1, 0);
    hold(DEFAULT_VESSEL, 1);
    for (int trial = 0; trial < 100; trial++) {
        struct slosh_state surface = {0};
        double by[COUNT_OF(shapes)], highest = -INFINITY, there = 0;
        for (size_t i = 0; i < COUNT_OF(shapes); i++)
            OF_SHAPE(surface.height, shapes[i]) = by[i] = random_normal(&random);
        for (int degrees = 0; degrees < 360; degrees++) {
            double phi = degrees * DEGREE;
            highest = greater(highest, by[0] + by[1] * cos(phi) + by[2] * sin(phi) +
                                           by[3] * cos(2 * phi) + by[4] * sin(2 * phi));
        }
        int place;
        double crest = crest_of(surface, &place);
        for (size_t i = 0; i < COUNT_OF(shapes); i++)
            there += by[i] * wall_weight(liquid->tables, shapes[i], place);
        assert_near(crest, highest, 0.025);
        assert_near(there, crest, 1e-5);
    }
}

/* Tadjbakhsh and Keller: in deep water a standing wave of height a has a crest of a + k a^2 / 2. */
static void a_standing_wave_has_the_crest_of_second_order_theory(void **state)
{
    (void)state;
    const double height = 0.001, k = M_PI / 0.1;
    struct vessel deep = vessel_box(0.1, 0.03, 0.2, 0.3);
    deep.viscosity = 1e-9;
    hold(deep, 1);
    struct payload_waves waves = {0};
    waves.liquids[0].height[ODD_X][0] = height;
    waves.liquids[0].height[EVEN][0] = k * square(height) / 2;
    for (int swings = 0; swings < 4; swings++) {
        double highest = 0;
        for (int i = 0; i < 100; i++)
            highest = greater(highest, step(true, &waves, SLOSH_STILL));
        assert_near(highest - height, k * square(height) / 2, 0.1 * k * square(height) / 2);
    }
}

static void waves_stay_finite_far_out_of_range(void **state)
{
    (void)state;
    hold(CONE, 1);
    for (int model = 0; model < 2; model++) {
        struct payload_waves waves = {0};
        for (int i = 0; i < 3000; i++) {
            struct slosh_drive fall = {{5, 0, -30}, {40, 0, 30}, {0, 900, 0}};
            assert_below(step(model, &waves, fall), 1000);
        }
    }
}

/* Runs a swing, changed by a bump of `size` in one of the drive's numbers. */
static void run_bumped(const struct slosh_view *view, int which, double size, double *coordinates,
                       double *parts, const struct slosh_tangent *tangent)
{
    struct slosh_state state = {0};
    for (int i = 0; i < 150; i++) {
        struct slosh_drive drive = swing(i * STEP, 2);
        double *numbers = (double *)&drive, bump = sin(i * STEP * 15);
        for (int n = 0; n < SLOSH_DRIVES; n++) /* a wave of a few millimetres */
            numbers[n] *= n == 2 ? 1 : 0.3;
        numbers[which] += size * bump;
        if (tangent) {
            ((float *)tangent->drive)[which * OCTET] = (float)bump;
            slosh_tangent_step(view, stepper.liquids, &state, &drive, tangent);
        }
        slosh_view_step(view, stepper.liquids, &state, &drive, parts);
    }
    if (tangent)
        slosh_tangent_finish(view, stepper.liquids, tangent);
    slosh_coordinates(view, &state, coordinates);
}

static double relative_error(const float *derivative, const double *after, const double *before,
                             int count, double size)
{
    double error = 0, whole = 0;
    for (int i = 0; i < count; i++) {
        error += square((after[i] - before[i]) / size - derivative[i * OCTET]);
        whole += square((after[i] - before[i]) / size);
    }
    return sqrt(error / whole);
}

static void the_tangent_agrees_with_differences(void **state)
{
    (void)state;
    static struct slosh_view view;
    for (int kind = 0; kind < 4; kind++) {
        hold(kind / 2 ? BOX : TAPERED, 1);
        payload.liquids[0].at = (struct vec3){0.03, -0.02, 0.01};
        slosh_view_init(&view, liquid, kind % 2);
        for (int which = 0; which < SLOSH_DRIVES; which++) {
            float drive[SLOSH_DRIVES * OCTET] = {0}, parts[MAX_WALL_PARTS * OCTET];
            float left[MAX_COORDINATES * OCTET] = {0};
            double end[2][MAX_COORDINATES], wall[2][MAX_WALL_PARTS];
            const struct slosh_tangent tangent = {OCTET, OCTET, 0, drive, left, parts};
            run_bumped(&view, which, 0, end[0], wall[0], &tangent);
            run_bumped(&view, which, 1e-3, end[1], wall[1], NULL);
            const double allowed = 0.12; /* it leaves weak links out */
            assert_below(relative_error(left, end[1], end[0], view.coordinate_count, 1e-3),
                         allowed);
            assert_below(relative_error(parts, wall[1], wall[0], view.part_count, 1e-3), allowed);
        }
    }
}

static void ringing_foretells_the_wall(void **state)
{
    (void)state;
    static struct slosh_view view;
    static float weights[40 * MAX_COORDINATES];
    hold(TAPERED, 1);
    slosh_view_init(&view, liquid, false);
    struct payload_waves waves = {0};
    for (int i = 0; i < 100; i++)
        step(false, &waves, swing(i * STEP, 2));
    double coordinates[MAX_COORDINATES];
    slosh_coordinates(&view, waves.liquids, coordinates);
    slosh_ringing(&view, STEP, 1, 40, weights);
    for (int n = 0; n < 40; n++) {
        int place;
        double crest = crest_of(*waves.liquids, &place), level = 0;
        for (int i = 0; i < view.coordinate_count; i++)
            level += view.weights[place][view.part_of[i]] * weights[i * 40 + n] * coordinates[i];
        assert_near(level, crest, 1e-8);
        step(false, &waves, SLOSH_STILL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cylinder_has_the_modes_of_bessel),
        cmocka_unit_test(other_vessels_have_their_known_modes),
        cmocka_unit_test(a_steady_force_leaves_a_plane),
        cmocka_unit_test(resonance_builds_as_the_closed_form_says),
        cmocka_unit_test(a_round_vessel_leaves_its_liquid_behind_when_it_spins),
        cmocka_unit_test(a_box_is_the_same_turned_by_a_quarter),
        cmocka_unit_test(the_envelope_bounds_every_later_wave),
        cmocka_unit_test(the_crest_is_the_highest_place_of_the_wall),
        cmocka_unit_test(a_standing_wave_has_the_crest_of_second_order_theory),
        cmocka_unit_test(waves_stay_finite_far_out_of_range),
        cmocka_unit_test(the_tangent_agrees_with_differences),
        cmocka_unit_test(ringing_foretells_the_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
