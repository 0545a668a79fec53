/* Where the wanted columns are in a file's rows, and in which units. For settings/csv.c only. */
#pragma once

#include "settings/csv_columns.h"

enum { ABSENT = -1 };

/* After those of the request come two that any file may have. */
enum { EXTRA_NANOSECONDS, EXTRA_FRAME, EXTRAS };

struct header_column {
    const char *names;
    enum unit quantity;
    int position;                                      /* of its cell, or ABSENT */
    int rank;                                          /* of the label that it was found by */
    double scale;                                      /* to SI; 0 until a unit is known */
    char unit[QUANTITY_SIZE];                          /* as stated */
    char label[CSV_LABEL_SIZE], rival[CSV_LABEL_SIZE]; /* and another that fits as well, or "" */
};

struct header {
    const struct csv_request *request;
    struct csv_options options;
    struct csv_found *found; /* NULL if the user has no options to give */
    char separator;
    int width; /* in cells */
    int count;
    struct header_column columns[CSV_COLUMNS_MAX + EXTRAS];
    int suspects[CSV_COLUMNS_MAX], suspect_count; /* cells that look like orientation */
    char suspect_labels[CSV_COLUMNS_MAX][CSV_LABEL_SIZE];
};

/* Squeezes each run of blanks to one space, and drops those at the ends and before a bracket. */
size_t csv_squeeze(char *line);

/* Reads a line as the header. Gives how many columns it names, and a needed one that it lacks. */
int header_try(struct header *header, const char *line, char separator, const char **lacking);

/* Takes the line if it holds units for the header's columns, and nothing else. */
bool header_take_units(struct header *header, const char *line);

/* Once the header is found: settles the units, and refuses what is ambiguous. */
bool header_settle(struct header *header, struct error *error);

/* For messages: the first of a column's names. */
#define FIRST_NAME(names) (int)strcspn(names, "|"), (names)
