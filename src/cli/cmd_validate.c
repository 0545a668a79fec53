/* spillrig validate: recordings of a real arm against the rig's simulated one. */
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "cli/cli.h"
#include "log/output.h"
#include "report/page.h"
#include "study/tuning/arm_recording.h"

enum { CHART_POINTS = 6000 }; /* of a line */

static struct {
    const char *csv, *chart;
} given;

struct validation {
    const struct rig *rig;
    FILE *csv;
    json_t *files, *charts;
    double rows[MAX_JOINTS], scatter[MAX_JOINTS]; /* over all files; the second in rad^2 */
};

static void write_rows(FILE *csv, int joints, const struct arm_recording *recording,
                       const struct played_row *played)
{
    for (size_t i = 0; i < recording->count; i++) {
        fprintf(csv, "%.15g", recording->rows[i].time);
        for (int j = 0; j < joints; j++)
            fprintf(csv, ",%.6f", played[i].angle[j]);
        fputc('\n', csv);
    }
}

/* Takes follow each other on one axis. */
static json_t *chart_of(const char *path, const char *joint, int j,
                        const struct arm_recording *recording, const struct played_row *played)
{
    static const char *const names[] = {"recorded", "simulated", "goal"};
    size_t count = recording->count < CHART_POINTS ? recording->count : CHART_POINTS;
    double(*series)[CHART_POINTS] = allocated(calloc(4, sizeof *series));
    for (size_t i = 0; i < count; i++) {
        const struct recorded_row *row = &recording->rows[i];
        series[0][i] = row->angle[j] / DEGREE;
        series[1][i] = played[i].angle[j] / DEGREE;
        series[2][i] = row->goal[j] / DEGREE;
        series[3][i] = i ? series[3][i - 1] + (row->in_take ? row->time - row[-1].time : 1) : 0;
    }
    json_t *lines = json_array();
    for (size_t k = 0; k < COUNT_OF(names); k++)
        json_array_append_new(lines, json_pack("{sssbsoso}", "name", names[k], "dash", k == 2, "x",
                                               page_numbers(series[3], count, 1), "y",
                                               page_numbers(series[k], count, 1)));
    free(series);
    return json_pack("{so s{ss} s{ss} so}", "title", json_printable(path), "x", "label", "time, s",
                     "y", "label", joint, "lines", lines);
}

static double rms_deg(double scatter, double rows)
{
    return sqrt(scatter / rows) / DEGREE;
}

static json_t *score_json(int joints, const double *scatter, const double *rows)
{
    json_t *each = json_array();
    double all_scatter = 0, all_rows = 0;
    for (int j = 0; j < joints; j++) {
        json_array_append_new(each, json_real(rms_deg(scatter[j], rows[j])));
        all_scatter += scatter[j];
        all_rows += rows[j];
    }
    return json_pack("{sfso}", "rms_deg", rms_deg(all_scatter, all_rows), "joint_rms_deg", each);
}

static void add_recording(struct validation *validation, const char *path,
                          const struct arm_recording *recording)
{
    const struct robot *robot = &validation->rig->robot;
    struct played_row *played = allocated(calloc(recording->count, sizeof *played));
    arm_recording_play(recording, validation->rig, played);
    double scatter[MAX_JOINTS], rows[MAX_JOINTS];
    json_t *offsets = json_array();
    for (int j = 0; j < robot->joint_count; j++) {
        struct joint_miss miss = arm_recording_miss(recording, played, j, false);
        validation->scatter[j] += scatter[j] = joint_miss_scatter(miss);
        validation->rows[j] += rows[j] = miss.rows;
        json_array_append_new(offsets, json_real(miss.sum / miss.rows / DEGREE));
        char label[NAME_SIZE + 8];
        snprintf(label, sizeof label, "%s, deg", robot->links[j].name);
        if (given.chart)
            json_array_append_new(validation->charts, chart_of(path, label, j, recording, played));
    }
    json_t *file = score_json(robot->joint_count, scatter, rows);
    json_object_set_new(file, "joint_offset_deg", offsets);
    json_object_set_new(file, "file", json_printable(path));
    json_array_append_new(validation->files, file);
    if (validation->csv)
        write_rows(validation->csv, robot->joint_count, recording, played);
    free(played);
}

static void add_score_row(struct table *table, const char *name, const json_t *score)
{
    const json_t *each = json_object_get(score, "joint_rms_deg");
    table_cell(table, "%s", name);
    for (size_t j = 0; j < json_array_size(each); j++)
        table_cell(table, "%.3f", json_real_value(json_array_get(each, j)));
    table_cell(table, "%.3f", json_real_value(json_object_get(score, "rms_deg")));
}

static void print_scores(FILE *out, const struct validation *validation, const json_t *all)
{
    const struct robot *robot = &validation->rig->robot;
    struct table *table = TABLE("error, deg RMS");
    for (int j = 0; j < robot->joint_count; j++)
        table_column(table, ">%s", robot->links[j].name);
    table_column(table, ">all");
    for (size_t i = 0; i < json_array_size(validation->files); i++) {
        const json_t *file = json_array_get(validation->files, i);
        add_score_row(table, basename(json_text(file, "file")), file);
    }
    if (json_array_size(validation->files) > 1)
        add_score_row(table, "all", all);
    table_print(table, out, 0);
    fprintf(out,
            "Simulated against recorded, after the first %d rows, less each joint's mean error in "
            "each file.\n%s%s\n",
            SETTLING_ROWS, given.chart ? "Wrote " : "--chart FILE.html draws both.",
            given.chart ? given.chart : "");
}

/* Nothing is written until every file has been read. */
static bool play_all(struct validation *validation, const struct cli_options *options,
                     struct error *error)
{
    const struct robot *robot = &validation->rig->robot;
    const int count = options->argument_count;
    struct arm_recording *recordings = allocated(calloc(count, sizeof *recordings));
    bool done = true;
    for (int i = 0; i < count && done; i++)
        done = arm_recording_read(&recordings[i], options->arguments[i], robot, error);
    if (done && given.csv)
        done = (validation->csv = output_open(given.csv, error));
    for (int j = 0; j < robot->joint_count && validation->csv; j++)
        fprintf(validation->csv, "%s,angle_%d%s", j ? "" : "t", j + 1,
                j + 1 < robot->joint_count ? "" : "\n");
    for (int i = 0; i < count; i++) {
        if (done)
            add_recording(validation, options->arguments[i], &recordings[i]);
        arm_recording_free(&recordings[i]);
    }
    free(recordings);
    return done && (!validation->csv || output_close(validation->csv, given.csv, error));
}

static bool validate(struct validation *validation, const struct cli_options *options,
                     struct error *error)
{
    if (!arm_is_soft(validation->rig, error) || !play_all(validation, options, error))
        return false;
    if (given.chart &&
        !page_write_charts(given.chart, validation->rig->name, "simulated, beside a recording",
                           json_pack("{sssO}", "title", "Recorded against simulated", "charts",
                                     validation->charts),
                           error))
        return false;
    json_t *all =
        score_json(validation->rig->robot.joint_count, validation->scatter, validation->rows);
    json_object_set(all, "files", validation->files);
    bool piped = given.csv && strcmp(given.csv, "-") == 0;
    if (options->json)
        cli_print_json(json_incref(all));
    else
        print_scores(piped ? stderr : stdout, validation, all);
    json_decref(all);
    return true;
}

static bool run(struct cli_options *options, struct error *error)
{
    struct settings settings;
    if (!settings_load(&settings, &options->sources, error))
        return false;
    rig_hold(&settings.rig, &settings.profile.payload, false);
    struct validation validation = {&settings.rig, .files = json_array(), .charts = json_array()};
    bool done = validate(&validation, options, error);
    json_decref(validation.files);
    json_decref(validation.charts);
    settings_free(&settings);
    return done;
}

const struct cli_command validate_command = {
    "validate",
    "Check the simulated arm on recordings of a real one",
    .arguments = "RECORDING.csv...",
    .help = "Plays each recording's goals through the rig's simulated arm, as stated and "
            "empty-handed, and prints how far each joint is from the recorded one. The columns are "
            "t,goal_1..goal_N,angle_1..angle_N, in s and rad. Give the gain and supply that the "
            "arm had, as in --set arm.gain=16 --set servos.voltage=12V.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES,
    .options = CLI_OPTIONS(
        {"csv", "F", "Write the simulated angles, as t,angle_1..angle_N", .text = &given.csv},
        {"chart", "F.html", "Write a page of real against simulated", .text = &given.chart}),
    .run = run,
};
