/* Our files in other people's programs: the log in a ULog reader, the report in a browser. */
#include "base/scalar.h"
#include "support/check.h"
#include "support/shell.h"

#define SIM "spillrig sim across --set limits.spill_risk=none --set strategy=tilt "
#define HOSTILE "</script><img src=x>&amp;"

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

/* What use_report.js saw in the report of these trials. */
static json_t *browse(const char *trials)
{
    return shell_json(
        "P=$SCRATCH/page.html; spillrig report %s --points 100 --out $P >/dev/null && "
        "{ echo '<script>'; cat tests/trial/use_report.js; echo '</script>'; } >>$P && "
        "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
        "--user-data-dir=$SCRATCH/browser --enable-logging=stderr --window-size=1300,2600 "
        "--virtual-time-budget=5000 --screenshot=$P.png file://$P 2>&1 | "
        "sed -n 's/.*SEEN \\(.*\\) END.*/\\1/p;t;/CONSOLE/p'",
        trials);
}

static void the_report_works_in_a_browser(void **state)
{
    (void)state;
    if (shell("command -v chromium").status != 0)
        skip();
    json_t *level = shell_json(SIM "--rig ideal --set strategy=level --json");
    shell(SIM "--rig ideal; spillrig note last --wave %s '" HOSTILE "'",
          scratch_file("seen.csv", "t,wave_mm\n0,0\n1,3\n"));
    /* Neither a log with no rows nor one of another kind may cost the others anything. */
    shell("head -c 20000 %s >$SCRATCH/cut.ulg; spillrig model small-swing --out $SCRATCH/swing.ulg",
          text_in(level, "log"));
    json_t *seen = browse("last~1 last $SCRATCH/cut.ulg $SCRATCH/swing.ulg");
    const char *const titles[] = {"Wave against the rim",
                                  "Tilt and its reference",
                                  "Tilt error",
                                  "Path in plan",
                                  "Joint 5",
                                  "PID terms",
                                  "Energy",
                                  "Settings that differ"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        assert_contains(text_in(seen, "titles"), titles[i]);
    assert_contains(text_in(seen, "text"), "SIMULATED");
    assert_contains(text_in(seen, "text"), HOSTILE);
    assert_true(number_in(seen, "injected") == 0 &&
                json_is_true(json_object_get(seen, "animated")));
    assert_near(number_in(seen, "distance_mm"), 360, 0.1);
    assert_between(number_in(seen, "zoom"), 0.2, 0.25);
    assert_true(json_is_true(json_object_get(seen, "zoom_is_shared")) &&
                json_is_true(json_object_get(seen, "zoom_resets")));
    assert_contains(text_in(seen, "svg"), "B measured");
    assert_near(number_in(seen, "peak_wave_mm"), number_in(level, "peak_wave_mm"), 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_independent_reader_finds_the_same_values),
        cmocka_unit_test(the_report_works_in_a_browser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
