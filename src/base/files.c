#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "embedded.h"

enum { SAVED_VERSIONS_MAX = 10000, KEPT_BYTES_MAX = 64 << 20 };

static bool is_shipped(const char *path)
{
    return strncmp(path, SHIPPED, strlen(SHIPPED)) == 0;
}

static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;
static json_t *kept; /* the bytes of each path, while files are read once; else NULL */

void files_read_once(bool on)
{
    json_decref(kept);
    kept = on ? json_object() : NULL;
}

/* What cannot be read to its end is not kept, and its reader meets the same trouble. */
static FILE *open_kept(const char *path)
{
    pthread_mutex_lock(&kept_lock);
    FILE *file = json_object_get(kept, path) ? NULL : fopen(path, "re");
    if (file) {
        AUTO_FREE char *bytes = allocated(malloc(KEPT_BYTES_MAX));
        const size_t size = fread(bytes, 1, KEPT_BYTES_MAX, file);
        if (feof(file))
            json_object_set_new_nocheck(kept, path, json_stringn_nocheck(bytes, size));
        fclose(file);
    }
    const json_t *text = json_object_get(kept, path);
    pthread_mutex_unlock(&kept_lock);
    return text ? fmemopen((void *)json_string_value(text), json_string_length(text), "r")
                : fopen(path, "re");
}

FILE *file_open(const char *path, struct error *error)
{
    const char *text = is_shipped(path) ? embedded_text(path + strlen(SHIPPED)) : NULL;
    FILE *file = text   ? fmemopen((void *)text, strlen(text), "r")
                 : kept ? open_kept(path)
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
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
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
    AUTO_FREE char *here = path[0] == '/' || is_shipped(path) ? NULL : getcwd(NULL, 0);
    return here ? file_format("%s/%s", here, path) : file_format("%s", path);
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
    AUTO_FREE char *lines = file_format("%s", comment ? comment : "");
    text_make_printable(lines);
    bool written = true;
    for (char *rest = lines; written && rest && *rest;)
        written = dprintf(descriptor, "# %s\n", strsep(&rest, "\n")) >= 0;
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
