#include "control/adaptation.h"

#include <string.h>

#define BANDWIDTH 25.0 /* of the filter on every signal: under the gears' ring, rad/s */
#define NOISE 0.0008   /* of the balance, over the servo's stiffness, rad sqrt(s) */
#define CREEP 0.1      /* speed below which a joint may be stuck, and tells little, rad/s */
/* As multiples of the doubt about the servos: */
#define FRICTION_DOUBT 1.0 /* of all joints at once */
#define FRICTION_HEDGE 2.0 /* taken off at first: too much shakes the cup more than too little */

static const double term_doubt[TERMS] = {2, 1.5, 1.5, 4.5};
static const double most_factor[TERMS] = {2, 1.6, 2, 4};

static int index_of(int joint, int term)
{
    return 1 + TERMS * joint + term;
}

void adaptation_start(struct adaptation *adaptation, int joint_count, double doubt)
{
    memset(adaptation, 0, sizeof *adaptation);
    adaptation->share[0] = -lesser(FRICTION_HEDGE * doubt, 0.5);
    adaptation->covariance[0][0] = square(FRICTION_DOUBT * doubt);
    for (int i = 1; i < index_of(joint_count, 0); i++)
        adaptation->covariance[i][i] = square(term_doubt[(i - 1) % TERMS] * doubt);
}

static double share_of(const struct adaptation *adaptation, int joint, int term)
{
    return adaptation->share[index_of(joint, term)] +
           (term == TERM_FRICTION ? adaptation->share[0] : 0);
}

double adaptation_factor(const struct adaptation *adaptation, int joint, enum torque_term term)
{
    double most = most_factor[term];
    return clamp(1 + share_of(adaptation, joint, (int)term), greater(2 - most, 0), most);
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
    double gain[SHARES];
    for (int i = 0; i < count; i++)
        gain[i] = adaptation->covariance[0][i] * terms[TERM_FRICTION].value;
    for (int term = 0; term < TERMS; term++)
        for (int i = 0; i < count; i++)
            gain[i] += adaptation->covariance[index_of(joint, term)][i] * terms[term].value;
    variance += gain[0] * terms[TERM_FRICTION].value;
    for (int term = 0; term < TERMS; term++) {
        variance += gain[index_of(joint, term)] * terms[term].value;
        more -= share_of(adaptation, joint, term) * terms[term].value;
    }
    double per_variance = 1 / variance;
    for (int i = 0; i < count; i++) {
        double weight = gain[i] * per_variance;
        adaptation->share[i] += weight * more;
        for (int k = 0; k < count; k++)
            adaptation->covariance[i][k] -= weight * gain[k];
    }
}

static void restart_filters(struct adaptation *adaptation, const struct adaptation_input *input)
{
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
        restart_filters(adaptation, input);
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
    weigh(adaptation, index_of(count, 0), joint, more, variance);
}
