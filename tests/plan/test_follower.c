/* A short run through each path, for the sanitizers. The rest are in *_release. */
#include "support/check.h"
#include "support/ride.h"

static struct settings settings;
static struct follower follower;

static void it_sets_out_and_brakes_within_the_limits(void **unused)
{
    (void)unused;
    static const char *const rigs[] = {"so101", "panda"};
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        struct error error;
        assert_succeeds(
            settings_load(&settings, &(struct settings_sources){.rig = rigs[i]}, &error), error);
        struct ride ride = ride_begin(&settings, settings.rig.ready, 0.005);
        const struct vec3 origin = ride.now.cup.pose.position;
        ride_hand_over(&ride, &follower);
        assert_true(follower_set_target(&follower, vec3_add(origin, (struct vec3){-0.03, 0.2, 0})));
        ride_follower(&ride, &follower, 0.3);
        assert_below(ride_use(&ride), 1);
        assert_above(ride.now.cup.velocity.y, 0.05);

        ride_hand_over(&ride, &follower);
        assert_below(ride_follower(&ride, &follower, 5), 1.2);
        assert_true(joints_are_at_rest(&follower.joints));
        assert_below(ride.wave[1], ride.limits.of.wave);
        assert_below(ride.usage.of[usage_worst(&ride.usage, ALL_LIMITS)], 1);
        settings_free(&settings);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_sets_out_and_brakes_within_the_limits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
