/* What the commands of `spillrig` are written with. Whatever can fail here ends the process. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/members.h"
#include "cli/cli.h"
#include "daemon/client.h"
#include "log/outcome.h"
#include "log/output.h"
#include "study/compare/catalogue.h"

/* A command tells its result both ways, and the command line decides which is printed. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
void add_result(json_t *members); /* takes them over */

/* Says each line after the indent, and gives them as an array. */
json_t *tell_lines(const char *indent, const char *lines);

/* Both ways, and in --junit; and sets the exit status. Takes over what outcome_json() gave. */
void tell_outcome(json_t *outcome);

/* Prints the question on stderr and reads a line. Only "y" or "yes" agrees. */
bool ask_yes(const char *question);

/* A bar on stderr, if that is a terminal and the work has lasted a second. `share` is 0 to 1. */
void progress_draw(const char *stage, double share);
void progress_end(void);

/* For an option that is short for --set. NULL sets nothing. */
void override(const char *key, const char *value);

/* The command's settings, until it next loads any: of --rig, or of the daemon's rig. */
struct settings *own_settings(void);
struct settings *remote_settings(void);

/* The same from a log's text, with `changes` (or NULL) on top. */
struct settings *logged_settings(const char *text, const struct settings_sources *changes);

/* That of --controller, or NULL. */
const struct outside_controller *own_controller(void);

/* The daemon's reply. Release it. */
json_t *ask_daemon(const char *command);

/* Its count of stops, by which any later one ends a trial or a series. */
long daemon_stops(void);

/* The log of a trial, named as for trial_find(). Valid until the next call. */
const char *log_of(const char *trial);

/*
 * The summaries of the trials that the arguments name, each a log, an id, "last", "last~N", a
 * folder or "tag:NAME", narrowed by CLI_FILTERS. With none it is the whole folder; or, if nothing
 * narrows or groups that, the `latest` few, unless that is 0.
 */
json_t *chosen_trials(int latest);

/* Refuses a path that is one of the command's own inputs by any name, and makes way for "-". */
void claim_output(const char *path);

/* With no path there is no file, and nothing to close. */
FILE *open_output(const char *path);
void close_output(FILE *out, const char *path);
