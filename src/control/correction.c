#include "control/correction.h"

/* The spline has three more points at each end, which stay at zero. */
int correction_basis(const struct correction *correction, double time, int order,
                     double weights[SPLINE_REACH])
{
    const struct spline shape = {3, (int)correction->count + 3, 1, correction->duration, NULL};
    return spline_basis(&shape, clamp(time, 0, correction->duration), order, weights) - 3;
}

void correction_add(const struct correction *correction, double time, struct joint_state *joints)
{
    double value[SPLINE_REACH], first[SPLINE_REACH], second[SPLINE_REACH];
    if (correction->count == 0)
        return;
    const int from = correction_basis(correction, time, 0, value);
    correction_basis(correction, time, 1, first);
    correction_basis(correction, time, 2, second);
    for (int i = from < 0 ? -from : 0; i < CORRECTION_REACH && from + i < (int)correction->count;
         i++)
        for (int j = 0; j < MAX_JOINTS; j++) {
            const double point = correction->points[from + i].angle[j];
            joints->angle[j] += value[i] * point;
            joints->speed[j] += first[i] * point;
            joints->accel[j] += second[i] * point;
        }
}

bool correction_fits(const struct correction *correction, double plan_duration)
{
    return correction->count > 0 && plan_duration > 0 &&
           fabs(plan_duration - correction->duration) < 1e-6;
}
