#include "log/log_file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/output.h"

static bool open_new(struct log_file *file)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    file->descriptor = open(file->path, flags, 0666);
    if (file->descriptor < 0 && errno == ENOENT) {
        output_make_folders(file->path);
        file->descriptor = open(file->path, flags, 0666);
    }
    return file->descriptor >= 0;
}

/* A descriptor of the caller's, such as a memfd. One with anything in it counts as existing. */
static bool open_descriptor(struct log_file *file)
{
    struct stat status;
    errno = EEXIST;
    return stat(file->path, &status) == 0 && status.st_size == 0 &&
           (file->descriptor = open(file->path, O_WRONLY | O_CLOEXEC)) >= 0;
}

bool log_file_create(struct log_file *file, const char *path, struct error *error)
{
    errno = ENAMETOOLONG;
    if (snprintf(file->path, sizeof file->path, "%s", path) < PATH_MAX &&
        (fnmatch("/dev/fd/*", path, 0) == 0 ? open_descriptor(file) : open_new(file)))
        return true;
    if (errno == EEXIST)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s exists, and no trial overwrites another. Remove it or choose another name.",
                    path);
    return FAIL(error, STATUS_BAD_INPUT, "cannot make the log %s: %s. Choose another place.", path,
                strerror(errno));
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

bool log_file_create_in(struct log_file *file, const char *directory, struct timespec time,
                        const char *name, struct error *error)
{
    char slug[33];
    make_slug(name, slug, sizeof slug);
    for (long ms = time.tv_nsec / 1000000;; ms++) {
        time_t second = time.tv_sec + ms / 1000;
        char stamp[32];
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&second, &(struct tm){0}));
        errno = ENAMETOOLONG;
        if (snprintf(file->path, sizeof file->path, "%s/%s-%03ld-%s.ulg", directory, stamp,
                     ms % 1000, *slug ? slug : "trial") < PATH_MAX &&
            open_new(file))
            return true;
        if (errno != EEXIST)
            return FAIL(error, STATUS_BAD_INPUT,
                        "cannot make a log in %s: %s. Give another folder with --trials.",
                        directory, strerror(errno));
    }
}

void log_file_sync_name(const struct log_file *file)
{
    struct log_file copy = *file;
    int folder = open(dirname(copy.path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}
