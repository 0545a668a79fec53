/* Text, boxes, bars and lines that stay inside their area, in colour or not, in UTF-8 or ASCII. */
#pragma once

#include <stdbool.h>

#include "base/scalar.h"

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

/* Takes over the terminal, until endwin(). False if there is none that will do. */
bool paint_begin(void);

bool paint_has_unicode(void);

/* Gives the column after the text. A negative column counts from the right edge. */
__attribute__((format(printf, 5, 6))) int paint_text(struct area area, int row, int column,
                                                     enum ink ink, const char *format, ...);

/* Breaks the text at spaces, and gives the row after it, even if that is past the area. */
int paint_paragraph(struct area area, int row, int column, enum ink ink, const char *text);

void paint_fill(struct area area, enum ink ink);

/* Clears and frames the area, and gives its inside. */
struct area paint_box(struct area area, const char *title);

/* The same for a box in the middle, with this much room inside. */
struct area paint_dialogue(struct area screen, int rows, int columns, const char *title);

void paint_bar(struct area area, int row, int column, int width, double share, enum ink ink);

/* Takes the top rows or left columns off `area`, and gives them. */
struct area area_take_top(struct area *area, int rows);
struct area area_take_left(struct area *area, int columns);

enum { CANVAS_ROWS = 40, CANVAS_COLUMNS = 200 };

/* Line drawing in braille dots, two across and four down in each cell; in ASCII where need be. */
struct canvas {
    struct area area;
    double width, height; /* in dots, which are about square; y is up */
    unsigned char dots[CANVAS_ROWS][CANVAS_COLUMNS];
    unsigned char inks[CANVAS_ROWS][CANVAS_COLUMNS]; /* the last one drawn with */
};

void canvas_init(struct canvas *canvas, struct area area);

/* What lies outside the canvas, or is NaN, is left out. */
void canvas_dot(struct canvas *canvas, double x, double y, enum ink ink);
void canvas_line(struct canvas *canvas, double x0, double y0, double x1, double y1, enum ink ink);
void canvas_circle(struct canvas *canvas, double x, double y, double radius, enum ink ink);

void canvas_show(const struct canvas *canvas);
