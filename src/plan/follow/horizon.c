#include "plan/follow/horizon.h"

#include <string.h>

#include "math/spline.h"
#include "motion/trajectory.h"

static void carry_on(struct joint_state *joints, int j, double jerk, double time)
{
    joints->angle[j] += time * (joints->speed[j] + time * (joints->accel[j] / 2 + time * jerk / 6));
    joints->speed[j] += time * (joints->accel[j] + time * jerk / 2);
    joints->accel[j] += time * jerk;
}

/* The acceleration goes to a level over `ramp` spans, stays, and goes to zero over as many. */
static void stop_joint(struct horizon *horizon, int j, int ramp_spans)
{
    const int ramp = ramp_spans * horizon->span_steps, steps = horizon->steps;
    const double accel = horizon->at[0].accel[j], ramp_time = ramp * horizon->dt;
    const double level =
        -(horizon->at[0].speed[j] + accel * ramp_time / 2) / ((steps - ramp) * horizon->dt);
    struct joint_state joints = horizon->at[0];
    for (int i = 0; i < steps; i++) {
        const double change = i < ramp ? level - accel : i < steps - ramp ? 0 : -level;
        carry_on(&joints, j, change / ramp_time, horizon->dt);
        horizon->at[i + 1].angle[j] = joints.angle[j];
        horizon->at[i + 1].speed[j] = i + 1 < steps ? joints.speed[j] : 0;
        horizon->at[i + 1].accel[j] = i + 1 < steps ? joints.accel[j] : 0;
    }
}

void horizon_stop(struct horizon *horizon, const struct robot *robot,
                  const struct joint_state *from, int spans)
{
    horizon->phase = 0;
    horizon->steps = spans * horizon->span_steps;
    for (int i = 0; i <= horizon->steps; i++)
        horizon->at[i] = *from;
    for (int j = 0; j < robot->joint_count; j++) {
        const double swing = fabs(from->accel[j]) + robot->limits.accel[j] / 2;
        const double ramp = swing / robot->limits.jerk[j] / (horizon->span_steps * horizon->dt);
        stop_joint(horizon, j, (int)clamp(ceil(ramp), 1, floor(spans / 2.0)));
    }
}

void horizon_extend(struct horizon *horizon, int spans)
{
    for (; horizon->steps < spans * horizon->span_steps - horizon->phase; horizon->steps++)
        horizon->at[horizon->steps + 1] = horizon->at[horizon->steps];
}

void horizon_shift(struct horizon *horizon)
{
    if (horizon->steps == 0)
        return;
    memmove(horizon->at, horizon->at + 1, horizon->steps * sizeof *horizon->at);
    horizon->steps--;
    horizon->phase = (horizon->phase + 1) % horizon->span_steps;
}

struct joint_state horizon_at(const struct horizon *horizon, double time)
{
    struct joint_state joints = horizon->at[0];
    for (int j = 0; j < MAX_JOINTS; j++)
        carry_on(&joints, j, horizon_value(horizon, 0, ORDER_JERK, j), time);
    return joints;
}

/*
 * The spline's first four points move together, so as to add (t - now)^3 to the span that has
 * begun: these shares of the fourth follow from Marsden's identity. The last three move as one.
 */
int horizon_basis(const struct horizon *horizon, struct basis basis[MAX_STEPS + 1])
{
    const int points = horizon_spans(horizon) - 2, span_steps = horizon->span_steps;
    const double span = span_steps * horizon->dt, now = (double)horizon->phase / span_steps;
    double weights[MAX_SPAN_STEPS][ORDERS][SPLINE_REACH], tied[3];
    for (int i = 0; i < span_steps; i++)
        for (enum derivative order = 0; order < ORDERS; order++)
            spline_basis(&(struct spline){3, 1, .length = span}, i * horizon->dt, (int)order,
                         weights[i][order]);
    for (int k = 0; k < 3; k++)
        tied[k] = (k - 2 - now) * (k - 1 - now) * (k - now) / ((1 - now) * (2 - now) * (3 - now));
    for (int i = 0; i < horizon->steps; i++) {
        const int begun = (i + horizon->phase) / span_steps,
                  within = (i + horizon->phase) % span_steps;
        struct basis *at = &basis[i];
        *at = (struct basis){.first = begun > 3 ? begun - 3 : 0};
        for (int k = 0; k < 4; k++) {
            const int point = begun + k - 3;
            at->count = (int)clamp(point, 0, points - 1) - at->first + 1;
            for (enum derivative order = 0; order < ORDERS; order++)
                at->weight[order][at->count - 1] +=
                    (point < 0 ? tied[point + 3] : 1) * weights[within][order][k];
        }
    }
    for (enum derivative order = 0; order < ORDER_JERK; order++)
        basis[0].weight[order][0] = 0; /* as it is but for rounding */
    basis[horizon->steps] = (struct basis){points - 1, 1, .weight[ORDER_ANGLE][0] = 1};
    return points;
}

void horizon_move(const struct horizon *from, const struct basis *basis, int joints,
                  const double *change, struct horizon *to)
{
    memcpy(to, from, offsetof(struct horizon, at) + (from->steps + 1) * sizeof *from->at);
    for (int i = 1; i <= from->steps; i++)
        for (int k = 0; k < basis[i].count; k++) {
            const double *point = change + (basis[i].first + k) * joints;
            for (int j = 0; j < joints; j++) {
                to->at[i].angle[j] += basis[i].weight[ORDER_ANGLE][k] * point[j];
                to->at[i].speed[j] += basis[i].weight[ORDER_SPEED][k] * point[j];
                to->at[i].accel[j] += basis[i].weight[ORDER_ACCEL][k] * point[j];
            }
        }
}
