/* How a trial went: its figures and its verdict. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "plant/plant.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_ABORTED };

/* True values on a simulated plant, else the controller's estimates. */
struct figures {
    double duration;      /* first motion to last, s */
    double logged;        /* s */
    double peak_wave;     /* m */
    double residual_wave; /* m */
    double spill_risk;
    double max_tilt;       /* rad */
    double rms_tilt_error; /* rad */
};

struct outcome {
    enum verdict verdict;
    enum plant_kind plant;
    struct figures figures;
    char reason[768]; /* why it did not pass */
    char log[1024];   /* the file, or empty */
};

enum status outcome_status(const struct outcome *outcome);
json_t *outcome_json(const struct outcome *outcome);

/* Prints what outcome_json() made, so that a client of the daemon prints the same. */
void outcome_print(FILE *out, const json_t *outcome);
