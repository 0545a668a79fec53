/* One cycle of read, tick and write, and the course of a trial. Safe in the control thread. */
#pragma once

#include "log/record.h"
#include "plant/faults.h"

/* A user's controller. It gives the joints' goals from the steps' start until a stop or the end. */
struct outside_controller {
    struct controller_label label;
    /* Gives its state for one trial, or NULL. Not for the control thread, and nor is `end`. */
    void *(*begin)(const struct outside_controller *self, const struct rig *rig, bool real_time,
                   struct error *error);
    /* `goals` comes with the built-in controller's, rad. False if it overran. */
    bool (*tick)(void *state, const struct record *record, double goals[MAX_JOINTS]);
    void (*end)(void *state);
};

/* What it points to must last until the trial's last record has been logged. */
struct runner_trial {
    const struct plan *approach;         /* NULL if the arm is at the start */
    const struct plan *plan;             /* or NULL to follow live targets... */
    struct vec3 target;                  /* ...from this first one on, m */
    const struct fault_schedule *faults; /* or NULL */
    uint64_t seed;                       /* of those faults */
    bool may_spill;                      /* the guard on spill risk lets the plan go on */
    double calm; /* at the start, wait a while for the estimated wave to fall below this, m */
    const struct outside_controller *controller; /* or NULL */
    void *controller_state;
};

struct runner {
    struct control control;
    struct plant *plant;
    struct injector injector;
    struct runner_trial trial;
    enum trial_phase phase;
    bool stopped;
    double now;         /* of the last cycle, s */
    double still_since; /* when the reference last moved, s */
    double steps_began; /* s; NaN until they do */
    double calmest,
        calmest_at; /* while waiting at the start: a wave, m, and how long into the wait, s */
    struct vec3 origin;
    int command_count;
    struct command commands[RECORD_COMMANDS_MAX]; /* for the next record */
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

/* Reads the plant and runs the controller. */
void runner_tick(struct runner *runner, double now, struct record *record);

/* Sends that tick's goals, or `outside` in their place if it is not NULL, and ends its record. */
void runner_send(struct runner *runner, const double *outside, struct record *record);

/* Both. */
void runner_cycle(struct runner *runner, double now, struct record *record);
