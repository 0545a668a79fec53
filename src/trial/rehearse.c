#include "trial/rehearse.h"

#include <stdlib.h>

#include "plan/carrier.h"
#include "trial/simulate.h"

#define BOX_TOLERANCE 0.001 /* m */
#define HEAVY_EFFORT 0.8    /* hobby servos cut their own output after 2 s above this */
#define HEAVY_TIME 1.5      /* s */
#define FULL_EFFORT 0.99
#define FULL_TIME 0.15   /* s */
enum { SOFT_SEEDS = 3 }; /* the real arm is like none of them, so one is too few */

/* Watches one simulated run, and keeps the first thing wrong with it. */
struct critic {
    const struct rehearsal *rehearsal;
    const char *part; /* for messages */
    bool faulty, started, objects;
    double origin;                              /* s */
    double outside, headroom;                   /* the worst that is allowed, m */
    double heavy[MAX_JOINTS], full[MAX_JOINTS]; /* time spent at that effort without a break, s */
    struct error *error;
};

#define OBJECT(critic, ...)                                                                        \
    ((critic)->objects = true, error_set((critic)->error, STATUS_BAD_INPUT, __VA_ARGS__))

/* An arm that starts out of bounds, as when parked, may leave that way. */
static void check_place(struct critic *critic, const struct control_setup *setup,
                        const struct record *record, double time)
{
    bool loaded = critic->rehearsal->loaded;
    const struct cup nothing = {0};
    const struct carrier carrier = {&setup->rig, .cup = loaded ? &setup->cup : &nothing};
    struct robot_frames planned, real;
    robot_place(&setup->rig.robot, record->control.want.angle, &planned);
    robot_place(&setup->rig.robot, record->truth.angle, &real);
    double outside = loaded ? carrier_outside(&carrier, &planned) : 0;
    double headroom = carrier_headroom(&carrier, &real);
    if (!critic->started) {
        critic->outside = greater(outside, 0) + BOX_TOLERANCE;
        critic->headroom = lesser(headroom - BOX_TOLERANCE, 0);
    }
    if (outside > critic->outside)
        OBJECT(critic, "the cup leaves the workspace %.2f s into %s. Keep the steps inside it.",
               time, critic->part);
    else if (headroom < critic->headroom)
        OBJECT(critic, "the %s touches the table %.2f s into %s. Raise the path, or slow it.",
               loaded ? "arm or cup" : "arm", time, critic->part);
}

static void check_effort(struct critic *critic, const struct rig *rig, const struct truth *truth,
                         double time)
{
    for (int j = 0; j < JOINTS && !rig->exact; j++) {
        double effort = fabs(truth->effort[j]);
        critic->heavy[j] = effort > HEAVY_EFFORT ? critic->heavy[j] + 1 / rig->rate : 0;
        critic->full[j] = effort > FULL_EFFORT ? critic->full[j] + 1 / rig->rate : 0;
        if (critic->heavy[j] > HEAVY_TIME || critic->full[j] > FULL_TIME)
            OBJECT(critic,
                   "%s is overloaded, at %.0f %% of its torque, %.2f s into %s. Carry less, keep "
                   "nearer the base, or slow the move.",
                   rig->robot.links[j].name, 100 * effort, time, critic->part);
    }
}

static void criticise(void *context, struct runner *runner, const struct record *record)
{
    struct critic *critic = context;
    const struct control_setup *setup = &runner->control.setup;
    const atomic_bool *cancel = critic->rehearsal->cancel;
    if (cancel && *cancel && !critic->objects) {
        OBJECT(critic, "the trial was stopped.");
        critic->error->status = STATUS_RIG_FAULT;
    }
    if (critic->objects) /* there is no need to see the rest */
        runner_command(runner, &(struct command){.kind = COMMAND_HALT});
    if (critic->objects || critic->faulty || record->control.state == STATE_ENABLING)
        return;
    if (!critic->started)
        critic->origin = record->now;
    check_place(critic, setup, record, record->now - critic->origin);
    check_effort(critic, &setup->rig, &record->truth, record->now - critic->origin);
    critic->started = true;
}

static bool refuse_spill(const struct outcome *outcome, const char *part, struct error *error)
{
    if (outcome->figures.spill_risk < 1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the cup nearly falls freely in %s, which may throw the liquid out. Slow the "
                    "move, or add --allow-spill to the command.",
                    part);
    return FAIL(error, STATUS_BAD_INPUT,
                "the liquid spills in %s, with a wave of %.1f mm (spill risk %.2f). Slow the move "
                "or fill the cup less, or add --allow-spill to the command.",
                part, 1000 * outcome->figures.peak_wave, outcome->figures.spill_risk);
}

/* With faults, the arm is meant to be in trouble: only a spill is held against the trial. */
static bool run_once(const struct rehearsal *rehearsal, struct simulation simulation,
                     const char *part, struct error *error)
{
    bool faulty = simulation.settings->faults.count > 0;
    struct critic critic = {.rehearsal = rehearsal, .part = part, .faulty = faulty, .error = error};
    struct outcome outcome;
    simulation.watch = criticise;
    simulation.context = &critic;
    if (!simulate(&simulation, &outcome, error) || critic.objects)
        return false;
    bool falls = outcome.figures.least_axial_force < LIQUID_LEAST_FORCE;
    if (rehearsal->loaded && !rehearsal->permissions.spill && (outcome.spilled || falls))
        return refuse_spill(&outcome, part, error);
    if (!faulty && outcome.fault != FAULT_NONE)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the guard \"%s\" stops the arm %.2f s into %s. Slow the move, or carry less.",
                    fault_name(outcome.fault), outcome.fault_time, part);
    return true;
}

static bool run_all(const struct rehearsal *rehearsal, struct settings *stage, struct error *error)
{
    int faults = stage->faults.count, seeds = stage->rig.exact ? 1 : SOFT_SEEDS;
    for (int seed = 1; seed <= seeds; seed++) {
        struct simulation run = {stage, rehearsal->approach, seed, .unloaded = !rehearsal->loaded};
        stage->faults.count = 0;
        if (run.plan && !run_once(rehearsal, run, "the move to the start", error))
            return false;
        run.plan = rehearsal->plan;
        if (!run_once(rehearsal, run, "the trial", error))
            return false;
        stage->faults.count = faults;
        if (faults > 0 && !run_once(rehearsal, run, "the trial with its faults", error))
            return false;
    }
    return true;
}

static bool may_inject(const struct rehearsal *rehearsal, struct error *error)
{
    const struct fault_schedule *faults = &rehearsal->settings->faults;
    const char *file = rehearsal->settings->profile.file;
    for (int i = 0; i < faults->count; i++)
        if (injection_is_physical(faults->items[i].kind))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: fault %d is a %s, which only a simulated plant can take. Use "
                        "\"spillrig sim\", or leave it out.",
                        file, i + 1, injection_name(faults->items[i].kind));
    if (faults->count > 0 && !rehearsal->permissions.faults)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: this trial injects faults into a real rig. If you mean that, add "
                    "--allow-faults to the command.",
                    file);
    return true;
}

bool rehearse(const struct rehearsal *rehearsal, struct error *error)
{
    if (!may_inject(rehearsal, error))
        return false;
    /* A shallow copy. The stand-in has at least the play that the rig says its gears have. */
    struct settings *stage = allocated(malloc(sizeof *stage));
    *stage = *rehearsal->settings;
    stage->expect = (struct expectations){.within = INFINITY};
    for (int j = 0; j < JOINTS; j++)
        stage->sim.backlash = greater(stage->sim.backlash, stage->rig.robot.servos[j].backlash);
    bool passed = run_all(rehearsal, stage, error);
    free(stage);
    if (!passed)
        error_prefix(error, "Refused, and nothing has moved: in rehearsal, ");
    return passed;
}
