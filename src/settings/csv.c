#include "settings/csv.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"

enum {
    LINE_BYTES_MAX = 65536,
    TITLE_LINES_MAX = 100,
    IDLE_LINES_MAX = 2000000, /* in a row, with no numbers: a spreadsheet may pad to its last row */
    ABSENT = -1,
};

struct table {
    const struct csv_request *request;
    csv_take *take;
    void *context;
    struct error *error;
    bool failed;
    FILE *file;
    char line[LINE_BYTES_MAX + 2];
    size_t line_number, last_row_line, rows;
    char separator, decimal_mark;
    int position[CSV_COLUMNS_MAX]; /* of each requested column in the file */
    int width, cell;               /* of the header; of the row so far */
    const char *repeated;          /* a name that the header has twice */
    bool row_has_text;
    double row[CSV_COLUMNS_MAX];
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

static int name_length(const char *names)
{
    return (int)strcspn(names, "|");
}

static bool is_one_of(const char *names, const char *cell)
{
    for (;; names += name_length(names) + 1) {
        size_t length = name_length(names);
        if (strlen(cell) == length && strncasecmp(names, cell, length) == 0)
            return true;
        if (!names[length])
            return false;
    }
}

static void take_name(void *text, size_t length, void *context)
{
    struct table *table = context;
    for (size_t i = 0; length && i < table->request->column_count; i++)
        if (is_one_of(table->request->columns[i].name, text)) {
            if (table->position[i] != ABSENT)
                table->repeated = table->request->columns[i].name;
            table->position[i] = table->width;
        }
    table->width++;
}

static void begin_parser(struct csv_parser *parser, char separator)
{
    csv_init(parser, CSV_APPEND_NULL);
    csv_set_delim(parser, (unsigned char)separator);
}

/* Reads the line as a header. Gives how many of the columns it names, and one that it lacks. */
static size_t try_header(struct table *table, const char *line, const char **lacking)
{
    const struct csv_request *request = table->request;
    table->width = 0;
    table->repeated = *lacking = NULL;
    for (size_t i = 0; i < request->column_count; i++)
        table->position[i] = ABSENT;
    struct csv_parser parser;
    begin_parser(&parser, table->separator);
    csv_parse(&parser, line, strlen(line), take_name, NULL, table);
    csv_free(&parser);
    size_t named = 0;
    for (size_t i = request->column_count; i-- > 0;) {
        named += table->position[i] != ABSENT;
        if (table->position[i] == ABSENT && !request->columns[i].optional)
            *lacking = request->columns[i].name;
    }
    return named;
}

static bool find_header(struct table *table)
{
    const char *lacking = table->request->columns[0].name;
    size_t most_named = 0, best_line = 1;
    while (table->line_number < TITLE_LINES_MAX && read_line(table)) {
        const char *line = table->line + (strncmp(table->line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        line += strspn(line, "#% ");
        for (const char *separator = ",;\t|"; *separator; separator++) {
            const char *missing = NULL;
            table->separator = *separator;
            size_t named = try_header(table, line, &missing);
            if (named && !missing)
                return !table->repeated || REFUSE(table, "Two columns are named %.*s.",
                                                  name_length(table->repeated), table->repeated);
            if (named > most_named) {
                most_named = named;
                best_line = table->line_number;
                lacking = missing;
            }
        }
    }
    if (table->failed)
        return false;
    table->line_number = best_line;
    return REFUSE(table,
                  "No column is named %.*s. A header must name the columns, with no units, "
                  "between commas, semicolons or tabs.",
                  name_length(lacking), lacking);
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

static bool read_number(struct table *table, const struct csv_column *column, const char *cell,
                        double *value)
{
    char text[64], *end = text;
    size_t length = strnlen(cell, sizeof text - 1);
    memcpy(text, cell, length);
    text[length] = '\0';
    if (!settle_decimal_mark(table, text))
        return REFUSE(table,
                      "%.*s is \"%s\", where a point or comma may be grouping thousands. "
                      "Use decimal points throughout.",
                      name_length(column->name), column->name, text);
    *value = strtod(text, &end);
    if (end != text && !end[strspn(end, " ")] && !cell[length] &&
        (isfinite(*value) || (isnan(*value) && column->gaps)))
        return true;
    return REFUSE(table, "%.*s is \"%.40s\", but must be a finite number in SI units.",
                  name_length(column->name), column->name, cell);
}

static void take_cell(void *text, size_t length, void *context)
{
    struct table *table = context;
    int cell = table->cell++;
    if (table->failed || !length)
        return;
    table->row_has_text = true;
    if (cell >= table->width)
        (void)REFUSE(table,
                     "This row has more cells than the header's %d. Are there decimal commas?",
                     table->width);
    for (size_t i = 0; i < table->request->column_count; i++)
        if (table->position[i] == cell)
            read_number(table, &table->request->columns[i], text, &table->row[i]);
}

static bool deliver_row(struct table *table)
{
    const struct csv_request *request = table->request;
    for (size_t i = 0; i < request->column_count; i++) {
        const struct csv_column *column = &request->columns[i];
        if (isnan(table->row[i]) && table->position[i] != ABSENT && !column->gaps)
            return REFUSE(table, "%.*s has no value.", name_length(column->name), column->name);
    }
    if (++table->rows > request->most_rows)
        return REFUSE(table, "There are more rows than the limit of %zu.", request->most_rows);
    table->last_row_line = table->line_number;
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
    for (size_t i = 0; i < table->request->column_count; i++)
        table->row[i] = NAN;
}

/* A spreadsheet's #N/A or ##### in the first column is a bad cell, not a comment. */
static bool is_comment(const char *line)
{
    size_t length = strspn(line, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    bool bad_cell = length > 2 && strchr(",;\t|", line[length]);
    return line[0] == '#' && !bad_cell;
}

static bool read_rows(struct table *table)
{
    struct csv_parser parser;
    begin_parser(&parser, table->separator);
    end_row(0, table);
    for (size_t length; !table->failed && (length = read_line(table));) {
        if (!is_comment(table->line) || table->cell)
            csv_parse(&parser, table->line, length, take_cell, end_row, table);
        if (csv_get_buffer_size(&parser) > 2 * (size_t)LINE_BYTES_MAX)
            (void)REFUSE(table, "A quote that opens above this line is never closed.");
        else if (table->line_number - table->last_row_line > IDLE_LINES_MAX)
            (void)REFUSE(table, "More than %d lines in a row are empty.", IDLE_LINES_MAX);
    }
    csv_set_opts(&parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, NULL, NULL, NULL) != 0 && !table->failed)
        (void)REFUSE(table, "A quote that opens above this line is never closed.");
    csv_free(&parser);
    return !table->failed && (table->rows || REFUSE(table, "There are no rows below the header."));
}

bool csv_read(const struct csv_request *request, csv_take *take, void *context, struct error *error)
{
    FILE *file = file_open(request->path, error);
    if (!file)
        return false;
    struct table table = {request, take, context, error, .file = file};
    bool read = find_header(&table) && read_rows(&table);
    if (!read)
        error_prefix(error, "%s:%zu: ", request->path, table.line_number);
    fclose(file);
    return read;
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
