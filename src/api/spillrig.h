/*
 * libspillrig: plan, simulate and read trials from C, and write a controller of your own.
 *
 * Units are SI, and places are in the arm's base frame. A function that can fail gives NULL or
 * false and fills in `error`; none prints or exits. Separate handles may be used on separate
 * threads. What a handle gives out lasts until it is freed, and freeing NULL does nothing.
 */
#ifndef SPILLRIG_H
#define SPILLRIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { SPILLRIG_MAX_JOINTS = 8 };

typedef struct spillrig_error {
    int status;        /* the command line's exit status: 2 for bad input, 3 for a fault */
    char message[768]; /* the place, the cause and the remedy */
} spillrig_error;

typedef struct spillrig_joints {
    double angle[SPILLRIG_MAX_JOINTS]; /* rad */
    double speed[SPILLRIG_MAX_JOINTS]; /* rad/s */
    double accel[SPILLRIG_MAX_JOINTS]; /* rad/s^2 */
} spillrig_joints;

const char *spillrig_version(void);

/* Settings: a rig and a profile, with overrides. */

typedef struct spillrig_settings spillrig_settings;

/* Any member may be NULL. Later ones win, as on the command line. */
typedef struct spillrig_sources {
    const char *rig;          /* a file or a built-in name; by default so101 */
    const char *rig_text;     /* or YAML, in its place */
    const char *profile;      /* a file or an example's name */
    const char *profile_text; /* or YAML, in its place */
    const char *const *with;  /* files, ending with NULL */
    const char *const *set;   /* "KEY=VALUE", ending with NULL */
} spillrig_sources;

typedef struct spillrig_rig {
    int joint_count;
    double period;                          /* of the control tick, s */
    double lower[SPILLRIG_MAX_JOINTS];      /* end of each joint's range, rad */
    double upper[SPILLRIG_MAX_JOINTS];      /* rad */
    double speed[SPILLRIG_MAX_JOINTS];      /* limit, rad/s */
    const char *names[SPILLRIG_MAX_JOINTS]; /* of the joints */
} spillrig_rig;

spillrig_settings *spillrig_settings_load(const spillrig_sources *sources, spillrig_error *error);
spillrig_rig spillrig_settings_rig(const spillrig_settings *settings);
void spillrig_settings_free(spillrig_settings *settings);

/* Plans. One does not change once it is made, so threads may share it. */

typedef struct spillrig_plan spillrig_plan;

/* Which motions to give, of those that simulation of the arm finds unsafe. */
typedef enum spillrig_allow {
    SPILLRIG_ALLOW_NONE,  /* as "spillrig plan" */
    SPILLRIG_ALLOW_SPILL, /* as "spillrig plan --allow-spill" */
    SPILLRIG_ALLOW_ALL,   /* as "spillrig sim": not for a real arm */
} spillrig_allow;

/* The plan keeps its own copy of the settings. */
spillrig_plan *spillrig_plan_create(const spillrig_settings *settings, spillrig_allow allow,
                                    spillrig_error *error);
double spillrig_plan_duration(const spillrig_plan *plan);  /* first motion to last, s */
const char *spillrig_plan_json(const spillrig_plan *plan); /* as "spillrig plan --json" */

/* The trajectory at `count` times, in s from its first motion. It rests before and after. */
void spillrig_plan_sample(const spillrig_plan *plan, const double *times, size_t count,
                          spillrig_joints *joints);
void spillrig_plan_free(spillrig_plan *plan);

/* The follower: steers the cup to a target that may change at any time, inside every limit. */

typedef struct spillrig_follower spillrig_follower;

/* At rest at the profile's start. */
spillrig_follower *spillrig_follower_create(const spillrig_settings *settings,
                                            spillrig_error *error);

/*
 * Takes a new target, or with NULL keeps the last, and moves on by one control tick. Gives NULL
 * when the cup rests on the target, else in a few words why it is not there.
 */
const char *spillrig_follower_step(spillrig_follower *follower, const double target[3],
                                   spillrig_joints *joints, double position[3]);
void spillrig_follower_free(spillrig_follower *follower);

/* Waves. */

/*
 * The wave, m, that a motion raises in the settings' cup at each of `count` rows of
 * t, x, y, z, qw, qx, qy, qz. Each is the highest since the row before.
 */
bool spillrig_waves(const spillrig_settings *settings, const double *poses, size_t count,
                    double *waves, spillrig_error *error);

/* Controllers. */

/* What a controller knows at one tick: never the simulation's truth. */
typedef struct spillrig_tick {
    double time;                          /* since the profile's steps began, s */
    spillrig_joints reference;            /* where the plan wants the joints */
    spillrig_joints estimate;             /* where they are, filtered */
    double measured[SPILLRIG_MAX_JOINTS]; /* the encoders' last readings, rad */
    double gyro[3];                       /* the IMU's last sample, in its own axes, rad/s */
    double force[3];                      /* specific force, m/s^2; both are 0 with no sample */
    double reference_axis[3];             /* unit vector out of the cup's mouth, as planned */
    double axis[3];                       /* the same, estimated */
    double position[3];                   /* centre of the still surface, estimated, m */
    double wave;                          /* estimated, m */
    double builtin[SPILLRIG_MAX_JOINTS];  /* spillrig's own feed-forward goals, rad */
} spillrig_tick;

/*
 * A controller is a shared object that defines these three; libspillrig does not. `init` runs
 * before each trial, and gives its state, or NULL to refuse. Keep all state there, since a sweep
 * runs trials side by side. `tick` sets each joint's goal, rad, within half a period.
 */
void *spillrig_controller_init(const spillrig_rig *rig);
void spillrig_controller_tick(void *state, const spillrig_tick *tick, double *goals);
void spillrig_controller_close(void *state);

/* Trials: the log of one that was simulated here, or of any from a file. */

typedef struct spillrig_trial spillrig_trial;

/* The seed draws the arm. `controller` is the path of such a shared object, or NULL. */
spillrig_trial *spillrig_trial_run(const spillrig_plan *plan, uint64_t seed, const char *controller,
                                   spillrig_error *error);

/* A log's path, or a name such as "last" in $SPILLRIG_TRIALS or ./trials. */
spillrig_trial *spillrig_trial_load(const char *name, spillrig_error *error);

/* Writes its log to a file that must not exist yet. */
bool spillrig_trial_save(const spillrig_trial *trial, const char *path, spillrig_error *error);

const char *spillrig_trial_json(const spillrig_trial *trial);    /* as "spillrig sim --json" */
const char *spillrig_trial_verdict(const spillrig_trial *trial); /* pass, fail or aborted */

/* A number of that JSON, such as "peak_wave_mm"; NaN if it was not measured. */
double spillrig_trial_figure(const spillrig_trial *trial, const char *name);

typedef struct spillrig_signals {
    size_t count, rows;
    const char *const *names; /* each ends in its unit, as in "wave_mm" */
    const double *values;     /* signal i is the `rows` values from i x rows on */
} spillrig_signals;

const spillrig_signals *spillrig_trial_signals(spillrig_trial *trial, spillrig_error *error);
void spillrig_trial_free(spillrig_trial *trial);

/* A simulated trial, stepped tick by tick with goals of your own. */

typedef struct spillrig_sim spillrig_sim;

typedef struct spillrig_sim_state {
    spillrig_tick tick;
    double true_wave; /* m */
    double true_spill_risk;
    bool stopped; /* a guard has taken the arm over, and goals no longer count */
    bool over;    /* there is no tick left */
} spillrig_sim_state;

/*
 * The plan must outlast it. With `clip`, a goal that would leave its range or leap is moved to the
 * nearest that does not; without, it is a fault, as from any controller.
 */
spillrig_sim *spillrig_sim_begin(const spillrig_plan *plan, uint64_t seed, bool clip,
                                 spillrig_sim_state *state, spillrig_error *error);

/* Sends one goal for each joint, rad, and gives the state at the next tick. */
void spillrig_sim_step(spillrig_sim *sim, const double *goals, spillrig_sim_state *state);

/* The trial so far, under that controller's name. One that is cut short is aborted. */
spillrig_trial *spillrig_sim_trial(const spillrig_sim *sim, const char *name,
                                   spillrig_error *error);
void spillrig_sim_free(spillrig_sim *sim);

/* Where the daemon's socket is by default. */
bool spillrig_socket_path(char *path, size_t size, spillrig_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
