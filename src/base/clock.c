#include "base/clock.h"

#include <errno.h>
#include <math.h>

double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct timespec clock_timespec(double seconds)
{
    double whole = floor(seconds);
    return (struct timespec){(time_t)whole, (long)fmin((seconds - whole) * 1e9, 999999999)};
}

void clock_sleep_until(double time)
{
    struct timespec until = clock_timespec(time);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

double clock_cpu(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}
