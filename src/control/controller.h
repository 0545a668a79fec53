/* A controller: from the reference and the estimate, the goals of all joints. */
#pragma once

#include "control/estimate/estimator.h"
#include "control/setup.h"

enum { TILT_AXES = 2 }; /* the cup's own x and y */

struct controller_input {
    const struct rig *rig;
    const struct tracking_settings *settings;
    const struct estimate *estimate;
    const double *read; /* the joints' last readings, carried on to now, rad */
    /* The reference: */
    const double *angle;                   /* where the joints should be now, rad */
    struct vec3 axis;                      /* and the cup */
    const struct feedforward *feedforward; /* has its frames, inertia and loads */
    bool moving;                           /* and fed forward */
    unsigned trusted;                      /* mask of the joints whose readings may be acted on */
    bool frozen;                           /* what integrates or learns keeps its value */
};

/* What any controller remembers. Nothing but doubles, and all zero at first. */
struct controller_state {
    struct pid tilt[TILT_AXES];
    double aim[MAX_JOINTS]; /* turns of the joints that put the cup's axis right, rad */
    double motion;          /* blends the gains for rest, at 0, with those for motion, at 1 */
    struct pid joints[MAX_JOINTS];
    double feedback[MAX_JOINTS]; /* their outputs, rad */
    double sag[MAX_JOINTS];      /* what the feed-forward leaves of a steady load, rad */
};

struct controller {
    const char *name;
    /* `goal` comes as the reference with its feed-forward, and leaves as what is sent, rad. */
    void (*update)(struct controller_state *state, const struct controller_input *input,
                   double goal[MAX_JOINTS]);
};

/* The table, which ends with a row of no name. */
extern const struct controller controllers[];

/* The row with this name, or the first. */
int controller_find(const char *name);

/* Takes new gains for the tilt, with no jump in the goals. */
void controller_retune(struct controller_state *state, const struct pid_gains *gains);

/* What the gains on the joints depend on. */
struct joint_loop {
    const struct rig *rig;
    const struct tracking_settings *settings;
    const struct robot_frames *frames;
    const struct joint_matrix *inertia;
    double motion; /* as in struct controller_state */
    double load;   /* on the joint, N m */
    double speed;  /* rad/s */
};

/* Of the loop on one joint's error, which adds to its servo's own. */
struct pid_gains joint_gains(const struct joint_loop *loop, int joint);

/* The turns of the joints, mostly the wrist's, that tilt the cup by `tilt` about its x and y. */
void joints_for_tilt(const struct robot_frames *frames, const double tilt[TILT_AXES],
                     double turn[MAX_JOINTS]);

/* The tilt about the cup's x and y that moves its axis by the small vector `miss`, rad. */
void tilt_for_miss(const struct robot_frames *frames, struct vec3 miss, double tilt[TILT_AXES]);
