#include "support/shell.h"

#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/check.h"

static char folder[] = "/tmp/spillrig-test-XXXXXX";
static pid_t owner;
static json_t *kept; /* all that is handed out, released at exit */

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void clean_up(void)
{
    if (getpid() == owner)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    json_decref(kept);
}

static const char *keep(json_t *text)
{
    json_array_append_new(kept, text);
    return json_string_value(text);
}

__attribute__((constructor)) static void set_up(void)
{
    char program[PATH_MAX];
    if (!mkdtemp(folder) || !realpath("/proc/self/exe", program))
        abort();
    owner = getpid();
    kept = json_array();
    atexit(clean_up);
    const char *build = dirname(dirname(program));
    setenv("BUILD", build, 1);
    setenv("PATH", keep(json_sprintf("%s:%s", build, getenv("PATH"))), 1);
    setenv("SCRATCH", folder, 1);
    setenv("SPILLRIG_TRIALS", scratch_path("trials"), 1);
    setenv("SPILLRIG_SOCKET", scratch_path("socket"), 1);
}

const char *scratch_folder(void)
{
    return folder;
}

const char *scratch_path(const char *name)
{
    return keep(json_sprintf("%s/%s", folder, name));
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    return path;
}

static const char *read_whole(const char *name, char **text)
{
    FILE *file = fopen(scratch_path(name), "r");
    assert_non_null(file);
    size_t size = 0;
    free(*text);
    *text = NULL;
    ssize_t length = getdelim(text, &size, '\0', file);
    fclose(file);
    return length > 0 ? *text : "";
}

__attribute__((format(printf, 1, 0))) static struct ran run(const char *format, va_list arguments)
{
    static char *out, *err;
    char command[8192];
    char line[sizeof command + 64];
    vsnprintf(command, sizeof command, format, arguments);
    snprintf(line, sizeof line, "{ %s\n} </dev/null >$SCRATCH/.out 2>$SCRATCH/.err", command);
    pid_t child = 0;
    int status = 0;
    char *words[] = {"bash", "-c", line, NULL};
    assert_int_equal(posix_spawnp(&child, words[0], NULL, NULL, words, environ), 0);
    waitpid(child, &status, 0);
    return (struct ran){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                        read_whole(".out", &out), read_whole(".err", &err)};
}

struct ran shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct ran ran = run(format, arguments);
    va_end(arguments);
    return ran;
}

json_t *shell_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct ran ran = run(format, arguments);
    va_end(arguments);
    json_t *object = json_loads(ran.out, 0, NULL);
    if (!object || json_object_get(object, "error"))
        fail_msg("exit %d with no result:\n%s%s", ran.status, ran.out, ran.err);
    json_array_append_new(kept, object);
    return object;
}

double number_in(const json_t *object, const char *key)
{
    if (!json_is_number(json_object_get(object, key)))
        fail_msg("no number \"%s\"", key);
    return json_number_value(json_object_get(object, key));
}

const char *text_in(const json_t *object, const char *key)
{
    if (!json_is_string(json_object_get(object, key)))
        fail_msg("no text \"%s\"", key);
    return json_string_value(json_object_get(object, key));
}

const char *outside_data(const char *name)
{
    const char *path = keep(json_sprintf("../shared/data/%s", name));
    if (access(path, R_OK) != 0)
        skip();
    return path;
}
