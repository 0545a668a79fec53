#include "config/reader.h"

#include <stdlib.h>
#include <string.h>

#include "config/document.h"
#include "config/files.h"
#include "config/lookup.h"
#include "config/members.h"
#include "config/value.h"

enum { FILE_DEPTH_MAX = 8, FILES_MAX = 256 };

/* The message reads on from the name of the key being read. */
#define REFUSE(reader, node, ...)                                                                  \
    (error_set((reader)->origins.error, STATUS_BAD_INPUT, __VA_ARGS__), blame(reader, node), false)

static bool read_key(struct reader *reader, const struct key *key, void *record,
                     const struct node *node);
static bool read_item(struct reader *reader, const struct key *key, void *item,
                      const struct node *node);

static void blame(struct reader *reader, const struct node *node)
{
    error_prefix(reader->origins.error, "%s ", *reader->name ? reader->name : "The file");
    place_error(node->place, reader->origins.error);
}

/* Adds a word to the name, and gives the length to cut it back to. */
static size_t enter(struct reader *reader, const char *word)
{
    size_t length = strlen(reader->name), used = length;
    if (used && used < sizeof reader->name - 1)
        reader->name[used++] = '.';
    size_t added = strnlen(word, sizeof reader->name - 1 - used);
    memcpy(reader->name + used, word, added);
    reader->name[used + added] = '\0';
    return length;
}

static size_t enter_item(struct reader *reader, size_t index)
{
    char number[24];
    snprintf(number, sizeof number, "%zu", index + 1);
    return enter(reader, number);
}

static bool leave(struct reader *reader, size_t length, bool result)
{
    reader->name[length] = '\0';
    return result;
}

static void note(struct reader *reader, const void *member, size_t size, struct place place)
{
    if (size)
        origins_note(&reader->origins, member, size, reader->name, place);
}

/* Reads a parsed document, or passes on its failure, and frees it. */
static bool read_document(struct reader *reader, const struct key *key, void *item,
                          struct node *document)
{
    bool read = document && (document->kind == NODE_MAP || node_is_empty(document)
                                 ? read_item(reader, key, item, document)
                                 : REFUSE(reader, document, "must be lines of \"key: value\"."));
    document_free(document);
    return read;
}

static bool preset_key(void *context, const struct key *key, void *record);

static bool preset_item(struct reader *reader, const struct key *key, void *item)
{
    note(reader, item, key->at.size, (struct place){0});
    return key->type != KEY_RECORD || key_visit_members(key, item, preset_key, reader);
}

static bool preset_key(void *context, const struct key *key, void *record)
{
    struct reader *reader = context;
    size_t length = enter(reader, key->name);
    note(reader, (char *)record + key->at.offset, key_extent(key), (struct place){0});
    bool set = true;
    if (key->at.shape == SHAPE_ONE && key->type == KEY_RECORD)
        set = preset_item(reader, key, key_item(key, record, 0));
    for (size_t i = 0; set && key->at.shape == SHAPE_EACH && i < key->at.count; i++) {
        size_t outer = enter_item(reader, i);
        set = leave(reader, outer, preset_item(reader, key, key_item(key, record, i)));
    }
    if (set && key->preset) {
        struct node *value = document_value(key->preset, NULL, reader->origins.error);
        set = value && read_key(reader, key, record, value);
        document_free(value);
    }
    return leave(reader, length, set);
}

/* Returns a struct to its defaults, unless it only names members of the struct around it. */
static bool reset_item(struct reader *reader, const struct key *key, void *item)
{
    if (!key->at.size || !key_has_members(key))
        return true;
    key_release(&(struct key){.type = key->type, .keys = key->keys}, item);
    memset(item, 0, key->at.size);
    return preset_item(reader, key, item);
}

static bool read_path(struct reader *reader, const struct key *key, void *item, const char *path)
{
    struct error *error = reader->origins.error;
    size_t size = 0;
    if (reader->depth == FILE_DEPTH_MAX || ++reader->files > FILES_MAX ||
        reader->bytes > 2 * (size_t)DOCUMENT_BYTES_MAX)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: too many files name one another. Is one its own base?", path);
    char *text = file_read(path, DOCUMENT_BYTES_MAX, &size, error);
    if (!text)
        return false;
    const char *outer = reader->file;
    reader->file = origins_keep(&reader->origins, path);
    reader->bytes += size;
    reader->depth++;
    bool read = read_document(reader, key, item, document_parse(text, size, reader->file, error));
    reader->depth--;
    reader->file = outer;
    free(text);
    return read;
}

static bool read_by_name(struct reader *reader, const struct key *key, void *item,
                         const struct node *node)
{
    struct error *error = reader->origins.error;
    if (node->kind != NODE_SCALAR)
        return REFUSE(reader, node, "must have a name or a file's path as its base.");
    if (!reset_item(reader, key, item))
        return false;
    const char *stock = lookup_stock(key, node->text);
    if (stock)
        return read_document(reader, key, item, document_value(stock, node->place.file, error));
    char *path = lookup_file(key, node->text, reader->file, error);
    bool read = path ? read_path(reader, key, item, path) : place_error(node->place, error);
    free(path);
    return read;
}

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

static bool read_named(struct reader *reader, const struct key *key, void *record,
                       const struct node *node);

static bool read_members(struct reader *reader, struct pass pass, const struct node *map)
{
    bool read = true;
    for (const struct node *node = map->first; read && node; node = node->next) {
        size_t length = enter(reader, node->name);
        const char *name = reader->name + strnlen(reader->name, pass.from);
        bool is_group = false;
        const struct key *member = lookup_key(pass.key->keys, name, &is_group);
        if (member && !(member->named && node->kind == NODE_MAP)) {
            read =
                pass.early != (member->then != NULL) || read_key(reader, member, pass.item, node);
        } else if (member || is_group) {
            struct pass inner = pass;
            inner.open = member;
            read = node->kind == NODE_MAP || node_is_empty(node)
                       ? read_members(reader, inner, node)
                       : REFUSE(reader, node, "takes keys of its own, as {key: value}.");
        } else if (pass.open) {
            leave(reader, length, true);
            read = pass.early || read_named(reader, pass.open, pass.item, node);
        } else if (!has_names(pass.key) || strcmp(name, "base") != 0) {
            lookup_refuse_key(pass.key->keys, name, reader->name, reader->origins.error);
            read = place_error(node->name_place, reader->origins.error);
        }
        leave(reader, length, read);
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
        size_t length = enter(reader, first->name);
        return leave(reader, length, read_key(reader, first, item, node));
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
    node = node->first;
    bool is_group = false;
    const struct key *variant = lookup_key(key->keys, node->name, &is_group);
    bool same =
        key_place(&reader->origins, item, key->at.size).file && variant == key_variant(key, item);
    if (variant && !same) {
        if (!reset_item(reader, key, item))
            return false;
        *(unsigned *)item = (unsigned)(variant - key->keys);
        if (!preset_key(reader, variant, item))
            return false;
    }
    size_t length = enter(reader, node->name);
    if (variant)
        return leave(reader, length, read_key(reader, variant, item, node));
    lookup_refuse_key(key->keys, node->name, reader->name, reader->origins.error);
    return place_error(node->name_place, reader->origins.error);
}

static bool read_item(struct reader *reader, const struct key *key, void *item,
                      const struct node *node)
{
    if (key->type == KEY_RECORD)
        return read_record(reader, key, item, node);
    if (key->type == KEY_TAGGED)
        return read_tagged(reader, key, item, node);
    if (node->kind != NODE_SCALAR)
        return REFUSE(reader, node, "takes a single value.");
    if (value_read(key, item, node->text, reader->file, reader->origins.error))
        return true;
    blame(reader, node);
    return false;
}

static bool read_numbered(struct reader *reader, const struct key *key, void *record, size_t index,
                          const struct node *node, bool afresh)
{
    void *item = key_item(key, record, index);
    size_t length = enter_item(reader, index);
    bool read = (!afresh || reset_item(reader, key, item)) && read_item(reader, key, item, node);
    /* Long runs of numbers are known only as a whole. */
    if (key->type != KEY_NUMBER || key->at.shape == SHAPE_EACH)
        note(reader, item, key->at.size, node->place);
    return leave(reader, length, read);
}

/* Empties an array or list and makes room in it. */
static bool resize(struct reader *reader, const struct key *key, void *record,
                   const struct node *node, size_t count)
{
    if (!key->at.counter_size)
        return count == key->at.count ||
               REFUSE(reader, node, "takes %s%zu values, as [a, b, ...], but has %zu.",
                      key->at.shape == SHAPE_EACH ? "one value or " : "", key->at.count, count);
    if (count > key->at.count)
        return REFUSE(reader, node, "has %zu items, above the limit of %zu.", count, key->at.count);
    key_release(key, record);
    if (key->at.shape == SHAPE_LIST)
        *(void **)((char *)record + key->at.offset) =
            count ? allocated(calloc(count, key->at.stride)) : NULL;
    else
        memset(key_item(key, record, 0), 0, key_extent(key));
    member_set_integer((char *)record + key->at.counter, key->at.counter_size, (long long)count);
    return true;
}

static bool read_list(struct reader *reader, const struct key *key, void *record,
                      const struct node *list)
{
    bool for_all = key->at.shape == SHAPE_EACH && list->count == 1 && !key_has_members(key);
    bool read = for_all || resize(reader, key, record, list, list->count);
    const struct node *node = list->first;
    for (size_t i = 0; read && node && i < key_count(key, record); i++) {
        read = for_all ? read_item(reader, key, key_item(key, record, i), node) : true;
        read = read && read_numbered(reader, key, record, i, node, true);
        node = for_all ? node : node->next;
    }
    return read;
}

/* Changes items by number, or fills an empty list from items numbered in order. */
static bool read_by_number(struct reader *reader, const struct key *key, void *record,
                           const struct node *map)
{
    bool afresh = key_count(key, record) == 0;
    if (afresh && !resize(reader, key, record, map, map->count))
        return false;
    size_t count = key_count(key, record);
    for (const struct node *node = map->first; node; node = node->next) {
        char *end = NULL;
        size_t number = strtoul(node->name, &end, 10);
        if (*end || !strspn(node->name, "123456789"))
            return REFUSE(reader, map,
                          "takes a list, as [a, b] or with \"- \" before each item. "
                          "One item is reached by its number, from 1.");
        if (number > count)
            return REFUSE(reader, map, "has no item %zu: there are %zu.", number,
                          afresh ? 0 : count);
        if (!read_numbered(reader, key, record, number - 1, node, afresh))
            return false;
    }
    return true;
}

static bool read_named(struct reader *reader, const struct key *key, void *record,
                       const struct node *node)
{
    size_t count = key_count(key, record), index = 0, offset = key->keys->at.offset;
    while (index < count &&
           strcasecmp((char *)key_item(key, record, index) + offset, node->name) != 0)
        index++;
    if (index == key->at.count)
        return REFUSE(reader, node, "has more than %zu entries.", key->at.count);
    if (!*node->name || node->name[strspn(node->name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return REFUSE(reader, node, "cannot have \"%.60s\": that is not a name.", node->name);
    char *item = key_item(key, record, index);
    struct node name = {.kind = NODE_SCALAR, .text = node->name, .place = node->name_place};
    size_t length = enter(reader, node->name);
    if (index == count) {
        memset(item, 0, key->at.size);
        member_set_integer((char *)record + key->at.counter, key->at.counter_size,
                           (long long)count + 1);
        if (!preset_item(reader, key, item))
            return false;
        leave(reader, length, true);
        if (!read_key(reader, key->keys, item, &name))
            return false;
        enter(reader, node->name);
    }
    note(reader, item, key->at.size, node->name_place);
    return leave(reader, length, read_item(reader, key, item, node));
}

static bool read_many(struct reader *reader, const struct key *key, void *record,
                      const struct node *node)
{
    if (node->kind == NODE_SCALAR && key->at.counter_size &&
        (!*node->text || strcasecmp(node->text, "none") == 0))
        return resize(reader, key, record, node, 0);
    if (key->named)
        return REFUSE(reader, node, "takes lines of \"name: ...\".");
    if (node->kind == NODE_MAP)
        return read_by_number(reader, key, record, node);
    if (node->kind == NODE_LIST)
        return read_list(reader, key, record, node);
    if (key_has_members(key))
        return REFUSE(reader, node, "takes a list, with \"- \" before each item.");
    struct node *list = document_split(node);
    bool read = read_list(reader, key, record, list);
    document_free(list);
    return read;
}

static bool read_key(struct reader *reader, const struct key *key, void *record,
                     const struct node *node)
{
    bool read = key->at.shape == SHAPE_ONE ? read_item(reader, key, key_item(key, record, 0), node)
                                           : read_many(reader, key, record, node);
    note(reader, (char *)record + key->at.offset, key_extent(key), node->place);
    if (!read || !key->then || !node->place.file || key->then(record, reader->origins.error))
        return read;
    return place_error(node->place, reader->origins.error);
}

bool reader_presets(struct reader *reader, const struct key *root, void *record)
{
    return preset_item(reader, root, record);
}

bool reader_file(struct reader *reader, const struct key *root, void *record, const char *name)
{
    return read_by_name(reader, root, record,
                        &(struct node){.kind = NODE_SCALAR, .text = (char *)name});
}

bool reader_text(struct reader *reader, const struct key *root, void *record, const char *text)
{
    return read_document(reader, root, record,
                         document_parse(text, strlen(text), "", reader->origins.error));
}

static bool assign(struct reader *reader, const struct key *root, void *record, const char *text)
{
    char *label = file_format("--set %s", text);
    const char *file = origins_keep(&reader->origins, label);
    free(label);
    return read_document(reader, root, record,
                         document_assignment(text, file, reader->origins.error));
}

bool reader_overrides(struct reader *reader, const struct key *root, void *record,
                      const struct settings_sources *sources)
{
    bool read = true;
    for (int i = 0; read && i < sources->with_count; i++)
        read = reader_file(reader, root, record, sources->with[i]);
    for (int i = 0; read && i < sources->set_count; i++)
        read = assign(reader, root, record, sources->set[i]);
    return read;
}
