/* Distances between solids against closed forms and brute force, and the gaps of whole arms. */
#include "math/random.h"
#include "math/rotation.h"
#include "support/check.h"
#include "support/loading.h"

static struct vec3 any_point(struct random *random, double size)
{
    return (struct vec3){random_between(random, -size, size), random_between(random, -size, size),
                         random_between(random, -size, size)};
}

static struct prism any_prism(struct random *random, bool round)
{
    struct vec3 half = vec3_add(any_point(random, 0.04), (struct vec3){0.05, 0.05, 0.05});
    return (struct prism){{rotation_from_vector(any_point(random, 2)), any_point(random, 0.15)},
                          round ? (struct vec3){0, 0, half.z} : half,
                          round ? half.x : 0};
}

/* The point of a box or a cylinder that is nearest to this one, by clamping. */
static struct vec3 nearest(const struct prism *prism, struct vec3 point)
{
    struct vec3 p = pose_apply(pose_inverse(prism->pose), point), half = prism->half;
    double scale = lesser(1, prism->radius / hypot(p.x, p.y)), z = clamp(p.z, -half.z, half.z);
    return pose_apply(prism->pose, prism->radius > 0
                                       ? (struct vec3){scale * p.x, scale * p.y, z}
                                       : (struct vec3){clamp(p.x, -half.x, half.x),
                                                       clamp(p.y, -half.y, half.y), z});
}

static struct vec3 along(const struct capsule *capsule, double share)
{
    return vec3_add_scaled(capsule->from, vec3_sub(capsule->to, capsule->from), share);
}

static void capsules_are_as_far_as_their_nearest_points(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (int i = 0; i < 200; i++) {
        struct capsule a = {any_point(&random, 0.2), any_point(&random, 0.2), 0.01};
        struct capsule b = {any_point(&random, 0.2), any_point(&random, 0.2), 0.02};
        if (i % 10 == 0) /* parallel, or a sphere */
            b.to = vec3_add_scaled(b.from, vec3_sub(a.to, a.from), i % 20 ? 0.5 : 0);
        const struct prism prism = any_prism(&random, i % 2);
        double to_prism = INFINITY, to_capsule = INFINITY;
        for (int k = 0; k <= 100; k++) {
            struct vec3 point = along(&a, k / 100.0);
            to_prism = lesser(to_prism, vec3_length(vec3_sub(point, nearest(&prism, point))));
            for (int m = 0; m <= 100; m++)
                to_capsule = lesser(to_capsule, vec3_length(vec3_sub(point, along(&b, m / 100.0))));
        }
        assert_between(capsule_distance(&a, &b) + 0.03, to_capsule - 2e-3, to_capsule + 1e-12);
        double found = capsule_prism_distance(&a, &prism, 1) + a.radius;
        assert_between(found, to_prism > 1e-9 ? to_prism - 2e-3 : -0.1, to_prism + 1e-9);

        const struct capsule both = capsule_join(a, b);
        assert_below(capsule_distance(&both, &(struct capsule){b.to, b.to, 0}), 1e-12 - b.radius);
    }
}

static void prisms_are_never_said_to_be_further_apart_than_they_are(void **state)
{
    (void)state;
    struct random random = random_seeded(2, 0);
    for (int i = 0; i < 300; i++) {
        const struct prism a = any_prism(&random, i % 3), b = any_prism(&random, i % 2);
        struct vec3 on_a = a.pose.position, on_b = b.pose.position;
        for (int k = 0; k < 500; k++) {
            on_b = nearest(&b, on_a);
            on_a = nearest(&a, on_b);
        }
        double distance = vec3_length(vec3_sub(on_a, on_b));
        assert_between(prism_distance(&a, &b, 1), distance - (distance > 1e-6 ? 0.02 : 0.3),
                       distance + 1e-12);
    }
}

static void the_cup_is_measured_by_its_flat_bottom_and_its_wall(void **state)
{
    (void)state;
    /* With every joint at zero, the cup's bottom is at (0.38, 0, 0.20), and its radius is 30 mm. */
    static const struct {
        const char *set;
        double gap;
    } cases[] = {
        {"obstacles=[{box: {centre: [0.45, 0, 0.1], size: [0.12, 0.1, 0.18]}}]", 0.01},
        {"obstacles=[{box: {centre: [0.45, 0, 0.1], size: [0.16, 0.1, 0.22]}}]", -0.01},
        {"obstacles=[{cylinder: {base: [0.44, 0.08, 0], radius: 50 mm, height: 0.5}}]", 0.02},
        {"obstacles=[{box: {centre: [0.48, 0, 0.2], size: [0.5, 0.1, 0.1], yaw: 90 deg}}]", 0.02},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct rig *rig =
            &must_load("ideal", NULL, cases[i].set, "workspace.table=0.17", NULL)->rig;
        struct robot_frames frames;
        robot_place(&rig->robot, (double[MAX_JOINTS]){0}, &frames);
        assert_near(
            scene_obstacle_gaps(&rig->scene, &rig->robot, &frames).each[PART_PAYLOAD].distance,
            cases[i].gap, 1e-9);
        assert_near(scene_table_gaps(&rig->scene, &rig->robot, &frames).each[PART_PAYLOAD].distance,
                    0.03, 1e-9);
    }
}

static void shipped_arms_are_clear_when_ready_and_can_strike_themselves(void **state)
{
    (void)state;
    static const char *const names[] = {"ideal", "so101", "wx250", "modbus-arm", "ur5e", "panda"};
    struct random random = random_seeded(3, 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct rig *rig = &must_load(names[i], NULL, NULL)->rig;
        const struct robot *robot = &rig->robot;
        struct robot_frames frames;
        robot_place(robot, rig->ready, &frames);
        assert_vec3_near(frames.cup.rotation.z, VEC3_UP, 1e-5);
        assert_above(robot_self_gaps(robot, &frames).least.distance, 0.005);
        assert_above(scene_table_gaps(&rig->scene, robot, &frames).least.distance, 0.05);
        int struck = 0;
        for (int k = 0; k < 1000; k++) {
            double angle[MAX_JOINTS] = {0};
            for (int j = 0; j < robot->joint_count; j++)
                angle[j] = random_between(&random, robot->links[j].lower, robot->links[j].upper);
            robot_place(robot, angle, &frames);
            struck += robot_self_gaps(robot, &frames).least.distance < 0;
        }
        assert_between(struck, 1, 400);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(capsules_are_as_far_as_their_nearest_points),
        cmocka_unit_test(prisms_are_never_said_to_be_further_apart_than_they_are),
        cmocka_unit_test(the_cup_is_measured_by_its_flat_bottom_and_its_wall),
        cmocka_unit_test(shipped_arms_are_clear_when_ready_and_can_strike_themselves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
