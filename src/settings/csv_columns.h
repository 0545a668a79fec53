/* The one table of what columns are called, and in which units. For settings/csv.c only. */
#pragma once

#include "base/units.h"
#include "settings/csv.h"

enum { COLUMN_NAME_SIZE = 128, NO_MATCH = 99 };

/* A header's cell: its words in lower case, joined by underscores, and the unit in its brackets. */
struct column_label {
    char words[COLUMN_NAME_SIZE];
    char unit[QUANTITY_SIZE];
};

struct column_label column_label_of(const char *cell);

/* What a column holds, by the first of the names that it is asked for under. */
enum unit column_quantity(const char *names);

/*
 * How well the label fits a column with these names: 0 is best, and NO_MATCH not at all. `unit`
 * gets the symbol that the label states or implies, or "".
 */
int column_match(const char *names, const struct column_label *label, char unit[QUANTITY_SIZE]);

/* The size of a unit in SI; 0 if the symbol is no unit of that quantity. */
double column_scale(enum unit quantity, const char *symbol);

bool column_suggests_orientation(const struct column_label *label);
