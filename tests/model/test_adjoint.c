/* The adjoint's gradients, against differences of the model itself. */
#include "model/payload.h"
#include "model/slosh/adjoint.h"
#include "support/check.h"
#include "support/vessels.h"

enum { STEPS = 60 };

static struct payload payload;
static struct slosh_stepper stepper;
static struct slosh_state before[STEPS + 1];

/* A brisk motion, and a direction in which to change it. */
static struct slosh_drive drive_at(int step, double change)
{
    const double t = step * stepper.dt, a = sin(9 * t), b = cos(14 * t), c = change * sin(23 * t);
    return (struct slosh_drive){
        {0.4 * a + c, 0.3 * b - c, GRAVITY + 2 * b + c},
        {2 * a + c, 1.5 * b + c, a - c},
        {18 * cos(9 * t) + 10 * c, -21 * sin(14 * t) + 20 * c, 5 * b + 10 * c}};
}

/* The wave in the last step, and the envelope after it. */
static void run(double change, double results[2])
{
    const struct slosh_model *liquid = payload.liquids;
    for (int i = 0; i < STEPS; i++) {
        const struct slosh_drive drive = drive_at(i, change);
        before[i + 1] = before[i];
        results[0] = slosh_wave(liquid, false, &stepper, &before[i + 1], &drive);
    }
    results[1] = slosh_envelope(liquid, &before[STEPS]);
}

static void gradients_match_differences(void **unused)
{
    (void)unused;
    payload_of_vessel(&payload, DEFAULT_VESSEL);
    slosh_stepper_init(&stepper, payload.liquids, 0.01, 1.05);
    const double change = 1e-5;
    double changed[2], results[2], slopes[2] = {0};
    run(change, changed);
    run(0, results);
    struct slosh_adjoint adjoint = {0};
    slosh_adjoint_of_envelope(&adjoint, 1, payload.liquids, &before[STEPS]);
    for (int i = STEPS - 1; i >= 0; i--) {
        const struct slosh_drive drive = drive_at(i, 0), moved = drive_at(i, 1);
        slosh_step_back(payload.liquids, &stepper, &before[i], &drive, i == STEPS - 1, &adjoint);
        for (int lane = 0; lane < 2; lane++) {
            const struct slosh_drive by = slosh_adjoint_drive(&adjoint, lane);
            slopes[lane] += vec3_dot(by.force, vec3_sub(moved.force, drive.force)) +
                            vec3_dot(by.spin, vec3_sub(moved.spin, drive.spin)) +
                            vec3_dot(by.spin_rate, vec3_sub(moved.spin_rate, drive.spin_rate));
        }
    }
    for (int lane = 0; lane < 2; lane++)
        assert_near(slopes[lane] * change / (changed[lane] - results[lane]), 1, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gradients_match_differences)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
