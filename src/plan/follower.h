/*
 * The follower: a generator that plans as it goes, by model-predictive control. It always has a
 * horizon that holds every limit and ends at rest, and every few milliseconds it bends that towards
 * its target. With no target it is the brake.
 *
 * It runs inside the tick: it allocates nothing, reads no clock, and its work is bounded.
 */
#pragma once

#include "motion/trajectory.h"
#include "motion/waves.h"
#include "plan/follow/improve.h"
#include "plan/follow/target.h"

#define FOLLOWER_THERE 0.002 /* this near to its target, the cup is there, m */
#define BRAKE_LEAST 0.45     /* that a stop takes, s */
#define JOG_LEAD 0.101 /* of the target over the cup, so that a held key leaves little to go, m */

enum progress {
    PROGRESS_THERE, /* or there is no target */
    PROGRESS_ON_ITS_WAY,
    PROGRESS_BLOCKED, /* it goes as near as it may */
};

/* Why the cup is not at its target. */
struct hindrance {
    enum progress progress;
    int limit; /* that holds it back; else -1, which for a blocked cup is the arm's reach */
    int part;  /* as in struct use */
};

struct pursuit {
    struct vec3 goal; /* where the horizon's end is drawn to, m */
    double pull; /* the most miss that counts in full; it falls while the end does not come, m */
    double approach; /* its recent speed towards the goal, m/s */
    double stalled;  /* for how long that has been slight, s */
    double nearest;  /* that it has come to this goal, m */
    double quiet;    /* since either changed, s */
};

/* What its limits point to must outlast it. The rest is plain data. */
struct follower {
    struct joint_state joints; /* now */
    struct hindrance hindrance;
    struct target_track targets;
    long updates, failures; /* so far; a failed update leaves the horizon as it was */

    struct limits limits;
    struct vec3 origin;         /* where the cup began, m */
    double posture[MAX_JOINTS]; /* in which the arm began, rad */
    bool hanging;      /* the cup is kept along the force that it feels, and ends upright */
    bool jogged;       /* its target comes from jogs, which are in no hurry */
    double clock;      /* since it began, s */
    double ahead;      /* of the horizon's start, s */
    bool updated;      /* in the horizon's first step */
    double damping;    /* of the next update */
    int polished;      /* steps in which the brake has been improved */
    bool lengthened;   /* it has been begun again, with more time */
    double first_wave; /* a bound on the wave that it began with, m */
    double unrest;     /* the highest risk that it has heeded, fading */
    struct pursuit pursuit;
    struct horizon horizon;
    struct waves waves; /* at the horizon's start */
};

/* From any state. Until it has a target it comes to rest, quickly and without spilling. */
void follower_begin(struct follower *follower, const struct limits *limits,
                    const struct motion_state *from);

/* For the centre of the surface, m. False, with nothing changed, unless it is a finite place. */
bool follower_set_target(struct follower *follower, struct vec3 target);

/* Moves the target on. False, with nothing changed, if that is too far ahead or is blocked. */
bool follower_jog(struct follower *follower, struct vec3 further);

/* Tells it the bound on the true spill risk. A soft arm goes more gently while that is high. */
void follower_heed(struct follower *follower, double risk, double dt);

/* Updates `joints`. False while they are at rest, and will be until the target changes. */
bool follower_advance(struct follower *follower, double dt);

/* As a clause, such as "held back by the speed limit of wrist_roll". Empty if the cup is there. */
struct phrase hindrance_describe(struct hindrance hindrance, const struct limits *limits);
