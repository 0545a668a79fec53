#include "emulator/imu_feed.h"

double imu_feed_step(struct imu_feed *feed, const struct world *world, double rate, imu_taker *take,
                     void *context)
{
    const double soonest = 2e-4; /* s */
    double simulated = world->settings->rig.imu.rate;
    for (int i = 0; i < world->sensors.imu_count; i++) {
        feed->last_time = world->sensors.imu[i].time;
        feed->owed += rate / simulated;
        while (feed->owed > 1 - 1e-9) {
            feed->owed -= 1;
            take(context, &world->sensors.imu[i]);
        }
    }
    return greater(feed->last_time + 1 / simulated, world->now + soonest);
}
