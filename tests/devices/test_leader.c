/* The leader arm's driver, against an emulated one that plays a file. */
#include <jansson.h>

#include "base/clock.h"
#include "devices/feetech/leader.h"
#include "devices/feetech/protocol.h"
#include "support/check.h"
#include "support/virtual_rig.h"

#define ENCODER_STEPS 0.001 /* what a step at each joint comes to at the cup, m */

static struct virtual_rig *start(void)
{
    const char *file = scratch_file("hand.csv", "t,x,y,z\n7,0.30,0,0.15\n9,0.26,0.10,0.21\n");
    return virtual_rig_serve(&(struct emulator_request){.leader = file}, RIG_VIRTUAL_CLOCK);
}

static struct leader *open_port(const struct virtual_rig *rig, const char *name,
                                const char *calibration, struct error *error)
{
    char port[2 * PORT_SIZE];
    snprintf(port, sizeof port, "%s/%s", rig->directory, name);
    return leader_open(port, calibration, &rig->settings.rig, &rig->settings.devices, error);
}

static void it_gives_the_place_that_the_hand_has_reached(void **state)
{
    (void)state;
    struct virtual_rig *rig = start();
    struct error error;
    struct vec3 place;
    double began = clock_now();
    struct leader *leader = open_port(rig, "leader", NULL, &error);
    assert_succeeds(leader, error);
    clock_sleep_until(began + 1);
    provoke(rig, "leader corrupt 3");
    assert_succeeds(leader_read(leader, &place, &error), error);
    assert_vec3_near(place, ((struct vec3){0.28, 0.05, 0.18}), 3 * ENCODER_STEPS);

    provoke(rig, "leader unplug");
    assert_false(leader_read(leader, &place, &error));
    assert_contains(error.text, "stopped answering");
    leader_close(leader);
    virtual_rig_stop(rig);
}

/* The file's pan has an offset 100 ticks larger than the servo's, so it reads that much less. */
static void a_calibration_file_outranks_what_the_servos_hold(void **state)
{
    (void)state;
    struct virtual_rig *rig = start();
    char path[2 * PORT_SIZE];
    snprintf(path, sizeof path, "%s/emulated-follower.json", rig->directory);
    json_t *file = json_load_file(path, 0, NULL);
    json_t *offset = json_object_get(json_object_get(file, "shoulder_pan"), "homing_offset");
    json_integer_set(offset, json_integer_value(offset) + 100);
    json_dump_file(file, scratch_path("mine.json"), 0);
    json_decref(file);

    struct error error;
    struct vec3 place;
    struct leader *leader = open_port(rig, "leader", scratch_path("mine.json"), &error);
    assert_succeeds(leader, error);
    clock_sleep_until(clock_now() + 3);
    assert_succeeds(leader_read(leader, &place, &error), error);
    const double axis = rig->settings.rig.robot.links[0].origin.position.x;
    assert_near(atan2(place.y, place.x - axis) - atan2(0.10, 0.26 - axis), 2 * M_PI * 100 / 4096,
                0.2 * DEGREE);
    leader_close(leader);
    virtual_rig_stop(rig);
}

static void the_follower_is_not_taken_for_the_leader(void **state)
{
    (void)state;
    struct virtual_rig *rig = start();
    struct error error;
    assert_null(open_port(rig, "arm", NULL, &error));
    assert_contains(error.text, "has torque");
    assert_near(provoke(rig, "arm 2 peek %d 1", STS_TORQUE), 1, 0);
    virtual_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gives_the_place_that_the_hand_has_reached),
        cmocka_unit_test(a_calibration_file_outranks_what_the_servos_hold),
        cmocka_unit_test(the_follower_is_not_taken_for_the_leader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
