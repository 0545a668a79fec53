/* What each key does. */
#include <curses.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/scalar.h"
#include "base/text.h"
#include "console/console.h"
#include "daemon/client.h"
#include "settings/teach.h"

enum { ESCAPE = 27 };

#define JOG_STEP 0.005 /* m */

const struct gain gains[GAINS] = {{"kp", "", 0.02}, {"ki", "1/s", 0.25}, {"kd", "s", 0.002}};

static void send_command(struct console *console, const struct binding *binding)
{
    json_t *request = json_pack("{s:s}", "command", binding->command);
    if (strcmp(binding->command, "disable") == 0)
        json_object_set_new(request, "confirm", json_true());
    feed_send(&console->feed, request);
}

static void jog(struct console *console, const struct binding *binding)
{
    const signed char *way = binding->jog;
    feed_send(&console->feed, json_pack("{s:s, s:[fff]}", "command", "jog", "by", JOG_STEP * way[0],
                                        JOG_STEP * way[1], JOG_STEP * way[2]));
}

static void teach(struct console *console, const struct binding *binding)
{
    (void)binding;
    char name[NAME_SIZE] = "";
    struct vec3 at;
    struct error error;
    if (client_place(console->feed.status, &at, &error) &&
        teach_place(PLACES_FILE, name, at, &error))
        feed_note(&console->feed, false, "this is %s; use it by --with " PLACES_FILE, name);
    else
        feed_note(&console->feed, true, "%s", error.text);
}

static void show(struct console *console, const struct binding *binding)
{
    console->view = binding->view;
}

static void quit(struct console *console, const struct binding *binding)
{
    (void)binding;
    console->quit = true;
}

static void list_profiles(struct console *console, const struct binding *binding)
{
    launch_open(&console->launch);
    show(console, binding);
}

/* A note may have changed a verdict since they were last asked for. */
static void list_trials(struct console *console, const struct binding *binding)
{
    send_command(console, binding);
    show(console, binding);
}

const struct binding bindings[] = {
    {' ', "space", "stop, without spilling; works on every screen", send_command,
     .command = "stop"},
    {'r', "r", "pick a profile, strategy and cup, and run it", list_profiles,
     .view = VIEW_PROFILES},
    {KEY_UP, "arrows", "jog the cup forward, back, left and right", jog, .jog = {1, 0, 0}},
    {KEY_DOWN, .act = jog, .jog = {-1, 0, 0}},
    {KEY_LEFT, .act = jog, .jog = {0, 1, 0}},
    {KEY_RIGHT, .act = jog, .jog = {0, -1, 0}},
    {'+', "+ -", "jog it up and down", jog, .jog = {0, 0, 1}},
    {'=', .act = jog, .jog = {0, 0, 1}},
    {'-', .act = jog, .jog = {0, 0, -1}},
    {'m', "m", "mark the cup's place in " PLACES_FILE, teach, .view = VIEW_MAIN},
    {'k', "k", "change the PID's gains, and save them", show, .view = VIEW_GAINS},
    {'t', "t", "the last trials side by side", list_trials, .command = "trials",
     .view = VIEW_TRIALS},
    {'e', "e", "enable: torque on where the arm is", send_command, .command = "enable"},
    {'y', "y", "ready: go to the loading pose", send_command, .command = "ready"},
    {'g', "g", "grip the cup", send_command, .command = "grip"},
    {'o', "o", "release: open the jaws", send_command, .command = "release",
     .question = "Open the jaws? A cup in them will drop unless you hold it."},
    {'p', "p", "park: fold the arm", send_command, .command = "park"},
    {'d', "d", "disable: torque off", send_command, .command = "disable",
     .question = "Switch torque off? An arm that is not parked will fall."},
    {'x', "x", "reset a fault", send_command, .command = "reset"},
    {'?', "? h", "this help", show, .view = VIEW_HELP},
    {'h', .act = show, .view = VIEW_HELP},
    {'q', "q", "quit, which stops a trial begun here", quit, .view = VIEW_MAIN},
    {0},
};

static void press_main(struct console *console, int key)
{
    const struct binding *binding = bindings;
    while (binding->key && binding->key != key)
        binding++;
    if (binding->question) {
        console->unconfirmed = binding;
        console->view = VIEW_CONFIRM;
    } else if (binding->key) {
        binding->act(console, binding);
    }
}

static int move_pick(int picked, int key, int count)
{
    return (picked + count + (key == KEY_DOWN) - (key == KEY_UP)) % count;
}

static void press_profiles(struct console *console, int key)
{
    struct launch *launch = &console->launch;
    launch->profile = move_pick(launch->profile, key, (int)json_array_size(launch->profiles));
    launch->field =
        (launch->field + LAUNCH_FIELDS + (key == '\t') - (key == KEY_BTAB)) % LAUNCH_FIELDS;
    launch_change(launch, (key == KEY_RIGHT) - (key == KEY_LEFT));
    if (key != '\n' && key != KEY_ENTER)
        return;
    feed_run(&console->feed, launch_request(launch), launch->picks[LAUNCH_REPEATS] + 1);
    console->view = VIEW_MAIN;
}

static void save_gains(struct feed *feed)
{
    const json_t *now = json_object_get(feed->status, "gains");
    char *text = file_format("pid: {kp: %g, ki: %g, kd: %g}\n", json_number_in(now, "kp"),
                             json_number_in(now, "ki"), json_number_in(now, "kd"));
    struct error error;
    char *path = file_save("gains.yaml", "Gains saved from the console.", text, &error);
    if (path)
        feed_note(feed, false, "saved; use it by --with %s", path);
    else
        feed_note(feed, true, "%s", error.text);
    free(path);
    free(text);
}

static void press_gains(struct console *console, int key)
{
    console->gain = move_pick(console->gain, key, GAINS);
    const struct gain *gain = &gains[console->gain];
    int way = (key == KEY_RIGHT || key == '+') - (key == KEY_LEFT || key == '-');
    json_t *now = json_object_get(console->feed.status, "gains");
    double value =
        greater(round(1e6 * (json_number_in(now, gain->name) + way * gain->step)) / 1e6, 0);
    if (way != 0)
        feed_send(&console->feed, json_pack("{s:s, s:[o]}", "command", "gains", "set",
                                            json_sprintf("pid.%s=%g", gain->name, value)));
    if (key == 's')
        save_gains(&console->feed);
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
        console->unconfirmed->act(console, console->unconfirmed);
    else if (console->view == VIEW_PROFILES)
        press_profiles(console, key);
    else if (view == VIEW_GAINS && console->feed.status)
        press_gains(console, key);
}
