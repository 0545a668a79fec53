#include "study/tuning/response.h"

#include <lapacke.h>
#include <string.h>

#include "sim/motor.h"

void linear_arm_init(struct linear_arm *arm, const struct rig *rig, const double angle[MAX_JOINTS])
{
    memcpy(arm->servos, rig->robot.servos, sizeof arm->servos);
    robot_place(&rig->robot, angle, &arm->frames);
    robot_inertia(&rig->robot, &arm->frames, &arm->inertia);
    arm->period = 1 / rig->rate;
}

bool linear_arm_response(const struct linear_arm *arm, double frequency,
                         const double complex *feedback, struct response *response)
{
    const int count = arm->frames.joint_count;
    double complex s = I * frequency;
    double complex hold = (1 - cexp(-s * arm->period)) / (s * arm->period);
    double complex impedance[MAX_JOINTS][MAX_JOINTS];
    *response = (struct response){0};
    for (int i = 0; i < count; i++) {
        const struct servo *servo = &arm->servos[i];
        double complex motor = (servo->rotor_inertia * s + servo->damping) * s;
        double complex law = servo->stiffness + servo->derivative * s / (1 + DERIVATIVE_FILTER * s);
        response->at[i][i] = law * hold * cexp(-s * servo->delay);
        double complex loop = law + (feedback ? response->at[i][i] * feedback[i] : 0);
        /* The motor is ahead of the link by all that bends, and the encoder by the link's part. */
        double complex bending =
            1 + (motor * servo_compliance(servo) + loop / servo->link_stiffness) /
                    (1 + GEAR_LOSS_TIME * s);
        for (int j = 0; j < count; j++)
            impedance[i][j] = arm->inertia.at[i][j] * s * s * bending;
        impedance[i][i] += motor + loop;
    }
    lapack_int pivots[MAX_JOINTS];
    return LAPACKE_zgesv(LAPACK_ROW_MAJOR, count, count, impedance[0], MAX_JOINTS, pivots,
                         response->at[0], MAX_JOINTS) == 0;
}
