#include "sim/imu.h"

#include "sim/draw.h"

void sim_imu_init(struct sim_imu *imu, const struct imu_mount *mount, const struct sim_start *start,
                  double slice, double lag)
{
    double filter = greater(mount->delay - lag, 0);
    imu->mount = mount;
    imu->gyro_noise = start->settings->gyro_noise;
    imu->accel_noise = start->settings->accel_noise;
    imu->noise = random_seeded(start->seed, STREAM_NOISE + 2 * start->run);
    imu->keep = filter / (filter + slice);
    imu->staleness = greater(lag - mount->delay, 0);
    imu->filtered.time = NAN;
    imu->taken = imu->count = 0;
}

static struct imu_sample blend(const struct imu_sample *a, const struct imu_sample *b,
                               double share_of_b, double time)
{
    return (struct imu_sample){time,
                               vec3_add_scaled(a->gyro, vec3_sub(b->gyro, a->gyro), share_of_b),
                               vec3_add_scaled(a->accel, vec3_sub(b->accel, a->accel), share_of_b)};
}

static struct imu_sample exact_reading(const struct sim_imu *imu, const struct body_motion *cup,
                                       double time)
{
    struct vec3 lever = mat3_apply(cup->pose.rotation, imu->pose.position);
    struct vec3 force = specific_force(vec3_add(cup->accel, body_swing(cup, lever)));
    struct mat3 axes = mat3_multiply(cup->pose.rotation, imu->pose.rotation);
    return (struct imu_sample){time, mat3_unapply(axes, cup->spin), mat3_unapply(axes, force)};
}

static void take_sample(struct sim_imu *imu, struct imu_sample sample)
{
    sample.gyro = vec3_add(vec3_add(sample.gyro, imu->mount->gyro_bias),
                           draw_normal_vector(&imu->noise, imu->gyro_noise));
    sample.accel = vec3_add(vec3_add(sample.accel, imu->mount->accel_bias),
                            draw_normal_vector(&imu->noise, imu->accel_noise));
    imu->count -= imu->count == IMU_SAMPLES_MAX; /* unread for too long: the newest wins */
    imu->waiting[imu->count++] = sample;
}

void sim_imu_feel(struct sim_imu *imu, const struct body_motion *cup, double time)
{
    if (!imu->mount->fitted)
        return;
    struct imu_sample exact = exact_reading(imu, cup, time);
    struct imu_sample before = isnan(imu->filtered.time) ? exact : imu->filtered;
    imu->filtered = blend(&exact, &before, imu->keep, time);
    for (double due; (due = (double)imu->taken / imu->mount->rate) < time + 1e-9; imu->taken++) {
        double share = time > before.time ? (due - before.time) / (time - before.time) : 1;
        take_sample(imu, blend(&before, &imu->filtered, share, lesser(due, time) - imu->staleness));
    }
}

void sim_imu_read(struct sim_imu *imu, double epoch, struct sensors *sensors)
{
    for (int i = 0; i < imu->count; i++) {
        sensors->imu[i] = imu->waiting[i];
        sensors->imu[i].time += epoch;
    }
    sensors->imu_count = imu->count;
    imu->count = 0;
}
