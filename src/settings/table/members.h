/* The members that a table of keys describes, reached through its rows. */
#pragma once

#include "base/field.h"
#include "settings/table/table.h"

/* How an integer of this many bytes is stored. */
enum field_type integer_type(size_t size);

size_t key_count(const struct key *key, const void *record);
void key_set_count(const struct key *key, void *record, size_t count);
void *key_item(const struct key *key, const void *record, size_t index);
struct key_name key_item_name(const struct key *key, const void *record, size_t index,
                              const char *outer);

/* Where all that the row describes begins, and its size. For a list, that is its pointer. */
void *key_start(const struct key *key, const void *record);
size_t key_extent(const struct key *key);

/* The rows within an item: a record's, or the one that a tagged item is written as. Then NULL. */
const struct key *key_first(const struct key *key, const void *item);
const struct key *key_next(const struct key *key, const struct key *row);

/* The nth word that the row accepts, or NULL past the last. */
const char *key_choice(const struct key *key, size_t index);

bool key_is_per_joint(const struct key *key);
bool key_is_bounded(const struct key *key);

/* Whether a value for this first row of a record may be given in place of the record. */
bool key_stands_for_record(const struct key *key);

/* Frees the lists that the row describes, at any depth, and leaves them empty. */
void key_release(const struct key *key, void *record);

/* Replaces those lists with copies, in a record that was itself just copied. */
void key_unshare(const struct key *key, void *record);

/* The row of this dotted name, or NULL. `is_group` tells whether it begins the names of others. */
const struct key *lookup_key(const struct key *keys, const char *name, bool *is_group);

/* Says that `name` is unknown, and what is near it. Always false. */
bool lookup_refuse_key(const struct key *keys, const char *name, const struct node *node,
                       struct error *error);

/* The nth of the names by which the row's record may be given, and its YAML. NULL past the last. */
const struct embedded_file *lookup_name(const struct key *key, size_t index, char *name,
                                        size_t size);

/* The path of a file beside `from`, for a name that is none of those. NULL if there is none. */
char *lookup_file(const struct key *key, const char *name, const char *from, struct error *error);

/* One number, word or text. A path starts from `file`. A message reads on from the key's name. */
bool value_read(const struct key *key, void *item, const char *text, const char *file,
                struct error *error);

/* As YAML that value_read() turns back into the same value. */
void value_write(FILE *out, const struct key *key, const void *item);

/* `node` must outlive the origins. NULL, or a node from no file, is a default. */
void origins_note(struct key_origins *origins, const void *member, size_t size,
                  const struct node *node);

/* What was last given for all that the row describes, or NULL. */
const struct node *origins_of(const struct key_origins *origins, const struct key *key,
                              const void *record);
