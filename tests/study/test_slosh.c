#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/random.h"
#include "model/payload.h"
#include "study/slosh/slosh.h"
#include "support/check.h"
#include "support/shell.h"
#include "support/vessels.h"

#define SLOSH "spillrig slosh --radius 30mm --fill 60mm "
#define HEADER "t,x,y,z,qw,qx,qy,qz\n"

/* A cup that goes `distance` along x and `drop` down in 0.8 s at minimum jerk; its recorder. */
struct take {
    double distance, drop;          /* m */
    double lean, spin;              /* rad, about y; rad/s, about its own axis */
    double rate, unevenness, noise; /* Hz; of an interval; m */
    double from, clock;             /* s: when recording begins, and the file's time at 0 */
    int digits;
};

static const struct take plain = {.distance = 0.2, .rate = 1000, .from = -0.2, .digits = 12};

static const char *record(struct take take)
{
    const char *path = scratch_path("motion.csv");
    struct random random = random_seeded(1, 0);
    FILE *out = fopen(path, "w");
    assert_non_null(out);
    fputs(HEADER, out);
    double t = take.from;
    while (t < 1.2) {
        double u = clamp(t / 0.8, 0, 1), s = u * u * u * (10 - 15 * u + 6 * u * u);
        double c = cos(take.lean / 2), n = sin(take.lean / 2), turn = take.spin * t / 2;
        const double pose[] = {
            take.distance * s, 0, -take.drop * s, c * cos(turn), n * sin(turn), n * cos(turn),
            c * sin(turn)};
        fprintf(out, "%.6f", take.clock + t);
        for (size_t i = 0; i < COUNT_OF(pose); i++)
            fprintf(out, ",%.*f", take.digits, pose[i] + take.noise * random_normal(&random));
        fputc('\n', out);
        t += (1 + take.unevenness * random_between(&random, -1, 1)) / take.rate;
    }
    fclose(out);
    return path;
}

static struct payload payload;

static struct slosh predict(const char *path, struct vessel vessel)
{
    struct slosh slosh;
    struct poses poses;
    struct error error;
    const struct pose_options options = {.up = VEC3_UP, .axis = VEC3_UP};
    payload_of_vessel(&payload, vessel);
    assert_succeeds(poses_read(&poses, path, &options, &(struct pose_source){0}, &error) &&
                        slosh_open(&slosh, &payload, &poses, &error),
                    error);
    slosh_run(&slosh, NULL, NULL);
    recording_free(&slosh.recording);
    return slosh;
}

static struct slosh predict_take(struct take take)
{
    return predict(record(take), DEFAULT_VESSEL);
}

/* On the exact acceleration. */
static double exact_peak(double distance)
{
    static struct payload_stepper stepper;
    struct payload_waves waves = {0};
    double peak = 0, dt = 2e-4;
    payload_of_vessel(&payload, DEFAULT_VESSEL);
    payload_stepper_init(&stepper, &payload, dt, 1);
    for (int i = 0; i * dt < 2.2; i++) {
        double u = lesser(i * dt / 0.8, 1),
               force = distance / 0.64 * 60 * u * (1 - u) * (1 - 2 * u);
        const struct slosh_drive drive = {.force = {force, 0, GRAVITY}};
        peak = greater(peak, accurate_step(&payload, &stepper, &waves, &drive).wave);
    }
    return peak;
}

static void any_fair_recording_gives_the_wave_of_the_motion(void **state)
{
    (void)state;
    const double exact = exact_peak(plain.distance);
    const struct {
        struct take take;
        double tolerance;
    } cases[] = {
        {plain, 0.003},
        {{0.2, .rate = 1000, .digits = 12, .clock = 1.7e9}, 0.01},
        {{0.2, .spin = 9, .rate = 60, .from = -0.2, .digits = 12}, 0.01},
        {{0.2, .rate = 200, .unevenness = 0.95, .from = -0.2, .digits = 12}, 0.005},
        {{0.2, .rate = 500, .digits = 4}, 0.02},
        {{0.2, .rate = 1000, .from = -0.2, .digits = 3}, 0.06},
        {{0.2, .rate = 240, .unevenness = 0.5, .noise = 1e-4, .digits = 6}, 0.06},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct slosh slosh = predict_take(cases[i].take);
        assert_near(slosh.peak.wave, exact, cases[i].tolerance * exact);
        assert_int_equal(slosh.warning_count, 0);
    }
}

static void a_leaning_cup_starts_level(void **state)
{
    (void)state;
    struct slosh slosh =
        predict_take((struct take){.lean = 0.2, .spin = 3, .rate = 100, .digits = 9});
    assert_near(slosh.peak.wave, 0.03 * tan(0.2), 0.01 * slosh.peak.wave);
}

static void assert_warns(struct take take, const char *warning, bool in_range)
{
    struct slosh slosh = predict_take(take);
    assert_true(slosh.warning_count > 0);
    assert_contains(slosh.warnings[0].text, warning);
    assert_true(slosh.in_range == in_range && isfinite(slosh.peak.wave));
}

static void warns_of_what_it_cannot_vouch_for(void **state)
{
    (void)state;
    assert_warns((struct take){0.01, 1, .rate = 200, .digits = 9}, "falls to 0.08 g", false);
    assert_warns((struct take){1, .rate = 200, .digits = 9}, "higher than the cup's radius", false);
    assert_warns((struct take){0.2, .rate = 10, .digits = 9}, "too few", true);
    assert_warns((struct take){0.2, .rate = 200, .from = 0.3, .digits = 9}, "in the first row",
                 true);
    assert_warns((struct take){.rate = 100, .noise = 3e-4, .digits = 9}, "Noise or rounding", true);
}

static void the_command_reports_and_writes(void **state)
{
    (void)state;
    const char *path = record(plain);
    json_t *result = shell_json(SLOSH "%s --height 80mm --json --csv $SCRATCH/wave.csv", path);
    double peak = number_in(result, "peak_wave_mm");
    assert_near(peak, 1000 * exact_peak(plain.distance), 0.03);
    assert_near(number_in(result, "spill_risk"), peak / 20, 1e-9);
    assert_contains(shell("head -2 $SCRATCH/wave.csv").out, "t,wave_mm\n-0.2,");
    assert_near(strtod(shell("cut -d, -f2 $SCRATCH/wave.csv | sort -g | tail -1").out, NULL), peak,
                1e-4);
    struct ran ran = shell(SLOSH "%s --height 62mm", path);
    assert_int_equal(ran.status, STATUS_FAIL);
    assert_contains(ran.out, "position cut off at");

    /* From a spreadsheet, with no orientation, and no rows while the cup stood still. */
    shell("(printf 'My robot\\nTime;X;Y;Z\\n-30;0;0;0\\n'; tail -n +2 %s | cut -d, -f1-4 | tr ,. "
          "';,') |"
          " sed 's/$/\\r/' > $SCRATCH/saved.csv",
          path);
    assert_near(number_in(shell_json(SLOSH "$SCRATCH/saved.csv --json"), "peak_wave_mm"), peak,
                0.02);
}

static void refuses_bad_input_with_its_cause(void **state)
{
    (void)state;
    const struct {
        const char *text, *options, *message;
    } cases[] = {
        {HEADER "0,0,0,0,1,0,0,0\n1,0,0,0,1,0,0,0\n", "", "too few"},
        {HEADER "1,0,0,0,1,0,0,0\n0,0,0,0,1,0,0,0\n", "", "bad.csv:3: t is 1 s earlier"},
        {HEADER "0,0,0,0,1,0,0,0\n1e7,0,0,0,1,0,0,0\n", "", "Give t in seconds"},
        {HEADER "0,0,0,0,1,0,0,0\n0.1,30,0,0,1,0,0,0\n", "", "in metres"},
        {HEADER "0,0,0,0,0,0,0,0\n", "", "no row holds a pose"},
        {HEADER "0,0,0,0,0,1,0,0\n", "", "180 deg from upright"},
        {"t,x,y,z,qw\n0,0,0,0,1\n", "", "Give all four"},
        {"time_s,x_m,y_m,z_m\n0,0,0,0\n1,0,0,0\n2,0,0,0\n3,0,0,0\n4,0,0,0\n5,0,0,0\n6,0,0,0\n"
         "7,0,0,0\n",
         "", "rows are 1 s apart"},
        {HEADER, "--radius 30", "30 mm"},
        {HEADER, "--csv $SCRATCH/bad.csv", "is an input of this command"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran =
            shell(SLOSH "%s %s", scratch_file("bad.csv", cases[i].text), cases[i].options);
        assert_int_equal(ran.status, STATUS_BAD_INPUT);
        assert_contains(ran.err, cases[i].message);
    }
    assert_contains(shell("spillrig slosh motion.csv").err, "--radius");
}

static void agrees_with_real_water(void **state)
{
    (void)state;
    FILE *index = fopen(outside_data("slosh/measured/index.csv"), "r");
    assert_non_null(index);
    char line[200], name[240];
    double sum = 0;
    int runs = 0;
    assert_non_null(fgets(line, sizeof line, index));
    for (; fgets(line, sizeof line, index); runs++) {
        char *next = strchr(line, ',');
        snprintf(name, sizeof name, "slosh/measured/%.*s.motion.csv", (int)(next - line), line);
        double radius = strtod(next + 1, &next);
        double fill = strtod(next + 1, &next);
        double measured = strtod(strrchr(line, ',') + 1, NULL) / 1000;
        double error =
            predict(outside_data(name), vessel_cylinder(radius, fill, 0.2)).peak.wave / measured -
            1;
        assert_above(error, -0.08);
        sum += fabs(error);
    }
    fclose(index);
    assert_int_equal(runs, 24);
    assert_below(sum / runs, 0.138);
}

static bool keep_highest(void *highest, const double *row, struct error *error)
{
    (void)error;
    *(double *)highest = greater(*(double *)highest, row[0] / 1000);
    return true;
}

static void agrees_with_navier_stokes(void **state)
{
    (void)state;
    const struct vessel cup = DEFAULT_VESSEL, trough = vessel_box(0.12, 0.08, 0.04, 0.07);
    const struct vessel paper =
        vessel_round((struct wall_point[]){{0, 0.029}, {0.11, 0.0435}}, 2, 0.09);
    const struct vessel bowl = vessel_round(
        (struct wall_point[]){{0, 0.03}, {0.015, 0.045}, {0.03, 0.055}, {0.065, 0.067}}, 4, 0.045);
    const struct {
        const char *name;
        const struct vessel *vessel;
        double low, high; /* of the true peak */
    } runs[] = {
        {"cfd/level", &cup, 0.92, 1.12},
        {"cfd/optimal-sweep", &cup, 0.92, 1.12},
        {"cfd/optimal-reach", &cup, 0.92, 1.12},
        {"cfd/optimal-hop", &cup, 0.83, 1.12}, /* a spike of finer shapes */
        {"cfd/stirred-sweep", &cup, 0.92, 1.12},
        {"cfd/stirred-reach", &cup, 0.92, 1.12},
        {"cfd/stirred-hop", &cup, 0.92, 1.12},
        {"cfd/planned-hop", &cup, 0.89, 1.12},
        {"cfd/planned-shelf", &cup, 0.92, 1.12},
        {"vessels/paper-cup.level", &paper, 0.92, 1.12},
        {"vessels/paper-cup.lean", &paper, 0.92, 1.12},
        {"vessels/bowl.level", &bowl, 0.92, 1.12},
        {"vessels/bowl.lean", &bowl, 0.92, 1.13},
        {"vessels/trough.small", &trough, 0.92, 1.12},
        {"vessels/trough.turn", &trough, 0.92, 1.12},
        {"vessels/trough.lean", &trough, 0.92, 1.12},
    };
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        char name[64];
        snprintf(name, sizeof name, "slosh/%s.csv", runs[i].name);
        const struct csv_request request = {
            outside_data(name), &(struct csv_column){.name = "cfd_wave_mm"}, 1, .most_rows = 10000};
        struct error error;
        double peak = 0;
        assert_succeeds(csv_read(&request, keep_highest, &peak, &error), error);
        assert_between(predict(request.path, *runs[i].vessel).peak.wave / peak, runs[i].low,
                       runs[i].high);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_fair_recording_gives_the_wave_of_the_motion),
        cmocka_unit_test(a_leaning_cup_starts_level),
        cmocka_unit_test(warns_of_what_it_cannot_vouch_for),
        cmocka_unit_test(the_command_reports_and_writes),
        cmocka_unit_test(refuses_bad_input_with_its_cause),
        cmocka_unit_test(agrees_with_real_water),
        cmocka_unit_test(agrees_with_navier_stokes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
