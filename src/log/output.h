/* A file that a command writes for the user, which never replaces a log, notes or settings. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Makes the folders that lead to the file, as far as it can. */
void output_make_folders(const char *path);

/* "-" is standard output. NULL on failure. */
FILE *output_open(const char *path, struct error *error);

/* False if any of it could not be written. */
bool output_close(FILE *out, const char *path, struct error *error);

/* Text that is safe in XML or HTML, between tags or in quotes. */
void output_markup(FILE *out, const char *text);

enum { OUTPUT_NUMBER_SIZE = 32 };

/* As "%.*g", but faster: an hour's log has seventy million numbers. Gives the end of the text. */
char *output_number(char *out, double value, int digits);
