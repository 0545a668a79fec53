/* The checks that turn readings into faults. Each rides through a glitch with a leaky counter. */
#pragma once

#include "control/fault.h"
#include "control/tracking.h"

/* Takes what was left to `auto` from the rig's servos. */
void guard_settings_resolve(struct guard_settings *limits, const struct rig *rig);

/* Scales the limits that a sound but hurried move can reach. */
void guard_settings_scale(struct guard_settings *limits, double share);

/* What an angle and the reference were when that angle last changed. */
struct last_change {
    double angle, reference; /* rad */
};

/* Each counter is the time for which its guard has been unhappy, less what has leaked away, s. */
struct joint_watch {
    double silent, astray, leaping, outside, unhealthy, limp, straining;
    double pace; /* the reference's recent top speed, rad/s */
    struct last_change read, near, believed;
    double load;          /* its share of full effort when it last moved */
    double asked, turned; /* while its reading stands: by its reference, and by the gyro, rad */
    double error, change, zigzag; /* from the reference; its last change; the mean change in that */
    double stride;                /* the last change that was not zero, rad */
    double read_time;             /* of the last current reading, s */
    double missing;               /* the share of recent readings that did not come */
    bool doubted;                 /* that reading */
    double mark_angle, mark_time; /* where the present measurement of speed began */
    int fast;                     /* measurements in a row that were too fast */
};

enum jump {
    JUMP_RECOIL, /* in the change of force along the cup's axis, where gears rattle least, m/s^2 */
    JUMP_NOD,    /* in the spin across that axis and the last joint's, rad/s */
    JUMP_SPIN,   /* in all of the spin, rad/s */
    JUMPS
};

struct jump_watch {
    struct vec3 value;  /* of the signal, lately */
    double last, usual; /* the newest jump, and the fading peak of those before */
};

struct imu_watch {
    double silent, shaken;
    struct vec3 force, mean_force; /* m/s^2 */
    struct jump_watch jumps[JUMPS];
    struct imu_sample last;
    int repeats;   /* of that sample */
    double travel; /* of the joints' reference since it first came, rad */
};

/* Plain data. */
struct guards {
    struct joint_watch joints[MAX_JOINTS];
    struct imu_watch imu;
    double frames[DEVICES], tilted, disagreeing, dropped;
    double missed;            /* s */
    double stall, stalled_at; /* the last long gap between ticks in motion, and its end, s */
    double levelling;         /* time left in which a cup just gripped may be crooked, s */
    bool may_spill;           /* this move is allowed to */
    bool spill_armed;         /* the liquid has been calm since a move that was */
};

/* What is left to do about a fault, from the best case to the worst. */
enum remedy {
    REMEDY_NONE,
    REMEDY_BRAKE,
    REMEDY_ABANDON, /* goals no longer reach every joint, so none are sent */
};

struct breach {
    struct fault fault; /* the one seen that is nearest the root cause */
    enum remedy remedy; /* for the worst one seen */
    unsigned blocked;   /* mask of joints that are to give way */
    unsigned ignored;   /* mask of joints whose new reading is not to be used at all */
    struct trust trust; /* readings lose it at the first doubt, before any fault */
};

/* What the guards look at in one tick, and where they put what they find. */
struct guard_view {
    const struct guard_settings *limits;
    const struct rig *rig;
    const struct payload *payload;
    const struct sensors *in;
    const struct joint_state *want; /* the reference last issued */
    const struct tracking *tracking;
    double now, period, gap; /* the gap is since the last tick, s */
    double dt; /* as much of that as counts against a device, which is not to blame if it is late */
    bool loaded, moving;
    bool grasping; /* the cup may meet the table */
    struct breach *breach;
};

/* Starts afresh, with the arm at rest on `want`. */
void guards_begin(struct guards *guards, const struct sensors *in, const struct joint_state *want,
                  double now);

/* Checks the readings before the estimator sees them. */
void guards_check_readings(struct guards *guards, const struct guard_view *view);

/* Adds what the new estimate shows. */
void guards_check_estimate(struct guards *guards, const struct guard_view *view);
