/* The log in another project's ULog reader. */
#include "base/scalar.h"
#include "support/check.h"
#include "support/shell.h"

#define SIM "spillrig sim across --set limits.spill_risk=none --set strategy=tilt "

static void an_independent_reader_finds_the_same_values(void **state)
{
    (void)state;
    if (shell("command -v node && test -d tests/node_modules/@foxglove/ulog").status != 0)
        skip();
    shell(SIM "--seed 7 --out $SCRATCH/soft.ulg");
    json_t *found = shell_json("L=$SCRATCH/soft.ulg; spillrig export $L >$L.a && "
                               "spillrig export $L --topic tick >$L.b && "
                               "node tests/log/read_ulog.js $L $L.a $L.b");
    json_t *shown = shell_json("spillrig show $SCRATCH/soft.ulg --json");
    const char *const figures[] = {"peak_wave_mm", "max_tilt_deg", "logged_s"};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assert_near(number_in(found, figures[i]), number_in(shown, figures[i]), 1e-5);
    assert_near(number_in(found, "rows"), 200 * number_in(shown, "logged_s") + 1, 1e-6);
    assert_true(number_in(found, "end") == 1 &&
                number_in(json_object_get(found, "about"), "seed") == 7);
    assert_contains(text_in(found, "settings"), "cup.radius: 30 mm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_independent_reader_finds_the_same_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
