#include "console/paint.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum { DEFAULT_COLOUR = -1, ESCAPE_DELAY_MS = 25 };

/* The attributes alone tell the inks apart where there is no colour. */
static const struct {
    short colour;
    attr_t attributes;
} inks[INKS] = {
    [INK_PLAIN] = {DEFAULT_COLOUR, A_NORMAL}, [INK_FAINT] = {DEFAULT_COLOUR, A_DIM},
    [INK_STRONG] = {DEFAULT_COLOUR, A_BOLD},  [INK_GOOD] = {COLOR_GREEN, A_NORMAL},
    [INK_WARNING] = {COLOR_YELLOW, A_NORMAL}, [INK_BAD] = {COLOR_RED, A_BOLD},
    [INK_WATER] = {COLOR_CYAN, A_NORMAL},     [INK_ACCENT] = {COLOR_MAGENTA, A_NORMAL},
    [INK_BANNER] = {COLOR_CYAN, A_REVERSE},   [INK_ALARM] = {COLOR_RED, A_REVERSE | A_BOLD},
};

bool paint_begin(void)
{
    setlocale(LC_CTYPE, "");
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || !newterm(NULL, stdout, stdin))
        return false;
    cbreak();
    noecho();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    const char *no_colour = getenv("NO_COLOR");
    if ((no_colour && *no_colour) || !has_colors())
        return true;
    start_color();
    use_default_colors();
    for (int ink = 1; ink < INKS; ink++)
        init_pair((short)ink, inks[ink].colour, DEFAULT_COLOUR);
    return true;
}

bool paint_has_unicode(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

/* Character by character, so that nothing spills over the edge or acts on the terminal. */
static int put_clipped(struct area area, int row, int column, const char *text)
{
    mbstate_t state = {0};
    while (*text) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text, MB_CUR_MAX, &state);
        bool sound = length <= MB_CUR_MAX && wcwidth(character) >= 0;
        int width = sound ? wcwidth(character) : 1;
        if (column + width > area.columns)
            break;
        mvaddnstr(area.top + row, area.left + column, sound ? text : "?", sound ? (int)length : 1);
        text += sound ? length : 1;
        state = (mbstate_t){0};
        column += width;
    }
    return column;
}

int paint_text(struct area area, int row, int column, enum ink ink, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (column < 0)
        column += area.columns + 1 - (int)strlen(text);
    if (row < 0 || row >= area.rows || column < 0)
        return column;
    attr_set(inks[ink].attributes, (short)(COLOR_PAIRS > 0 ? ink : 0), NULL);
    return put_clipped(area, row, column, text);
}

int paint_paragraph(struct area area, int row, int column, enum ink ink, const char *text)
{
    int room = area.columns - column;
    do {
        int length = (int)strnlen(text, (size_t)greater(room, 1));
        const char *space = text[length] ? memrchr(text, ' ', (size_t)length + 1) : NULL;
        length = space && space > text ? (int)(space - text) : length;
        paint_text(area, row++, column, ink, "%.*s", length, text);
        text += length + (text[length] == ' ');
    } while (*text);
    return row;
}

void paint_fill(struct area area, enum ink ink)
{
    for (int row = 0; row < area.rows; row++)
        paint_text(area, row, 0, ink, "%*s", area.columns, "");
}

struct area paint_box(struct area area, const char *title)
{
    static const char *const lines[2][6] = {{"+", "+", "+", "+", "-", "|"},
                                            {"╭", "╮", "╰", "╯", "─", "│"}};
    const char *const *line = lines[paint_has_unicode()];
    int bottom = area.rows - 1, right = area.columns - 1;
    if (bottom < 1 || right < 1)
        return (struct area){0};
    paint_fill(area, INK_PLAIN);
    for (int side = 0; side < 2; side++) {
        for (int column = 1; column < right; column++)
            paint_text(area, side * bottom, column, INK_FAINT, "%s", line[4]);
        for (int row = 1; row < bottom; row++)
            paint_text(area, row, side * right, INK_FAINT, "%s", line[5]);
        paint_text(area, 0, side * right, INK_FAINT, "%s", line[side]);
        paint_text(area, bottom, side * right, INK_FAINT, "%s", line[2 + side]);
    }
    paint_text((struct area){area.top, area.left, 1, right}, 0, 1, INK_STRONG, " %s ", title);
    return (struct area){area.top + 1, area.left + 1, area.rows - 2, area.columns - 2};
}

struct area paint_dialogue(struct area screen, int rows, int columns, const char *title)
{
    rows = (int)lesser(rows + 2, screen.rows);
    columns = (int)lesser(columns + 2, screen.columns);
    return paint_box((struct area){screen.top + (screen.rows - rows) / 2,
                                   (screen.columns - columns) / 2, rows, columns},
                     title);
}

void paint_bar(struct area area, int row, int column, int width, double share, enum ink ink)
{
    bool unicode = paint_has_unicode();
    for (int i = 0; i < width; i++) {
        bool full = i + 0.5 < share * width;
        paint_text(area, row, column + i, full ? ink : INK_FAINT, "%s",
                   full ? (unicode ? "█" : "#") : (unicode ? "·" : "."));
    }
}

struct area area_take_top(struct area *area, int rows)
{
    struct area taken = *area;
    taken.rows = (int)clamp(rows, 0, area->rows);
    area->top += taken.rows;
    area->rows -= taken.rows;
    return taken;
}

struct area area_take_left(struct area *area, int columns)
{
    struct area taken = *area;
    taken.columns = (int)clamp(columns, 0, area->columns);
    area->left += taken.columns;
    area->columns -= taken.columns;
    return taken;
}
