#include "settings/csv_header.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t csv_squeeze(char *line)
{
    char *out = line;
    for (const char *c = line; *c; c++) {
        const bool blank = *c == ' ' || *c == '\t';
        if (!blank || (out > line && !strchr(" \t\n[(", c[1])))
            *out++ = (char)(blank ? ' ' : *c);
    }
    *out = '\0';
    return out - line;
}

static void split(const char *line, char separator, void (*take)(void *, size_t, void *),
                  void *context)
{
    char *copy = allocated(strdup(line));
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_parse(&parser, copy, separator == ' ' ? csv_squeeze(copy) : strlen(copy), take, NULL,
              context);
    csv_fini(&parser, take, NULL, context);
    csv_free(&parser);
    free(copy);
}

/* The name that "NAME=COLUMN,..." gives a cell, or else its own. */
static void rename_cell(const char *renames, const char *cell, char name[COLUMN_NAME_SIZE])
{
    snprintf(name, COLUMN_NAME_SIZE, "%s", cell);
    for (const char *pair = renames; pair;
         pair = strchr(pair, ',') ? strchr(pair, ',') + 1 : NULL) {
        char to[COLUMN_NAME_SIZE], from[COLUMN_NAME_SIZE];
        if (sscanf(pair, " %127[^=,]= %127[^,]", to, from) == 2 && strcasecmp(from, cell) == 0)
            snprintf(name, COLUMN_NAME_SIZE, "%s", to);
    }
}

static void take_name(void *text, size_t length, void *context)
{
    struct header *header = context;
    const int position = header->width++;
    if (length == 0 || isdigit(*(unsigned char *)text) || position > CSV_WIDTH_MAX)
        return;
    char name[COLUMN_NAME_SIZE], unit[QUANTITY_SIZE];
    rename_cell(header->options.columns, text, name);
    const bool renamed = strcmp(name, text) != 0;
    struct column_label label = column_label_of(name);
    if (renamed && !*label.unit && !strchr(label.words, '_'))
        memcpy(label.unit, column_label_of(text).unit, sizeof label.unit);
    for (struct header_column *column = header->columns; column < header->columns + header->count;
         column++) {
        int rank = column_match(column->names, &label, unit);
        rank = renamed && rank != NO_MATCH ? -1 : rank;
        if (rank == column->rank && rank != NO_MATCH)
            snprintf(column->rival, sizeof column->rival, "%s", (char *)text);
        if (rank >= column->rank)
            continue;
        *column = (struct header_column){column->names, column->quantity, position, .rank = rank};
        snprintf(column->unit, sizeof column->unit, "%s", unit);
        snprintf(column->label, sizeof column->label, "%s", (char *)text);
    }
    if (header->suspect_count < CSV_COLUMNS_MAX && column_suggests_orientation(&label)) {
        snprintf(header->suspect_labels[header->suspect_count], CSV_LABEL_SIZE, "%s", (char *)text);
        header->suspects[header->suspect_count++] = position;
    }
}

int header_try(struct header *header, const char *line, char separator, const char **lacking)
{
    static const char *const extras[EXTRAS] = {"nanoseconds", "frame"};
    const struct csv_request *request = header->request;
    const int wanted = (int)request->column_count;
    header->separator = separator;
    header->count = wanted + EXTRAS;
    header->width = header->suspect_count = 0;
    for (int i = 0; i < header->count; i++) {
        const char *names = i < wanted ? request->columns[i].name : extras[i - wanted];
        header->columns[i] =
            (struct header_column){names, column_quantity(names), ABSENT, .rank = NO_MATCH};
    }
    split(line, separator, take_name, header);
    int named = 0;
    *lacking = NULL;
    for (int i = wanted - 1; i >= 0; i--) {
        named += header->columns[i].position != ABSENT;
        if (header->columns[i].position == ABSENT && !request->columns[i].optional)
            *lacking = request->columns[i].name;
    }
    return named;
}

struct unit_row {
    struct header *header;
    int position, units, others;
    char found[CSV_COLUMNS_MAX + EXTRAS][QUANTITY_SIZE];
};

static void take_unit(void *text, size_t length, void *context)
{
    struct unit_row *row = context;
    char unit[QUANTITY_SIZE] = "";
    sscanf((char *)text + strspn(text, "#%[( "), "%47[^])]", unit);
    for (int i = 0; i < row->header->count && length; i++) {
        const struct header_column *column = &row->header->columns[i];
        if (column->position != row->position || column->quantity == UNIT_NONE)
            continue;
        const bool word = *unit && !strchr("0123456789+-.", *unit);
        row->units += word ? column_scale(column->quantity, unit) != 0 : strcmp(unit, "-") == 0;
        row->others += *unit && !word && strcmp(unit, "-") != 0;
        snprintf(row->found[i], QUANTITY_SIZE, "%s", word ? unit : "");
    }
    row->position++;
}

bool header_take_units(struct header *header, const char *line)
{
    struct unit_row row = {.header = header};
    split(line + (header->separator == ' ' ? strspn(line, "#% ") : 0), header->separator, take_unit,
          &row);
    for (int i = 0; i < header->count && row.units && !row.others; i++)
        if (*row.found[i])
            memcpy(header->columns[i].unit, row.found[i], QUANTITY_SIZE);
    return row.units && !row.others;
}

/* The option's unit for this quantity, in SI; 0 if it gives none. */
static double assumed_scale(const char *units, enum unit quantity)
{
    for (const char *at = units; at && quantity != UNIT_NONE;
         at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        char symbol[QUANTITY_SIZE] = "";
        sscanf(at, " %47[^,]", symbol);
        if (column_scale(quantity, symbol) != 0)
            return column_scale(quantity, symbol);
    }
    return 0;
}

static bool check_units_option(const char *units, struct error *error)
{
    int listed = units != NULL;
    for (const char *c = units; c && *c; c++)
        listed += *c == ',';
    return listed == (assumed_scale(units, UNIT_TIME) != 0) +
                         (assumed_scale(units, UNIT_LENGTH) != 0) +
                         (assumed_scale(units, UNIT_ANGLE) != 0) ||
           FAIL(error, STATUS_BAD_INPUT,
                "--units takes at most one each of time, length and angle, as in ms,mm,deg.");
}

static void report(const struct header *header, struct csv_found *found)
{
    for (size_t i = 0; i < header->request->column_count; i++) {
        const struct header_column *column = &header->columns[i];
        memcpy(found->columns[i].label, column->label, CSV_LABEL_SIZE);
        found->columns[i].has_unit = column->scale != 0;
    }
    for (int s = header->suspect_count - 1; s >= 0; s--) {
        bool read = false;
        for (int i = 0; i < header->count; i++)
            read |= header->columns[i].position == header->suspects[s];
        if (!read)
            memcpy(found->unread_orientation, header->suspect_labels[s], CSV_LABEL_SIZE);
    }
}

bool header_settle(struct header *header, struct error *error)
{
    if (!check_units_option(header->options.units, error))
        return false;
    for (struct header_column *column = header->columns; column < header->columns + header->count;
         column++) {
        if (*column->rival)
            return FAIL(error, STATUS_BAD_INPUT,
                        "Two columns could be %.*s: \"%s\" and \"%s\". Rename or remove one%s.",
                        FIRST_NAME(column->names), column->label, column->rival,
                        header->found ? ", or choose with --columns" : "");
        column->scale = *column->unit ? column_scale(column->quantity, column->unit)
                                      : assumed_scale(header->options.units, column->quantity);
        if (column->scale != 0 || !*column->unit)
            continue;
        char symbols[128];
        unit_list(column->quantity, symbols, sizeof symbols);
        return FAIL(error, STATUS_BAD_INPUT, "\"%s\" is in \"%s\", but must be %s, in one of: %s.",
                    column->label, column->unit, unit_noun(column->quantity), symbols);
    }
    if (header->found)
        report(header, header->found);
    return true;
}
