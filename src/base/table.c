#include "base/table.h"

#include <libsmartcols.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

struct table {
    struct libscols_table *cells;
    struct libscols_line *row; /* being filled, or NULL */
    size_t column;             /* of its next cell */
};

struct table *table_new(const char *const *headings)
{
    struct table *table = allocated(calloc(1, sizeof *table));
    table->cells = allocated(scols_new_table());
    scols_table_set_column_separator(table->cells, "  ");
    scols_table_set_termforce(table->cells, SCOLS_TERMFORCE_NEVER); /* never cut a cell short */
    scols_table_enable_noencoding(table->cells, true);
    scols_table_enable_noheadings(table->cells, true);
    for (; *headings; headings++)
        table_column(table, "%s", *headings);
    return table;
}

void table_column(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *heading = text_make_one_line(text_vformat(format, arguments));
    va_end(arguments);
    const bool right = *heading == '>';
    allocated(scols_table_new_column(table->cells, heading + right, 0, right ? SCOLS_FL_RIGHT : 0));
    if (heading[right])
        scols_table_enable_noheadings(table->cells, false);
}

void table_cell(struct table *table, const char *format, ...)
{
    if (!table->row)
        table->row = allocated(scols_table_new_line(table->cells, NULL));
    va_list arguments;
    va_start(arguments, format);
    scols_line_refer_data(table->row, table->column++,
                          text_make_one_line(text_vformat(format, arguments)));
    va_end(arguments);
    if (table->column == scols_table_get_ncols(table->cells))
        table_end_row(table);
}

void table_number(struct table *table, double value)
{
    table_cell(table, "%s", number_text(value).text);
}

void table_end_row(struct table *table)
{
    table->row = NULL;
    table->column = 0;
}

void table_print(struct table *table, FILE *out, int indent)
{
    if (!table)
        return;
    /* Cells are UTF-8 whatever the user's locale, and libsmartcols measures them by the locale. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), usual = uselocale(utf8);
    AUTO_FREE char *text = NULL;
    if (scols_table_get_nlines(table->cells) > 0)
        scols_print_table_to_string(table->cells, &text);
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        int length = (int)strlen(line);
        while (length > 0 && line[length - 1] == ' ')
            length--;
        fprintf(out, "%*s%.*s\n", indent, "", length, line);
    }
    scols_unref_table(table->cells);
    free(table);
}
