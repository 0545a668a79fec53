/* Checks that each record that was given has its required keys, and a value for each joint. */
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "settings/members.h"
#include "settings/reader.h"

/* The nearest struct around a key that has a place of its own. */
struct scope {
    struct key_origins *origins;
    const void *item;
    size_t size, joints;
    const struct places *places;
    bool tagged;
};

static bool is_absent(void *context, const struct key *key, void *record)
{
    const struct scope *scope = context;
    if (!key->at.size || key->named)
        return key->named ? key_count(key, record) == 0
                          : key_visit_members(key, record, is_absent, context);
    return !key_place(scope->origins, (char *)record + key->at.offset, key_extent(key)).file;
}

static void refuse(const struct scope *scope, const struct key *key, void *record)
{
    if (scope->item)
        key_refuse(scope->origins, scope->item, scope->size, "needs \"%s\". %s.", key->name,
                   key->help);
    else
        key_refuse(scope->origins, (char *)record + key->at.offset, key_extent(key),
                   "must be given. %s.", key->help);
}

static bool check_count(const struct scope *scope, const struct key *key, void *record)
{
    const void *first = key_item(key, record, 0);
    const struct tally *tally = origins_tally(scope->origins, first);
    /* Items past the last joint are made the same however the key was written. */
    for (size_t i = scope->joints; key->at.shape == SHAPE_EACH && i < key->at.count; i++)
        memcpy(key_item(key, record, i), first, key->at.size);
    if (tally->listed && tally->listed != scope->joints)
        key_refuse(
            scope->origins, first, key_extent(key),
            "has %zu value%s, but the arm has %zu joints. Give %sone for each, as [a, b, ...].",
            tally->listed, tally->listed == 1 ? "" : "s", scope->joints,
            key->at.shape == SHAPE_EACH ? "one for all, or " : "");
    else if (tally->highest > scope->joints)
        key_refuse(scope->origins, first, key_extent(key), "has no item %zu: there are %zu.",
                   tally->highest, scope->joints);
    else
        return true;
    return false;
}

static bool find_place(const struct scope *scope, struct vec3 *at)
{
    const char *typed = origins_tally(scope->origins, at)->name;
    if (!typed)
        return true;
    char name[NAME_SIZE + 1];
    snprintf(name, sizeof name, "%s", typed);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    struct suggestion suggestion = {.typed = name, .text = "Add it, as places: {NAME: [x, y, z]}."};
    for (size_t i = 0; i < scope->places->count; i++) {
        const struct named_place *place = &scope->places->items[i];
        *at = place->at;
        if (strcasecmp(name, place->name) == 0)
            return true;
        suggestion_offer(&suggestion, place->name, strlen(place->name));
    }
    return KEY_FAIL(scope->origins, *at, "is \"%.60s\", which is not among the places. %s", typed,
                    suggestion_text(&suggestion));
}

static bool check_key(void *context, const struct key *key, void *record)
{
    struct scope *scope = context;
    if (key_is_per_joint(key) && scope->joints && !check_count(scope, key, record))
        return false;
    if (!scope->tagged && is_absent(scope, key, record)) {
        if (key->required)
            refuse(scope, key, record);
        return !key->required;
    }
    if (key->is_place && !find_place(scope, key_item(key, record, 0)))
        return false;
    for (size_t i = 0; key_has_members(key) && i < key_count(key, record); i++) {
        void *item = key_item(key, record, i);
        struct scope inner = {scope->origins,
                              key->at.size ? item : scope->item,
                              key->at.size ? key->at.size : scope->size,
                              scope->joints,
                              scope->places,
                              key->type == KEY_TAGGED};
        if (!key_visit_members(key, item, check_key, &inner))
            return false;
    }
    return true;
}

bool reader_complete(struct reader *reader, const struct key *root, void *record)
{
    return key_visit_members(root, record, check_key,
                             &(struct scope){.origins = &reader->origins,
                                             .joints = reader->joints,
                                             .places = reader->places});
}
