#include "sim/draw.h"

#include "math/rotation.h"

static double stated(double centre, double of_rig)
{
    return isnan(centre) ? of_rig : centre;
}

static double factor(struct random *random, double share)
{
    return random_between(random, 1 - share, 1 + share);
}

static void draw_servo(struct servo *servo, const struct servo *centre,
                       const struct sim_settings *settings, struct random *random)
{
    double off = settings->mismatch;
    servo->stiffness = stated(centre->stiffness, servo->stiffness) * factor(random, off);
    servo->damping = stated(centre->damping, servo->damping) * factor(random, off);
    servo->rotor_inertia =
        stated(centre->rotor_inertia, servo->rotor_inertia) * factor(random, off);
    servo->friction = stated(centre->friction, servo->friction) * factor(random, off);
    servo->backlash = stated(centre->backlash, settings->backlash) * factor(random, off);
    servo->gear_stiffness *= factor(random, off);
    servo->stall_torque *= factor(random, off);
    servo->free_speed *= factor(random, off);
}

static struct vec3 draw_within(struct random *random, double bound)
{
    struct vec3 drawn;
    drawn.x = random_between(random, -bound, bound);
    drawn.y = random_between(random, -bound, bound);
    drawn.z = random_between(random, -bound, bound);
    return drawn;
}

struct vec3 draw_normal_vector(struct random *random, double deviation)
{
    struct vec3 drawn;
    drawn.x = deviation * random_normal(random);
    drawn.y = deviation * random_normal(random);
    drawn.z = deviation * random_normal(random);
    return drawn;
}

static void draw_imu(struct imu_mount *imu, const struct sim_start *start)
{
    const struct sim_settings *settings = start->settings;
    struct random random = random_seeded(start->seed, STREAM_IMU);
    struct vec3 turn =
        vec3_scale(vec3_unit(draw_normal_vector(&random, 1)), settings->imu_mounting);
    imu->rotation = rotation_to_rpy(
        mat3_multiply(rotation_from_vector(turn), rotation_from_rpy(imu->rotation)));
    imu->gyro_bias = vec3_add(imu->gyro_bias, draw_within(&random, settings->gyro_bias));
    imu->accel_bias = vec3_add(imu->accel_bias, draw_within(&random, settings->accel_bias));
    imu->delay *= factor(&random, settings->mismatch);
}

/* Link masses and lengths are left as stated: a maker's drawings give them well. */
struct rig draw_rig(const struct sim_start *start)
{
    const struct sim_settings *settings = start->settings;
    struct rig rig = *start->rig;
    struct random random = random_seeded(start->seed, STREAM_ARM);
    double bus = factor(&random, settings->mismatch);
    for (int j = 0; j < JOINTS; j++) {
        draw_servo(&rig.robot.servos[j], &settings->centre[j], settings, &random);
        rig.robot.servos[j].delay =
            stated(settings->centre[j].delay, rig.robot.servos[j].delay) * bus;
    }
    double extra = stated(settings->centre_extra_mass, rig.grasp.extra_mass);
    double payload = rig.grasp.cup_mass + payload_liquid_mass(start->payload) + extra;
    rig.grasp.extra_mass = extra + payload * (factor(&random, settings->mismatch) - 1);
    draw_imu(&rig.imu, start);
    return rig;
}

double draw_pitch(const struct sim_start *start)
{
    struct random random = random_seeded(start->seed, STREAM_LIQUID);
    return factor(&random, start->settings->liquid_spread);
}
