/* What stands above the rows of numbers: titles, the header, and units. */
#include <string.h>

#include "settings/csv/sheet.h"

enum {
    TITLE_LINES_MAX = 100,
    NAMES_MAX = 5000, /* that are looked at in search of the header */
};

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
static bool name_columns(struct sheet *sheet, const char *names)
{
    const char *lacking = NULL;
    sheet_split_alone(sheet, names, &sheet->header.names);
    header_match(&sheet->header, &lacking);
    while (sheet_read_line(sheet) && !begins_with_number(sheet->line) &&
           sheet->line_number <= TITLE_LINES_MAX) {
        sheet->separator = separator_of(sheet->line);
        sheet_split_alone(sheet, sheet->line + strspn(sheet->line, "#% "), &sheet->cells);
        if (sheet->cells.count >= sheet->header.names.count &&
            !header_take_units(&sheet->header, &sheet->cells))
            header_take_named_units(&sheet->header, &sheet->cells);
    }
    sheet->separator = separator_of(sheet->line ? sheet->line : "");
    return !sheet->error->status &&
           (!lacking || REFUSE(sheet, "--columns names no %.*s.", FIRST_NAME(lacking)));
}

/* Goes on to the first line below the header that is neither empty nor a row of units. */
static bool read_units(struct sheet *sheet)
{
    while (sheet_read_line(sheet) && sheet->line_number < 2 * (size_t)TITLE_LINES_MAX) {
        sheet_split_alone(sheet,
                          sheet->line + (sheet->separator == ' ' ? strspn(sheet->line, "#% ") : 0),
                          &sheet->cells);
        if (sheet->line[strspn(sheet->line, ",;\t| \n")] &&
            !header_take_units(&sheet->header, &sheet->cells))
            break;
    }
    return !sheet->error->status;
}

static bool refuse_header(struct sheet *sheet, const char *lacking, bool any)
{
    const bool has_options = sheet->header.found;
    if (any)
        return REFUSE(sheet, "No column is named %.*s. Rename it%s.", FIRST_NAME(lacking),
                      has_options ? ", or say which it is with --columns NAME=COLUMN" : "");
    return REFUSE(sheet,
                  "No column is named %.*s: there seems to be no header. Add a first line that "
                  "names the columns%s.",
                  FIRST_NAME(lacking),
                  has_options ? ", or name them in their order, as in --columns t,x,y,z,qx,qy,qz,qw"
                              : "");
}

bool sheet_find_header(struct sheet *sheet)
{
    const char *lacking = sheet->header.request->columns[0].name,
               *names = sheet->header.options.columns;
    if (names && !strchr(names, '='))
        return name_columns(sheet, names);
    size_t best_line = 1;
    int most_named = 0, looked_at = 0;
    while (sheet->line_number < TITLE_LINES_MAX && looked_at < NAMES_MAX &&
           sheet_read_line(sheet)) {
        const char *line = sheet->line + strspn(sheet->line, "#% ");
        for (const char *separator = ",;\t| "; *separator; separator++) {
            const char *missing = NULL;
            if (*separator != ',' && !strchr(line, *separator))
                continue;
            sheet->separator = *separator;
            sheet_split_alone(sheet, line, &sheet->header.names);
            const int named = header_match(&sheet->header, &missing);
            looked_at += sheet->header.names.count;
            if (named && !missing)
                return read_units(sheet);
            if (named > most_named) {
                most_named = named;
                best_line = sheet->line_number;
                lacking = missing;
            }
        }
    }
    if (sheet->error->status)
        return false;
    sheet->line_number = best_line;
    return refuse_header(sheet, lacking, most_named > 0);
}
