/* Makes the file for a new log, never in the place of another. */
#pragma once

#include <limits.h>
#include <time.h>

#include "base/error.h"

struct log_file {
    int descriptor;
    char path[PATH_MAX];
};

/* Makes any folders that are missing. */
bool log_file_create(struct log_file *file, const char *path, struct error *error);

/* Names it by the local time and `name`, as in 20270102-093012-345-sweep.ulg. */
bool log_file_create_in(struct log_file *file, const char *directory, struct timespec time,
                        const char *name, struct error *error);

/* Makes the file's name survive a power cut. */
void log_file_sync_name(const struct log_file *file);
