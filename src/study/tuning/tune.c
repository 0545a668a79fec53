#include "study/tuning/tune.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/inverse.h"
#include "study/tuning/arm_recording.h"
#include "study/tuning/response.h"

/* The servos ring at the liquid's own frequency, so feedback must magnify little, even there. */
#define MOST_SENSITIVITY 1.3
#define LOWEST_FREQUENCY 0.05 /* rad/s */
#define IDLE_TURN 0.2         /* of a joint for each radian of tilt */

enum { FREQUENCIES = 320, PAYLOADS = 4, CASES = 4, LOCI = PAYLOADS * CASES * TILT_AXES };

/*
 * Both axes have the same gains, so the two-by-two loop is stable if each eigenvalue of its
 * plant, taken as a loop of its own, is. The first two loci are those of the profile's cup.
 */
struct loop {
    double period;                    /* s */
    double frequency[FREQUENCIES];    /* rad/s, up to half the rate */
    double complex back[FREQUENCIES]; /* a delay of one tick */
    double complex plant[LOCI][FREQUENCIES];
};

static double complex pid_response(const struct pid_gains *gains, double dt, double complex back)
{
    return gains->kp + gains->ki * dt / (1 - back) +
           gains->kd * (1 - back) / (gains->filter + dt - gains->filter * back);
}

/* The eigenvalues of the plant from the PID's output to the cup's tilt. */
static void tilt_loci(const struct robot_frames *frames, const struct response *response,
                      const double complex *feedback, double complex loci[TILT_AXES])
{
    double complex plant[TILT_AXES][TILT_AXES] = {0};
    for (int column = 0; column < TILT_AXES; column++) {
        double turn[MAX_JOINTS];
        joints_for_tilt(frames, (double[TILT_AXES]){column == 0, column == 1}, turn);
        for (int j = 0; j < frames->joint_count; j++) {
            double complex angle = 0;
            for (int k = 0; k < frames->joint_count; k++)
                angle += response->at[j][k] * (1 + feedback[k]) * turn[k];
            plant[0][column] +=
                angle * vec3_dot(frames->links[j].rotation.z, frames->cup.rotation.x);
            plant[1][column] +=
                angle * vec3_dot(frames->links[j].rotation.z, frames->cup.rotation.y);
        }
    }
    double complex mean = (plant[0][0] + plant[1][1]) / 2, half = (plant[0][0] - plant[1][1]) / 2;
    double complex root = csqrt(half * half + plant[0][1] * plant[1][0]);
    /* Each locus stays with the axis that it is nearest to. */
    root = creal(root * conj(half)) < 0 ? -root : root;
    loci[0] = mean + root;
    loci[1] = mean - root;
}

/* A motor that the PID hardly turns may stick, and its link then rings on the teeth, undamped. */
static void stick_idle_motors(struct linear_arm *arm)
{
    double about_x[MAX_JOINTS], about_y[MAX_JOINTS];
    joints_for_tilt(&arm->frames, (double[TILT_AXES]){1, 0}, about_x);
    joints_for_tilt(&arm->frames, (double[TILT_AXES]){0, 1}, about_y);
    for (int j = 0; j < arm->frames.joint_count; j++)
        if (hypot(about_x[j], about_y[j]) < IDLE_TURN)
            arm->servos[j].damping *= 1e3;
}

static bool add_case(struct loop *loop, int first, const struct rig *rig, const double *angle,
                     bool stuck, const struct tracking_settings *tracking)
{
    struct linear_arm arm;
    linear_arm_init(&arm, rig, angle);
    if (stuck)
        stick_idle_motors(&arm);
    for (int k = 0; k < FREQUENCIES; k++) {
        double complex feedback[MAX_JOINTS], loci[TILT_AXES];
        for (int j = 0; j < rig->robot.joint_count; j++) {
            struct pid_gains gains = joint_gains(
                &(struct joint_loop){rig, tracking, &arm.frames, &arm.inertia, 0, 0, 0}, j);
            feedback[j] = pid_response(&gains, loop->period, loop->back[k]);
        }
        struct response response;
        if (!linear_arm_response(&arm, loop->frequency[k], feedback, &response))
            return false;
        tilt_loci(&arm.frames, &response, feedback, loci);
        for (int j = 0; j < TILT_AXES; j++)
            loop->plant[first + j][k] = loci[j] * loop->back[k]; /* a reading is up to a tick old */
    }
    return true;
}

/* At the profile's start and the ready pose, with the motors free and stuck. */
static bool loop_init(struct loop *loop, const struct settings *settings)
{
    struct rig rig = settings->rig;
    loop->period = 1 / rig.rate;
    for (int k = 0; k < FREQUENCIES; k++) {
        double range = 0.999 * M_PI * rig.rate / LOWEST_FREQUENCY;
        loop->frequency[k] = LOWEST_FREQUENCY * pow(range, k / (FREQUENCIES - 1.0));
        loop->back[k] = cexp(-I * loop->frequency[k] * loop->period);
    }
    double start[MAX_JOINTS];
    memcpy(start, rig.ready, sizeof start);
    if (settings->profile.step_count > 0)
        robot_solve(&rig.robot, settings->profile.start, VEC3_UP, 0, start);

    const struct vessel *given = settings->profile.payload.vessels;
    const double fills[PAYLOADS] = {given->fill, given->height, 1e-4, 1e-4};
    for (int i = 0; i < PAYLOADS * CASES; i++) {
        struct payload payload = settings->profile.payload; /* only its mass counts here */
        payload.vessels[0].fill = fills[i / CASES];
        rig_hold(&rig, &payload, i / CASES < PAYLOADS - 1);
        if (!add_case(loop, i * TILT_AXES, &rig, i % 2 ? rig.ready : start, i % CASES >= 2,
                      &settings->control.tracking))
            return false;
    }
    return true;
}

static double norm(double complex value)
{
    return square(creal(value)) + square(cimag(value));
}

/* Looks at the open loop between two neighbouring frequencies. */
static void note_crossings(struct margins *margins, double complex from, double complex to)
{
    if ((cimag(from) < 0) != (cimag(to) < 0)) {
        double real = creal(from) + (creal(to) - creal(from)) * cimag(from) / cimag(from - to);
        if (real < 0)
            margins->gain = lesser(margins->gain, -20 * log10(-real));
    }
    if ((norm(from) < 1) != (norm(to) < 1)) {
        double share = (1 - cabs(from)) / (cabs(to) - cabs(from));
        margins->phase = lesser(margins->phase, fabs(carg(-(from + share * (to - from)))));
    }
}

static struct margins margins_of(const struct loop *loop, const struct pid_gains *gains)
{
    double complex pid[FREQUENCIES];
    for (int k = 0; k < FREQUENCIES; k++)
        pid[k] = pid_response(gains, loop->period, loop->back[k]);
    struct margins margins = {INFINITY, M_PI, 1};
    double nearest = 1;
    for (int i = 0; i < LOCI; i++) {
        double complex last = pid[0] * loop->plant[i][0];
        for (int k = 1; k < FREQUENCIES; k++) {
            double complex open = pid[k] * loop->plant[i][k];
            note_crossings(&margins, last, open);
            nearest = lesser(nearest, norm(1 + open));
            last = open;
        }
    }
    margins.sensitivity = 1 / sqrt(nearest);
    return margins;
}

static bool is_safe(const struct loop *loop, const struct pid_gains *gains)
{
    struct margins margins = margins_of(loop, gains);
    return margins.gain >= TUNE_GAIN_MARGIN && margins.phase >= TUNE_PHASE_MARGIN &&
           margins.sensitivity <= MOST_SENSITIVITY;
}

/* The integral of a disturbance's error is 1 / ki, so the best gains have the most of it. */
static struct pid_gains best_gains(const struct loop *loop, struct pid_gains gains)
{
    const double most_kp = 0.6, most_kd = 0.01; /* beyond these, encoder steps shake the cup */
    const int steps = 6;
    struct pid_gains best = gains;
    best.kp = best.kd = 0;
    best.ki = 0.05;
    for (int d = 0; d <= steps; d++) {
        for (int p = 0; p <= steps; p++) {
            gains.kp = round(1e3 * most_kp * p / steps) / 1e3;
            gains.kd = round(1e4 * most_kd * d / steps) / 1e4;
            gains.ki = best.ki;
            do {
                gains.ki = ceil(gains.ki * 103) / 100;
                if (is_safe(loop, &gains))
                    best = gains;
            } while (best.ki == gains.ki);
        }
    }
    return best;
}

/* A stable loop's step response is the sine transform of its frequency response's real part. */
static double step_at(const struct loop *loop, const double *real, double time)
{
    const int parts = 8;
    double sum = real[0] * loop->frequency[0] * time;
    for (int k = 1; k < FREQUENCIES; k++) {
        double width = (loop->frequency[k] - loop->frequency[k - 1]) / parts;
        for (int i = 0; i < parts; i++) {
            double frequency = loop->frequency[k - 1] + (i + 0.5) * width;
            double value = real[k - 1] + (real[k] - real[k - 1]) * (i + 0.5) / parts;
            sum += value * sin(frequency * time) / frequency * width;
        }
    }
    return sum * 2 / M_PI;
}

static void add_step(const struct loop *loop, int locus, struct tuning *tuning)
{
    double real[FREQUENCIES];
    for (int k = 0; k < FREQUENCIES; k++) {
        double complex open =
            pid_response(&tuning->gains, loop->period, loop->back[k]) * loop->plant[locus][k];
        real[k] = creal(open / (1 + open));
    }
    for (int i = 0; i < STEP_POINTS; i++) {
        double value = tuning->step[i] = step_at(loop, real, i * STEP_PERIOD);
        tuning->overshoot = greater(tuning->overshoot, value - 1);
        if (fabs(value - 1) > 0.05)
            tuning->settling = i + 1 < STEP_POINTS ? (i + 1) * STEP_PERIOD : INFINITY;
    }
}

static void judge(const struct loop *loop, struct pid_gains gains, struct tuning *tuning)
{
    struct tuning other = {.gains = gains, .margins = margins_of(loop, &gains)};
    *tuning = other;
    if (tuning->margins.gain <= 0) {
        tuning->settling = tuning->overshoot = INFINITY;
        return;
    }
    add_step(loop, 0, tuning);
    add_step(loop, 1, &other);
    if (other.settling > tuning->settling)
        *tuning = other;
}

bool tune(const struct settings *settings, struct tuning *before, struct tuning *after,
          struct error *error)
{
    if (!arm_is_soft(&settings->rig, error))
        return false;
    AUTO_FREE struct loop *loop = allocated(malloc(sizeof *loop));
    if (!loop_init(loop, settings))
        return FAIL(error, STATUS_BAD_INPUT,
                    "The model of rig %s rings without end. Give servos.damping a value.",
                    settings->rig.name);
    judge(loop, settings->control.tracking.gains, before);
    judge(loop, best_gains(loop, before->gains), after);
    return true;
}
