/* The form with which a trial is started: its profile, strategy, cup, fill and repeats. */
#define NCURSES_WIDECHAR 0 /* or it declares a key_name() of its own */
#include <curses.h>
#include <glob.h>

#include "base/files.h"
#include "console/console.h"
#include "plan/strategy.h"
#include "settings/settings.h"
#include "settings/table/members.h"

enum { ROWS = LAUNCH_PROFILE, FILL_STEP_MM = 5, PICKS_MAX = 99 };

static const char *const labels[ROWS] = {"strategy", "cup", "fill", "repeats"};
static const char *const keys[LAUNCH_REPEATS] = {"strategy", "cup", "cup.fill"};

static void add_names(json_t *list, const struct key *key)
{
    char name[NAME_SIZE];
    for (size_t i = 0; lookup_name(key, i, name, sizeof name); i++)
        json_array_append_new(list, json_string(name));
}

/* The profiles are the shipped examples, then the YAML files here. */
void launch_open(struct console *console)
{
    json_t **lists = console->choices;
    for (int i = 0; i < LAUNCH_LISTS; i++) {
        json_decref(lists[i]);
        lists[i] = i < LAUNCH_REPEATS ? json_pack("[s]", "as in the profile") : json_array();
    }
    for (size_t i = 0; strategy_at(i); i++)
        json_array_append_new(lists[LAUNCH_STRATEGY], json_string(strategy_at(i)->name));
    add_names(lists[LAUNCH_CUP], lookup_key(settings_keys(), "cup", &(bool){false}));
    for (int i = 1; i <= PICKS_MAX; i++) {
        json_array_append_new(lists[LAUNCH_FILL], json_sprintf("%d mm", i * FILL_STEP_MM));
        json_array_append_new(lists[LAUNCH_REPEATS], json_sprintf("%d", i));
    }
    add_names(lists[LAUNCH_PROFILE], &(struct key){.folder = "profiles/"});
    glob_t found = {0};
    glob("./*.{yaml,yml}", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        json_array_append_new(lists[LAUNCH_PROFILE], json_path(found.gl_pathv[i]));
    globfree(&found);
    console->picks[LAUNCH_PROFILE] %= (int)json_array_size(lists[LAUNCH_PROFILE]);
}

static const char *picked(const struct console *console, int list)
{
    return json_item_text(console->choices[list], (size_t)console->picks[list]);
}

void launch_press(struct console *console, int key)
{
    int *picks = console->picks, *row = &console->launch_row;
    const int profiles = (int)json_array_size(console->choices[LAUNCH_PROFILE]);
    picks[LAUNCH_PROFILE] =
        (picks[LAUNCH_PROFILE] + profiles + (key == KEY_DOWN) - (key == KEY_UP)) % profiles;
    *row = (*row + ROWS + (key == '\t') - (key == KEY_BTAB)) % ROWS;
    picks[*row] = (int)clamp(picks[*row] + (key == KEY_RIGHT) - (key == KEY_LEFT), 0,
                             (double)json_array_size(console->choices[*row]) - 1);
    if (key != '\n' && key != KEY_ENTER)
        return;
    const char *profile = picked(console, LAUNCH_PROFILE);
    AUTO_FREE char *path = *profile == '.' ? file_absolute(profile) : NULL;
    json_auto_t *request =
        json_pack("{s:s, s:o}", "command", "run", "profile", json_path(path ? path : profile));
    for (int i = 0; i < LAUNCH_REPEATS; i++)
        if (picks[i] > 0)
            json_append_to(request, "set", json_sprintf("%s=%s", keys[i], picked(console, i)));
    feed_run(&console->feed, request, picks[LAUNCH_REPEATS] + 1);
    console->view = VIEW_MAIN;
}

void launch_draw(const struct console *console, struct area screen)
{
    const json_t *profiles = console->choices[LAUNCH_PROFILE];
    const int count = (int)json_array_size(profiles), pick = console->picks[LAUNCH_PROFILE];
    struct area form = paint_dialogue(screen, (int)greater(count, ROWS + 4), 68,
                                      "Run a profile: Enter runs, Esc cancels");
    struct area list = area_take_left(&form, 30);
    const int first = (int)greater(pick - list.rows + 1, 0);
    for (int i = first; i < count; i++)
        paint_text(list, i - first, 0, i == pick ? INK_BANNER : INK_PLAIN, "%s %-*s",
                   i == pick ? ">" : " ", list.columns, json_item_text(profiles, (size_t)i));
    for (int row = 0; row < ROWS; row++) {
        const bool here = row == console->launch_row;
        paint_text(form, row, 2, INK_PLAIN, "%s", labels[row]);
        paint_text(form, row, 12, here ? INK_BANNER : INK_STRONG, here ? "< %s >" : "  %s",
                   picked(console, row));
    }
    paint_paragraph(
        form, ROWS + 1, 2, INK_FAINT,
        "Up and down pick the profile. Tab picks a row here, and left and right change it.");
}
