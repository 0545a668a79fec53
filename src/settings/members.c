#include "settings/members.h"

#include <stdint.h>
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

static void **list_pointer(const struct key *key, const void *record)
{
    return (void **)((char *)record + key->at.offset);
}

size_t key_count(const struct key *key, const void *record)
{
    if (key->at.counter_size)
        return member_integer((const char *)record + key->at.counter, key->at.counter_size, false);
    return key->at.shape == SHAPE_ONE ? 1 : key->at.count;
}

void *key_item(const struct key *key, const void *record, size_t index)
{
    char *first = (char *)record + key->at.offset;
    if (key->at.shape == SHAPE_LIST)
        first = *list_pointer(key, record);
    return first + index * key->at.stride;
}

size_t key_extent(const struct key *key)
{
    return key->at.shape == SHAPE_LIST ? sizeof(void *) : key->at.count * key->at.size;
}

const struct key *key_variant(const struct key *key, const void *item)
{
    return &key->keys[*(const unsigned *)item];
}

const char *key_choice(const struct key *key, size_t index)
{
    if (key->choice)
        return key->choice(index);
    return key->choices ? key->choices[index] : NULL;
}

bool key_has_members(const struct key *key)
{
    return key->type == KEY_RECORD || key->type == KEY_TAGGED;
}

bool key_is_per_joint(const struct key *key)
{
    return key->at.shape == SHAPE_JOINTS || key->at.shape == SHAPE_EACH;
}

bool key_stands_for_record(const struct key *key)
{
    return key->required || (key->type == KEY_FLAG && strcmp(key->name, "on") == 0);
}

bool key_is_bounded(const struct key *key)
{
    return key->least != 0 || key->most != 0;
}

bool key_visit_members(const struct key *key, void *item, key_visit *visit, void *context)
{
    if (key->type == KEY_TAGGED)
        return visit(context, key_variant(key, item), item);
    for (const struct key *member = key->keys; member->name; member++)
        if (!visit(context, member, item))
            return false;
    return true;
}

static void visit_items(const struct key *key, void *record, key_visit *visit)
{
    for (size_t i = 0; key_has_members(key) && i < key_count(key, record); i++)
        key_visit_members(key, key_item(key, record, i), visit, NULL);
}

static bool release(void *context, const struct key *key, void *record)
{
    (void)context;
    visit_items(key, record, release);
    if (key->at.shape == SHAPE_LIST) {
        free(*list_pointer(key, record));
        *list_pointer(key, record) = NULL;
    }
    if (key->at.counter_size)
        member_set_integer((char *)record + key->at.counter, key->at.counter_size, 0);
    return true;
}

void key_release(const struct key *key, void *record)
{
    release(NULL, key, record);
}

static bool unshare(void *context, const struct key *key, void *record)
{
    (void)context;
    if (key->at.shape == SHAPE_LIST && *list_pointer(key, record)) {
        size_t size = key_count(key, record) * key->at.stride;
        *list_pointer(key, record) =
            memcpy(allocated(malloc(size + 1)), *list_pointer(key, record), size);
    }
    visit_items(key, record, unshare);
    return true;
}

void key_unshare(const struct key *key, void *record)
{
    unshare(NULL, key, record);
}
