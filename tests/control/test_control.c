/* The tick against the simulated plant, with readings spoiled as no profile can spoil them. */
#include "support/check.h"
#include "trial/prepare.h"
#include "trial/runner.h"

#include <stdlib.h>

struct bench {
    struct settings settings;
    struct control_setup setup;
    struct control control;
    struct plant *plant;
    struct plan *plan;
    struct sensors sensors;
    struct goals goals;
    struct truth truth;
    double now;
    double leap;  /* the largest change of a goal in one tick, rad */
    double wave;  /* the highest, m */
    bool driving; /* the last tick sent goals */
    void (*spoil)(struct sensors *sensors);
};

static struct bench *bench_open(const char *rig, bool parked, const char *set)
{
    struct bench *bench = allocated(calloc(1, sizeof *bench));
    struct settings *settings = &bench->settings;
    struct settings_sources sources = {rig, "across",
                                       .set = {"limits.spill_risk=none", "sim.backlash=0", set},
                                       .set_count = set ? 3 : 2};
    struct error error;
    assert_succeeds(settings_load(settings, &sources, &error), error);
    bench->plan = prepare_plan(settings, NULL, &error);
    assert_succeeds(bench->plan != NULL, error);
    double start[MAX_JOINTS];
    plan_start(bench->plan, start);
    bench->plant = sim_open(&(struct sim_start){&settings->rig, &settings->profile.payload,
                                                &settings->sim, 1, .angle = parked ? NULL : start});
    control_setup_init(&bench->setup, &settings->rig, &settings->profile.payload,
                       &settings->control);
    control_init(&bench->control, &bench->setup, !parked);
    return bench;
}

static void bench_close(struct bench *bench)
{
    bench->plant->ops->close(bench->plant);
    free(bench->plan);
    settings_free(&bench->settings);
    free(bench);
}

static void tick(struct bench *bench)
{
    struct goals before = bench->goals;
    bench->now += 1 / bench->settings.rig.rate;
    bench->plant->ops->read(bench->plant, bench->now, &bench->sensors);
    if (bench->spoil)
        bench->spoil(&bench->sensors);
    bench->goals = control_tick(&bench->control, &bench->sensors, bench->now);
    bench->plant->ops->write(bench->plant, bench->now, &bench->goals);
    bench->plant->ops->truth(bench->plant, &bench->truth);
    bench->wave = greater(bench->wave, bench->truth.wave);
    for (int j = 0; j < MAX_JOINTS && bench->goals.torque == TORQUE_DRIVE; j++) {
        double from = bench->driving ? before.joints.angle[j] : bench->sensors.joints[j].held_goal;
        bench->leap = greater(bench->leap, fabs(bench->goals.joints.angle[j] - from));
    }
    bench->driving = bench->goals.torque == TORQUE_DRIVE;
}

static void pass(struct bench *bench, double time)
{
    for (double end = bench->now + time; bench->now < end;)
        tick(bench);
}

static bool order(struct bench *bench, enum command_kind kind)
{
    return control_command(&bench->control, &(struct command){kind, .plan = bench->plan});
}

static void enable(struct bench *bench)
{
    assert_true(order(bench, COMMAND_ENABLE));
    pass(bench, 0.3);
    assert_int_equal(bench->control.telemetry.state, STATE_HOLDING);
}

static struct bench *bench_moving(const char *rig, const char *set)
{
    struct bench *bench = bench_open(rig, false, set);
    enable(bench);
    assert_true(order(bench, COMMAND_RUN));
    pass(bench, 0.4 * plan_duration(bench->plan));
    return bench;
}

#define assert_state(bench, expected) assert_int_equal((bench)->control.telemetry.state, expected)
#define assert_fault(bench, expected)                                                              \
    assert_string_equal(fault_name((bench)->control.telemetry.fault.cause), fault_name(expected))

static void nothing_is_sent_until_enabled_and_enabling_does_not_jump(void **unused)
{
    (void)unused;
    for (int parked = 0; parked < 2; parked++) {
        struct bench *bench = bench_open("so101", parked, NULL);
        pass(bench, 0.1);
        assert_int_equal(bench->goals.torque, TORQUE_LEAVE);
        assert_false(order(bench, COMMAND_RUN));
        enable(bench);
        assert_below(bench->leap, 0.03 * DEGREE);
        assert_true(order(bench, COMMAND_DISABLE));
        tick(bench);
        assert_int_equal(bench->goals.torque, TORQUE_OFF);
        bench_close(bench);
    }
}

static void a_new_controller_takes_over_a_holding_arm_without_a_twitch(void **unused)
{
    (void)unused;
    struct bench *bench = bench_moving("so101", NULL);
    order(bench, COMMAND_STOP);
    pass(bench, 3);
    struct truth before = bench->truth;
    control_init(&bench->control, &bench->setup, false);
    bench->leap = 0;
    enable(bench);
    assert_true(bench->control.telemetry.loaded);
    assert_below(bench->leap, 0.03 * DEGREE);
    assert_vec3_near(bench->truth.position, before.position, 0.001);
    bench_close(bench);
}

static void a_stop_takes_effect_in_the_next_tick_and_a_halt_is_dead(void **unused)
{
    (void)unused;
    struct bench *going = bench_moving("ideal", NULL), *stopped = bench_moving("ideal", NULL);
    assert_true(order(stopped, COMMAND_STOP));
    tick(going);
    tick(stopped);
    assert_state(stopped, STATE_STOPPING);
    assert_above(fabs(stopped->goals.joints.accel[4] - going->goals.joints.accel[4]), 0.05);
    pass(stopped, 0.65);
    assert_state(stopped, STATE_HOLDING);
    assert_below(stopped->wave, 0.005);

    double pan = going->goals.joints.angle[0];
    assert_true(order(going, COMMAND_HALT));
    pass(going, 0.1);
    assert_near(going->truth.angle[0], pan, 1e-12);
    assert_above(going->wave, 0.02); /* which is why it is not the usual way */
    bench_close(going);
    bench_close(stopped);
}

static void a_stop_near_the_end_of_a_move_lets_it_arrive(void **unused)
{
    (void)unused;
    struct bench *bench =
        bench_moving("ideal", "steps=[move: [0.3, 0.18, 0.14], move: [0.3, 0, 0.2]]");
    pass(bench, plan_step(bench->plan, 0)->duration - bench->control.reference.cursor.time - 0.2);
    assert_true(order(bench, COMMAND_STOP));
    pass(bench, 0.21);
    assert_state(bench, STATE_HOLDING);
    assert_vec3_near(bench->truth.position, ((struct vec3){0.3, 0.18, 0.14}), 1e-6);
    bench_close(bench);
}

static void a_correction_cut_short_is_braked_from_without_a_jump(void **unused)
{
    (void)unused;
    struct bench *bench = bench_open("ideal", false, NULL);
    struct correction *learned = &bench->control.setup.settings.tracking.learned;
    *learned = (struct correction){.duration = plan_duration(bench->plan), .count = 17};
    for (size_t i = 0; i < learned->count; i++)
        learned->points[i].angle[2] = 0.01 * sin((double)i);
    enable(bench);
    assert_true(order(bench, COMMAND_RUN));
    pass(bench, 0.48 * learned->duration);
    const double dt = 1 / bench->settings.rig.rate;
    assert_above(
        fabs(bench->goals.joints.angle[2] - bench->control.reference.cursor.joints.angle[2]),
        0.003);
    assert_true(order(bench, COMMAND_STOP));
    while (bench->control.telemetry.state == STATE_STOPPING) {
        const struct joint_state last = bench->goals.joints, *now = &bench->goals.joints;
        tick(bench);
        assert_near((now->angle[2] - last.angle[2]) / dt, (now->speed[2] + last.speed[2]) / 2,
                    1e-3);
        assert_near((now->speed[2] - last.speed[2]) / dt, (now->accel[2] + last.accel[2]) / 2, 0.3);
    }
    bench_close(bench);
}

/* clang-format off */
static void heat(struct sensors *in) { in->joints[1].temperature = 70; }
static void surge(struct sensors *in) { in->joints[2].voltage = 12; }
static void overload(struct sensors *in) { in->joints[3].alarms = ALARM_OVERLOAD; }
static void silence(struct sensors *in) { in->joints[2].fresh = false; }
static void nonsense(struct sensors *in) { in->joints[4].angle = NAN; }
static void leap(struct sensors *in) { in->joints[4].angle += 3; }
static void drop(struct sensors *in) { in->grip = GRIP_EMPTY; }
static void go_limp(struct sensors *in) { in->joints[4].torque_on = false; }
static void pull(struct sensors *in) { in->buses[DEVICE_ARM].unplugged = true; }
static void refuse(struct sensors *in) { in->joints[0].alarms = ALARM_REFUSED; }
/* clang-format on */

static void each_guard_latches_its_cause_and_only_reset_clears_it(void **unused)
{
    (void)unused;
    static const struct {
        void (*spoil)(struct sensors *);
        enum fault_cause cause;
        int joint;
        bool brakes;
    } cases[] = {{heat, FAULT_TEMPERATURE, 1, true},    {surge, FAULT_VOLTAGE, 2, true},
                 {overload, FAULT_ALARM, 3, true},      {silence, FAULT_JOINT_SILENT, 2, true},
                 {nonsense, FAULT_FOLLOWING, 4, true},  {leap, FAULT_FOLLOWING, 4, true},
                 {drop, FAULT_GRIP, -1, true},          {go_limp, FAULT_LIMP, 4, false},
                 {pull, FAULT_ARM_UNPLUGGED, -1, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bench *bench = bench_moving("so101", NULL);
        bench->spoil = cases[i].spoil;
        pass(bench, 0.15);
        assert_fault(bench, cases[i].cause);
        assert_int_equal(bench->control.telemetry.fault.joint, cases[i].joint);
        assert_state(bench, cases[i].brakes ? STATE_FAULT_STOPPING : STATE_FAULT);
        assert_int_equal(bench->goals.torque, cases[i].brakes ? TORQUE_DRIVE : TORQUE_LEAVE);
        bench->spoil = cases[i].brakes && i % 2 ? heat : NULL; /* a second cause is not kept */
        pass(bench, 2);
        assert_fault(bench, cases[i].cause);
        assert_state(bench, STATE_FAULT);
        assert_int_equal(bench->goals.torque, cases[i].brakes ? TORQUE_DRIVE : TORQUE_LEAVE);
        assert_true(!cases[i].brakes || bench->wave < 0.008);
        assert_false(order(bench, COMMAND_RUN) || order(bench, COMMAND_ENABLE));

        bench->spoil = NULL;
        bench->leap = 0;
        assert_true(order(bench, COMMAND_RESET));
        pass(bench, 0.3);
        assert_state(bench, STATE_HOLDING);
        assert_fault(bench, FAULT_NONE);
        assert_below(bench->leap, 0.05 * DEGREE);
        bench_close(bench);
    }
}

static void glitch(struct sensors *in)
{
    if (lround(in->joints[0].time * 1000) % 200 >= 5)
        return;
    in->joints[1].angle += 1;
    in->joints[2].temperature = 150;
    in->joints[3].fresh = false;
    in->buses[DEVICE_ARM].bad_frames = 5;
}

/* As a WitMotion does when it thinks itself still. */
static void quiet_imu(struct sensors *in)
{
    for (int i = 0; i < in->imu_count; i++)
        in->imu[i] = (struct imu_sample){in->imu[i].time, .accel = {0, 0, GRAVITY}};
}

static void glitches_and_a_quiet_imu_are_no_fault(void **unused)
{
    (void)unused;
    struct bench *bench = bench_moving("so101", NULL);
    bench->spoil = glitch;
    pass(bench, 3);
    assert_state(bench, STATE_HOLDING);
    assert_below(bench->wave, 0.008);
    bench->spoil = quiet_imu;
    pass(bench, 3);
    assert_state(bench, STATE_HOLDING);
    bench_close(bench);
}

static void missed_ticks_are_a_fault_only_in_motion_and_never_a_leap(void **unused)
{
    (void)unused;
    struct bench *bench = bench_open("so101", false, NULL);
    enable(bench);
    bench->now += 1;
    pass(bench, 0.1);
    assert_true(order(bench, COMMAND_RUN));
    pass(bench, 0.4 * plan_duration(bench->plan));
    double pan = bench->control.telemetry.want.angle[0];
    bench->now += 0.3;
    tick(bench);
    assert_fault(bench, FAULT_DEADLINE);
    assert_near(bench->control.telemetry.want.angle[0], pan, 0.07 * 2.2); /* as far as it coasts */
    bench_close(bench);
}

static void a_blocked_joint_gives_way_and_stays_put_once_freed(void **unused)
{
    (void)unused;
    struct bench *bench = bench_open("so101", false, NULL);
    enable(bench);
    bench->plant->ops->disturb(bench->plant, &(struct disturbance){.jammed = 1});
    order(bench, COMMAND_RUN);
    pass(bench, 1.5);
    assert_fault(bench, FAULT_JAM);
    double pan = bench->truth.angle[0];
    bench->plant->ops->disturb(bench->plant, &(struct disturbance){0});
    pass(bench, 1);
    assert_near(bench->truth.angle[0], pan, 1 * DEGREE);
    bench_close(bench);
}

static void a_servo_that_refuses_torque_is_a_fault_with_no_goal_sent(void **unused)
{
    (void)unused;
    struct bench *bench = bench_open("so101", true, NULL);
    bench->spoil = refuse;
    order(bench, COMMAND_ENABLE);
    pass(bench, 0.1);
    assert_fault(bench, FAULT_ENABLE);
    assert_true(bench->leap == 0 && bench->goals.torque == TORQUE_LEAVE);
    bench_close(bench);
}

static void the_model_follows_the_jaws_and_release_works_after_a_fault(void **unused)
{
    (void)unused;
    struct bench *bench = bench_moving("so101", NULL);
    double laden = bench->control.setup.rig.robot.hand.mass;
    assert_false(order(bench, COMMAND_RELEASE));
    control_command(&bench->control, &(struct command){COMMAND_FAULT, .cause = FAULT_LOG});
    pass(bench, 2);
    assert_false(order(bench, COMMAND_GRIP));
    for (int asked = 0; asked < 2; asked++) { /* the first may have been lost on the way */
        assert_true(order(bench, COMMAND_RELEASE));
        tick(bench);
        assert_int_equal(bench->goals.jaws, asked ? JAWS_LEAVE : JAWS_OPEN);
    }
    pass(bench, 2);
    assert_false(bench->control.telemetry.loaded);
    assert_near(laden - bench->control.setup.rig.robot.hand.mass, 0.030 + 0.1693, 1e-3);

    order(bench, COMMAND_RESET);
    pass(bench, 0.3);
    assert_true(order(bench, COMMAND_GRIP));
    pass(bench, 5);
    assert_state(bench, STATE_HOLDING);
    assert_true(bench->control.telemetry.loaded);
    assert_below(vec3_angle(bench->truth.axis, VEC3_UP), 1 * DEGREE);
    bench_close(bench);
}

static void a_jog_goes_where_it_is_told_and_can_be_stopped(void **unused)
{
    (void)unused;
    struct bench *bench = bench_open("ideal", false, "rate=200");
    const struct command jog = {COMMAND_JOG, .jog = {0, 0.05, 0.01}};
    enable(bench);
    struct vec3 aim = vec3_add(bench->truth.position, jog.jog);
    assert_true(control_command(&bench->control, &jog));
    pass(bench, 2);
    assert_state(bench, STATE_HOLDING);
    assert_vec3_near(bench->truth.position, aim, 1e-5);
    assert_false(order(bench, COMMAND_RUN)); /* its start is now too far away */
    assert_true(control_command(&bench->control, &jog));
    pass(bench, 0.1);
    order(bench, COMMAND_STOP);
    pass(bench, 0.6);
    assert_state(bench, STATE_HOLDING);
    assert_below(vec3_length(vec3_sub(bench->truth.position, aim)), 0.04);
    assert_below(bench->wave, 0.001);
    bench_close(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_sent_until_enabled_and_enabling_does_not_jump),
        cmocka_unit_test(a_new_controller_takes_over_a_holding_arm_without_a_twitch),
        cmocka_unit_test(a_stop_takes_effect_in_the_next_tick_and_a_halt_is_dead),
        cmocka_unit_test(a_stop_near_the_end_of_a_move_lets_it_arrive),
        cmocka_unit_test(a_correction_cut_short_is_braked_from_without_a_jump),
        cmocka_unit_test(each_guard_latches_its_cause_and_only_reset_clears_it),
        cmocka_unit_test(glitches_and_a_quiet_imu_are_no_fault),
        cmocka_unit_test(missed_ticks_are_a_fault_only_in_motion_and_never_a_leap),
        cmocka_unit_test(a_blocked_joint_gives_way_and_stays_put_once_freed),
        cmocka_unit_test(a_servo_that_refuses_torque_is_a_fault_with_no_goal_sent),
        cmocka_unit_test(the_model_follows_the_jaws_and_release_works_after_a_fault),
        cmocka_unit_test(a_jog_goes_where_it_is_told_and_can_be_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
