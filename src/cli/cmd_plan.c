/* spillrig plan: plans and predicts, and moves nothing. */
#include "cli/command.h"
#include "plan/strategy.h"
#include "report/plan_export.h"
#include "report/plan_report.h"

static const char *csv, *poses, *ros;
static long rate;
static bool all;

/* The caller frees the plan. */
static struct plan *make_report(struct plan_report *report, const struct settings *settings)
{
    struct plan *plan =
        plan_report_make(report, settings, (struct workload){.progress = progress_draw},
                         cli.permissions.spill, &cli.error);
    progress_end();
    return plan;
}

static void export(plan_writer *write, const char *path, const struct plan_report *report,
                   long usual_rate)
{
    FILE *out = open_output(path);
    if (out)
        write(out, report->plan, &report->settings->rig.robot, (double)(rate ? rate : usual_rate));
    close_output(out, path);
}

static void plan_one(const struct settings *settings)
{
    struct plan_report report;
    AUTO_FREE struct plan *plan = make_report(&report, settings);
    check(plan && report.plan);
    export(plan_write_angles, csv, &report, 1000);
    export(plan_write_poses, poses, &report, 1000);
    if (ros)
        plan_remove_ros(ros);
    export(plan_write_ros, ros, &report, 100);
    add_result(plan_report_json(&report));
    if (cli.text == stdout)
        plan_report_print(stdout, &report);
}

/* It fails only if no strategy can plan the profile. */
static void plan_all(struct settings *settings)
{
    json_t *rows = json_array();
    struct table *table = NULL;
    bool any = false;
    for (size_t i = 0; strategy_at(i); i++) {
        snprintf(settings->profile.strategy, NAME_SIZE, "%s", strategy_at(i)->name);
        struct plan_report report;
        AUTO_FREE struct plan *plan = make_report(&report, settings);
        any = any || (plan && report.plan);
        json_array_append_new(rows, plan_report_json(&report));
        plan_report_add_row(&table, &report);
    }
    table_print(table, cli.text, 0);
    add_result(json_pack("{s:o}", "strategies", rows));
    check(any);
}

static void run(void)
{
    REQUIRE(!all || !(csv || poses || ros),
            "A file holds one plan. Leave out --all, and use --set strategy=NAME.");
    struct settings *settings = own_settings();
    if (*settings->chain.found.tool && !*settings->chain.urdf_tool)
        fprintf(stderr,
                "Using %d joints, with the link \"%s\" as the tool. urdf.tool names another.\n",
                settings->chain.joint_count, settings->chain.found.tool);
    if (all)
        plan_all(settings);
    else
        plan_one(settings);
}

const struct cli_command plan_command = {
    "plan",
    "Plan a profile and predict its wave; nothing moves",
    .arguments = "PROFILE",
    .help = "Plans a profile, and tells each step's time, its wave and the limits that bind. It "
            "moves nothing, and refuses what a real arm's rehearsal would. PROFILE is a file, or "
            "the name of an example such as sweep.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_PERMISSIONS,
    .options = CLI_OPTIONS({"csv", "FILE", "Write the joint angles, as t,q1..qN in s and rad",
                            .text = &csv, .output = true},
                           {"poses", "FILE", "Write the cup's poses, as t,x,y,z,qw,qx,qy,qz",
                            .text = &poses, .output = true},
                           {"ros", "FILE", "Write a trajectory_msgs/JointTrajectory, as YAML",
                            .text = &ros, .output = true},
                           {"rate", "HZ", "Of what those write; by default 1000, and 100 for --ros",
                            .integer = &rate, .least = 1, .most = 10000},
                           {"all", NULL, "Compare every strategy", .flag = &all}),
    .run = run,
};
