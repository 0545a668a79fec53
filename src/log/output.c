#include "log/output.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stb/stb_sprintf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/scalar.h"
#include "base/text.h"
#include "log/notes.h"
#include "log/ulog.h"

static bool is_log(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char opening[sizeof ULOG_MAGIC - 1];
    bool found = fread(opening, sizeof opening, 1, file) == 1 &&
                 memcmp(opening, ULOG_MAGIC, sizeof opening) == 0;
    fclose(file);
    return found;
}

/* What the file is, if it is of a kind that no output replaces; else NULL. */
static const char *kept_kind(const char *path)
{
    static const struct {
        const char *pattern, *kind;
    } kinds[] = {{"*.yaml", "a file of settings"},
                 {"*.yml", "a file of settings"},
                 {"*.urdf", "a file of settings"},
                 {"*" NOTES_FILE, "a trial's notes"},
                 {"*" NOTES_WAVE_FILE, "a trial's measured wave"}};
    char real[PATH_MAX];
    if (!realpath(path, real))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fnmatch(kinds[i].pattern, path, FNM_CASEFOLD) == 0 ||
            fnmatch(kinds[i].pattern, real, FNM_CASEFOLD) == 0)
            return kinds[i].kind;
    return is_log(path) ? "a trial's log" : NULL;
}

void output_make_folders(const char *path)
{
    AUTO_FREE char *copy = allocated(strdup(path));
    for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
}

/* /dev/fd/N is a descriptor of the caller's, such as a memfd. If it is empty, it counts as new. */
static int open_new(const char *path)
{
    struct stat status;
    if (fnmatch("/dev/fd/*", path, 0) == 0 && stat(path, &status) == 0 && status.st_size == 0)
        return open(path, O_WRONLY | O_CLOEXEC);
    output_make_folders(path);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

/* Keeps what is safe in a file name and on a command line. */
static void make_slug(const char *name, char *slug, size_t size)
{
    size_t length = 0;
    for (; *name && length + 1 < size; name++) {
        if (isascii(*name) && isalnum((unsigned char)*name))
            slug[length++] = *name;
        else if (length > 0 && slug[length - 1] != '-')
            slug[length++] = '-';
    }
    if (length > 0 && slug[length - 1] == '-')
        length--;
    slug[length] = '\0';
}

int output_create_log(const char *path, const char *directory, struct timespec time,
                      const char *name, char **made, struct error *error)
{
    char slug[33], stamp[32];
    make_slug(name, slug, sizeof slug);
    for (long ms = time.tv_nsec / 1000000;; ms++, free(*made)) {
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S",
                 localtime_r(&(time_t){time.tv_sec + ms / 1000}, &(struct tm){0}));
        *made = path ? file_format("%s", path)
                     : file_format("%s/%s-%03ld-%s.ulg", directory, stamp, ms % 1000,
                                   *slug ? slug : "trial");
        const int file = open_new(*made);
        if (file >= 0)
            return file;
        if (path || errno != EEXIST)
            break;
    }
    if (errno == EEXIST)
        error_set(error, STATUS_BAD_INPUT,
                  "%s exists, and no trial overwrites another. Remove it or choose another name.",
                  path);
    else
        error_set(error, STATUS_BAD_INPUT, "cannot make a log %s %s: %s. %s", path ? "at" : "in",
                  path ? path : directory, strerror(errno),
                  path ? "Choose another place." : "Give another folder with --trials.");
    return -1;
}

FILE *output_open(const char *path, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return stdout;
    const char *kind = kept_kind(path);
    if (kind) {
        error_set(error, STATUS_BAD_INPUT,
                  "%s is %s, and nothing overwrites one. Choose another name.", path, kind);
        return NULL;
    }
    FILE *out = fopen(path, "we");
    if (!out)
        error_set(error, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
    return out;
}

bool output_close(FILE *out, const char *path, struct error *error)
{
    bool written = fflush(out) == 0 && !ferror(out);
    if (out != stdout && fclose(out) != 0)
        written = false;
    return written || FAIL(error, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}

void output_markup(FILE *out, const char *text)
{
    AUTO_FREE char *copy = allocated(strdup(text));
    text_make_printable(copy);
    for (const char *next = copy; *next; next++) {
        if (strncmp(next, "\xef\xbf\xbe", 3) == 0 || strncmp(next, "\xef\xbf\xbf", 3) == 0)
            next += 2; /* XML forbids these two characters */
        else if (strchr("<>&\"'", *next))
            fprintf(out, "&#%d;", *next);
        else
            fputc(*next, out);
    }
}

char *output_number(char *out, double value, int digits)
{
    return out + stbsp_sprintf(out, "%.*g", digits, value + 0.0); /* adding 0 turns -0 into 0 */
}

void output_row(FILE *out, double time, const double *values, size_t count, int digits)
{
    char cell[OUTPUT_NUMBER_SIZE + 1] = ",", *number = cell + 1;
    fwrite_unlocked(number, 1, output_number(number, time, 14) - number, out);
    for (const double *value = values; value < values + count; value++) {
        const char *end = isfinite(*value) ? output_number(number, *value, digits) : number;
        fwrite_unlocked(cell, 1, end - cell, out);
    }
    fputc_unlocked('\n', out);
}
