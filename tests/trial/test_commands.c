/* The commands that read trials, as users run them, on trials that were really simulated. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/junit.h"
#include "support/check.h"
#include "support/shell.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

#define HOSTILE "clear\\e[2J"
#define FIXTURE "tests/log/format-1/passed.ulg"

static json_t *level, *tilt; /* the outcomes of two trials on the ideal arm, in this order */

static json_t *simulated(const char *options)
{
    return shell_json("spillrig sim $SCRATCH/hop.yaml --json %s", options);
}

static int make_trials(void **state)
{
    (void)state;
    scratch_file("hop.yaml", "name: hop\nrate: 200\nlimits: {spill_risk: none}\nstrategy: tilt\n"
                             "start: [0.3, 0, 0.14]\n"
                             "steps: [move: {to: [0.3, 0.1, 0.14], duration: 1 s}]\n");
    level = simulated("--rig ideal --set strategy=level");
    tilt = simulated("--rig ideal");
    simulated("--rig so101 --seed 7 --set 'faults=[dropout: {target: imu, at: 0.4}]' "
              "--out $SCRATCH/soft.ulg");
    return 0;
}

static const json_t *at(const json_t *json, const char *path)
{
    char copy[128], *rest = copy;
    snprintf(copy, sizeof copy, "%s", path);
    for (const char *step; (step = strsep(&rest, "/"));)
        json = json_is_array(json) ? json_array_get(json, strtol(step, NULL, 10))
                                   : json_object_get(json, step);
    assert_non_null(json);
    return json;
}

static double number_at(const json_t *json, const char *path)
{
    return json_value(at(json, path));
}

static void assert_refused(const char *command, const char *message)
{
    struct ran ran = shell("spillrig %s", command);
    assert_contains(ran.err, message);
    assert_int_equal(ran.status, STATUS_BAD_INPUT);
}

static void show_gives_what_the_trial_gave(void **state)
{
    (void)state;
    json_t *shown = shell_json("spillrig show last --json"), *value = NULL;
    const char *key = NULL;
    json_object_foreach(tilt, key, value)
    {
        assert_true(!json_object_get(shown, key) || json_equal(value, at(shown, key)));
    }
    assert_near(number_in(shown, "duration_s"), 1, 1e-9);
    assert_contains(shell("spillrig show %.19s", text_in(shown, "id")).out, "SIMULATED");
    assert_string_equal(text_in(shell_json("spillrig show last~1 --json"), "strategy"), "level");
    assert_refused("show last~2", "has 2 trials");
    assert_refused("show hop", "2 trials have \"hop\"");
    assert_refused("show nothing", "no trial of that id");
    assert_refused("show CMakeLists.txt", "not a spillrig trial's log");
}

static void last_goes_by_when_a_trial_began(void **state)
{
    (void)state;
    json_t *shown =
        shell_json("mkdir $SCRATCH/copies && cp %s $SCRATCH/copies/a.ulg && "
                   "cp %s $SCRATCH/copies/b.ulg && touch -d tomorrow $SCRATCH/copies/b.ulg "
                   "&& spillrig show last --json --trials $SCRATCH/copies",
                   text_in(tilt, "log"), text_in(level, "log"));
    assert_string_equal(text_in(shown, "id"), "a");
}

static void replay_is_exact_and_shows_what_a_change_does(void **state)
{
    (void)state;
    const char *replay = "spillrig replay $SCRATCH/soft.ulg --json";
    json_t *same = shell_json("%s", replay);
    assert_true(json_is_true(at(same, "identical")) && json_is_true(at(same, "complete")));
    assert_string_equal(text_in(at(same, "fault"), "cause"), "imu_silent");
    assert_true(json_is_true(at(shell_json("%s --set name=other", replay), "identical")));
    json_t *changed = shell_json("%s --set pid.kp=0.77", replay);
    assert_true(json_is_false(at(changed, "identical")));
    assert_above(fabs(number_at(changed, "signals/pid4_p_deg/largest")), 1e-3);
    assert_refused("replay last --set rate=100", "cannot change rate");
}

static void seven_joints_are_logged_and_replayed(void **state)
{
    (void)state;
    simulated("--rig panda --set rate=100 --set start=0.45,0,0.4 --set "
              "steps.1.move.to=0.45,0.1,0.4 --out $SCRATCH/seven.ulg");
    const char *header = shell("spillrig export $SCRATCH/seven.ulg | head -1").out;
    assert_true(strstr(header, "q7_goal_deg") && !strstr(header, "q8_"));
    assert_contains(shell("spillrig replay $SCRATCH/seven.ulg").out, "Identical");
}

static void meddle(void *context, struct runner *runner, const struct record *record)
{
    (void)context;
    long tick = lround(record->time * 200);
    struct command gains = {.kind = COMMAND_GAINS, .gains = {0.3, 2, 0.001, 0.02, 0.1}};
    if (tick == 40)
        assert_true(runner_command(runner, &gains));
    if (tick == 90)
        assert_true(runner_command(runner, &(struct command){.kind = COMMAND_STOP}));
}

static void replay_follows_commands_in_mid_trial(void **state)
{
    (void)state;
    struct settings settings;
    struct error error;
    struct settings_sources sources = {.profile = scratch_path("hop.yaml")};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    struct plan *plan = prepare_plan(&settings, NULL, &error);
    struct simulation simulation = {
        .settings = &settings, .plan = plan, .path = scratch_path("meddled.ulg"), .watch = meddle};
    struct outcome outcome;
    assert_succeeds(plan && simulate(&simulation, &outcome, &error), error);
    free(plan);
    settings_free(&settings);
    assert_contains(outcome.reason, "Stopped");
    assert_contains(shell("spillrig replay %s", outcome.log).out, "Identical");
    assert_contains(shell("spillrig export %s --topic command --signals ki_hz", outcome.log).out,
                    "\n2\n");
}

static void a_seed_gives_the_same_bytes(void **state)
{
    (void)state;
    simulated("--rig so101 --seed 7 --set 'faults=[dropout: {target: imu, at: 0.4}]' "
              "--out $SCRATCH/again.ulg");
    /* Only the time of day differs, twice, with the CRC of each of those two blocks. */
    struct ran ran = shell("cmp -l $SCRATCH/soft.ulg $SCRATCH/again.ulg | wc -l");
    assert_between((double)strtol(ran.out, NULL, 10), 2, 2 * (14 + 4));
}

/* The logs and notes are those of spillrig 0.1.0, beside what it showed and exported of them. */
static void the_first_format_still_opens(void **state)
{
    (void)state;
    struct ran ran =
        shell("cd tests/log/format-1 && "
              "for log in *.ulg; do spillrig show $log --json; done | diff - shown.jsonl && "
              "for log in *.ulg; do spillrig export $log --every 40; done | diff - exported.csv");
    assert_string_equal(ran.out, "");
    assert_int_equal(ran.status, 0);
    assert_contains(shell("spillrig list tests/log/format-1 --where 'cup.fill=60 mm'").out,
                    "#old the table shook");
    assert_near(number_at(shell_json("spillrig compare " FIXTURE " last --json"),
                          "signals/distance_mm/max_difference/1"),
                0, 4);
    assert_int_equal(shell("spillrig report " FIXTURE " --out $SCRATCH/old.html").status, 0);
    assert_refused("replay " FIXTURE, "log format 1");
}

/* The controller may have changed since, so it may differ; but all of it must run. */
static void a_log_of_an_earlier_build_replays(void **state)
{
    (void)state;
    json_t *replay = shell_json("spillrig replay tests/log/format-2/hop.ulg --json");
    assert_int_equal(number_in(replay, "ticks"), 52);
}

static void every_command_tells_of_damage(void **state)
{
    (void)state;
    shell("cp $SCRATCH/soft.ulg $SCRATCH/bad.ulg; b=$(od -An -tu1 -j100000 -N1 $SCRATCH/bad.ulg); "
          "printf \"\\\\$(printf %%o $((b ^ 4)))\" | dd of=$SCRATCH/bad.ulg bs=1 seek=100000 "
          "conv=notrunc");
    const char *const commands[] = {"show $SCRATCH/bad.ulg", "export $SCRATCH/bad.ulg",
                                    "replay $SCRATCH/bad.ulg", "compare last $SCRATCH/bad.ulg",
                                    "report $SCRATCH/bad.ulg --out $SCRATCH/bad.html"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_refused(commands[i], "fail their CRC");
}

static void a_full_disk_aborts_the_trial(void **state)
{
    (void)state;
    json_t *outcome = shell_json("ulimit -f 100; spillrig sim $SCRATCH/hop.yaml --rig ideal --json "
                                 "--out $SCRATCH/full.ulg");
    assert_string_equal(text_in(outcome, "verdict"), "aborted");
    assert_string_equal(text_in(outcome, "fault"), "log");
    json_t *shown = shell_json("spillrig show $SCRATCH/full.ulg --json");
    assert_true(json_is_null(at(shown, "damage")));
    assert_contains(text_in(shown, "reason"), "The log is incomplete");
    assert_true(
        json_is_true(at(shell_json("spillrig replay $SCRATCH/full.ulg --json"), "identical")));
}

static void export_suits_spreadsheets_and_spares_logs(void **state)
{
    (void)state;
    assert_string_equal(
        shell("spillrig export last --signals x_mm,q1_load --every 101 | head -3").out,
        "t,x_mm,q1_load\n0,300,\n0.505,300,\n");
    assert_contains(shell("spillrig export last --signals z_mm --decimal-comma").out,
                    "\n0,005;140\n");
    assert_refused("export last --signals wave", "no column \"wave\"");
    assert_refused("export last --csv $SCRATCH/soft.ulg", "nothing overwrites one");
    assert_refused("export last --csv /dev/full", "No space left");
}

static void notes_lie_beside_the_log(void **state)
{
    (void)state;
    scratch_file("seen.csv", "\xef\xbb\xbfTime;Wave_mm\r\n2,0;0,5\r\n2,5;3,25\r\n\r\n3,0;1\r\n");
    struct ran ran = shell("cp %s $SCRATCH/before && "
                           "spillrig note last --tag new --tag x --lost 2g --spilled --offset 2 "
                           "--wave $SCRATCH/seen.csv \"$(printf \"" HOSTILE "\")\" && "
                           "spillrig note last --untag x more words && cmp %s $SCRATCH/before",
                           text_in(tilt, "log"), text_in(tilt, "log"));
    assert_int_equal(ran.status, 0);
    json_t *shown = shell_json("spillrig show last --json");
    assert_int_equal(json_array_size(at(shown, "tags")), 1);
    assert_string_equal(json_item_text(at(shown, "notes"), 1), "more words");
    assert_true(number_at(shown, "observed/peak_wave_mm") == 3.25 &&
                number_at(shown, "observed/lost_g") == 2);
    const char *printed =
        shell("spillrig list; spillrig compare; spillrig show; spillrig note last --dry").out;
    assert_contains(printed, "(seen to spill) #new");
    assert_contains(printed, "3.250");
    assert_null(strchr(printed, '\033'));
    assert_contains(shell("for i in 1 2 3 4; do spillrig note $SCRATCH/soft.ulg $i >/dev/null & "
                          "done; wait; spillrig note $SCRATCH/soft.ulg | grep -c note:")
                        .out,
                    "4");
}

static const char *listed(const char *options)
{
    static char strategies[64];
    const json_t *trials = at(shell_json("spillrig list --json %s", options), "trials");
    snprintf(strategies, sizeof strategies, "%s,%s",
             json_text(json_array_get(trials, 0), "strategy"),
             json_text(json_array_get(trials, 1), "strategy"));
    return strategies;
}

static void list_filters_and_sorts(void **state)
{
    (void)state;
    shell("spillrig note last~1 --tag old; echo junk >$SPILLRIG_TRIALS/junk.ulg");
    assert_string_equal(listed(""), "level,tilt");
    assert_string_equal(listed("--sort peak_wave_mm"), "tilt,level");
    assert_string_equal(listed("--sort -max_tilt_deg --limit 1"), "tilt,");
    assert_string_equal(listed("--limit 1"), "tilt,");
    assert_string_equal(listed("--tag old"), "level,");
    assert_string_equal(listed("--where 'max_tilt_deg>1' --verdict pass"), "tilt,");
    assert_string_equal(listed("--where 'cup.radius=30 mm' --where strategy!=tilt"), "level,");
    assert_contains(shell("spillrig list; rm $SPILLRIG_TRIALS/junk.ulg").err, "junk.ulg is not");
    assert_refused("list --sort wave", "no trial has \"wave\"");
    assert_refused("list --where 'cup.radius<0.04'", "in that unit");
}

static void compare_gives_differences_and_regressions(void **state)
{
    (void)state;
    json_t *comparison = shell_json("spillrig compare --json");
    assert_near(number_at(comparison, "figures/peak_wave_mm/difference/1"),
                number_in(tilt, "peak_wave_mm") - number_in(level, "peak_wave_mm"), 1e-9);
    assert_near(number_at(comparison, "signals/tilt_deg/max_difference/1"),
                number_in(tilt, "max_tilt_deg"), 1e-4);
    assert_int_equal(json_object_size(at(comparison, "settings")), 1);
    assert_string_equal(json_string_value(at(comparison, "settings/strategy/1")), "tilt");
    assert_int_equal(shell("spillrig compare last~1 last --tolerance peak_wave=0mm").status, 0);
    assert_int_equal(shell("spillrig compare last last~1 --tolerance peak_wave_mm=9").status, 0);
    assert_int_equal(shell("spillrig compare last last~1 --tolerance 10%%").status, 1);
    assert_int_equal(shell("spillrig compare last last~1 --tolerance q5_deg=1").status, 1);
    assert_contains(shell("spillrig compare last $SCRATCH/soft.ulg --tolerance duration_s=9").out,
                    "B: 0 % passed");
    assert_refused("compare --tolerance peak_wave=1", "peak_wave_mm=0.5");
    assert_refused("compare last", "takes 2 to");
}

static void signals_align_on_first_motion_across_rates(void **state)
{
    (void)state;
    simulated("--rig ideal --set rate=730 --out $SCRATCH/late.ulg "
              "--set 'steps=[dwell: 0.7, move: {to: [0.3, 0.1, 0.14], duration: 1 s}]'");
    json_t *comparison = shell_json("spillrig compare last $SCRATCH/late.ulg --json");
    assert_below(number_at(comparison, "signals/distance_mm/max_difference/1"), 0.5);
}

static void groups_have_intervals(void **state)
{
    (void)state;
    shell("for s in 1 2 3; do for k in 0.1 0.2; do spillrig sim $SCRATCH/hop.yaml --seed $s "
          "--set pid.kp=$k --trials $SCRATCH/groups; done; done");
    json_t *comparison = shell_json("spillrig compare $SCRATCH/groups --by pid.kp --json");
    const json_t *trials =
        at(shell_json("spillrig list $SCRATCH/groups --where pid.kp=0.2 --json"), "trials");
    double sum = 0, squares = 0;
    for (size_t i = 0; i < 3; i++) {
        double wave = number_in(json_array_get(trials, i), "peak_wave_mm");
        sum += wave;
        squares += wave * wave;
    }
    double deviation = sqrt((squares - sum * sum / 3) / 2);
    assert_above(deviation, 0);
    assert_near(number_at(comparison, "figures/peak_wave_mm/interval/1/1"),
                sum / 3 + 4.302653 * deviation / sqrt(3), 1e-4);
    assert_int_equal(json_object_size(at(comparison, "settings")), 1);
    assert_int_equal(json_array_size(at(comparison, "groups/0/varies")), 0);
    assert_contains(shell("spillrig compare $SCRATCH/groups --by seed").out, "differ in pid.kp\n");
    json_t *twice = shell_json("spillrig compare $SCRATCH/groups --by pid --by seed --json");
    assert_int_equal(json_array_size(at(twice, "groups")), 6);
    assert_contains(shell("spillrig compare --by tag").out, "B  new  1 of 1");
}

static void aborted_trials_stay_out_of_a_mean(void **state)
{
    (void)state;
    json_t *comparison =
        shell_json("head -c 200000 $SCRATCH/soft.ulg >$SCRATCH/cut.ulg && spillrig "
                   "compare $SCRATCH/cut.ulg last --by strategy --json");
    assert_true(number_at(comparison, "groups/0/aborted") == 1);
    assert_near(number_at(comparison, "figures/peak_wave_mm/value/0"),
                number_in(tilt, "peak_wave_mm"), 1e-9);
}

static void a_trial_that_was_seen_to_spill_has_not_passed(void **state)
{
    (void)state;
    shell("cd $SCRATCH; spillrig sweep hop.yaml --rig ideal --trials 2 --shard 1/2 --logs --dir "
          "seen; "
          "spillrig note last --trials seen --spilled");
    json_t *sweep = shell_json(
        "cd $SCRATCH; spillrig sweep hop.yaml --rig ideal --trials 2 --logs --dir seen --json");
    assert_true(number_in(sweep, "resumed") == 1 && number_in(sweep, "passed") == 1);
    assert_int_equal(
        json_array_size(
            at(shell_json("spillrig list $SCRATCH/seen --verdict pass --json"), "trials")),
        1);
    assert_true(number_at(shell_json("spillrig compare $SCRATCH/seen --by rig --json"),
                          "pass_rate/0") == 0.5);
    assert_contains(shell("spillrig show last~1 --trials $SCRATCH/seen").out, "FAIL");
    assert_contains(shell("spillrig note last~1 --trials $SCRATCH/seen --dry --json").out,
                    "\"verdict\": \"pass");
}

static void show_tells_what_was_injected_and_what_latched(void **state)
{
    (void)state;
    const char *shown = shell("spillrig show $SCRATCH/soft.ulg").out;
    assert_contains(shown, "injected: dropout of imu at 0.40 s\n  latched:  imu_silent at 0.");
    assert_contains(shown, "Check its cable");
    assert_refused("sim across --trials 5", "spillrig sweep PROFILE --trials 5");
}

static void junit_counts_and_escapes(void **state)
{
    (void)state;
    struct error error;
    struct junit *junit = junit_open(scratch_path("junit.xml"), &error);
    junit_add(junit, NULL, tilt);
    junit_add(junit, "<a & \"b\">\033", shell_json("spillrig show $SCRATCH/soft.ulg --json"));
    assert_succeeds(junit_close(junit, &error), error);
    const char *text = shell("cat $SCRATCH/junit.xml").out;
    assert_contains(text, "tests=\"2\" failures=\"0\" errors=\"1\"");
    assert_contains(text, "name=\"tilt on ideal (SIMULATED), seed 1\"");
    assert_contains(text, "name=\"&#60;a &#38; &#34;b&#34;&#62;?\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(show_gives_what_the_trial_gave),
        cmocka_unit_test(last_goes_by_when_a_trial_began),
        cmocka_unit_test(replay_is_exact_and_shows_what_a_change_does),
        cmocka_unit_test(seven_joints_are_logged_and_replayed),
        cmocka_unit_test(replay_follows_commands_in_mid_trial),
        cmocka_unit_test(a_seed_gives_the_same_bytes),
        cmocka_unit_test(the_first_format_still_opens),
        cmocka_unit_test(a_log_of_an_earlier_build_replays),
        cmocka_unit_test(every_command_tells_of_damage),
        cmocka_unit_test(a_full_disk_aborts_the_trial),
        cmocka_unit_test(export_suits_spreadsheets_and_spares_logs),
        cmocka_unit_test(notes_lie_beside_the_log),
        cmocka_unit_test(list_filters_and_sorts),
        cmocka_unit_test(compare_gives_differences_and_regressions),
        cmocka_unit_test(signals_align_on_first_motion_across_rates),
        cmocka_unit_test(groups_have_intervals),
        cmocka_unit_test(aborted_trials_stay_out_of_a_mean),
        cmocka_unit_test(a_trial_that_was_seen_to_spill_has_not_passed),
        cmocka_unit_test(show_tells_what_was_injected_and_what_latched),
        cmocka_unit_test(junit_counts_and_escapes),
    };
    return cmocka_run_group_tests(tests, make_trials, NULL);
}
