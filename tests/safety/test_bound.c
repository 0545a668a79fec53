/* The upper bound on the wave: against a closed form, a detuned plant, and in the verdict. */
#include <stdlib.h>

#include "support/check.h"
#include "support/planning.h"
#include "support/vessels.h"
#include "support/wire_rig.h"
#include "trial/simulate.h"

/* At resonance a mode grows to gain f (1 - exp(-damping w t)) / (2 damping w^2). */
static void it_holds_a_resonance_that_the_observer_misses(void **state)
{
    (void)state;
    static struct payload payload;
    static struct observer observer;
    static struct wave_bound bound;
    payload_of_vessel(&payload, DEFAULT_VESSEL);
    const struct slosh_mode mode = slosh_mode(&payload.liquids[0], NULL, 0, 0);
    const double frequency = 1.027 * mode.frequency, force = 0.02, time = 12;
    observer_configure(&observer, &payload, 200, 1);
    observer_reset(&observer);
    struct wave_peak estimate = {0}, upper = {0};
    for (int tick = 0; tick < 200 * time; tick++) {
        const struct body_motion cup = {.pose.rotation = MAT3_IDENTITY,
                                        .accel.x = force * sin(frequency * tick / 200)};
        observer_feel(&observer, &payload, &cup, tick / 200.0);
        wave_bound_follow(&bound, &payload, &observer);
        const struct wave_peak peak = observer_take_peak(&observer);
        estimate = wave_peak_worse(estimate, peak);
        upper = wave_peak_worse(upper, wave_bound_over(&bound, &payload, peak));
    }
    const double damping = payload.liquids[0].damping;
    const double truth = mode.gain / square(mode.frequency) * force *
                         (1 - exp(-damping * frequency * time)) / (2 * damping);
    assert_below(estimate.wave, 0.5 * truth);
    assert_between(upper.wave, truth, 1.7 * truth);
}

static void it_holds_the_true_wave_of_drawn_arms(void **state)
{
    (void)state;
    const struct planned *planned = must_plan("so101", ACROSS "steps: [move: [0.3, 0.18, 0.14]]");
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct outcome outcome;
        struct error error;
        const struct simulation simulation = {&planned->settings, planned->plan, .seed = seed};
        assert_succeeds(simulate(&simulation, &outcome, &error), error);
        const double wave = outcome.figures.peak_wave;
        assert_between(outcome.figures.peak_wave_bound, wave, 2.5 * wave + 0.001);
    }
}

static void it_holds_on_the_wire(void **state)
{
    (void)state;
    const struct wire_outcome outcome = wire_trial_run(
        &(struct wire_trial){.sources = {.rig = "so101", .profile = "across"}, .seed = 2});
    assert_string_equal(outcome.verdict, "pass");
    assert_between(outcome.wave_bound, outcome.true_wave, 3 * outcome.true_wave);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_holds_a_resonance_that_the_observer_misses),
        cmocka_unit_test(it_holds_the_true_wave_of_drawn_arms),
        cmocka_unit_test(it_holds_on_the_wire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
