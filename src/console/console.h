/* The terminal console: watches the daemon, and drives it by keys. */
#pragma once

#include <sys/types.h>

#include "console/feed.h"
#include "console/launch.h"

/*
 * Returns when the user quits, with the terminal as it was. `rig` and `trials` are for a simulated
 * daemon of its own. `socket` and `rig` may be NULL.
 */
bool console_run(const char *socket, const char *rig, const char *trials, struct error *error);

/* The rest is shared among the console's own files. */

enum view { VIEW_MAIN, VIEW_HELP, VIEW_PROFILES, VIEW_GAINS, VIEW_TRIALS, VIEW_CONFIRM };
enum { GAINS = 3 };

struct console {
    const char *rig, *trials;
    struct feed feed;
    enum view view;
    struct launch launch;
    int gain; /* the row picked */
    const struct binding *unconfirmed;
    pid_t own_daemon; /* or 0 */
    bool quit;
};

struct binding {
    int key;
    const char *label, *help; /* NULL for another key of the row above */
    void (*act)(struct console *console, const struct binding *binding);
    const char *command;  /* for the daemon */
    const char *question; /* asked first, or NULL */
    enum view view;
    signed char jog[3];
};

/* Ends with a row of no key. */
extern const struct binding bindings[];

struct gain {
    const char *name, *unit;
    double step;
};

extern const struct gain gains[GAINS];

void console_press(struct console *console, int key);
void console_draw(const struct console *console);

/* Starts a simulated daemon that ends with the console. */
void console_start_daemon(struct console *console);
