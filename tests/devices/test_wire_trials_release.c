/* Whole trials through the daemon, the drivers and the emulator, on the virtual clock. */
#include "support/check.h"
#include "support/wire_rig.h"

/* From the ready pose, so that there is no move to the start: 12 cm sideways and 2 cm up. */
static const char *write_profile(const struct rig *rig)
{
    struct vec3 at = robot_cup_pose(&rig->robot, rig->ready).position;
    char text[256];
    snprintf(text, sizeof text,
             "strategy: tilt\nstart: [%f, %f, %f]\nsteps:\n"
             "  - move: {to: [%f, %f, %f], duration: 1.5 s}\n",
             at.x, at.y, at.z, at.x, at.y + 0.12, at.z + 0.02);
    return scratch_file("move.yaml", text);
}

static void agrees_with_its_simulation(const char *name)
{
    static const struct {
        const char *figure;
        double tolerance;
    } figures[] = {
        {"duration_s", 0.021},        /* a tick of the slowest rig */
        {"max_tilt_deg", 0.25},       /* an estimate against the truth; an encoder step is 0.09 */
        {"rms_tilt_error_deg", 0.15}, /* the same */
        {"end_error_mm", 3},          /* where a joint sticks in its play depends on timing */
        {"peak_wave_mm", 2},          /* and so does how its gears rattle */
    };
    struct wire_rig *rig = wire_rig_start(&(struct settings_sources){.rig = name}, 0, 1);
    const char *profile = write_profile(&rig->emulated->settings.rig);
    struct wire_outcome outcome =
        wire_rig_run(rig, &(struct wire_trial){.sources.profile = profile});
    wire_rig_stop(rig);
    assert_string_equal(outcome.reason, "");
    json_t *offline = shell_json("spillrig sim %s --rig %s --json", profile, name);
    json_t *wired = shell_json("spillrig show %s --json", outcome.log);
    assert_string_equal(text_in(wired, "verdict"), "pass");
    assert_string_equal(text_in(wired, "plant"), "emulated");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assert_near(number_in(wired, figures[i].figure), number_in(offline, figures[i].figure),
                    figures[i].tolerance);
    assert_near(1e3 * outcome.true_wave, number_in(offline, "peak_wave_mm"), 2);
    assert_true(json_is_true(
        json_object_get(shell_json("spillrig replay %s --json", outcome.log), "identical")));
}

static void report_13_the_so101_agrees_despite_its_play_and_sag(void **state)
{
    (void)state;
    agrees_with_its_simulation("so101");
}

static void the_other_rigs_agree(void **state)
{
    (void)state;
    agrees_with_its_simulation("wx250");
    agrees_with_its_simulation("vx300s");
    agrees_with_its_simulation("modbus-arm");
}

static void seven_modbus_drives_carry_the_cup(void **state)
{
    (void)state;
    agrees_with_its_simulation(scratch_file(
        "seven.yaml",
        "base: panda\nexact: false\nrate: 50 Hz\n"
        "servos: {stiffness: 5000, damping: 200, rotor_inertia: 0.3, gear_stiffness: 30000,\n"
        "  stall_torque: 200, free_speed: 5 rad/s, resolution: 0.002 deg, delay: 30 ms}\n"
        "sim: {backlash: 0.02 deg}\n"
        "arm: {driver: modbus, baud: 115200, modbus: {map: leadshine, gear: 30,\n"
        "  ports: [a, b, c, d, e, f, g]}}\n"));
}

/* At the fastest moment of the move, and against the same arm that does not coast. */
static void servos_coast_through_a_late_tick(void **state)
{
    (void)state;
    static const char *const rigs[] = {"so101", "wx250", "modbus-arm"};
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        struct wire_trial trial = {.sources = {.rig = rigs[i], .profile = "across"},
                                   .seed = 1,
                                   .cues = {{0.8, "stall 0.05"}}};
        struct wire_outcome coasting = wire_trial_run(&trial);
        trial.sources.set[trial.sources.set_count++] = "arm.coast=0";
        struct wire_outcome halting = wire_trial_run(&trial);
        print_message("%s: %.1f mm, and %.1f mm without coasting\n", rigs[i],
                      1e3 * coasting.true_wave, 1e3 * halting.true_wave);
        assert_string_equal(coasting.fault, "");
        assert_below(coasting.true_wave, coasting.freeboard / 2);
        assert_below(coasting.true_wave, halting.true_wave);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(report_13_the_so101_agrees_despite_its_play_and_sag),
        cmocka_unit_test(the_other_rigs_agree),
        cmocka_unit_test(seven_modbus_drives_carry_the_cup),
        cmocka_unit_test(servos_coast_through_a_late_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
