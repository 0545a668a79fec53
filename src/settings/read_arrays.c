/* Reads the keys that have several items. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "settings/members.h"
#include "settings/reading.h"

static bool read_numbered(struct reader *reader, const struct key *key, void *record, size_t index,
                          const struct node *node, bool afresh)
{
    void *item = key_item(key, record, index);
    size_t length = reader_enter_item(reader, index);
    bool read = (!afresh || reset_item(reader, key, item)) && read_item(reader, key, item, node);
    /* Long runs of numbers are known only as a whole. */
    if (key->type != KEY_NUMBER || key->at.shape == SHAPE_EACH)
        reader_note(reader, item, key->at.size, node->place);
    return reader_leave(reader, length, read);
}

/* Empties an array or list and makes room in it. */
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
    if (!key->adds)
        key_release(key, record);
    if (key->at.shape == SHAPE_LIST)
        *(void **)((char *)record + key->at.offset) =
            count ? allocated(calloc(count, key->at.stride)) : NULL;
    else if (!key->adds)
        memset(key_item(key, record, 0), 0, key_extent(key));
    member_set_integer((char *)record + key->at.counter, key->at.counter_size, (long long)count);
    return true;
}

static bool read_list(struct reader *reader, const struct key *key, void *record,
                      const struct node *list)
{
    bool for_all = key->at.shape == SHAPE_EACH && list->count == 1 && !key_has_members(key);
    const size_t first = key->adds ? key_count(key, record) : 0;
    bool read = for_all || resize(reader, key, record, list, list->count);
    if (key_is_per_joint(key) || key->is_place)
        *origins_tally(&reader->origins, key_item(key, record, 0)) =
            (struct tally){.listed = for_all || !list->place.file ? 0 : list->count};
    const struct node *node = list->first;
    for (size_t i = first; read && node && i < key_count(key, record); i++) {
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
    if (key->is_place && origins_tally(&reader->origins, key_item(key, record, 0))->name)
        return REFUSE(reader, map, "is a named place. Give all of x, y and z, or change `places`.");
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
        if (key_is_per_joint(key)) {
            struct tally *tally = origins_tally(&reader->origins, key_item(key, record, 0));
            tally->highest = number > tally->highest ? number : tally->highest;
        }
        if (!read_numbered(reader, key, record, number - 1, node, afresh))
            return false;
    }
    return true;
}

bool read_named(struct reader *reader, const struct key *key, void *record, const struct node *node)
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
    size_t length = reader_enter(reader, node->name);
    if (index == count) {
        memset(item, 0, key->at.size);
        member_set_integer((char *)record + key->at.counter, key->at.counter_size,
                           (long long)count + 1);
        if (!preset_item(reader, key, item))
            return false;
        reader_leave(reader, length, true);
        if (!read_key(reader, key->keys, item, &name))
            return false;
        reader_enter(reader, node->name);
    }
    reader_note(reader, item, key->at.size, node->name_place);
    return reader_leave(reader, length, read_item(reader, key, item, node));
}

bool read_many(struct reader *reader, const struct key *key, void *record, const struct node *node)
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
    if (key->is_place && isalpha((unsigned char)*node->text) && !strchr(node->text, ',')) {
        origins_tally(&reader->origins, key_item(key, record, 0))->name =
            origins_keep(&reader->origins, node->text);
        return true;
    }
    if (key_has_members(key))
        return REFUSE(reader, node, "takes a list, with \"- \" before each item.");
    struct node *list = document_split(node);
    bool read = read_list(reader, key, record, list);
    document_free(list);
    return read;
}
