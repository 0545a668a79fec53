/* What users add to a trial. It lies in files beside the log, which stays untouched. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* {"tags": [TEXT..], "notes": [TEXT..], "observed": {"spilled", "lost_g", "peak_wave_mm"}} */
#define NOTES_FILE ".notes.json"
/* {"t_s": [..], "wave_mm": [..]}, with the time counted from the first motion */
#define NOTES_WAVE_FILE ".wave.json"

/* One of those files of the log at `log`; an empty object if there is none. NULL on failure. */
json_t *notes_load(const char *log, const char *file, struct error *error);

/* Replaces it, whole or not at all. */
bool notes_save(const char *log, const char *file, json_t *notes, struct error *error);

/* Adds "tags", "notes" and "observed" to a summary. A pass that was seen to spill fails. */
bool notes_join(json_t *summary, const char *log, struct error *error);

/* The tag's place among `notes`' tags, or -1. */
int notes_find_tag(const json_t *notes, const char *tag);

/* One line for each kind of note that a summary has. */
void notes_print(FILE *out, const json_t *summary);
