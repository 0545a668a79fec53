/* One cell as a number, however a spreadsheet or a logger wrote it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "settings/csv/sheet.h"

/* A comma is a decimal mark unless it might be grouping thousands, or the file uses points. */
static bool settle_decimal_mark(struct sheet *sheet, char *text)
{
    char *mark = strpbrk(text, ".,");
    if (!mark)
        return true;
    bool may_group = *mark == ',' && strlen(mark) == 4 && text[*text == '-'] != '0';
    if (sheet->decimal_mark ? *mark != sheet->decimal_mark : may_group && sheet->separator != ';')
        return false;
    sheet->decimal_mark = *mark;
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

bool sheet_read_number(struct sheet *sheet, struct header_column *column, const char *cell,
                       bool gaps, double *value)
{
    char text[64], *end = text;
    size_t length = strnlen(cell, sizeof text - 1);
    memcpy(text, cell, length);
    text[length] = '\0';
    if (strncmp(text, "\u2212", 3) == 0) /* a typeset minus */
        memcpy(text, "  -", 3);
    if (!settle_decimal_mark(sheet, text))
        return REFUSE(sheet,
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
    return REFUSE(sheet, "%.*s is \"%.40s\", but must be a finite number.",
                  FIRST_NAME(column->names), cell);
}
