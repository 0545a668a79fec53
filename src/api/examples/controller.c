/*
 * A controller of your own: each goal leads the reference, and an integral takes out the sag.
 *
 *     cc -shared -fPIC $(pkg-config --cflags spillrig) controller.c -o controller.so
 *     spillrig sim across --controller controller.so
 */
#include <spillrig.h>
#include <stdlib.h>

#define LEAD 0.035 /* about how late a hobby servo follows its goal, s */
#define GAIN 2.0   /* of the integral, 1/s */

struct state {
    spillrig_rig rig;
    double integral[SPILLRIG_MAX_JOINTS]; /* rad */
    bool started;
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
    const spillrig_joints *want = &tick->reference;
    for (int j = 0; j < state->rig.joint_count; j++) {
        if (!state->started) /* take the arm over with no jump */
            state->integral[j] = tick->builtin[j] - want->angle[j];
        state->integral[j] += GAIN * (want->angle[j] - tick->estimate.angle[j]) * state->rig.period;
        goals[j] = want->angle[j] + LEAD * want->speed[j] + state->integral[j];
    }
    state->started = true;
}

void spillrig_controller_close(void *state)
{
    free(state);
}
