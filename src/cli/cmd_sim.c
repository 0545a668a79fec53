/* spillrig sim: one trial on the simulated plant. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/progress.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

enum { KEY_OUT = 256 };

struct sim_options {
    const char *out;
};

static void take(void *own, int key, char *value, struct argp_state *state)
{
    (void)state, (void)key;
    struct sim_options *options = own;
    options->out = value;
}

static const struct cli_syntax syntax = {
    .arguments = "PROFILE",
    .help = "Runs one trial on the simulated plant, as fast as it computes, and logs it. It never "
            "opens a port. PROFILE is a file, or the name of an example such as sweep.",
    .least = 1,
    .most = 1,
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_TRIALS | CLI_SEED | CLI_JUNIT,
    .options =
        (const struct argp_option[]){{"out", KEY_OUT, "F.ulg", 0,
                                      "The log's file, in place of a new one in the trials folder",
                                      0},
                                     {0}},
    .take = take,
};

static json_t *trial(const struct cli_options *options, const void *own, struct error *error)
{
    const char *out = ((const struct sim_options *)own)->out;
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
                                    .path = out,
                                    .directory = out ? NULL : options->trials};
    bool ran = plan && simulate(&simulation, &outcome, error);
    free(plan);
    settings_free(&settings);
    return ran ? outcome_json(&outcome) : NULL;
}

static int run(int argc, char **argv)
{
    struct sim_options own = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    options.sources.profile = options.arguments[0];
    return cli_run_trial(&options, &own, trial);
}

const struct cli_command sim_command = {"sim", "Run one trial on the simulated plant", run};
