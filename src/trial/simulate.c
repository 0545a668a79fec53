#include "trial/simulate.h"

#include <stdlib.h>

struct sim_trial {
    struct simulation simulation;
    struct plant *plant;
    struct recorder *recorder;
    void *controller_state;
    struct runner runner;
    struct record record;
    long ticks;
    bool over;
};

static void tick(struct sim_trial *trial)
{
    const double period = 1 / trial->simulation.settings->rig.rate;
    runner_tick(&trial->runner, (double)trial->ticks++ * period, &trial->record);
}

static void open_plant(struct sim_trial *trial)
{
    const struct simulation *simulation = &trial->simulation;
    const struct settings *settings = simulation->settings;
    struct control_setup setup;
    control_setup_init(&setup, &settings->rig, &settings->profile.payload, &settings->control);
    const bool unloaded = simulation->unloaded || settings->profile.empty_handed;
    double start[MAX_JOINTS];
    plan_start(simulation->plan, start);
    trial->plant = sim_open(&(struct sim_start){.rig = &settings->rig,
                                                .payload = &settings->profile.payload,
                                                .settings = &settings->sim,
                                                .seed = simulation->seed,
                                                .run = simulation->run,
                                                .unloaded = unloaded,
                                                .angle = start});
    runner_init(&trial->runner, &setup, trial->plant, !unloaded);
}

static bool enable(struct sim_trial *trial, struct error *error)
{
    const struct control *control = &trial->runner.control;
    runner_command(&trial->runner, &(struct command){.kind = COMMAND_ENABLE});
    while (control->telemetry.state == STATE_ENABLING) {
        tick(trial);
        runner_send(&trial->runner, NULL, &trial->record);
    }
    if (control->telemetry.state == STATE_HOLDING)
        return true;
    char cause[sizeof error->text];
    fault_describe(&control->telemetry.fault, &control->setup.rig, 0, cause, sizeof cause);
    return FAIL(error, STATUS_RIG_FAULT, "the simulated arm cannot hold the start: %s", cause);
}

static bool open_recorder(struct sim_trial *trial, struct error *error)
{
    const struct simulation *simulation = &trial->simulation;
    struct recorder_request request = {.settings = simulation->settings,
                                       .plant = PLANT_SIM,
                                       .seed = simulation->seed,
                                       .path = simulation->path,
                                       .directory = simulation->directory,
                                       .offline = true};
    if (simulation->controller)
        request.controller = simulation->controller->label;
    else if (simulation->stepper)
        snprintf(request.controller.name, NAME_SIZE, "%s", simulation->stepper);
    trial->recorder = recorder_open(&request, error);
    if (trial->recorder)
        recorder_start(trial->recorder, &trial->runner.control);
    return trial->recorder != NULL;
}

static bool begin_controller(struct sim_trial *trial, struct error *error)
{
    const struct outside_controller *controller = trial->simulation.controller;
    if (controller)
        trial->controller_state = controller->begin(controller, &trial->simulation.settings->rig,
                                                    trial->simulation.in_daemon, error);
    return !controller || trial->controller_state;
}

static void discard(struct sim_trial *trial)
{
    if (trial->controller_state)
        trial->simulation.controller->end(trial->controller_state);
    trial->plant->ops->close(trial->plant);
    free(trial);
}

struct sim_trial *sim_trial_begin(const struct simulation *simulation, struct error *error)
{
    struct sim_trial *trial = allocated(calloc(1, sizeof *trial));
    trial->simulation = *simulation;
    open_plant(trial);
    if (!enable(trial, error) || !begin_controller(trial, error) || !open_recorder(trial, error)) {
        discard(trial);
        return NULL;
    }
    const struct fault_schedule *faults = &simulation->settings->faults;
    runner_begin(&trial->runner,
                 &(struct runner_trial){.plan = simulation->plan,
                                        .faults = faults,
                                        .seed = simulation->seed,
                                        .may_spill = !simulation->guard_spill && faults->count == 0,
                                        .calm = INFINITY,
                                        .controller = simulation->controller,
                                        .controller_state = trial->controller_state});
    tick(trial);
    while (trial->record.phase == PHASE_APPROACH)
        sim_trial_step(trial, NULL);
    return trial;
}

const struct record *sim_trial_tick(const struct sim_trial *trial)
{
    return &trial->record;
}

bool sim_trial_step(struct sim_trial *trial, const double *goals)
{
    if (trial->over)
        return false;
    struct runner *runner = &trial->runner;
    runner_send(runner, goals, &trial->record);
    if (!recorder_add(trial->recorder, &trial->record))
        runner_command(runner, &(struct command){.kind = COMMAND_FAULT, .cause = FAULT_LOG});
    if (trial->simulation.watch)
        trial->simulation.watch(trial->simulation.context, runner, &trial->record);
    trial->over = trial->record.last;
    if (!trial->over)
        tick(trial);
    return !trial->over;
}

struct control *sim_trial_control(struct sim_trial *trial)
{
    return &trial->runner.control;
}

void sim_trial_finish(struct sim_trial *trial, struct outcome *outcome)
{
    recorder_finish(trial->recorder, outcome);
    discard(trial);
}

bool simulate(const struct simulation *simulation, struct outcome *outcome, struct error *error)
{
    struct sim_trial *trial = sim_trial_begin(simulation, error);
    if (!trial)
        return false;
    while (sim_trial_step(trial, NULL))
        continue;
    sim_trial_finish(trial, outcome);
    return true;
}
