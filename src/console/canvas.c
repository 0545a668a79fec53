#include "console/paint.h"

void canvas_init(struct canvas *canvas, struct area area)
{
    area.rows = (int)clamp(area.rows, 0, CANVAS_ROWS);
    area.columns = (int)clamp(area.columns, 0, CANVAS_COLUMNS);
    *canvas = (struct canvas){.area = area, .width = 2 * area.columns, .height = 4 * area.rows};
}

void canvas_dot(struct canvas *canvas, double x, double y, enum ink ink)
{
    static const unsigned char braille[4][2] = {
        {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    if (!(x >= 0 && x < canvas->width && y >= 0 && y < canvas->height))
        return;
    int across = (int)x, down = (int)canvas->height - 1 - (int)y;
    canvas->dots[down / 4][across / 2] |= braille[down % 4][across % 2];
    canvas->inks[down / 4][across / 2] = (unsigned char)ink;
}

void canvas_line(struct canvas *canvas, double x0, double y0, double x1, double y1, enum ink ink)
{
    if (!isfinite(x0 + y0 + x1 + y1))
        return;
    int count = (int)clamp(ceil(greater(fabs(x1 - x0), fabs(y1 - y0))), 1, 4 * CANVAS_COLUMNS);
    for (int i = 0; i <= count; i++)
        canvas_dot(canvas, x0 + (x1 - x0) * i / count, y0 + (y1 - y0) * i / count, ink);
}

void canvas_circle(struct canvas *canvas, double x, double y, double radius, enum ink ink)
{
    int count = (int)clamp(8 * radius, 8, 4 * CANVAS_COLUMNS);
    for (int i = 0; i < count; i++)
        canvas_dot(canvas, x + radius * cos(2 * M_PI * i / count),
                   y + radius * sin(2 * M_PI * i / count), ink);
}

void canvas_show(const struct canvas *canvas)
{
    bool unicode = paint_has_unicode();
    for (int row = 0; row < canvas->area.rows; row++) {
        for (int column = 0; column < canvas->area.columns; column++) {
            unsigned dots = canvas->dots[row][column];
            const int ascii = !(dots & 0xe4) ? '\''
                              : dots & 0x1b  ? ':'
                                             : '.'; /* upper, both, lower */
            if (dots)
                paint_text(canvas->area, row, column, canvas->inks[row][column], "%lc",
                           unicode ? 0x2800 + dots : (unsigned)ascii);
        }
    }
}
