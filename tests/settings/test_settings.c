/* Loading profiles and rigs: layers, units, the ways people save files, and what is refused. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/units.h"
#include "embedded.h"
#include "math/random.h"
#include "settings/settings.h"
#include "support/check.h"
#include "support/shell.h"

#define CLEAN                                                                                      \
    "name: carry\ncup: {radius: 35 mm}\nstrategy: tilt\nstart: [0.3, -0.18, 0.14]\nsteps:\n"       \
    "  - move: {to: [0.3, 0.18, 0.14], duration: 1.5 s}\n  - dwell: 0.5 s\n"

static void load(struct settings *settings, struct settings_sources sources)
{
    struct error error;
    assert_succeeds(settings_load(settings, &sources, &error), error);
}

static char *text_of(struct settings_sources sources)
{
    struct settings settings;
    load(&settings, sources);
    char *text = settings_text(&settings);
    settings_free(&settings);
    return text;
}

static void assert_refused(struct settings_sources sources, const char *message)
{
    struct settings settings;
    struct error error;
    if (settings_load(&settings, &sources, &error))
        fail_msg("accepted what should give: %s", message);
    assert_contains(error.text, message);
    assert_int_equal(error.status, STATUS_BAD_INPUT);
}

static void units_convert_to_si(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        enum unit unit;
        double value;
    } cases[] = {
        {"30 mm", UNIT_LENGTH, 0.03},
        {"3CM", UNIT_LENGTH, 0.03},
        {"2 in", UNIT_LENGTH, 0.0508},
        {"\u22121.5\u00a0m", UNIT_LENGTH, -1.5},
        {"90\u00b0", UNIT_ANGLE, M_PI / 2},
        {"180 degrees", UNIT_ANGLE, M_PI},
        {"30 rpm", UNIT_ANGULAR_SPEED, M_PI},
        {"2 m/s\u00b2", UNIT_ACCEL, 2},
        {"25%", UNIT_SHARE, 0.25},
        {"1.5 N.m", UNIT_TORQUE, 1.5},
        {"2 min", UNIT_TIME, 120},
        {"250 \u00b5s", UNIT_TIME, 250e-6},
        {"0x1F", UNIT_NONE, 31},
        {"010", UNIT_NONE, 10},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = NAN;
        assert_succeeds(unit_parse(cases[i].text, cases[i].unit, &value, &error), error);
        assert_near(value, cases[i].value, 1e-16 * fabs(value));
    }
}

static void any_quantity_reads_back_exactly(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    struct error error;
    for (int i = 0; i < 5000; i++) {
        double value = random_normal(&random) * pow(10, random_between(&random, -9, 6)), back = NAN;
        value = i % 3 ? value : round(value * 1e3) / 1e3;
        enum unit unit = i % UNITS;
        assert_succeeds(unit_parse(unit_exact(value, unit, i % 5).text, unit, &back, &error),
                        error);
        assert_near(back, value, 0);
    }
}

static void later_sources_win(void **state)
{
    (void)state;
    struct settings s;
    load(
        &s,
        (struct settings_sources){
            .rig =
                scratch_file("mine.yaml", "name: bench\nbase: so101\nrate: 100\ncup.fill: 40 mm\n"
                                          "servos: {stiffness: [1, 2, 3, 4, 5]}\n"),
            .profile = scratch_file("carry.yaml", CLEAN),
            .with = {scratch_file("more.yaml", "cup: {radius: 20 mm}\nrate: 50\nliquid: oil\n")},
            .with_count = 1,
            .set = {"rate=80 Hz", "servos.stiffness.2=9", "steps.1.duration=2s", "limits.wave=4mm",
                    "limits.spill_risk=none", "cup.liquid.density=0.9 g/ml", "sim.backlash=0.3deg"},
            .set_count = 7});
    assert_string_equal(s.rig.name, "bench");
    assert_string_equal(s.profile.name, "carry");
    assert_near(s.rig.rate, 80, 0);
    assert_near(s.profile.payload.vessels[0].fill, 0.04, 0);
    assert_near(s.profile.payload.vessels[0].wall[0].radius, 0.02, 0);
    assert_near(s.profile.payload.vessels[0].density, 900, 1e-9);
    assert_near(s.profile.payload.vessels[0].viscosity, 0.08, 0);
    assert_near(s.rig.robot.servos[1].stiffness, 9, 0);
    assert_near(s.rig.robot.servos[2].stiffness, 3, 0);
    assert_near(s.rig.robot.servos[4].damping, 0.655, 0);
    assert_near(s.rig.robot.servos[0].backlash, 0.3 * DEGREE, 1e-15);
    assert_near(s.profile.steps[0].duration, 2, 0);
    assert_near(s.profile.steps[0].to.y, 0.18, 0);
    assert_int_equal(s.profile.steps[1].line, 7);
    assert_near(s.profile.limits.residual, 0.001, 0);
    assert_true(isinf(s.profile.limits.spill_risk));
    settings_free(&s);
}

static void obstacles_add_up_and_places_are_found_in_any_file(void **state)
{
    (void)state;
    struct settings s;
    load(&s,
         (struct settings_sources){
             .rig = scratch_file("cell.yaml",
                                 "base: so101\nplaces: {tap: [0.3, -0.1, 0.1]}\n"
                                 "obstacles: [box: {centre: [1, 0, 0], size: [1, 1, 1]}]"),
             .profile = scratch_file(
                 "job.yaml", "start: Tap\nsteps: [move: my-desk, via: [tap]]\n"
                             "obstacles: [cylinder: {base: [0, 1, 0], radius: 0.1, height: 1}]"),
             .with = {scratch_file("taught.yaml",
                                   "places: {my-desk: [0.3, 0.2, 0.1]}\nobstacles: none")},
             .with_count = 1});
    assert_int_equal(s.rig.scene.obstacle_count, 2);
    assert_near(s.rig.scene.obstacles[0].shape.half.x, 0.5, 0);
    assert_near(s.rig.scene.obstacles[1].shape.pose.position.z, 0.5, 0);
    assert_near(s.profile.start.y, -0.1, 0);
    assert_near(s.profile.steps[0].to.y, 0.2, 0);
    assert_near(s.profile.steps[1].points[0].y, -0.1, 0);
    settings_free(&s);
}

static void text_may_stand_for_either_file(void **state)
{
    (void)state;
    struct settings s;
    load(&s, (struct settings_sources){.rig_text = "base: wx250\nrate: 50.5",
                                       .profile_text = "base: across"});
    assert_string_equal(s.rig.name, "wx250");
    assert_string_equal(s.profile.name, "across");
    assert_near(s.rig.rate, 50.5, 0);
    settings_free(&s);
    assert_refused((struct settings_sources){.profile_text = "\nrate: 1"}, "profile:2:7: rate is");
}

static void assert_reads_back(struct settings_sources sources)
{
    struct settings first, copy, second;
    struct error error;
    load(&first, sources);
    settings_copy(&copy, &first);
    settings_free(&first);
    char *text = settings_text(&copy);
    assert_succeeds(settings_from_text(&second, text, NULL, &error), error);
    char *again = settings_text(&second);
    assert_string_equal(text, again);
    assert_memory_equal(&copy.rig, &second.rig, sizeof copy.rig);
    assert_memory_equal(&copy.devices, &second.devices, sizeof copy.devices);
    assert_int_equal(copy.profile.step_count, second.profile.step_count);
    free(text);
    free(again);
    settings_free(&copy);
    settings_free(&second);
}

static void every_shipped_file_loads_and_reads_back(void **state)
{
    (void)state;
    int count = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        char name[NAME_SIZE];
        file_stem(file->path, name, sizeof name);
        bool rig = strstr(file->path, "devices/rigs/");
        bool profile = strstr(file->path, "profiles/") && !strchr(file->path + 9, '/');
        if ((rig || profile) && strstr(file->path, ".yaml")) {
            assert_reads_back(
                (struct settings_sources){.rig = rig ? name : NULL, .profile = rig ? NULL : name});
            count++;
        }
    }
    assert_above(count, 5);
    assert_reads_back((struct settings_sources){
        .set = {"obstacles=[box: {centre: [0, 0, 0], size: [1, 1, 1]}]", "places.o=0,0,0"},
        .set_count = 2});
    assert_reads_back(
        (struct settings_sources){.set = {"name=a: \"b\" #\\ \u2028\u00e9"}, .set_count = 1});
}

static void files_as_people_save_them_mean_the_same(void **state)
{
    (void)state;
    static const char *const variants[] = {
        "\xef\xbb\xbfname: carry\r\ncup:\r\n  radius: 3.5 cm\r\nstrategy: tilt\r\n\r\n"
        "start: [0.3, -0.18, 0.14]\r\nsteps:\r\n- move:\r\n    to: [0.3, 0.18, 0.14]\r\n"
        "    duration: 1500ms\r\n- dwell: 0.5",
        "---\nName: carry\nCup.Radius:\t35MM\nSTRATEGY: Tilt\nlimits:\nstart: 0.3, -0.18, 0.14\n"
        "steps: [{Move: {to: [300 mm, 18 cm, 0.14], duration: '1.5'}}, {dwell: .5 "
        "sec}]\n...\n---\n",
        "{\"name\": \"carry\", \"cup\": {\"radius\": 0.035}, \"strategy\": \"tilt\", \"start\": "
        "[&x 0.3, -0.18, &z 0.14], \"steps\": [{\"move\": {\"to\": [*x, 0.18, *z], "
        "\"duration\": 1.5}}, {\"dwell\": 0.5}]}",
    };
    char *clean = text_of((struct settings_sources){.profile = scratch_file("clean.yaml", CLEAN)});
    shell("iconv -t UTF-16 $SCRATCH/clean.yaml > $SCRATCH/wide.yaml");
    for (size_t i = 0; i <= COUNT_OF(variants); i++) {
        const char *path = i < COUNT_OF(variants) ? scratch_file("variant.yaml", variants[i])
                                                  : scratch_path("wide.yaml");
        char *text = text_of((struct settings_sources){.profile = path});
        assert_string_equal(text, clean);
        free(text);
    }
    free(clean);
}

static void bad_files_get_place_cause_and_remedy(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n\ncup: {radius: 30}", "bad.yaml:3:15: cup.radius is 30 m, above the limit of 0.5 m. "
                                  "Did you mean \"30 mm\"?"},
        {"cup: {raduis: 30 mm}", ":1:7: cup.raduis is not a key. Did you mean \"radius\"?"},
        {"cup:\nfill: 30 mm", ":2:1: fill is not a key. Did you mean \"cup.fill\"?"},
        {"cup: {fill:30mm}", "space after"},
        {"cup: {fill: 0,03}", "decimal point"},
        {"cup.fill: 0,03", "decimal point"},
        {"rate: 100\nRate: 200", ":2:1: rate is given twice, here and on line 1"},
        {"cup: {fill: 1 cm}\ncup.fill: 2 cm", "fill is given twice"},
        {"cup: {fill: 3 kg}", "cup.fill is \"3 kg\", but takes a length. Its units are: m, mm"},
        {"cup: {fill: 90 mm}", ":1:13: cup.fill leaves no rim"},
        {"sim: {backlash: 1}", "must name its unit"},
        {"rate: .nan", "finite"},
        {"rate: inf", "finite"},
        {"rate: 1e999", "finite"},
        {"rate:", "rate has no value"},
        {"rate: [1]", "takes a single value"},
        {"limits: 3", "takes keys of its own"},
        {"strategy: tlit", "Did you mean \"tilt\"?"},
        {"liquid: mercury", "Choose from: water,"},
        {"places: {desk: [0, 0, 1]}\nstart: dsek",
         ":2:8: start is \"dsek\", which is not among the places. Did you mean \"desk\"?"},
        {"obstacles: [box: {centre: [0, 0, 1]}]", "obstacles.1 needs \"size\""},
        {"start: [1, 2]", "takes 3 values"},
        {"servos.damping: [1, 2]", "has 2 values, but the arm has 5 joints"},
        {"steps:\n  - move: {duration: 1}", ":2:5: steps.1 needs \"to\""},
        {"steps:\n  - mvoe: {}", "steps.1.mvoe is not a key. Did you mean \"move\"?"},
        {"steps:\n  - move:\n    to: [0, 0, 0]", "steps.1 must be one key"},
        {"start: [0, 0, 0]\nsteps: [repeat: {times: 1, steps: [repeat: {times: 1, steps: "
         "[repeat: {times: 1, steps: [dwell: 0]}]}]}]",
         "is a repeat within two others"},
        {"steps:\n  move: {to: [0, 0, 0]}", "steps takes a list"},
        {"cup:\n\tfill: 1 cm", ":2:1: This is not valid YAML"},
        {"cup:\n\tfill: 1 cm", "Indent with spaces"},
        {"name: caf\xe9 noir", "Save the file as UTF-8"},
        {"name: \"\\e[2J\"", "printable"},
        {"rate: 50\n---\nrate: 60", "second document"},
        {"# nothing\n", "bad.yaml: The file is empty"},
        {"just words", "must be lines of"},
        {"a: &a [*a]", "names no anchor"},
        {"base: bad.yaml", "its own base"},
        {"format: 2", "format is 2, above the limit of 1"},
        {"ready: [0, 0, 120 deg, 0, 0]", "has elbow_flex at 120 deg, outside its range"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused((struct settings_sources){.profile = scratch_file("bad.yaml", cases[i][0])},
                       cases[i][1]);
    assert_refused((struct settings_sources){.rig = "so100"}, "Did you mean \"so101\"?");
    assert_refused((struct settings_sources){.rig = scratch_file("bare.yaml", "rate: 50")},
                   "\"base: so101\"");
    assert_refused((struct settings_sources){.profile = scratch_path("")}, "directory");
    assert_refused((struct settings_sources){.set = {"rate"}, .set_count = 1}, "Write KEY=VALUE");
    assert_refused((struct settings_sources){.set = {"servos.delay.6=0"}, .set_count = 1},
                   "--set servos.delay.6=0: servos.delay has no item 6");
}

static void input_past_the_limits_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"printf 'a: '; yes [ | head -100000 | tr -d '\\n'", "nested more than 32 deep"},
        {"yes a. | head -400 | tr -d '\\n'; echo 'a: 1'", "nested more than 32 deep"},
        {"echo 'k0: &0 [1, 1, 1]'; for i in $(seq 20); do p=$((i - 1)); "
         "echo \"k$i: &$i [*$p, *$p, *$p]\"; done",
         "With aliases written out"},
        {"(echo x,y,z; yes 0,0,0 | head -40000) > $SCRATCH/p.csv; echo steps:; "
         "yes -- '- table: {file: p.csv}' | head -5000",
         "steps.4.table.file passes the limit"},
        {"echo 'a: &a 1'; echo b:; yes -- '- *a' | head -1001", "more than 1000 aliases"},
        {"echo steps:; yes -- '- dwell: 0' | head -20001", "items, above the limit of"},
        {"echo steps:; yes -- '- dwell: 0' | head -100001", "steps has more than 50000 items"},
        {"seq -f 'k%.0f: 1' 100000", "The file has more than 50000 items"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell("{ %s; } > $SCRATCH/big.yaml", cases[i][0]);
        assert_refused((struct settings_sources){.profile = scratch_path("big.yaml")}, cases[i][1]);
    }
    assert_refused((struct settings_sources){.profile = "/dev/zero"}, "limit of 16 MiB");
}

static void saving_never_replaces_a_file(void **state)
{
    (void)state;
    struct settings settings;
    struct error error;
    load(&settings, (struct settings_sources){0});
    settings.control.tracking.gains.kp = 0.75;
    settings.control.tracking.gains.ki = 0;
    char *text = settings_excerpt(&settings, (const char *[]){"pid", NULL});
    settings_free(&settings);
    char *path = file_save(scratch_file("gains.yaml", "mine"), "Tuned\nrate: 20", text, &error);
    assert_string_equal(path, scratch_path("gains-2.yaml"));
    assert_string_equal(shell("cat $SCRATCH/gains.yaml").out, "mine");
    load(&settings, (struct settings_sources){.rig = "wx250", .with = {path}, .with_count = 1});
    assert_near(settings.control.tracking.gains.kp, 0.75, 0);
    assert_near(settings.control.tracking.gains.ki, 0, 0);
    assert_near(settings.rig.rate, 100, 0);
    assert_null(file_save(scratch_path("absent/gains.yaml"), NULL, text, &error));
    settings_free(&settings);
    free(text);
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_convert_to_si),
        cmocka_unit_test(any_quantity_reads_back_exactly),
        cmocka_unit_test(later_sources_win),
        cmocka_unit_test(obstacles_add_up_and_places_are_found_in_any_file),
        cmocka_unit_test(text_may_stand_for_either_file),
        cmocka_unit_test(every_shipped_file_loads_and_reads_back),
        cmocka_unit_test(files_as_people_save_them_mean_the_same),
        cmocka_unit_test(bad_files_get_place_cause_and_remedy),
        cmocka_unit_test(input_past_the_limits_is_refused),
        cmocka_unit_test(saving_never_replaces_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
