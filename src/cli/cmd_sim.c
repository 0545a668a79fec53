/* spillrig sim: one trial on the simulated plant. */
#include <stdlib.h>

#include "api/plugin.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

static const char *out, *controller_path;
static struct outside_controller *controller;

static json_t *trial(const struct cli_options *options, struct error *error)
{
    struct settings settings;
    if (!settings_load(&settings, &options->sources, error))
        return NULL;
    struct outcome outcome;
    struct plan *plan =
        prepare_trial(&settings, (struct workload){.progress = progress_draw}, NULL, error);
    progress_end();
    struct simulation simulation = {.settings = &settings,
                                    .plan = plan,
                                    .seed = options->seed,
                                    .controller = controller,
                                    .path = out,
                                    .directory = out ? NULL : options->trials};
    bool ran = plan && simulate(&simulation, &outcome, error);
    free(plan);
    settings_free(&settings);
    return ran ? outcome_json(&outcome) : NULL;
}

static bool run(struct cli_options *options, struct error *error)
{
    if (controller_path && !(controller = plugin_open(controller_path, error)))
        return false;
    const bool ran = cli_run_trial(options, trial, error);
    plugin_close(controller);
    return ran;
}

const struct cli_command sim_command = {
    "sim",
    "Run one trial on the simulated plant",
    .arguments = "PROFILE",
    .help = "Runs one trial on the simulated plant, as fast as it computes, and logs it. It never "
            "opens a port. PROFILE is a file, or the name of an example such as sweep.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_TRIALS | CLI_SEED | CLI_JUNIT,
    .options =
        CLI_OPTIONS({"out", "F.ulg", "The log's file, in place of a new one in the trials folder",
                     .text = &out},
                    {"controller", "F.so", "Your own controller gives the joints' goals",
                     .text = &controller_path}),
    .run = run,
};
