/* Everything about one tick. The table of signals names its fields. */
#pragma once

#include "control/control.h"
#include "plant/plant.h"

enum { RECORD_COMMANDS_MAX = 4 };

enum trial_phase {
    PHASE_IDLE,     /* no trial */
    PHASE_APPROACH, /* going to the start and waiting there; logged, not counted */
    PHASE_MOTION,   /* the profile's steps, or braking from them */
    PHASE_SETTLE,   /* the second after, in which the residual wave is taken */
};

/* Which controller of a user's gave the goals. Empty for the built-in one. */
struct controller_label {
    char name[NAME_SIZE];
    char checksum[24]; /* of its file, if it has one */
};

struct record {
    double now;  /* as given to the tick, s */
    double time; /* since the profile's steps began, s; 0 before that */
    enum trial_phase phase;
    bool last;    /* the trial ends with this tick */
    bool stopped; /* the trial was cut short by a stop or a fault */
    int joint_count;
    int command_count;
    struct command commands[RECORD_COMMANDS_MAX]; /* accepted just before this tick */
    struct goals goals;
    struct telemetry control;
    double freeboard;   /* of the cup, m */
    struct vec3 origin; /* where the cup is meant to be when the steps begin, m */
    struct vec3 target; /* the newest, live or of a `follow` step, m; else NaN */
    bool has_truth;
    struct truth truth;
    float late, busy;       /* daemon only: how late the tick woke, and how long it took, s */
    struct sensors sensors; /* exactly as the tick saw them */
};
