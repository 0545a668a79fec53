/* A struct that a table of keys describes, as flat YAML. */
#include <stdlib.h>

#include "base/text.h"
#include "settings/table/members.h"

struct writer {
    FILE *out;
    const char *const *names;
    size_t joints, lines;
};

static size_t count_of(const struct writer *writer, const struct key *key, const void *record)
{
    return key_is_per_joint(key) ? writer->joints : key_count(key, record);
}

static bool is_wanted(const struct writer *writer, const char *name)
{
    for (const char *const *wanted = writer->names; wanted && *wanted; wanted++) {
        size_t length = strlen(*wanted);
        if (strncmp(name, *wanted, length) == 0 && (!name[length] || name[length] == '.'))
            return true;
    }
    return !writer->names;
}

static bool begin_line(struct writer *writer, const char *name)
{
    writer->lines++;
    return is_wanted(writer, name) && fprintf(writer->out, "%s: ", name) > 0;
}

/* Whether the row would take a member that is still all zero. */
static bool value_may_be_zero(const struct key *key)
{
    if (key->type == KEY_TEXT)
        return !key_choice(key, 0);
    return (key->least <= 0 && key->most >= 0) || (key->word && key->word_value == 0);
}

/* Whether the item was never given, so that it should stay so when it is read back. */
static bool is_absent(const struct writer *writer, const struct key *key, const char *item)
{
    if (key->preset || key->required || *item || memcmp(item, item + 1, key->at.size - 1) != 0)
        return false;
    return !writer->names || !value_may_be_zero(key);
}

static void write_values(struct writer *writer, const struct key *key, const void *record,
                         const char *name)
{
    size_t count = count_of(writer, key, record);
    bool single = key->at.shape == SHAPE_ONE || key->at.shape == SHAPE_EACH;
    for (size_t i = 1; single && i < count; i++)
        single = memcmp(key_item(key, record, i), key_item(key, record, 0), key->at.size) == 0;
    if (!begin_line(writer, name))
        return;
    fputs(single ? "" : "[", writer->out);
    for (size_t i = 0; i < (single ? 1 : count); i++) {
        fputs(i ? ", " : "", writer->out);
        value_write(writer->out, key, key_item(key, record, i));
    }
    fputs(single ? "\n" : "]\n", writer->out);
}

static void write_key(struct writer *writer, const struct key *key, const void *record,
                      const char *prefix, bool always);

static void write_item(struct writer *writer, const struct key *key, const void *item,
                       const char *name, bool always)
{
    size_t lines = writer->lines;
    if (key->tagged) {
        write_key(writer, key_first(key, item), item, name, true);
    } else if (key->type == KEY_RECORD) {
        for (const struct key *member = key->keys + key->named; member->name; member++)
            write_key(writer, member, item, name, false);
        if (always && writer->lines == lines && begin_line(writer, name))
            fputs("{}\n", writer->out);
    } else if (!is_absent(writer, key, item) && begin_line(writer, name)) {
        value_write(writer->out, key, item);
        fputc('\n', writer->out);
    }
}

/* Whether a struct is wholly at its defaults, and so may lack what its required keys ask for. */
static bool is_untouched(const struct key *key, const void *item)
{
    if (!key->keys || !key->at.size || key->preset)
        return false;
    struct reader reader;
    AUTO_FREE void *fresh = allocated(calloc(1, key->at.size));
    reader_begin(&reader, key->keys, fresh, &(struct error){0});
    reader_end(&reader);
    return memcmp(fresh, item, key->at.size) == 0;
}

static void write_items(struct writer *writer, const struct key *key, const void *record,
                        const char *name, bool always)
{
    for (size_t i = 0; i < count_of(writer, key, record); i++) {
        const char *item = key_item(key, record, i);
        if (!always && !key->at.counter_size && !writer->names && is_untouched(key, item))
            continue;
        write_item(writer, key, item, key_item_name(key, record, i, name).text,
                   always || key->at.counter_size);
    }
}

static void write_key(struct writer *writer, const struct key *key, const void *record,
                      const char *prefix, bool always)
{
    if (key->input_only)
        return;
    const struct key_name whole = key_name(prefix, key->name);
    const char *name = whole.text;
    size_t count = count_of(writer, key, record), absent = 0;
    for (size_t i = 0; !key->keys && !key->at.counter_size && i < count; i++)
        absent += is_absent(writer, key, key_item(key, record, i));

    if (count == 0) {
        if ((always || key->preset || key->required || writer->names) && begin_line(writer, name))
            fputs("none\n", writer->out);
    } else if (key->keys || (absent && !value_may_be_zero(key))) {
        write_items(writer, key, record, name, always);
    } else if (always || absent < count) {
        write_values(writer, key, record, name);
    }
}

char *writer_text(const struct key *keys, const void *record, size_t joints,
                  const char *const *names)
{
    char *text = NULL;
    size_t size = 0;
    struct writer writer = {allocated(open_memstream(&text, &size)), names, joints, 0};
    for (const struct key *key = keys; key->name; key++)
        write_key(&writer, key, record, "", false);
    fclose(writer.out);
    return allocated(text);
}
