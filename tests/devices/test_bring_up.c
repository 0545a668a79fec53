/* probe, setup and spillrig-emulate, run as a user runs them. */
#include "devices/feetech/protocol.h"
#include "support/check.h"
#include "support/virtual_rig.h"

static int stop(void **state)
{
    if (*state)
        virtual_rig_stop(*state);
    return 0;
}

#define RIG_TEST(test) cmocka_unit_test_teardown(test, stop)

static void setup_shows_its_changes_and_makes_none_unasked(void **state)
{
    struct virtual_rig *rig = *state = virtual_rig_start("so101", RIG_FACTORY | RIG_NO_IMU, NULL);
    struct ran ran = shell("spillrig setup --rig %s </dev/null", rig->file);
    assert_int_equal(ran.status, STATUS_BAD_INPUT);
    assert_contains(ran.out, "elbow_flex (id 3): P gain 16 -> 32");
    assert_int_equal(shell("spillrig setup --rig %s --dry-run --yes", rig->file).status, 0);
    assert_near(provoke(rig, "arm 3 stores"), 0, 0);

    assert_contains(shell("echo Y | spillrig setup --rig %s", rig->file).out, "read back");
    provoke(rig, "arm 3 restart");
    assert_near(provoke(rig, "arm 3 peek %d 1", STS_P), 32, 0);
}

static void setup_does_not_drop_an_arm_that_holds(void **state)
{
    struct virtual_rig *rig = *state = virtual_rig_start("so101", RIG_NO_IMU, NULL);
    struct ran ran = shell("spillrig setup --rig %s --set arm.gain=20 --yes", rig->file);
    assert_int_equal(ran.status, STATUS_RIG_FAULT);
    assert_contains(ran.err, "is holding");
    assert_near(provoke(rig, "arm 1 peek %d 1", STS_TORQUE), 1, 0);
}

static void probe_changes_nothing_and_replaces_no_file(void **state)
{
    struct virtual_rig *rig = *state = virtual_rig_start("so101", RIG_NO_IMU, NULL);
    double goal = provoke(rig, "arm 2 peek %d 2", STS_GOAL);
    scratch_file("mine.yaml", "precious");
    shell("ln -s %s/arm \"$SCRATCH/odd: #name\"", rig->directory);
    json_t *found =
        shell_json("cd $SCRATCH && spillrig probe 'odd: #name' gone --out mine.yaml --json");
    assert_string_equal(shell("cat $SCRATCH/mine.yaml").out, "precious");
    assert_near(provoke(rig, "arm 2 peek %d 2", STS_GOAL), goal, 0);
    assert_near(provoke(rig, "arm 2 peek %d 1", STS_TORQUE), 1, 0);
    json_t *ports = json_object_get(found, "ports");
    assert_string_equal(text_in(json_array_get(ports, 0), "driver"), "feetech");
    assert_contains(text_in(json_array_get(ports, 1), "error"), "does not exist");
    assert_contains(shell("spillrig setup --rig $SCRATCH/%s", text_in(found, "rig")).out,
                    "already");
}

static void probe_does_not_choose_between_two_arms(void **state)
{
    struct virtual_rig *follower = *state = virtual_rig_start("so101", RIG_NO_IMU, NULL);
    struct virtual_rig *leader = virtual_rig_start("so101", RIG_NO_IMU | RIG_PARKED, NULL);
    struct ran ran = shell("spillrig probe %s/arm %s/arm --out $SCRATCH/two.yaml",
                           leader->directory, follower->directory);
    virtual_rig_stop(leader);
    assert_int_equal(ran.status, STATUS_BAD_INPUT);
    assert_contains(ran.err, "each have an arm");
    assert_int_not_equal(shell("test -e $SCRATCH/two.yaml").status, 0);
}

static void probe_of_no_serial_port_is_a_rig_fault(void **state)
{
    (void)state;
    struct ran ran = shell("cd $SCRATCH && spillrig probe %s", scratch_file("plain", "text"));
    assert_int_equal(ran.status, STATUS_RIG_FAULT);
    assert_contains(ran.out, "cannot be used as a serial port");
    assert_string_equal(shell("cat $SCRATCH/plain").out, "text");
}

/* The emulator hears only at the right baud, so an answer shows that the library set it. */
static void libserialport_opens_and_configures_a_usb_port(void **state)
{
    struct virtual_rig *rig = *state = virtual_rig_start("so101", RIG_NO_IMU, NULL);
    const char *timer = scratch_file("latency_timer", "16\n");
    struct ran ran = shell("FAKE_USB_TARGET=%s/arm FAKE_USB_TIMER=%s "
                           "ASAN_OPTIONS=verify_asan_link_order=0 LIBSERIALPORT_DEBUG=1 "
                           "LD_PRELOAD=$BUILD/tests/preload_usb_serial.so "
                           "spillrig probe /dev/ttyUSB77 --out $SCRATCH/usb.yaml",
                           rig->directory, timer);
    assert_int_equal(ran.status, 0);
    assert_contains(ran.err, "Opening port /dev/ttyUSB77");
    assert_contains(ran.out, "id 6: STS3215");
    assert_contains(ran.out, "1000000 baud");
    assert_contains(ran.out, "holds bytes back for 16 ms");
}

static void the_emulator_tidies_up_and_harms_no_file(void **state)
{
    (void)state;
    struct ran ran = shell("cd $SCRATCH; spillrig-emulate --dir e --parked & "
                           "until [ -f e/rig.yaml ] || ! kill -0 $!; do sleep 0.02; done; "
                           "spillrig-emulate --dir e; echo second $?; "
                           "spillrig-emulate --dir e --provoke 'arm 1 peek 40 1'; "
                           "spillrig-emulate --dir e --provoke 'arm 77 mute'; echo unknown $?; "
                           "kill $!; wait $!; echo ended $?; ls e");
    assert_contains(ran.out, "second 3\n0\nunknown 2\nended 0\nemulated-follower.json\n");

    scratch_file("e/rig.yaml", "base: so101\n");
    assert_int_equal(shell("spillrig-emulate --dir $SCRATCH/e").status, STATUS_BAD_INPUT);
    assert_string_equal(shell("cat $SCRATCH/e/rig.yaml").out, "base: so101\n");
    assert_contains(shell("spillrig-emulate --rig ideal --dir $SCRATCH/f").err, "no arm.driver");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(setup_shows_its_changes_and_makes_none_unasked),
        RIG_TEST(setup_does_not_drop_an_arm_that_holds),
        RIG_TEST(probe_changes_nothing_and_replaces_no_file),
        RIG_TEST(probe_does_not_choose_between_two_arms),
        RIG_TEST(probe_of_no_serial_port_is_a_rig_fault),
        RIG_TEST(libserialport_opens_and_configures_a_usb_port),
        RIG_TEST(the_emulator_tidies_up_and_harms_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
