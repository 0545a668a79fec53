/* YAML as a tree that knows each value's place, with dotted keys unfolded into nested mappings. */
#pragma once

#include "settings/table/members.h"

enum {
    DOCUMENT_BYTES_MAX = 16 << 20,
    DOCUMENT_DEPTH_MAX = 32,
    DOCUMENT_VALUES_MAX = 1000000, /* with every alias written out */
    DOCUMENT_ALIASES_MAX = 1000,
};

enum node_kind { NODE_UNSET, NODE_SCALAR, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    char *name; /* within a mapping, in lower case; else NULL */
    char *text; /* of a scalar */
    struct place place, name_place;
    struct node *parent, *first, *last, *next;
    size_t count;
    size_t number; /* in a list, or as its name gives it, from 1; else 0 */
    void *index;   /* of a mapping's names */
    bool written;  /* given a value of its own, rather than implied by a dotted key */
    /* Of the root: */
    char *file;
    size_t weight; /* about its size with every alias written out, bytes */
};

/* `file` is for messages. NULL on failure. */
struct node *document_parse(const char *text, size_t size, const char *file, struct error *error);

/* A value given alone: YAML if it starts with a bracket or a quote, else taken as it is. */
struct node *document_value(const char *text, const char *file, struct error *error);

/* The mapping that --set KEY=VALUE stands for. */
struct node *document_assignment(const char *text, struct error *error);

/* Turns a scalar such as "1, 2, 3" into a list. */
void document_split(struct node *node);

void document_free(struct node *node);

/* NULL if the mapping has no such member. */
const struct node *node_member(const struct node *map, const char *name);

/* Whether it is a key with nothing after it. */
bool node_is_empty(const struct node *node);

/* Puts "FILE:LINE:COLUMN: " before a message, or as much of that as is known. Always false. */
bool place_error(struct place place, struct error *error);

/* The dotted name that leads to it. */
struct key_name node_path(const struct node *node);

/* Puts its place and that name before a message. Always false. */
bool node_blame(const struct node *node, struct error *error);

#define NODE_FAIL(node, error, ...)                                                                \
    (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), node_blame(node, error), false)

/* Makes a name as keys are compared: in lower case, with underscores for dashes. */
void name_fold(char *name);
