/* An IMU that is polled over Modbus. */
#include "base/clock.h"
#include "devices/modbus/driver.h"

struct polled_imu {
    struct modbus_link link;
    double due; /* s */
};

static double budget(const struct bus_place *place)
{
    const struct imu_map *map = &place->devices->imu.modbus.map;
    struct map_request accel = map_request_for(&map->accel, 3),
                       gyro = map_request_for(&map->gyro, 3);
    return modbus_time(place, accel.function, accel.count) +
           (map_same_request(accel, gyro) ? 0 : modbus_time(place, gyro.function, gyro.count));
}

static struct vec3 vector_in(const struct map_field *field, const uint16_t *reply, double unit)
{
    struct vec3 raw = {map_value(field, reply, 0), map_value(field, reply, 1),
                       map_value(field, reply, 2)};
    return vec3_scale(raw, unit);
}

/* A sample's time is that of its request: the reply may be held up on its way. */
static bool poll_imu(struct modbus_link *link, struct imu_sample *sample, int tries)
{
    const struct imu_map *map = &link->line.place.devices->imu.modbus.map;
    struct map_request accel = map_request_for(&map->accel, 3),
                       gyro = map_request_for(&map->gyro, 3);
    uint16_t words[MAP_READ_MAX];
    if (!node_ask(link->nodes, accel, words, tries))
        return false;
    sample->accel = vector_in(&map->accel, words, map->accel_unit);
    if (!map_same_request(accel, gyro) && !node_ask(link->nodes, gyro, words, tries))
        return false;
    sample->gyro = vector_in(&map->gyro, words, map->gyro_unit);
    sample->time = link->asked_at;
    return isfinite(vec3_length(sample->accel) + vec3_length(sample->gyro)) ||
           node_disbelieve(link->nodes);
}

static bool start(void *self)
{
    struct modbus_link *link = self;
    return nodes_run(link->nodes, 1, &link->device->start) &&
           poll_imu(link, &(struct imu_sample){0}, PATIENTLY);
}

static int sample(void *self, struct imu_sample samples[DRIVER_SAMPLES_MAX])
{
    struct polled_imu *imu = self;
    clock_sleep_until(imu->due);
    bool good = poll_imu(&imu->link, samples, ONCE);
    imu->due = greater(imu->due + 1 / imu->link.line.place.rig->imu.rate, clock_now());
    return good;
}

const struct driver modbus_imu_driver = {
    .name = "modbus",
    .device = DEVICE_IMU,
    .size = sizeof(struct polled_imu),
    .budget = budget,
    .connect = link_connect,
    .start = start,
    .leave = link_leave,
    .sample = sample,
    .probe = modbus_imu_probe,
    .set_up = modbus_set_up,
};
