/* The simulated plant: arm, servos, liquid and sensors, richer than the controller's model. */
#pragma once

#include "model/rig.h"
#include "plant/plant.h"

struct sim_settings {
    double mismatch; /* each mechanical parameter is drawn within this share of the rig's */
    double backlash[MAX_JOINTS]; /* before that draw, rad; NaN for the rig's */
    double liquid_spread;        /* the liquid's frequencies are drawn within this share */
    double gyro_noise;           /* standard deviation of a sample, rad/s */
    double gyro_bias;            /* drawn within this on each axis, rad/s */
    double accel_noise;          /* m/s^2 */
    double accel_bias;           /* m/s^2 */
    double imu_mounting; /* the IMU is turned this far from its stated place, about a drawn axis */
    /* Unless NaN, what the draws centre on, so that identifying a rig leaves its plant be. */
    struct servo centre[MAX_JOINTS];
    double centre_extra_mass; /* kg */
    double table_error;       /* m; NaN to draw it */
    double cup_error[2];      /* m; the same */
    double step;              /* longest step of the physics, s */
    bool parked;              /* a daemon or emulator starts folded, limp and empty */
};

struct sim_start {
    const struct rig *rig;
    const struct payload *payload;
    const struct sim_settings *settings;
    uint64_t seed;
    uint64_t run;        /* another run of one seed has the same arm and fresh noise */
    bool unloaded;       /* the jaws are empty */
    const double *angle; /* at rest here with torque on and the cup held, or NULL for parked */
};

/* Its clock starts at the first read. Close it through its ops. */
struct plant *sim_open(const struct sim_start *start);

/* Swaps in another payload of still liquid, with no allocation. */
void sim_refill(struct plant *plant, const struct payload *payload);

/* Clears the table, and stands this scene's cups on it, with no allocation. */
void sim_stage(struct plant *plant, const struct scene *scene);

/* What a servo's registers can change, for the emulator. It replaces plant_ops.write there. */
struct sim_drive {
    bool torque_on;
    double goal;      /* rad */
    double gain;      /* position gain, as a share of the one the rig describes */
    double effort;    /* limit, as a share of full */
    double speed_cap; /* of the servo's own ramp to its goal, rad/s; infinite for none */
    double accel_cap; /* rad/s^2; infinite for none */
};

/* Acts from the last read on, with no bus delay: the emulator's wire supplies that. */
void sim_drive(struct plant *plant, int joint, const struct sim_drive *drive);
void sim_jaws(struct plant *plant, enum jaws jaws); /* at once */
bool sim_offers_cup(const struct plant *plant);     /* to jaws that close now */

/* The drawn parameters, for tests and benchmarks of identification. Never for a controller. */
const struct rig *sim_drawn_rig(const struct plant *plant);
