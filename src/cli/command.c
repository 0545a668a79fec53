#include "cli/command.h"

#include <stdarg.h>
#include <unistd.h>

#include "api/plugin.h"
#include "base/clock.h"
#include "report/junit.h"

#define QUIET_TIME 1.0    /* before a progress bar shows, s */
#define REDRAW_PERIOD 0.1 /* s */

static struct settings settings;
static double next_draw;
static bool drawn;

void say(const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    va_end(arguments);
    text_make_printable(text);
    fputs(text, cli.text);
}

void add_result(json_t *members)
{
    json_object_update_new(cli.result, members);
}

json_t *tell_lines(const char *indent, const char *lines)
{
    for (const char *line = lines, *end; (end = strchr(line, '\n')); line = end + 1)
        say("%s%.*s\n", indent, (int)(end - line), line);
    return json_lines(lines);
}

void tell_outcome(json_t *outcome)
{
    check(outcome);
    cli.status = client_verdict(outcome);
    junit_add(cli.junit, NULL, outcome);
    outcome_print(cli.text, outcome);
    add_result(outcome);
}

bool ask_yes(const char *question)
{
    char answer[16] = "";
    fflush(stdout);
    fprintf(stderr, "%s [y/N] ", question);
    if (!fgets(answer, sizeof answer, stdin))
        fputc('\n', stderr);
    answer[strcspn(answer, " \r\n")] = '\0';
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

void progress_draw(const char *stage, double share)
{
    static const char bar[] = "##############################";
    const double now = clock_now();
    if (next_draw == 0)
        next_draw = now + QUIET_TIME;
    if (now < next_draw || !isatty(STDERR_FILENO))
        return;
    next_draw = now + REDRAW_PERIOD;
    drawn = true;
    const int width = (int)sizeof bar - 1;
    fprintf(stderr, "%-10s [%-*.*s] %3.0f %%\033[K\r", stage, width,
            (int)(width * clamp(share, 0, 1)), bar, 100 * share);
}

void progress_end(void)
{
    if (drawn)
        fputs("\033[K", stderr);
    drawn = false;
    next_draw = 0;
}

void override(const char *key, const char *value)
{
    if (!value)
        return;
    REQUIRE(cli.sources.set_count < OVERRIDES_MAX,
            "too many overrides; put them in one --with file.");
    cli.sources.set[cli.sources.set_count++] = file_format("%s=%s", key, value);
}

struct settings *own_settings(void)
{
    settings_free(&settings);
    check(settings_load(&settings, &cli.sources, &cli.error));
    return &settings;
}

struct settings *logged_settings(const char *text, const struct settings_sources *changes)
{
    settings_free(&settings);
    check(settings_from_text(&settings, text, changes, &cli.error));
    return &settings;
}

struct settings *remote_settings(void)
{
    json_auto_t *reply = ask_daemon("settings");
    return logged_settings(json_text(reply, "settings"), &cli.sources);
}

const struct outside_controller *own_controller(void)
{
    static struct outside_controller *controller; /* kept until the program ends */
    if (cli.controller && !controller)
        controller = plugin_open(cli.controller, &cli.error);
    check(controller || !cli.controller);
    return controller;
}

json_t *ask_daemon(const char *command)
{
    json_t *reply = client_ask(cli.socket, command, &cli.error);
    check(reply);
    return reply;
}

long daemon_stops(void)
{
    const long stops = client_stops(cli.socket, &cli.error);
    check(stops);
    return stops;
}

const char *log_of(const char *trial)
{
    static char *path;
    free(path);
    path = trial_find(cli.trials, trial, &cli.error);
    check(path);
    return path;
}
