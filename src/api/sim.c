/*
 * spillrig_sim: a simulated trial, stepped by the caller. It keeps only the goals, which is quick.
 * The simulation is deterministic, so they give the log later if that is wanted.
 *
 * Planning a brake costs as much as forty ticks, and a learning policy starts afresh as soon as a
 * guard trips. So the guards only watch at first. For a caller that goes on past that tick, the
 * trial is run again with guards that act.
 */
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "log/signals.h"

struct spillrig_sim {
    struct simulation simulation;
    struct sim_trial *trial;
    spillrig_sim_state state;
    bool clip;
    double (*goals)[MAX_JOINTS]; /* of each tick so far, rad */
    size_t ticks;
};

static void observe(spillrig_sim *sim, spillrig_sim_state *state)
{
    const struct record *record = sim_trial_tick(sim->trial);
    const struct control *control = sim_trial_control(sim->trial);
    public_tick(&sim->state.tick, record, control->handover.own);
    sim->state.true_wave = record_wave(record);
    sim->state.true_spill_risk = record_peak(record).risk;
    sim->state.stopped = record->stopped || control->warning.cause != FAULT_NONE;
    *state = sim->state;
}

spillrig_sim *spillrig_sim_begin(const spillrig_plan *plan, uint64_t seed, bool clip,
                                 spillrig_sim_state *state, spillrig_error *error)
{
    struct call call = call_begin();
    spillrig_sim begun = {.simulation = plan_simulation(plan, seed), .clip = clip}, *sim = NULL;
    begun.trial = sim_trial_begin(&begun.simulation, &call.error);
    if (begun.trial) {
        sim = memcpy(allocated(malloc(sizeof begun)), &begun, sizeof begun);
        sim_trial_control(sim->trial)->setup.settings.guards.passive = true;
        observe(sim, state);
    }
    return call_end(&call, sim, error);
}

static void step_again(struct sim_trial *trial, const spillrig_sim *sim)
{
    for (size_t tick = 0; tick < sim->ticks; tick++)
        sim_trial_step(trial, sim->goals[tick]);
}

void spillrig_sim_step(spillrig_sim *sim, const double *goals, spillrig_sim_state *state)
{
    if (sim->state.stopped && sim_trial_control(sim->trial)->setup.settings.guards.passive) {
        sim_trial_finish(sim->trial, &(struct outcome){0});
        sim->trial = allocated(sim_trial_begin(&sim->simulation, &(struct error){0}));
        step_again(sim->trial, sim);
    }
    if (!sim->state.over) {
        const struct control *control = sim_trial_control(sim->trial);
        const struct robot *robot = &control->setup.rig.robot;
        sim->goals = grown(sim->goals, sim->ticks, sizeof *sim->goals);
        double *sent = memcpy(sim->goals[sim->ticks++], goals, robot->joint_count * sizeof *goals);
        if (sim->clip)
            handover_clip(&control->handover, robot, sent);
        sim->state.over = !sim_trial_step(sim->trial, sent);
    }
    observe(sim, state);
}

static void step_to_rest(struct sim_trial *trial, const void *context)
{
    const spillrig_sim *sim = context;
    step_again(trial, sim);
    while (sim_trial_step(trial, NULL) && sim->state.stopped)
        continue; /* the tick that the caller saw last is part of the trial, and so is a brake */
}

spillrig_trial *spillrig_sim_trial(const spillrig_sim *sim, const char *name, spillrig_error *error)
{
    struct call call = call_begin();
    struct simulation simulation = sim->simulation;
    simulation.stepper = name && *name ? name : "stepped";
    return call_end(&call, trial_record(simulation, step_to_rest, sim, &call.error), error);
}

void spillrig_sim_free(spillrig_sim *sim)
{
    if (!sim)
        return;
    sim_trial_finish(sim->trial, &(struct outcome){0});
    free(sim->goals);
    free(sim);
}
