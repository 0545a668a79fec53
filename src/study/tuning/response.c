#include "study/tuning/response.h"

#include <lapacke.h>
#include <string.h>

void linear_arm_init(struct linear_arm *arm, const struct rig *rig, const double angle[MAX_JOINTS])
{
    memcpy(arm->servos, rig->robot.servos, sizeof arm->servos);
    robot_place(&rig->robot, angle, &arm->frames);
    robot_inertia(&rig->robot, &arm->frames, &arm->inertia);
    arm->period = 1 / rig->rate;
}

struct response linear_arm_response(const struct linear_arm *arm, double frequency,
                                    const double complex *feedback)
{
    double complex s = I * frequency;
    double complex hold = (1 - cexp(-s * arm->period)) / (s * arm->period);
    double complex impedance[MAX_JOINTS][MAX_JOINTS];
    struct response response = {0};
    for (int i = 0; i < JOINTS; i++) {
        const struct servo *servo = &arm->servos[i];
        double complex motor = (servo->rotor_inertia * s + servo->damping) * s;
        /* The motor is ahead of the shaft by the bending of the teeth. */
        for (int j = 0; j < JOINTS; j++)
            impedance[i][j] = arm->inertia.at[i][j] * s * s * (1 + motor / servo->gear_stiffness);
        response.at[i][i] = servo->stiffness * hold * cexp(-s * servo->delay);
        impedance[i][i] += motor + servo->stiffness;
        if (feedback)
            impedance[i][i] += response.at[i][i] * feedback[i];
    }
    lapack_int pivots[MAX_JOINTS];
    LAPACKE_zgesv(LAPACK_ROW_MAJOR, JOINTS, JOINTS, impedance[0], JOINTS, pivots, response.at[0],
                  JOINTS);
    return response;
}
