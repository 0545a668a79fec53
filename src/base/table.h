/* A table for the terminal, aligned by libsmartcols. Any text is safe in a cell. */
#pragma once

#include <stdio.h>

struct table;

/* A heading that begins with '>' aligns its column to the right. Empty headings make no line. */
#define TABLE(...) table_new((const char *const[]){__VA_ARGS__, NULL})
struct table *table_new(const char *const *headings);

/* One more column, before the first cell. */
__attribute__((format(printf, 2, 3))) void table_column(struct table *table, const char *format,
                                                        ...);

/* The next cell. A row ends by itself after its last column. */
__attribute__((format(printf, 2, 3))) void table_cell(struct table *table, const char *format, ...);

/* A cell of four figures or so; "-" for NaN. */
void table_number(struct table *table, double value);

/* Leaves the rest of the row empty. */
void table_end_row(struct table *table);

/* Prints it, with `indent` spaces before each line, and frees it. It may be NULL, or empty. */
void table_print(struct table *table, FILE *out, int indent);
