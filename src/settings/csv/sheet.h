/* A CSV file that is being read. Private to this folder. */
#pragma once

#include <csv.h>
#include <stdio.h>

#include "settings/csv/header.h"

struct sheet {
    struct error *error; /* whose status tells whether it has failed */
    FILE *file;
    char bytes[LINE_BYTES_MAX + 2], *line; /* the present one; NULL at the end */
    size_t line_number, rows;
    char separator, decimal_mark;
    struct csv_parser parser;
    struct header header;
    struct cells cells;
    char frame[CSV_LABEL_SIZE]; /* of the first row */
};

#define REFUSE(sheet, ...) FAIL((sheet)->error, STATUS_BAD_INPUT, __VA_ARGS__)

/* Gives it a final newline, whichever ending it had. False at the end, or on failure. */
bool sheet_read_line(struct sheet *sheet);

/* Begins a row with this line, unless a quote in the last is still open. */
void sheet_split(struct sheet *sheet, const char *line, struct cells *cells);

/* The same above the rows of numbers, where a title may have a stray quote. */
void sheet_split_alone(struct sheet *sheet, const char *line, struct cells *cells);

/* Reads past any titles, names and units, and so finds the separator and the first row. */
bool sheet_find_header(struct sheet *sheet);

/* In SI. With `gaps`, a cell that says it has no value gives NaN. */
bool sheet_read_number(struct sheet *sheet, struct header_column *column, const char *cell,
                       bool gaps, double *value);
