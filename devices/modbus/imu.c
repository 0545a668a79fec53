/* An IMU that is polled over Modbus. */
#include <stdlib.h>

#include "base/clock.h"
#include "devices/modbus/driver.h"
#include "devices/modbus/node.h"

struct polled_imu {
    const struct imu_map *map;
    struct modbus_link link;
    struct node node;
    double period, due; /* s */
};

static struct link_timing timing_of(const struct bus_place *place)
{
    const struct modbus_imu *imu = &place->devices->imu.modbus;
    return link_timing_of(place, &imu->line, &imu->map.device);
}

static double budget(const struct bus_place *place)
{
    const struct imu_map *map = &place->devices->imu.modbus.map;
    struct link_timing timing = timing_of(place);
    struct map_request accel = map_request_for(&map->accel, 3);
    struct map_request gyro = map_request_for(&map->gyro, 3);
    return link_read_time(&timing, accel.count) +
           (map_same_request(accel, gyro) ? 0 : link_read_time(&timing, gyro.count));
}

static struct vec3 vector_in(const struct map_field *field, const uint16_t *reply, double unit)
{
    struct vec3 raw = {map_value(field, reply, 0), map_value(field, reply, 1),
                       map_value(field, reply, 2)};
    return vec3_scale(raw, unit);
}

/* A sample's time is that of its request: the reply may be held up on its way. */
static enum reply poll_once(struct polled_imu *self, struct imu_sample *sample)
{
    const struct imu_map *map = self->map;
    struct map_request accel = map_request_for(&map->accel, 3);
    struct map_request gyro = map_request_for(&map->gyro, 3);
    uint16_t words[MAP_READ_MAX];
    enum reply reply = link_read(&self->link, self->node.values.unit, accel, words);
    if (reply != REPLY_GOOD)
        return reply;
    sample->accel = vector_in(&map->accel, words, map->accel_unit);
    if (!map_same_request(accel, gyro))
        reply = link_read(&self->link, self->node.values.unit, gyro, words);
    if (reply != REPLY_GOOD)
        return reply;
    sample->gyro = vector_in(&map->gyro, words, map->gyro_unit);
    sample->time = self->link.asked_at;
    return isfinite(vec3_length(sample->accel) + vec3_length(sample->gyro)) ? reply : REPLY_LOST;
}

static int read_imu(void *context, struct imu_sample samples[DRIVER_SAMPLES_MAX],
                    struct bus_tally *tally)
{
    struct polled_imu *self = context;
    clock_sleep_until(self->due);
    bool good = link_tally(poll_once(self, &samples[0]), tally);
    self->due = greater(self->due + self->period, clock_now());
    return good;
}

static void close_imu(void *context)
{
    struct polled_imu *self = context;
    link_close(&self->link);
    free(self);
}

static bool answers(struct polled_imu *self, struct error *error)
{
    struct imu_sample sample;
    enum reply reply = REPLY_LOST;
    for (int i = 0; i < NODE_TRIES && reply == REPLY_LOST; i++)
        reply = poll_once(self, &sample);
    return reply == REPLY_GOOD ||
           node_fail(&self->node, reply, map_request_for(&self->map->accel, 3).address, error);
}

static void *open_imu(const struct bus_place *place, struct error *error)
{
    struct polled_imu *self = allocated(calloc(1, sizeof *self));
    self->map = &place->devices->imu.modbus.map;
    self->node = node_at(&self->link, place, -1);
    self->period = 1 / place->rig->imu.rate;
    if (!link_open(&self->link, place->port, timing_of(place), error) ||
        !node_run(&self->node, &self->map->device.start, error) || !answers(self, error)) {
        close_imu(self);
        return NULL;
    }
    return self;
}

const struct driver modbus_imu_driver = {
    .name = "modbus",
    .device = DEVICE_IMU,
    .budget = budget,
    .open = open_imu,
    .close = close_imu,
    .imu = {.read = read_imu},
    .probe = modbus_imu_probe,
    .setup = modbus_setup,
};
