#include "control/estimate/attitude.h"

#include "math/rotation.h"

#define REST_RATE 0.05   /* a gyro that reads less may be at rest, rad/s */
#define REST_FORCE 0.5   /* and so may an accelerometer this near its mean, m/s^2 */
#define REST_WAIT 1.0    /* of both, before rest is believed without the joints, s */
#define BIAS_MEMORY 4.0  /* s */
#define BIAS_MOST 0.05   /* on each axis, rad/s */
#define FIRST_MEAN 400   /* samples */
#define HEADING_GAIN 4.0 /* 1/s */

/* How a miss in distance is shared out. They are the coefficients of the error's cubic. */
struct gains {
    double velocity;  /* 1/s */
    double tilt;      /* 1/s^2 */
    double bias;      /* 1/s^3 */
    double most_miss; /* a faster one is a bad reading, and counts as this, m/s */
};

static const struct gains with_joints = {4.0, 6.0, 2.5, 0.2};
static const struct gains alone = {0.67, 0.22, 0.002, INFINITY};

void attitude_start(struct attitude *attitude, struct mat3 rotation,
                    const struct imu_sample *sample, bool from_rest)
{
    struct vec3 force = mat3_apply(rotation, sample->accel);
    bool level = from_rest && vec3_length(force) > GRAVITY / 2;
    if (level)
        rotation = mat3_multiply(rotation_between(vec3_unit(force), VEC3_UP), rotation);
    *attitude = (struct attitude){.started = true,
                                  .time = sample->time,
                                  .rotation = rotation,
                                  .rate = vec3_sub(sample->gyro, attitude->gyro_bias),
                                  .gyro_bias = attitude->gyro_bias,
                                  .mean_force = sample->accel,
                                  .rested = attitude->rested,
                                  .averaged = level};
}

/* Times how long the IMU has felt nothing. */
static void feel_rest(struct attitude *attitude, const struct imu_sample *sample, double dt)
{
    struct vec3 change = vec3_sub(sample->accel, attitude->mean_force);
    bool quiet = vec3_dot(change, change) < square(REST_FORCE) &&
                 vec3_dot(sample->gyro, sample->gyro) < square(REST_RATE);
    attitude->mean_force = vec3_add_scaled(attitude->mean_force, change, lesser(2 * dt, 1));
    attitude->quiet = quiet ? attitude->quiet + dt : 0;
}

/* The turn about the base's axes that stands this nearly upright vector up, times its length. */
static struct vec3 righting(struct vec3 vector)
{
    return (struct vec3){vector.y, -vector.x, 0};
}

/* While the first rest lasts, the tilt is the mean of all that the accelerometer has said. */
static void average_tilt(struct attitude *attitude, struct vec3 force)
{
    attitude->averaged++;
    attitude->nudge =
        vec3_add_scaled(attitude->nudge, righting(force), 1 / (GRAVITY * attitude->averaged));
    if (attitude->averaged == FIRST_MEAN)
        attitude->averaged = 0;
}

void attitude_advance(struct attitude *attitude, const struct imu_sample *sample,
                      enum stillness stillness)
{
    double dt = greater(sample->time - attitude->time, 0);
    bool zeroed = vec3_dot(sample->gyro, sample->gyro) == 0;
    feel_rest(attitude, sample, dt);
    double wait = stillness == STILLNESS_STILL ? 0 : REST_WAIT;
    if (stillness != STILLNESS_MOVING && attitude->quiet > wait && !zeroed) {
        attitude->rested = lesser(attitude->rested + dt, BIAS_MEMORY);
        attitude->gyro_bias =
            vec3_add_scaled(attitude->gyro_bias, vec3_sub(sample->gyro, attitude->gyro_bias),
                            lesser(dt / attitude->rested, 1));
    }

    struct vec3 rate = zeroed ? sample->gyro : vec3_sub(sample->gyro, attitude->gyro_bias);
    struct vec3 turn = vec3_add_scaled(mat3_unapply(attitude->rotation, attitude->nudge),
                                       vec3_add(rate, attitude->rate), dt / 2);
    attitude->rotation = mat3_multiply(attitude->rotation, rotation_from_vector(turn));
    attitude->nudge = (struct vec3){0};
    attitude->rate = rate;
    attitude->time = sample->time;
    attitude->elapsed += dt;

    struct vec3 force = mat3_apply(attitude->rotation, sample->accel);
    force.z = 0;
    if (stillness == STILLNESS_MOVING || (attitude->quiet == 0 && dt > 0))
        attitude->averaged = 0;
    if (attitude->averaged) {
        average_tilt(attitude, force);
        return;
    }
    attitude->travel = vec3_add_scaled(attitude->travel, attitude->velocity, dt);
    attitude->velocity = vec3_add_scaled(attitude->velocity, force, dt);
}

/* Shares out a miss in level distance, m, and one in heading over the same time, rad s. */
static void correct(struct attitude *attitude, const struct gains *gains, struct vec3 miss,
                    double heading)
{
    double most = gains->most_miss * greater(attitude->elapsed, 1e-9);
    miss = (struct vec3){clamp(miss.x, -most, most), clamp(miss.y, -most, most), 0};
    struct vec3 lean = vec3_scale(righting(miss), 1 / GRAVITY);
    attitude->velocity = vec3_add_scaled(attitude->velocity, miss, -gains->velocity);
    attitude->nudge = vec3_add_scaled(attitude->nudge, lean, gains->tilt);
    attitude->nudge.z += HEADING_GAIN * heading;

    if (vec3_dot(attitude->rate, attitude->rate) > 0) {
        struct vec3 bias = vec3_add_scaled(attitude->gyro_bias,
                                           mat3_unapply(attitude->rotation, lean), -gains->bias);
        attitude->gyro_bias = (struct vec3){clamp(bias.x, -BIAS_MOST, BIAS_MOST),
                                            clamp(bias.y, -BIAS_MOST, BIAS_MOST),
                                            clamp(bias.z, -BIAS_MOST, BIAS_MOST)};
    }
    attitude->travel = (struct vec3){0};
    attitude->elapsed = 0;
}

void attitude_correct(struct attitude *attitude, struct vec3 travel, const struct mat3 *rotation)
{
    /* Twice the sine of the turn about the vertical that takes our axes to the joints'. */
    const struct mat3 *own = &attitude->rotation;
    double twist = vec3_cross(own->x, rotation->x).z + vec3_cross(own->y, rotation->y).z +
                   vec3_cross(own->z, rotation->z).z;
    correct(attitude, &with_joints, vec3_sub(attitude->travel, travel),
            twist / 2 * lesser(attitude->elapsed, 1 / HEADING_GAIN));
}

void attitude_correct_alone(struct attitude *attitude)
{
    correct(attitude, &alone, attitude->travel, 0);
}
