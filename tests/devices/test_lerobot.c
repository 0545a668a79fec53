/* LeRobot's calibration files, as it writes them and as people leave them. */
#include <stdlib.h>

#include "devices/chain/servo.h"
#include "devices/feetech/lerobot.h"
#include "devices/feetech/protocol.h"
#include "support/check.h"
#include "support/shell.h"

#define PAN(fields) "{\"shoulder_pan\": {\"id\": 1, \"drive_mode\": 0, " fields "}}"
#define GOOD PAN("\"homing_offset\": -1470, \"range_min\": 758, \"range_max\": 3292")

static bool read_pan(const char *name, struct servo_calibration *pan, struct error *error)
{
    const struct robot robot = {.joint_count = 1, .links = {{.name = "shoulder_pan"}}};
    const struct arm_settings arm = {.ids = {1}};
    struct servo_calibration all[GRIPPER + 1] = {0};
    bool good = lerobot_read(name, LEROBOT_FOLLOWER, &arm, &robot, all, error);
    *pan = all[0];
    return good;
}

static void assert_good(const char *name)
{
    struct servo_calibration pan = {0};
    struct error error;
    assert_succeeds(read_pan(name, &pan, &error), error);
    assert_true(pan.offset == -1470 && pan.low == 758 && pan.high == 3292);
}

static void a_file_reads_however_it_was_saved(void **state)
{
    (void)state;
    assert_good(scratch_file("plain.json", GOOD));
    assert_good(scratch_file("notepad.json", "\xEF\xBB\xBF\r\n" GOOD "\r\n\r\n"));
    assert_good(
        scratch_file("floats.json", PAN("\"range_max\": 3292.0, \"note\": null, \"range_min\": "
                                        "758, \"homing_offset\": -1470.0")));
}

static void a_robots_id_is_found_in_old_and_new_folders(void **state)
{
    (void)state;
    shell("mkdir -p $SCRATCH/lerobot/calibration/robots/so_follower "
          "$SCRATCH/lerobot/calibration/robots/so101_follower");
    scratch_file("lerobot/calibration/robots/so_follower/new.json", GOOD);
    scratch_file("lerobot/calibration/robots/so101_follower/old.json", GOOD);
    unsetenv("HF_LEROBOT_CALIBRATION");
    unsetenv("HF_LEROBOT_HOME");
    setenv("HF_HOME", scratch_path(""), 1);
    assert_good("new");
    assert_good("/beside/the/rig/old");
}

static void a_bad_file_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {PAN("\"homing_offset\": 2048, \"range_min\": 758, \"range_max\": 3292"),
         "shoulder_pan.homing_offset must be a whole number from -2047 to 2047"},
        {PAN("\"homing_offset\": 0, \"range_min\": 758, \"range_max\": 4368"), "range_max"},
        {PAN("\"homing_offset\": 0, \"range_min\": 758, \"range_max\": 758"), "range_max"},
        {PAN("\"homing_offset\": \"0\""), "homing_offset"},
        {PAN("\"id\": 2"), "duplicate"},
        {"{\"homing_offset\": [1], \"motor_names\": [\"shoulder_pan\"]}", "old format"},
        {"[]", "no entry \"shoulder_pan\""},
        {"{\n\n\"shoulder_pan\": ", "line 3"},
    };
    struct servo_calibration pan;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(read_pan(scratch_file("bad.json", cases[i][0]), &pan, &error));
        assert_int_equal(error.status, STATUS_BAD_INPUT);
        assert_contains(error.text, cases[i][1]);
    }
    scratch_file("beside.json",
                 PAN("\"homing_offset\": 0, \"range_min\": 758, \"range_max\": 3292"));
    assert_succeeds(read_pan(scratch_path("beside"), &pan, &error), error); /* as a service needs */
    assert_false(read_pan(scratch_path("nobody"), &pan, &error));
    assert_contains(error.text, "no robot \"nobody\"");
}

/* LeRobot divides a turn by 4095 and truncates, so it differs by under a tick. */
static void angles_are_lerobots(void **state)
{
    (void)state;
    struct chain_servo servo = {0};
    const struct family *family = feetech_driver.family;
    word_put(servo.registers + STS_MIN_POSITION, 2, 758);
    word_put(servo.registers + STS_MAX_POSITION, 2, 3292);
    word_put(servo.registers + STS_OFFSET, 2, 0x800 | 1470);
    family->interpret(&servo);
    assert_near(servo_angle(&servo, 3049) / DEGREE, 90.022, 0.044);
    assert_near(servo_ticks(&servo, 45 * DEGREE), 2536, 1);
    assert_int_equal(servo_ticks(&servo, M_PI), 3292);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_however_it_was_saved),
        cmocka_unit_test(a_robots_id_is_found_in_old_and_new_folders),
        cmocka_unit_test(a_bad_file_is_refused_with_its_cause),
        cmocka_unit_test(angles_are_lerobots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
