/* One self-contained HTML page: data as JSON, drawn by the scripts in src/report/page/. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

/*
 * A page of charts beside the file that they explain: gains.charts.html for gains.yaml. Gives its
 * path; free it. `plant` is as from plant_label(). `page` is released, and is
 *
 *     {"title", "subtitle"?, "charts": [
 *         {"title", "x": {"label", "log"?}, "y": {"label", "log"?},
 *          "levels"?: [{"value", "label"}],
 *          "lines": [{"name", "x": [..], "y": [..], "dash"?: true, "dots"?: true}]}]}
 */
char *page_write_beside(const char *path, const char *rig, const char *plant, json_t *page,
                        struct error *error);

/* The same at a path of the caller's. */
bool page_write_charts(const char *path, const char *rig, const char *plant, json_t *page,
                       struct error *error);

/* Every `stride`th double as such an array, with null for a gap. */
json_t *page_numbers(const double *values, size_t count, size_t stride);

/* The parts of any page. The script's `pages[name]` draws it from the blocks of data. */
void page_begin(FILE *out, const char *title);
void page_data(FILE *out, const json_t *data);
void page_end(FILE *out, const char *name);
