#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "embedded.h"

enum { SAVED_VERSIONS_MAX = 10000, KEPT_BYTES_MAX = 64 << 20 };

static bool is_shipped(const char *path)
{
    return strncmp(path, SHIPPED, strlen(SHIPPED)) == 0;
}

static struct {
    pthread_mutex_t lock;
    bool on;
    struct kept_file {
        struct kept_file *next;
        char *path, *text;
        size_t size;
    } * files;
} once = {PTHREAD_MUTEX_INITIALIZER, false, NULL};

void files_read_once(bool on)
{
    once.on = on;
    for (struct kept_file *kept; (kept = once.files); free(kept)) {
        once.files = kept->next;
        free(kept->path);
        free(kept->text);
    }
}

/* What cannot be read to its end is not kept, and its reader meets the same trouble. */
static struct kept_file *keep(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    struct kept_file kept = {once.files, .text = allocated(malloc(KEPT_BYTES_MAX))};
    kept.size = fread(kept.text, 1, KEPT_BYTES_MAX, file);
    const bool whole = feof(file);
    fclose(file);
    if (!whole) {
        free(kept.text);
        return NULL;
    }
    kept.text = allocated(realloc(kept.text, kept.size + 1));
    kept.path = file_format("%s", path);
    return once.files = memcpy(allocated(malloc(sizeof kept)), &kept, sizeof kept);
}

static FILE *open_kept(const char *path)
{
    pthread_mutex_lock(&once.lock);
    struct kept_file *kept = once.files;
    while (kept && strcmp(kept->path, path) != 0)
        kept = kept->next;
    kept = kept ? kept : keep(path);
    pthread_mutex_unlock(&once.lock);
    return kept ? fmemopen(kept->text, kept->size, "r") : fopen(path, "re");
}

FILE *file_open(const char *path, struct error *error)
{
    const char *text = is_shipped(path) ? embedded_text(path + strlen(SHIPPED)) : NULL;
    FILE *file = text      ? fmemopen((void *)text, strlen(text), "r")
                 : once.on ? open_kept(path)
                           : fopen(path, "re");
    if (!file)
        error_set(error, STATUS_BAD_INPUT, "Cannot open %s: %s.", path, strerror(errno));
    return file;
}

char *file_read(const char *path, size_t most, size_t *size, struct error *error)
{
    FILE *file = file_open(path, error);
    if (!file)
        return NULL;
    char *text = NULL;
    size_t room = 0;
    for (*size = 0; *size == room && *size <= most;) {
        room = room ? 2 * room : 16384;
        text = allocated(realloc(text, room + 1));
        *size += fread(text + *size, 1, room - *size, file);
    }
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (!problem && *size <= most) {
        text[*size] = '\0';
        return text;
    }
    free(text);
    if (problem)
        error_set(error, STATUS_BAD_INPUT, "Cannot read %s: %s.", path, strerror(problem));
    else
        error_set(error, STATUS_BAD_INPUT, "%s is larger than the limit of %zu MiB.", path,
                  most >> 20);
    return NULL;
}

char *file_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

char *file_beside(const char *from, const char *path)
{
    const char *home = getenv("HOME");
    if (home && strncmp(path, "~/", 2) == 0)
        return file_format("%s%s", home, path + 1);
    const char *slash = from ? strrchr(from, '/') : NULL;
    int folder = slash && path[0] != '/' && !is_shipped(path) ? (int)(slash + 1 - from) : 0;
    return file_format("%.*s%s", folder, folder ? from : "", path);
}

char *file_absolute(const char *path)
{
    char *here = path[0] == '/' || is_shipped(path) ? NULL : getcwd(NULL, 0);
    char *whole = here ? file_format("%s/%s", here, path) : file_format("%s", path);
    free(here);
    return whole;
}

void file_stem(const char *path, char *stem, size_t size)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    snprintf(stem, size, "%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    stem[strcspn(stem, "\n")] = '\0';
    text_make_printable(stem);
}

/* Creates the first of PATH, PATH-2 and so on that does not exist. -1 with errno on failure. */
static int claim_name(const char *path, char **name)
{
    const char *dot = strrchr(path, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    *name = file_format("%s", path);
    for (int version = 2;; version++) {
        int descriptor = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST || version > SAVED_VERSIONS_MAX)
            return descriptor;
        free(*name);
        *name = file_format("%.*s-%d%s", stem, path, version, path + stem);
    }
}

static bool write_settings(int descriptor, const char *comment, const char *text)
{
    char *lines = file_format("%s", comment ? comment : "");
    text_make_printable(lines);
    bool written = true;
    for (char *rest = lines; written && rest && *rest;)
        written = dprintf(descriptor, "# %s\n", strsep(&rest, "\n")) >= 0;
    free(lines);
    return written && dprintf(descriptor, "%s", text) >= 0 && fsync(descriptor) == 0;
}

char *file_save(const char *path, const char *comment, const char *text, struct error *error)
{
    char *name = NULL;
    int descriptor = claim_name(path, &name);
    if (descriptor >= 0 && write_settings(descriptor, comment, text)) {
        close(descriptor);
        return name;
    }
    error_set(error, STATUS_BAD_INPUT, "Cannot write %s: %s.", name, strerror(errno));
    if (descriptor >= 0) {
        close(descriptor);
        unlink(name);
    }
    free(name);
    return NULL;
}
