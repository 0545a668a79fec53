/* One cycle of read, tick and write, and the course of a trial. It is safe in the control thread.
 */
#pragma once

#include "trial/record.h"

struct runner {
    struct control control;
    struct plant *plant;
    enum trial_phase phase;
};

/* The plans must last until the trial's last record has been logged. */
struct runner_trial {
    const struct plan *approach; /* NULL if the arm is at the start */
    const struct plan *plan;
};

void runner_init(struct runner *runner, const struct control_setup *setup, struct plant *plant,
                 bool loaded);

/* Gives the controller a command and notes it in the next record. False if it is refused. */
bool runner_command(struct runner *runner, const struct command *command);

/*
 * Starts a trial at the next cycle; false unless the arm holds. A copy of `runner->control` made
 * just before this call is the state from which the trial's records replay.
 */
bool runner_begin(struct runner *runner, const struct runner_trial *trial);

void runner_cycle(struct runner *runner, double now, struct record *record);
