/* Runs a pendulum experiment as a trial: its log, its CSV file and its figures. */
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "settings/experiment.h"

struct bench_request {
    const struct experiment *experiment;
    uint64_t seed;
    const char *path, *directory; /* for the log, as in struct log_request */
    FILE *csv;                    /* or NULL */
};

/* Gives the outcome as `show` prints it, or NULL if the log could not be written. */
json_t *bench_run(const struct bench_request *request, struct error *error);
