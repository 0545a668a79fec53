/* A progress bar on standard error, if that is a terminal and the work has lasted a second. */
#pragma once

/* Draws it in place. `share` is from 0 to 1. */
void progress_draw(const char *stage, double share);

/* Wipes it. */
void progress_end(void);
