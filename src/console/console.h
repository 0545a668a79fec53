/* The terminal console: watches the daemon, and drives it by keys. */
#pragma once

#include <sys/types.h>

#include "console/feed.h"
#include "console/paint.h"

/*
 * Returns when the user quits, with the terminal as it was. `rig` and `trials` are for a simulated
 * daemon of its own. `socket` and `rig` may be NULL.
 */
bool console_run(const char *socket, const char *rig, const char *trials, struct error *error);

/* The rest is shared among the console's own files. */

enum view { VIEW_MAIN, VIEW_HELP, VIEW_PROFILES, VIEW_GAINS, VIEW_TRIALS, VIEW_CONFIRM };
enum { GAINS = 3 };

/* The lists from which a trial is picked. The profiles stand beside the others, which are rows. */
enum { LAUNCH_STRATEGY, LAUNCH_CUP, LAUNCH_FILL, LAUNCH_REPEATS, LAUNCH_PROFILE, LAUNCH_LISTS };

struct console {
    const char *rig, *trials;
    struct feed feed;
    enum view view;
    json_t *choices[LAUNCH_LISTS]; /* arrays of text */
    int picks[LAUNCH_LISTS];       /* kept from one trial to the next */
    int launch_row, gain;          /* the rows picked */
    const struct binding *unconfirmed;
    pid_t own_daemon; /* or 0 */
    bool quit;
};

/* What a key does, in this order. Ends with a row of no key. */
extern const struct binding {
    int key;
    const char *label, *help; /* NULL for another key of the row above */
    const char *question;     /* asked first, or NULL */
    const char *command;      /* for the daemon, or NULL */
    signed char jog[3];
    void (*act)(struct console *console); /* or NULL */
    enum view view;
} bindings[];

extern const struct gain {
    const char *name, *unit;
    double step;
} gains[GAINS];

void console_press(struct console *console, int key);
void console_draw(const struct console *console);

/* Starts a simulated daemon that ends with the console. */
void console_start_daemon(struct console *console);

/* The form that starts a trial. Opening it lists the choices anew. */
void launch_open(struct console *console);
void launch_press(struct console *console, int key);
void launch_draw(const struct console *console, struct area screen);

/* The panels. Each draws what the feed holds into an area of any size. */
typedef void meter(const struct feed *feed, struct area area);
meter meter_level, meter_cup, meter_wave_chart, meter_tilt_chart;
meter meter_banner, meter_readings, meter_joints, meter_events, meter_trials;
