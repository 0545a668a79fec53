/* One self-contained HTML page: data as JSON, drawn by the scripts in src/report/page/. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

/* A page of line charts. `subtitle` may be NULL. */
json_t *page_of_charts(const char *title, const char *subtitle);

/* Gives the new chart, which stays the page's. */
json_t *page_add_chart(json_t *page, const char *title, const char *x_label, const char *y_label,
                       bool log_x);
void page_add_line(json_t *chart, const char *name, bool dashed, const double *x, const double *y,
                   size_t count);

/* Releases the page. `plant` is as from plant_label(). */
bool page_write_charts(const char *path, const char *rig, const char *plant, json_t *page,
                       struct error *error);

/* An array, with null for a gap. */
json_t *page_numbers(const double *values, size_t count);

/* The parts of any page. The script's `pages[name]` draws it from the blocks of data. */
void page_begin(FILE *out, const char *title);
void page_data(FILE *out, const json_t *data);
void page_end(FILE *out, const char *name);
