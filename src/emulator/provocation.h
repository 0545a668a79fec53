/* Reading the lines with which tests and users provoke an emulator. */
#pragma once

#include <stdbool.h>

/* Whether the line is `verb` and then exactly `count` finite numbers, which it stores. */
bool provocation_is(const char *line, const char *verb, int count, double *numbers);
