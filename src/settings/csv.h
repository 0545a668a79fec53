/*
 * Columns of numbers from a CSV file as people save it: with commas, semicolons or tabs, a BOM,
 * CRLF, quotes, empty rows, comments, or a title above the header. Columns are found by name, in
 * any order and letter case; others are ignored.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { CSV_COLUMNS_MAX = 32 };

struct csv_column {
    const char *name; /* or several, as "t|time" */
    bool optional;    /* reads as NaN if the file lacks it */
    bool gaps;        /* an empty or NaN cell reads as NaN instead of being refused */
};

struct csv_request {
    const char *path; /* as from a KEY_PATH, so it may name a shipped file */
    const struct csv_column *columns;
    size_t column_count;
    size_t most_rows;
};

/* Takes one row, in the order of the request's columns. A failure gets "FILE:LINE: " before it. */
typedef bool csv_take(void *context, const double *row, struct error *error);

/* Streams the file through `take`, in constant memory. A file with no rows is refused. */
bool csv_read(const struct csv_request *request, csv_take *take, void *context,
              struct error *error);

/* The whole file, row after row. The caller frees it. NULL on failure. */
double *csv_load(const struct csv_request *request, size_t *rows, struct error *error);
