#include "sim/draw.h"

#include "math/rotation.h"

#define USUAL_MISMATCH 0.15 /* the default of sim.mismatch */

static double stated(double centre, double of_rig)
{
    return isnan(centre) ? of_rig : centre;
}

static double factor(struct random *random, double share)
{
    return random_between(random, 1 - share, 1 + share);
}

static void draw_servo(struct servo *servo, const struct servo *centre, double off,
                       struct random *random)
{
    *servo = servo_overlaid(servo, centre);
    double *const drawn[] = {&servo->stiffness,      &servo->derivative,     &servo->min_drive,
                             &servo->damping,        &servo->rotor_inertia,  &servo->friction,
                             &servo->load_friction,  &servo->stiction,       &servo->backlash,
                             &servo->gear_stiffness, &servo->link_stiffness, &servo->stall_torque,
                             &servo->free_speed};
    for (size_t i = 0; i < COUNT_OF(drawn); i++)
        *drawn[i] *= factor(random, off);
}

/*
 * The recordings are of one arm, well damped and sticky. Others have measured the same servo with
 * three times the rotor and the play, no D term and plain friction. This is how far an arm lies
 * that way: past halfway for one in six. An arm that is known better than usual lies less far.
 */
double draw_liveliness(const struct sim_start *start)
{
    struct random random = random_seeded(start->seed, STREAM_KIND);
    double doubt = lesser(start->settings->mismatch / USUAL_MISMATCH, 1);
    return square(doubt) * pow(random_between(&random, 0, 1), 4);
}

static void enliven(struct servo *servo, double liveliness)
{
    if (servo->derivative == 0)
        return;
    servo->derivative *= 1 - liveliness;
    servo->load_friction *= 1 - liveliness;
    servo->stiction *= 1 - liveliness;
    servo->rotor_inertia *= 1 + 2 * liveliness;
    servo->backlash *= 1 + 2 * liveliness;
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
    double liveliness = draw_liveliness(start);
    for (int j = 0; j < rig.robot.joint_count; j++) {
        struct servo *servo = &rig.robot.servos[j];
        servo->backlash = stated(settings->backlash[j], servo->backlash);
        draw_servo(servo, &settings->centre[j], settings->mismatch, &random);
        enliven(servo, liveliness);
        servo->delay *= bus;
    }
    double extra = stated(settings->centre_extra_mass, rig.grasp.extra_mass);
    double payload = rig.grasp.cup_mass + payload_liquid_mass(start->payload) + extra;
    rig.grasp.extra_mass = extra + payload * (factor(&random, settings->mismatch) - 1);
    draw_imu(&rig.imu, start);
    return rig;
}

double draw_frequency_scale(const struct sim_start *start)
{
    struct random random = random_seeded(start->seed, STREAM_LIQUID);
    return factor(&random, start->settings->liquid_spread);
}
