/* Finds what a user named: a row of a table, or a file of settings. */
#pragma once

#include "settings/table/document.h"

/* The row of this dotted name, or NULL. `is_group` tells whether it begins the names of others. */
const struct key *lookup_key(const struct key *keys, const char *name, bool *is_group);

/* Says that `name` is unknown, and what is near it. Always false. */
bool lookup_refuse_key(const struct key *keys, const char *name, const struct node *node,
                       struct error *error);

/* The YAML that the row's stock has under this name, or NULL. */
const char *lookup_stock(const struct key *key, const char *name);

/* The nth of the names by which the row's record may be given. False past the last. */
bool lookup_name(const struct key *key, size_t index, char *name, size_t size);

/* The path of a shipped file in the row's folder, or of a file beside `from`. NULL on failure. */
char *lookup_file(const struct key *key, const char *name, const char *from, struct error *error);
