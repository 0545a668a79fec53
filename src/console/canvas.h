/* Line drawing in braille dots, two across and four down in each cell; in ASCII where need be. */
#pragma once

#include "console/paint.h"

enum { CANVAS_ROWS = 40, CANVAS_COLUMNS = 200 };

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
