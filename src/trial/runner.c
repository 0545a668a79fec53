#include "trial/runner.h"

#include <string.h>

#include "control/start.h"

#define LEAD_IN 0.1        /* at rest before the steps begin, s */
#define LONGEST_CALMING 40 /* s */
#define FADING 0.95        /* a wave that is worth waiting for falls to this share... */
#define FADING_TIME 4.0    /* ...within this, s */
#define RESIDUAL_TIME 1.0  /* s */
#define SLACK 1e-6         /* against rounding in sums of periods, s */

void runner_init(struct runner *runner, const struct control_setup *setup, struct plant *plant,
                 bool loaded)
{
    memset(runner, 0, sizeof *runner);
    control_init(&runner->control, setup, loaded);
    runner->plant = plant;
    runner->steps_began = NAN;
}

static bool cuts_short(enum command_kind kind)
{
    return kind == COMMAND_STOP || kind == COMMAND_HALT || kind == COMMAND_DISABLE ||
           kind == COMMAND_RELEASE;
}

bool runner_command(struct runner *runner, const struct command *command)
{
    /* Live targets have no end of their own, so a stop does not cut them short. */
    if (cuts_short(command->kind) && runner->trial.plan &&
        (runner->phase == PHASE_APPROACH || runner->phase == PHASE_MOTION))
        runner->stopped = true;
    if (command->kind == COMMAND_TARGET && runner->control.telemetry.state != STATE_FOLLOWING)
        return false; /* the first comes with its trial */
    if (runner->command_count == RECORD_COMMANDS_MAX || !control_command(&runner->control, command))
        return false;
    runner->commands[runner->command_count++] = *command;
    return true;
}

static bool run_plan(struct runner *runner, const struct plan *plan, bool may_spill)
{
    return runner_command(
        runner, &(struct command){.kind = COMMAND_RUN, .plan = plan, .may_spill = may_spill});
}

static bool approach(struct runner *runner, const struct runner_trial *trial)
{
    if (trial->approach && !run_plan(runner, trial->approach, trial->may_spill))
        return false;
    double start[MAX_JOINTS];
    plan_start(trial->plan, start);
    runner->origin = robot_cup_pose(&runner->control.setup.rig.robot, start).position;
    runner->phase = PHASE_APPROACH;
    return true;
}

static bool follow(struct runner *runner, struct vec3 target)
{
    runner->commands[0] = (struct command){COMMAND_TARGET, .target = target};
    if (!control_command(&runner->control, runner->commands))
        return false;
    runner->command_count = 1;
    runner->origin = runner->control.reference.follower.origin;
    runner->phase = PHASE_MOTION;
    runner->steps_began = runner->now;
    return true;
}

bool runner_begin(struct runner *runner, const struct runner_trial *trial)
{
    if (runner->phase != PHASE_IDLE || runner->control.telemetry.state != STATE_HOLDING)
        return false;
    runner->command_count = 0; /* their effect is in the state that the trial starts from */
    control_restart(&runner->control);
    if (!(trial->plan ? approach(runner, trial) : follow(runner, trial->target)))
        return false;
    runner->trial = *trial;
    runner->stopped = false;
    runner->still_since = runner->now;
    injector_begin(&runner->injector, trial->faults, trial->seed);
    return true;
}

/* A wave that the arm's own rattle keeps up will never fade, so that is not waited for. */
static bool ready_for_steps(struct runner *runner, double still)
{
    double wave = runner->control.telemetry.estimate.envelope;
    if (still < LEAD_IN || wave < FADING * runner->calmest) {
        runner->calmest = wave;
        runner->calmest_at = still;
    }
    bool fades = still - runner->calmest_at < FADING_TIME && still < LONGEST_CALMING;
    return still >= LEAD_IN && (wave <= runner->trial.calm || !fades);
}

/* Moves the trial on to the phase that the coming tick belongs to. */
static void advance_phase(struct runner *runner, double now)
{
    if (rig_state_moves(runner->control.telemetry.state))
        return;
    if (runner->phase == PHASE_MOTION || runner->stopped) {
        runner->phase = PHASE_SETTLE;
    } else if (runner->phase == PHASE_APPROACH &&
               ready_for_steps(runner, now - runner->still_since + SLACK)) {
        runner->stopped = !run_plan(runner, runner->trial.plan, runner->trial.may_spill);
        runner->phase = PHASE_MOTION;
        runner->steps_began = now;
    }
}

static void end_trial(struct runner *runner)
{
    injector_end(&runner->injector, runner->plant);
    runner->phase = PHASE_IDLE;
    runner->stopped = false;
    runner->steps_began = NAN;
}

static void fill_record(struct runner *runner, struct record *record)
{
    struct plant *plant = runner->plant;
    record->phase = runner->phase;
    record->joint_count = runner->control.setup.rig.robot.joint_count;
    record->stopped = runner->stopped;
    record->control = runner->control.telemetry;
    record->freeboard = payload_freeboard(&runner->control.setup.payload);
    record->origin = runner->origin;
    record->target = record->control.target;
    record->late = record->busy = 0;
    record->command_count = runner->command_count;
    for (int i = 0; i < runner->command_count; i++)
        record->commands[i] = runner->commands[i];
    runner->command_count = 0;
    record->has_truth = plant->ops->truth != NULL;
    if (record->has_truth)
        plant->ops->truth(plant, &record->truth);
}

static bool is_faulted(const struct runner *runner)
{
    return runner->phase != PHASE_IDLE && runner->control.telemetry.fault.cause != FAULT_NONE;
}

void runner_tick(struct runner *runner, double now, struct record *record)
{
    if (runner->phase != PHASE_IDLE)
        advance_phase(runner, now);
    bool in_steps = !isnan(runner->steps_began);
    record->now = runner->now = now;
    record->time = in_steps ? now - runner->steps_began : 0;
    if (rig_state_moves(runner->control.telemetry.state))
        runner->still_since = now;

    injector_read(&runner->injector, runner->plant, now, in_steps ? record->time : -1,
                  &record->sensors);
    record->goals = control_tick(&runner->control, &record->sensors, now);
    runner->stopped |= is_faulted(runner);
    fill_record(runner, record);
    record->last = false;
}

static void steer(struct runner *runner, const double *outside, struct record *record)
{
    const struct outside_controller *controller = runner->trial.controller;
    double goals[MAX_JOINTS];
    if (!outside) {
        memcpy(goals, runner->control.handover.own, sizeof goals);
        if (!controller->tick(runner->trial.controller_state, record, goals)) {
            runner_command(runner, &(struct command){COMMAND_FAULT, .cause = FAULT_OVERRUN});
            return;
        }
    }
    control_steer(&runner->control, outside ? outside : goals, &record->goals);
    record->control = runner->control.telemetry;
    record->stopped = runner->stopped = is_faulted(runner);
}

void runner_send(struct runner *runner, const double *outside, struct record *record)
{
    if ((outside || runner->trial.controller) && runner->phase >= PHASE_MOTION && !runner->stopped)
        steer(runner, outside, record);
    injector_write(&runner->injector, runner->plant, record->now, &record->goals);
    record->last =
        runner->phase == PHASE_SETTLE && record->now - runner->still_since + SLACK >= RESIDUAL_TIME;
    if (record->last)
        end_trial(runner);
}

void runner_cycle(struct runner *runner, double now, struct record *record)
{
    runner_tick(runner, now, record);
    runner_send(runner, NULL, record);
}
