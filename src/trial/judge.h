/* Keeps a trial's figures as its records pass, and gives the verdict. */
#pragma once

#include "log/expect.h"
#include "log/outcome.h"
#include "log/record.h"

/* A value at its worst so far, and when, in seconds since the profile's steps began. */
struct extreme {
    double value, time;
};

/* Sums over the ticks with a target. The lag is the least-squares fit of miss = lag x velocity. */
struct chase {
    struct vec3 target; /* the last, m */
    long ticks;
    double miss_squared, miss_by_velocity, speed_squared;
};

struct judge {
    const struct rig *rig;
    const struct payload *payload;
    const struct expectations *expect;
    struct figures kept; /* those that need no more work */
    long ticks, counted;
    double first, latest;             /* times of ticks */
    double start;                     /* of the steps */
    double first_motion, last_motion; /* NaN until there is any */
    struct wave_peak peak, approach_peak;
    struct wave_peak bound; /* the controller's, of the approach too */
    double peak_time;       /* of the greatest spill risk */
    struct extreme force;
    double most_lean;   /* squared chord from upright */
    double error_total; /* of the squared tilt errors, rad^2 */
    struct extreme lowest[BOUNDS_MAX], highest[BOUNDS_MAX];
    struct fault fault;
    enum mishap mishap;
    bool stopped, ended, diverged, dry;
    struct chase chase, counted_chase;
};

/* What it points to must last as long as the judge. */
void judge_init(struct judge *judge, const struct rig *rig, const struct payload *payload,
                const struct expectations *expect);
void judge_add(struct judge *judge, const struct record *record);

/* So far. */
struct figures judge_figures(const struct judge *judge);

/* Fills in the verdict, its reason, the figures, the fault and the times. */
void judge_finish(const struct judge *judge, struct outcome *outcome);

/* Adds a reason. A failure outranks an abort, which outranks a pass. */
__attribute__((format(printf, 3, 4))) void judge_rule(struct outcome *outcome, enum verdict verdict,
                                                      const char *format, ...);
