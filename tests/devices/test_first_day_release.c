/*
 * An SO-101 as people own it, through the wire path: its own calibration and supply, which the rig
 * file knows nothing of. tools/benchmarks/first_day.sh does the same with the commands themselves.
 */
#include <stdlib.h>

#include "devices/feetech/protocol.h"
#include "devices/survey.h"
#include "support/check.h"
#include "support/wire_rig.h"

#define SHORT_PAN                                                                                  \
    "arm.calibration=tests/devices/calibrations/short-pan.json"               /* 99 deg each way   \
                                                                               */
#define LONG_LIFT "arm.calibration=tests/devices/calibrations/long-lift.json" /* 106 deg */

/* What "spillrig probe" and "spillrig setup" do. Gives the rig file. */
static const char *probe_and_set_up(const struct virtual_rig *emulated)
{
    struct port_survey *surveys = test_calloc(2, sizeof *surveys);
    snprintf(surveys[0].port, PORT_SIZE, "%s/arm", emulated->directory);
    snprintf(surveys[1].port, PORT_SIZE, "%s/imu", emulated->directory);
    survey_ports(surveys, 2);
    struct notes text = {0};
    survey_rig(surveys, 2, NULL, &text);
    test_free(surveys);
    const char *file = scratch_file("mine.yaml", text.text);

    struct settings *settings = test_malloc(sizeof *settings);
    struct bus_place places[RIG_BUSES_MAX];
    struct error error;
    assert_succeeds(settings_load(settings, &(struct settings_sources){.rig = file}, &error),
                    error);
    assert_int_equal(drivers_place(&settings->rig, &settings->devices, places, &error), 2);
    for (int i = 0; i < 2; i++)
        assert_succeeds(driver_set_up(&places[i], 0, true, &(struct notes){0}, &error), error);
    settings_free(settings);
    test_free(settings);
    return file;
}

/* It lies folded on the shoulder's stop, which may be past the drawing's. */
static struct wire_rig *unpack(const char *calibration, const char *supply, const char *rest,
                               const char *profile)
{
    struct settings_sources arm = {"so101", profile, .set_count = 4,
                                   .set = {calibration, supply, rest, "joints.2.lower=-108deg"}};
    struct virtual_rig *emulated = virtual_rig_open(&arm, RIG_FACTORY | RIG_VIRTUAL_CLOCK, 1);
    struct wire_rig *rig = wire_rig_attach(emulated, probe_and_set_up(emulated), 0);
    wire_rig_do(rig, "ready");
    wire_rig_do(rig, "grip");
    return rig;
}

static void carry_water_and_put_away(struct wire_rig *rig)
{
    struct wire_outcome outcome =
        wire_rig_run(rig, &(struct wire_trial){.sources.profile = "first-water"});
    assert_string_equal(outcome.reason, "");
    assert_string_equal(outcome.verdict, "pass");
    assert_below(outcome.true_wave, outcome.freeboard / 4);
    wire_rig_do(rig, "release");
    wire_rig_do(rig, "park");
    wire_rig_do(rig, "disable");

    /* LeRobot sets neither of these, so it must find them as after power-on. */
    struct virtual_rig *emulated = rig->emulated;
    daemon_close(rig->daemon);
    for (int id = 1; id <= 6; id++) {
        assert_near(provoke(emulated, "arm %d peek %d 2", id, STS_SPEED_CAP), 0, 0);
        assert_near(provoke(emulated, "arm %d peek %d 2", id, STS_TORQUE_LIMIT), 1000, 0);
    }
    virtual_rig_stop(emulated);
    free(rig);
}

static void a_short_pan_is_kept_to_and_named(void **state)
{
    (void)state;
    struct wire_rig *rig =
        unpack(SHORT_PAN, "servos.voltage=7.4V", "park.2=-104deg", "first-water");
    const char *turn = scratch_file("turn.yaml", "start: [0.1, -0.28, 0.16]\n"
                                                 "steps: [move: {to: [-0.05, -0.28, 0.16]}]\n");
    struct wire_outcome outcome = wire_rig_run(rig, &(struct wire_trial){.sources.profile = turn});
    assert_true(outcome.refused);
    assert_contains(outcome.reason, "calibrated range of shoulder_pan");
    carry_water_and_put_away(rig);
}

static void the_12_v_kit_rises_from_a_deep_fold(void **state)
{
    (void)state;
    struct wire_rig *rig =
        unpack(LONG_LIFT, "servos.voltage=12V", "park.2=-107.5deg", "first-water");
    assert_near(rig->daemon->settings.rig.robot.servos[2].voltage, 12, 0.2);
    carry_water_and_put_away(rig);
}

static void the_stock_5_v_supply_says_what_it_can_hold(void **state)
{
    (void)state;
    struct wire_rig *rig = unpack(LONG_LIFT, "servos.voltage=5V", "park.2=-97deg", "first-water");
    assert_contains(rig->daemon->notes.text, "supply: 5.0 V, on which the arm can hold");
    struct wire_outcome outcome = wire_rig_run(
        rig, &(struct wire_trial){
                 .sources = {.profile = "across", .set = {"cup.fill=75mm"}, .set_count = 1}});
    assert_true(outcome.refused);
    assert_contains(outcome.reason, "On 5.0 V it can hold");
    carry_water_and_put_away(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_pan_is_kept_to_and_named),
        cmocka_unit_test(the_12_v_kit_rises_from_a_deep_fold),
        cmocka_unit_test(the_stock_5_v_supply_says_what_it_can_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
