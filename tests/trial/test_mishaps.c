/* Slips of the hand, awkward text and logs that are not what they seem. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "support/check.h"
#include "support/loading.h"
#include "support/shell.h"
#include "trial/recorder.h"

#define THERE "cd $SCRATCH; "

static int make_trials(void **state)
{
    (void)state;
    scratch_file("path.csv", "t,x,y,z\n0,0.3,0,0.14\n1,0.3,0.02,0.14\n2,0.3,0.04,0.14\n");
    scratch_file("profile.txt",
                 "limits: {spill_risk: none}\nstrategy: tilt\nstart: [0.3, 0, 0.14]\n"
                 "steps: [repeat: {times: 1, steps: [table: {file: path.csv}]}]\n");
    return shell(THERE "spillrig sim profile.txt --rig ideal --out t/a.ulg && "
                       "spillrig sim profile.txt --rig wx250 --set pid.kp=0.123 --set name=Größe水 "
                       "--out t/b.ulg; spillrig model small-swing --out p.ulg")
        .status;
}

static void assert_refused(const char *command, const char *message)
{
    struct ran ran = shell(THERE "spillrig %s", command);
    assert_contains(ran.err, message);
    assert_int_equal(ran.status, STATUS_BAD_INPUT);
}

static void no_output_replaces_an_input(void **state)
{
    (void)state;
    shell(THERE "spillrig note t/a kept; ln -s path.csv link.csv; echo '{}' >more.txt; "
                "md5sum *.csv *.txt t/* >sums");
    const char *const commands[] = {"slosh path.csv --radius 30mm --fill 60mm --csv link.csv",
                                    "plan profile.txt --csv path.csv",
                                    "plan profile.txt --csv ./profile.txt",
                                    "sweep profile.txt --csv link.csv",
                                    "sweep profile.txt --report profile.txt",
                                    "sim profile.txt --junit path.csv",
                                    "model small-swing --with more.txt --csv more.txt",
                                    "report t/a.ulg --out t/a.ulg.notes.json",
                                    "export t/a --csv t/a.ulg.notes.json"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_refused(commands[i], "nothing overwrites one");
    assert_int_equal(shell(THERE "md5sum -c sums").status, 0);
    assert_contains(shell(THERE "echo old >out; spillrig export t/a --csv out; head -1 out").out,
                    "t,wave_mm");
    assert_refused("model small-swing --csv - --json", "--json takes standard output");
}

static void a_pendulum_has_its_logged_time(void **state)
{
    (void)state;
    assert_near(number_in(shell_json(THERE "spillrig show p.ulg --json"), "logged_s"), 2, 1e-6);
    assert_contains(shell(THERE "spillrig list p.ulg --where logged_s=2").out, "small-swing");
}

static void notes_lose_nothing_silently(void **state)
{
    (void)state;
    json_t *noted = shell_json(THERE "spillrig note t/b --json --text '' 'a\tb\r\nc'");
    assert_int_equal(json_array_size(json_object_get(noted, "notes")), 1);
    assert_string_equal(json_string_value(json_item_in(noted, "notes", 0)), "a b\nc");
    assert_refused("note t/b --offset 1", "Give --wave");
    scratch_file("p.ulg.notes.json", "{\"tags\": \"mine\"}");
    assert_refused("note p.ulg --tag more", "must be arrays");
}

static void list_aligns_any_script_and_knows_dates(void **state)
{
    (void)state;
    const char *table = shell(THERE "LC_ALL=C spillrig list t").out;
    assert_contains(table, "  Größe水  tilt");
    assert_contains(table, "  profile  tilt");
    const char *since = THERE "TZ=EST5; export TZ; spillrig list t --where \"started>$(date -d";
    assert_contains(shell("%s '-1 hour' '+%%F %%R')\"", since).out, "wx250");
    assert_contains(shell("%s '+1 hour' '+%%F %%R')\"", since).out, "No trial matches");
    assert_refused("list t --where 'started>monday'", "local time");
}

static void another_rig_hides_no_gain(void **state)
{
    (void)state;
    assert_contains(shell(THERE "spillrig compare t | grep ^pid.kp").out, "B: 0.123");
}

static void damage_to_the_verdict_is_not_called_a_crash(void **state)
{
    (void)state;
    struct ran ran = shell(THERE "cp t/a.ulg end.ulg; dd if=/dev/zero of=end.ulg bs=1 count=50 "
                                 "conv=notrunc seek=$(($(stat -c%%s end.ulg) - 300)); "
                                 "spillrig show end.ulg");
    assert_contains(ran.out, "it is damaged, and its verdict is lost");
    assert_int_equal(ran.status, STATUS_BAD_INPUT);
}

/* Writes a log of one tick, with right CRCs, and replays it. */
static struct ran replay_forged(const struct record *record)
{
    static struct control control;
    const struct settings *settings = must_load("so101", "across", NULL);
    const char *path = scratch_path("forged.ulg");
    remove(path);
    struct error error;
    struct recorder *recorder = recorder_open(
        &(struct recorder_request){.settings = settings, .path = path, .offline = true}, &error);
    assert_succeeds(recorder != NULL, error);
    recorder_start(recorder, &control);
    recorder_add(recorder, record);
    recorder_finish(recorder, &(struct outcome){0});
    return shell("spillrig replay %s", path);
}

static void replay_refuses_ticks_that_no_trial_has(void **state)
{
    (void)state;
    struct record record = {.command_count = 1, .commands = {{.kind = COMMAND_FAULT}}};
    assert_contains(replay_forged(&record).out, "of 1 ticks");
    record.commands[0].cause = FAULT_CAUSES;
    assert_contains(replay_forged(&record).err, "that no trial has");
    assert_contains(replay_forged(&(struct record){.now = 1e300}).err, "that no trial has");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_output_replaces_an_input),
        cmocka_unit_test(a_pendulum_has_its_logged_time),
        cmocka_unit_test(notes_lose_nothing_silently),
        cmocka_unit_test(list_aligns_any_script_and_knows_dates),
        cmocka_unit_test(another_rig_hides_no_gain),
        cmocka_unit_test(damage_to_the_verdict_is_not_called_a_crash),
        cmocka_unit_test(replay_refuses_ticks_that_no_trial_has),
    };
    return cmocka_run_group_tests(tests, make_trials, NULL);
}
