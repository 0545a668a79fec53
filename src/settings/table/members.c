#include "settings/table/members.h"

#include <stdlib.h>

enum field_type integer_type(size_t size)
{
    return size == 1 ? FIELD_U8 : size == 2 ? FIELD_U16 : size == 4 ? FIELD_I32 : FIELD_U64;
}

size_t key_count(const struct key *key, const void *record)
{
    const char *counter = (const char *)record + key->at.counter;
    return key->at.counter_size ? (size_t)field_load(integer_type(key->at.counter_size), counter)
           : key->at.shape == SHAPE_ONE ? 1
                                        : key->at.count;
}

void key_set_count(const struct key *key, void *record, size_t count)
{
    field_store(integer_type(key->at.counter_size), (char *)record + key->at.counter,
                (double)count);
}

void *key_start(const struct key *key, const void *record)
{
    return (char *)record + key->at.offset;
}

void *key_item(const struct key *key, const void *record, size_t index)
{
    char *first = key_start(key, record);
    return (key->at.shape == SHAPE_LIST ? *(char **)first : first) + index * key->at.stride;
}

size_t key_extent(const struct key *key)
{
    return key->at.shape == SHAPE_LIST ? sizeof(void *) : key->at.count * key->at.size;
}

const struct key *key_first(const struct key *key, const void *item)
{
    if (key->keys && !key->keys->name)
        return NULL;
    return key->tagged ? &key->keys[*(const unsigned *)item] : key->keys;
}

const struct key *key_next(const struct key *key, const struct key *row)
{
    return !key->tagged && row[1].name ? row + 1 : NULL;
}

struct key_name key_item_name(const struct key *key, const void *record, size_t index,
                              const char *outer)
{
    char number[24] = "";
    if (key->at.shape != SHAPE_ONE)
        snprintf(number, sizeof number, "%zu", index + 1);
    return key_name(outer,
                    key->named ? key_start(key->keys, key_item(key, record, index)) : number);
}

const char *key_choice(const struct key *key, size_t index)
{
    if (key->choice)
        return key->choice(index);
    return key->choices ? key->choices[index] : NULL;
}

bool key_is_per_joint(const struct key *key)
{
    return key->at.shape == SHAPE_JOINTS || key->at.shape == SHAPE_EACH;
}

bool key_is_bounded(const struct key *key)
{
    return key->least != 0 || key->most != 0;
}

bool key_stands_for_record(const struct key *key)
{
    return key->required || key->implied || (key->type == KEY_FLAG && strcmp(key->name, "on") == 0);
}

static void visit_members(const struct key *key, void *record,
                          void (*visit)(const struct key *, void *))
{
    for (size_t i = 0; key->keys && i < key_count(key, record); i++) {
        void *item = key_item(key, record, i);
        for (const struct key *row = key_first(key, item); row; row = key_next(key, row))
            visit(row, item);
    }
}

void key_release(const struct key *key, void *record)
{
    void **list = key_start(key, record);
    visit_members(key, record, key_release);
    if (key->at.shape == SHAPE_LIST) {
        free(*list);
        *list = NULL;
    }
    if (key->at.counter_size)
        key_set_count(key, record, 0);
}

void key_unshare(const struct key *key, void *record)
{
    void **list = key_start(key, record);
    if (key->at.shape == SHAPE_LIST && *list) {
        size_t size = key_count(key, record) * key->at.stride;
        *list = memcpy(allocated(malloc(size + 1)), *list, size);
    }
    visit_members(key, record, key_unshare);
}
