/* A file that a command writes for the user, which never replaces a log, notes or settings. */
#pragma once

#include <stdio.h>
#include <time.h>

#include "base/error.h"

/* Makes the folders that lead to the file, as far as it can. */
void output_make_folders(const char *path);

/*
 * Makes the file of a new log, never in the place of another, and gives its descriptor or -1. With
 * no `path` it is named in `directory` by the time, as in 20270102-093012-345-sweep.ulg. Free
 * `*made`.
 */
int output_create_log(const char *path, const char *directory, struct timespec time,
                      const char *name, char **made, struct error *error);

/* "-" is standard output. NULL on failure. */
FILE *output_open(const char *path, struct error *error);

/* False if any of it could not be written. */
bool output_close(FILE *out, const char *path, struct error *error);

/* Text that is safe in XML or HTML, between tags or in quotes. */
void output_markup(FILE *out, const char *text);

/* A CSV row of a time and some numbers, to so many digits. One that is not finite is left empty. */
void output_row(FILE *out, double time, const double *values, size_t count, int digits);

enum { OUTPUT_NUMBER_SIZE = 32 };

/* As "%.*g", but faster: an hour's log has seventy million numbers. Gives the end of the text. */
char *output_number(char *out, double value, int digits);
