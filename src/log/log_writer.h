/* Writes a trial's log: any set of topics, in checked blocks that survive a crash. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/field.h"

/*
 * For `list`, `show`, `export`, `compare` and `report` to work on a log:
 * - its topic "signals" begins with the double "t_s", the time since the log began;
 * - `about` has "kind" ("arm" or "pendulum"), "profile" and "plant";
 * - its outcome has "verdict". Every other number at the top of the outcome is a figure, named
 *   with its unit like a field. An optional "marks": {"first_motion_s"} aligns it with others.
 */
struct log_request {
    const char *path;      /* the file, which must not exist; or /dev/fd/N, of an empty one */
    const char *directory; /* or where to make one under a new id */
    json_t *about;         /* is released; "started" and "version" are added to it */
    json_t *scene;         /* what the report needs to draw the trial, or NULL; is released */
    const char *settings;  /* YAML */
    const struct topic *topics;
    size_t topic_count;
    int joint_count; /* fields of further joints are left out */
    bool offline;    /* nothing real is lost in a power cut, so never wait for the disk */
};

struct log_writer;

struct log_writer *log_create(const struct log_request *request, struct error *error);
const char *log_writer_path(const struct log_writer *writer);

/* One message of the request's topic number `topic`, from the struct that its fields describe. */
void log_write(struct log_writer *writer, size_t topic, double time, const void *source);

/* JSON under a name, for log_json(). It is released. */
void log_attach(struct log_writer *writer, const char *name, json_t *value);

/* Whether enough has been written since the last checkpoint for another. */
bool log_checkpoint_due(const struct log_writer *writer);

/* Hands the block to the disk. A block that does not fit is taken back, and nothing more added. */
void log_checkpoint(struct log_writer *writer);

/* The errno of the write that failed, or 0. */
int log_failure(const struct log_writer *writer);

/* Ends the log with its outcome, which is released, and frees the writer. Gives an errno or 0. */
int log_finish(struct log_writer *writer, json_t *outcome);
