#include "cli/charts_beside.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "report/page.h"

char *charts_beside(const char *path, json_t *page, struct error *error)
{
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    char *beside = file_format("%.*s.charts.html", (int)stem, path);
    if (page_write_charts(beside, page, error))
        return beside;
    free(beside);
    return NULL;
}
