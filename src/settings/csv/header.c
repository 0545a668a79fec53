#include "settings/csv/header.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* In a list with commas between; NULL after the last. */
static const char *next_item(const char *item)
{
    return strchr(item, ',') ? strchr(item, ',') + 1 : NULL;
}

/* The label of a cell, under the name that "NAME=COLUMN,..." gives it if that does. */
static struct column_label label_at(const struct header *header, int position, bool *renamed)
{
    const char *cell = header->names.text[position];
    struct column_label label = column_label_of(isdigit((unsigned char)*cell) ? "" : cell);
    for (const char *pair = header->options.columns; pair; pair = next_item(pair)) {
        char to[COLUMN_NAME_SIZE], from[COLUMN_NAME_SIZE];
        if (sscanf(pair, " %127[^=,]= %127[^,]", to, from) != 2 || strcasecmp(from, cell) != 0)
            continue;
        *renamed = true;
        label = column_label_of(to);
        if (!*label.unit && !strchr(label.words, '_'))
            column_stated_unit(cell, column_quantity(label.words), label.unit);
    }
    return label;
}

static struct header_column find_column(const struct header *header, const char *names)
{
    struct header_column column = {names, column_quantity(names), ABSENT, ABSENT, .rank = NO_MATCH};
    for (int position = 0; position < header->names.count && position <= CSV_WIDTH_MAX;
         position++) {
        bool renamed = false;
        struct column_label label = label_at(header, position, &renamed);
        int rank = *label.words ? column_match(names, &label) : NO_MATCH;
        rank = renamed && rank != NO_MATCH ? -1 : rank;
        if (rank == column.rank && rank != NO_MATCH)
            column.rival = position;
        if (rank < column.rank) {
            column = (struct header_column){names, column.quantity, position, ABSENT, .rank = rank};
            memcpy(column.unit, label.unit, sizeof column.unit);
        }
    }
    return column;
}

int header_match(struct header *header, const char **lacking)
{
    const struct csv_column *wanted = header->request->columns;
    const int count = (int)header->request->column_count;
    header->count = count + EXTRAS;
    header->columns[count + EXTRA_NANOSECONDS] = find_column(header, "nanoseconds");
    header->columns[count + EXTRA_FRAME] = find_column(header, "frame");
    int named = 0;
    *lacking = NULL;
    for (int i = count - 1; i >= 0; i--) {
        header->columns[i] = find_column(header, wanted[i].name);
        named += header->columns[i].position != ABSENT;
        if (header->columns[i].position == ABSENT && !wanted[i].optional)
            *lacking = wanted[i].name;
    }
    return named;
}

bool header_take_units(struct header *header, const struct cells *row)
{
    char units[CSV_COLUMNS_MAX + EXTRAS][QUANTITY_SIZE] = {""};
    bool any = false;
    for (int i = 0; i < header->count; i++) {
        const struct header_column *column = &header->columns[i];
        if (!column->quantity)
            continue;
        const char *cell = cell_of(row, column);
        sscanf(cell + strspn(cell, "#%[( "), "%47[^])]", units[i]);
        const bool dash = strcmp(units[i], "-") == 0;
        if (!dash && strspn(units[i], "0123456789+-."))
            return false;
        any |= dash || column_scale(column->quantity, units[i]) != 0;
    }
    for (int i = 0; any && i < header->count; i++)
        if (*units[i] && *units[i] != '-')
            memcpy(header->columns[i].unit, units[i], QUANTITY_SIZE);
    return any;
}

void header_take_named_units(struct header *header, const struct cells *row)
{
    for (int i = 0; i < header->count; i++) {
        struct header_column *column = &header->columns[i];
        if (!*column->unit)
            column_stated_unit(cell_of(row, column), column->quantity, column->unit);
    }
}

/* The size in SI of the unit that --units gives each quantity, or 0. */
static bool read_units_option(const char *units, double scales[UNITS], struct error *error)
{
    for (const char *item = units; item; item = next_item(item)) {
        char symbol[QUANTITY_SIZE] = "";
        sscanf(item, " %47[^,]", symbol);
        const enum unit quantity = column_scale(UNIT_TIME, symbol) != 0     ? UNIT_TIME
                                   : column_scale(UNIT_LENGTH, symbol) != 0 ? UNIT_LENGTH
                                                                            : UNIT_ANGLE;
        if (scales[quantity] != 0 || (scales[quantity] = column_scale(quantity, symbol)) == 0)
            return FAIL(
                error, STATUS_BAD_INPUT,
                "--units takes at most one each of time, length and angle, as in ms,mm,deg.");
    }
    return true;
}

static void report(const struct header *header, struct csv_found *found)
{
    const char *const *names = header->names.text;
    bool read[CSV_WIDTH_MAX + 1] = {false};
    for (size_t i = 0; i < header->request->column_count; i++) {
        const int position = header->columns[i].position;
        snprintf(found->columns[i].label, CSV_LABEL_SIZE, "%s",
                 position == ABSENT ? "" : names[position]);
        found->columns[i].has_unit = header->columns[i].scale != 0;
        if (position != ABSENT)
            read[position] = true;
    }
    for (int at = 0; at < header->names.count && at <= CSV_WIDTH_MAX; at++) {
        const struct column_label label = label_at(header, at, &(bool){false});
        if (!read[at] && !*found->unread_orientation && column_suggests_orientation(&label))
            snprintf(found->unread_orientation, CSV_LABEL_SIZE, "%s", names[at]);
    }
}

bool header_settle(struct header *header, struct error *error)
{
    const char *const *names = header->names.text;
    double assumed[UNITS] = {0};
    if (!read_units_option(header->options.units, assumed, error))
        return false;
    for (int i = 0; i < header->count; i++) {
        struct header_column *column = &header->columns[i];
        if (column->rival != ABSENT)
            return FAIL(
                error, STATUS_BAD_INPUT,
                "Two columns could be %.*s: \"%.63s\" and \"%.63s\". Rename or remove one%s.",
                FIRST_NAME(column->names), names[column->position], names[column->rival],
                header->found ? ", or choose with --columns" : "");
        column->scale = *column->unit ? column_scale(column->quantity, column->unit)
                                      : assumed[column->quantity];
        if (column->scale == 0 && *column->unit)
            return FAIL(error, STATUS_BAD_INPUT,
                        "\"%.63s\" is in \"%s\", but must be %s, in one of: %s.",
                        names[column->position], column->unit, unit_noun(column->quantity),
                        unit_list(column->quantity).text);
    }
    if (header->found)
        report(header, header->found);
    return true;
}
