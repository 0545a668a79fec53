/* spillrig validate: recordings of a real arm against the rig's simulated one. */
#include "cli/command.h"
#include "report/page.h"
#include "study/tuning/arm_recording.h"

enum { CHART_POINTS = 6000 }; /* of a line */

static const char *csv_path, *chart_path;

/* For each joint, the rows that count and the sum of squares about their mean miss, rad^2. */
struct score {
    double rows[MAX_JOINTS], scatter[MAX_JOINTS];
};

/* Takes follow each other on one axis. */
static void add_chart(json_t *chart, int j, const struct arm_recording *recording,
                      const struct played_row *played)
{
    static double time[CHART_POINTS], real[CHART_POINTS], simulated[CHART_POINTS],
        goal[CHART_POINTS];
    const size_t count = recording->count < CHART_POINTS ? recording->count : CHART_POINTS;
    for (size_t i = 0; i < count; i++) {
        const struct recorded_row *row = &recording->rows[i];
        time[i] = i ? time[i - 1] + (row->in_take ? row->time - row[-1].time : 1) : 0;
        real[i] = row->angle[j] / DEGREE;
        simulated[i] = played[i].angle[j] / DEGREE;
        goal[i] = row->goal[j] / DEGREE;
    }
    page_add_line(chart, "recorded", false, time, real, count);
    page_add_line(chart, "simulated", false, time, simulated, count);
    page_add_line(chart, "goal", true, time, goal, count);
}

static json_t *score_row(struct table *table, const char *name, int joints,
                         const struct score *score)
{
    json_t *json = json_object();
    double scatter = 0, rows = 0;
    table_cell(table, "%s", name);
    for (int j = 0; j < joints; j++) {
        const double rms = sqrt(score->scatter[j] / score->rows[j]) / DEGREE;
        table_cell(table, "%.3f", rms);
        json_append_to(json, "joint_rms_deg", json_finite(rms));
        scatter += score->scatter[j];
        rows += score->rows[j];
    }
    table_cell(table, "%.3f", sqrt(scatter / rows) / DEGREE);
    json_object_set_new(json, "rms_deg", json_finite(sqrt(scatter / rows) / DEGREE));
    return json;
}

struct validation {
    const struct rig *rig;
    FILE *csv;
    json_t *page;
    struct table *table;
    struct score all;
};

static json_t *play(struct validation *validation, const char *path,
                    const struct arm_recording *recording)
{
    const struct robot *robot = &validation->rig->robot;
    AUTO_FREE struct played_row *played = allocated(calloc(recording->count, sizeof *played));
    arm_recording_play(recording, validation->rig, false, played);
    for (size_t i = 0; validation->csv && i < recording->count; i++)
        output_row(validation->csv, recording->rows[i].time, played[i].angle, robot->joint_count,
                   7);
    struct score score;
    json_t *file = json_pack("{s:o}", "file", json_printable(path));
    for (int j = 0; j < robot->joint_count; j++) {
        const struct joint_miss miss = arm_recording_miss(recording, played, j, false);
        validation->all.scatter[j] += score.scatter[j] = joint_miss_scatter(miss);
        validation->all.rows[j] += score.rows[j] = miss.rows;
        json_append_to(file, "joint_offset_deg", json_finite(miss.sum / miss.rows / DEGREE));
        AUTO_FREE char *label = file_format("%s, deg", robot->links[j].name);
        if (chart_path)
            add_chart(page_add_chart(validation->page, path, "time, s", label, false), j, recording,
                      played);
    }
    json_object_update_new(
        file, score_row(validation->table, basename(path), robot->joint_count, &score));
    return file;
}

static void run(void)
{
    struct settings *settings = own_settings();
    const struct robot *robot = &settings->rig.robot;
    rig_hold(&settings->rig, &settings->profile.payload, false);
    check(arm_is_soft(&settings->rig, &cli.error));
    /* Nothing is written until every file has been read. */
    AUTO_FREE struct arm_recording *files = allocated(calloc(cli.argument_count, sizeof *files));
    for (int i = 0; i < cli.argument_count; i++)
        check(arm_recording_read(&files[i], cli.arguments[i], robot, &cli.error));

    json_auto_t *page = page_of_charts("Recorded against simulated", NULL);
    struct validation validation = {&settings->rig, open_output(csv_path), page,
                                    .table = TABLE("error, deg RMS")};
    for (int j = 0; j < robot->joint_count; j++) {
        table_column(validation.table, ">%s", robot->links[j].name);
        if (validation.csv)
            fprintf(validation.csv, "%s,angle_%d%s", j ? "" : "t", j + 1,
                    j + 1 < robot->joint_count ? "" : "\n");
    }
    table_column(validation.table, ">all");
    for (int i = 0; i < cli.argument_count; i++) {
        json_append_to(cli.result, "files", play(&validation, cli.arguments[i], &files[i]));
        free(files[i].rows);
    }
    close_output(validation.csv, csv_path);
    if (chart_path)
        check(page_write_charts(chart_path, settings->rig.name, "simulated, beside a recording",
                                json_incref(page), &cli.error));
    add_result(score_row(validation.table, "all", robot->joint_count, &validation.all));
    table_print(validation.table, cli.text, 0);
    say("Simulated against recorded, after the first %d rows, less each joint's mean error in "
        "each file.\n%s%s\n",
        SETTLING_ROWS, chart_path ? "Wrote " : "--chart FILE.html draws both.",
        chart_path ? chart_path : "");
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
    .options = CLI_OPTIONS({"csv", "F", "Write the simulated angles, as t,angle_1..angle_N",
                            .text = &csv_path, .output = true},
                           {"chart", "F.html", "Write a page of real against simulated",
                            .text = &chart_path, .output = true}),
    .run = run,
};
