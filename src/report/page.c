#include "report/page.h"

#include <string.h>

#include "base/text.h"
#include "embedded.h"
#include "log/output.h"

#define ASSETS "src/report/page/"

static void put_assets(FILE *out, const char *ending)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (strncmp(file->path, ASSETS, strlen(ASSETS)) == 0 &&
            strcmp(strrchr(file->path, '.'), ending) == 0)
            fputs(file->text, out);
}

void page_begin(FILE *out, const char *title)
{
    fputs("<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n<title>spillrig: ",
          out);
    output_markup(out, title);
    fputs("</title>\n<style>\n", out);
    put_assets(out, ".css");
    fputs("</style>\n</head>\n<body>\n<noscript>This page draws its charts with JavaScript."
          "</noscript>\n",
          out);
}

/* With no "<" in it, no text from a user can end the script that holds it. */
static int put_json(const char *text, size_t size, void *out)
{
    for (const char *mark; (mark = memchr(text, '<', size)); text = mark + 1) {
        fwrite_unlocked(text, 1, (size_t)(mark - text), out);
        fputs("\\u003c", out);
        size -= (size_t)(mark + 1 - text);
    }
    fwrite_unlocked(text, 1, size, out);
    return 0;
}

void page_data(FILE *out, const json_t *data)
{
    fputs("<script type=\"application/json\">", out);
    json_dump_callback(data, put_json, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
    fputs("</script>\n", out);
}

void page_end(FILE *out, const char *name)
{
    fputs("<script>\n'use strict';\nconst pages = {}, kinds = {};\n", out);
    put_assets(out, ".js");
    fprintf(out, "pages.%s(...pageData());\n</script>\n</body>\n</html>\n", name);
}

json_t *page_numbers(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_finite(values[i]));
    return array;
}

json_t *page_of_charts(const char *title, const char *subtitle)
{
    return json_pack("{s:s, s:s*}", "title", title, "subtitle", subtitle);
}

json_t *page_add_chart(json_t *page, const char *title, const char *x_label, const char *y_label,
                       bool log_x)
{
    json_t *chart = json_pack("{s:o, s:{s:s, s:o*}, s:{s:o}}", "title", json_printable(title), "x",
                              "label", x_label, "log", log_x ? json_true() : NULL, "y", "label",
                              json_printable(y_label));
    json_append_to(page, "charts", chart);
    return chart;
}

void page_add_line(json_t *chart, const char *name, bool dashed, const double *x, const double *y,
                   size_t count)
{
    json_append_to(chart, "lines",
                   json_pack("{s:s, s:b, s:o, s:o}", "name", name, "dash", dashed, "x",
                             page_numbers(x, count), "y", page_numbers(y, count)));
}

bool page_write_charts(const char *path, const char *rig, const char *plant, json_t *page,
                       struct error *error)
{
    FILE *out = output_open(path, error);
    if (out) {
        json_object_update_new(page,
                               json_pack("{s:o, s:s}", "rig", json_printable(rig), "plant", plant));
        page_begin(out, json_text(page, "title"));
        page_data(out, page);
        page_end(out, "charts");
    }
    json_decref(page);
    return out && output_close(out, path, error);
}
