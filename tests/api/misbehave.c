/* Passes on spillrig's own goals until, at 0.3 s, it does what $MISBEHAVE says. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "api/spillrig.h"

#define FROM 0.3 /* s */

static int trials; /* begun so far */

static bool told(const char *what)
{
    const char *order = getenv("MISBEHAVE");
    return order && strcmp(order, what) == 0;
}

void *spillrig_controller_init(const spillrig_rig *rig)
{
    trials += getenv("BEHAVE_IN_REHEARSAL") != NULL;
    return told("refuse") ? NULL : (void *)rig;
}

static void spin(void)
{
    struct timespec began, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &began);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - began.tv_sec) * 1000000000 + now.tv_nsec - began.tv_nsec < 20000000);
}

void spillrig_controller_tick(void *state, const spillrig_tick *tick, double *goals)
{
    const spillrig_rig *rig = state;
    const bool now = tick->time >= FROM && trials != 1;
    memcpy(goals, tick->builtin, (rig->joint_count - (now && told("forget"))) * sizeof *goals);
    if (!now)
        return;
    if (told("nan"))
        goals[1] = NAN;
    if (told("range"))
        goals[1] = rig->upper[1] + 0.1;
    if (told("spin"))
        spin();
    if (told("sleep"))
        usleep(20000);
    while (told("hang"))
        pause();
}

void spillrig_controller_close(void *state)
{
    (void)state;
}
