#include "support/live_daemon.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/check.h"

#define PATIENCE 40.0 /* s */

static pid_t running;

pid_t background(const char *command)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execlp("bash", "bash", "-c", command, NULL);
        _exit(127);
    }
    assert_true(child > 0);
    return child;
}

int await_exit(pid_t process)
{
    int status = 0;
    waitpid(process, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void start_daemon(const char *command)
{
    running = background(command);
    eventually("spillrig status");
}

int signal_daemon(int signal)
{
    pid_t process = running;
    running = 0;
    kill(process, signal);
    return await_exit(process);
}

int end_daemon(void **state)
{
    (void)state;
    return running ? signal_daemon(SIGTERM) : 0;
}

void eventually(const char *format, ...)
{
    char command[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    double until = clock_now() + PATIENCE;
    for (struct ran ran; (ran = shell("%s", command)).status != 0;
         clock_sleep_until(clock_now() + 0.05))
        if (clock_now() > until)
            fail_msg("never succeeded: %s\n%s%s", command, ran.out, ran.err);
}

void await_mid_trial(void)
{
    eventually("spillrig status --json | grep '\"phase\": \"motion\", \"time_s\": [1-9]'");
}
