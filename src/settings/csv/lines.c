/* A file as lines, and a line as cells. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "settings/csv/sheet.h"

bool sheet_read_line(struct sheet *sheet)
{
    size_t length = 0;
    int byte = 0;
    sheet->line = NULL;
    sheet->line_number++;
    while ((byte = getc_unlocked(sheet->file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == 0)
            return REFUSE(sheet, "This is not UTF-8 text. Save it as \"CSV UTF-8\".");
        if (length == LINE_BYTES_MAX)
            return REFUSE(sheet, "This line is longer than %d bytes.", LINE_BYTES_MAX);
        sheet->bytes[length++] = (char)byte;
    }
    if (byte == '\r' && (byte = getc_unlocked(sheet->file)) != '\n')
        byte = ungetc(byte, sheet->file);
    if (ferror_unlocked(sheet->file))
        return REFUSE(sheet, "Cannot read it: %s.", strerror(errno));
    if (byte == EOF && length == 0)
        return false;
    memcpy(sheet->bytes + length, "\n", sizeof "\n");
    sheet->line = sheet->bytes + (strncmp(sheet->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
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

void sheet_split(struct sheet *sheet, const char *line, struct cells *cells)
{
    AUTO_FREE char *copy = sheet->separator == ' ' ? squeezed(line) : NULL;
    line = copy ? copy : line;
    if (cells->ended)
        cells->used = cells->count = cells->filled = cells->ended = 0;
    csv_set_delim(&sheet->parser, (unsigned char)sheet->separator);
    csv_parse(&sheet->parser, line, strlen(line), add_cell, end_row, cells);
}

void sheet_split_alone(struct sheet *sheet, const char *line, struct cells *cells)
{
    cells->ended = true;
    sheet_split(sheet, line, cells);
    csv_fini(&sheet->parser, add_cell, NULL, cells);
    cells->ended = true;
}
