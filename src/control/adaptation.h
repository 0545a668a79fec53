/*
 * Learns, while the arm moves, by what share each term of the feed-forward is off: recursive least
 * squares on the servos' torque balance. Friction matters most, and no two arms have the same.
 */
#pragma once

#include "model/joint_matrix.h"
#include "model/rig.h"

enum torque_term { TERM_FRICTION, TERM_LOAD, TERM_DAMPING, TERM_ROTOR, TERMS };

enum { SHARES = TERMS * MAX_JOINTS }; /* joint by joint */

/* The state of a second-order low-pass filter. */
struct lowpass {
    double value, rate;
};

struct adaptation {
    double doubt;
    double share[SHARES];
    double covariance[SHARES][SHARES];
    struct lowpass error[MAX_JOINTS], added[MAX_JOINTS], terms[MAX_JOINTS][TERMS];
    bool running; /* the filters have been fed since the arm last stood */
    int turn;     /* the joint that is weighed next */
};

/* What the servos were told for one instant, N m. */
struct servo_orders {
    double terms[MAX_JOINTS][TERMS]; /* as the rig states them */
    double added[MAX_JOINTS];        /* to those, by the shares and by feedback */
};

/* `doubt` is the share by which the real servos may differ from the rig's. */
void adaptation_start(struct adaptation *adaptation, double doubt);

/* The factor on one of a joint's terms. */
double adaptation_factor(const struct adaptation *adaptation, int joint, enum torque_term term);

struct adaptation_input {
    const struct rig *rig;
    const struct joint_matrix *inertia;
    const struct servo_orders *orders;
    const double *speed; /* of the reference, rad/s */
    const double *error; /* the reference less the reading, rad */
};

/* Call it each tick in which every reading is sound. */
void adaptation_update(struct adaptation *adaptation, const struct adaptation_input *input);
