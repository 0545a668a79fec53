#include "settings/reading.h"

#include <stdio.h>
#include <string.h>

#include "settings/members.h"

void reader_blame(struct reader *reader, const struct node *node)
{
    error_prefix(reader->origins.error, "%s ", *reader->name ? reader->name : "The file");
    place_error(node->place, reader->origins.error);
}

size_t reader_enter(struct reader *reader, const char *word)
{
    size_t length = strlen(reader->name), used = length;
    if (used && used < sizeof reader->name - 1)
        reader->name[used++] = '.';
    size_t added = strnlen(word, sizeof reader->name - 1 - used);
    memcpy(reader->name + used, word, added);
    reader->name[used + added] = '\0';
    return length;
}

size_t reader_enter_item(struct reader *reader, size_t index)
{
    char number[24];
    snprintf(number, sizeof number, "%zu", index + 1);
    return reader_enter(reader, number);
}

bool reader_leave(struct reader *reader, size_t length, bool result)
{
    reader->name[length] = '\0';
    return result;
}

void reader_note(struct reader *reader, const void *member, size_t size, struct place place)
{
    if (size)
        origins_note(&reader->origins, member, size, reader->name, place);
}

bool preset_item(struct reader *reader, const struct key *key, void *item)
{
    reader_note(reader, item, key->at.size, (struct place){0});
    return key->type != KEY_RECORD || key_visit_members(key, item, preset_key, reader);
}

bool preset_key(void *context, const struct key *key, void *record)
{
    struct reader *reader = context;
    size_t length = reader_enter(reader, key->name);
    reader_note(reader, (char *)record + key->at.offset, key_extent(key), (struct place){0});
    bool set = true;
    if (key_is_per_joint(key) || key->is_place)
        *origins_tally(&reader->origins, key_item(key, record, 0)) = (struct tally){0};
    if (key->at.shape == SHAPE_ONE && key->type == KEY_RECORD)
        set = preset_item(reader, key, key_item(key, record, 0));
    for (size_t i = 0; set && key->at.shape == SHAPE_EACH && i < key->at.count; i++) {
        size_t outer = reader_enter_item(reader, i);
        set = reader_leave(reader, outer, preset_item(reader, key, key_item(key, record, i)));
    }
    if (set && key->preset) {
        struct node *value = document_value(key->preset, NULL, reader->origins.error);
        set = value && read_key(reader, key, record, value);
        document_free(value);
    }
    return reader_leave(reader, length, set);
}

bool reset_item(struct reader *reader, const struct key *key, void *item)
{
    if (!key->at.size || !key_has_members(key))
        return true;
    key_release(&(struct key){.type = key->type, .keys = key->keys}, item);
    memset(item, 0, key->at.size);
    return preset_item(reader, key, item);
}
