/* Where each value came from: to blame it in a message, and for the checks that every key gets. */
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/suggest.h"
#include "settings/table/members.h"

struct origin {
    uintptr_t address;
    size_t size;
    const struct node *node;
};

static int compare_members(const void *first, const void *second)
{
    const struct origin *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

void origins_note(struct key_origins *origins, const void *member, size_t size,
                  const struct node *node)
{
    const struct origin origin = {(uintptr_t)member, size, node && node->place.file ? node : NULL};
    struct origin **slot = tfind(&origin, &origins->members, compare_members);
    if (slot)
        **slot = origin;
    else if (origin.node && size)
        allocated(tsearch(memcpy(allocated(malloc(sizeof origin)), &origin, sizeof origin),
                          &origins->members, compare_members));
}

static const struct node *origins_node(const struct key_origins *origins, const void *member,
                                       size_t size)
{
    struct origin **slot =
        tfind(&(struct origin){(uintptr_t)member, size, NULL}, &origins->members, compare_members);
    return slot ? (*slot)->node : NULL;
}

const struct node *origins_of(const struct key_origins *origins, const struct key *key,
                              const void *record)
{
    return origins_node(origins, key_start(key, record), key_extent(key));
}

struct place key_place(const struct key_origins *origins, const void *member, size_t size)
{
    const struct node *node = origins_node(origins, member, size);
    return node ? node->place : (struct place){0};
}

/* The search for the innermost key or item that holds a member. */
struct culprit {
    const struct key_origins *origins;
    uintptr_t address;
    size_t size, found; /* the size of the best so far */
    struct key_name name;
    struct place place;
};

static void suspect(struct culprit *culprit, const void *start, size_t size,
                    const struct key_name *name)
{
    const uintptr_t from = (uintptr_t)start;
    if (from > culprit->address || culprit->address + culprit->size > from + size ||
        size >= culprit->found)
        return;
    culprit->found = size;
    culprit->name = *name;
    if (origins_node(culprit->origins, start, size))
        culprit->place = key_place(culprit->origins, start, size);
}

static void search(struct culprit *culprit, const struct key *key, void *record, const char *outer)
{
    const struct key_name name = key_name(outer, key->implied ? "" : key->name);
    /* One member of each struct in an array does not hold the others between them. */
    if (key->at.stride <= key->at.size || key_extent(key) == culprit->size)
        suspect(culprit, key_start(key, record), key_extent(key), &name);
    const bool whole = key->type == KEY_NUMBER && !key_is_per_joint(key);
    for (size_t i = 0; !whole && i < key_count(key, record); i++) {
        void *item = key_item(key, record, i);
        const struct key_name inner = key_item_name(key, record, i, name.text);
        suspect(culprit, item, key->at.size, &inner);
        for (const struct key *row = key_first(key, item); row; row = key_next(key, row))
            search(culprit, row, item, inner.text);
    }
}

void key_refuse(struct key_origins *origins, const void *member, size_t size, const char *format,
                ...)
{
    char text[sizeof origins->error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct culprit culprit = {origins, (uintptr_t)member, size, SIZE_MAX, .name = {"A setting"}};
    for (const struct key *key = origins->keys; key->name; key++)
        search(&culprit, key, origins->record, "");
    error_set(origins->error, STATUS_BAD_INPUT, "%s %s", culprit.name.text, text);
    place_error(culprit.place, origins->error);
}

struct settling {
    struct key_origins *origins;
    size_t joints;
    const struct places *places;
    const void *holder; /* the nearest struct around the key that has a place of its own */
    size_t holder_size;
};

#define ROW_FAIL(settling, key, record, ...)                                                       \
    (key_refuse((settling)->origins, key_start(key, record), key_extent(key), __VA_ARGS__), false)

static bool is_given(const struct settling *settling, const struct key *key, void *record)
{
    if (key->named)
        return key_count(key, record) > 0;
    for (const struct key *row = key->keys; !key->at.size && row->name; row++)
        if (is_given(settling, row, record))
            return true;
    return origins_of(settling->origins, key, record);
}

static bool settle_joints(const struct settling *settling, const struct key *key, void *record)
{
    const struct node *list = origins_of(settling->origins, key, record);
    const bool for_all = key->at.shape == SHAPE_EACH;
    const size_t listed = list && list->kind == NODE_LIST ? list->count : 1;
    if (list && list->kind != NODE_MAP && listed != settling->joints && (listed > 1 || !for_all))
        return ROW_FAIL(settling, key, record,
                        "has %zu value%s, but the arm has %zu joints. Give %sone for each, as [a, "
                        "b, ...].",
                        listed, listed == 1 ? "" : "s", settling->joints,
                        for_all ? "one for all, or " : "");
    for (size_t i = settling->joints; i < key->at.count; i++) {
        const struct node *item =
            origins_node(settling->origins, key_item(key, record, i), key->at.size);
        if (item && item->name && item->number)
            return NODE_FAIL(item->parent, settling->origins->error,
                             "has no item %zu: there are %zu.", i + 1, settling->joints);
        /* Items past the last joint are made the same however the key was written. */
        if (for_all)
            memcpy(key_item(key, record, i), key_start(key, record), key->at.size);
    }
    return true;
}

static bool settle_place(const struct settling *settling, struct vec3 *at)
{
    const struct node *node = origins_node(settling->origins, at, sizeof *at);
    if (!node || node->kind != NODE_SCALAR)
        return true;
    struct key_name name = key_name("", node->text);
    name_fold(name.text);
    struct suggestion suggestion = {name.text, .text = "Give [x, y, z], or add it to `places`."};
    for (size_t i = 0; i < settling->places->count; i++) {
        const struct named_place *place = &settling->places->items[i];
        *at = place->at;
        if (strcmp(name.text, place->name) == 0)
            return true;
        suggestion_offer(&suggestion, place->name, strlen(place->name));
    }
    return KEY_FAIL(settling->origins, *at, "is \"%.60s\", which is not among the places. %s",
                    name.text, suggestion_text(&suggestion));
}

static bool settle(struct settling settling, const struct key *key, void *record, bool chosen)
{
    if (key_is_per_joint(key) && settling.joints && !settle_joints(&settling, key, record))
        return false;
    if (!chosen && !is_given(&settling, key, record)) {
        if (key->required && settling.holder)
            key_refuse(settling.origins, settling.holder, settling.holder_size, "needs \"%s\". %s.",
                       key->name, key->help);
        return !key->required || (!settling.holder && ROW_FAIL(&settling, key, record,
                                                               "must be given. %s.", key->help));
    }
    if (key->is_place)
        return settle_place(&settling, key_start(key, record));
    for (size_t i = 0; key->keys && i < key_count(key, record); i++) {
        void *item = key_item(key, record, i);
        if (key->at.size) {
            settling.holder = item;
            settling.holder_size = key->at.size;
        }
        for (const struct key *row = key_first(key, item); row; row = key_next(key, row))
            if (!settle(settling, row, item, key->tagged))
                return false;
    }
    return true;
}

bool origins_settle(struct key_origins *origins, size_t joints, const struct places *places)
{
    return settle((struct settling){origins, joints, places, NULL, 0},
                  &(struct key){.keys = origins->keys}, origins->record, true);
}
