#include "log/log_topic.h"

#include <stdlib.h>

#include "base/error.h"
#include "log/ulog.h"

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

static bool parse_fields(struct log_topic *topic, char *text)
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

bool log_topic_parse(struct log_topic *topic, const void *format, size_t size)
{
    *topic = (struct log_topic){.text = allocated(strndup(format, size))};
    char *rest = topic->text;
    topic->topic.name = strsep(&rest, ":");
    if (rest && is_plain(topic->topic.name) && parse_fields(topic, rest))
        return true;
    log_topic_free(topic);
    return false;
}

void log_topic_free(struct log_topic *topic)
{
    free((void *)topic->topic.fields);
    free(topic->text);
    *topic = (struct log_topic){0};
}
