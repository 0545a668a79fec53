/* What is done with a table of keys: reading files into its struct, and writing them out. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "settings/scene.h"
#include "settings/sources.h"
#include "settings/table/document.h"

/* Remembers the value that each member was last read from, to check it and to blame it. */
struct key_origins {
    const struct key *keys;
    void *record; /* that they describe */
    struct error *error;
    void *members; /* a search tree, by address and size */
};

/* Lays files and assignments on the record, one after another. */
struct reader {
    struct key_origins origins;
    struct documents documents; /* all that were read, which the origins point into */
    const char *file;           /* being read, or NULL */
    int depth, files;           /* of files that name others */
    size_t rows;
};

/* Gives `record`, which must be all zero, its defaults. */
void reader_begin(struct reader *reader, const struct key *keys, void *record, struct error *error);
void reader_end(struct reader *reader);

/*
 * Reads the file `name`, which like a `base` in it may be a shipped one in the row's folder. Or
 * reads `text` if there is one, and then `name` is only for messages, and may be empty.
 */
bool reader_layer(struct reader *reader, const struct key *root, const char *name,
                  const char *text);

/* Each --with file, then each --set. */
bool reader_overrides(struct reader *reader, const struct key *root,
                      const struct settings_sources *sources);

/*
 * Once every layer is read: checks that required keys were given and that per-joint keys suit this
 * many joints (0 for any), and puts in the places that were given by name.
 */
bool origins_settle(struct key_origins *origins, size_t joints, const struct places *places);

/*
 * Flat YAML: one `dotted.key: value` a line. With `names` NULL, all that it takes to get the same
 * struct back from its defaults. Else those keys and the ones below them, to lay on top of other
 * settings. The caller frees it.
 */
char *writer_text(const struct key *keys, const void *record, size_t joints,
                  const char *const *names);

/* The whole of docs/reference.md. */
void reference_page(FILE *out);

/* For a terminal: each key whose name or help has this word. False if there is none. */
bool reference_search(FILE *out, const char *word);

/* For editors: a JSON Schema, draft 7, for files of these keys. */
json_t *schema_of(const struct key *keys, const char *title);
