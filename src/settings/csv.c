#include "settings/csv.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/files.h"
#include "settings/csv_header.h"

enum {
    LINE_BYTES_MAX = 65536,
    TITLE_LINES_MAX = 100,
    IDLE_LINES_MAX = 2000000, /* in a row, with no numbers: a spreadsheet may pad to its last row */
    NAMES_MAX = 5000,         /* that are looked at in search of the header */
};

struct table {
    const struct csv_request *request;
    csv_take *take;
    void *context;
    struct error *error;
    bool failed;
    FILE *file;
    char line[LINE_BYTES_MAX + 2];
    size_t length; /* of that line, if it is yet to be read as a row */
    size_t line_number, last_row_line, rows;
    struct header header;
    signed char column_at[CSV_WIDTH_MAX + 1]; /* the one that each cell holds, or ABSENT */
    char decimal_mark;
    int cell; /* of the row so far */
    bool row_has_text;
    double row[CSV_COLUMNS_MAX + EXTRAS];
    char frame[CSV_LABEL_SIZE], first_frame[CSV_LABEL_SIZE]; /* the row's, and the first row's */
};

#define REFUSE(table, ...)                                                                         \
    ((table)->failed = true, FAIL((table)->error, STATUS_BAD_INPUT, __VA_ARGS__))

/* Gives the line's length with a final newline, whichever ending it had; 0 if there is none. */
static size_t read_line(struct table *table)
{
    size_t length = 0;
    int byte = 0;
    table->line_number++;
    while ((byte = getc_unlocked(table->file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == 0)
            return REFUSE(table, "This is not UTF-8 text. Save it as \"CSV UTF-8\".");
        if (length == LINE_BYTES_MAX)
            return REFUSE(table, "This line is longer than %d bytes.", LINE_BYTES_MAX);
        table->line[length++] = (char)byte;
    }
    if (byte == '\r' && (byte = getc_unlocked(table->file)) != '\n')
        byte = ungetc(byte, table->file);
    if (ferror_unlocked(table->file))
        return REFUSE(table, "Cannot read it: %s.", strerror(errno));
    if (byte == EOF && length == 0)
        return 0;
    table->line[length++] = '\n';
    table->line[length] = '\0';
    return length;
}

static const char *text_of(const struct table *table)
{
    return table->line + (strncmp(table->line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

static bool begins_with_number(const char *line)
{
    line += strspn(line, " \t\"");
    const size_t length = strspn(line, "+-0123456789.:eE");
    return length > 0 && !strchr("eE", *line) && strchr(",;\t|\" ", line[length]);
}

/* With the columns named by the user, the rows begin at the first number. */
static bool name_columns(struct table *table, const char *names)
{
    const char *lacking = NULL;
    header_try(&table->header, names, ',', &lacking);
    while ((table->length = read_line(table)) && !begins_with_number(text_of(table)))
        if (table->line_number > TITLE_LINES_MAX)
            break;
    const char *separator = strpbrk(table->line, ";\t|");
    table->header.separator = (char)(separator ? *separator : strchr(table->line, ',') ? ',' : ' ');
    return !table->failed &&
           (!lacking || REFUSE(table, "--columns names no %.*s.", FIRST_NAME(lacking)));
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
    const char *lacking = table->request->columns[0].name, *names = table->header.options.columns;
    if (names && !strchr(names, '='))
        return name_columns(table, names);
    size_t best_line = 1;
    int most_named = 0, looked_at = 0;
    while (table->line_number < TITLE_LINES_MAX && looked_at < NAMES_MAX && read_line(table)) {
        const char *line = text_of(table) + strspn(text_of(table), "#% ");
        for (const char *separator = ",;\t| "; *separator; separator++) {
            const char *missing = NULL;
            if (*separator != ',' && !strchr(line, *separator))
                continue;
            int named = header_try(&table->header, line, *separator, &missing);
            looked_at += table->header.width;
            if (named && !missing)
                return true;
            if (named > most_named) {
                most_named = named;
                best_line = table->line_number;
                lacking = missing;
            }
        }
    }
    table->line_number = table->failed ? table->line_number : best_line;
    return !table->failed && refuse_header(table, lacking, most_named > 0);
}

/* Looks for a row of units below the header, and keeps any other line for the rows. */
static bool finish_header(struct table *table)
{
    struct header *header = &table->header;
    while (!table->length && (table->length = read_line(table)) &&
           table->line_number < 2 * (size_t)TITLE_LINES_MAX)
        if (!table->line[strspn(table->line, ",;\t| \n")] || header_take_units(header, table->line))
            table->length = 0;
    memset(table->column_at, ABSENT, sizeof table->column_at);
    for (int i = 0; i < header->count; i++)
        if (header->columns[i].position != ABSENT)
            table->column_at[header->columns[i].position] = (signed char)i;
    return !table->failed && header_settle(header, table->error);
}

/* A comma is a decimal mark unless it might be grouping thousands, or the file uses points. */
static bool settle_decimal_mark(struct table *table, char *text)
{
    char *mark = strpbrk(text, ".,");
    if (!mark)
        return true;
    bool may_group = *mark == ',' && strlen(mark) == 4 && text[*text == '-'] != '0';
    if (table->decimal_mark ? *mark != table->decimal_mark
                            : may_group && table->header.separator != ';')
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

static bool read_number(struct table *table, int index, const char *cell)
{
    struct header_column *column = &table->header.columns[index];
    const bool gaps =
        index < (int)table->request->column_count && table->request->columns[index].gaps;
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
    double *value = &table->row[index];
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

static void take_cell(void *text, size_t length, void *context)
{
    struct table *table = context;
    const int cell = table->cell++, index = cell <= CSV_WIDTH_MAX ? table->column_at[cell] : ABSENT;
    if (table->failed || !length)
        return;
    table->row_has_text = true;
    if (cell >= table->header.width)
        (void)REFUSE(
            table, "This row has more cells than the %d that are named. Are there decimal commas?",
            table->header.width);
    else if (index == (int)table->request->column_count + EXTRA_FRAME)
        snprintf(table->frame, sizeof table->frame, "%s", (char *)text);
    else if (index != ABSENT)
        read_number(table, index, text);
}

/* A file of ROS transforms may follow several frames, row by row. */
static bool is_one_frame(struct table *table)
{
    if (table->rows == 0)
        memcpy(table->first_frame, table->frame, sizeof table->frame);
    return strcmp(table->frame, table->first_frame) == 0 ||
           REFUSE(table, "The rows are of several frames, such as \"%s\" and \"%s\". %s.",
                  table->first_frame, table->frame,
                  table->header.found ? "Choose the cup's with --frame" : "Keep those of one");
}

static bool deliver_row(struct table *table)
{
    const struct csv_request *request = table->request;
    const double nanoseconds = table->row[request->column_count + EXTRA_NANOSECONDS];
    table->last_row_line = table->line_number;
    if (table->header.options.frame && strcmp(table->frame, table->header.options.frame) != 0)
        return true;
    for (size_t i = 0; i < request->column_count; i++) {
        const struct header_column *column = &table->header.columns[i];
        if (isnan(table->row[i]) && column->position != ABSENT && !request->columns[i].gaps)
            return REFUSE(table, "%.*s has no value.", FIRST_NAME(column->names));
        if (column->quantity == UNIT_TIME && !isnan(nanoseconds))
            table->row[i] = floor(table->row[i]) + 1e-9 * nanoseconds;
    }
    if (!is_one_frame(table))
        return false;
    if (++table->rows > request->most_rows)
        return REFUSE(table, "There are more rows than the limit of %zu.", request->most_rows);
    return table->take(table->context, table->row, table->error);
}

static void end_row(int ending, void *context)
{
    (void)ending;
    struct table *table = context;
    if (!table->failed && table->row_has_text)
        table->failed = !deliver_row(table);
    table->row_has_text = false;
    table->cell = 0;
    for (int i = 0; i < table->header.count; i++)
        table->row[i] = NAN;
}

/* A spreadsheet's #N/A or ##### in the first column is a bad cell, not a comment. */
static bool is_comment(const char *line)
{
    size_t length = strspn(line, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    bool bad_cell = length > 2 && strchr(",;\t|", line[length]);
    return (line[0] == '#' && !bad_cell) || strncmp(line, "```", 3) == 0;
}

static bool read_rows(struct table *table)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)table->header.separator);
    end_row(0, table);
    for (size_t length = table->length; !table->failed && length;
         length = table->failed ? 0 : read_line(table)) {
        length = table->header.separator == ' ' ? csv_squeeze(table->line) : length;
        const char *text = text_of(table);
        if (!is_comment(text) || table->cell)
            csv_parse(&parser, text, length - (text - table->line), take_cell, end_row, table);
        if (csv_get_buffer_size(&parser) > 2 * (size_t)LINE_BYTES_MAX)
            (void)REFUSE(table, "A quote that opens above this line is never closed.");
        else if (table->line_number - table->last_row_line > IDLE_LINES_MAX)
            (void)REFUSE(table, "More than %d lines in a row are empty.", IDLE_LINES_MAX);
    }
    csv_set_opts(&parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, NULL, NULL, NULL) != 0 && !table->failed)
        (void)REFUSE(table, "A quote that opens above this line is never closed.");
    csv_free(&parser);
    return !table->failed &&
           (table->rows ||
            REFUSE(table, "There are no rows %s.",
                   table->header.options.frame ? "of that frame" : "below the header"));
}

bool csv_read_with(const struct csv_request *request, const struct csv_options *options,
                   struct csv_found *found, csv_take *take, void *context, struct error *error)
{
    FILE *file = file_open(request->path, error);
    if (!file)
        return false;
    struct table table = {request, take,         context,
                          error,   .file = file, .header = {request, *options, .found = found}};
    bool read = find_header(&table) && finish_header(&table) && read_rows(&table);
    if (!read)
        error_prefix(error, "%s:%zu: ", request->path, table.line_number);
    fclose(file);
    return read;
}

bool csv_read(const struct csv_request *request, csv_take *take, void *context, struct error *error)
{
    return csv_read_with(request, &(struct csv_options){0}, NULL, take, context, error);
}

struct loading {
    FILE *memory;
    size_t columns;
};

static bool keep_row(void *context, const double *row, struct error *error)
{
    struct loading *loading = context;
    return fwrite(row, sizeof *row, loading->columns, loading->memory) == loading->columns ||
           FAIL(error, STATUS_BAD_INPUT, "There is not enough memory for this file.");
}

double *csv_load(const struct csv_request *request, size_t *rows, struct error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    struct loading loading = {allocated(open_memstream(&bytes, &size)), request->column_count};
    bool read = csv_read(request, keep_row, &loading, error);
    fclose(loading.memory);
    *rows = size / sizeof(double) / request->column_count;
    if (read)
        return (double *)bytes;
    free(bytes);
    return NULL;
}
