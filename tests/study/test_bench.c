/* The pendulum bench, through `spillrig model`, against closed forms, tables and measurements. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "settings/csv.h"
#include "support/check.h"
#include "support/shell.h"

enum { COLUMNS = 12 };

/* Columns by name, in the order asked for. Each row is COLUMNS wide. */
struct table {
    double rows[4096][COLUMNS];
    size_t count;
};

static bool keep(void *context, const double *row, struct error *error)
{
    (void)error;
    struct table *table = context;
    memcpy(table->rows[table->count++], row, sizeof table->rows[0]);
    return true;
}

static void read_table(struct table *table, const char *path, const char *names)
{
    struct csv_column columns[COLUMNS];
    char *copy = file_format("%s", names), *rest = copy;
    for (int i = 0; i < COLUMNS; i++)
        columns[i] = rest ? (struct csv_column){.name = strsep(&rest, ",")}
                          : (struct csv_column){.name = "unused", .optional = true};
    struct error error;
    table->count = 0;
    assert_succeeds(csv_read(&(struct csv_request){path, columns, COLUMNS, COUNT_OF(table->rows)},
                             keep, table, &error),
                    error);
    free(copy);
}

static json_t *run(struct table *table, const char *names, const char *arguments)
{
    json_t *outcome = shell_json("spillrig model %s --json --csv $SCRATCH/run.csv", arguments);
    read_table(table, scratch_path("run.csv"), names);
    return outcome;
}

static const double *last_row(const struct table *table)
{
    return table->rows[table->count - 1];
}

static void double_pendulum_meets_the_check_table(void **state)
{
    struct table *table = *state;
    json_t *outcome = run(table, "t,theta1,omega1,theta2,omega2,energy", "double");
    const double expected[] = {10, 0.2217217, -1.2702282, 0.1885326, -1.3139701};
    assert_int_equal(table->count, 101);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(last_row(table)[i], expected[i], 1e-7);
    for (size_t i = 0; i < table->count; i++)
        assert_near(table->rows[i][5], -46.2500862, 1e-7);
    assert_below(number_in(outcome, "relative_energy_drift"), 1e-9);
    assert_contains(shell("head -1 $SCRATCH/run.csv").out, "t,theta1,omega1,theta2,omega2,");
}

static void periods_meet_the_check_table(void **state)
{
    json_t *outcome = run(*state, "t", "large-swing");
    assert_near(number_in(outcome, "period_s"), 1.6424775, 1e-7);
    assert_near(number_in(outcome, "exact_period_s"), 1.6424775, 1e-7);
    assert_near(number_in(outcome, "linear_period_s"), 1.4185, 1e-4);
    assert_below(number_in(outcome, "relative_energy_drift"), 1e-9);

    outcome = run(*state, "t",
                  "large-swing --set links.1.angle=-20deg --set links.1.rate=5 "
                  "--set links.1.centre=0.4 --set links.1.inertia=0.01");
    assert_near(number_in(outcome, "period_s"), number_in(outcome, "exact_period_s"), 1e-9);
    outcome = run(*state, "t", "large-swing --set links.1.rate=10"); /* over the top */
    assert_null(json_object_get(outcome, "period_s"));
    assert_null(json_object_get(outcome, "exact_period_s"));
}

static void small_swing_meets_the_published_table(void **state)
{
    struct table *ours = *state, *theirs = ours + 1;
    read_table(theirs, outside_data("pendulum/simple-3deg.csv"),
               "t,theta,omega,theta_linear,omega_linear");
    const char *names = "t,theta1,omega1,theta1_linear,omega1_linear";
    run(ours, names, "small-swing");
    assert_int_equal(ours->count, theirs->count);
    const double allowed[] = {1e-12, 3e-5, 1.5e-4, 1e-8, 1e-8};
    for (size_t column = 0; column < COUNT_OF(allowed); column++) {
        double worst = 0;
        for (size_t i = 0; i < ours->count; i++)
            worst = greater(worst, fabs(ours->rows[i][column] - theirs->rows[i][column]));
        print_message("column %zu: %.2g\n", column, worst);
        assert_below(worst, allowed[column]);
    }
}

static void fixed_steps_converge_at_their_orders(void **state)
{
    static const struct {
        const char *name;
        double step, order;
    } methods[] = {{"euler", 1e-4, 1}, {"rk4", 2e-3, 4}};
    struct table *truth = *state, *table = truth + 1;
    run(truth, "theta1", "double --set duration=2");
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        double errors[2] = {0};
        for (int halved = 0; halved < 2; halved++) {
            char arguments[100];
            snprintf(arguments, sizeof arguments,
                     "double --set duration=2 --set integrator=%s --set step=%g", methods[i].name,
                     methods[i].step / (1 + halved));
            run(table, "theta1", arguments);
            for (size_t row = 0; row < truth->count; row++)
                errors[halved] =
                    greater(errors[halved], fabs(table->rows[row][0] - truth->rows[row][0]));
        }
        assert_near(log2(errors[0] / errors[1]), methods[i].order, 0.1);
    }
}

/* By central differences of five rows, 1 ms apart. */
static double second_derivative(const struct table *table, size_t i, int column)
{
    const double(*row)[COLUMNS] = &table->rows[i];
    return (16 * (row[1][column] + row[-1][column]) - row[2][column] - row[-2][column] -
            30 * row[0][column]) /
           12e-6;
}

static void tensions_obey_newton_on_each_mass(void **state)
{
    struct table *table = *state;
    run(table, "x1,z1,x2,z2,tension1,tension2",
        "double --set duration=3 --set sample=1ms --set links.1.angle=100deg");
    double worst = 0;
    for (size_t i = 2; i + 2 < table->count; i++)
        for (int axis = 0; axis < 2; axis++) {
            const double *row = table->rows[i];
            double upper = -row[4] * row[axis], lower = -row[5] * (row[2 + axis] - row[axis]) / 1.5;
            double fall = axis ? 9.8 : 0;
            worst =
                greater(worst, fabs(second_derivative(table, i, axis) + fall - (upper - lower)));
            worst =
                greater(worst, fabs(2 * (second_derivative(table, i, 2 + axis) + fall) - lower));
        }
    print_message("worst imbalance: %.2g N\n", worst);
    assert_below(worst, 1e-3);
}

static void driven_spherical_bob_obeys_newton(void **state)
{
    struct table *table = *state;
    json_t *outcome =
        run(table, "x1,y1,z1,pivot_x,pivot_y,pivot_z,tension1",
            "carried --set duration=1.5 --set sample=1ms --set pivot.shake=0.02,0,0.01");
    assert_below(number_in(outcome, "relative_energy_drift"), 1e-9);
    for (size_t i = 2; i + 2 < table->count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const double *row = table->rows[i];
            assert_near(0.2 * (second_derivative(table, i, axis) + (axis == 2 ? 9.81 : 0)),
                        row[6] * (row[3 + axis] - row[axis]) / (6 * 0.08), 1e-5);
        }
}

static void measured_double_pendulum_is_missed_as_by_an_exact_integration(void **state)
{
    static const double expected[][2] = {{0.20, 0.29}, {0.18, 0.28}, {0.16, 0.23}, {0.60, 0.85}};
    const char *file = scratch_file(
        "measured.yaml",
        "model: double\ngravity: 9.80858023\nsample: 5 ms\nlinks:\n"
        "  - {mass: 0.0938439748, length: 0.172719204, centre: 0.108565215,\n"
        "     inertia: 0.00043752943, friction: 0.000237142783}\n"
        "  - {mass: 0.13759597, centre: 0.116779018, inertia: 0.00126882939, friction: 1e-5}\n");
    struct table *ours = *state, *theirs = ours + 1;
    const char *names = "t,theta1,theta2,omega1,omega2";
    for (int segment = 0; segment < 4; segment++) {
        char text[1400];
        snprintf(text, sizeof text, "pendulum/segment%d.csv", segment + 1);
        read_table(theirs, outside_data(text), names);
        const double *start = theirs->rows[0];
        snprintf(text, sizeof text,
                 "%s --set duration=%f --set links.1.angle=%frad --set links.2.angle=%frad "
                 "--set links.1.rate=%f --set links.2.rate=%f",
                 file, last_row(theirs)[0], start[1], start[2], start[3], start[4]);
        assert_below(number_in(run(ours, names, text), "relative_energy_drift"), 1e-9);
        assert_int_equal(ours->count, theirs->count);
        for (int link = 0; link < 2; link++) {
            double sum = 0;
            for (size_t i = 0; i < ours->count; i++)
                sum += square(ours->rows[i][1 + link] - theirs->rows[i][1 + link]);
            double rms = sqrt(sum / (double)ours->count) / DEGREE;
            print_message("segment %d, link %d: %.3f deg\n", segment + 1, link + 1, rms);
            assert_near(rms, expected[segment][link], 0.02);
        }
    }
}

static void spherical_keeps_its_momentum_and_in_a_plane_is_simple(void **state)
{
    struct table *table = *state, *plane = table + 1;
    json_t *outcome = run(table, "momentum", "spherical --set duration=100 --set sample=0.1");
    assert_below(number_in(outcome, "relative_energy_drift"), 1e-9);
    double momentum = 0.2 * square(0.5) * sin(40 * DEGREE) * 60 * DEGREE;
    for (size_t i = 0; i < table->count; i++)
        assert_near(table->rows[i][0], momentum, 1e-10);

    const char *names = "theta1,omega1,tension1,energy";
    run(table, names, "pid --set model=spherical --set disturbances.noise=on");
    run(plane, names, "pid --set disturbances.noise=on");
    for (size_t i = 0; i < table->count; i++)
        for (int column = 0; column < 4; column++)
            assert_near(table->rows[i][column], plane->rows[i][column], 1e-8);
}

static void inputs_have_their_closed_form_effects(void **state)
{
    struct table *table = *state;
    const double weight = 0.25 * 9.81 * 0.5, inertia = 0.25 * 0.25;
    run(table, "theta1,theta1_linear",
        "large-swing --set links.1.friction=0.5 --set torque.amount=0.6");
    assert_near(last_row(table)[0], asin(0.6 / weight), 1e-6);
    assert_near(last_row(table)[1], 0.6 / weight, 1e-6);

    run(table, "omega1",
        "small-swing --set links.1.angle=0 "
        "--set 'disturbances.impulse={amount: 0.05, at: 0.7}'");
    assert_near(table->rows[6][0], 0, 0);
    assert_near(table->rows[7][0], 0.05 / inertia, 1e-12);

    run(table, "theta1_linear",
        "small-swing --set links.1.angle=0 "
        "--set 'disturbances.sine={amount: 0.1, frequency: 0.3}'");
    double natural = sqrt(weight / inertia), forced = 2 * M_PI * 0.3;
    assert_near(last_row(table)[0],
                0.1 / (weight - inertia * square(forced)) *
                    (sin(2 * forced) - forced / natural * sin(2 * natural)),
                1e-9);
}

static void pid_holds_its_angle_through_disturbances(void **state)
{
    struct table *table = *state;
    run(table, "theta1,torque1", "pid");
    assert_near(last_row(table)[0], 30 * DEGREE, 0.01 * DEGREE);
    assert_near(last_row(table)[1], 0.25 * 9.81 * 0.5 / 2, 1e-3);
    run(table, "theta1", "pid --set pid.ki=0");
    assert_below(last_row(table)[0], 22 * DEGREE);
    run(table, "torque1", "pid --set pid=off --set disturbances.step.on=false");
    assert_near(last_row(table)[0], 0, 0);
    run(table, "theta1,theta2",
        "double --set 'pid={angle: [20 deg, -40 deg], kp: 300, ki: 400, kd: 80}'");
    assert_near(last_row(table)[0], 20 * DEGREE, 0.01 * DEGREE);
    assert_near(last_row(table)[1], -40 * DEGREE, 0.01 * DEGREE);
}

static void noise_follows_its_seed_whatever_the_sampling(void **state)
{
    double ends[3];
    const char *const runs[] = {"pid --set disturbances.noise=on --set duration=1",
                                "pid --set disturbances.noise=on --set duration=1 --set sample=7ms",
                                "pid --set disturbances.noise=on --set duration=1 --seed 2"};
    for (int i = 0; i < 3; i++) {
        run(*state, "theta1", runs[i]);
        ends[i] = last_row(*state)[0];
    }
    assert_near(ends[0], ends[1], 0);
    assert_above(fabs(ends[0] - ends[2]), 1e-4);
}

static void a_twin_parts_only_in_chaos(void **state)
{
    assert_between(number_in(run(*state, "t", "chaos"), "twin_parts_at_s"), 2, 20);
    run(*state, "separation", "double --set twin=0.001deg");
    assert_between(last_row(*state)[0], 1e-7, 0.01 * DEGREE);
}

static void runs_are_trials(void **state)
{
    (void)state;
    shell("spillrig model euler --out $SCRATCH/a.ulg; spillrig model large-swing --out "
          "$SCRATCH/b.ulg");
    struct ran compared = shell("spillrig compare $SCRATCH/a.ulg $SCRATCH/b.ulg");
    assert_int_equal(compared.status, 0);
    assert_contains(compared.out, "integrator");
    assert_contains(compared.out, "energy drift");
}

static void bad_experiments_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"double --set model=simple", "links has 2, but a simple pendulum has 1"},
        {"double --set links.1.angle=30", "must name its unit"},
        {"double --set pivot.move=0,1,0", "pivot.move needs \"model: spherical\""},
        {"euler --set step=0.1us --set duration=1h", "step gives more than"},
        {"euler --set disturbances.step=on", "has no amount"},
        {"euler --set 'torque={amount: 1, link: 2}'", "torque.link is 2"},
        {"chaoss", "Did you mean \"chaos\"?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ran ran = shell("spillrig model %s", cases[i][0]);
        assert_int_equal(ran.status, 2);
        assert_contains(ran.err, cases[i][1]);
    }
    struct ran ran = shell("spillrig model chaos --set integrator=euler --set step=0.5");
    assert_int_equal(ran.status, 1);
    assert_contains(ran.out, "blew up");
}

static int make_tables(void **state)
{
    *state = calloc(2, sizeof(struct table));
    return *state == NULL;
}

static int free_tables(void **state)
{
    free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(double_pendulum_meets_the_check_table),
        cmocka_unit_test(periods_meet_the_check_table),
        cmocka_unit_test(small_swing_meets_the_published_table),
        cmocka_unit_test(fixed_steps_converge_at_their_orders),
        cmocka_unit_test(tensions_obey_newton_on_each_mass),
        cmocka_unit_test(driven_spherical_bob_obeys_newton),
        cmocka_unit_test(measured_double_pendulum_is_missed_as_by_an_exact_integration),
        cmocka_unit_test(spherical_keeps_its_momentum_and_in_a_plane_is_simple),
        cmocka_unit_test(inputs_have_their_closed_form_effects),
        cmocka_unit_test(pid_holds_its_angle_through_disturbances),
        cmocka_unit_test(noise_follows_its_seed_whatever_the_sampling),
        cmocka_unit_test(a_twin_parts_only_in_chaos),
        cmocka_unit_test(runs_are_trials),
        cmocka_unit_test(bad_experiments_are_refused),
    };
    return cmocka_run_group_tests(tests, make_tables, free_tables);
}
