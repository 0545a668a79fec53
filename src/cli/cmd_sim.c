/* spillrig sim: one trial on the simulated plant. */
#include <stdlib.h>

#include "cli/cli.h"
#include "run/prepare.h"
#include "run/simulate.h"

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
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_TRIALS | CLI_SEED,
    .options =
        (const struct argp_option[]){{"out", KEY_OUT, "F.ulg", 0,
                                      "The log's file, in place of a new one in the trials folder",
                                      0},
                                     {0}},
    .take = take,
};

static int run(int argc, char **argv)
{
    struct sim_options own = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    options.sources.profile = options.arguments[0];
    struct settings settings;
    struct error error;
    if (!settings_load(&settings, &options.sources, &error))
        return cli_fail(&options, &error);

    struct outcome outcome;
    struct plan *plan = prepare_plan(&settings, NULL, &error);
    struct simulation simulation = {.settings = &settings,
                                    .plan = plan,
                                    .seed = options.seed,
                                    .path = own.out,
                                    .directory = own.out ? NULL : options.trials};
    bool ran = plan && simulate(&simulation, &outcome, &error);
    free(plan);
    settings_free(&settings);
    if (!ran)
        return cli_fail(&options, &error);
    json_t *result = outcome_json(&outcome);
    if (options.json) {
        cli_print_json(result);
    } else {
        outcome_print(stdout, result);
        json_decref(result);
    }
    return (int)outcome_status(&outcome);
}

const struct cli_command sim_command = {"sim", "Run one trial on the simulated plant", run};
