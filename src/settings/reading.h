/* What the parts of the reader share. `item` is one value of a row; `record` holds the row. */
#pragma once

#include "settings/document.h"
#include "settings/reader.h"

enum { FILE_DEPTH_MAX = 8, FILES_MAX = 1000, LOADED_ROWS_MAX = 150000 };

/* False, with a message that reads on from the name of the key being read. */
#define REFUSE(reader, node, ...)                                                                  \
    (error_set((reader)->origins.error, STATUS_BAD_INPUT, __VA_ARGS__),                            \
     reader_blame(reader, node), false)

/* Puts the node's place and the key's name before the message. */
void reader_blame(struct reader *reader, const struct node *node);

/* Each adds a word to the key's name, and gives the length that reader_leave() cuts it back to. */
size_t reader_enter(struct reader *reader, const char *word);
size_t reader_enter_item(struct reader *reader, size_t index);
bool reader_leave(struct reader *reader, size_t length, bool result);

/* Remembers that this member has the present name, and came from this place. */
void reader_note(struct reader *reader, const void *member, size_t size, struct place place);

/* Give what is all zero its defaults. `context` is the reader. */
bool preset_key(void *context, const struct key *key, void *record);
bool preset_item(struct reader *reader, const struct key *key, void *item);

/* Returns a struct to its defaults, unless it only names members of the struct around it. */
bool reset_item(struct reader *reader, const struct key *key, void *item);

bool read_key(struct reader *reader, const struct key *key, void *record, const struct node *node);
bool read_item(struct reader *reader, const struct key *key, void *item, const struct node *node);
bool read_many(struct reader *reader, const struct key *key, void *record, const struct node *node);

/* One entry of a named array. */
bool read_named(struct reader *reader, const struct key *key, void *record,
                const struct node *node);

/* A record from the shipped file, stock or path that the node names. */
bool read_by_name(struct reader *reader, const struct key *key, void *item,
                  const struct node *node);
