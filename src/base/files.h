/* Opening the files that settings name, and saving settings without harming any. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* A path that begins with this names a file carried inside the program. */
#define SHIPPED "built-in:"

/* NULL on failure. */
FILE *file_open(const char *path, struct error *error);

/*
 * While this is on, file_open() gives each file as it was when first opened, whatever becomes of
 * it. Switch it only while no other thread opens files.
 */
void files_read_once(bool on);

/* The whole file with a NUL after it, unless it is longer than `most` bytes. Free it. */
char *file_read(const char *path, size_t most, size_t *size, struct error *error);

/* `path` as seen from the folder of the file `from`, or from here if that is NULL. Free it. */
char *file_beside(const char *from, const char *path);

/* A path that means the same from any folder. Free it. */
char *file_absolute(const char *path);

/* The file's name with no folder or ending, as printable text. */
void file_stem(const char *path, char *stem, size_t size);

/* A name made as by printf. Free it. */
__attribute__((format(printf, 1, 2))) char *file_format(const char *format, ...);

/*
 * Writes a new file, with `comment` (or NULL) above the text. If gains.yaml
 * exists it writes gains-2.yaml, and so on. Gives the path used, to tell the user and then free.
 */
char *file_save(const char *path, const char *comment, const char *text, struct error *error);
