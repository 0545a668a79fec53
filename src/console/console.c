#include "console/console.h"

#include <curses.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

static void become_daemon(const struct console *console, const char *program)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setsid();
    int nowhere = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
    execl(program, "spillrigd", "--plant", "sim", "--rig", console->rig ? console->rig : "so101",
          "--trials", console->trials, "--socket", console->feed.socket ? console->feed.socket : "",
          NULL);
    _exit(STATUS_RIG_FAULT);
}

void console_start_daemon(struct console *console)
{
    char self[PATH_MAX];
    if (console->own_daemon || !realpath("/proc/self/exe", self))
        return;
    AUTO_FREE char *program = file_beside(self, "spillrigd");
    pid_t child = fork();
    if (child == 0)
        become_daemon(console, program);
    console->own_daemon = child > 0 ? child : 0;
}

static void notice_own_daemon_ending(struct console *console)
{
    if (!console->own_daemon || waitpid(console->own_daemon, NULL, WNOHANG) == 0)
        return;
    console->own_daemon = 0;
    feed_note(&console->feed, true,
              "The simulated daemon ended. \"spillrigd --plant sim\" shows why.");
}

/* endwin() is unsafe in a handler, but the program is lost anyway, and the terminal need not be. */
static void restore_and_crash(int number)
{
    endwin(); /* NOLINT(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c) */
    raise(number);
}

static int catch_signals(void)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    const struct sigaction action = {.sa_handler = restore_and_crash,
                                     .sa_flags = (int)SA_RESETHAND};
    sigset_t ending;
    sigemptyset(&ending);
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        sigaction(crashes[i], &action, NULL);
        sigaddset(&ending, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &ending, NULL);
    return signalfd(-1, &ending, SFD_CLOEXEC);
}

static void attend(struct console *console, int ending)
{
    struct pollfd waits[] = {{STDIN_FILENO, POLLIN, 0}, {ending, POLLIN, 0}};
    const bool woken = feed_wait(&console->feed, waits);
    console->quit = (waits[0].revents & ~POLLIN) || waits[1].revents;
    for (int key; !console->quit && (key = getch()) != ERR;)
        if (key != KEY_RESIZE)
            console_press(console, key);
    notice_own_daemon_ending(console);
    if (woken || !console->feed.status || feed_is_stale(&console->feed))
        console_draw(console);
}

bool console_run(const char *socket, const char *rig, const char *trials, struct error *error)
{
    if (!paint_begin())
        return FAIL(error, STATUS_BAD_INPUT,
                    "the console needs a terminal, with TERM naming its kind. In a script, use "
                    "\"spillrig status --json\".");
    int ending = catch_signals();
    AUTO_FREE struct console *console = allocated(calloc(1, sizeof *console));
    *console = (struct console){rig, .trials = trials};
    feed_init(&console->feed, socket);
    while (!console->quit)
        attend(console, ending);
    endwin();
    feed_close(&console->feed);
    if (console->own_daemon) {
        kill(console->own_daemon, SIGTERM);
        waitpid(console->own_daemon, NULL, 0);
    }
    for (int i = 0; i < LAUNCH_LISTS; i++)
        json_decref(console->choices[i]);
    close(ending);
    return true;
}
