/* A topic of a log as CSV, one row for each message. */
#pragma once

#include <stdio.h>

#include "log/log_reader.h"

struct export_request {
    const char *topic;   /* such as "signals" */
    const char *columns; /* names with commas between, or NULL for all */
    long every;          /* keeps one row in so many */
    bool decimal_comma;  /* and semicolons between, as spreadsheets in much of Europe want */
};

/* Writes to `path`, or to standard output for "-". Counts the rows below the header. */
bool export_csv(struct log_reader *reader, const struct export_request *request, const char *path,
                long *rows, struct error *error);
