/* What the commands that improve a rig share: running trials of their own, and saving settings. */
#pragma once

#include "cli/command.h"
#include "log/arm_reader.h"

#define ROUTINE_COMMON                                                                             \
    (CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_SOCKET | CLI_TRIALS | CLI_SEED | CLI_ROUTINE)

/* The daemon's, or with --plant sim those of --rig. */
struct settings *routine_settings(void);

/*
 * Runs the settings' profile as a trial, and gives its outcome. NULL, with cli.error, if it was
 * refused or aborted. `plan` may be NULL; it saves planning again offline. The daemon first waits
 * for the wave to fall below `calm` (m, or 0).
 */
json_t *routine_run(const struct settings *settings, const struct plan *plan, double calm);

/* The trial that --from names; or else one that is run now, after telling what the arm will do. */
json_t *routine_trial(struct settings *(*prepare)(void), const char *doing, double calm);

/* Hands over each record of a trial. Gives the text of its settings; free it. */
char *routine_read(const json_t *trial, void (*take)(void *context, const struct record *record),
                   void *context);

/*
 * Writes these keys (ending with NULL) to --out, else to `name`, and adds "file" to the result.
 * `plant` is as from plant_label(). Gives the path used.
 */
const char *routine_save(const struct settings *settings, const char *const *keys, const char *name,
                         const char *plant);

/* Takes over a page of charts, writes it beside that file, and adds "page". Gives its path. */
const char *routine_save_page(const struct settings *settings, const char *plant, json_t *page);
