/* Calibration against the simulated plant's true mounting, and its refusals. */
#include <stdlib.h>
#include <string.h>

#include "math/random.h"
#include "math/rotation.h"
#include "study/calibration/calibration.h"
#include "support/check.h"
#include "support/shell.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

enum { TICKS_MAX = 6000 };

/* One run of the routine, which each test then bends in its own way. */
struct recording {
    struct settings settings;
    struct imu_mount truth;
    struct sensors *ticks;
    int count;
};

static void keep(void *context, struct runner *runner, const struct record *record)
{
    struct recording *r = context;
    r->truth = sim_drawn_rig(runner->plant)->imu;
    if (r->count < TICKS_MAX)
        r->ticks[r->count++] = record->sensors;
}

static int record_routine(void **state)
{
    struct recording *r = *state = allocated(calloc(1, sizeof *r));
    r->ticks = allocated(calloc(TICKS_MAX, sizeof *r->ticks));
    struct error error;
    struct settings_sources sources = {.set = {"sim.imu_mounting=5deg"}, .set_count = 1};
    assert_succeeds(settings_load(&r->settings, &sources, &error), error);
    calibration_routine(&r->settings);
    struct plan *plan = prepare_plan(&r->settings, NULL, &error);
    assert_succeeds(plan, error);
    struct outcome outcome;
    struct simulation simulation = {&r->settings, plan, 3, .watch = keep, .context = r};
    assert_succeeds(simulate(&simulation, &outcome, &error), error);
    free(plan);
    return outcome.verdict == VERDICT_PASS ? 0 : -1; /* it must be gentle enough for a full cup */
}

static int forget_routine(void **state)
{
    struct recording *r = *state;
    settings_free(&r->settings);
    free(r->ticks);
    free(r);
    return 0;
}

/* How the rig differs from what its file says. All zero for not at all. */
struct twist {
    struct vec3 turn; /* of the IMU, about its own axes */
    double trim[MAX_JOINTS];
    int reversed; /* a joint's number, from 1 */
    double gyro_gain, accel_gain, delay;
    bool mirrored, left_on_the_table;
};

static void bend(const struct recording *r, const struct twist *twist, struct sensors *sensors)
{
    struct mat3 turn = rotation_from_vector(twist->turn);
    for (int j = 0; j < MIN_JOINTS; j++) {
        double *angle = &sensors->joints[j].angle;
        *angle = j + 1 == twist->reversed ? 2 * r->settings.rig.ready[j] - *angle
                                          : *angle - twist->trim[j];
    }
    for (struct imu_sample *s = sensors->imu; s < sensors->imu + sensors->imu_count; s++) {
        s->time += twist->delay;
        s->gyro = vec3_scale(mat3_unapply(turn, s->gyro), 1 + twist->gyro_gain);
        s->accel = vec3_scale(mat3_unapply(turn, s->accel), 1 + twist->accel_gain);
        if (twist->mirrored)
            s->gyro.y *= -1, s->accel.y *= -1;
        if (twist->left_on_the_table)
            *s = (struct imu_sample){s->time, {0.01, 0, 0}, {0, 0, GRAVITY}};
    }
}

static bool fit(const struct recording *r, const struct rig *rig, struct twist twist,
                struct calibration *found, struct error *error)
{
    struct calibration_data data = {0};
    for (int i = 0; i < r->count; i++) {
        struct sensors sensors = r->ticks[i];
        bend(r, &twist, &sensors);
        calibration_add(&data, &sensors);
    }
    bool good = calibration_fit(&data, rig, &r->settings.profile.payload, found, error);
    calibration_free(&data);
    return good;
}

static double miss_in_degrees(const struct calibration *found, struct mat3 truth)
{
    struct mat3 rotation = rotation_from_rpy(found->imu.rotation);
    return vec3_length(rotation_to_vector(mat3_multiply(mat3_transpose(truth), rotation))) / DEGREE;
}

static void it_finds_a_5_deg_mounting_error_and_the_rest(void **state)
{
    const struct recording *r = *state;
    struct rig rig = r->settings.rig;
    rig.imu.offset = vec3_add(rig.imu.offset, (struct vec3){-0.03, 0.02, 0.04});
    struct calibration found;
    struct error error;
    assert_succeeds(fit(r, &rig, (struct twist){.delay = 0.02}, &found, &error), error);
    assert_near(found.turned / DEGREE, 5, 0.3);
    assert_below(miss_in_degrees(&found, rotation_from_rpy(r->truth.rotation)), 0.3);
    assert_vec3_near(found.imu.offset, r->truth.offset, 0.008);
    assert_vec3_near(found.imu.gyro_bias, r->truth.gyro_bias, 0.03 * DEGREE);
    assert_vec3_near(found.imu.accel_bias, r->truth.accel_bias, 0.05);
    assert_near(found.imu.delay, r->truth.delay + 0.02, 1e-3);
    assert_true(isnan(found.trim_spread[0]) && isnan(found.trim_spread[MIN_JOINTS - 1]));
}

static void the_imu_may_be_any_way_round_and_the_joints_off_their_zeros(void **state)
{
    const struct recording *r = *state;
    struct random random = random_seeded(1, 0);
    for (int i = 0; i < 3; i++) {
        struct twist twist = {.accel_gain = 0.05 * i};
        twist.turn = i ? (struct vec3){2 * random_normal(&random), 2 * random_normal(&random), 1}
                       : (struct vec3){M_PI, 0, 0};
        for (int j = 0; j < MIN_JOINTS - 1; j++)
            twist.trim[j] = random_between(&random, -3, 3) * DEGREE;
        struct calibration found;
        struct error error;
        assert_succeeds(fit(r, &r->settings.rig, twist, &found, &error), error);
        struct mat3 truth =
            mat3_multiply(rotation_from_rpy(r->truth.rotation), rotation_from_vector(twist.turn));
        assert_below(miss_in_degrees(&found, truth), 0.3);
        /* The three parallel joints together set the cup's pitch. */
        assert_near(found.trim[1] + found.trim[2] + found.trim[3],
                    twist.trim[1] + twist.trim[2] + twist.trim[3], 0.4 * DEGREE);
    }
}

static void a_poor_fit_is_refused_with_its_cause(void **state)
{
    const struct recording *r = *state;
    const struct {
        struct twist twist;
        const char *cause;
    } cases[] = {
        {{.reversed = 2}, "direction"},
        {{.reversed = 3}, "direction"},
        {{.reversed = 1}, "direction"},
        {{.reversed = 4}, "direction"},
        {{.reversed = 5}, "direction"},
        {{.mirrored = true}, "refused"},
        {{.gyro_gain = 1}, "the gyro reads 2.0"},
        {{.accel_gain = -0.9}, "accelerometer"},
        {{.left_on_the_table = true}, "felt no turning"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct calibration found;
        struct error error;
        assert_false(fit(r, &r->settings.rig, cases[i].twist, &found, &error));
        assert_contains(error.text, cases[i].cause);
    }
}

static void an_upright_cup_gives_the_last_joints_zero(void **state)
{
    const struct rig *rig = &((const struct recording *)*state)->settings.rig;
    double angle[MAX_JOINTS], trim, lean;
    struct error error;
    for (int off = -170; off < 180; off += 85) {
        memcpy(angle, rig->ready, sizeof angle);
        angle[0] = 0.4;
        angle[3] += 10 * DEGREE;
        angle[4] -= off * DEGREE;
        assert_succeeds(calibration_upright(rig, angle, &trim, &lean, &error), error);
        assert_near(trim / DEGREE, off, 0.01);
        assert_near(lean / DEGREE, 10, 0.01);
    }
    angle[3] += 80 * DEGREE;
    assert_false(calibration_upright(rig, angle, &trim, &lean, &error));
}

static void the_command_writes_settings_that_load(void **state)
{
    (void)state;
    const char *file = scratch_path("calibration.yaml");
    json_t *result = shell_json("spillrig calibrate --plant sim --rig modbus-arm --json --out %s "
                                "--set 'imu.rotation=[90deg,0,0]'",
                                file);
    assert_string_equal(text_in(result, "plant"), "sim");
    assert_true(json_is_null(json_array_get(json_object_get(result, "trim_change_deg"), 0)));
    struct settings settings;
    struct error error;
    struct settings_sources sources = {
        .rig = "modbus-arm",
        .with = {file},
        .with_count = 1,
    };
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    assert_near(settings.rig.imu.rotation.x / DEGREE, 90, 3);
    settings_free(&settings);
    struct ran again = shell("spillrig calibrate --from last --out %s", file);
    assert_contains(again.out, "SIMULATED");
    assert_contains(again.out, "calibration-2.yaml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_a_5_deg_mounting_error_and_the_rest),
        cmocka_unit_test(the_imu_may_be_any_way_round_and_the_joints_off_their_zeros),
        cmocka_unit_test(a_poor_fit_is_refused_with_its_cause),
        cmocka_unit_test(an_upright_cup_gives_the_last_joints_zero),
        cmocka_unit_test(the_command_writes_settings_that_load),
    };
    return cmocka_run_group_tests(tests, record_routine, forget_routine);
}
