/*
 * The whole wire path on a virtual clock: the daemon, its drivers, and the emulator behind them.
 * Each real thread may have one at a time.
 */
#pragma once

#include "daemon/daemon.h"
#include "support/virtual_rig.h"

/* A line for the emulator, or "stall S" to hold up the daemon, or a request such as "stop". */
struct cue {
    double at; /* from the start of the profile's steps, s */
    char line[128];
};

enum { CUES_MAX = 16 };

/* A flag beside those of the emulator. Without it two arms judge each plan, which is quicker. */
enum { RIG_FULL_REHEARSAL = 0x100 };

struct wire_rig {
    struct virtual_rig *emulated; /* for provoke() */
    struct daemon *daemon;
    struct error error; /* of the last request that was refused */
};

/* The emulator gets all of `sources`, and so the profile's cup. The daemon gets its rig file. */
struct wire_rig *wire_rig_start(const struct settings_sources *sources, unsigned flags,
                                uint64_t seed);

/* A daemon with any rig file, on an emulator with RIG_VIRTUAL_CLOCK. Stopping it stops both. */
struct wire_rig *wire_rig_attach(struct virtual_rig *emulated, const char *file, unsigned flags);
void wire_rig_stop(struct wire_rig *rig);

/* A command such as "ready", or a whole JSON request. NULL if refused; else release the reply. */
json_t *wire_rig_ask(struct wire_rig *rig, const char *request);

/* The same for one that must succeed. */
void wire_rig_do(struct wire_rig *rig, const char *request);

struct wire_trial {
    struct settings_sources sources;
    uint64_t seed; /* of the emulated arm */
    bool allow_spill;
    unsigned flags;            /* for wire_rig_start() */
    struct cue cues[CUES_MAX]; /* in any order; they end at an empty line */
};

/* Adds the cues by which the emulator causes this fault. The wire can lose frames only whole. */
void wire_trial_inject(struct wire_trial *trial, const struct injection *fault);

struct wire_outcome {
    bool refused;          /* before anything moved */
    char verdict[16];      /* "pass", "fail" or "aborted" */
    char fault[32];        /* its name, or empty */
    double fault_time;     /* from the start of the steps, s */
    char reason[768];      /* of the refusal or the verdict */
    double true_wave;      /* the emulator's highest, until the trial has settled, m */
    double estimated_wave; /* as the trial reports it, m */
    double wave_bound;     /* the same, of its upper bound */
    double freeboard;      /* m */
    char log[1024];
};

/* Runs the trial's profile, `set` and cues on a rig that holds. */
struct wire_outcome wire_rig_run(struct wire_rig *rig, const struct wire_trial *trial);

/* Start, enable, run and stop. */
struct wire_outcome wire_trial_run(const struct wire_trial *trial);
