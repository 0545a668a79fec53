/* The first scenes of the fault campaign. */
#include "support/check.h"
#include "support/shell.h"

static void a_slice_of_the_campaign_keeps_its_promises(void **unused)
{
    (void)unused;
    struct ran ran = shell("bench-campaign 40");
    if (ran.status != 0)
        fail_msg("%s%s", ran.out, ran.err);
    assert_contains(ran.out, "40 trials");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_of_the_campaign_keeps_its_promises)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
