/*
 * The fault campaign: seeded, simulated trials with random rigs, moves, cups, faults and stops.
 * Each is run again without its fault and stop, and again without guards, to show what they did.
 *
 *     bench-campaign [TRIALS [FIRST_SCENE]]       exits 1 if a promise is broken
 */
#include <stdlib.h>
#include <unistd.h>

#include "base/parallel.h"
#include "campaign_draw.h"
#include "plan/carrier.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

enum {
    TRIALS_A_SCENE = 20,
    QUIET_A_SCENE = 2,
    STOP_ONLY = INJECTION_KINDS,
    ROWS,
};

#define WARRANTED 0.75 /* true spill risk from which the spill guard's alarm is not a false one */

/* One simulated run. */
struct run {
    double stop_at; /* s, or infinite */
    const struct guard_settings *limits;
    bool broke_limit, goal_outside;
    struct outcome outcome;
};

struct trial {
    int row;
    bool harmful;  /* without guards it spills or breaks a limit */
    bool detected; /* with them, a fault is latched */
    bool promised; /* a stop or a sensor fault, in a trial that does not spill without it */
    bool spilled, goal_outside, false_alarm;
    double latency; /* s */
};

struct campaign {
    int scenes, first;
    struct trial (*trials)[TRIALS_A_SCENE + QUIET_A_SCENE];
};

/* Whether the arm truly went past a joint's range or speed, or into the table. */
static bool breaks_limit(const struct run *run, const struct control_setup *setup,
                         const struct record *record, double before[MAX_JOINTS])
{
    const struct rig *rig = &setup->rig;
    const double *angle = record->truth.angle;
    bool broken = false;
    for (int j = 0; j < rig->robot.joint_count; j++) {
        const struct link *link = &rig->robot.links[j];
        broken |= fabs(angle[j] - clamp(angle[j], link->lower, link->upper)) > run->limits->range;
        broken |= fabs(angle[j] - before[j]) >
                  0.1 * (run->limits->speed * rig->robot.limits.speed[j] + 0.5);
        before[j] = angle[j];
    }
    struct robot_frames frames;
    robot_place(&rig->robot, angle, &frames);
    return broken ||
           carrier_headroom(&(struct carrier){rig, .payload = &setup->payload}, &frames) < 0;
}

struct watcher {
    struct run *run;
    double sampled;            /* when the limits were last looked at, s */
    double before[MAX_JOINTS]; /* the true angles then */
};

static void watch(void *context, struct runner *runner, const struct record *record)
{
    struct watcher *watcher = context;
    struct run *run = watcher->run;
    const struct control_setup *setup = &runner->control.setup;
    if (record->phase == PHASE_MOTION && record->time >= run->stop_at) {
        runner_command(runner, &(struct command){.kind = COMMAND_STOP});
        run->stop_at = INFINITY;
    }
    if (record->goals.torque == TORQUE_DRIVE)
        run->goal_outside |=
            robot_outside_range(&setup->rig.robot, record->goals.joints.angle) >= 0;
    if (!(record->now - watcher->sampled < 0.1 - 1e-6)) {
        bool broken = breaks_limit(run, setup, record, watcher->before);
        run->broke_limit |= broken && !isnan(watcher->sampled);
        watcher->sampled = record->now;
    }
}

static struct run run_one(struct simulation simulation, double stop_at)
{
    struct run run = {.stop_at = stop_at, .limits = &simulation.settings->control.guards};
    struct watcher watcher = {&run, .sampled = NAN};
    struct error error;
    simulation.guard_spill = true;
    simulation.watch = watch;
    simulation.context = &watcher;
    if (!simulate(&simulation, &run.outcome, &error)) {
        fprintf(stderr, "%s\n", error.text);
        exit(error.status);
    }
    return run;
}

/* One scene, planned once. */
struct stage {
    int number;
    struct incident scene;
    struct settings settings;
    struct plan *plan;
    struct control_setup guarded, unguarded;
};

static void stage_open(struct stage *stage, struct random *random)
{
    struct error error;
    for (stage->plan = NULL; !stage->plan;) {
        draw_scene(&stage->scene, random);
        if (!settings_load(&stage->settings, &stage->scene.sources, &error)) {
            fprintf(stderr, "%s\n", error.text);
            exit(error.status);
        }
        stage->plan = prepare_plan_on(1, &stage->settings, NULL, &error);
        if (!stage->plan)
            settings_free(&stage->settings);
    }
    const struct settings *settings = &stage->settings;
    control_setup_init(&stage->guarded, &settings->rig, &settings->profile.payload,
                       &settings->control);
    stage->unguarded = stage->guarded;
    stage->unguarded.settings.guards.passive = true;
}

static void tell(const struct stage *stage, const char *what, uint64_t seed, double stop_at,
                 const struct run *plain, const struct run *run)
{
    const struct injection *fault = &stage->settings.faults.items[0];
    flockfile(stdout);
    printf("scene %d: %s; risk %.2f, plain %.2f; latched %s; stop at %.3f s", stage->number, what,
           run->outcome.figures.spill_risk, plain->outcome.figures.spill_risk,
           fault_name(run->outcome.fault), stop_at);
    if (stage->settings.faults.count)
        printf("; %s of %s (mask %u) at %.3f s for %.3f s, size %.3g", injection_name(fault->kind),
               fault->imu ? "imu" : "arm", fault->joints, fault->at, fault->duration,
               fault->amount + vec3_length(fault->gyro) + vec3_length(fault->accel) +
                   vec3_length(fault->vector));
    printf("\n    across --rig %s --seed %d", stage->scene.sources.rig, (int)seed);
    for (int i = 0; i < stage->scene.sources.set_count; i++)
        printf(" --set '%s'", stage->scene.sources.set[i]);
    printf("\n");
    funlockfile(stdout);
}

static bool does_harm(const struct run *run)
{
    return run->outcome.spilled || run->broke_limit;
}

static struct trial try_quiet(struct stage *stage, uint64_t seed)
{
    struct simulation simulation = {&stage->settings, stage->plan, seed, .setup = &stage->guarded};
    stage->settings.faults.count = 0;
    struct run run = run_one(simulation, INFINITY);
    struct trial trial = {.row = ROWS, .goal_outside = run.goal_outside};
    trial.detected = run.outcome.fault != FAULT_NONE;
    if (!trial.detected)
        return trial;
    simulation.setup = &stage->unguarded;
    struct run plain = run_one(simulation, INFINITY);
    trial.false_alarm = !does_harm(&plain) && (run.outcome.fault != FAULT_SPILL ||
                                               plain.outcome.figures.spill_risk < WARRANTED);
    if (trial.false_alarm)
        tell(stage, "false alarm", seed, INFINITY, &plain, &run);
    return trial;
}

static struct trial try_faulty(struct stage *stage, uint64_t seed, struct random *random)
{
    struct simulation simulation = {&stage->settings, stage->plan, seed, .setup = &stage->guarded};
    struct fault_schedule *faults = &stage->settings.faults;
    faults->count = 0;
    struct run plain = run_one(simulation, INFINITY);

    double span = plan_duration(stage->plan);
    const struct injection fault = faults->items[0] =
        draw_fault(random, &stage->settings.rig.robot, span);
    bool faulty = draw_chance(random, 0.8), stopped = !faulty || draw_chance(random, 0.3);
    double stop_at = stopped ? random_between(random, 0, span) : INFINITY;
    faults->count = faulty;
    simulation.setup = &stage->unguarded;
    struct run bare = faulty ? run_one(simulation, stop_at) : plain;
    simulation.setup = &stage->guarded;
    struct run run = run_one(simulation, stop_at);

    /* With the arm's adapter pulled no goal gets through, so that is no sensor fault. */
    bool sensor = !injection_is_physical(fault.kind) && (fault.kind != INJECT_UNPLUG || fault.imu);
    struct trial trial = {.row = faulty ? (int)fault.kind : STOP_ONLY,
                          .harmful = does_harm(faulty ? &bare : &run) && !does_harm(&plain),
                          .detected = faulty && run.outcome.fault != FAULT_NONE,
                          .promised = (!faulty || sensor) && !plain.outcome.spilled,
                          .spilled = run.outcome.spilled,
                          .goal_outside = run.goal_outside || plain.goal_outside,
                          .latency = run.outcome.fault_time - fault.at};
    if (trial.harmful && !trial.detected && does_harm(&run))
        tell(stage, "not detected", seed, stop_at, &plain, &run);
    trial.harmful = trial.harmful && (trial.detected || does_harm(&run));
    if (trial.goal_outside)
        tell(stage, "goal outside", seed, stop_at, &plain, &run);
    if (trial.promised && trial.spilled)
        tell(stage, "spilled", seed, stop_at, &plain, &run);
    return trial;
}

static bool play_scene(void *context, int index)
{
    struct campaign *campaign = context;
    struct stage *stage = allocated(malloc(sizeof *stage));
    stage->number = campaign->first + index;
    struct random random = random_seeded(stage->number, 1);
    stage_open(stage, &random);
    for (int k = 0; k < TRIALS_A_SCENE + QUIET_A_SCENE; k++) {
        uint64_t seed = 100 * stage->number + k;
        random = random_seeded(seed, 2);
        campaign->trials[index][k] =
            k < TRIALS_A_SCENE ? try_faulty(stage, seed, &random) : try_quiet(stage, seed);
    }
    free(stage->plan);
    settings_free(&stage->settings);
    free(stage);
    return true;
}

static int by_size(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Prints one kind's line, and gives the number of promises broken. */
static int print_row(const struct trial *trials, int count, int row)
{
    double *latencies = allocated(calloc(count, sizeof *latencies));
    int tried = 0, latched = 0, harmful = 0, caught = 0, promised = 0, spilled = 0;
    for (const struct trial *trial = trials; trial < trials + count; trial++) {
        if (trial->row != row)
            continue;
        tried++;
        latched += trial->detected;
        harmful += trial->harmful;
        promised += trial->promised;
        spilled += trial->promised && trial->spilled;
        if (trial->harmful && trial->detected)
            latencies[caught++] = 1000 * greater(trial->latency, 0);
    }
    qsort(latencies, caught, sizeof *latencies, by_size);
    printf("%-10s %6d %8d %8d %7d", row == STOP_ONLY ? "stop alone" : injection_name(row), tried,
           latched, harmful, harmful - caught);
    if (caught)
        printf(" %10.0f %7.0f", latencies[caught / 2], latencies[caught - 1]);
    else
        printf(" %10s %7s", "-", "-");
    printf(" %9d %8d\n", promised, spilled);
    free(latencies);
    return harmful - caught + spilled;
}

static int print_results(const struct campaign *campaign)
{
    const struct trial *trials = campaign->trials[0];
    int count = campaign->scenes * (TRIALS_A_SCENE + QUIET_A_SCENE), broken = 0;
    int outside = 0, false_alarms = 0, true_alarms = 0;
    printf("SIMULATED: %d trials with faults or stops\n", campaign->scenes * TRIALS_A_SCENE);
    printf("fault      trials  latched  harmful  missed  median ms  max ms  promised  spilled\n");
    for (int row = 0; row < ROWS; row++)
        broken += print_row(trials, count, row);
    for (int i = 0; i < count; i++) {
        outside += trials[i].goal_outside;
        false_alarms += trials[i].false_alarm;
        true_alarms += trials[i].row == ROWS && trials[i].detected && !trials[i].false_alarm;
    }
    printf("trials with a goal outside a joint's range: %d\n", outside);
    printf("false alarms in %d trials without faults: %d (alarms at a true spill risk above %.2f: "
           "%d)\n",
           campaign->scenes * QUIET_A_SCENE, false_alarms, WARRANTED, true_alarms);
    return broken + outside + false_alarms;
}

int main(int argc, char **argv)
{
    long trials = argc > 1 ? strtol(argv[1], NULL, 10) : 10000;
    long first = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (trials < 1 || trials > 10000000 || first < 0 || first > 10000000) {
        fprintf(stderr, "usage: bench-campaign [TRIALS [FIRST_SCENE]]\n");
        return STATUS_BAD_INPUT;
    }
    struct campaign campaign = {(int)(trials + TRIALS_A_SCENE - 1) / TRIALS_A_SCENE, (int)first,
                                .trials = NULL};
    campaign.trials = allocated(calloc(campaign.scenes, sizeof *campaign.trials));
    parallel_for(campaign.scenes, parallel_cores(), play_scene, &campaign);
    int broken = print_results(&campaign);
    free(campaign.trials);
    return broken ? STATUS_FAIL : STATUS_PASS;
}
