/* Remembers the key and the place that each member was last read from. */
#pragma once

#include "settings/keys.h"

struct key_origins {
    void *members; /* a search tree, by address and size */
    void *files;   /* a search tree of the names that places point to */
    struct error *error;
};

void origins_note(struct key_origins *origins, const void *member, size_t size, const char *name,
                  struct place place);

/* A copy of a file's name that lasts as long as the origins do. */
const char *origins_keep(struct key_origins *origins, const char *file);

void origins_free(struct key_origins *origins);
