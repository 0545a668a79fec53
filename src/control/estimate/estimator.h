/* Joints and IMU fused into the cup's motion, and the wave that it raises. */
#pragma once

#include "control/estimate/attitude.h"
#include "control/estimate/joint_filter.h"
#include "control/estimate/wave_bound.h"

/* What the controller believes. */
struct estimate {
    struct joint_state joints;
    struct cup_motion cup;
    struct vec3 joint_axis; /* the cup's axis by the joints alone */
    double disagreement;    /* between IMU and joints, rad */
    double wave;            /* m */
    double spill_risk;
    double wave_range;      /* the wave over the highest that the model covers */
    int vessel;             /* which has that risk */
    struct wave_peak bound; /* which the true wave stays under in 99 trials of 100 */
    double envelope;        /* bound on the wave if the cup stayed still from now on, m */
    struct vec3 slope;      /* of the surface at the wall, along the base frame's x and y, m */
};

/* Which feedback may act. A correction that may not keeps its value, so nothing jumps. */
struct trust {
    bool imu;
    unsigned joints; /* mask */
};

struct estimator {
    struct joint_filter joints;
    struct attitude attitude;
    struct observer observer;
    struct wave_bound bound;
    struct pose imu;     /* in the cup's frame */
    struct vec3 surface; /* its centre in the IMU's frame, m */
    struct vec3 axis;    /* of the cup, in the IMU's frame */
    bool loaded;
    bool aided;            /* the joints helped the attitude at its last correction */
    struct vec3 imu_place; /* by the joints, at that correction, m */
    struct vec3 slip;      /* the cup's axis by the IMU, in the cup's frame by the joints */
};

/* For a zeroed estimator, or one that is running. */
void estimator_configure(struct estimator *estimator, const struct rig *rig,
                         const struct payload *payload, bool loaded);

/* Whether the attitude rests on recent samples. */
bool estimator_has_imu(const struct estimator *estimator, const struct rig *rig, double now);

struct estimator_input {
    const struct rig *rig;
    const struct payload *payload;
    const struct sensors *sensors;
    struct trust trust;
    bool driven;          /* the reference is moving */
    double now;           /* s */
    double imu_tolerance; /* rad */
};

/* Leaves `estimate` as it is until every joint has been read once. */
void estimator_update(struct estimator *estimator, const struct estimator_input *input,
                      struct estimate *estimate);
