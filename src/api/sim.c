/*
 * spillrig_sim: a simulated trial, stepped by the caller. It keeps only the goals, which is quick.
 * The simulation is deterministic, so they give the log later if that is wanted.
 */
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "api/tick.h"
#include "log/signals.h"

struct spillrig_sim {
    struct simulation simulation;
    struct sim_trial *trial;
    spillrig_sim_state state;
    bool clip;
    double (*goals)[MAX_JOINTS]; /* of each tick so far, rad */
    size_t ticks, capacity;
};

static void observe(spillrig_sim *sim, spillrig_sim_state *state)
{
    const struct record *record = sim_trial_tick(sim->trial);
    public_tick(&sim->state.tick, record, sim_trial_builtin(sim->trial));
    sim->state.true_wave = record_wave(record);
    sim->state.true_spill_risk = record_peak(record).risk;
    sim->state.stopped = record->stopped;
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
        observe(sim, state);
    }
    return call_end(&call, sim, error);
}

static double *next_goals(spillrig_sim *sim)
{
    if (sim->ticks == sim->capacity) {
        sim->capacity = 2 * sim->capacity + 64;
        sim->goals = allocated(reallocarray(sim->goals, sim->capacity, sizeof *sim->goals));
    }
    return sim->goals[sim->ticks++];
}

void spillrig_sim_step(spillrig_sim *sim, const double *goals, spillrig_sim_state *state)
{
    if (!sim->state.over) {
        const size_t joints = (size_t)sim_trial_tick(sim->trial)->joint_count;
        double *sent = memcpy(next_goals(sim), goals, joints * sizeof *goals);
        if (sim->clip)
            sim_trial_clip(sim->trial, sent);
        sim->state.over = !sim_trial_step(sim->trial, sent);
    }
    observe(sim, state);
}

static void step_again(struct sim_trial *trial, const void *context)
{
    const spillrig_sim *sim = context;
    for (size_t tick = 0; tick < sim->ticks; tick++)
        sim_trial_step(trial, sim->goals[tick]);
    while (sim->state.stopped && sim_trial_step(trial, NULL))
        continue; /* the brake is part of the trial */
}

spillrig_trial *spillrig_sim_trial(const spillrig_sim *sim, const char *name, spillrig_error *error)
{
    struct call call = call_begin();
    struct simulation simulation = sim->simulation;
    simulation.stepper = name && *name ? name : "stepped";
    return call_end(&call, trial_record(simulation, step_again, sim, &call.error), error);
}

void spillrig_sim_free(spillrig_sim *sim)
{
    if (!sim)
        return;
    sim_trial_finish(sim->trial, &(struct outcome){0});
    free(sim->goals);
    free(sim);
}
