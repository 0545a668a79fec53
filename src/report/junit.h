/* Trials as a JUnit XML report, for CI. A failed trial is a failure, an aborted one an error. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct junit;

/* Open it before the trials run, so that a bad path refuses them. NULL on failure. */
struct junit *junit_open(const char *path, struct error *error);

/* `outcome` is from outcome_json(). With no `name`, the case is named by strategy, rig and seed. */
void junit_add(struct junit *junit, const char *name, const json_t *outcome);

/* Writes the file and frees the report. Both of these do nothing if it is NULL. */
bool junit_close(struct junit *junit, struct error *error);
