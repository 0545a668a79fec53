#include "control/adaptation.h"

#include <string.h>

#define BANDWIDTH 29.0 /* of the filter on every signal: under the gears' ring, rad/s */
#define NOISE 0.0011   /* of the balance, over the servo's stiffness, rad sqrt(s) */
#define CREEP 0.04     /* speed below which a joint may be stuck, and tells little, rad/s */

#define MOST_DOUBT 0.25

/*
 * The prior on each term's share. The first three are multiples of the doubt about the servos.
 * Friction starts low, since too much of it shakes the cup more than too little.
 */
static const struct {
    double mean;
    double own, shared; /* standard deviations: of one joint, and of all at once */
    double most;        /* share that is ever believed */
} priors[TERMS] = {[TERM_FRICTION] = {-0.9, 1.1, 0.8, 1},
                   [TERM_LOAD] = {0, 1.2, 0.6, 0.6},
                   [TERM_DAMPING] = {0, 1.6, 0, 1},
                   [TERM_ROTOR] = {1, 4.5, 6.5, 3}};

void adaptation_start(struct adaptation *adaptation, double doubt)
{
    memset(adaptation, 0, sizeof *adaptation);
    adaptation->doubt = lesser(doubt, MOST_DOUBT);
    for (int i = 0; i < SHARES; i++)
        adaptation->share[i] = priors[i % TERMS].mean * adaptation->doubt;
}

double adaptation_factor(const struct adaptation *adaptation, int joint, enum torque_term term)
{
    double most = priors[term].most;
    return 1 + clamp(adaptation->share[TERMS * joint + term], greater(-most, -1), most);
}

/* Critically damped, by the backward Euler rule. Gives the output's acceleration. */
static double lowpass_update(struct lowpass *filter, double input, double dt)
{
    /* It stops short of its end, or its decay would reach the slow subnormal numbers. */
    double pull = BANDWIDTH * (input - filter->value - dt * filter->rate) - 2 * filter->rate;
    double accel = dead_zone(pull, 1e-12) * (BANDWIDTH / square(1 + BANDWIDTH * dt));
    filter->rate += dt * accel;
    filter->value += dt * filter->rate;
    return accel;
}

/* One Kalman update, for a joint that took `more` N m than stated, with that `variance`. */
static void weigh(struct adaptation *adaptation, int count, int joint, double more, double variance)
{
    const struct lowpass *terms = adaptation->terms[joint];
    double gain[SHARES] = {0};
    for (int term = 0; term < TERMS; term++)
        for (int i = 0; i < count; i++)
            gain[i] += adaptation->covariance[TERMS * joint + term][i] * terms[term].value;
    for (int term = 0; term < TERMS; term++) {
        variance += gain[TERMS * joint + term] * terms[term].value;
        more -= adaptation->share[TERMS * joint + term] * terms[term].value;
    }
    double per_variance = 1 / variance;
    for (int i = 0; i < count; i++) {
        double weight = gain[i] * per_variance;
        adaptation->share[i] += weight * more;
        for (int k = 0; k < count; k++)
            adaptation->covariance[i][k] -= weight * gain[k];
    }
}

/* Each motion starts from the last one's shares, but in full doubt: its pace and pose are new. */
static void begin_motion(struct adaptation *adaptation, const struct adaptation_input *input)
{
    for (int i = 0; i < SHARES; i++)
        for (int k = 0; k < SHARES; k++) {
            double shared = i % TERMS == k % TERMS ? priors[i % TERMS].shared : 0;
            double own = i == k ? priors[i % TERMS].own : 0;
            adaptation->covariance[i][k] =
                square(adaptation->doubt) * (square(shared) + square(own));
        }
    for (int j = 0; j < input->rig->robot.joint_count; j++) {
        adaptation->error[j] = (struct lowpass){input->error[j], 0};
        adaptation->added[j] = (struct lowpass){input->orders->added[j], 0};
        for (int term = 0; term < TERMS; term++)
            adaptation->terms[j][term] = (struct lowpass){input->orders->terms[j][term], 0};
    }
}

/* The joints take turns to be weighed: the filters let nothing through that is quicker. */
void adaptation_update(struct adaptation *adaptation, const struct adaptation_input *input)
{
    const int count = input->rig->robot.joint_count;
    const double dt = 1 / input->rig->rate;
    bool moving = false;
    for (int j = 0; j < count; j++)
        moving = moving || input->speed[j] != 0;
    if (moving && !adaptation->running)
        begin_motion(adaptation, input);
    adaptation->running = moving;
    if (!moving)
        return;

    const int joint = adaptation->turn = (adaptation->turn + 1) % count;
    const struct servo *servo = &input->rig->robot.servos[joint];
    double more = 0;
    for (int j = 0; j < count; j++) {
        double inertia = input->inertia->at[joint][j] + (j == joint ? servo->rotor_inertia : 0);
        more += inertia * lowpass_update(&adaptation->error[j], input->error[j], dt);
        lowpass_update(&adaptation->added[j], input->orders->added[j], dt);
        for (int term = 0; term < TERMS; term++)
            lowpass_update(&adaptation->terms[j][term], input->orders->terms[j][term], dt);
    }
    const struct lowpass *error = &adaptation->error[joint];
    more += adaptation->added[joint].value + servo->stiffness * error->value +
            (servo->damping + servo->derivative) * error->rate;
    double lately = fabs(adaptation->terms[joint][TERM_DAMPING].value) / (servo->damping + 1e-9);
    double speed = lesser(fabs(input->speed[joint]), lately) + 1e-9;
    double variance = square(NOISE * servo->stiffness) * (1 + square(CREEP / speed)) / (count * dt);
    weigh(adaptation, TERMS * count, joint, more, variance);
}
