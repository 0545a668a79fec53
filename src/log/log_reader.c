#include "log/log_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/scalar.h"
#include "base/text.h"
#include "log/ulog.h"

enum { DATA_PREFIX = sizeof(uint16_t) + sizeof(uint64_t) };

static const char *const text_names[] = {"spillrig_format", "about", "settings",
                                         "scene",           "start", "outcome"};

struct log_reader {
    char *path;
    struct ulog_blocks blocks;
    const unsigned char *next, *end; /* what is left of the block */
    struct ulog_topic topics[LOG_TOPICS_MAX];
    size_t topic_count;
    const struct ulog_topic *numbered[LOG_TOPICS_MAX];
    const struct topic *signals, *figures;
    const unsigned char *last_figures;
    struct text {
        char *bytes;
        size_t size;
    } texts[COUNT_OF(text_names)]; /* the latest of each name */
    json_t *about;
};

static const char *log_text(const struct log_reader *reader, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(text_names); i++)
        if (strcmp(name, text_names[i]) == 0)
            return reader->texts[i].bytes;
    return NULL;
}

/* An information message's body is its key's length, the key, "TYPE[N] NAME", and the value. */
static void take_text(struct log_reader *reader, const unsigned char *body, size_t size,
                      bool continued)
{
    const unsigned char *gap = size > 0 && body[0] < size ? memchr(body + 1, ' ', body[0]) : NULL;
    for (size_t i = 0; gap && i < COUNT_OF(text_names); i++) {
        const unsigned char *value = body + 1 + body[0];
        const size_t length = (size_t)(value - gap - 1), added = (size_t)(body + size - value);
        if (strlen(text_names[i]) != length || memcmp(gap + 1, text_names[i], length) != 0)
            continue;
        struct text *text = &reader->texts[i];
        const size_t kept = continued ? text->size : 0;
        text->size = kept + added;
        text->bytes = allocated(realloc(text->bytes, text->size + 1));
        *(char *)mempcpy(text->bytes + kept, value, added) = '\0';
    }
}

static void take_subscription(struct log_reader *reader, const unsigned char *body, size_t size)
{
    enum { NAME_AT = 3 };
    size_t number = size > NAME_AT ? body[1] | (size_t)body[2] << 8 : LOG_TOPICS_MAX;
    for (size_t i = 0; i < reader->topic_count && number < LOG_TOPICS_MAX; i++) {
        const char *name = reader->topics[i].topic.name;
        if (strlen(name) == size - NAME_AT && memcmp(name, body + NAME_AT, size - NAME_AT) == 0)
            reader->numbered[number] = &reader->topics[i];
    }
}

static void take_definition(struct log_reader *reader, char type, const unsigned char *body,
                            size_t size)
{
    if (type == 'I')
        take_text(reader, body, size, false);
    else if (type == 'M' && size > 0)
        take_text(reader, body + 1, size - 1, body[0]);
    else if (type == 'A')
        take_subscription(reader, body, size);
    else if (type == 'F' && reader->topic_count < LOG_TOPICS_MAX)
        reader->topic_count += ulog_topic_parse(&reader->topics[reader->topic_count], body, size);
}

static bool take_data(struct log_reader *reader, const unsigned char *body, size_t size,
                      struct log_message *message)
{
    size_t number = size >= DATA_PREFIX ? body[0] | (size_t)body[1] << 8 : LOG_TOPICS_MAX;
    const struct ulog_topic *topic = number < LOG_TOPICS_MAX ? reader->numbered[number] : NULL;
    if (!topic || size != DATA_PREFIX + topic->size)
        return false;
    *message = (struct log_message){&topic->topic, body + DATA_PREFIX};
    if (message->topic == reader->figures)
        reader->last_figures = message->fields;
    return true;
}

/* The next data message of this block, after taking in whatever comes before it. */
static bool next_in_block(struct log_reader *reader, struct log_message *message)
{
    while (reader->end - reader->next >= ULOG_FRAME_SIZE) {
        const unsigned char *frame = reader->next, *body = frame + ULOG_FRAME_SIZE;
        size_t size = frame[0] | (size_t)frame[1] << 8;
        if (size > (size_t)(reader->end - body))
            break;
        reader->next = body + size;
        if (frame[2] != 'D')
            take_definition(reader, (char)frame[2], body, size);
        else if (take_data(reader, body, size, message))
            return true;
    }
    reader->next = reader->end;
    return false;
}

static bool next_block(struct log_reader *reader)
{
    size_t size = 0;
    const unsigned char *block = ulog_next_block(&reader->blocks, &size);
    reader->next = block ? block : (const unsigned char *)"";
    reader->end = reader->next + size;
    return block != NULL;
}

bool log_next(struct log_reader *reader, struct log_message *message)
{
    while (!next_in_block(reader, message))
        if (!next_block(reader))
            return false;
    return true;
}

const unsigned char *log_next_signals(struct log_reader *reader)
{
    for (struct log_message message; log_next(reader, &message);)
        if (message.topic == reader->signals)
            return message.fields;
    return NULL;
}

double *log_read_signals(struct log_reader *reader, size_t *rows)
{
    const struct topic *topic = reader->signals;
    AUTO_FREE const unsigned char **found = NULL;
    *rows = 0;
    for (const unsigned char *row; (row = log_next_signals(reader)); found[(*rows)++] = row)
        found = grown(found, *rows, sizeof *found);
    double *values = allocated(calloc(*rows * topic->count + 1, sizeof *values));
    for (size_t row = 0; row < *rows; row++)
        for (size_t i = 0; i < topic->count; i++)
            values[i * *rows + row] = topic_value(topic, (int)i, found[row]);
    return values;
}

const struct topic *log_topic(const struct log_reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->topic_count; i++)
        if (strcmp(reader->topics[i].topic.name, name) == 0)
            return &reader->topics[i].topic;
    return NULL;
}

const json_t *log_about(const struct log_reader *reader)
{
    return reader->about;
}

const char *log_settings(const struct log_reader *reader)
{
    const char *text = log_text(reader, "settings");
    return text ? text : "";
}

bool log_sound(const struct log_reader *reader, struct error *error)
{
    const struct damage *damage = &reader->blocks.damage;
    if (damage->count == 0)
        return true;
    char others[64] = "";
    if (damage->count > 1)
        snprintf(others, sizeof others, " In all, %d blocks do.", damage->count);
    return FAIL(error, STATUS_BAD_INPUT,
                "%s is damaged: bytes %zu to %zu, the block from %.2f s to %.2f s, fail their "
                "CRC.%s It was left out; restore the file from a copy.",
                reader->path, damage->from, damage->to, damage->early, damage->late, others);
}

json_t *log_json(const struct log_reader *reader, const char *name)
{
    const char *text = log_text(reader, name);
    json_auto_t *json = text ? json_loads(text, 0, NULL) : NULL;
    return json_is_object(json) ? json_incref(json) : NULL;
}

static bool read_header(struct log_reader *reader, struct error *error)
{
    if (next_block(reader) && reader->end - reader->next >= ULOG_HEADER_SIZE &&
        memcmp(reader->next, ULOG_MAGIC, strlen(ULOG_MAGIC)) == 0) {
        reader->next += ULOG_HEADER_SIZE;
        next_in_block(reader, &(struct log_message){0});
    }
    const char *format = log_text(reader, "spillrig_format");
    if (format && strtol(format, NULL, 10) > LOG_FORMAT)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s has log format %.9s, and this spillrig reads up to %d. Update spillrig.",
                    reader->path, format, LOG_FORMAT);
    reader->about = log_json(reader, "about");
    reader->signals = log_topic(reader, "signals");
    reader->figures = log_topic(reader, "figures");
    if (format && reader->about && reader->signals && topic_find(reader->signals, "t_s") == 0)
        return true;
    return log_sound(reader, error) &&
           FAIL(error, STATUS_BAD_INPUT,
                "%s is not a spillrig trial's log, or is cut short within its header",
                reader->path);
}

static bool map_file(const char *path, struct ulog_blocks *blocks, struct error *error)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {0};
    const void *bytes = file >= 0 && fstat(file, &status) == 0 ? "" : MAP_FAILED;
    const size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (size > 0)
        bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        error_set(error, STATUS_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    *blocks = (struct ulog_blocks){bytes, size, .mapped = size > 0};
    return bytes != MAP_FAILED;
}

static struct log_reader *new_reader(const char *path, struct ulog_blocks blocks)
{
    struct log_reader *reader = allocated(calloc(1, sizeof *reader));
    reader->path = allocated(strdup(path));
    reader->blocks = blocks;
    return reader;
}

static struct log_reader *with_header(struct log_reader *reader, struct error *error)
{
    if (read_header(reader, error))
        return reader;
    log_close(reader);
    return NULL;
}

struct log_reader *log_open(const char *path, struct error *error)
{
    struct ulog_blocks blocks;
    return map_file(path, &blocks, error) ? with_header(new_reader(path, blocks), error) : NULL;
}

struct log_reader *log_open_bytes(const char *name, const void *bytes, size_t size,
                                  struct error *error)
{
    return with_header(new_reader(name, (struct ulog_blocks){bytes, .size = size}), error);
}

void log_close(struct log_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < reader->topic_count; i++)
        ulog_topic_free(&reader->topics[i]);
    for (size_t i = 0; i < COUNT_OF(text_names); i++)
        free(reader->texts[i].bytes);
    if (reader->blocks.mapped)
        munmap((void *)reader->blocks.bytes, reader->blocks.size);
    free(reader->path);
    json_decref(reader->about);
    free(reader);
}

static json_t *unfinished_summary(const struct log_reader *reader)
{
    const char *why = reader->blocks.damage.count > 0
                          ? "it is damaged, and its verdict is lost"
                          : "the trial is still running, or its program was killed, lost power or "
                            "ran out of disk";
    json_t *summary =
        json_pack("{s:s, s:o}", "verdict", "aborted", "reason",
                  json_sprintf("The log breaks off at %.2f s: %s.", reader->blocks.time, why));
    json_object_update_missing(summary, reader->about);
    json_t *marks = json_object();
    for (size_t i = 0; reader->last_figures && i < reader->figures->count; i++) {
        const char *name = reader->figures->fields[i].name;
        size_t prefix = strncmp(name, "mark_", 5) == 0 ? 5 : 0;
        json_object_set_new(
            prefix ? marks : summary, name + prefix,
            json_finite(topic_value(reader->figures, (int)i, reader->last_figures)));
    }
    json_object_set_new(summary, "marks", marks);
    json_object_set_new(summary, "logged_s", json_real(reader->blocks.time));
    return summary;
}

/* A trial's id is its file's name, so that copying or renaming a log needs nothing more. */
static json_t *named(json_t *summary, const struct log_reader *reader, bool complete)
{
    const char *path = reader->path;
    if (!json_object_get(summary, "logged_s"))
        json_object_set_new(summary, "logged_s", json_real(reader->blocks.time));
    AUTO_FREE char *id = allocated(strdup(basename(path)));
    char *ending = strrchr(id, '.');
    if (ending && strcmp(ending, ".ulg") == 0)
        *ending = '\0';
    json_object_set_new(summary, "id", json_printable(id));
    json_object_set_new(summary, "log", json_path(path));
    json_object_set_new(summary, "complete", json_boolean(complete));
    return summary;
}

json_t *log_summary(struct log_reader *reader)
{
    while (log_next(reader, &(struct log_message){0}))
        continue;
    json_t *outcome = reader->blocks.ended ? log_json(reader, "outcome") : NULL;
    return named(outcome ? outcome : unfinished_summary(reader), reader, outcome != NULL);
}

static json_t *last_block_outcome(struct log_reader *reader)
{
    struct ulog_blocks *blocks = &reader->blocks;
    if (blocks->size < sizeof(struct checkpoint))
        return NULL;
    const struct checkpoint *mark = (const void *)(blocks->bytes + blocks->size - sizeof *mark);
    if (!mark->end || mark->at != blocks->size - sizeof *mark || mark->from > mark->at)
        return NULL;
    blocks->offset = mark->from;
    blocks->released = blocks->size; /* nothing before it has been touched */
    if (next_block(reader))
        next_in_block(reader, &(struct log_message){0});
    return log_json(reader, "outcome");
}

json_t *log_peek_summary(const char *path, struct error *error)
{
    struct ulog_blocks blocks;
    if (!map_file(path, &blocks, error))
        return NULL;
    struct log_reader *reader = new_reader(path, blocks);
    json_t *summary = last_block_outcome(reader);
    summary = summary ? named(summary, reader, true) : NULL;
    log_close(reader);
    if (summary)
        return summary;
    reader = log_open(path, error);
    summary = reader ? log_summary(reader) : NULL;
    log_close(reader);
    return summary;
}
