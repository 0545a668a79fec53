#include "control/controller.h"

#include <string.h>

static void update_pid(struct controller_state *state, const struct pid_gains *gains,
                       const double error[WRIST_JOINTS], double dt, double output[WRIST_JOINTS])
{
    for (int j = 0; j < WRIST_JOINTS; j++)
        output[j] = pid_update(&state->pid[j], gains, error[j], dt);
}

static void update_none(struct controller_state *state, const struct pid_gains *gains,
                        const double error[WRIST_JOINTS], double dt, double output[WRIST_JOINTS])
{
    (void)gains, (void)error, (void)dt;
    *state = (struct controller_state){0};
    output[0] = output[1] = 0;
}

const struct controller controllers[] = {
    {"pid", update_pid},
    {"none", update_none},
    {0},
};

int controller_find(const char *name)
{
    for (int row = 0; controllers[row].name; row++)
        if (strcmp(controllers[row].name, name) == 0)
            return row;
    return -1;
}
