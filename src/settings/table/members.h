/* The members that a table of keys describes, reached through its rows. */
#pragma once

#include "settings/keys.h"

enum { KEY_NAME_SIZE = 256 };

/* Integers of any width. One is signed if its row allows a negative value. */
long long member_integer(const void *member, size_t size, bool is_signed);
void member_set_integer(void *member, size_t size, long long value);

size_t key_count(const struct key *key, const void *record);
void *key_item(const struct key *key, const void *record, size_t index);

/* Where all that the row describes begins, and its size. For a list, that is its pointer. */
void *key_start(const struct key *key, const void *record);
size_t key_extent(const struct key *key);

/* The rows within an item: a record's, or the one that a tagged item is written as. Then NULL. */
const struct key *key_first(const struct key *key, const void *item);
const struct key *key_next(const struct key *key, const struct key *row);

struct key_name {
    char text[KEY_NAME_SIZE];
};

/* With a dot between the words, and cut short if it is longer than any key's. */
struct key_name key_name(const char *outer, const char *word);
struct key_name key_item_name(const struct key *key, const void *record, size_t index,
                              const char *outer);

/* The nth word that the row accepts, or NULL past the last. */
const char *key_choice(const struct key *key, size_t index);

static inline bool key_has_members(const struct key *key)
{
    return key->type == KEY_RECORD || key->type == KEY_TAGGED;
}

static inline bool key_has_names(const struct key *key)
{
    return key->folder || key->stock;
}

static inline bool key_is_per_joint(const struct key *key)
{
    return key->at.shape == SHAPE_JOINTS || key->at.shape == SHAPE_EACH;
}

static inline bool key_is_bounded(const struct key *key)
{
    return key->least != 0 || key->most != 0;
}

/* Whether a value for this first row of a record may be given in place of the record. */
bool key_stands_for_record(const struct key *key);

/* Frees the lists that the row describes, at any depth, and leaves them empty. */
void key_release(const struct key *key, void *record);

/* Replaces those lists with copies, in a record that was itself just copied. */
void key_unshare(const struct key *key, void *record);
