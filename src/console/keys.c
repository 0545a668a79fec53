/* What each key does. */
#include <curses.h>

#include "base/files.h"
#include "console/console.h"
#include "daemon/client.h"
#include "settings/teach.h"

enum { ESCAPE = 27 };

#define JOG_STEP 0.005 /* m */

const struct gain gains[GAINS] = {{"kp", "", 0.02}, {"ki", "1/s", 0.25}, {"kd", "s", 0.002}};

static void teach(struct console *console)
{
    char name[NAME_SIZE] = "";
    struct vec3 at;
    struct error error;
    if (client_place(console->feed.status, &at, &error) &&
        teach_place(PLACES_FILE, name, at, &error))
        feed_note(&console->feed, false, "this is %s; use it by --with " PLACES_FILE, name);
    else
        feed_note(&console->feed, true, "%s", error.text);
}

static void quit(struct console *console)
{
    console->quit = true;
}

const struct binding bindings[] = {
    {' ', "space", "stop, without spilling; works on every screen", .command = "stop"},
    {'r', "r", "pick a profile, strategy and cup, and run it", .act = launch_open, VIEW_PROFILES},
    {KEY_UP, "arrows", "jog the cup forward, back, left and right", .command = "jog", {1, 0, 0}},
    {KEY_DOWN, .command = "jog", {-1, 0, 0}},
    {KEY_LEFT, .command = "jog", {0, 1, 0}},
    {KEY_RIGHT, .command = "jog", {0, -1, 0}},
    {'+', "+ -", "jog it up and down", .command = "jog", {0, 0, 1}},
    {'=', .command = "jog", {0, 0, 1}},
    {'-', .command = "jog", {0, 0, -1}},
    {'m', "m", "mark the cup's place in " PLACES_FILE, .act = teach},
    {'k', "k", "change the PID's gains, and save them", .view = VIEW_GAINS},
    /* A note may have changed a verdict since they were last asked for. */
    {'t', "t", "the last trials side by side", .command = "trials", .view = VIEW_TRIALS},
    {'e', "e", "enable: torque on where the arm is", .command = "enable"},
    {'y', "y", "ready: go to the loading pose", .command = "ready"},
    {'g', "g", "grip the cup", .command = "grip"},
    {'o', "o", "release: open the jaws", .command = "release",
     .question = "Open the jaws? A cup in them will drop unless you hold it."},
    {'p', "p", "park: fold the arm", .command = "park"},
    {'d', "d", "disable: torque off", .command = "disable",
     .question = "Switch torque off? An arm that is not parked will fall."},
    {'x', "x", "reset a fault", .command = "reset"},
    {'?', "? h", "this help", .view = VIEW_HELP},
    {'h', .view = VIEW_HELP},
    {'q', "q", "quit, which stops a trial begun here", .act = quit},
    {0},
};

static void obey(struct console *console, const struct binding *binding)
{
    const char *command = binding->command ? binding->command : "";
    const signed char *way = binding->jog;
    if (strcmp(command, "jog") == 0)
        feed_send(&console->feed,
                  json_pack("{s:s, s:[fff]}", "command", command, "by", JOG_STEP * way[0],
                            JOG_STEP * way[1], JOG_STEP * way[2]));
    else if (*command)
        feed_send(&console->feed, json_pack("{s:s, s:o*}", "command", command, "confirm",
                                            strcmp(command, "disable") == 0 ? json_true() : NULL));
    if (binding->act)
        binding->act(console);
    console->view = binding->view;
}

static void press_main(struct console *console, int key)
{
    const struct binding *binding = bindings;
    while (binding->key && binding->key != key)
        binding++;
    console->unconfirmed = binding;
    if (binding->question)
        console->view = VIEW_CONFIRM;
    else
        obey(console, binding);
}

static void press_gains(struct console *console, int key)
{
    struct feed *feed = &console->feed;
    console->gain = (console->gain + GAINS + (key == KEY_DOWN) - (key == KEY_UP)) % GAINS;
    const struct gain *gain = &gains[console->gain];
    const int way = (key == KEY_RIGHT || key == '+') - (key == KEY_LEFT || key == '-');
    const json_t *now = json_object_get(feed->status, "gains");
    const double value = round(1e6 * (json_number_in(now, gain->name) + way * gain->step)) / 1e6;
    if (way != 0)
        feed_send(feed, json_pack("{s:s, s:[o]}", "command", "gains", "set",
                                  json_sprintf("pid.%s=%g", gain->name, greater(value, 0))));
    if (key != 's')
        return;
    struct error error;
    AUTO_FREE char *text = file_format("pid: {kp: %g, ki: %g, kd: %g}\n", json_number_in(now, "kp"),
                                       json_number_in(now, "ki"), json_number_in(now, "kd"));
    AUTO_FREE char *path = file_save("gains.yaml", "Gains saved from the console.", text, &error);
    feed_note(feed, !path, path ? "saved; use it by --with %s" : "%s", path ? path : error.text);
}

void console_press(struct console *console, int key)
{
    enum view view = console->view;
    console->feed.unread = false;
    bool picks = view == VIEW_PROFILES || view == VIEW_GAINS;
    if (key == ' ' || !picks || !console->feed.status || key == ESCAPE || key == 'q')
        console->view = VIEW_MAIN;
    if (!console->feed.status && view == VIEW_MAIN && key == 's')
        console_start_daemon(console);
    else if (key == ' ' || (view == VIEW_MAIN && console->feed.status) ||
             (key == 'q' && !console->feed.status))
        press_main(console, key);
    else if (view == VIEW_CONFIRM && key == 'y')
        obey(console, console->unconfirmed);
    else if (console->view == VIEW_PROFILES)
        launch_press(console, key);
    else if (view == VIEW_GAINS && console->feed.status)
        press_gains(console, key);
}
