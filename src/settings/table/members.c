#include "settings/table/members.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long long member_integer(const void *member, size_t size, bool is_signed)
{
    switch (size) {
    case 1:
        return is_signed ? (long long)*(const int8_t *)member : *(const uint8_t *)member;
    case 2:
        return is_signed ? (long long)*(const int16_t *)member : *(const uint16_t *)member;
    case 4:
        return is_signed ? (long long)*(const int32_t *)member : *(const uint32_t *)member;
    default:
        return *(const int64_t *)member;
    }
}

void member_set_integer(void *member, size_t size, long long value)
{
    switch (size) {
    case 1:
        *(uint8_t *)member = (uint8_t)value;
        break;
    case 2:
        *(uint16_t *)member = (uint16_t)value;
        break;
    case 4:
        *(uint32_t *)member = (uint32_t)value;
        break;
    default:
        *(int64_t *)member = value;
    }
}

size_t key_count(const struct key *key, const void *record)
{
    if (key->at.counter_size)
        return member_integer((const char *)record + key->at.counter, key->at.counter_size, false);
    return key->at.shape == SHAPE_ONE ? 1 : key->at.count;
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
    return key->type == KEY_TAGGED ? &key->keys[*(const unsigned *)item] : key->keys;
}

const struct key *key_next(const struct key *key, const struct key *row)
{
    return key->type == KEY_RECORD && row[1].name ? row + 1 : NULL;
}

struct key_name key_name(const char *outer, const char *word)
{
    struct key_name name;
    snprintf(name.text, sizeof name.text, "%s%s%.100s", outer, *outer && *word ? "." : "", word);
    return name;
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

bool key_stands_for_record(const struct key *key)
{
    return key->required || key->implied || (key->type == KEY_FLAG && strcmp(key->name, "on") == 0);
}

static void visit_members(const struct key *key, void *record,
                          void (*visit)(const struct key *, void *))
{
    for (size_t i = 0; key_has_members(key) && i < key_count(key, record); i++) {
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
        member_set_integer((char *)record + key->at.counter, key->at.counter_size, 0);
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
