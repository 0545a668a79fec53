/* How a trial went: its figures and its verdict. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "log/record.h"
#include "plant/faults.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_ABORTED };

/* True values on a simulated plant, else the controller's estimates. */
struct figures {
    double duration;      /* first motion to last, s */
    double logged;        /* s */
    double peak_wave;     /* m */
    double residual_wave; /* in the second after the last motion, m */
    double spill_risk;
    double max_tilt;          /* rad */
    double rms_tilt_error;    /* rad */
    double max_tilt_error;    /* rad */
    double end_error;         /* of the cup's position at the last tick, m */
    double least_axial_force; /* g */
    double peak_wave_est;     /* always the controller's estimate, m */
    double peak_wave_bound;   /* and its upper bound on that, m */
    double start_wave_est;    /* its estimate of what earlier motion left, m */
    double follow_error;      /* RMS distance from the newest target, m; NaN without targets */
    double follow_lag;        /* the delay that best explains that distance, s; NaN likewise */
};

struct figure {
    const char *name; /* ends in its unit, as in "peak_wave_mm" */
    size_t offset;    /* in struct figures */
    double scale;     /* from SI to that unit */
};

enum { FIGURES = sizeof(struct figures) / sizeof(double) };
extern const struct figure figure_table[FIGURES];

/* In the unit of its name, to a millionth: below that there is only rounding. */
double figure_value(const struct figure *figure, const struct figures *figures);

struct outcome {
    enum verdict verdict;
    enum plant_kind plant;
    struct figures figures;
    double wave_limit; /* limits.wave, m */
    int worst_cup;     /* on a tray, the one of the greatest spill risk, from 1; else 0 */
    bool spilled;
    bool dry; /* the jaws held no cup */
    enum fault_cause fault;
    double fault_time;              /* since the profile's steps began, s */
    double start, first_motion;     /* of those steps, since the log began, s */
    char fault_text[512];           /* its cause and remedy */
    char expected_fault[NAME_SIZE]; /* or empty */
    struct fault_schedule injected;
    bool has_imu;
    uint64_t seed;
    struct controller_label controller;
    char profile[NAME_SIZE], strategy[NAME_SIZE], rig[NAME_SIZE];
    char reason[768]; /* why it did not pass */
    char log[1024];   /* the file, or empty */
};

const char *verdict_name(enum verdict verdict);
enum status outcome_status(const struct outcome *outcome);
json_t *outcome_json(const struct outcome *outcome);

/* The part of that which is known before the trial begins. */
json_t *outcome_about(const struct outcome *outcome);

/* Prints what outcome_json() made, so that a client of the daemon prints the same. */
void outcome_print(FILE *out, const json_t *outcome);

/* Its first line, and the reason below that, with no final newline. */
void outcome_print_heading(FILE *out, const json_t *outcome);

/* Whether a member of such an object is one of its figures. */
bool outcome_is_figure(const char *key, const json_t *value);

/* One of them; NaN if it is not there, or the trial was aborted before it was measured. */
double outcome_figure(const json_t *outcome, const char *name);

/* "estimate" or "from the joints" where that must be said of a figure; else "". */
const char *outcome_caveat(const json_t *outcome, const char *figure);

#define PLANT_KINDS (PLANT_HARDWARE + 1)
enum plant_kind outcome_plant_kind(const json_t *outcome);

/* The plant as it must be shown: "SIMULATED", "EMULATED" or "hardware". */
const char *plant_label(enum plant_kind plant);
const char *outcome_plant(const json_t *outcome);
