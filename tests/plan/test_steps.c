/* Paths, excitations and repeats, and one step after another. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/random.h"
#include "support/check.h"
#include "support/planning.h"

#define MIDDLE "start: [0.32, 0, 0.16]\n"

static const char *const strategies[] = {"level", "shaped", "tilt", "pendulum"};
static const struct vec3 middle = {0.32, 0, 0.16};
static const struct vec3 corners[] = {
    {0.32, 0, 0.16}, {0.32, 0.1, 0.16}, {0.38, 0.1, 0.16}, {0.38, 0, 0.2}};

struct course {
    double duration;
    struct vec3 last, low, high;
    double nearest[COUNT_OF(corners)], off_lines, off_circle, turned, slowest;
};

static void follow(void *context, double time, const struct joint_state *joints, struct vec3 place)
{
    (void)joints;
    struct course *c = context;
    double off = INFINITY;
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        c->nearest[i] = fmin(c->nearest[i], vec3_length(vec3_off_line(c->last, place, corners[i])));
        off = i ? fmin(off, vec3_length(vec3_off_line(corners[i - 1], corners[i], place))) : off;
    }
    c->off_lines = fmax(c->off_lines, off);
    const struct vec3 centre = {0.32, 0.05, 0.16};
    struct vec3 before = vec3_sub(c->last, centre), now = vec3_sub(place, centre);
    c->off_circle = fmax(c->off_circle, fabs(vec3_length(now) - 0.05));
    c->turned += atan2(vec3_cross(before, now).z, vec3_dot(before, now));
    if (fabs(time / c->duration - 0.5) < 0.25)
        c->slowest = fmin(c->slowest, vec3_length(vec3_sub(place, c->last)) / 0.005);
    c->low =
        (struct vec3){fmin(c->low.x, place.x), fmin(c->low.y, place.y), fmin(c->low.z, place.z)};
    c->high =
        (struct vec3){fmax(c->high.x, place.x), fmax(c->high.y, place.y), fmax(c->high.z, place.z)};
    c->last = place;
}

static struct course course_of(const struct planned *planned)
{
    struct course course = {plan_duration(planned->plan), middle, middle, middle, {1, 1, 1, 1},
                            .slowest = INFINITY};
    trace_plan(planned, follow, &course);
    return course;
}

static void via_passes_its_points_without_stopping(void **state)
{
    (void)state;
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        const struct planned *planned = must_plan(
            "ideal",
            MIDDLE
            "strategy: %s\nsteps: [via: [[0.32, 0.1, 0.16], [0.38, 0.1, 0.16], [0.38, 0, 0.2]]]",
            strategies[s]);
        assert_vec3_near(judge_all(planned).end, corners[3], 1e-9);
        struct course course = course_of(planned);
        for (size_t i = 0; i < COUNT_OF(corners); i++)
            assert_below(course.nearest[i],
                         s < 2 ? 1e-4 : 0.005) /* the surface leans from the bob */;
        assert_below(course.off_lines, 0.011);
        assert_above(course.slowest, 0.02);
    }
}

static void circles_and_eights_have_their_shapes(void **state)
{
    (void)state;
    only_in_release();
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        const struct planned *planned = must_plan(
            "ideal",
            MIDDLE "strategy: %s\nsteps: [circle: {centre: [0.32, 0.05, 0.16], turns: -2.5}]",
            strategies[s]);
        assert_vec3_near(judge_all(planned).end, corners[1], 1e-9);
        struct course course = course_of(planned);
        assert_near(course.turned, -5 * M_PI, 1e-3);
        assert_below(course.off_circle, 0.008); /* the surface leans inward from the bob's circle */

        planned = must_plan("ideal",
                            MIDDLE "strategy: %s\nsteps: [eight: {size: [0.16, 0.06], plane: yz}]",
                            strategies[s]);
        assert_vec3_near(judge_all(planned).end, middle, 1e-9);
        course = course_of(planned);
        assert_vec3_near(vec3_sub(course.high, course.low), ((struct vec3){0, 0.16, 0.06}),
                         s < 2 ? 1e-4 : 0.012);
    }
}

static void write_circle(const char *name, const char *heading, const char *separator, double noise)
{
    FILE *file = fopen(scratch_path(name), "we");
    assert_non_null(file);
    struct random random = random_seeded(1, 0);
    fputs(heading, file);
    for (int i = 0; i <= 600; i++) {
        double angle = 2 * M_PI * i / 600, size = i % 600 ? noise : 0;
        double x = 0.32 + 0.05 * sin(angle) + size * random_normal(&random);
        double y = 0.05 - 0.05 * cos(angle) + size * random_normal(&random);
        fprintf(file, "%d%s%.*f%s%.*f%s0.16\r\n", i, separator, noise > 0 ? 3 : 9, x, separator,
                noise > 0 ? 3 : 9, y, separator);
    }
    fclose(file);
}

static void a_table_is_followed_even_when_rounded_and_noisy(void **state)
{
    (void)state;
    only_in_release();
    write_circle("clean.csv", "n,x,y,z\n", ",", 0);
    write_circle("noisy.csv", "\xef\xbb\xbfMy path\r\n\r\nN;X;Y;Z\r\n", ";", 0.0005);
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        double durations[2];
        for (int noisy = 0; noisy < 2; noisy++) {
            const struct planned *planned =
                must_plan("ideal", MIDDLE "strategy: %s\nsteps: [table: {file: %s.csv}]",
                          strategies[s], noisy ? "noisy" : "clean");
            assert_vec3_near(judge_all(planned).end, middle, 1e-9);
            struct course course = course_of(planned);
            assert_near(course.turned, 2 * M_PI, 1e-3);
            assert_below(course.off_circle, s < 2 ? 0.002 : 0.008);
            durations[noisy] = course.duration;
        }
        assert_below(durations[1], 1.3 * durations[0]);
    }
}

static void a_column_of_times_gives_a_table_its_duration(void **state)
{
    (void)state;
    static const char profile[] = MIDDLE "steps: [table: {file: timed.csv%s}]";
    scratch_file("timed.csv", "t,x,y,z\n1,0.32,0,0.16\n3,0.33,0.05,0.16\n5,0.32,0.1,0.16\n");
    assert_near(plan_duration(must_plan("ideal", profile, "")->plan), 4, 1e-12);
    assert_near(plan_duration(must_plan("ideal", profile, ", duration: 2")->plan), 2, 1e-12);
    scratch_file("timed.csv", "t,x,y,z\n1,0.32,0,0.16\n0,0.33,0.05,0.16\n");
    assert_contains(try_plan("ideal", profile, "")->error.text, "its times span -1 s");
}

struct swings {
    int joint, crossings;
    double home, last, furthest;
};

static void count_swings(void *context, double time, const struct joint_state *joints,
                         struct vec3 place)
{
    (void)time;
    struct swings *swings = context;
    double offset = (swings->joint < 0 ? place.y : joints->angle[swings->joint]) - swings->home;
    if (fabs(offset) > 1e-7) {
        swings->crossings += offset * swings->last < 0;
        swings->last = offset;
    }
    swings->furthest = fmax(swings->furthest, fabs(offset));
}

static struct swings swings_of(const struct planned *planned, int joint)
{
    double start[MAX_JOINTS];
    plan_start(planned->plan, start);
    struct swings swings = {.joint = joint, .home = joint < 0 ? 0 : start[joint]};
    trace_plan(planned, count_swings, &swings);
    assert_vec3_near(judge_joints(planned).end, middle, 1e-9);
    return swings;
}

static void excitations_have_their_amplitudes_and_frequencies(void **state)
{
    (void)state;
    struct swings swings = swings_of(
        must_plan(
            "so101", MIDDLE
            "steps: [sine: {joint: elbow_flex, amplitude: 3 deg, frequency: 1.5, duration: 4}]"),
        2);
    assert_near(swings.furthest, 3 * DEGREE, 1e-4);
    assert_int_equal(swings.crossings, 11);

    /* From 1 to 4 Hz in 5 s it makes 3 x 5 / ln 4 = 10.8 cycles. */
    swings = swings_of(
        must_plan("so101",
                  MIDDLE "steps: [chirp: {axis: y, amplitude: 1 mm, from: 1, to: 4, duration: 5}]"),
        -1);
    assert_near(swings.furthest, 0.001, 1e-5);
    assert_int_equal(swings.crossings, 21);

    const struct planned *planned = must_plan(
        "so101", MIDDLE "steps: [step: {joint: 4, amplitude: -5 deg, hold: 0.5, duration: 0.4}]");
    assert_near(plan_duration(planned->plan), 1.3, 1e-12);
    assert_near(swings_of(planned, 3).furthest, 5 * DEGREE, 1e-9);

    planned = must_plan("so101", MIDDLE "steps: [step: {axis: y, amplitude: 2 cm}]");
    assert_near(swings_of(planned, -1).furthest, 0.02, 1e-9);
    judge_all(planned);
}

static void too_strong_an_excitation_is_refused_with_one_that_is_not(void **state)
{
    (void)state;
    static const char profile[] =
        MIDDLE "steps: [chirp: {joint: 1, amplitude: %g deg, from: 1, to: 6, duration: 4}]";
    const char *advice = strstr(try_plan("so101", profile, 5.0)->error.text, "the amplitude to ");
    assert_non_null(advice);
    struct judgement verdict = judge_joints(must_plan("so101", profile, strtod(advice + 17, NULL)));
    assert_above(verdict.jerk, 0.9);
}

static void a_path_after_a_tilt_first_stands_the_cup_upright(void **state)
{
    (void)state;
    const struct planned *planned = must_plan(
        "ideal", MIDDLE
        "steps: [joints: {by: [10 deg, 0, 0, 12 deg, 0]}, dwell: 0.2, move: [0.32, 0.1, 0.16]]");
    struct judgement verdict = judge_joints(planned);
    assert_near(verdict.tilt, 12 * DEGREE, 1e-6);
    assert_below(verdict.wave, 0.002 + 0.0303 * tan(12 * DEGREE));
    assert_below(verdict.residual, 0.0005);
    assert_vec3_near(verdict.end, corners[1], 1e-9);
}

static void a_step_waits_for_the_wave_before_it_only_where_it_must(void **state)
{
    (void)state;
    static const char profile[] =
        ACROSS "strategy: level\nsteps: [move: {to: [0.3, 0.18, 0.14], duration: %g},"
               " move: {to: [0.3, 0, 0.14]%s}]";
    const struct planned *planned = must_plan("ideal", profile, 1.3, "");
    const struct step_summary *first = plan_step(planned->plan, 0),
                              *second = plan_step(planned->plan, 1);
    const double fade_time = 1 / (0.005 * 2 * M_PI * 3.9);
    assert_between(second->wait / (fade_time * log(first->usage.residual / 0.0005)), 0.9, 1.4);
    assert_near(plan_duration(planned->plan), 1.3 + second->wait + second->duration, 1e-9);
    assert_below(judge_joints(planned).residual, 0.0005);

    assert_true(plan_step(must_plan("ideal", profile, 2.5, "")->plan, 1)->wait == 0);
    assert_near(plan_duration(must_plan("ideal", profile, 1.3, ", duration: 1")->plan), 2.3, 1e-12);
}

static void waves_do_not_build_up_in_a_repeat(void **state)
{
    (void)state;
    only_in_release();
    static const char profile[] = MIDDLE "strategy: %s\nsteps: [repeat: {times: %d, steps: "
                                         "[move: [0.32, 0.08, 0.16], move: [0.32, 0, 0.16]]}]";
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        const struct planned *planned = must_plan("ideal", profile, strategies[s], 5);
        judge_all(planned);
        assert_int_equal(plan_step(planned->plan, 2)->runs, 5);
    }
    assert_below((double)must_plan("ideal", profile, "tilt", 100)->plan->motion.knot_count, 1200);
}

static void speed_stretches_every_motion(void **state)
{
    (void)state;
    static const char profile[] = MIDDLE "speed: %s\nsteps: [move: [0.32, 0.1, 0.16], dwell: 1, "
                                         "move: {to: [0.32, 0, 0.16], duration: 1}, sine: {axis: "
                                         "z, amplitude: 1 mm, frequency: 2, duration: 1}]";
    double full = plan_duration(must_plan("so101", profile, "100%")->plan);
    const struct planned *planned = must_plan("so101", profile, "25%");
    assert_near(plan_duration(planned->plan) - 1, 4 * (full - 1), 0.002);
    assert_below(judge_all(planned).speed, 0.25);
}

static void every_step_reads_back_from_the_resolved_settings(void **state)
{
    (void)state;
    write_circle("clean.csv", "n,x,y,z\n", ",", 0);
    const struct planned *planned = must_plan(
        "ideal", MIDDLE
        "steps:\n"
        "- table: {file: clean.csv, duration: 3}\n- via: [[0.33, 0.03, 0.16], [0.32, 0.06, 0.16]]\n"
        "- repeat: {times: 2, steps: [repeat: {times: 2, steps: [joints: {by: [1 deg, 0, 0, 0, "
        "0]}]}, dwell: 0]}\n"
        "- step: {joint: shoulder_pan, amplitude: 1 deg, hold: 0}\n- eight: {size: [2 cm, 1 cm], "
        "turns: 0.5}\n"
        "- chirp: {axis: z, amplitude: 2 mm, end_amplitude: 1 mm, from: 2, to: 1, duration: 1}\n");
    remove(scratch_path("clean.csv"));
    char *text = settings_text(&planned->settings);
    struct settings again;
    struct error error;
    assert_succeeds(settings_from_text(&again, text, NULL, &error), error);
    struct plan *plan =
        plan_profile(&(struct plan_request){.rig = &again.rig, .profile = &again.profile}, &error);
    assert_succeeds(plan, error);
    assert_true(plan_duration(plan) == plan_duration(planned->plan));
    assert_true(plan_summary(plan).wave == plan_summary(planned->plan).wave);
    free(plan);
    free(text);
    settings_free(&again);
}

static void bad_steps_are_refused_with_their_place_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"move: [0.9, 0, 0.16]",
         "yaml:4: step 2 (move): its target [0.900, 0.000, 0.160] is out of reach"},
        {"move: [0.4, 0, 0.05]", "above the table. Raise it by"},
        {"move: [0.3, 0, 0.05]", "outside its range of"},
        {"move: [0.47, 0, 0.16]\ngrasp.extra_mass: 120 g", "stall torque just to hold"},
        {"move: [0.32, 0.2, 0.16]\nworkspace.high: [1, 0.15, 1]", "mm outside the rig's workspace"},
        {"repeat: {times: 1, steps: [move: [0.2, 0.33, 0.16], move: [0.2, -0.33, 0.16]]}",
         "step 4 (move): on its way"},
        {"via: [[0.3, 0.1, 0.16], [2, 0, 0]]", "its point [2.000, 0.000, 0.000] is out of reach"},
        {"via: []", "has no points"},
        {"circle: [0.32, 0.05, 0.2]", "40 mm out of the plane"},
        {"circle: [0.32, 0, 0.16]", "its centre is where the cup is"},
        {"table: {file: nowhere.csv}", "nowhere.csv"},
        {"table: {duration: 2}", "needs a \"file\""},
        {"joints: [0, 0, 0, 120 deg, 0]", "needs wrist_flex at 120.0 deg"},
        {"step: {amplitude: 1 deg}", "needs a \"joint\""},
        {"step: {joint: 1}", "needs an \"amplitude\""},
        {"step: {joint: 1, axis: x, amplitude: 1 deg}", "both a joint and an axis"},
        {"step: {joint: elbow_flx, amplitude: 1 deg}", "Did you mean \"elbow_flex\"?"},
        {"step: {joint: 2, amplitude: 1 mm}", "takes an angle"},
        {"step: {joint: 2, amplitude: 1}", "must name its unit"},
        {"step: {axis: x, amplitude: 1 deg}", "takes a length"},
        {"sine: {axis: x, amplitude: 0.5, frequency: 0.05, duration: 40}", "out of reach"},
        {"repeat: {times: 1000, steps: [repeat: {times: 1000, steps: [dwell: 0]}]}",
         "above the limit of 100000"},
        {"repeat: {times: 5, steps: [dwell: 1 h]}", "past the limit of 4 hours"},
        {"repeat: {times: 50000, steps: [move: {to: [0.3, 0, 0.2], duration: 1}]}",
         "past the limit of 4 hours"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct planned *planned =
            try_plan("so101", MIDDLE "steps:\n- dwell: 1\n- %s\n", cases[i][0]);
        assert_null(planned->plan);
        assert_int_equal(planned->error.status, STATUS_BAD_INPUT);
        assert_contains(planned->error.text, cases[i][1]);
    }
    assert_contains(try_plan("so101", "\nstart: [1, 0, 0.2]")->error.text, "yaml:2: start [1.000");
}

static void a_circle_with_a_radius_is_first_moved_to(void **state)
{
    (void)state;
    const struct vec3 end =
        judge_all(must_plan("ideal",
                            "start: [0.32, 0, 0.16]\nsteps:\n"
                            "- circle: {centre: [0.32, 0, 0.18], radius: 3 cm, turns: 0.25}"))
            .end;
    assert_near(vec3_length(vec3_sub(end, (struct vec3){0.32, 0.03, 0.18})), 0, 1e-6);
}

/* An empty list is NULL, and Clang's UBSan stops at any arithmetic on that. */
static void empty_lists_of_steps_make_no_motion(void **state)
{
    (void)state;
    assert_near(must_plan("ideal", ACROSS "steps: []")->plan->duration, 0, 0);
    assert_near(must_plan("ideal", ACROSS "steps: [repeat: {times: 2, steps: []}, dwell: 1]")
                    ->plan->duration,
                1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_circle_with_a_radius_is_first_moved_to),
        cmocka_unit_test(empty_lists_of_steps_make_no_motion),
        cmocka_unit_test(via_passes_its_points_without_stopping),
        cmocka_unit_test(circles_and_eights_have_their_shapes),
        cmocka_unit_test(a_table_is_followed_even_when_rounded_and_noisy),
        cmocka_unit_test(a_column_of_times_gives_a_table_its_duration),
        cmocka_unit_test(excitations_have_their_amplitudes_and_frequencies),
        cmocka_unit_test(too_strong_an_excitation_is_refused_with_one_that_is_not),
        cmocka_unit_test(a_path_after_a_tilt_first_stands_the_cup_upright),
        cmocka_unit_test(a_step_waits_for_the_wave_before_it_only_where_it_must),
        cmocka_unit_test(waves_do_not_build_up_in_a_repeat),
        cmocka_unit_test(speed_stretches_every_motion),
        cmocka_unit_test(every_step_reads_back_from_the_resolved_settings),
        cmocka_unit_test(bad_steps_are_refused_with_their_place_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
