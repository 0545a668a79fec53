#include "settings/csv.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/files.h"
#include "base/text.h"
#include "settings/csv/header.h"

enum {
    TITLE_LINES_MAX = 100,
    IDLE_LINES_MAX = 2000000, /* in a row, with no numbers: a spreadsheet may pad to its last row */
    NAMES_MAX = 5000,         /* that are looked at in search of the header */
};

struct table {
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

#define REFUSE(table, ...) FAIL((table)->error, STATUS_BAD_INPUT, __VA_ARGS__)

/* Gives it a final newline, whichever ending it had. False at the end, or on failure. */
static bool read_line(struct table *table)
{
    size_t length = 0;
    int byte = 0;
    table->line = NULL;
    table->line_number++;
    while ((byte = getc_unlocked(table->file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == 0)
            return REFUSE(table, "This is not UTF-8 text. Save it as \"CSV UTF-8\".");
        if (length == LINE_BYTES_MAX)
            return REFUSE(table, "This line is longer than %d bytes.", LINE_BYTES_MAX);
        table->bytes[length++] = (char)byte;
    }
    if (byte == '\r' && (byte = getc_unlocked(table->file)) != '\n')
        byte = ungetc(byte, table->file);
    if (ferror_unlocked(table->file))
        return REFUSE(table, "Cannot read it: %s.", strerror(errno));
    if (byte == EOF && length == 0)
        return false;
    memcpy(table->bytes + length, "\n", sizeof "\n");
    table->line = table->bytes + (strncmp(table->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    return true;
}

static void add_cell(void *text, size_t length, void *context)
{
    struct cells *cells = context;
    if (cells->count <= CSV_WIDTH_MAX) {
        cells->text[cells->count] = memcpy(cells->bytes + cells->used, text, length + 1);
        cells->used += length + 1;
    }
    cells->count++;
    cells->filled = length ? cells->count : cells->filled;
}

static void end_row(int ending, void *cells)
{
    (void)ending;
    ((struct cells *)cells)->ended = true;
}

/* Squeezes each run of blanks to one space, and drops those at the ends and before a bracket. */
static char *squeezed(const char *line)
{
    char *copy = allocated(strdup(line)), *out = copy;
    for (const char *c = line; *c; c++) {
        const bool blank = *c == ' ' || *c == '\t';
        if (!blank || (out > copy && !strchr(" \t\n[(", c[1])))
            *out++ = (char)(blank ? ' ' : *c);
    }
    *out = '\0';
    return copy;
}

/* Begins a row with this line, unless a quote in the last is still open. */
static void split(struct table *table, const char *line, struct cells *cells)
{
    AUTO_FREE char *copy = table->separator == ' ' ? squeezed(line) : NULL;
    line = copy ? copy : line;
    if (cells->ended)
        cells->used = cells->count = cells->filled = cells->ended = 0;
    csv_set_delim(&table->parser, (unsigned char)table->separator);
    csv_parse(&table->parser, line, strlen(line), add_cell, end_row, cells);
}

/* The same above the rows of numbers, where a title may have a stray quote. */
static void split_alone(struct table *table, const char *line, struct cells *cells)
{
    cells->ended = true;
    split(table, line, cells);
    csv_fini(&table->parser, add_cell, NULL, cells);
    cells->ended = true;
}

static bool begins_with_number(const char *line)
{
    line += strspn(line, " \t\"");
    const size_t length = strspn(line, "+-0123456789.:eE");
    return length > 0 && !strchr("eE", *line) && strchr(",;\t|\" ", line[length]);
}

static char separator_of(const char *line)
{
    const char *separator = strpbrk(line, ";\t|");
    return (char)(separator ? *separator : strchr(line, ',') ? ',' : ' ');
}

/* With the columns named by the user, the rows begin at the first number. Units above it count. */
static bool name_columns(struct table *table, const char *names)
{
    const char *lacking = NULL;
    split_alone(table, names, &table->header.names);
    header_match(&table->header, &lacking);
    while (read_line(table) && !begins_with_number(table->line) &&
           table->line_number <= TITLE_LINES_MAX) {
        table->separator = separator_of(table->line);
        split_alone(table, table->line + strspn(table->line, "#% "), &table->cells);
        if (table->cells.count >= table->header.names.count &&
            !header_take_units(&table->header, &table->cells))
            header_take_named_units(&table->header, &table->cells);
    }
    table->separator = separator_of(table->line ? table->line : "");
    return !table->error->status &&
           (!lacking || REFUSE(table, "--columns names no %.*s.", FIRST_NAME(lacking)));
}

/* Goes on to the first line below the header that is neither empty nor a row of units. */
static bool read_units(struct table *table)
{
    while (read_line(table) && table->line_number < 2 * (size_t)TITLE_LINES_MAX) {
        split_alone(table, table->line + (table->separator == ' ' ? strspn(table->line, "#% ") : 0),
                    &table->cells);
        if (table->line[strspn(table->line, ",;\t| \n")] &&
            !header_take_units(&table->header, &table->cells))
            break;
    }
    return !table->error->status;
}

static bool refuse_header(struct table *table, const char *lacking, bool any)
{
    const bool has_options = table->header.found;
    if (any)
        return REFUSE(table, "No column is named %.*s. Rename it%s.", FIRST_NAME(lacking),
                      has_options ? ", or say which it is with --columns NAME=COLUMN" : "");
    return REFUSE(table,
                  "No column is named %.*s: there seems to be no header. Add a first line that "
                  "names the columns%s.",
                  FIRST_NAME(lacking),
                  has_options ? ", or name them in their order, as in --columns t,x,y,z,qx,qy,qz,qw"
                              : "");
}

static bool find_header(struct table *table)
{
    const char *lacking = table->header.request->columns[0].name,
               *names = table->header.options.columns;
    if (names && !strchr(names, '='))
        return name_columns(table, names);
    size_t best_line = 1;
    int most_named = 0, looked_at = 0;
    while (table->line_number < TITLE_LINES_MAX && looked_at < NAMES_MAX && read_line(table)) {
        const char *line = table->line + strspn(table->line, "#% ");
        for (const char *separator = ",;\t| "; *separator; separator++) {
            const char *missing = NULL;
            if (*separator != ',' && !strchr(line, *separator))
                continue;
            table->separator = *separator;
            split_alone(table, line, &table->header.names);
            const int named = header_match(&table->header, &missing);
            looked_at += table->header.names.count;
            if (named && !missing)
                return read_units(table);
            if (named > most_named) {
                most_named = named;
                best_line = table->line_number;
                lacking = missing;
            }
        }
    }
    if (table->error->status)
        return false;
    table->line_number = best_line;
    return refuse_header(table, lacking, most_named > 0);
}

/* A comma is a decimal mark unless it might be grouping thousands, or the file uses points. */
static bool settle_decimal_mark(struct table *table, char *text)
{
    char *mark = strpbrk(text, ".,");
    if (!mark)
        return true;
    bool may_group = *mark == ',' && strlen(mark) == 4 && text[*text == '-'] != '0';
    if (table->decimal_mark ? *mark != table->decimal_mark : may_group && table->separator != ';')
        return false;
    table->decimal_mark = *mark;
    *mark = '.';
    return true;
}

/* A time of day, or a date and one, as spreadsheets and pandas write them; in s. */
static bool read_clock(const char *text, double *seconds)
{
    struct tm time = {0};
    char *end = strptime(text, "%Y-%m-%d", &time);
    time = end ? time : (struct tm){.tm_year = 70, .tm_mday = 1};
    end = strptime(end && *end ? end + 1 : text, "%H:%M:", &time);
    if (!end)
        return false;
    *seconds = strtod(end, &end) + (double)timegm(&time);
    return !end[strspn(end, "Z+-:0123456789 ")];
}

static bool read_number(struct table *table, struct header_column *column, const char *cell,
                        bool gaps, double *value)
{
    char text[64], *end = text;
    size_t length = strnlen(cell, sizeof text - 1);
    memcpy(text, cell, length);
    text[length] = '\0';
    if (strncmp(text, "\u2212", 3) == 0) /* a typeset minus */
        memcpy(text, "  -", 3);
    if (!settle_decimal_mark(table, text))
        return REFUSE(table,
                      "%.*s is \"%s\", where a point or comma may be grouping thousands. "
                      "Use decimal points throughout.",
                      FIRST_NAME(column->names), text);
    *value = strtod(text, &end);
    if (end != text && !end[strspn(end, " ")] && !cell[length] &&
        (isfinite(*value) || (isnan(*value) && gaps))) {
        /* Since 1970, only one unit gives a date in our time. */
        if (column->scale == 0 && isfinite(*value))
            column->scale = column->quantity != UNIT_TIME || *value < 1e11 ? 1
                            : *value < 1e14                                ? 1e-3
                            : *value < 1e17                                ? 1e-6
                                                                           : 1e-9;
        *value *= column->scale;
        return true;
    }
    *value = NAN;
    if ((gaps && (strcasecmp(text, "#N/A") == 0 || strcasecmp(text, "NA") == 0 ||
                  strcasecmp(text, "null") == 0)) ||
        (column->quantity == UNIT_TIME && read_clock(text, value)) ||
        unit_parse(text, column->quantity, value, &(struct error){0}))
        return true;
    return REFUSE(table, "%.*s is \"%.40s\", but must be a finite number.",
                  FIRST_NAME(column->names), cell);
}

static const char *cell_of(const struct table *table, const struct header_column *column)
{
    const bool present = column->position != ABSENT && column->position < table->cells.count;
    return present ? table->cells.text[column->position] : "";
}

/* The numbers of the request's columns. */
static bool read_numbers(struct table *table, double *row)
{
    const struct csv_request *request = table->header.request;
    struct header_column *columns = table->header.columns;
    const size_t count = request->column_count;
    for (size_t i = 0; i <= count + EXTRA_NANOSECONDS; i++) {
        const char *cell = cell_of(table, &columns[i]);
        const bool gaps = i < count && request->columns[i].gaps;
        row[i] = NAN;
        if (*cell && !read_number(table, &columns[i], cell, gaps, &row[i]))
            return false;
        if (!*cell && i < count && !gaps && columns[i].position != ABSENT)
            return REFUSE(table, "%.*s has no value.", FIRST_NAME(columns[i].names));
    }
    for (size_t i = 0; i < count && !isnan(row[count + EXTRA_NANOSECONDS]); i++)
        if (columns[i].quantity == UNIT_TIME)
            row[i] = floor(row[i]) + 1e-9 * row[count + EXTRA_NANOSECONDS];
    return true;
}

/* A file of ROS transforms may follow several frames, row by row. */
static bool take_row(struct table *table, csv_take *take, void *context)
{
    const struct header *header = &table->header;
    const char *frame = cell_of(table, &header->columns[header->count - EXTRAS + EXTRA_FRAME]);
    if (table->cells.filled > header->names.count)
        return REFUSE(
            table, "This row has more cells than the %d that are named. Are there decimal commas?",
            header->names.count);
    if (header->options.frame && strcmp(frame, header->options.frame) != 0)
        return true;
    if (table->rows == 0)
        snprintf(table->frame, sizeof table->frame, "%s", frame);
    if (strncmp(frame, table->frame, sizeof table->frame - 1) != 0)
        return REFUSE(table, "The rows are of several frames, such as \"%s\" and \"%.63s\". %s.",
                      table->frame, frame,
                      header->found ? "Choose the cup's with --frame" : "Keep those of one");
    if (++table->rows > header->request->most_rows)
        return REFUSE(table, "There are more rows than the limit of %zu.",
                      header->request->most_rows);
    double row[CSV_COLUMNS_MAX + EXTRAS];
    return read_numbers(table, row) && take(context, row, table->error);
}

/* A spreadsheet's #N/A or ##### in the first column is a bad cell, not a comment. */
static bool is_comment(const char *line)
{
    size_t length = strspn(line, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    bool bad_cell = length > 2 && strchr(",;\t|", line[length]);
    return (line[0] == '#' && !bad_cell) || strncmp(line, "```", 3) == 0;
}

static bool read_rows(struct table *table, csv_take *take, void *context)
{
    struct cells *cells = &table->cells;
    size_t last_row = 0, open_bytes = 0; /* a line's number; of a row whose quote is open */
    for (; table->line && open_bytes <= 2 * (size_t)LINE_BYTES_MAX; read_line(table)) {
        if (table->line_number - last_row > IDLE_LINES_MAX)
            return REFUSE(table, "More than %d lines in a row are empty.", IDLE_LINES_MAX);
        if (cells->ended && is_comment(table->line))
            continue;
        split(table, table->line, cells);
        open_bytes = cells->ended ? 0 : open_bytes + strlen(table->line);
        if (!cells->ended || !cells->filled)
            continue;
        last_row = table->line_number;
        if (!take_row(table, take, context))
            return false;
    }
    if (table->error->status)
        return false;
    if (!cells->ended)
        return REFUSE(table, "A quote that opens above this line is never closed.");
    return table->rows ||
           REFUSE(table, "There are no rows %s.",
                  table->header.options.frame ? "of that frame" : "below the header");
}

bool csv_read_with(const struct csv_request *request, const struct csv_options *options,
                   struct csv_found *found, csv_take *take, void *context, struct error *error)
{
    AUTO_FREE struct table *table = allocated(calloc(1, sizeof *table));
    struct error failure = {0};
    table->error = &failure;
    table->separator = ',';
    table->cells.ended = true;
    table->header.request = request;
    table->header.options = *options;
    table->header.found = found;
    if (!(table->file = file_open(request->path, error)))
        return false;
    csv_init(&table->parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    const bool read = find_header(table) && header_settle(&table->header, &failure) &&
                      read_rows(table, take, context);
    if (!read)
        error_set(error, failure.status, "%s:%zu: %s", request->path, table->line_number,
                  failure.text);
    csv_free(&table->parser);
    fclose(table->file);
    return read;
}

bool csv_read(const struct csv_request *request, csv_take *take, void *context, struct error *error)
{
    return csv_read_with(request, &(struct csv_options){0}, NULL, take, context, error);
}

struct loading {
    char *rows;
    size_t count, size; /* of a row, bytes */
};

static bool keep_row(void *context, const double *row, struct error *error)
{
    (void)error;
    struct loading *loading = context;
    loading->rows = grown(loading->rows, loading->count, loading->size);
    memcpy(loading->rows + loading->count++ * loading->size, row, loading->size);
    return true;
}

double *csv_load(const struct csv_request *request, size_t *rows, struct error *error)
{
    struct loading loading = {.size = request->column_count * sizeof(double)};
    if (csv_read(request, keep_row, &loading, error)) {
        *rows = loading.count;
        return (double *)loading.rows;
    }
    free(loading.rows);
    return NULL;
}
