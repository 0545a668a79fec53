#include "control/estimate/joint_filter.h"

/* With 4096 steps a turn, this passes the first three sloshing modes and little of the steps. */
#define BANDWIDTH 70.0 /* rad/s */
#define RESOLUTION (2 * M_PI / 4096)

/* A finer encoder allows a faster filter, up to plain differences. */
static double bandwidth_for(const struct rig *rig)
{
    double coarsest = 1e-9;
    for (int j = 0; j < rig->robot.joint_count && !rig->exact; j++)
        coarsest = greater(coarsest, rig->robot.servos[j].resolution);
    return BANDWIDTH * cbrt(RESOLUTION / coarsest);
}

void joint_filter_configure(struct joint_filter *filter, const struct rig *rig)
{
    double period = 1 / rig->rate;
    double reach = bandwidth_for(rig) * period;
    double real = exp(-reach);
    double pair = 2 * exp(-reach / 2) * cos(lesser(reach * sqrt(0.75), M_PI / 2));
    /* The poles are the roots of z^3 - sum z^2 + products z - real^2. */
    double sum = real + pair;
    double products = real + real * pair;

    filter->joint_count = rig->robot.joint_count;
    filter->period = period;
    filter->alpha = 1 - square(real);
    filter->gamma = 1 - sum + products - square(real);
    filter->beta = 3 - filter->alpha - filter->gamma / 2 - sum;
    filter->lag = period * ((3 - 2 * sum + products) / filter->gamma - 2);
    filter->patience = 3 * period + 0.03;
}

static void restart(struct joint_filter *filter, int j, double angle)
{
    filter->state.angle[j] = angle;
    filter->state.speed[j] = filter->state.accel[j] = 0;
}

static void correct(struct joint_filter *filter, int j, const struct joint_reading *reading)
{
    struct joint_state *state = &filter->state;
    double dt = greater(reading->time - filter->time[j], 0);
    double expected = state->angle[j] + dt * (state->speed[j] + dt / 2 * state->accel[j]);
    double miss = reading->angle - expected;
    double rate = 1 / greater(dt, filter->period);

    state->angle[j] = expected + filter->alpha * miss;
    state->speed[j] += dt * state->accel[j] + filter->beta * miss * rate;
    state->accel[j] += filter->gamma * miss * square(rate);
    /* At rest the state decays for ever; stop short of the slow subnormal numbers. */
    if (fabs(state->speed[j]) + fabs(state->accel[j]) < 1e-12)
        restart(filter, j, reading->angle);
}

void joint_filter_update(struct joint_filter *filter,
                         const struct joint_reading readings[MAX_JOINTS], double now)
{
    for (int j = 0; j < filter->joint_count; j++) {
        unsigned bit = 1U << j;
        if (readings[j].fresh && isfinite(readings[j].angle)) {
            if (filter->live & bit)
                correct(filter, j, &readings[j]);
            else
                restart(filter, j, readings[j].angle);
            filter->time[j] = readings[j].time;
            filter->seen |= bit;
            filter->live |= bit;
        } else if (now - filter->time[j] > filter->patience) {
            restart(filter, j, filter->state.angle[j]);
            filter->live &= ~bit;
        }
    }
}

struct joint_state joint_filter_at(const struct joint_filter *filter, double time)
{
    struct joint_state state = filter->state;
    for (int j = 0; j < filter->joint_count; j++) {
        double dt = time - filter->time[j];
        double sure = lesser(dt, filter->period); /* an acceleration says little of later ticks */
        state.angle[j] += dt * state.speed[j] + sure * sure / 2 * state.accel[j];
        state.speed[j] += sure * state.accel[j];
    }
    return state;
}
