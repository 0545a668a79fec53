/* Reads one key, and the records that hold keys. */
#include <string.h>

#include "settings/lookup.h"
#include "settings/members.h"
#include "settings/reading.h"
#include "settings/value.h"

static bool has_names(const struct key *key)
{
    return key->folder || key->stock;
}

/* One pass over a record's members. */
struct pass {
    const struct key *key;
    void *item;
    size_t from;            /* where their names begin in the reader's */
    bool early;             /* whether it takes those that have a `then`, or the others */
    const struct key *open; /* the named array that takes any name which is not a key */
};

/* A path's `then` loads a file into the lists beside it, which must still fit in one text. */
static bool count_loaded(struct reader *reader, struct pass pass, const struct node *node)
{
    for (const struct key *key = pass.key->keys; key->name; key++)
        reader->rows += key->at.shape == SHAPE_LIST ? key_count(key, pass.item) : 0;
    return (++reader->files <= FILES_MAX && reader->rows <= LOADED_ROWS_MAX) ||
           REFUSE(reader, node, "passes the limit of %d files or %d rows in all.", FILES_MAX,
                  LOADED_ROWS_MAX);
}

static bool read_members(struct reader *reader, struct pass pass, const struct node *map)
{
    bool read = true;
    for (const struct node *node = map->first; read && node; node = node->next) {
        size_t length = reader_enter(reader, node->name);
        const char *name = reader->name + strnlen(reader->name, pass.from);
        bool is_group = false;
        const struct key *member = lookup_key(pass.key->keys, name, &is_group);
        if (member && !(member->named && node->kind == NODE_MAP)) {
            read =
                pass.early != (member->then != NULL) ||
                (read_key(reader, member, pass.item, node) &&
                 (member->type != KEY_PATH || !member->then || count_loaded(reader, pass, node)));
        } else if (member || is_group) {
            struct pass inner = pass;
            inner.open = member;
            read = node->kind == NODE_MAP || node_is_empty(node)
                       ? read_members(reader, inner, node)
                       : REFUSE(reader, node, "takes keys of its own, as {key: value}.");
        } else if (pass.open) {
            reader_leave(reader, length, true);
            read = pass.early || read_named(reader, pass.open, pass.item, node);
        } else if (!has_names(pass.key) || strcmp(name, "base") != 0) {
            lookup_refuse_key(pass.key->keys, name, reader->name, reader->origins.error);
            read = place_error(node->name_place, reader->origins.error);
        }
        reader_leave(reader, length, read);
    }
    return read;
}

static bool read_record(struct reader *reader, const struct key *key, void *item,
                        const struct node *node)
{
    if (node_is_empty(node))
        return true;
    if (node->kind == NODE_SCALAR && has_names(key))
        return read_by_name(reader, key, item, node);
    if (node->kind != NODE_MAP) {
        const struct key *first = &key->keys[key->named];
        if (!key_stands_for_record(first))
            return REFUSE(reader, node, "takes keys of its own, such as {%s: ...}.", first->name);
        size_t length = reader_enter(reader, first->name);
        return reader_leave(reader, length, read_key(reader, first, item, node));
    }
    const struct node *base = has_names(key) ? node_member(node, "base") : NULL;
    size_t from = strlen(reader->name) + (*reader->name != '\0');
    return (!base || read_by_name(reader, key, item, base)) &&
           read_members(reader, (struct pass){key, item, from, true, NULL}, node) &&
           read_members(reader, (struct pass){key, item, from, false, NULL}, node);
}

static bool read_tagged(struct reader *reader, const struct key *key, void *item,
                        const struct node *node)
{
    if (node->kind != NODE_MAP || node->count != 1)
        return REFUSE(reader, node,
                      "must be one key, such as \"%s:\", with its settings in "
                      "braces or indented further below it.",
                      key->keys->name);
    bool is_group = false;
    const struct key *variant = lookup_key(key->keys, node->first->name, &is_group);
    const struct key *present =
        key_place(&reader->origins, item, key->at.size).file ? key_variant(key, item) : NULL;
    if (!variant && present && present->type == KEY_RECORD) /* as in steps.1.duration */
        return read_key(reader, present, item, node);
    node = node->first;
    if (variant && variant != present) {
        if (!reset_item(reader, key, item))
            return false;
        *(unsigned *)item = (unsigned)(variant - key->keys);
        if (!preset_key(reader, variant, item))
            return false;
    }
    size_t length = reader_enter(reader, node->name);
    if (variant)
        return reader_leave(reader, length, read_key(reader, variant, item, node));
    lookup_refuse_key(key->keys, node->name, reader->name, reader->origins.error);
    return place_error(node->name_place, reader->origins.error);
}

bool read_item(struct reader *reader, const struct key *key, void *item, const struct node *node)
{
    if (key->type == KEY_RECORD)
        return read_record(reader, key, item, node);
    if (key->type == KEY_TAGGED)
        return read_tagged(reader, key, item, node);
    if (node->kind != NODE_SCALAR)
        return REFUSE(reader, node, "takes a single value.");
    if (value_read(key, item, node->text, reader->file, reader->origins.error))
        return true;
    reader_blame(reader, node);
    return false;
}

bool read_key(struct reader *reader, const struct key *key, void *record, const struct node *node)
{
    bool read = key->at.shape == SHAPE_ONE ? read_item(reader, key, key_item(key, record, 0), node)
                                           : read_many(reader, key, record, node);
    reader_note(reader, (char *)record + key->at.offset, key_extent(key), node->place);
    if (!read || !key->then || !node->place.file || key->then(record, reader->origins.error))
        return read;
    return place_error(node->place, reader->origins.error);
}
