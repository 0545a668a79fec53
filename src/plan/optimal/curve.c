/* The uniform cubic B-spline that the `optimal` strategy shapes. */
#include <string.h>

#include "plan/optimal/optimal.h"

struct blend curve_blend(const struct curve *curve, double along)
{
    double u = along, v = 1 - along;
    struct blend blend = {{
        {v * v * v / 6, 2.0 / 3 - u * u * (1 - u / 2), 2.0 / 3 - v * v * (1 - v / 2),
         u * u * u / 6},
        {-v * v / 2, u * (1.5 * u - 2), v * (2 - 1.5 * v), u * u / 2},
        {v, 3 * u - 2, 3 * v - 2, u},
        {-1, 3, -3, 1},
    }};
    double per_time = 1;
    for (int order = 1; order < ORDERS; order++) {
        per_time *= curve->spans / curve->duration;
        for (int k = 0; k < SPAN_POINTS; k++)
            blend.of[order][k] *= per_time;
    }
    return blend;
}

void curve_at(const struct curve *curve, int span, const struct blend *blend,
              double derivatives[restrict ORDERS * JOINTS])
{
    for (int order = 0; order < ORDERS; order++)
        for (int j = 0; j < JOINTS; j++) {
            double sum = 0;
            for (int k = 0; k < SPAN_POINTS; k++)
                sum += blend->of[order][k] * curve->points[span + k][j];
            derivatives[order * JOINTS + j] = sum;
        }
}

void curve_of_step(struct curve *change, const struct curve *curve, const double *unknowns)
{
    *change = (struct curve){.spans = curve->spans, .duration = curve->duration};
    memcpy(change->points + FIXED_POINTS, unknowns, curve_unknowns(curve) * sizeof *unknowns);
}

void curve_from_track(struct curve *curve, const struct trajectory *track, int spans)
{
    *curve = (struct curve){.spans = spans, .duration = trajectory_duration(track)};
    double span = curve->duration / spans;
    for (int i = 0; i < spans + FIXED_POINTS; i++) {
        double time = i < FIXED_POINTS ? 0 : i < spans ? (i - 1) * span : curve->duration;
        struct joint_state joints = trajectory_at(track, time);
        for (int j = 0; j < JOINTS; j++) /* this much outside a bend, a point gives the bend */
            curve->points[i][j] = joints.angle[j] - joints.accel[j] * square(span) / 6;
    }
}

void curve_to_track(const struct curve *curve, struct trajectory *track)
{
    struct blend blend = curve_blend(curve, 0);
    struct joint_state joints = joints_at_rest(curve->points[0]);
    track->count = 0;
    trajectory_add(track, 0, &joints);
    for (int span = 1; span < curve->spans; span++) {
        double derivatives[ORDERS * JOINTS];
        curve_at(curve, span, &blend, derivatives);
        joints = joints_of(derivatives);
        trajectory_add(track, curve->duration * span / curve->spans, &joints);
    }
    joints = joints_at_rest(curve->points[curve->spans]);
    trajectory_add(track, curve->duration, &joints);
}

struct joint_state joints_of(const double derivatives[INPUTS])
{
    struct joint_state joints = {0};
    memcpy(joints.angle, derivatives + SIGNAL_ANGLE, JOINTS * sizeof(double));
    memcpy(joints.speed, derivatives + SIGNAL_SPEED, JOINTS * sizeof(double));
    memcpy(joints.accel, derivatives + SIGNAL_ACCEL, JOINTS * sizeof(double));
    return joints;
}
