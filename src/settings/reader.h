/* Lays files and assignments, one after another, on a struct that a table of keys describes. */
#pragma once

#include "settings/origins.h"
#include "settings/scene.h"
#include "settings/sources.h"

enum { KEY_NAME_SIZE = 512 };

/* Begin from {.origins.error = ...}, and end with origins_free(). */
struct reader {
    struct key_origins origins;
    char name[KEY_NAME_SIZE]; /* of the key being read */
    const char *file;         /* being read, or NULL */
    int depth, files;         /* of files that name others */
    size_t bytes, rows;
    size_t joints;               /* for reader_complete() to check per-joint keys against, or 0 */
    const struct places *places; /* and to find names in, or NULL */
};

/* In all of these, `root` is a row of type KEY_RECORD with no AT(), which describes `record`. */
bool reader_presets(struct reader *reader, const struct key *root, void *record);

/* A file's path, or the name of a shipped one in the root's folder. */
bool reader_file(struct reader *reader, const struct key *root, void *record, const char *name);

bool reader_text(struct reader *reader, const struct key *root, void *record, const char *text);

/* Each --with file, then each --set. */
bool reader_overrides(struct reader *reader, const struct key *root, void *record,
                      const struct settings_sources *sources);

/* Whether every required key was given. */
bool reader_complete(struct reader *reader, const struct key *root, void *record);
