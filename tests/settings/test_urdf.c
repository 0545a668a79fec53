/* URDF files as makers write them: which link is the tool, and what else counts. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "settings/urdf.h"
#include "support/check.h"
#include "support/loading.h"
#include "support/shell.h"

#define JOINT(name, type, parent, child, rest)                                                     \
    "<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child        \
    "'/>" rest "</joint>\n"
#define LINK(name, type, parent, rest)                                                             \
    "<link name='" name "'/>" JOINT(name, type, parent, name, rest)
#define LIMIT "<limit lower='-2' upper='2' velocity='0.5' effort='1.5'/>"
#define PITCH(xyz) "<origin xyz='" xyz "'/><axis xyz='0 1 0'/>" LIMIT
#define TURN(name, parent) LINK(name, "revolute", parent, PITCH("0.05 0 0"))
#define FRAME(name, parent) LINK(name, "fixed", parent, "<origin xyz='0.05 0 0'/>")

// clang-format off
static const char five[] = "<robot><link name='arm/base'/>\n"
    LINK("arm/a", "continuous", "arm/base", "<origin xyz='0 0 0.1'/><axis xyz='0 0 1'/>")
    LINK("b", "revolute", "arm/a", PITCH("0 0 0"))
    "<link name='c'><collision><origin xyz='0.1 0 0' rpy='0 1.5707963267949 0'/><geometry>"
    "<cylinder radius='0.02' length='0.2'/></geometry></collision>"
    "<collision><geometry><box size='0.06 0.2 0.08'/></geometry></collision></link>"
    JOINT("c", "revolute", "b", "c", PITCH("0 0 0.2"))
    LINK("d", "revolute", "c", PITCH("0.2 0 0"))
    LINK("e", "revolute", "d", "<origin xyz='0.05 0 0'/>" LIMIT);

static const struct {
    const char *rest, *tool; /* or part of the message */
    int joints;
} ends[] = {
    {"", "e", 5},
    {TURN("gripper", "e"), "e", 5},
    {LINK("6", "revolute", "e", "<limit lower='-0.2' upper='1.7'/>"), "e", 5},
    {TURN("f", "e"), "f", 6},
    {TURN("f", "e") FRAME("flange", "f") FRAME("tool0", "flange"), "tool0", 6},
    {FRAME("camera", "e") TURN("knuckle", "e") TURN("g", "knuckle") FRAME("tool", "g"), "tool", 7},
    {FRAME("hand", "e") FRAME("hand_tcp", "hand") LINK("left", "prismatic", "hand", LIMIT)
     LINK("right", "prismatic", "hand", "<mimic joint='left'/>"), "hand_tcp", 5},
    {FRAME("palm", "e") TURN("knuckle", "palm") TURN("pad", "knuckle"), "palm", 5},
    {FRAME("one", "e") FRAME("two", "e"), "Choose from: two, one, e.", 0},
    {TURN("left", "e") TURN("right", "e"), "Choose from: right, left.", 0},
    {TURN("f", "e") TURN("g", "f") TURN("h", "g") TURN("i", "h"), "has 9 moving joints", 0},
    {"<xacro:include filename='hand.xacro'/>", "xacro 'u' > arm.urdf", 0},
};
// clang-format on

static void the_tool_is_found_or_the_candidates_are_listed(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        char *text = file_format("%s%s</robot>", five, ends[i].rest);
        struct chain chain = {0};
        struct error error = {0};
        assert_int_equal(urdf_parse(&chain, text, strlen(text), "u", "", &error),
                         ends[i].joints > 0);
        free(text);
        if (!ends[i].joints) {
            assert_contains(error.text, ends[i].tool);
            continue;
        }
        assert_string_equal(chain.found.tool, ends[i].tool);
        assert_int_equal(chain.joint_count, ends[i].joints);
    }
}

static const char *rig_file(const char *keys)
{
    char *text = file_format("%s</robot>", five);
    scratch_file("arm.urdf", text);
    free(text);
    text = file_format("base: so101\nurdf: arm.urdf\nready: 0,0,0,0,0\npark: 0,0,0,0,0\n%s", keys);
    const char *path = scratch_file("arm.yaml", text);
    free(text);
    return path;
}

static void the_stricter_of_file_and_rig_holds(void **state)
{
    (void)state;
    const struct robot *robot =
        &must_load(rig_file("joints.2: {lower: -3 rad, upper: 1 rad, mass: 0.1}\n"
                            "joint_limits.speed: [2, 0.2, 2, 2, 2]\n"),
                   NULL, NULL)
             ->rig.robot;
    assert_near(robot->links[1].lower, -2, 0);
    assert_near(robot->links[1].upper, 1, 0);
    static const double speed[] = {2, 0.2, 0.5}, effort[] = {INFINITY, 1.5, 1.5};
    for (int j = 0; j < 3; j++) {
        assert_near(robot->limits.speed[j], speed[j], 0);
        assert_true(robot->links[j].effort == effort[j]);
    }
}

static void servos_need_masses(void **state)
{
    (void)state;
    struct settings settings;
    struct error error;
    assert_false(settings_load(&settings, &(struct settings_sources){.rig = rig_file("")}, &error));
    assert_contains(error.text, "has no masses");
}

static void simple_shapes_become_capsules(void **state)
{
    (void)state;
    const struct robot *robot = &must_load(rig_file("exact: true"), NULL, NULL)->rig.robot;
    struct robot_frames frames;
    robot_place(robot, (double[MAX_JOINTS]){0}, &frames);
    assert_int_equal(robot->links[2].capsule_count, 2);
    struct capsule tube = capsule_moved(frames.links[2], robot->links[2].capsules[0]);
    struct capsule box = capsule_moved(frames.links[2], robot->links[2].capsules[1]);
    assert_vec3_near(tube.to, ((struct vec3){0.2, 0, 0.3}), 1e-12);
    assert_vec3_near(box.to, ((struct vec3){0, 0.1, 0.3}), 1e-12);
    assert_near(box.radius, 0.05, 1e-12);
    assert_int_equal(robot->links[1].capsule_count, 1); /* guessed */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tool_is_found_or_the_candidates_are_listed),
        cmocka_unit_test(the_stricter_of_file_and_rig_holds),
        cmocka_unit_test(servos_need_masses),
        cmocka_unit_test(simple_shapes_become_capsules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
