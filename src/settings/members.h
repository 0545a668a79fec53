/* The members that a table of keys describes, reached through its rows. */
#pragma once

#include "settings/keys.h"

/* Integers of any width. One is signed if its row allows a negative value. */
long long member_integer(const void *member, size_t size, bool is_signed);
void member_set_integer(void *member, size_t size, long long value);

size_t key_count(const struct key *key, const void *record);
void *key_item(const struct key *key, const void *record, size_t index);

/* The size of all that the row describes, which begins at its offset. */
size_t key_extent(const struct key *key);

/* The row that a tagged item is written as. */
const struct key *key_variant(const struct key *key, const void *item);

/* The nth word that the row accepts, or NULL past the last. */
const char *key_choice(const struct key *key, size_t index);

bool key_has_members(const struct key *key);
bool key_is_per_joint(const struct key *key);

/* Whether a value for this first row of a record may be given in place of the record. */
bool key_stands_for_record(const struct key *key);

bool key_is_bounded(const struct key *key);

/* Calls `visit` on each row within one item of a record or tagged row, until it gives false. */
typedef bool key_visit(void *context, const struct key *key, void *record);
bool key_visit_members(const struct key *key, void *item, key_visit *visit, void *context);

/* Frees the lists that the row describes, at any depth, and leaves them empty. */
void key_release(const struct key *key, void *record);

/* Replaces those lists with copies, in a record that was itself just copied. */
void key_unshare(const struct key *key, void *record);
