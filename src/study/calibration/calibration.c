/* Fits what the IMU read to what the joints say it should have, both through the same window. */
#include "study/calibration/calibration.h"

#include <stdlib.h>

#include "base/text.h"
#include "math/fit.h"
#include "math/rotation.h"

/* The unknowns, each as a change from the rig. */
enum {
    TURN = 0,
    SHIFT = TURN + 3,
    GYRO_BIAS = SHIFT + 3,
    ACCEL_BIAS = GYRO_BIAS + 3,
    TRIM = ACCEL_BIAS + 3,
    BASE_TILT = TRIM + MAX_JOINTS,
    DELAY = BASE_TILT + 2,
    GYRO_SCALE,
    ACCEL_SCALE,
    UNKNOWNS
};

enum { POINTS_LEAST = 80 };

static const double WINDOW = 0.06;  /* s */
static const double SPACING = 0.06; /* of the points that are fitted, s */
static const double OVERLAP = 3.5;  /* neighbouring points that share their noise */

/* A trim or lever arm is left alone unless the data fix it this well. */
static const double TRIM_SPREAD_MAX = 0.3 * DEGREE, OFFSET_SPREAD_MAX = 0.005;

struct point {
    double time;
    struct joint_state joints;
    struct smoothed imu; /* gyro, then accelerometer, as read `delay` later */
};

struct fitting {
    const struct calibration_data *data;
    const struct robot *arm;
    struct pose imu; /* in the cup's frame, before TURN and SHIFT */
    struct point *points;
    size_t count;
    double delay;                   /* at which the points have their readings */
    double gyro_noise, accel_noise; /* of a point */
    double x[UNKNOWNS], scale[UNKNOWNS], spread[UNKNOWNS];
};

static struct vec3 vector_at(const double *values)
{
    return (struct vec3){values[0], values[1], values[2]};
}

static struct mat3 rotation_of(const struct fitting *f, const double *x)
{
    return mat3_multiply(f->imu.rotation, rotation_from_vector(vector_at(x + TURN)));
}

static bool make_point(const struct fitting *f, double time, struct point *point)
{
    const struct calibration_data *data = f->data;
    struct smoothed at;
    point->time = time;
    for (int j = 0; j < f->arm->joint_count; j++) {
        if (!smooth_at(&data->joints[j], time, WINDOW, &at))
            return false;
        point->joints.angle[j] = at.value[0];
        point->joints.speed[j] = at.rate[0];
        point->joints.accel[j] = at.accel[0];
    }
    return smooth_at(&data->imu, time - LONGEST_DELAY, WINDOW, &at) &&
           smooth_at(&data->imu, time + LONGEST_DELAY, WINDOW, &at);
}

/* Slow, so it is done between fits, which move on from there by the readings' derivatives. */
static void take_readings(struct fitting *f)
{
    double delay = clamp(f->x[DELAY], -LONGEST_DELAY, LONGEST_DELAY);
    if (fabs(delay - f->delay) < 0.005)
        return;
    f->delay = delay;
    for (struct point *point = f->points; point < f->points + f->count; point++)
        smooth_at(&f->data->imu, point->time + delay, WINDOW, &point->imu);
}

static struct vec3 reading_at(const struct point *point, int first, double later)
{
    struct vec3 rate = vec3_add_scaled(vector_at(point->imu.rate + first),
                                       vector_at(point->imu.accel + first), later / 2);
    return vec3_add_scaled(vector_at(point->imu.value + first), rate, later);
}

/* What was read less what `x` predicts. */
static struct imu_sample miss_at(const struct fitting *f, const double *x, struct mat3 mounting,
                                 const struct point *point)
{
    struct joint_state joints = point->joints;
    for (int j = 0; j < f->arm->joint_count; j++)
        joints.angle[j] += x[TRIM + j];
    struct robot_frames frames;
    robot_place(f->arm, joints.angle, &frames);
    struct body_motion cup = robot_motion(&frames, &joints);
    struct mat3 axes = mat3_multiply(cup.pose.rotation, mounting);
    struct vec3 lever =
        mat3_apply(cup.pose.rotation, vec3_add(f->imu.position, vector_at(x + SHIFT)));
    struct vec3 up = vec3_unit((struct vec3){x[BASE_TILT], x[BASE_TILT + 1], 1});
    struct vec3 force = vec3_add_scaled(vec3_add(cup.accel, body_swing(&cup, lever)), up, GRAVITY);
    /* The scale acts on the change from an upright cup, so that the bias alone is right there. */
    struct vec3 felt = mat3_unapply(axes, force);
    struct vec3 change = vec3_add_scaled(felt, mat3_unapply(mounting, VEC3_UP), -GRAVITY);
    struct vec3 accel =
        vec3_add(vec3_add_scaled(felt, change, x[ACCEL_SCALE]), vector_at(x + ACCEL_BIAS));
    struct vec3 gyro =
        vec3_add_scaled(vector_at(x + GYRO_BIAS), mat3_unapply(axes, cup.spin), 1 + x[GYRO_SCALE]);
    return (struct imu_sample){.gyro = vec3_sub(reading_at(point, 0, x[DELAY] - f->delay), gyro),
                               .accel = vec3_sub(reading_at(point, 3, x[DELAY] - f->delay), accel)};
}

/* Beyond a few times the noise a miss counts for less and less: a knock should not bend the fit. */
static double *put_miss(double *out, struct vec3 miss, double noise)
{
    miss = vec3_scale(miss, 1 / noise);
    miss = vec3_scale(miss, 1 / sqrt(OVERLAP * sqrt(1 + vec3_dot(miss, miss) / 9)));
    *out++ = miss.x;
    *out++ = miss.y;
    *out++ = miss.z;
    return out;
}

static void residuals(void *context, const double *x, double *out)
{
    struct fitting *f = context;
    struct mat3 mounting = rotation_of(f, x);
    for (size_t i = 0; i < f->count; i++) {
        struct imu_sample miss = miss_at(f, x, mounting, &f->points[i]);
        out = put_miss(put_miss(out, miss.gyro, f->gyro_noise), miss.accel, f->accel_noise);
    }
}

static struct misfit misfit_of(struct fitting *f)
{
    take_readings(f);
    struct mat3 mounting = rotation_of(f, f->x);
    struct misfit sum = {0};
    double n = (double)f->count;
    for (const struct point *point = f->points; point < f->points + f->count; point++) {
        struct imu_sample miss = miss_at(f, f->x, mounting, point);
        sum.gyro += vec3_dot(miss.gyro, miss.gyro);
        sum.accel += vec3_dot(miss.accel, miss.accel);
        sum.turning +=
            square(vec3_length(vec3_sub(reading_at(point, 0, 0), vector_at(f->x + GYRO_BIAS))));
        for (int j = 0; j < f->arm->joint_count; j++)
            sum.speed[j] += square(point->joints.speed[j]);
    }
    struct misfit rms = {sqrt(sum.gyro / n), sqrt(sum.accel / n), sqrt(sum.turning / n), {0}};
    for (int j = 0; j < f->arm->joint_count; j++)
        rms.speed[j] = sqrt(sum.speed[j] / n);
    return rms;
}

/* The IMU may be any way round: start from the best of the 24 square mountings. */
static void choose_start(struct fitting *f)
{
    static const struct vec3 axes[] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                                       {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    struct mat3 best = f->imu.rotation;
    double least = INFINITY;
    for (int x = 0; x < 6; x++)
        for (int y = 0; y < 6; y++) {
            if (x % 3 == y % 3)
                continue;
            f->imu.rotation = (struct mat3){axes[x], axes[y], vec3_cross(axes[x], axes[y])};
            struct misfit misfit = misfit_of(f);
            double cost = square(misfit.gyro / misfit.turning) + square(misfit.accel / GRAVITY);
            if (cost < least)
                least = cost, best = f->imu.rotation;
        }
    f->imu.rotation = best;
}

static void set_scale(struct fitting *f, int first, int count, double scale)
{
    for (int i = first; i < first + count; i++) {
        f->scale[i] = scale;
        f->x[i] = scale > 0 ? f->x[i] : 0;
    }
}

/* Each sensor counts by what the fit so far leaves of it. */
static void weigh(struct fitting *f)
{
    struct misfit misfit = misfit_of(f);
    f->gyro_noise = greater(misfit.gyro / sqrt(3), 1e-4);
    f->accel_noise = greater(misfit.accel / sqrt(3), 1e-3);
}

static bool solve(struct fitting *f)
{
    struct fit_problem problem = {UNKNOWNS, 6 * f->count, residuals, f, f->scale, 1e-4};
    bool settled = fit_solve(&problem, f->x, f->spread);
    weigh(f);
    return settled;
}

static double widest(const double *spread, int count)
{
    double most = 0;
    for (int i = 0; i < count; i++)
        most = greater(most, spread[i]);
    return most;
}

/*
 * The first trim turns the whole arm about gravity, and the last is one with the mounting, so
 * neither is ever fitted. Of joints with parallel axes the gyro sees only the sum of the trims.
 * They are given up from the shoulder outwards, so that the wrist's takes that sum.
 */
static bool solve_in_stages(struct fitting *f)
{
    const int last = f->arm->joint_count - 1;
    weigh(f);
    set_scale(f, TURN, 3, 1);
    set_scale(f, GYRO_BIAS, 3, 0.1);
    if (!solve(f))
        return false;
    set_scale(f, SHIFT, 3, 0.3);
    set_scale(f, ACCEL_BIAS, 3, 3);
    set_scale(f, TRIM + last - 1, 1, 0.3);
    set_scale(f, BASE_TILT, 2, 0.3);
    set_scale(f, DELAY, 1, 0.1);
    set_scale(f, GYRO_SCALE, 2, 0.3);
    if (!solve(f))
        return false;
    set_scale(f, TRIM + 1, last - 1, 0.3);
    bool settled = solve(f);
    for (int j = 1; j < last; j++)
        if (!settled || widest(f->spread + TRIM + j, last - j) > TRIM_SPREAD_MAX) {
            set_scale(f, TRIM + j, 1, 0);
            settled = solve(f);
        }
    if (widest(f->spread + SHIFT, 3) > OFFSET_SPREAD_MAX)
        set_scale(f, SHIFT, 3, 0);
    return solve(f);
}

static struct calibration result_of(struct fitting *f, const struct rig *rig)
{
    const double *x = f->x;
    struct mat3 mounting = rotation_of(f, x), was = rotation_from_rpy(rig->imu.rotation);
    struct calibration result = {
        .joint_count = f->arm->joint_count,
        .imu = rig->imu,
        .turned = vec3_length(rotation_to_vector(mat3_multiply(mat3_transpose(was), mounting))),
        .rotation_spread = widest(f->spread + TURN, 3),
        .offset_spread = f->scale[SHIFT] > 0 ? widest(f->spread + SHIFT, 3) : NAN,
        .delay_spread = f->spread[DELAY],
        .gyro_scale = 1 + x[GYRO_SCALE],
        .accel_scale = 1 + x[ACCEL_SCALE],
        .base_tilt = atan(hypot(x[BASE_TILT], x[BASE_TILT + 1])),
        .misfit = misfit_of(f),
    };
    result.imu.rotation = rotation_to_rpy(mounting);
    result.imu.offset = vec3_add(rig->imu.offset, vector_at(x + SHIFT));
    result.imu.gyro_bias = vector_at(x + GYRO_BIAS);
    result.imu.accel_bias = vector_at(x + ACCEL_BIAS);
    result.imu.delay = greater(x[DELAY], 0);
    for (int j = 0; j < f->arm->joint_count; j++) {
        result.trim[j] = x[TRIM + j];
        result.trim_spread[j] = f->scale[TRIM + j] > 0 ? f->spread[TRIM + j] : NAN;
    }
    return result;
}

bool calibration_fit(const struct calibration_data *data, const struct rig *rig,
                     const struct payload *payload, struct calibration *result, struct error *error)
{
    struct fitting f = {
        .data = data, .arm = &rig->robot, .imu = rig_imu_pose(rig, payload), .delay = NAN};
    size_t most = (size_t)((double)data->imu.count * SMOOTH_STEP / SPACING);
    AUTO_FREE struct point *points = f.points = allocated(calloc(most + 1, sizeof *points));
    for (size_t i = 0; i < most; i++)
        f.count += make_point(&f, data->imu.start + SPACING * (double)i, &points[f.count]);
    if (f.count < POINTS_LEAST)
        return POOR(error,
                    "the trial has under %.0f s of unbroken readings from the IMU and every joint.",
                    POINTS_LEAST * SPACING);
    result->misfit = misfit_of(&f);
    if (!calibration_check_motion(result, rig, error))
        return false;
    choose_start(&f);
    const bool settled = solve_in_stages(&f);
    *result = result_of(&f, rig);
    return calibration_check_fit(result, rig, settled, error);
}
