/* Lays the panels out for the window's size, and draws the dialogues over them. */
#include <curses.h>

#include "console/console.h"

enum {
    LEAST_ROWS = 20,
    LEAST_COLUMNS = 76,
    TOP_ROWS = 10,
    GAIN_ROWS = 7,
    TRIAL_ROWS = 11,
    CHART_ROWS = 8,
    LEAST_CHART_ROWS = 4
};

static void draw_panels(const struct feed *feed, struct area body)
{
    if (body.rows < LEAST_ROWS || body.columns < LEAST_COLUMNS) {
        meter_readings(feed, area_take_top(&body, TOP_ROWS));
        meter_events(feed, body);
        return;
    }
    struct area top = area_take_top(&body, TOP_ROWS);
    meter_level(feed, area_take_left(&top, 20));
    meter_cup(feed, area_take_left(&top, 18));
    meter_readings(feed, top);
    const int joint_rows = 2 + (int)json_array_size(json_object_get(feed->status, "joints"));
    const int trial_rows = body.rows >= CHART_ROWS + joint_rows + TRIAL_ROWS ? TRIAL_ROWS : 0;
    struct area middle = area_take_top(&body, body.rows - trial_rows);
    const int chart_rows = middle.rows - joint_rows;
    struct area charts = area_take_top(&middle, chart_rows >= LEAST_CHART_ROWS ? chart_rows : 0);
    meter_wave_chart(feed, area_take_left(&charts, charts.columns / 2));
    meter_tilt_chart(feed, charts);
    meter_joints(feed, area_take_left(&middle, 40));
    if (charts.rows == 0) /* many joints took their place */
        meter_wave_chart(feed, area_take_top(&middle, middle.rows / 2));
    meter_events(feed, middle);
    meter_trials(feed, body);
}

static void draw_help(struct area screen)
{
    int rows = 0, row = 0;
    for (const struct binding *binding = bindings; binding->key; binding++)
        rows += binding->help != NULL;
    struct area area = paint_dialogue(screen, rows + 2, 58, "Help");
    for (const struct binding *binding = bindings; binding->key; binding++)
        if (binding->help) {
            paint_text(area, row, 1, INK_STRONG, "%s", binding->label);
            paint_text(area, row++, 9, INK_PLAIN, "%s", binding->help);
        }
    paint_text(area, row + 1, 1, INK_FAINT,
               "In the level, the dot is the cup and the ring its aim.");
}

/* A fault, or the latest bad news, gets all the rows that it needs. */
static void draw_alarm(const struct feed *feed, struct area body)
{
    const char *fault = json_text(feed->status, "fault");
    const char *text = feed->unread && (!*fault || strstr(feed->events[0].text, fault))
                           ? feed->events[0].text
                           : fault;
    if (!*text)
        return;
    const int rows =
        2 + paint_paragraph((struct area){.columns = body.columns - 3}, 0, 1, INK_BAD, text);
    area_take_top(&body, (int)lesser(TOP_ROWS, body.rows - rows));
    struct area inside =
        paint_box(area_take_top(&body, rows), *fault ? "Fault: x resets it" : "Notice");
    inside.columns--;
    paint_paragraph(inside, 0, 1, INK_BAD, text);
}

/* In a corner, so that the charts show what a change does. */
static void draw_gains(const struct console *console, struct area screen)
{
    struct area area = paint_box(area_take_left(&screen, 40), "PID gains");
    const json_t *now = json_object_get(console->feed.status, "gains");
    for (int i = 0; i < GAINS; i++)
        paint_text(area, i, 0, i == console->gain ? INK_BANNER : INK_PLAIN, "%s %s %7.3f %-3s ",
                   i == console->gain ? ">" : " ", gains[i].name,
                   json_number_in(now, gains[i].name), gains[i].unit);
    paint_text(area, GAINS + 1, 1, INK_FAINT, "arrows change, s saves, Esc closes");
}

static void draw_offer(const struct console *console, struct area screen)
{
    struct area area = paint_dialogue(screen, 8, 62, "spillrig");
    int row = paint_paragraph(area, 0, 1, INK_PLAIN,
                              "No daemon is running. This console connects as soon as one is.");
    row = paint_paragraph(area, row + 1, 1, INK_STRONG,
                          "Press s to start a SIMULATED rig here, or q to quit.");
    if (console->feed.events[0].alarming)
        paint_paragraph(area, row + 1, 1, INK_BAD, console->feed.events[0].text);
}

static struct area bottom_of(struct area area, int rows)
{
    area_take_top(&area, area.rows - rows);
    return area;
}

static void draw_view(const struct console *console, struct area body)
{
    if (console->view == VIEW_HELP)
        draw_help(body);
    else if (console->view == VIEW_PROFILES)
        launch_draw(console, body);
    else if (console->view == VIEW_GAINS)
        draw_gains(console, bottom_of(body, GAIN_ROWS));
    else if (console->view == VIEW_TRIALS)
        meter_trials(&console->feed, bottom_of(body, TRIAL_ROWS));
    else if (console->view == VIEW_CONFIRM)
        paint_paragraph(paint_dialogue(body, 2, 62, "y confirms, any other key cancels"), 0, 1,
                        INK_WARNING, console->unconfirmed->question);
    else
        draw_alarm(&console->feed, body);
}

static void draw_hints(struct area area)
{
    static const char *const hints[][2] = {{"space", "stop"}, {"r", "run"},    {"arrows", "jog"},
                                           {"k", "gains"},    {"t", "trials"}, {"x", "reset"},
                                           {"?", "help"},     {"q", "quit"}};
    int column = 1;
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        column = paint_text(area, 0, column, INK_STRONG, "%s ", hints[i][0]);
        column = paint_text(area, 0, column, INK_FAINT, "%s  ", hints[i][1]);
    }
}

void console_draw(const struct console *console)
{
    struct area screen = {0, 0, LINES, COLS};
    erase();
    if (console->feed.status) {
        meter_banner(&console->feed, area_take_top(&screen, 1));
        struct area body = area_take_top(&screen, screen.rows - 1);
        draw_panels(&console->feed, body);
        draw_view(console, body);
        draw_hints(screen);
    } else {
        draw_offer(console, screen);
    }
    refresh();
}
