/* spillrig sim: one trial on the simulated plant. */
#include "cli/command.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

static void run(void)
{
    struct simulation simulation = {.seed = cli.seed,
                                    .controller = own_controller(),
                                    .path = cli.out,
                                    .directory = cli.out ? NULL : cli.trials};
    simulation.settings = own_settings();
    AUTO_FREE struct plan *plan = prepare_trial(
        simulation.settings, (struct workload){.progress = progress_draw}, NULL, &cli.error);
    progress_end();
    struct outcome outcome;
    check((simulation.plan = plan) && simulate(&simulation, &outcome, &cli.error));
    tell_outcome(outcome_json(&outcome));
}

const struct cli_command sim_command = {
    "sim",
    "Run one trial on the simulated plant",
    .arguments = "PROFILE",
    .help = "Runs one trial on the simulated plant, as fast as it computes, and logs it. It never "
            "opens a port. PROFILE is a file, or the name of an example such as sweep.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_TRIALS | CLI_SEED | CLI_JUNIT | CLI_LOG |
              CLI_CONTROLLER,
    .run = run,
};
