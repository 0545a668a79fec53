/* The charts that explain a file of settings, saved next to it. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* For gains.yaml it writes gains.charts.html. Releases `page`. Gives the path; free it. */
char *charts_beside(const char *path, json_t *page, struct error *error);
