/*
 * An upper bound on the wave. The observer's frequencies may be a few per cent off, and near
 * resonance that hides most of a wave. So a bank of linear oscillators follows each sloshing mode
 * at many frequencies, and the bound adds what the liveliest has over the nominal one.
 */
#pragma once

#include "control/estimate/observer.h"

enum { BANK_SIZE = 16 };

/* One mode along one axis: its free wave, as a complex height at the wall, m. */
struct mode_bank {
    float real[BANK_SIZE], imaginary[BANK_SIZE];
    float turn_real[BANK_SIZE], turn_imaginary[BANK_SIZE]; /* the factor of one step */
    float most;                                            /* the greatest amplitude, m */
    double compliance; /* steady height per unit of specific force, s^2 */
    double depth;      /* where it feels that force, m */
    double force;      /* at the last step, m/s^2 */
};

/* Plain data. Starts as all zeros. */
struct wave_bound {
    bool started;
    double time;                 /* that the banks have reached, s */
    double yaw;                  /* of the cup about its axis since the start, rad */
    double excess[MAX_LIQUIDS];  /* by which each free wave may pass the observer's, m */
    double carried[MAX_LIQUIDS]; /* the part of that from before the banks started, m */
    double fading[MAX_LIQUIDS];  /* the factor of one step on that */
    struct mode_bank banks[MAX_LIQUIDS][2][SLOSH_MODES];
};

/* Follows the observer's steps. Not yet started, it begins from its waves, and keeps any excess. */
void wave_bound_follow(struct wave_bound *bound, const struct payload *payload,
                       const struct observer *observer);

/* The bound on the true waves, where the observer has this peak. */
struct wave_peak wave_bound_over(const struct wave_bound *bound, const struct payload *payload,
                                 struct wave_peak peak);
