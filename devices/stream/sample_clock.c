#include "devices/stream/sample_clock.h"

/* No adapter holds the newest sample this long, so the device has paused or restarted. */
static const double LONGEST_HOLD = 0.03; /* s */
static const double LEAST_STEP = 1e-6;   /* s */
static const double NOTABLE_LAG = 2e-3;  /* s */

enum { LAGGARDS_MAX = 10 };

/* A lag that every arrival shares is ours: the device lost a cycle, or outdid its drift. */
static double shared_lag(struct sample_clock *clock, double late)
{
    clock->least_lag = clock->laggards ? lesser(clock->least_lag, late) : late;
    clock->laggards = late > NOTABLE_LAG ? clock->laggards + 1 : 0;
    if (clock->laggards < LAGGARDS_MAX)
        return 0;
    clock->laggards = 0;
    return clock->least_lag;
}

void sample_clock_stamp(struct sample_clock *clock, struct imu_sample *samples, int count,
                        double latest)
{
    double newest = samples[count - 1].time;
    double late = latest - (newest + clock->offset);
    double creep = greater(shared_lag(clock, late), clock->drift * (newest - clock->device_time));
    if (!clock->running || late > LONGEST_HOLD)
        clock->offset += late;
    else
        clock->offset += lesser(late, creep);
    for (int i = 0; i < count; i++) {
        double time = samples[i].time + clock->offset;
        if (clock->running)
            time = greater(time, clock->given + LEAST_STEP);
        samples[i].time = clock->given = time;
        clock->running = true;
    }
    clock->device_time = newest;
}
