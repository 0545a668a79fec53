/* Reads any trial's log in constant memory, by the topics and field names that it declares. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/field.h"

struct log_reader;

/* Valid until the log is closed. */
struct log_message {
    const struct topic *topic;
    const unsigned char *fields;
};

/* Reads the header. NULL on failure. */
struct log_reader *log_open(const char *path, struct error *error);

/* The same for a log in memory, which must outlast the reader. `name` is for messages. */
struct log_reader *log_open_bytes(const char *name, const void *bytes, size_t size,
                                  struct error *error);

/* False, with its place, if what was read was damaged. A log that is only cut short is sound. */
bool log_sound(const struct log_reader *reader, struct error *error);
void log_close(struct log_reader *reader);

/* What the trial is: kind, profile, plant, started, version and so on. */
const json_t *log_about(const struct log_reader *reader);

/* NULL if the log has none of that name. */
const struct topic *log_topic(const struct log_reader *reader, const char *name);

/* The latest object attached under that name so far, such as "scene"; or NULL. Release it. */
json_t *log_json(const struct log_reader *reader, const char *name);

/* The resolved settings, as YAML. */
const char *log_settings(const struct log_reader *reader);

/* False at the end. Damaged blocks are left out: ask log_sound() afterwards. */
bool log_next(struct log_reader *reader, struct log_message *message);

/* The fields of the next message of the topic "signals", or NULL at the end. */
const unsigned char *log_next_signals(struct log_reader *reader);

/*
 * Reads the rest of the signals into one array: field i of the topic "signals" is the `*rows`
 * values from i x *rows on. The caller frees it.
 */
double *log_read_signals(struct log_reader *reader, size_t *rows);

/*
 * Reads whatever is left, and gives log_about() with the outcome, "id", "log" and "complete". A
 * log with no clean end is "aborted", with its last figures. The caller releases it.
 */
json_t *log_summary(struct log_reader *reader);

/* The same from the end of the file alone, where that is clean. NULL on failure. */
json_t *log_peek_summary(const char *path, struct error *error);
