/*
 * Columns of numbers from a CSV file as people save it: with commas, semicolons, tabs or spaces, a
 * BOM, CRLF, quotes, empty rows, comments, or a title above the header. Columns are found by name,
 * in any order; others are ignored. settings/csv/names.c has the other names that each goes by.
 * Numbers come in SI, by the unit in a column's name, or in a row below it.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { CSV_COLUMNS_MAX = 32, CSV_WIDTH_MAX = 1000, CSV_LABEL_SIZE = 64 };

struct csv_column {
    const char *name; /* in lower case; or several, as "stop|pause" */
    bool optional;    /* reads as NaN if the file lacks it */
    bool gaps;        /* an empty or NaN cell reads as NaN instead of being refused */
};

/* What settles an ambiguous file. Each may be NULL. */
struct csv_options {
    const char *columns; /* "t,x,y,-,z" names all, in place of any header; "x=tool x,..." some */
    const char *units;   /* of the columns that state none, as "ms,mm,deg" */
    const char *frame;   /* of a file of ROS transforms: the child frame whose rows count */
};

/* How the file was read. */
struct csv_found {
    struct {
        char label[CSV_LABEL_SIZE]; /* as in the file; "" if it lacks the column */
        bool has_unit;              /* or else it was taken as SI */
    } columns[CSV_COLUMNS_MAX];
    char unread_orientation[CSV_LABEL_SIZE]; /* a column that looks like that, and is not wanted */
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

/* The same, for a command with --columns, --units and --frame. Fills in `found` before any row. */
bool csv_read_with(const struct csv_request *request, const struct csv_options *options,
                   struct csv_found *found, csv_take *take, void *context, struct error *error);

/* The whole file, row after row. The caller frees it. NULL on failure. */
double *csv_load(const struct csv_request *request, size_t *rows, struct error *error);
