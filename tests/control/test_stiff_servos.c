/* The controller on servos that reach each goal at once, far stiffer than their model. */
#include "settings/settings.h"
#include "support/check.h"
#include "trial/runner.h"

struct stiff_arm {
    struct plant plant;
    double angle[MAX_JOINTS], step, period;
};

static void read_arm(struct plant *plant, double now, struct sensors *sensors)
{
    const struct stiff_arm *arm = (struct stiff_arm *)plant;
    *sensors = (struct sensors){0};
    for (int j = 0; j < MIN_JOINTS; j++) {
        double angle = arm->step * round(arm->angle[j] / arm->step);
        sensors->joints[j] = (struct joint_reading){
            now - 0.9 * arm->period, angle, angle, NAN, NAN, NAN, 0, true, true};
    }
}

static void write_arm(struct plant *plant, double now, const struct goals *goals)
{
    (void)now;
    for (int j = 0; j < MIN_JOINTS && goals->torque == TORQUE_DRIVE; j++)
        ((struct stiff_arm *)plant)->angle[j] = goals->joints.angle[j];
}

static void a_nudged_pan_does_not_start_to_swing(void **state)
{
    (void)state;
    static const struct plant_ops ops = {.read = read_arm, .write = write_arm};
    static struct settings settings;
    static struct control_setup setup;
    static struct runner runner;
    static struct record record;
    struct error error;
    struct settings_sources sources = {.rig = "so101", .set = {"imu.driver=none"}, .set_count = 1};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    const struct rig *rig = &settings.rig;
    struct stiff_arm arm = {
        {&ops, PLANT_HARDWARE}, {0}, rig->robot.servos[0].resolution, 1 / rig->rate};
    for (int j = 0; j < MIN_JOINTS; j++)
        arm.angle[j] = rig->ready[j];
    control_setup_init(&setup, rig, &settings.profile.payload, &settings.control);
    runner_init(&runner, &setup, &arm.plant, false);
    runner_command(&runner, &(struct command){.kind = COMMAND_ENABLE});
    for (int tick = 1; tick < 1000; tick++) {
        arm.angle[0] += tick == 100 ? 0.4 * DEGREE : 0;
        runner_cycle(&runner, tick * arm.period, &record);
        assert_near(arm.angle[0], rig->ready[0], 1 * DEGREE);
    }
    assert_int_equal(record.control.state, STATE_HOLDING);
    settings_free(&settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_nudged_pan_does_not_start_to_swing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
