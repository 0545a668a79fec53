#include "control/estimate/wave_bound.h"

enum { NOMINAL = BANK_SIZE / 2 };

#define SPACING 0.0067       /* of the frequencies: about a resonance's width in water, to 5 % */
#define DAMPING_TRUSTED 0.79 /* damping is poorly known, and less is the safe side */
#define LONGEST_GAP 0.25     /* of missed time that is made up, s */
#define NOT_SUBNORMAL 1e-12F /* keeps a wave that has died out of the slow numbers, m */

/* What the linear bank cannot see. Set so that bench-bound's trials hold 99 times in 100. */
#define MARGIN 1.1      /* for the sensors' filters and the gaps in the bank */
#define STEEPENING 0.7  /* an unseen crest gains this share of its height over the radius */
#define TILT_ERROR 0.01 /* of the estimated cup, rad */

static double force_on(const struct mode_bank *bank, const struct slosh_model *liquid, int axis,
                       const struct slosh_drive *drive, struct vec3 heading)
{
    const struct vec3 place = {liquid->at.x, liquid->at.y, liquid->at.z - bank->depth};
    const struct vec3 force = slosh_force_at(drive, place);
    return axis == 0 ? force.x * heading.x - force.y * heading.y
                     : force.x * heading.y + force.y * heading.x;
}

static void start_bank(struct mode_bank *bank, const struct slosh_mode *mode, double damping,
                       double dt)
{
    bank->most = 0;
    const double height = mode->height + bank->compliance * bank->force;
    for (int i = 0; i < BANK_SIZE; i++) {
        const double turn = mode->frequency * (1 + SPACING * (i - NOMINAL)) * dt;
        const double keep = exp(-(i == NOMINAL ? 1 : DAMPING_TRUSTED) * damping * turn);
        bank->turn_real[i] = (float)(keep * cos(turn));
        bank->turn_imaginary[i] = (float)(keep * sin(turn));
        bank->real[i] = (float)height;
        bank->imaginary[i] = (float)(-mode->rate / mode->frequency);
    }
}

static void start(struct wave_bound *bound, const struct payload *payload,
                  const struct observer *observer)
{
    const double dt = observer->dt;
    bound->started = true;
    bound->time = observer->time;
    bound->yaw = 0;
    for (int i = 0; i < payload->liquid_count; i++) {
        const struct slosh_model *liquid = &payload->liquids[i];
        const double lowest = lesser(slosh_mode(liquid, NULL, 0, 0).frequency,
                                     slosh_mode(liquid, NULL, 1, 0).frequency);
        bound->carried[i] = bound->excess[i];
        bound->fading[i] = exp(-DAMPING_TRUSTED * liquid->damping * lowest * dt);
        for (int axis = 0; axis < 2; axis++)
            for (int n = 0; n < SLOSH_MODES; n++) {
                const struct slosh_mode mode =
                    slosh_mode(liquid, &observer->waves.liquids[i], axis, n);
                struct mode_bank *bank = &bound->banks[i][axis][n];
                bank->compliance = mode.gain / square(mode.frequency);
                bank->depth = mode.depth;
                bank->force =
                    force_on(bank, liquid, axis, &observer->drive, (struct vec3){1, 0, 0});
                start_bank(bank, &mode, liquid->damping, dt);
            }
    }
}

/*
 * A change of force moves the steady height, and leaves the difference to swing freely. A `heave`
 * of the axial force, in g, changes the stiffness, and so can pump a wave up (Faraday's resonance).
 */
static void step_bank(struct mode_bank *restrict bank, double force, float heave)
{
    const float kick = (float)(bank->compliance * (force - bank->force)) + NOT_SUBNORMAL;
    /* A wave that is a metre high already is pumped no more, and so stays finite. */
    const float pump = bank->most < 1 ? heave * bank->turn_imaginary[NOMINAL] : 0;
    bank->force = force;
#pragma GCC unroll 1 /* unrolled first, these loops would not be vectorised */
    for (int i = 0; i < BANK_SIZE; i++) {
        const float x = bank->real[i] + kick;
        const float y = bank->imaginary[i] + pump * x;
        bank->real[i] = x * bank->turn_real[i] - y * bank->turn_imaginary[i];
        bank->imaginary[i] = x * bank->turn_imaginary[i] + y * bank->turn_real[i];
    }
}

static float power_of(const struct mode_bank *bank, int i)
{
    return bank->real[i] * bank->real[i] + bank->imaginary[i] * bank->imaginary[i];
}

static double excess_of(struct mode_bank *bank)
{
    float most[4] = {0};
#pragma GCC unroll 1
    for (int k = 0; k < 4; k++)
        for (int i = 0; i < BANK_SIZE; i += 4)
            most[k] = greaterf(power_of(bank, i + k), most[k]);
    bank->most = sqrtf(greaterf(greaterf(most[0], most[1]), greaterf(most[2], most[3])));
    return bank->most - sqrtf(power_of(bank, NOMINAL));
}

static void step(struct wave_bound *bound, const struct payload *payload,
                 const struct slosh_drive *drive, double dt)
{
    /* A round vessel turns about its liquid, and a box takes the liquid with it. */
    bound->yaw += drive->spin.z * dt;
    const float heave = (float)(drive->force.z / GRAVITY - 1);
    const struct vec3 turned = {cos(bound->yaw), sin(bound->yaw), 0}, fixed = {1, 0, 0};
    for (int i = 0; i < payload->liquid_count; i++) {
        const struct slosh_model *liquid = &payload->liquids[i];
        const bool box = vessel_is_box(&payload->vessels[liquid->vessel]);
        for (int axis = 0; axis < 2; axis++)
            for (int n = 0; n < SLOSH_MODES; n++) {
                struct mode_bank *bank = &bound->banks[i][axis][n];
                step_bank(bank, force_on(bank, liquid, axis, drive, box ? fixed : turned), heave);
            }
        double excess[2] = {0};
        for (int axis = 0; axis < 2; axis++)
            for (int n = 0; n < SLOSH_MODES; n++)
                excess[axis] += excess_of(&bound->banks[i][axis][n]);
        bound->carried[i] *= bound->fading[i];
        const double own =
            box ? excess[0] + excess[1] : sqrt(square(excess[0]) + square(excess[1]));
        bound->excess[i] = sqrt(square(own) + square(bound->carried[i]));
    }
}

void wave_bound_follow(struct wave_bound *bound, const struct payload *payload,
                       const struct observer *observer)
{
    if (!bound->started || fabs(observer->time - bound->time) > LONGEST_GAP)
        start(bound, payload, observer);
    for (long due = lround((observer->time - bound->time) / observer->dt); due > 0; due--)
        step(bound, payload, &observer->drive, observer->dt);
    bound->time = observer->time;
}

struct wave_peak wave_bound_over(const struct wave_bound *bound, const struct payload *payload,
                                 struct wave_peak peak)
{
    struct wave_peak worst = {0};
    for (int i = 0; i < payload->liquid_count; i++) {
        const struct slosh_model *liquid = &payload->liquids[i];
        const double wave = lesser(peak.wave, peak.risk * liquid->freeboard);
        const double seen = slosh_level_of_wave(liquid, wave), unseen = bound->excess[i];
        const double steepening = 1 + STEEPENING * lesser((seen + unseen) / liquid->radius, 1);
        const double level = MARGIN * (seen + steepening * unseen) + TILT_ERROR * liquid->radius;
        worst = wave_peak_worse(worst, wave_peak_of(liquid, slosh_wave_of_level(liquid, level)));
    }
    return worst;
}
