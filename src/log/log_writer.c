#include "log/log_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/files.h"
#include "base/scalar.h"
#include "base/text.h"
#include "log/output.h"
#include "log/ulog.h"
#include "version.h"

enum { BLOCK_BYTES = 256 << 10, PIECE_BYTES = 60000 };

/* A crash loses the open block and the one on its way to the disk: together, under a second. */
static const uint64_t block_us = 250000;

struct packing {
    struct field_copy copy;
    size_t size; /* of the fields, bytes */
};

struct log_writer {
    int file;
    char *path;
    bool offline;
    int failure;
    json_t *about;
    struct packing topics[LOG_TOPICS_MAX];
    unsigned char *block;
    size_t size, capacity;
    uint64_t written;             /* bytes in the file */
    uint64_t latest, last_closed; /* timestamps of the last message and checkpoint */
};

static unsigned char *extend(struct log_writer *writer, size_t size)
{
    if (writer->size + size > writer->capacity) {
        writer->capacity = 2 * (writer->size + size);
        writer->block = allocated(realloc(writer->block, writer->capacity));
    }
    writer->size += size;
    return writer->block + writer->size - size;
}

/* Frames a message and gives the place for its contents. */
static unsigned char *message(struct log_writer *writer, char type, size_t size)
{
    unsigned char *frame = extend(writer, ULOG_FRAME_SIZE + size);
    memcpy(frame, &(uint16_t){(uint16_t)size}, sizeof(uint16_t));
    frame[2] = (unsigned char)type;
    return frame + ULOG_FRAME_SIZE;
}

/* An information message: 'I', or 'M' for one that may continue the last of its name. */
static void put_piece(struct log_writer *writer, char type, bool continued, const char *name,
                      const void *bytes, size_t size)
{
    char key[128];
    size_t key_size = snprintf(key, sizeof key, "char[%zu] %s", size, name);
    unsigned char *out = message(writer, type, (type == 'M') + 1 + key_size + size);
    if (type == 'M')
        *out++ = continued;
    *out++ = (unsigned char)key_size;
    memcpy(mempcpy(out, key, key_size), bytes, size);
}

static void put_text(struct log_writer *writer, const char *name, const char *text)
{
    size_t size = strlen(text);
    for (size_t done = 0, piece = 0; done < size; done += piece) {
        piece = size - done < PIECE_BYTES ? size - done : PIECE_BYTES;
        /* Other readers decode each piece alone, so none may end inside a character. */
        for (int back = 0; back < 3 && (text[done + piece] & 0xc0) == 0x80; back++)
            piece--;
        put_piece(writer, size <= PIECE_BYTES ? 'I' : 'M', done > 0, name, text + done, piece);
    }
}

static void put_json(struct log_writer *writer, const char *name, const json_t *value)
{
    AUTO_FREE char *text = allocated(json_dumps(value, JSON_COMPACT));
    put_text(writer, name, text);
}

static void put_format(struct log_writer *writer, const char *format)
{
    size_t size = strlen(format);
    memcpy(message(writer, 'F', size), format, size);
}

static struct packing define_topic(struct log_writer *writer, const struct topic *topic,
                                   int joint_count)
{
    AUTO_FREE struct field *packed = allocated(calloc(topic->count, sizeof *packed));
    AUTO_FREE char *format = NULL;
    size_t length = 0, size = 0, count = 0;
    FILE *out = allocated(open_memstream(&format, &length));
    fprintf(out, "%s:uint64_t timestamp;", topic->name);
    for (const struct field *field = topic->fields; field < topic->fields + topic->count; field++) {
        if (field->joint > joint_count)
            continue;
        packed[count++] = (struct field){.name = field->name, .type = field->type, .offset = size};
        size += field_size(field->type);
        fprintf(out, "%s %s;", field_type_name(field->type), field->name);
    }
    fclose(out);
    put_format(writer, format);
    return (struct packing){field_copy_plan(topic, &(struct topic){topic->name, packed, count}),
                            size};
}

static void subscribe(struct log_writer *writer, uint16_t number, const char *name)
{
    size_t size = strlen(name);
    unsigned char *out = message(writer, 'A', 1 + sizeof number + size);
    *out++ = 0;
    memcpy(mempcpy(out, &number, sizeof number), name, size);
}

static void put_header(struct log_writer *writer, const struct log_request *request)
{
    enum { FLAGS_SIZE = 40 };
    static const char opening[ULOG_HEADER_SIZE] = ULOG_MAGIC "\x01";
    memcpy(extend(writer, sizeof opening), opening, sizeof opening);
    memset(message(writer, 'B', FLAGS_SIZE), 0, FLAGS_SIZE);
    AUTO_FREE char *format = file_format("%d", LOG_FORMAT);
    put_text(writer, "sys_name", "spillrig");
    put_text(writer, "ver_sw", SPILLRIG_VERSION);
    put_text(writer, "spillrig_format", format);
    put_json(writer, "about", writer->about);
    put_text(writer, "settings", request->settings);
    if (request->scene)
        put_json(writer, "scene", request->scene);
    put_format(writer, CHECKPOINT_FORMAT);
    for (size_t i = 0; i < request->topic_count; i++)
        writer->topics[i] = define_topic(writer, &request->topics[i], request->joint_count);
    subscribe(writer, 0, "checkpoint");
    for (size_t i = 0; i < request->topic_count; i++)
        subscribe(writer, (uint16_t)(i + 1), request->topics[i].name);
}

/* Gives an errno or 0. */
static int store_block(struct log_writer *writer)
{
    int file = writer->file;
    for (size_t done = 0; done < writer->size;) {
        ssize_t count = pwrite(file, writer->block + done, writer->size - done,
                               (off_t)(writer->written + done));
        if (count < 0 && errno != EINTR)
            return errno;
        done += count > 0 ? (size_t)count : 0;
    }
    return writer->offline || fdatasync(file) == 0 ? 0 : errno;
}

static int close_block(struct log_writer *writer, bool end)
{
    struct checkpoint mark = {.timestamp = writer->latest,
                              .from = writer->written,
                              .at = writer->written + writer->size,
                              .end = end};
    memcpy(&mark, CHECKPOINT_OPENING, CHECKPOINT_OPENING_SIZE);
    memcpy(extend(writer, sizeof mark), &mark, sizeof mark);
    uint32_t crc = (uint32_t)crc32_z(0, writer->block, writer->size - sizeof crc);
    memcpy(writer->block + writer->size - sizeof crc, &crc, sizeof crc);

    int failure = store_block(writer);
    if (!failure)
        writer->written += writer->size;
    else if (ftruncate(writer->file, (off_t)writer->written) != 0)
        failure = errno;
    writer->size = 0;
    writer->last_closed = writer->latest;
    return failure;
}

static void release(struct log_writer *writer)
{
    for (size_t i = 0; i < LOG_TOPICS_MAX; i++)
        field_copy_free(&writer->topics[i].copy);
    json_decref(writer->about);
    free(writer->block);
    free(writer->path);
    free(writer);
}

static json_t *utc_text(struct timespec time)
{
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime_r(&time.tv_sec, &(struct tm){0}));
    return json_sprintf("%s.%06ldZ", date, time.tv_nsec / 1000);
}

/* Makes the file's name survive a power cut. */
static void sync_name(const char *path)
{
    AUTO_FREE char *here = file_beside(path, ".");
    const int folder = open(here, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static bool begin(struct log_writer *writer, const struct log_request *request, struct error *error)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *name = json_text(writer->about, "profile");
    writer->file =
        output_create_log(request->path, request->directory, now, name, &writer->path, error);
    if (writer->file < 0)
        return false;
    json_object_set_new(writer->about, "started", utc_text(now));
    json_object_set_new(writer->about, "version", json_string(SPILLRIG_VERSION));
    put_header(writer, request);
    int failure = close_block(writer, false);
    if (failure) {
        close(writer->file);
        unlink(writer->path);
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write the log %s: %s. Make room, or choose another place.",
                    writer->path, strerror(failure));
    }
    if (!writer->offline)
        sync_name(writer->path);
    return true;
}

struct log_writer *log_create(const struct log_request *request, struct error *error)
{
    /* A limit on file size must fail the write, like a full disk, and not kill the controller. */
    struct sigaction usual; /* a program that uses the library may have a handler of its own */
    if (sigaction(SIGXFSZ, NULL, &usual) == 0 && usual.sa_handler == SIG_DFL)
        signal(SIGXFSZ, SIG_IGN);
    struct log_writer *writer = allocated(calloc(1, sizeof *writer));
    writer->offline = request->offline;
    writer->about = request->about;
    bool begun = begin(writer, request, error);
    json_decref(request->scene);
    if (begun)
        return writer;
    release(writer);
    return NULL;
}

const char *log_writer_path(const struct log_writer *writer)
{
    return writer->path;
}

void log_write(struct log_writer *writer, size_t topic, double time, const void *source)
{
    if (writer->failure)
        return;
    const struct packing *packing = &writer->topics[topic];
    uint16_t number = (uint16_t)(topic + 1);
    writer->latest = (uint64_t)(greater(time, 0) * 1e6 + 0.5);
    unsigned char *out =
        message(writer, 'D', sizeof number + sizeof writer->latest + packing->size);
    out = mempcpy(out, &number, sizeof number);
    out = mempcpy(out, &writer->latest, sizeof writer->latest);
    field_copy(&packing->copy, source, out);
    if (writer->size >= 2 * (size_t)BLOCK_BYTES)
        log_checkpoint(writer);
}

void log_attach(struct log_writer *writer, const char *name, json_t *value)
{
    if (!writer->failure)
        put_json(writer, name, value);
    json_decref(value);
}

bool log_checkpoint_due(const struct log_writer *writer)
{
    return writer->size >= BLOCK_BYTES || writer->latest >= writer->last_closed + block_us;
}

void log_checkpoint(struct log_writer *writer)
{
    if (!writer->failure && writer->size > 0)
        writer->failure = close_block(writer, false);
}

int log_failure(const struct log_writer *writer)
{
    return writer->failure;
}

int log_finish(struct log_writer *writer, json_t *outcome)
{
    bool had_failed = writer->failure != 0;
    log_checkpoint(writer);
    /* The outcome has a small block of its own, which `list` reads alone and a full disk may take.
     * One that was judged before the failure is untrue of this log, and is left out. */
    int failure = writer->failure;
    if (had_failed || !failure) {
        json_object_update(writer->about, outcome);
        json_object_del(writer->about, "log");
        put_json(writer, "outcome", writer->about);
        failure = close_block(writer, true);
    }
    if (close(writer->file) != 0 && !failure)
        failure = errno;
    failure = writer->failure ? writer->failure : failure;
    json_decref(outcome);
    release(writer);
    return failure;
}
