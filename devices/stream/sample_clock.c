#include "devices/stream/sample_clock.h"

/* No adapter holds the newest sample this long, so the device has paused or restarted. */
static const double LONGEST_HOLD = 0.03; /* s */
static const double LEAST_STEP = 1e-6;   /* s */

void sample_clock_stamp(struct sample_clock *clock, struct imu_sample *samples, int count,
                        double latest)
{
    double newest = samples[count - 1].time;
    double late = latest - (newest + clock->offset);
    if (!clock->running || late > LONGEST_HOLD)
        clock->offset += late;
    else
        clock->offset += lesser(late, clock->drift * (newest - clock->device_time));
    for (int i = 0; i < count; i++) {
        double time = samples[i].time + clock->offset;
        if (clock->running)
            time = greater(time, clock->given + LEAST_STEP);
        samples[i].time = clock->given = time;
        clock->running = true;
    }
    clock->device_time = newest;
}
