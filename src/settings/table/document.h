/* YAML as a tree that knows each value's place, with dotted keys unfolded into nested mappings. */
#pragma once

#include "settings/keys.h"

enum {
    DOCUMENT_BYTES_MAX = 16 << 20,
    DOCUMENT_DEPTH_MAX = 32,
    DOCUMENT_ITEMS_MAX = 50000,    /* of one list or mapping; no key takes more */
    DOCUMENT_VALUES_MAX = 1000000, /* with every alias written out */
    DOCUMENT_ALIASES_MAX = 1000,
};

enum node_kind { NODE_UNSET, NODE_SCALAR, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    bool written; /* given a value of its own, rather than implied by a dotted key */
    uint8_t depth;
    const char *name; /* within a mapping, in lower case; else NULL */
    const char *text; /* of a scalar */
    struct place place, name_place;
    struct node *parent, *first, *last, *next;
    size_t count;
    size_t number; /* in a list, or as its name gives it, from 1; else 0 */
};

/* Holds any number of trees, freed together. Those that fail are NULL, and say why here. */
struct documents {
    struct error *error; /* begin from this alone */
    size_t weight;       /* about their size with every alias written out, bytes */
    char **blocks;
    size_t block_count, room; /* that is left at the start of the last block, bytes */
};

void documents_free(struct documents *documents);

struct node *document_read(struct documents *documents, const char *path);

/* `file` is for messages. */
struct node *document_parse(struct documents *documents, const char *text, const char *file);

/* A value given alone: YAML if it starts with a bracket or a quote, else taken as it is. */
struct node *document_value(struct documents *documents, const char *text, const char *file);

/* The mapping that --set KEY=VALUE stands for. */
struct node *document_assignment(struct documents *documents, const char *text);

/* Turns a scalar such as "1, 2, 3" into a list. */
bool document_split(struct documents *documents, struct node *node);

/* NULL if it is no mapping, or has no such member. */
const struct node *node_member(const struct node *map, const char *name);

/* Whether it is a key with nothing after it. */
static inline bool node_is_empty(const struct node *node)
{
    return node->kind == NODE_SCALAR && !*node->text;
}

struct key_name {
    char text[256];
};

/* With a dot between the words, and cut short if it is longer than any key's. */
struct key_name key_name(const char *outer, const char *word);

/* The dotted name that leads to it. */
struct key_name node_path(const struct node *node);

/* Puts "FILE:LINE:COLUMN: " before a message, or as much of that as is known. Always false. */
bool place_error(struct place place, struct error *error);

/* Puts its place and its dotted name before a message. Always false. */
bool node_blame(const struct node *node, struct error *error);

#define NODE_FAIL(node, error, ...)                                                                \
    (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), node_blame(node, error), false)

/* Makes a name as keys are compared: in lower case, with underscores for dashes. */
void name_fold(char *name);
