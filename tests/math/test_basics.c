/* Rotations, random numbers, quadrature and messages, against closed forms. */
#include "math/quadrature.h"
#include "math/random.h"
#include "math/rotation.h"
#include "support/check.h"

static void assert_same_rotation(struct mat3 a, struct mat3 b)
{
    assert_vec3_near(a.x, b.x, 1e-12);
    assert_vec3_near(a.y, b.y, 1e-12);
    assert_vec3_near(a.z, b.z, 1e-12);
}

static void a_third_of_a_turn_about_the_diagonal_cycles_the_axes(void **state)
{
    (void)state;
    const struct mat3 cycle = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};
    double each = 2 * M_PI / 3 / sqrt(3);
    assert_same_rotation(rotation_from_vector((struct vec3){each, each, each}), cycle);
    assert_same_rotation(rotation_from_quaternion((struct quaternion){2, 2, 2, 2}), cycle);
    assert_same_rotation(rotation_from_rpy((struct vec3){M_PI / 2, 0, M_PI / 2}), cycle);
    assert_near(rotation_from_vector((struct vec3){0, 0, 0.03}).x.y, sin(0.03), 1e-15);
}

static void every_form_of_a_rotation_comes_back(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (int i = 0; i < 2000; i++) {
        struct vec3 rpy = {random_between(&random, -M_PI, M_PI), random_between(&random, -1.5, 1.5),
                           random_between(&random, -M_PI, M_PI)};
        rpy.y = i % 10 == 0 ? copysign(M_PI / 2, rpy.y) : rpy.y;
        struct mat3 turn = rotation_from_rpy(rpy);
        assert_same_rotation(rotation_from_rpy(rotation_to_rpy(turn)), turn);
        assert_same_rotation(rotation_from_vector(rotation_to_vector(turn)), turn);
        assert_same_rotation(rotation_from_quaternion(rotation_to_quaternion(turn)), turn);
        assert_vec3_near(mat3_apply(rotation_between(turn.x, VEC3_UP), turn.x), VEC3_UP, 1e-7);
    }
}

static void normal_draws_have_the_moments_and_tails_of_a_gaussian(void **state)
{
    (void)state;
    enum { DRAWS = 200000 };
    struct random random = random_seeded(7, 3);
    double mean = 0, variance = 0, beyond_two = 0;
    for (int i = 0; i < DRAWS; i++) {
        double x = random_normal(&random);
        mean += x / DRAWS;
        variance += x * x / DRAWS;
        beyond_two += fabs(x) > 2 ? 1.0 / DRAWS : 0;
    }
    assert_near(mean, 0, 0.01);
    assert_near(variance, 1, 0.01);
    assert_near(beyond_two, erfc(2 / sqrt(2)), 0.002);
}

static void quadrature_is_exact_up_to_its_degree(void **state)
{
    (void)state;
    double node[7], weight[7], sum = 0;
    gauss_legendre(7, node, weight);
    for (int i = 0; i < 7; i++)
        sum += weight[i] * pow(node[i], 13);
    assert_near(sum, 1.0 / 14, 1e-14);
}

static void a_message_cannot_act_on_the_terminal(void **state)
{
    (void)state;
    struct error error;
    error_set(&error, STATUS_BAD_INPUT, "%s", "caf\xc3\xa9 \033[2J \xc2\x9b \xff");
    error_prefix(&error, "a.yaml:%d: ", 3);
    assert_string_equal(error.text, "a.yaml:3: caf\xc3\xa9 ?[2J ?? ?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_third_of_a_turn_about_the_diagonal_cycles_the_axes),
        cmocka_unit_test(every_form_of_a_rotation_comes_back),
        cmocka_unit_test(normal_draws_have_the_moments_and_tails_of_a_gaussian),
        cmocka_unit_test(quadrature_is_exact_up_to_its_degree),
        cmocka_unit_test(a_message_cannot_act_on_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
