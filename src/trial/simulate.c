#include "trial/simulate.h"

#include <stdlib.h>

enum { ENABLING_TICKS_MAX = 1000 };

struct offline {
    struct runner runner;
    struct record record;
    double period; /* s */
    long ticks;
};

static void cycle(struct offline *offline)
{
    runner_cycle(&offline->runner, (double)offline->ticks++ * offline->period, &offline->record);
}

static bool enable(struct offline *offline, struct error *error)
{
    const struct control *control = &offline->runner.control;
    runner_command(&offline->runner, &(struct command){.kind = COMMAND_ENABLE});
    while (control->telemetry.state == STATE_ENABLING && offline->ticks < ENABLING_TICKS_MAX)
        cycle(offline);
    if (control->telemetry.state == STATE_HOLDING)
        return true;
    char cause[sizeof error->text];
    fault_describe(&control->telemetry.fault, &control->setup.rig, 0, cause, sizeof cause);
    return FAIL(error, STATUS_RIG_FAULT, "the simulated arm cannot hold the start: %s", cause);
}

static bool run_trial(const struct simulation *simulation, struct offline *offline,
                      struct outcome *outcome, struct error *error)
{
    const struct settings *settings = simulation->settings;
    struct recorder_request request = {.settings = settings,
                                       .plant = PLANT_SIM,
                                       .seed = simulation->seed,
                                       .path = simulation->path,
                                       .directory = simulation->directory,
                                       .offline = true};
    struct recorder *recorder = recorder_open(&request, error);
    if (!recorder)
        return false;
    struct runner *runner = &offline->runner;
    recorder_start(recorder, &runner->control);
    /* A move that is too fast runs to its end and fails. With faults, the guards are on trial. */
    runner_begin(runner, &(struct runner_trial){.plan = simulation->plan,
                                                .faults = &settings->faults,
                                                .seed = simulation->seed,
                                                .may_spill = settings->faults.count == 0,
                                                .calm = INFINITY});
    do {
        cycle(offline);
        if (!recorder_add(recorder, &offline->record))
            runner_command(runner, &(struct command){.kind = COMMAND_FAULT, .cause = FAULT_LOG});
        if (simulation->watch)
            simulation->watch(simulation->context, runner, &offline->record);
    } while (!offline->record.last);
    recorder_finish(recorder, outcome);
    return true;
}

bool simulate(const struct simulation *simulation, struct outcome *outcome, struct error *error)
{
    const struct settings *settings = simulation->settings;
    struct control_setup own_setup;
    const struct control_setup *setup = simulation->setup ? simulation->setup : &own_setup;
    if (!simulation->setup)
        control_setup_init(&own_setup, &settings->rig, &settings->profile.cup, &settings->control);

    double start[MAX_JOINTS];
    plan_start(simulation->plan, start);
    struct plant *plant = sim_open(&(struct sim_start){.rig = &settings->rig,
                                                       .cup = &settings->profile.cup,
                                                       .settings = &settings->sim,
                                                       .seed = simulation->seed,
                                                       .run = simulation->run,
                                                       .unloaded = simulation->unloaded,
                                                       .liquid = &setup->liquid,
                                                       .angle = start});
    struct offline *offline = allocated(calloc(1, sizeof *offline));
    offline->period = 1 / settings->rig.rate;
    runner_init(&offline->runner, setup, plant, !simulation->unloaded);
    bool ran = enable(offline, error) && run_trial(simulation, offline, outcome, error);
    free(offline);
    plant->ops->close(plant);
    return ran;
}
