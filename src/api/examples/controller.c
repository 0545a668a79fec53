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

struct state {
    spillrig_rig rig;
    double integral[SPILLRIG_MAX_JOINTS]; /* of the error, rad s */
};

void *spillrig_controller_init(const spillrig_rig *rig)
{
    struct state *state = calloc(1, sizeof *state);
    if (state)
        state->rig = *rig;
    return state;
}

void spillrig_controller_tick(void *own, const spillrig_tick *tick, double *goals)
{
    struct state *state = own;
    for (int j = 0; j < state->rig.joint_count; j++) {
        const double error = tick->reference.angle[j] - tick->estimate.angle[j];
        state->integral[j] += error * state->rig.period;
        goals[j] = tick->builtin[j] + KP * error + KI * state->integral[j];
    }
}

void spillrig_controller_close(void *state)
{
    free(state);
}
