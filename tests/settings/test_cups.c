/* The keys `cup` and `cups`, and the payload that follows from them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "settings/settings.h"
#include "support/check.h"

static struct settings settings;
static struct error error;
static const struct payload *const payload = &settings.profile.payload;
static const struct vessel *const first = settings.profile.payload.vessels;

static bool load(const char *text, const char *set)
{
    settings_free(&settings);
    const struct settings_sources sources = {
        .rig = "ideal", .profile_text = text, .set = {set}, .set_count = set != NULL};
    return settings_load(&settings, &sources, &error);
}

/* Also checks that the settings' own text gives the same payload. */
static void must_load(const char *text, const char *set)
{
    assert_succeeds(load(text, set), error);
    static struct settings again;
    char *written = settings_text(&settings);
    assert_succeeds(settings_from_text(&again, written, NULL, &error), error);
    assert_true(payload_equal(payload, &again.profile.payload));
    settings_free(&again);
    free(written);
}

static void volumes_and_masses_follow_the_shape(void **state)
{
    (void)state;
    must_load("cup: {length: 120 mm, width: 80 mm, height: 70 mm, volume: 384 ml}", NULL);
    assert_near(first->fill, 0.04, 1e-12);
    struct body body = payload_body(payload, 0);
    assert_near(body.mass, 0.384 * 0.9982, 1e-12);
    assert_near(body.inertia.z.z, body.mass * (square(0.12) + square(0.08)) / 12, 1e-12);
    assert_near(payload_extent(payload, (struct vec3){0.6, 0, -0.8}), 0.036 + 0.032, 1e-12);

    must_load("cup: {wall: [[0, 0], [80 mm, 60 mm]], fill: 40 mm}", NULL);
    body = payload_body(payload, 0);
    assert_near(body.mass, 998.2 * M_PI * square(0.03) * 0.04 / 3, 1e-12);
    assert_near(body.centre.z, -0.01, 1e-12);
    assert_near(body.inertia.z.z, 0.3 * body.mass * square(0.03), 1e-12);
    assert_near(payload_freeboard(payload), 0.04, 1e-12);
}

static void the_catalogue_loads(void **state)
{
    (void)state;
    static const char *const names[] = {"paper-cup", "mug",    "tumbler",       "wine-glass",
                                        "bowl",      "beaker", "conical-flask", "food-tray"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char text[64];
        snprintf(text, sizeof text, "cup: %s", names[i]);
        must_load(text, NULL);
        assert_between(payload_liquid_mass(payload), 0.1, 0.55);
        assert_between(payload_main_mode(payload).frequency / (2 * M_PI), 1.5, 4.5);
    }
}

static void a_later_shape_or_fill_replaces_the_earlier(void **state)
{
    (void)state;
    must_load("cup: {base: bowl, volume: 200 ml}\nliquid: oil", NULL);
    assert_near(payload_liquid_mass(payload), 0.183, 1e-9);
    must_load("cup: {base: bowl, volume: 200 ml}", "cup.fill=50mm");
    assert_near(first->fill, 0.05, 0);
    must_load("cup: bowl", "cup.radius=40mm");
    assert_near(vessel_volume(first, first->height), M_PI * square(0.04) * 0.065, 1e-12);
    must_load("cup: food-tray", "cup.wall=[[0, 20mm], [90mm, 30mm]]");
    assert_true(payload_is_round(payload));
    assert_near(first->height, 0.09, 0);
}

static void a_long_outline_keeps_its_shape(void **state)
{
    (void)state;
    static char text[16000] = "cup: {fill: 50 mm, wall: [";
    for (int i = 0; i <= 200; i++)
        sprintf(text + strlen(text), "[%.9f, %.9f], ", 0.05 * (1 - cos(i * M_PI / 400)),
                0.05 * sin(i * M_PI / 400));
    sprintf(text + strlen(text), "[0.06, 0.05]]}");
    must_load(text, NULL);
    assert_near(square(payload_main_mode(payload).frequency) / GRAVITY * 0.05, 1.5599, 0.004);
}

static void a_tray_has_one_floor_and_starts_at_its_first_cup(void **state)
{
    (void)state;
    must_load("liquid: oil\ncups:\n- {at: [10 mm, 0], fill: 60 mm}\n"
              "- {at: [10 mm, 90 mm], base: mug, fill: 50 mm, liquid: milk}",
              "cups.2.fill=45mm");
    assert_int_equal(payload->liquid_count, 2);
    assert_near(vec3_length(vec3_sub(payload->liquids[1].at, (struct vec3){0, 0.09, -0.015})), 0,
                1e-12);
    assert_near(first[0].density, 915, 0);
    assert_near(first[1].density, 1030, 0);
    assert_int_equal(settings.rig.robot.held_count, 2);
    assert_false(payload_is_round(payload));
}

static void a_range_of_fills_is_covered_closely(void **state)
{
    (void)state;
    must_load("cup.fill: 40 mm..70 mm", NULL);
    assert_int_equal(payload->liquid_count, 2);
    assert_near(payload->liquids[1].at.z, -0.03, 1e-12);
    assert_near(payload_freeboard(payload), 0.01, 1e-12);
    must_load("cup: {base: food-tray, fill: 15..35 mm}", NULL);
    for (int mm = 15; mm <= 35; mm++) {
        double wanted = sqrt(GRAVITY * M_PI / 0.16 * tanh(M_PI * mm / 160)), nearest = INFINITY;
        for (int i = 0; i < payload->liquid_count; i++)
            nearest = lesser(
                nearest, fabs(slosh_mode(&payload->liquids[i], NULL, 0, 0).frequency / wanted - 1));
        assert_below(nearest, 0.04);
    }
}

static void what_cannot_be_is_refused_with_the_reason(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cup.wall: [[0, 30 mm]]", "cup.wall needs two or more"},
        {"cup.wall: [[30 mm, 0], [40 mm, 90 mm]]", "beginning at height 0"},
        {"cup.wall: [[0, 3 cm], [9 cm, 4 cm], [8 cm, 4 cm]]", "cup.wall.3 is no higher"},
        {"cup.wall: [[0, 3 cm], [9 cm, 0]]", "closes the vessel"},
        {"cup.wall: [[0, 3 cm], [9 cm, -1 cm]]", "below the limit"},
        {"cup.wall: [[0, 30], [90, 40]]", "Did you mean \"30 mm\"?"},
        {"cup.wall: [[0, 3 cm], [5 cm, 4 cm]]", "leaves no rim"},
        {"cup: {wall: [[0, 1 cm], [2 cm, 9 cm]], fill: 1 cm}", "leans out by 76 deg"},
        {"cup: {wall: [[0, 9 cm], [2 cm, 1 cm]], fill: 1 cm}", "leans in by 76 deg"},
        {"cup: {wall: [[0, 0], [9 cm, 2 cm]], fill: 1 cm}", "surface tension"},
        {"cup: {base: bowl, height: 90 mm}", "above the wall's top"},
        {"cup: {radius: 3 cm, length: 9 cm, width: 5 cm}", "two shapes"},
        {"cup: {length: 9 cm}", "both length and width"},
        {"cup: {fill: 5 cm, volume: 100 ml}", "Give one of them"},
        {"cup: {volume: 1 l}", "the cup holds 226.2 ml"},
        {"cup: {volume: 1 ml}", "needs 2 mm"},
        {"cup: {volume: 200}", "Did you mean \"200 ml\"?"},
        {"cup: {fill: 70 mm..40 mm}", "must rise"},
        {"cup: {base: food-tray, fill: 2 mm..45 mm}", "too wide a range"},
        {"cup: mog", "\"mug\""},
        {"cups: [mug, bowl]", "cups.2 stands inside cup 1"},
        {"cups: [mug]\ncup.fill: 5 cm", "cups.2.fill"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (load(cases[i][0], NULL))
            fail_msg("accepted %s", cases[i][0]);
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(volumes_and_masses_follow_the_shape),
        cmocka_unit_test(the_catalogue_loads),
        cmocka_unit_test(a_later_shape_or_fill_replaces_the_earlier),
        cmocka_unit_test(a_long_outline_keeps_its_shape),
        cmocka_unit_test(a_tray_has_one_floor_and_starts_at_its_first_cup),
        cmocka_unit_test(a_range_of_fills_is_covered_closely),
        cmocka_unit_test(what_cannot_be_is_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
