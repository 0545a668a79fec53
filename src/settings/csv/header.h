/* Where the wanted columns are in a file's rows, and in which units. */
#pragma once

#include "base/units.h"
#include "settings/csv.h"

enum { LINE_BYTES_MAX = 65536, COLUMN_NAME_SIZE = 128, NO_MATCH = 99, ABSENT = -1 };

/* After the columns of the request come two that any file may have. */
enum { EXTRA_NANOSECONDS, EXTRA_FRAME, EXTRAS };

/* One row, of names, units or numbers. A quoted cell may carry it over a few lines. */
struct cells {
    int count;
    const char *text[CSV_WIDTH_MAX + 1]; /* of the first so many */
    int filled;                          /* up to the last that is not empty */
    bool ended;
    size_t used;
    char bytes[4 * LINE_BYTES_MAX];
};

/* A header's cell: its words in lower case, joined by underscores, and the unit in its brackets. */
struct column_label {
    char words[COLUMN_NAME_SIZE];
    char unit[QUANTITY_SIZE];
};

struct header {
    const struct csv_request *request;
    struct csv_options options;
    struct csv_found *found; /* NULL if the user has no options to give */
    struct cells names;
    int count;
    struct header_column {
        const char *names;
        enum unit quantity;
        int position, rival;      /* of its cell, and of another that fits as well; or ABSENT */
        int rank;                 /* of the label that it was found by */
        double scale;             /* to SI; 0 until a unit is known */
        char unit[QUANTITY_SIZE]; /* as stated */
    } columns[CSV_COLUMNS_MAX + EXTRAS];
};

/* Empty if the file lacks the column, or the row ends before it. */
static inline const char *cell_of(const struct cells *row, const struct header_column *column)
{
    const bool present = column->position != ABSENT && column->position < row->count;
    return present ? row->text[column->position] : "";
}

/* Looks for the columns among `names`. Gives how many it finds, and a needed one that it lacks. */
int header_match(struct header *header, const char **lacking);

/* Takes the row if it holds units for the header's columns, and nothing else. */
bool header_take_units(struct header *header, const struct cells *row);

/* The same for a row of the file's own names, which the user's replace: its units still count. */
void header_take_named_units(struct header *header, const struct cells *row);

/* Once the header is found: settles the units, and refuses what is ambiguous. */
bool header_settle(struct header *header, struct error *error);

struct column_label column_label_of(const char *cell);

/* What a column holds, by the first of the names that it is asked for under. */
enum unit column_quantity(const char *names);

/* Replaces `unit` with the one in a cell's brackets or at its end, if it has one. */
void column_stated_unit(const char *cell, enum unit quantity, char unit[QUANTITY_SIZE]);

/* How well the label fits: 0 is best, and NO_MATCH not at all. Sets the unit that it implies. */
int column_match(const char *names, struct column_label *label);

/* The size of a unit in SI; 0 if the symbol is no unit of that quantity. */
double column_scale(enum unit quantity, const char *symbol);

bool column_suggests_orientation(const struct column_label *label);

/* For messages: the first of a column's names. */
#define FIRST_NAME(names) (int)strcspn(names, "|"), (names)
