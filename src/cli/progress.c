#include "cli/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/scalar.h"

#define QUIET_TIME 1.0    /* s */
#define REDRAW_PERIOD 0.1 /* s */

static double next_draw;
static bool drawn;

void progress_draw(const char *stage, double share)
{
    static const char bar[] = "##############################";
    const double now = clock_now();
    if (next_draw == 0)
        next_draw = now + QUIET_TIME;
    if (now < next_draw || !isatty(STDERR_FILENO))
        return;
    next_draw = now + REDRAW_PERIOD;
    drawn = true;
    const int width = (int)sizeof bar - 1;
    fprintf(stderr, "%-10s [%-*.*s] %3.0f %%\033[K\r", stage, width,
            (int)(width * clamp(share, 0, 1)), bar, 100 * share);
}

void progress_end(void)
{
    if (drawn)
        fputs("\033[K", stderr);
    drawn = false;
    next_draw = 0;
}
