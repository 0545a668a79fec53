/*
 * A sweep's results on disk as they come, one JSON object a line. Each shard has a file, named by
 * the sweep's identity. A sweep reads all of its own, which is how it resumes and how shards merge.
 */
#pragma once

#include "study/sweep/sweep.h"

/* Takes the results that are already in `folder`, and opens this shard's file there. */
bool journal_open(struct sweep *sweep, const char *folder, struct error *error);

/* Takes an outcome as the trial's result, writes it and releases it. Threads may share the sweep.
 */
void journal_add(struct sweep *sweep, long trial, json_t *outcome);

/* The outcome of a trial that could not begin. */
json_t *journal_refusal(const struct error *error);

/* False if any result could not be written. */
bool journal_flush(struct sweep *sweep);

/* For a sweep that is complete and reported. */
void journal_remove(const struct sweep *sweep, const char *folder);
