/* `item` is one value of a row, and `record` is the struct that holds the row. */
#include <search.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/text.h"
#include "settings/table/members.h"

enum { FILE_DEPTH_MAX = 8, FILES_MAX = 1000, LOADED_ROWS_MAX = 150000 };

#define REFUSE(reader, node, ...) NODE_FAIL(node, (reader)->origins.error, __VA_ARGS__)

static bool read_key(struct reader *reader, const struct key *key, void *record, struct node *node);
static bool read_item(struct reader *reader, const struct key *key, void *item, struct node *node);

static void preset_key(struct reader *reader, const struct key *key, void *record);

static void preset_item(struct reader *reader, const struct key *key, void *item)
{
    origins_note(&reader->origins, item, key->at.size, NULL);
    for (const struct key *row = key->keys; row && !key->tagged && row->name; row++)
        preset_key(reader, row, item);
}

static void preset_key(struct reader *reader, const struct key *key, void *record)
{
    origins_note(&reader->origins, key_start(key, record), key_extent(key), NULL);
    for (size_t i = 0; !key->at.counter_size && i < key_count(key, record); i++)
        preset_item(reader, key, key_item(key, record, i));
    if (key->preset && !read_key(reader, key, record,
                                 allocated(document_value(&reader->documents, key->preset, NULL))))
        abort(); /* the table is wrong */
}

/* Returns a struct to its defaults, unless it only names members of the struct around it. */
static void reset_item(struct reader *reader, const struct key *key, void *item)
{
    if (!key->at.size || !key->keys)
        return;
    for (const struct key *row = key_first(key, item); row; row = key_next(key, row))
        key_release(row, item);
    memset(item, 0, key->at.size);
    preset_item(reader, key, item);
}

/* Reads a parsed document, or passes on its failure. Its keys are named from `within` on. */
static bool read_document(struct reader *reader, const struct key *key, void *item,
                          struct node *document, struct node *within)
{
    if (!document)
        return false;
    document->parent = within;
    if (document->kind != NODE_MAP)
        return REFUSE(reader, document, "%smust be lines of \"key: value\".",
                      node_is_empty(document) ? "is empty, but " : "");
    return read_item(reader, key, item, document);
}

static bool read_path(struct reader *reader, const struct key *key, void *item, const char *path,
                      struct node *within)
{
    if (reader->depth == FILE_DEPTH_MAX || ++reader->files > FILES_MAX ||
        reader->documents.weight > 2 * (size_t)DOCUMENT_BYTES_MAX)
        return FAIL(reader->origins.error, STATUS_BAD_INPUT,
                    "%s: too many files name one another. Is one its own base?", path);
    const char *outer = reader->file;
    reader->file = path;
    reader->depth++;
    bool read = read_document(reader, key, item, document_read(&reader->documents, path), within);
    reader->depth--;
    reader->file = outer;
    return read;
}

/* A record from the stock, shipped file or path that the node names. */
static bool read_by_name(struct reader *reader, const struct key *key, void *item,
                         const struct node *node, struct node *within)
{
    if (node->kind != NODE_SCALAR)
        return REFUSE(reader, node, "must be a name or a file's path.");
    reset_item(reader, key, item);
    char name[NAME_SIZE];
    const struct embedded_file *known = NULL;
    for (size_t i = 0; (known = lookup_name(key, i, name, sizeof name)); i++)
        if (strcasecmp(name, node->text) == 0)
            break;
    if (known && key->stock)
        return read_document(reader, key, item,
                             document_value(&reader->documents, known->text, node->place.file),
                             within);
    AUTO_FREE char *path = known
                               ? file_format(SHIPPED "%s", known->path)
                               : lookup_file(key, node->text, reader->file, reader->origins.error);
    return path ? read_path(reader, key, item, path, within)
                : place_error(node->place, reader->origins.error);
}

/* Makes room for `count` items, in place of those that an array or list has, or after them. */
static bool resize(struct reader *reader, const struct key *key, void *record,
                   const struct node *node, size_t count)
{
    if (key_is_per_joint(key))
        return (count > 0 && count <= key->at.count) ||
               REFUSE(reader, node, "takes one value for each joint, as [a, b, ...], but has %zu.",
                      count);
    if (!key->at.counter_size)
        return count == key->at.count ||
               REFUSE(reader, node, "takes %zu values, as [a, b, ...], but has %zu.", key->at.count,
                      count);
    count += key->adds ? key_count(key, record) : 0;
    if (count > key->at.count)
        return REFUSE(reader, node, "has %zu items, above the limit of %zu.", count, key->at.count);
    if (!key->adds) {
        key_release(key, record);
        memset(key_start(key, record), 0, key_extent(key));
    }
    if (key->at.shape == SHAPE_LIST && count)
        *(void **)key_start(key, record) = allocated(calloc(count, key->at.stride));
    key_set_count(key, record, count);
    return true;
}

static bool read_numbered(struct reader *reader, const struct key *key, void *item,
                          struct node *node, bool afresh)
{
    if (afresh)
        reset_item(reader, key, item);
    bool read = read_item(reader, key, item, node);
    if (key->type != KEY_NUMBER || key_is_per_joint(key)) /* long runs are known as a whole */
        origins_note(&reader->origins, item, key->at.size, node);
    return read;
}

/* A single value is a list of one, which a key may take for all its items. */
static bool read_list(struct reader *reader, const struct key *key, void *record, struct node *list)
{
    const bool single = list->kind == NODE_SCALAR;
    const bool for_all = key->at.shape == SHAPE_EACH && (single || list->count == 1);
    const size_t first = key->adds ? key_count(key, record) : 0;
    bool read = resize(reader, key, record, list, single ? 1 : list->count);
    struct node *node = single ? list : list->first;
    for (size_t i = first; read && node && i < key_count(key, record); i++) {
        read = read_numbered(reader, key, key_item(key, record, i), node, true);
        node = for_all ? node : single ? NULL : node->next;
    }
    return read;
}

/* Changes items by number, or fills an empty list from items numbered in order. */
static bool read_by_number(struct reader *reader, const struct key *key, void *record,
                           const struct node *map)
{
    const bool afresh = key_count(key, record) == 0;
    bool read = !afresh || resize(reader, key, record, map, map->count);
    for (struct node *node = map->first; read && node; node = node->next) {
        if (!node->number)
            return REFUSE(reader, map,
                          "takes a list, as [a, b] or with \"- \" before each item. "
                          "One item is reached by its number, from 1.");
        if (node->number > key_count(key, record))
            return REFUSE(reader, map, "has no item %zu: there are %zu.", node->number,
                          afresh ? 0 : key_count(key, record));
        read = read_numbered(reader, key, key_item(key, record, node->number - 1), node, afresh);
    }
    return read;
}

/* One entry of a named array. */
static bool read_named(struct reader *reader, const struct key *key, void *record,
                       struct node *node)
{
    size_t count = key_count(key, record), index = 0;
    while (index < count &&
           strcmp(key_start(key->keys, key_item(key, record, index)), node->name) != 0)
        index++;
    if (index == key->at.count)
        return REFUSE(reader, node->parent, "has more than %zu entries.", key->at.count);
    if (!*node->name || strlen(node->name) >= key->keys->at.size ||
        node->name[strspn(node->name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return REFUSE(reader, node->parent,
                      "cannot have \"%.60s\": a name is up to %zu letters, "
                      "digits and underscores.",
                      node->name, key->keys->at.size - 1);
    char *item = key_item(key, record, index);
    if (index == count) {
        key_set_count(key, record, count + 1);
        reset_item(reader, key, item);
        memcpy(key_start(key->keys, item), node->name, strlen(node->name));
    }
    origins_note(&reader->origins, item, key->at.size, node);
    return read_item(reader, key, item, node);
}

static bool read_many(struct reader *reader, const struct key *key, void *record, struct node *node)
{
    const bool scalar = node->kind == NODE_SCALAR;
    if (scalar && (!*node->text || (key->at.counter_size && strcasecmp(node->text, "none") == 0)))
        return resize(reader, key, record, node, 0);
    if (key->named)
        return REFUSE(reader, node, "takes lines of \"name: ...\".");
    if (scalar && key->keys)
        return REFUSE(reader, node, "takes a list, with \"- \" before each item.");
    if (scalar && strchr(node->text, ','))
        return document_split(&reader->documents, node) && read_list(reader, key, record, node);
    if (scalar && key->is_place && !strchr("+-.0123456789", *node->text))
        return true; /* see origins_settle() */
    return node->kind == NODE_MAP ? read_by_number(reader, key, record, node)
                                  : read_list(reader, key, record, node);
}

static bool has_names(const struct key *key)
{
    return key->folder || key->stock;
}

/* One pass over a record's members. */
struct pass {
    const struct key *key;
    void *item;
    bool early;             /* whether it takes those that have a `then`, or the others */
    const struct key *open; /* the named array that takes any name which is not a key */
};

/* A path's `then_try` loads a file into the lists beside it, which must still fit in one text. */
static bool count_loaded(struct reader *reader, struct pass pass, const struct node *node)
{
    for (const struct key *key = pass.key->keys; key->name; key++)
        reader->rows += key->at.shape == SHAPE_LIST ? key_count(key, pass.item) : 0;
    return (++reader->files <= FILES_MAX && reader->rows <= LOADED_ROWS_MAX) ||
           REFUSE(reader, node, "passes the limit of %d files or %d rows in all.", FILES_MAX,
                  LOADED_ROWS_MAX);
}

/* `group` is what the names of these members begin with, such as "cup" for "cup.fill". */
static bool read_members(struct reader *reader, struct pass pass, const char *group,
                         const struct node *map)
{
    bool read = true;
    for (struct node *node = map->first; read && node; node = node->next) {
        const struct key_name name = key_name(group, node->name);
        bool is_group = false;
        const struct key *member = lookup_key(pass.key->keys, name.text, &is_group);
        if (member && !(member->named && node->kind == NODE_MAP)) {
            read = pass.early != (member->then || member->then_try) ||
                   (read_key(reader, member, pass.item, node) &&
                    (!member->is_path || !member->then_try || count_loaded(reader, pass, node)));
        } else if (member || is_group) {
            const struct pass inner = {pass.key, pass.item, pass.early, member};
            read = node->kind == NODE_MAP || node_is_empty(node)
                       ? read_members(reader, inner, name.text, node)
                       : REFUSE(reader, node, "takes keys of its own, as {key: value}.");
        } else if (pass.open) {
            read = pass.early || read_named(reader, pass.open, pass.item, node);
        } else if (!has_names(pass.key) || strcmp(name.text, "base") != 0) {
            read = lookup_refuse_key(pass.key->keys, name.text, node, reader->origins.error);
        }
    }
    return read;
}

static bool read_record(struct reader *reader, const struct key *key, void *item, struct node *node)
{
    const struct key *first = &key->keys[key->named];
    if (node_is_empty(node) || (!first->name && node->kind == NODE_MAP && !node->first))
        return true;
    if (!first->name)
        return REFUSE(reader, node, "takes no settings.");
    if (node->kind == NODE_SCALAR && has_names(key))
        return read_by_name(reader, key, item, node, node);
    if (node->kind != NODE_MAP || (node->first && node->first->number && first->implied))
        return key_stands_for_record(first)
                   ? read_key(reader, first, item, node)
                   : REFUSE(reader, node, "takes keys of its own, such as {%s: ...}.", first->name);
    const struct node *base = has_names(key) ? node_member(node, "base") : NULL;
    return (!base || read_by_name(reader, key, item, base, node)) &&
           read_members(reader, (struct pass){key, item, true, NULL}, "", node) &&
           read_members(reader, (struct pass){key, item, false, NULL}, "", node);
}

static bool read_tagged(struct reader *reader, const struct key *key, void *item, struct node *node)
{
    const struct key *word =
        node->kind == NODE_SCALAR ? lookup_key(key->keys, node->text, &(bool){false}) : NULL;
    if (word && word->keys && !word->keys->name) { /* one that has no settings, such as "grip" */
        reset_item(reader, key, item);
        *(unsigned *)item = (unsigned)(word - key->keys);
        return true;
    }
    if (node->kind != NODE_MAP || node->count != 1)
        return REFUSE(reader, node,
                      "must be one key, such as \"%s:\", with its settings in "
                      "braces or indented further below it.",
                      key->keys->name);
    const struct key *variant = lookup_key(key->keys, node->first->name, &(bool){false});
    const struct key *present =
        key_place(&reader->origins, item, key->at.size).file ? key_first(key, item) : NULL;
    if (!variant && present && present->type == KEY_RECORD) /* as in steps.1.duration */
        return read_key(reader, present, item, node);
    if (!variant)
        return lookup_refuse_key(key->keys, node->first->name, node->first, reader->origins.error);
    if (variant != present) {
        reset_item(reader, key, item);
        *(unsigned *)item = (unsigned)(variant - key->keys);
        preset_key(reader, variant, item);
    }
    return read_key(reader, variant, item, node->first);
}

static bool read_item(struct reader *reader, const struct key *key, void *item, struct node *node)
{
    if (key->keys)
        return (key->tagged ? read_tagged : read_record)(reader, key, item, node);
    if (node->kind != NODE_SCALAR)
        return REFUSE(reader, node, "takes a single value.");
    return value_read(key, item, node->text, reader->file, reader->origins.error) ||
           node_blame(node, reader->origins.error);
}

static bool read_key(struct reader *reader, const struct key *key, void *record, struct node *node)
{
    const struct node *before = origins_of(&reader->origins, key, record);
    const bool amends = before && node->kind == NODE_MAP && !key->keys;
    if (amends && key->is_place && before->kind == NODE_SCALAR)
        return REFUSE(reader, node,
                      "is a named place. Give all of x, y and z, or change `places`.");
    if (key->at.shape == SHAPE_ONE ? !read_item(reader, key, key_start(key, record), node)
                                   : !read_many(reader, key, record, node))
        return false;
    if (!amends || !key_is_per_joint(key)) /* whose list has yet to be counted */
        origins_note(&reader->origins, key_start(key, record), key_extent(key), node);
    if (key->then && node->place.file)
        key->then(record);
    return !key->then_try || !node->place.file || key->then_try(record, reader->origins.error) ||
           place_error(node->place, reader->origins.error);
}

void reader_begin(struct reader *reader, const struct key *keys, void *record, struct error *error)
{
    *reader = (struct reader){.origins = {keys, record, error, NULL}, .documents.error = error};
    preset_item(reader, &(struct key){.keys = keys}, record);
}

void reader_end(struct reader *reader)
{
    tdestroy(reader->origins.members, free);
    documents_free(&reader->documents);
}

bool reader_layer(struct reader *reader, const struct key *root, const char *name, const char *text)
{
    void *record = reader->origins.record;
    if (text)
        return read_document(reader, root, record, document_parse(&reader->documents, text, name),
                             NULL);
    return read_by_name(reader, root, record, &(struct node){NODE_SCALAR, .text = name}, NULL);
}

bool reader_overrides(struct reader *reader, const struct key *root,
                      const struct settings_sources *sources)
{
    bool read = true;
    for (int i = 0; read && i < sources->with_count; i++)
        read = reader_layer(reader, root, sources->with[i], NULL);
    for (int i = 0; read && i < sources->set_count; i++)
        read = read_document(reader, root, reader->origins.record,
                             document_assignment(&reader->documents, sources->set[i]), NULL);
    return read;
}
