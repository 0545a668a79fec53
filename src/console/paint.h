/* Text, boxes and bars that stay inside their area, in colour or not, in UTF-8 or ASCII. */
#pragma once

#include <stdbool.h>

enum ink {
    INK_PLAIN,
    INK_FAINT,
    INK_STRONG,
    INK_GOOD,
    INK_WARNING,
    INK_BAD,
    INK_WATER,
    INK_ACCENT,
    INK_BANNER,
    INK_ALARM,
    INKS
};

struct area {
    int top, left, rows, columns;
};

/* Takes over the terminal. False if there is none that will do. */
bool paint_begin(void);
void paint_end(void);

bool paint_has_unicode(void);

/* Gives the column after the text. A negative column counts from the right edge. */
__attribute__((format(printf, 5, 6))) int paint_text(struct area area, int row, int column,
                                                     enum ink ink, const char *format, ...);

/* Breaks the text at spaces, and gives the row after it, even if that is past the area. */
int paint_paragraph(struct area area, int row, int column, enum ink ink, const char *text);

void paint_fill(struct area area, enum ink ink);

/* Clears and frames the area, and gives its inside. */
struct area paint_box(struct area area, const char *title);

void paint_bar(struct area area, int row, int column, int width, double share, enum ink ink);

/* Takes the top rows or left columns off `area`, and gives them. */
struct area area_take_top(struct area *area, int rows);
struct area area_take_left(struct area *area, int columns);
