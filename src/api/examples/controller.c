/*
 * A controller of your own: a PI loop on each joint, on top of spillrig's feed-forward.
 *
 *     cc -shared -fPIC $(pkg-config --cflags spillrig) controller.c -o controller.so
 *     spillrig sim across --controller controller.so
 */
#include <spillrig.h>
#include <stdlib.h>

#define KP 0.3 /* rad of goal for each rad of error */
#define KI 2.0 /* the same for its integral, 1/s */

struct pi {
    spillrig_rig rig;
    double integral[SPILLRIG_MAX_JOINTS]; /* of the error, rad s */
};

void *spillrig_controller_init(const spillrig_rig *rig)
{
    struct pi *pi = calloc(1, sizeof *pi);
    if (pi)
        pi->rig = *rig;
    return pi;
}

void spillrig_controller_tick(void *state, const spillrig_tick *tick, double *goals)
{
    struct pi *pi = state;
    for (int j = 0; j < pi->rig.joint_count; j++) {
        const double error = tick->reference.angle[j] - tick->estimate.angle[j];
        pi->integral[j] += error * pi->rig.period;
        goals[j] = tick->builtin[j] + KP * error + KI * pi->integral[j];
    }
}

void spillrig_controller_close(void *state)
{
    free(state);
}
