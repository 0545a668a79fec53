#include "log/export.h"

#include <stdlib.h>

#include "log/output.h"
#include "log/ulog.h"

enum { FLUSH_BYTES = 256 << 10 };

struct cell {
    double value;
    size_t length;
    char text[OUTPUT_NUMBER_SIZE];
};

struct sheet {
    const struct topic *topic;
    struct field columns[LOG_FIELDS_MAX];
    struct cell above[LOG_FIELDS_MAX];
    size_t count;
    bool timed; /* the first column is the signals' time */
    char separator, point;
    char text[FLUSH_BYTES + LOG_FIELDS_MAX * OUTPUT_NUMBER_SIZE];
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

/* A value that the plant did not give is an empty cell, which spreadsheets leave out of charts. */
static size_t put_cell(const struct sheet *sheet, size_t column, double value, char *out)
{
    if (!isfinite(value))
        return 0;
    /* Inputs keep every digit, since they are worth nothing rounded. */
    const char *end = sheet->timed && (column == 0 || sheet->columns[column].type == FIELD_FLOAT)
                          ? output_number(out, value, column == 0 ? 15 : 7)
                          : out + snprintf(out, OUTPUT_NUMBER_SIZE, "%.17g", value);
    char *point = sheet->point == '.' ? NULL : memchr(out, '.', (size_t)(end - out));
    if (point)
        *point = sheet->point;
    return (size_t)(end - out);
}

/* Printing numbers is most of the work, and a third of the cells repeat the one above. */
static char *put_row(struct sheet *sheet, char *out, const unsigned char *fields)
{
    for (size_t i = 0; i < sheet->count; i++) {
        const struct field *column = &sheet->columns[i];
        const double value = field_load(column->type, fields + column->offset);
        struct cell *above = &sheet->above[i];
        if (!above->length || value != above->value || signbit(value) != signbit(above->value)) {
            above->value = value;
            above->length = put_cell(sheet, i, value, above->text);
        }
        memcpy(out, above->text, sizeof above->text);
        out += above->length;
        *out++ = sheet->separator;
    }
    out[-1] = '\n';
    return out;
}

static long write_sheet(struct sheet *sheet, struct log_reader *reader, long every, FILE *out)
{
    for (size_t i = 0; i < sheet->count; i++)
        fprintf(out, "%s%c", i == 0 && sheet->timed ? "t" : sheet->columns[i].name,
                i + 1 < sheet->count ? sheet->separator : '\n');
    long rows = 0, seen = 0;
    char *end = sheet->text;
    for (struct log_message message; !ferror_unlocked(out) && log_next(reader, &message);) {
        if (message.topic != sheet->topic || seen++ % every != 0)
            continue;
        end = put_row(sheet, end, message.fields);
        rows++;
        if (end - sheet->text >= FLUSH_BYTES) {
            fwrite(sheet->text, 1, (size_t)(end - sheet->text), out);
            end = sheet->text;
        }
    }
    fwrite(sheet->text, 1, (size_t)(end - sheet->text), out);
    return rows;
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
    struct sheet *sheet = allocated(calloc(1, sizeof *sheet));
    sheet->topic = topic;
    sheet->separator = request->decimal_comma ? ';' : ',';
    sheet->point = request->decimal_comma ? ',' : '.';
    FILE *out = choose_columns(sheet, request->columns, error) ? output_open(path, error) : NULL;
    if (out)
        *rows = write_sheet(sheet, reader, request->every, out);
    free(sheet);
    return out && output_close(out, path, error) && log_sound(reader, error);
}
