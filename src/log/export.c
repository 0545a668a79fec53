#include "log/export.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "base/text.h"
#include "log/output.h"
#include "log/ulog.h"

/* Printing numbers is most of the work, so pages of rows are printed side by side. */
enum { PAGES = 8, PAGE_CELLS = 16 * LOG_FIELDS_MAX };

struct page {
    double values[PAGE_CELLS];
    char text[PAGE_CELLS * OUTPUT_NUMBER_SIZE];
    size_t cells, length;
};

struct sheet {
    const struct topic *topic;
    struct field columns[LOG_FIELDS_MAX];
    size_t count;
    bool timed; /* the first column is the signals' time */
    char separator, point;
    long seen, rows; /* messages of the topic, and those of them that were kept */
    struct page pages[PAGES];
};

static bool choose_columns(struct sheet *sheet, const char *names, struct error *error)
{
    const struct topic *topic = sheet->topic;
    sheet->timed = topic_find(topic, "t_s") == 0;
    for (; sheet->count < (names ? sheet->timed : topic->count); sheet->count++)
        sheet->columns[sheet->count] = topic->fields[sheet->count];
    while (names && *(names += strspn(names, ", ")) && sheet->count < LOG_FIELDS_MAX) {
        char name[64];
        size_t length = strcspn(names, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        names += length;
        int found = sheet->timed && strcmp(name, "t") == 0 ? 0 : topic_find(topic, name);
        if (found < 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "this log has no column \"%s\". \"show --signals\" lists them.", name);
        if (found > 0 || !sheet->timed)
            sheet->columns[sheet->count++] = topic->fields[found];
    }
    return sheet->count > 0 || FAIL(error, STATUS_BAD_INPUT, "there are no columns to export");
}

/* False if the log has no rows left. */
static bool fill_page(struct sheet *sheet, struct page *page, struct log_reader *reader, long every)
{
    struct log_message message;
    for (page->cells = 0; page->cells + sheet->count <= PAGE_CELLS && log_next(reader, &message);) {
        if (message.topic != sheet->topic || sheet->seen++ % every != 0)
            continue;
        for (const struct field *at = sheet->columns; at < sheet->columns + sheet->count; at++)
            page->values[page->cells++] = field_load(at->type, message.fields + at->offset);
        sheet->rows++;
    }
    return page->cells > 0;
}

/* A value that the plant did not give is an empty cell, which spreadsheets leave out of charts. */
static char *print_cell(const struct sheet *sheet, size_t column, double value, char *out)
{
    if (!isfinite(value))
        return out;
    if (sheet->timed && (column == 0 || sheet->columns[column].type == FIELD_FLOAT))
        return output_number(out, value, column == 0 ? 15 : 7);
    /* Inputs keep every digit, since they are worth nothing rounded. */
    return out + snprintf(out, OUTPUT_NUMBER_SIZE, "%.17g", value);
}

static bool print_page(void *context, int index)
{
    struct sheet *sheet = context;
    struct page *page = &sheet->pages[index];
    struct {
        const char *text;
        size_t length;
    } above[LOG_FIELDS_MAX] = {0}; /* a third of the signals repeat the one above */
    char *out = page->text;
    for (const double *row = page->values; row < page->values + page->cells; row += sheet->count)
        for (size_t i = 0; i < sheet->count; i++) {
            const bool repeats = sheet->timed && above[i].text && row[i] == (row - sheet->count)[i];
            char *end = repeats ? mempcpy(out, above[i].text, above[i].length)
                                : print_cell(sheet, i, row[i], out);
            above[i].text = out;
            above[i].length = (size_t)(end - out);
            *end = (char)(i + 1 < sheet->count ? sheet->separator : '\n');
            out = end + 1;
        }
    page->length = (size_t)(out - page->text);
    for (char *at = page->text; sheet->point != '.' && (at = memchr(at, '.', out - at));)
        *at = sheet->point;
    return true;
}

static void write_sheet(struct sheet *sheet, struct log_reader *reader, long every, FILE *out)
{
    for (size_t i = 0; i < sheet->count; i++)
        fprintf(out, "%s%c", i == 0 && sheet->timed ? "t" : sheet->columns[i].name,
                i + 1 < sheet->count ? sheet->separator : '\n');
    for (int filled = PAGES; filled == PAGES && !ferror(out);) {
        for (filled = 0; filled < PAGES && fill_page(sheet, &sheet->pages[filled], reader, every);)
            filled++;
        parallel_for(filled, parallel_cores(), print_page, sheet);
        for (int i = 0; i < filled; i++)
            fwrite(sheet->pages[i].text, 1, sheet->pages[i].length, out);
    }
}

bool export_csv(struct log_reader *reader, const struct export_request *request, const char *path,
                long *rows, struct error *error)
{
    const struct topic *topic = log_topic(reader, request->topic);
    if (!topic)
        return FAIL(error, STATUS_BAD_INPUT,
                    "this log has no topic \"%s\". An arm's has signals, tick, imu, command and "
                    "figures.",
                    request->topic);
    AUTO_FREE struct sheet *sheet = allocated(calloc(1, sizeof *sheet));
    sheet->topic = topic;
    sheet->separator = request->decimal_comma ? ';' : ',';
    sheet->point = request->decimal_comma ? ',' : '.';
    FILE *out = choose_columns(sheet, request->columns, error) ? output_open(path, error) : NULL;
    if (out)
        write_sheet(sheet, reader, request->every, out);
    *rows = sheet->rows;
    return out && output_close(out, path, error) && log_sound(reader, error);
}
