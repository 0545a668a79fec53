/* What the controller is given to work with. */
#pragma once

#include "control/correction.h"
#include "control/feedforward.h"
#include "control/pid.h"
#include "plan/profile.h"

struct tracking_settings {
    char controller[NAME_SIZE];
    struct pid_gains gains;
    double give;     /* share of its error that an upright joint is let off; NaN for what suits */
    double sag_gain; /* integral, on each joint, 1/s */
    struct feedforward_settings feedforward;
    double imu_tolerance; /* a lesser tilt between IMU and joints at first is the IMU's, rad */
    double uncertainty;   /* share by which the real servos may differ; NaN for sim.mismatch */
    struct correction learned;
};

/* An infinite limit switches its guard off. */
struct guard_settings {
    double following;    /* of a joint from its reference, beyond its servo's lag, rad */
    double stuck;        /* travel of the reference over which a reading must change, rad */
    double range;        /* past a joint's end, rad */
    double speed;        /* as a share of the joint's limit */
    double tilt;         /* of the cup from its reference, rad */
    double spill_risk;   /* by the bound on the wave */
    double disagreement; /* between IMU and joints, rad */
    double shock;        /* sudden change in the force on the IMU, m/s^2 */
    double silence;      /* without a current reading, beyond three periods, s */
    double bad_frames;   /* the share that a bus may go on losing */
    double missed;       /* ticks lost while moving, s */
    double voltage_low, voltage_high; /* as shares of the nominal supply */
    double temperature;               /* deg C */
    /* By which a sound joint may be off at rest, rad, and late, s. NaN until resolved. */
    double play[MAX_JOINTS], lag[MAX_JOINTS];
    bool passive;   /* no key sets this: a simulation does, to see what they find or prevent */
    bool trust_imu; /* else its samples are only logged, as before it is calibrated */
};

struct control_settings {
    struct tracking_settings tracking;
    struct guard_settings guards;
    struct plan_limits limits; /* the profile's, which the follower holds too */
};

/* All that is fixed during a trial. */
struct control_setup {
    struct rig rig;
    struct payload payload;
    struct control_settings settings;
};
