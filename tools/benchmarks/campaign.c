/*
 * The fault campaign: seeded trials with random rigs, moves, cups, faults and stops. Each is
 * simulated again without its fault and stop, and again with passive guards, to show what they did.
 * One in ten of those on real rigs also runs through the daemon, its drivers and the emulator.
 *
 *     bench-campaign [TRIALS [FIRST_SCENE]]       exits 1 if a promise is broken
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "campaign_draw.h"
#include "math/statistics.h"
#include "support/wire_rig.h"
#include "trial/ensemble.h"
#include "trial/prepare.h"

enum { TRIALS_A_SCENE = 20, WIRED_A_SCENE = 2, STOP_ONLY = INJECTION_KINDS, ROWS };
enum variant { PLAIN, UNGUARDED, GUARDED, VARIANTS };

#define WARRANTED 0.5   /* true spill risk from which the spill guard's alarm is not a false one */
#define LOOK_PERIOD 0.1 /* at the limits, s */

struct run {
    struct settings settings; /* shares its lists with the scene's */
    double stop_at;           /* s, or infinite */
    double looked, before[MAX_JOINTS];
    bool broke_limit, goal_outside;
    enum fault_cause warning; /* the first that the guards found */
    struct outcome outcome;
};

struct trial {
    uint64_t seed;
    struct injection fault;
    bool faulty;
    double stop_at;
    struct run runs[VARIANTS];
};

/* One scene, planned once. */
struct stage {
    int number;
    struct incident scene;
    struct settings settings;
    struct plan *plan;
    struct trial trials[TRIALS_A_SCENE];
};

/* What came of a trial with its guards. */
struct result {
    const char *fault; /* empty for none */
    double fault_time, spill_risk;
    bool harmed;
};

struct row {
    int trials, latched, harmful, missed, promised, spilled;
    double *latencies; /* of the harmful faults that were caught, s */
};

struct table {
    const char *title;
    struct row rows[ROWS];
};

static struct table simulated = {.title = "SIMULATED"}, wired = {.title = "EMULATED"};
static int plain_runs, false_alarms, true_alarms, goals_outside;
static FILE *out; /* the daemon has the standard output */

/* Whether the arm truly went past a joint's range or speed, or into the table. */
static bool breaks_limit(struct run *run, const struct rig *rig, const double angle[MAX_JOINTS])
{
    const struct guard_settings *guards = &run->settings.control.guards;
    bool broken = false;
    for (int j = 0; j < rig->robot.joint_count; j++) {
        const struct link *link = &rig->robot.links[j];
        broken |= fabs(angle[j] - clamp(angle[j], link->lower, link->upper)) > guards->range;
        broken |= fabs(angle[j] - run->before[j]) >
                  LOOK_PERIOD * (guards->speed * rig->robot.limits.speed[j] + 0.5);
        run->before[j] = angle[j];
    }
    return broken || hazard_gap(rig, angle) < 0;
}

static void watch(void *context, struct runner *runner, const struct record *record)
{
    struct run *run = context;
    const struct rig *rig = &runner->control.setup.rig;
    if (record->phase == PHASE_MOTION && record->time >= run->stop_at) {
        runner_command(runner, &(struct command){.kind = COMMAND_STOP});
        run->stop_at = INFINITY;
    }
    if (run->warning == FAULT_NONE)
        run->warning = runner->control.warning.cause;
    if (record->goals.torque == TORQUE_DRIVE)
        run->goal_outside |= robot_outside_range(&rig->robot, record->goals.joints.angle) >= 0;
    if (!(record->now - run->looked < LOOK_PERIOD - 1e-6)) {
        run->broke_limit |= breaks_limit(run, rig, record->truth.angle) && !isnan(run->looked);
        run->looked = record->now;
    }
}

static bool begin_run(void *context, int member, struct simulation *simulation, struct error *error)
{
    (void)error;
    struct stage *stage = context;
    struct trial *trial = &stage->trials[member / VARIANTS];
    const enum variant variant = member % VARIANTS;
    struct run *run = &trial->runs[variant];
    *run =
        (struct run){stage->settings, variant == PLAIN ? INFINITY : trial->stop_at, .looked = NAN};
    run->settings.faults.items[0] = trial->fault;
    run->settings.faults.count = trial->faulty && variant != PLAIN;
    run->settings.control.guards.passive = variant != GUARDED;
    *simulation = (struct simulation){&run->settings, stage->plan,    trial->seed,
                                      .watch = watch, .context = run, .guard_spill = true};
    return true;
}

static void insist(bool succeeded, const struct error *error)
{
    if (!succeeded) {
        fprintf(stderr, "%s\n", error->text);
        exit(error->status);
    }
}

static bool end_run(void *context, int member, const struct outcome *outcome,
                    const struct error *error)
{
    struct stage *stage = context;
    insist(outcome != NULL, error);
    stage->trials[member / VARIANTS].runs[member % VARIANTS].outcome = *outcome;
    return true;
}

/* A scene that a real rig would refuse is drawn again. */
static void stage_open(struct stage *stage, int number)
{
    struct random random = random_seeded((uint64_t)number, 1);
    struct settings *settings = &stage->settings;
    struct error error;
    stage->number = number;
    for (;;) {
        draw_scene(&stage->scene, &random);
        insist(settings_load(settings, &stage->scene.sources, &error), &error);
        settings->faults.count = 1; /* as in its trials, so the spill guard does not rest */
        struct forecast forecast;
        stage->plan = prepare_trial(settings, (struct workload){0}, &forecast, &error);
        if (stage->plan && hazards_allow(&forecast.hazards, false, &settings->rig, "", &error))
            break;
        free(stage->plan);
        settings_free(settings);
    }
    const double span = plan_duration(stage->plan);
    for (int k = 0; k < TRIALS_A_SCENE; k++) {
        struct trial *trial = &stage->trials[k];
        trial->seed = 100 * (uint64_t)number + (uint64_t)k;
        random = random_seeded(trial->seed, 2);
        trial->fault = draw_fault(&random, &settings->rig.robot, span);
        trial->faulty = draw_chance(&random, 0.8);
        const bool stopped = !trial->faulty || draw_chance(&random, 0.3);
        trial->stop_at = stopped ? random_between(&random, 0, span) : INFINITY;
    }
}

static void tell(const struct stage *stage, const struct trial *trial, const char *plant,
                 const char *what, struct result result)
{
    const struct injection *fault = &trial->fault;
    fprintf(out, "scene %d, %s: %s; risk %.2f, plain %.2f; latched %s at %.3f s; stop at %.3f s",
            stage->number, plant, what, result.spill_risk,
            trial->runs[PLAIN].outcome.figures.spill_risk, *result.fault ? result.fault : "none",
            result.fault_time, trial->stop_at);
    if (trial->faulty)
        fprintf(out, "; %s of %s (mask %u) at %.3f s for %.3f s, size %.3g",
                injection_name(fault->kind), fault->imu ? "imu" : "arm", fault->joints, fault->at,
                fault->duration,
                fault->amount + vec3_length(fault->gyro) + vec3_length(fault->accel) +
                    vec3_length(fault->vector));
    fprintf(out, "\n    across --rig %s --seed %d", stage->scene.sources.rig, (int)trial->seed);
    for (int i = 0; i < stage->scene.sources.set_count; i++)
        fprintf(out, " --set '%s'", stage->scene.sources.set[i]);
    fprintf(out, "\n");
}

static struct result result_of(const struct run *run)
{
    const struct outcome *outcome = &run->outcome;
    return (struct result){outcome->fault == FAULT_NONE ? "" : fault_name(outcome->fault),
                           outcome->fault_time, outcome->figures.spill_risk,
                           outcome->spilled || run->broke_limit};
}

static void count(struct table *table, const struct stage *stage, const struct trial *trial,
                  struct result result)
{
    const struct injection *fault = &trial->fault;
    const struct result plain = result_of(&trial->runs[PLAIN]);
    struct row *row = &table->rows[trial->faulty ? (int)fault->kind : STOP_ONLY];
    const bool latched = trial->faulty && *result.fault;
    const bool harmful =
        !plain.harmed && (latched ? result_of(&trial->runs[UNGUARDED]).harmed : result.harmed);
    /* With the arm's adapter pulled no goal gets through, so that is no sensor fault. */
    const bool sensor =
        !injection_is_physical(fault->kind) && (fault->kind != INJECT_UNPLUG || fault->imu);
    const bool promised = (!trial->faulty || sensor) && plain.spill_risk < 1;
    if (harmful && latched) {
        const size_t caught = (size_t)(row->harmful - row->missed);
        row->latencies = allocated(reallocarray(row->latencies, caught + 1, sizeof(double)));
        row->latencies[caught] = greater(result.fault_time - fault->at, 0);
    }
    row->trials++;
    row->latched += latched;
    row->harmful += harmful;
    row->missed += harmful && !latched;
    row->promised += promised;
    row->spilled += promised && result.spill_risk >= 1;
    if ((harmful && !latched) || (promised && result.spill_risk >= 1))
        tell(stage, trial, table->title, latched ? "spilled" : "not detected", result);
}

static void count_alarm(const struct stage *stage, const struct trial *trial)
{
    const struct run *plain = &trial->runs[PLAIN];
    struct result result = result_of(plain);
    plain_runs++;
    if (plain->warning == FAULT_NONE)
        return;
    const bool warranted =
        result.harmed || (plain->warning == FAULT_SPILL && result.spill_risk >= WARRANTED);
    *(warranted ? &true_alarms : &false_alarms) += 1;
    result.fault = fault_name(plain->warning);
    if (!warranted)
        tell(stage, trial, simulated.title, "false alarm, without its fault", result);
}

static void try_on_wire(const struct stage *stage, const struct trial *trial)
{
    struct wire_trial wire = {.sources = stage->scene.sources, .seed = trial->seed};
    if (isfinite(trial->stop_at))
        wire.cues[0] = (struct cue){trial->stop_at, "stop"};
    if (trial->faulty)
        wire_trial_inject(&wire, &trial->fault);
    const struct wire_outcome outcome = wire_trial_run(&wire);
    const double risk = outcome.true_wave / outcome.freeboard;
    const struct result result = {outcome.fault, outcome.fault_time, risk, risk >= 1};
    if (outcome.refused)
        return;
    count(&wired, stage, trial, result);
    if (*outcome.fault && (!trial->faulty || outcome.fault_time < trial->fault.at - 0.01) &&
        (strcmp(outcome.fault, "spill") != 0 || risk < WARRANTED)) {
        false_alarms++;
        tell(stage, trial, wired.title, "false alarm", result);
    }
}

static void play_scene(struct stage *stage, int number)
{
    stage_open(stage, number);
    ensemble_run(&(struct ensemble){TRIALS_A_SCENE * VARIANTS, .vary = begin_run, .take = end_run,
                                    .context = stage});
    for (int k = 0; k < TRIALS_A_SCENE; k++) {
        const struct trial *trial = &stage->trials[k];
        count(&simulated, stage, trial, result_of(&trial->runs[GUARDED]));
        count_alarm(stage, trial);
        goals_outside += trial->runs[GUARDED].goal_outside || trial->runs[PLAIN].goal_outside;
        if (k < WIRED_A_SCENE && stage->scene.has_wire)
            try_on_wire(stage, trial);
    }
    free(stage->plan);
    settings_free(&stage->settings);
}

/* Gives the number of promises broken. */
static int print_table(struct table *table)
{
    int broken = 0, trials = 0;
    for (int kind = 0; kind < ROWS; kind++)
        trials += table->rows[kind].trials;
    fprintf(out, "%s: %d trials with faults or stops\n", table->title, trials);
    fputs("fault      trials  latched  harmful  missed  median ms  max ms  promised  spilled\n",
          out);
    for (int kind = 0; kind < ROWS; kind++) {
        struct row *row = &table->rows[kind];
        const int caught = row->harmful - row->missed;
        if (caught)
            sort_ascending(row->latencies, (size_t)caught);
        fprintf(out, "%-10s %6d %8d %8d %7d %10.0f %7.0f %9d %8d\n",
                kind == STOP_ONLY ? "stop alone" : injection_name(kind), row->trials, row->latched,
                row->harmful, row->missed, caught ? 1000 * row->latencies[caught / 2] : 0,
                caught ? 1000 * row->latencies[caught - 1] : 0, row->promised, row->spilled);
        broken += row->missed + row->spilled;
        free(row->latencies);
    }
    return broken;
}

int main(int argc, char **argv)
{
    long trials = argc > 1 ? strtol(argv[1], NULL, 10) : 10000;
    long first = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (trials < 1 || trials > 10000000 || first < 0 || first > 10000000) {
        fprintf(stderr, "usage: bench-campaign [TRIALS [FIRST_SCENE]]\n");
        return STATUS_BAD_INPUT;
    }
    out = fdopen(dup(STDOUT_FILENO), "w");
    if (!out || !freopen("/dev/null", "w", stdout))
        return STATUS_BAD_INPUT;
    struct stage *stage = allocated(malloc(sizeof *stage));
    for (int scene = 0; scene * TRIALS_A_SCENE < trials; scene++)
        play_scene(stage, (int)first + scene);
    free(stage);
    int broken = print_table(&simulated);
    broken += print_table(&wired);
    fprintf(out, "trials with a goal outside a joint's range: %d\n", goals_outside);
    fprintf(out,
            "false alarms, in %d simulated trials without faults and on the wire: %d (and %d at a "
            "true spill risk above %.2f)\n",
            plain_runs, false_alarms, true_alarms, WARRANTED);
    fclose(out);
    return broken + goals_outside + false_alarms ? STATUS_FAIL : STATUS_PASS;
}
