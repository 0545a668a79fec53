/* Remembers the value that each member was last read from, to check it and to blame it. */
#pragma once

#include "settings/scene.h"
#include "settings/table/document.h"

struct key_origins {
    const struct key *root; /* a row of type KEY_RECORD with no AT(), which describes `record` */
    void *record;
    struct error *error;
    void *members; /* a search tree, by address and size */
};

/* `node` must outlive the origins. NULL, or a node from no file, is a default. */
void origins_note(struct key_origins *origins, const void *member, size_t size,
                  const struct node *node);

/* NULL if it was not given. */
const struct node *origins_node(const struct key_origins *origins, const void *member, size_t size);

/*
 * Once every layer is read: checks that required keys were given and that per-joint keys suit this
 * many joints (0 for any), and puts in the places that were given by name.
 */
bool origins_settle(struct key_origins *origins, size_t joints, const struct places *places);

void origins_free(struct key_origins *origins);
