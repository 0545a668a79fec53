/* What the commands that improve a rig share: running trials of their own making, and the result.
 */
#pragma once

#include "cli/cli.h"
#include "log/arm_reader.h"

/* Rows for a command's table of options, which fill in its struct routine. */
// clang-format off
#define ROUTINE_PLANT_OPTION(routine) {"plant", "daemon|sim", \
    "Run on the daemon's rig (the default), or offline on the simulated plant", \
    .integer = &(routine).offline}
#define ROUTINE_FROM_OPTION(routine) {"from", "SOURCE", \
    "Move nothing, and work from what was recorded", .text = &(routine).from}
#define ROUTINE_OUT_OPTION(routine) {"out", "FILE", \
    "Where to write the settings; a file that exists is kept", .text = &(routine).out}
// clang-format on

#define ROUTINE_COMMON (CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_SOCKET | CLI_TRIALS | CLI_SEED)

/* Starts as all zero. */
struct routine {
    long offline;
    const char *from, *out; /* or NULL */
    double calm;            /* the daemon first waits for the wave to fall below this, m; or 0 */
    uint64_t runs;          /* so far; each simulated one has the same arm and fresh noise */
    long stops; /* the daemon's count before the first trial: any later stop ends the series */
};

/* The daemon's settings, or offline those of --rig; with the profile, --with and --set on top. */
bool routine_settings(const struct routine *routine, const struct cli_options *options,
                      struct settings *settings, struct error *error);

/*
 * Runs the settings' profile as a trial, and gives its outcome, which names its "log". NULL if it
 * was refused or aborted. `plan` may be NULL; it saves planning again offline.
 */
json_t *routine_run(struct routine *routine, const struct cli_options *options,
                    const struct settings *settings, const struct plan *plan, struct error *error);

typedef void routine_reader(void *context, const struct record *record);

/*
 * Hands over each record of a trial, named by its log or its id. `settings`, unless it is NULL,
 * gets those that the trial ran with. A damaged log is refused.
 */
bool routine_read(const struct cli_options *options, const char *trial, struct settings *settings,
                  routine_reader *take, void *context, struct error *error);

/* Writes these keys (ending with NULL) to --out, else to `name`. Gives the path used; free it. */
char *routine_save(const struct routine *routine, const struct settings *settings,
                   const char *const *keys, const char *name, const char *comment,
                   struct error *error);
