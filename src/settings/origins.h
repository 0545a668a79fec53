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

/* What files have said of a per-joint key or a place, to be settled once all are read. */
struct tally {
    size_t listed;    /* items in its last list; 0 for one that suits any robot */
    size_t highest;   /* number by which an item was reached since */
    const char *name; /* that stands for a place, or NULL */
};

struct tally *origins_tally(struct key_origins *origins, const void *member);

/* A copy of a file's name that lasts as long as the origins do. */
const char *origins_keep(struct key_origins *origins, const char *file);

void origins_free(struct key_origins *origins);
