#include "log/ulog.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <zlib.h>

#include "base/error.h"

enum { MARK = sizeof(struct checkpoint), RELEASED_BYTES = 1 << 20 };

/* The first checkpoint from the next block on that knows its own place, or NULL. */
static const struct checkpoint *next_checkpoint(const struct ulog_blocks *blocks)
{
    const unsigned char *at = blocks->bytes + blocks->offset, *end = blocks->bytes + blocks->size;
    for (; (at = memchr(at, *CHECKPOINT_OPENING, (size_t)(end - at))) && end - at >= MARK; at++)
        if (((const struct checkpoint *)at)->at == (uint64_t)(at - blocks->bytes) &&
            memcmp(at, CHECKPOINT_OPENING, CHECKPOINT_OPENING_SIZE) == 0)
            return (const struct checkpoint *)at;
    return NULL;
}

const unsigned char *ulog_next_block(struct ulog_blocks *blocks, size_t *size)
{
    /* What has been read is handed back, so that memory does not grow with the log. */
    for (; blocks->mapped && blocks->released + RELEASED_BYTES <= blocks->offset;
         blocks->released += RELEASED_BYTES)
        madvise((void *)(blocks->bytes + blocks->released), RELEASED_BYTES, MADV_DONTNEED);
    /* Whatever follows the last checkpoint was cut short. */
    for (const struct checkpoint *mark; !blocks->ended && (mark = next_checkpoint(blocks));) {
        const size_t from = blocks->offset;
        const double time = (double)mark->timestamp / 1e6;
        blocks->offset = mark->at + MARK;
        if (mark->from == from && mark->crc == crc32_z(0, blocks->bytes + from,
                                                       blocks->offset - from - sizeof mark->crc)) {
            blocks->time = time;
            blocks->ended = mark->end;
            *size = mark->at - from;
            return blocks->bytes + from;
        }
        if (blocks->damage.count++ == 0)
            blocks->damage = (struct damage){1, from, blocks->offset - 1, blocks->time, time};
    }
    return NULL;
}

/* Names go into CSV files, pages and terminals as they are. */
static bool is_plain(const char *name)
{
    enum { LONGEST = 63 };
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return length > 0 && length <= LONGEST && !name[length];
}

static bool parse_field(char *text, struct field *field)
{
    const char *type = strsep(&text, " ");
    field->name = text;
    for (field->type = 0; text && field->type < FIELD_TYPES; field->type++)
        if (strcmp(type, field_type_name(field->type)) == 0)
            return is_plain(text);
    return false;
}

static bool parse_fields(struct ulog_topic *topic, char *text)
{
    size_t most = 0;
    for (const char *end = text; (end = strchr(end, ';')); end++)
        most++;
    if (most > LOG_FIELDS_MAX || strcmp(strsep(&text, ";"), "uint64_t timestamp") != 0)
        return false;
    struct field *fields = allocated(calloc(most + 1, sizeof *fields));
    topic->topic.fields = fields;
    while (text && *text) {
        struct field *field = &fields[topic->topic.count++];
        if (!parse_field(strsep(&text, ";"), field))
            return false;
        field->offset = topic->size;
        topic->size += field_size(field->type);
    }
    return true;
}

bool ulog_topic_parse(struct ulog_topic *topic, const void *format, size_t size)
{
    *topic = (struct ulog_topic){.text = allocated(strndup(format, size))};
    char *rest = topic->text;
    topic->topic.name = strsep(&rest, ":");
    if (rest && is_plain(topic->topic.name) && parse_fields(topic, rest))
        return true;
    ulog_topic_free(topic);
    return false;
}

void ulog_topic_free(struct ulog_topic *topic)
{
    free((void *)topic->topic.fields);
    free(topic->text);
    *topic = (struct ulog_topic){0};
}
