/* The simulated plant on its own, against closed forms, with no controller. */
#include "support/check.h"
#include "support/loading.h"

#define AS_STATED "sim.mismatch=0", "sim.backlash=0 deg"
#define STIFFNESS (10.95 * 32 / 16 * 7.4 / 12) /* of so101, N m/rad */

struct bench {
    const struct rig *rig;
    struct plant *plant;
    struct sensors sensors;
    struct goals goals;
    struct truth truth;
    double time;
};

static void tick(struct bench *bench)
{
    bench->plant->ops->read(bench->plant, bench->time, &bench->sensors);
    bench->plant->ops->truth(bench->plant, &bench->truth);
    bench->plant->ops->write(bench->plant, bench->time, &bench->goals);
    bench->time += 1 / bench->rig->rate;
}

static void run_for(struct bench *bench, double seconds)
{
    for (long i = lround(seconds * bench->rig->rate); i > 0; i--)
        tick(bench);
}

/* Holding at the ready pose. Valid until the next call. */
static struct bench *holding(const struct settings *settings, uint64_t seed)
{
    static struct bench bench;
    if (bench.plant)
        bench.plant->ops->close(bench.plant);
    bench = (struct bench){.rig = &settings->rig};
    bench.plant = sim_open(&(struct sim_start){&settings->rig, &settings->profile.payload,
                                               &settings->sim, seed, .angle = settings->rig.ready});
    tick(&bench);
    bench.goals.torque = TORQUE_DRIVE;
    for (int j = 0; j < bench.rig->robot.joint_count; j++)
        bench.goals.joints.angle[j] = bench.sensors.joints[j].held_goal;
    return &bench;
}

static void it_starts_at_rest_with_each_joint_sagging_below_its_goal(void **state)
{
    (void)state;
    struct bench *bench = holding(must_load("so101", NULL, "sim.mismatch=0", NULL), 1);
    run_for(bench, 1);
    /* About 1 N m on the elbow with 200 g at the tool, give or take what friction holds. */
    assert_near(fabs(bench->goals.joints.angle[2] - bench->truth.angle[2]), 1.02 / STIFFNESS,
                (0.079 + 0.28 * 1.02) / STIFFNESS);
    assert_below(bench->truth.wave, 1e-4);
    for (int j = 0; j < bench->rig->robot.joint_count; j++) {
        assert_near(bench->truth.angle[j], bench->rig->ready[j], 1e-3);
        assert_near(remainder(bench->sensors.joints[j].angle, 2 * M_PI / 4096), 0, 1e-12);
    }
}

static void on_a_ramp_it_lags_by_damping_friction_and_delay(void **state)
{
    (void)state;
    struct bench *bench = holding(must_load("so101", NULL, AS_STATED, NULL), 1);
    const double speed = 1;
    for (int i = 0; i < 300; i++) {
        bench->goals.joints.angle[0] = speed * bench->time;
        tick(bench);
    }
    double lag =
        speed * (0.655 / STIFFNESS + 0.0053 + 0.0025) + /* a held goal is half a tick late */
        (0.079 - 0.053 * 7.4 / 12) / STIFFNESS + 2 * M_PI / 4096;
    assert_near(bench->goals.joints.angle[0] - bench->truth.angle[0], lag, 0.001);
}

static void a_far_goal_is_chased_no_faster_than_the_free_speed(void **state)
{
    (void)state;
    struct bench *bench = holding(must_load("so101", NULL, AS_STATED, NULL), 1);
    bench->goals.joints.angle[0] = 1.8;
    double fastest = 0;
    for (int i = 0; i < 100; i++) {
        double before = bench->truth.angle[0];
        tick(bench);
        fastest = greater(fastest, (bench->truth.angle[0] - before) * bench->rig->rate);
    }
    assert_between(fastest, 4.5, 5.22);
}

static void a_light_torque_moves_the_shaft_across_its_play(void **state)
{
    (void)state;
    struct bench *bench = holding(must_load("so101", NULL, "sim.mismatch=0", NULL), 1);
    double ends[2];
    for (int side = 0; side < 2; side++) {
        bench->plant->ops->disturb(
            bench->plant, &(struct disturbance){.jammed = 1, .torque = {side ? 0.03 : -0.03}});
        run_for(bench, 2);
        ends[side] = bench->truth.angle[0];
    }
    assert_near(ends[1] - ends[0], 0.38 * DEGREE + 2 * 0.03 / 171, 0.02 * DEGREE);
}

static void with_torque_off_the_arm_falls_unless_it_is_parked(void **state)
{
    (void)state;
    const struct settings *settings = must_load("so101", NULL, NULL);
    struct bench *bench = holding(settings, 1);
    double height = bench->truth.position.z;
    bench->goals.torque = TORQUE_OFF;
    run_for(bench, 3);
    assert_below(bench->truth.position.z, height - 0.1);
    assert_true(isfinite(bench->truth.wave));

    bench->plant->ops->close(bench->plant);
    bench->plant = sim_open(&(struct sim_start){&settings->rig, &settings->profile.payload,
                                                &settings->sim, 1, .angle = NULL});
    run_for(bench, 2);
    assert_int_equal(bench->sensors.grip, GRIP_OPEN);
    for (int j = 0; j < bench->rig->robot.joint_count; j++)
        assert_near(bench->truth.angle[j], settings->rig.park[j], 1.5 * DEGREE);
}

static void a_brown_out_restarts_the_servos_limp(void **state)
{
    (void)state;
    struct bench *bench = holding(must_load("so101", NULL, NULL), 1);
    bench->plant->ops->disturb(bench->plant, &(struct disturbance){.supply_drop = 0.7});
    run_for(bench, 0.05);
    assert_false(bench->sensors.joints[1].fresh);
    bench->plant->ops->disturb(bench->plant, &(struct disturbance){0});
    run_for(bench, 0.05);
    assert_false(bench->sensors.joints[1].torque_on);
    assert_int_equal(bench->sensors.joints[1].alarms, ALARM_RESTARTED);
}

static void the_gyro_sees_a_slip_that_the_joints_do_not(void **state)
{
    (void)state;
    struct bench *bench = holding(
        must_load("so101", NULL, "sim.gyro_bias=0 deg/s", "sim.imu_mounting=0 deg", NULL), 1);
    bench->plant->ops->disturb(bench->plant, &(struct disturbance){.slip = {3 * DEGREE, 0, 0}});
    double turned = 0;
    for (int i = 0; i < 200; i++) {
        tick(bench);
        assert_int_equal(bench->sensors.imu_count, 1);
        turned += bench->sensors.imu[0].gyro.x / bench->rig->imu.rate;
    }
    assert_near(turned, 3 * DEGREE, 0.03 * DEGREE);
    assert_near(vec3_angle(bench->truth.axis, VEC3_UP), 3 * DEGREE, 0.1 * DEGREE);
    assert_near(bench->sensors.imu[0].accel.y, GRAVITY * sin(3 * DEGREE), 0.1);
    assert_near(bench->sensors.joints[4].angle, bench->rig->ready[4], 0.1 * DEGREE);
}

static void an_exact_arm_reaches_each_goal_and_its_imu_is_late_by_its_delay(void **state)
{
    (void)state;
    struct bench *bench = holding(must_load("ideal", NULL, "imu.delay=8 ms", NULL), 1);
    const double accel = 0.5;
    for (int i = 0; i < 500; i++) {
        struct joint_state *goal = &bench->goals.joints;
        double last = goal->angle[0];
        goal->angle[0] = accel * square(bench->time) / 2;
        goal->speed[0] = accel * bench->time;
        goal->accel[0] = accel;
        tick(bench);
        assert_near(bench->truth.angle[0], last, 1e-12);
    }
    const struct imu_sample *sample = &bench->sensors.imu[0];
    assert_near(fabs(sample->gyro.z), accel * (sample->time - 0.001 - 0.008), 1e-6);
}

static void a_loaded_joint_sticks_anywhere_within_its_friction(void **state)
{
    (void)state;
    struct bench *bench = holding(must_load("so101", NULL, "sim.mismatch=0", NULL), 1);
    double lead[2];
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < 200; i++) {
            bench->goals.joints.angle[2] += (side ? -0.15 : 0.15) / bench->rig->rate;
            tick(bench);
        }
        run_for(bench, 0.5);
        lead[side] = bench->goals.joints.angle[2] - bench->truth.angle[2];
    }
    /* Twice the friction at about 1 N m, between its sliding and its sticking figure. */
    assert_between((lead[0] - lead[1]) * STIFFNESS / 2, 0.079 + 0.28, 1.64 * (0.079 + 0.28));
}

static void the_servo_follows_gain_and_supply_unless_it_is_stated(void **state)
{
    (void)state;
    const struct servo *servo =
        must_load("so101", NULL, "arm.gain=16", "servos.voltage=5V", "servos.friction=0.2", NULL)
            ->rig.robot.servos;
    assert_near(servo->stiffness, STIFFNESS / 2 * 5 / 7.4, 1e-9);
    assert_near(servo->stall_torque, 1.86 * 5 / 7.4, 0.001);
    assert_near(servo->friction, 0.2, 0);
    servo = must_load("so101", NULL,
                      "servos={stiffness: 17.8, damping: 0.6, rotor_inertia: 0.03, friction: 0.05}",
                      NULL)
                ->rig.robot.servos;
    assert_true(servo->derivative == 0 && servo->load_friction == 0);
    /* A rig from before there were models keeps its spring and damper. */
    servo = must_load("wx250", NULL, "servos.voltage=11V", NULL)->rig.robot.servos;
    assert_near(servo->stiffness, must_load("wx250", NULL, NULL)->rig.robot.servos[0].stiffness, 0);
    assert_true(servo->derivative == 0 && servo->load_friction == 0 && servo->stiction == 0);
}

static void seeds_draw_within_the_mismatch_and_fill_it(void **state)
{
    (void)state;
    const struct settings *settings = must_load("so101", NULL, NULL);
    double least = INFINITY, most = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        double share =
            sim_drawn_rig(holding(settings, seed)->plant)->robot.servos[1].stiffness / STIFFNESS;
        least = lesser(least, share);
        most = greater(most, share);
    }
    assert_between(least, 0.85, 0.87);
    assert_between(most, 1.13, 1.15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_starts_at_rest_with_each_joint_sagging_below_its_goal),
        cmocka_unit_test(on_a_ramp_it_lags_by_damping_friction_and_delay),
        cmocka_unit_test(a_far_goal_is_chased_no_faster_than_the_free_speed),
        cmocka_unit_test(a_light_torque_moves_the_shaft_across_its_play),
        cmocka_unit_test(with_torque_off_the_arm_falls_unless_it_is_parked),
        cmocka_unit_test(a_brown_out_restarts_the_servos_limp),
        cmocka_unit_test(the_gyro_sees_a_slip_that_the_joints_do_not),
        cmocka_unit_test(an_exact_arm_reaches_each_goal_and_its_imu_is_late_by_its_delay),
        cmocka_unit_test(a_loaded_joint_sticks_anywhere_within_its_friction),
        cmocka_unit_test(the_servo_follows_gain_and_supply_unless_it_is_stated),
        cmocka_unit_test(seeds_draw_within_the_mismatch_and_fill_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
