/* Lays files and assignments, one after another, on a struct that a table of keys describes. */
#pragma once

#include <locale.h>

#include "settings/sources.h"
#include "settings/table/origins.h"

struct reader {
    struct key_origins origins;
    struct node *documents; /* all that were read, which the origins point into */
    const char *file;       /* being read, or NULL */
    int depth, files;       /* of files that name others */
    size_t bytes, rows;
    locale_t host_locale;
};

/* Gives `record`, which must be all zero, its defaults. Until the end, numbers have a point. */
void reader_begin(struct reader *reader, const struct key *root, void *record, struct error *error);
void reader_end(struct reader *reader);

/* A file's path, or the name of a shipped one in `folder`, which `base` also looks in. */
bool reader_file(struct reader *reader, const char *folder, const char *name);

/* `label` stands for a file's name in messages, and may be empty. */
bool reader_text(struct reader *reader, const char *folder, const char *text, const char *label);

/* Each --with file, then each --set. */
bool reader_overrides(struct reader *reader, const struct settings_sources *sources);
