/* spillrig plan: plans and predicts, and moves nothing. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/plan_export.h"
#include "cli/progress.h"
#include "plan/strategy.h"
#include "report/plan_report.h"

enum { CSV_RATE = 1000, ROS_RATE = 100 }; /* Hz */

static struct {
    const char *csv, *poses, *ros;
    long rate;
    bool all;
} given;

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static bool write_files(const struct plan *plan, const struct rig *rig, struct error *error)
{
    const struct plan_export rows = {plan, rig, (double)(given.rate ? given.rate : CSV_RATE)};
    const struct plan_export points = {plan, rig, (double)(given.rate ? given.rate : ROS_RATE)};
    return (!given.csv || plan_export_angles(rows, given.csv, error)) &&
           (!given.poses || plan_export_poses(rows, given.poses, error)) &&
           (!given.ros || plan_export_ros(points, given.ros, error));
}

/* The caller frees the plan. */
static struct plan *make_report(struct plan_report *report, const struct settings *settings,
                                const struct cli_options *options, struct error *error)
{
    struct plan *plan =
        plan_report_make(report, settings, (struct workload){.progress = progress_draw},
                         options->permissions.spill, error);
    progress_end();
    return plan;
}

static bool plan_one(const struct settings *settings, const struct cli_options *options,
                     struct error *error)
{
    struct plan_report report;
    struct plan *plan = make_report(&report, settings, options, error);
    bool done = report.plan && write_files(plan, &settings->rig, error);
    if (done && options->json)
        cli_print_json(plan_report_json(&report));
    else if (done && !is_standard_output(given.csv) && !is_standard_output(given.poses) &&
             !is_standard_output(given.ros))
        plan_report_print(stdout, &report);
    free(plan);
    return done;
}

/* It fails only if no strategy can plan the profile. */
static bool plan_all(struct settings *settings, const struct cli_options *options,
                     struct error *error)
{
    json_t *rows = json_array();
    bool any = false;
    for (size_t i = 0; strategy_at(i); i++) {
        snprintf(settings->profile.strategy, NAME_SIZE, "%s", strategy_at(i)->name);
        struct plan_report report;
        struct plan *plan = make_report(&report, settings, options, error);
        any = any || report.plan;
        json_array_append_new(rows, plan_report_json(&report));
        if (!options->json)
            plan_report_print_row(stdout, &report, i == 0);
        free(plan);
    }
    if (any && options->json)
        cli_print_json(json_pack("{s:O}", "strategies", rows));
    json_decref(rows);
    return any;
}

static bool run(struct cli_options *options, struct error *error)
{
    if ((given.csv || given.poses || given.ros) && given.all)
        return FAIL(error, STATUS_BAD_INPUT,
                    "A file holds one plan. Leave out --all, and use --set strategy=NAME.");
    struct settings settings;
    if (!settings_load(&settings, &options->sources, error))
        return false;
    if (*settings.chain.found.tool && !*settings.chain.urdf_tool)
        fprintf(stderr,
                "Using %d joints, with the link \"%s\" as the tool. urdf.tool names another.\n",
                settings.chain.joint_count, settings.chain.found.tool);
    bool planned =
        given.all ? plan_all(&settings, options, error) : plan_one(&settings, options, error);
    settings_free(&settings);
    return planned;
}

const struct cli_command plan_command = {
    "plan",
    "Plan a profile and predict its wave; nothing moves",
    .arguments = "PROFILE",
    .help = "Plans a profile, and tells each step's time, its wave and the limits that bind. It "
            "moves nothing, and refuses what a real arm's rehearsal would. PROFILE is a file, or "
            "the name of an example such as sweep.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_PERMISSIONS,
    .options = CLI_OPTIONS(
        {"csv", "FILE", "Write the joint angles, as t,q1..qN in s and rad", .text = &given.csv},
        {"poses", "FILE", "Write the cup's poses, as t,x,y,z,qw,qx,qy,qz", .text = &given.poses},
        {"ros", "FILE", "Write a trajectory_msgs/JointTrajectory, as YAML", .text = &given.ros},
        {"rate", "HZ", "Of what those write; by default 1000, and 100 for --ros",
         .integer = &given.rate, .least = 1, .most = 10000},
        {"all", NULL, "Compare every strategy", .flag = &given.all}),
    .run = run,
};
