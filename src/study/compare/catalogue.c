#include "study/compare/catalogue.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "log/log_reader.h"
#include "log/notes.h"

#define ENDING ".ulg"

json_t *trial_summary(const char *path, struct error *error)
{
    json_auto_t *summary = log_peek_summary(path, error);
    return summary && notes_join(summary, path, error) ? json_incref(summary) : NULL;
}

time_t trial_started(const json_t *summary)
{
    struct tm parts = {0};
    return strptime(json_text(summary, "started"), "%FT%T", &parts) ? timegm(&parts) : 0;
}

/* The path of each log in the folder. JSON only holds them: they need not be UTF-8. */
static json_t *logs_in(const char *directory, struct error *error)
{
    DIR *folder = opendir(directory);
    if (!folder && errno != ENOENT) {
        error_set(error, STATUS_BAD_INPUT, "cannot read the folder %s: %s", directory,
                  strerror(errno));
        return NULL;
    }
    json_t *paths = json_array();
    const char *slash = *directory && directory[strlen(directory) - 1] == '/' ? "" : "/";
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *ending = strrchr(entry->d_name, '.');
        char path[PATH_MAX];
        if (!ending || strcmp(ending, ENDING) != 0 || entry->d_name[0] == '.')
            continue;
        snprintf(path, sizeof path, "%s%s%s", directory, slash, entry->d_name);
        json_array_append_new(paths, json_string_nocheck(path));
    }
    if (folder)
        closedir(folder);
    return paths;
}

static json_t *by_age(json_t *trials)
{
    trials_sort(trials, "id", &(struct error){0});
    trials_sort(trials, "started", &(struct error){0});
    return trials;
}

json_t *catalogue_read(const char *directory, FILE *problems, struct error *error)
{
    json_auto_t *paths = logs_in(directory, error);
    json_t *trials = paths ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(paths); i++) {
        struct error problem;
        const char *path = json_item_text(paths, i);
        json_t *summary = log_peek_summary(path, &problem);
        json_array_append_new(trials, summary);
        if (!summary || !notes_join(summary, path, &problem))
            fprintf(problems, "%s\n", problem.text);
    }
    return by_age(trials);
}

struct dated {
    const char *path;
    time_t changed;
};

static int by_latest_change(const void *left, const void *right)
{
    time_t a = ((const struct dated *)left)->changed;
    time_t b = ((const struct dated *)right)->changed;
    return (a < b) - (a > b);
}

/* Whether a trial in a file last changed then must have begun before this one. */
static bool is_older(time_t changed, const json_t *trial)
{
    const time_t coarsest_clock = 3; /* of any file system, s */
    return trial && changed + coarsest_clock < trial_started(trial);
}

/* At least the newest `count` trials, oldest first. Only logs written lately need be read. */
static json_t *newest_of(const json_t *paths, size_t count)
{
    size_t total = json_array_size(paths);
    AUTO_FREE struct dated *files = allocated(calloc(total + 1, sizeof *files));
    for (size_t i = 0; i < total; i++) {
        struct stat status = {0};
        stat(json_item_text(paths, i), &status);
        files[i] = (struct dated){json_item_text(paths, i), status.st_mtime};
    }
    qsort(files, total, sizeof *files, by_latest_change);
    json_t *trials = json_array();
    const json_t *oldest = NULL; /* of the first `count` that were read */
    for (size_t i = 0; i < total; i++) {
        if (json_array_size(trials) >= count && is_older(files[i].changed, oldest))
            break;
        json_t *trial = log_peek_summary(files[i].path, &(struct error){0});
        if (json_array_append_new(trials, trial) == 0 && json_array_size(trials) <= count &&
            (!oldest || trial_started(trial) < trial_started(oldest)))
            oldest = trial;
    }
    return by_age(trials);
}

static char *find_recent(const char *directory, const char *name, size_t back, struct error *error)
{
    json_auto_t *paths = logs_in(directory, error), *trials = newest_of(paths, back + 1);
    const size_t count = json_array_size(trials);
    if (back < count)
        return allocated(strdup(json_text(json_array_get(trials, count - 1 - back), "log")));
    if (paths)
        error_set(error, STATUS_BAD_INPUT,
                  "there is no \"%s\": %s has %zu trial%s. Run one, or give another folder with "
                  "--trials.",
                  name, directory, count, count == 1 ? "" : "s");
    return NULL;
}

static char *find_by_part(const char *directory, const char *name, struct error *error)
{
    json_auto_t *paths = logs_in(directory, error);
    const char *found[2] = {NULL, NULL};
    size_t count = 0;
    for (size_t i = 0; *name && i < json_array_size(paths); i++)
        if (strstr(basename(json_item_text(paths, i)), name))
            found[count++ > 0] = json_item_text(paths, i);
    if (count > 1)
        error_set(error, STATUS_BAD_INPUT,
                  "%zu trials have \"%s\" in their id, such as %s and %s. Give more of it.", count,
                  name, basename(found[0]), basename(found[1]));
    else if (paths && count == 0)
        error_set(error, STATUS_BAD_INPUT,
                  "there is no file or folder %s, and no trial of that id in %s. \"spillrig list\" "
                  "shows them.",
                  name, directory);
    return count == 1 ? allocated(strdup(found[0])) : NULL;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

const char *trial_folder(void)
{
    const char *named = getenv("SPILLRIG_TRIALS");
    return named && *named ? named : "trials";
}

char *trial_find(const char *directory, const char *name, struct error *error)
{
    const char *back = strncmp(name, "last~", 5) == 0 ? name + 5 : "";
    if (strcmp(name, "last") == 0 || (*back && !back[strspn(back, "0123456789")]))
        return find_recent(directory, name, strtoul(back, NULL, 10), error);
    char path[PATH_MAX];
    if (is_file(name))
        return allocated(strdup(name));
    snprintf(path, sizeof path, "%s/%s" ENDING, directory, name);
    if (!is_file(path) && strchr(name, '/'))
        snprintf(path, sizeof path, "%s" ENDING, name);
    return is_file(path) ? allocated(strdup(path)) : find_by_part(directory, name, error);
}
