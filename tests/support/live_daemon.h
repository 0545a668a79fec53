/* spillrigd as a process of its own, on the test's socket. */
#pragma once

#include <sys/types.h>

#include "support/shell.h"

/* A short trial that starts near the ideal rig's ready pose, and one that lasts until stopped. */
#define SHORT_TRIAL                                                                                \
    "strategy: tilt\nstart: [0.34, 0, 0.24]\nsteps:\n  - move: {to: [0.34, 0.04, 0.24]}\n"
#define LONG_TRIAL                                                                                 \
    "strategy: tilt\nstart: [0.34, 0, 0.24]\nsteps:\n  - sine: {axis: y, amplitude: 80 mm, "       \
    "frequency: 0.5 Hz, duration: 60 s}\n"

/* Runs a shell command in the background; "exec" makes its last program the one of this id. */
pid_t background(const char *command);

/* Its exit status, or 128 and the signal. */
int await_exit(pid_t process);

/* Runs the command, which ends in "exec spillrigd ...", and waits until the daemon answers. */
void start_daemon(const char *command);

/* Sends the signal, and gives the exit status. */
int signal_daemon(int signal);

/* A cmocka teardown. */
int end_daemon(void **state);

/* Fails the test unless the shell command comes to succeed. */
PRINTF_LIKE void eventually(const char *format, ...);

/* Until the trial's steps have run for a second. */
void await_mid_trial(void);
