/*
 * The commands that read trials, as users call them: on a six-minute and a one-hour log of the
 * so101 at 200 Hz, and on a folder of 10,000. It needs 1.5 GB under $TMPDIR while it runs.
 * Usage: bench-trials [MINUTES of the long log]
 */
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/scalar.h"

enum { WORDS_MAX = 12, REPEATS = 3, LISTED = 10000 };

struct cost {
    double wall, cpu; /* s */
    double memory;    /* the most that was resident, MB */
};

static void give_up(const char *what)
{
    fprintf(stderr, "bench-trials: %s failed\n", what);
    exit(EXIT_FAILURE);
}

/* The words of `command` have single spaces between them. A spill is no matter here. */
static struct cost run(const char *program, const char *command)
{
    char line[256], *words[WORDS_MAX] = {(char *)program}, *rest = line;
    snprintf(line, sizeof line, "%s", command);
    for (int i = 1; i < WORDS_MAX - 1; i++)
        words[i] = strsep(&rest, " ");
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    double began = clock_now();
    pid_t child = 0;
    int status = 0;
    struct rusage used = {0};
    if (posix_spawn(&child, program, &quiet, NULL, words, environ) != 0 ||
        wait4(child, &status, 0, &used) < 0 || !WIFEXITED(status) ||
        WEXITSTATUS(status) > (strcmp(words[1], "sim") == 0))
        give_up(command);
    posix_spawn_file_actions_destroy(&quiet);
    double cpu = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                 1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    return (struct cost){clock_now() - began, cpu, (double)used.ru_maxrss / 1024};
}

static struct cost best_of(const char *program, const char *command)
{
    struct cost best = {INFINITY, INFINITY, 0};
    for (int i = 0; i < REPEATS; i++) {
        struct cost cost = run(program, command);
        best = (struct cost){lesser(cost.wall, best.wall), lesser(cost.cpu, best.cpu),
                             greater(cost.memory, best.memory)};
    }
    return best;
}

/* Makes NAME/a.ulg: there and back, ten seconds a time. */
static void make_log(const char *program, const char *name, long minutes)
{
    FILE *profile = fopen("profile.yaml", "w");
    if (!profile)
        give_up("writing a profile");
    fputs("strategy: tilt\nlimits: {spill_risk: none}\nstart: [0.30, -0.18, 0.14]\nsteps:\n",
          profile);
    for (long i = 0; i < 12 * minutes; i++)
        fprintf(profile, "  - move: {to: [0.30, %s, 0.14], duration: 5 s}\n",
                i % 2 ? "-0.18" : "0.18");
    fputs(minutes > 0 ? "" : "  - dwell: 0.1 s\nrate: 20\n", profile);
    fclose(profile);
    char command[128];
    snprintf(command, sizeof command, "sim profile.yaml --out %s/a.ulg", name);
    run(program, command);
}

static void time_readers(const char *program, long minutes)
{
    static const char *const commands[] = {"show a.ulg", "compare a.ulg a.ulg", "export a.ulg",
                                           "report a.ulg --out -", "replay a.ulg"};
    make_log(program, "short", minutes / 10);
    make_log(program, "long", minutes);
    printf("%-10s%6ld min, s%6ld min, s%8s%14s%12s\n", "command", minutes / 10, minutes, "ratio",
           "ratio of CPU", "memory, MB");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct cost costs[2];
        for (int is_long = 0; is_long < 2; is_long++) {
            if (chdir(is_long ? "long" : "short") != 0)
                give_up("entering a folder");
            costs[is_long] = best_of(program, commands[i]);
            if (chdir("..") != 0)
                give_up("leaving a folder");
        }
        printf("%-10.*s%13.3f%13.3f%8.1f%14.1f%12.0f\n", (int)strcspn(commands[i], " "),
               commands[i], costs[0].wall, costs[1].wall, costs[1].wall / costs[0].wall,
               costs[1].cpu / costs[0].cpu, costs[1].memory);
    }
}

static void time_list(const char *program)
{
    static const char *const commands[] = {"list many", "list many --json --sort peak_wave_mm",
                                           "compare many --by pid.kp"};
    make_log(program, "many", 0);
    int original = open("many/a.ulg", O_RDONLY);
    for (int i = 1; i < LISTED; i++) {
        char path[32];
        snprintf(path, sizeof path, "many/%d.ulg", i);
        int copy = creat(path, 0666);
        if (sendfile(copy, original, &(off_t){0}, INT_MAX) <= 0)
            give_up("copying a log");
        close(copy);
    }
    close(original);
    printf("\n%-38s%10s%10s%12s\n", "10,000 trials", "s", "CPU, s", "memory, MB");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct cost cost = best_of(program, commands[i]);
        printf("%-38s%10.3f%10.3f%12.0f\n", commands[i], cost.wall, cost.cpu, cost.memory);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    long minutes = argc > 1 ? strtol(argv[1], NULL, 10) : 60;
    char self[PATH_MAX], program[PATH_MAX + 16], folder[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/spillrig-bench-XXXXXX", temporary ? temporary : "/tmp");
    if (minutes < 10 || !realpath("/proc/self/exe", self) || !mkdtemp(folder) || chdir(folder) != 0)
        give_up("starting (it takes 10 minutes of log or more)");
    snprintf(program, sizeof program, "%s/spillrig", dirname(self));
    time_readers(program, minutes);
    time_list(program);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
