/* A file's rows of numbers, handed over one by one. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "settings/csv/sheet.h"

/* In a row, with no numbers: a spreadsheet may pad to its last row. */
enum { IDLE_LINES_MAX = 2000000 };

/* The numbers of the request's columns. */
static bool read_numbers(struct sheet *sheet, double *row)
{
    const struct csv_request *request = sheet->header.request;
    struct header_column *columns = sheet->header.columns;
    const size_t count = request->column_count;
    for (size_t i = 0; i <= count + EXTRA_NANOSECONDS; i++) {
        const char *cell = cell_of(&sheet->cells, &columns[i]);
        const bool gaps = i < count && request->columns[i].gaps;
        row[i] = NAN;
        if (*cell && !sheet_read_number(sheet, &columns[i], cell, gaps, &row[i]))
            return false;
        if (!*cell && i < count && !gaps && columns[i].position != ABSENT)
            return REFUSE(sheet, "%.*s has no value.", FIRST_NAME(columns[i].names));
    }
    for (size_t i = 0; i < count && !isnan(row[count + EXTRA_NANOSECONDS]); i++)
        if (columns[i].quantity == UNIT_TIME)
            row[i] = floor(row[i]) + 1e-9 * row[count + EXTRA_NANOSECONDS];
    return true;
}

/* A file of ROS transforms may follow several frames, row by row. */
static bool take_row(struct sheet *sheet, csv_take *take, void *context)
{
    const struct header *header = &sheet->header;
    const char *frame =
        cell_of(&sheet->cells, &header->columns[header->count - EXTRAS + EXTRA_FRAME]);
    if (sheet->cells.filled > header->names.count)
        return REFUSE(
            sheet, "This row has more cells than the %d that are named. Are there decimal commas?",
            header->names.count);
    if (header->options.frame && strcmp(frame, header->options.frame) != 0)
        return true;
    if (sheet->rows == 0)
        snprintf(sheet->frame, sizeof sheet->frame, "%s", frame);
    if (strncmp(frame, sheet->frame, sizeof sheet->frame - 1) != 0)
        return REFUSE(sheet, "The rows are of several frames, such as \"%s\" and \"%.63s\". %s.",
                      sheet->frame, frame,
                      header->found ? "Choose the cup's with --frame" : "Keep those of one");
    if (++sheet->rows > header->request->most_rows)
        return REFUSE(sheet, "There are more rows than the limit of %zu.",
                      header->request->most_rows);
    double row[CSV_COLUMNS_MAX + EXTRAS];
    return read_numbers(sheet, row) && take(context, row, sheet->error);
}

/* A spreadsheet's #N/A or ##### in the first column is a bad cell, not a comment. */
static bool is_comment(const char *line)
{
    size_t length = strspn(line, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    bool bad_cell = length > 2 && strchr(",;\t|", line[length]);
    return (line[0] == '#' && !bad_cell) || strncmp(line, "```", 3) == 0;
}

static bool read_rows(struct sheet *sheet, csv_take *take, void *context)
{
    struct cells *cells = &sheet->cells;
    size_t last_row = 0, open_bytes = 0; /* a line's number; of a row whose quote is open */
    for (; sheet->line && open_bytes <= 2 * (size_t)LINE_BYTES_MAX; sheet_read_line(sheet)) {
        if (sheet->line_number - last_row > IDLE_LINES_MAX)
            return REFUSE(sheet, "More than %d lines in a row are empty.", IDLE_LINES_MAX);
        if (cells->ended && is_comment(sheet->line))
            continue;
        sheet_split(sheet, sheet->line, cells);
        open_bytes = cells->ended ? 0 : open_bytes + strlen(sheet->line);
        if (!cells->ended || !cells->filled)
            continue;
        last_row = sheet->line_number;
        if (!take_row(sheet, take, context))
            return false;
    }
    if (sheet->error->status)
        return false;
    if (!cells->ended)
        return REFUSE(sheet, "A quote that opens above this line is never closed.");
    return sheet->rows ||
           REFUSE(sheet, "There are no rows %s.",
                  sheet->header.options.frame ? "of that frame" : "below the header");
}

bool csv_read_with(const struct csv_request *request, const struct csv_options *options,
                   struct csv_found *found, csv_take *take, void *context, struct error *error)
{
    AUTO_FREE struct sheet *sheet = allocated(calloc(1, sizeof *sheet));
    struct error failure = {0};
    sheet->error = &failure;
    sheet->separator = ',';
    sheet->cells.ended = true;
    sheet->header.request = request;
    sheet->header.options = *options;
    sheet->header.found = found;
    if (!(sheet->file = file_open(request->path, error)))
        return false;
    csv_init(&sheet->parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    const bool read = sheet_find_header(sheet) && header_settle(&sheet->header, &failure) &&
                      read_rows(sheet, take, context);
    if (!read)
        error_set(error, failure.status, "%s:%zu: %s", request->path, sheet->line_number,
                  failure.text);
    csv_free(&sheet->parser);
    fclose(sheet->file);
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
