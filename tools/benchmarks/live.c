/*
 * Live targets on drawn arms, with the guards of a real rig and no rehearsal. Each arm gets a
 * seeded stream of each kind, of its own.
 *
 *     bench-live [RIG [ARMS [FIRST_SEED]]]       exits 1 if any spills
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/table.h"
#include "support/loading.h"
#include "support/ride.h"
#include "trial/ensemble.h"
#include "trial/prepare.h"

#define DURATION 15.0 /* s */
enum { MOST_ARMS = 1000 };

static const struct vec3 centre = {0.33, 0, 0.17};
static enum stream_kind kind;
static struct arm {
    struct stream stream;
    struct vec3 target;
    int ticks;
    double squares; /* of the misses, m^2 */
    struct outcome outcome;
} arms[MOST_ARMS];

static void steer(void *context, struct runner *runner, const struct record *record)
{
    struct arm *arm = context;
    const struct rig *rig = &runner->control.setup.rig;
    if (record->phase != PHASE_SETTLE || arm->stream.time > DURATION)
        return;
    if (arm->stream.time <= arm->ticks++ / rig->rate) {
        arm->target = stream_next(&arm->stream);
        control_command(&runner->control, &(struct command){COMMAND_TARGET, .target = arm->target});
    }
    const struct vec3 cup = robot_cup_pose(&rig->robot, record->truth.angle).position;
    arm->squares += square(vec3_length(vec3_sub(cup, arm->target)));
}

static bool vary(void *context, int member, struct simulation *simulation, struct error *error)
{
    (void)context, (void)error;
    arms[member] = (struct arm){.stream = stream_begin(kind, centre, simulation->seed)};
    simulation->context = &arms[member];
    return true;
}

static bool take(void *context, int member, const struct outcome *outcome,
                 const struct error *error)
{
    (void)context;
    if (!outcome) {
        fprintf(stderr, "%s\n", error->text);
        exit(error->status);
    }
    arms[member].outcome = *outcome;
    return true;
}

/* Gives the number that spilled. The error is of those that no guard stopped. */
static int tabulate(struct table *table, int count)
{
    int stopped = 0, spilled = 0;
    double miss = 0, wave = 0, highest = 0;
    for (const struct arm *arm = arms; arm < arms + count; arm++) {
        stopped += arm->outcome.fault != FAULT_NONE;
        spilled += arm->outcome.spilled;
        miss += arm->outcome.fault == FAULT_NONE ? sqrt(arm->squares / arm->ticks) : 0;
        wave += arm->outcome.figures.peak_wave;
        highest = greater(highest, arm->outcome.figures.peak_wave);
    }
    table_cell(table, "%.1f", 1e3 * miss / (count - stopped));
    table_cell(table, "%.1f", 1e3 * wave / count);
    table_cell(table, "%.1f", 1e3 * highest);
    table_cell(table, "%d of %d", stopped, count);
    table_cell(table, "%d", spilled);
    return spilled;
}

int main(int argc, char **argv)
{
    static const char *const names[STREAM_KINDS] = {"hand", "jumps", "shake", "wild"};
    const int count = argc > 2 ? (int)clamp(strtod(argv[2], NULL), 1, MOST_ARMS) : 100;
    const uint64_t seed = argc > 3 ? strtoull(argv[3], NULL, 10) : 1;
    const struct settings *settings =
        must_load(argc > 1 ? argv[1] : "so101", "across", "start=[0.33, 0, 0.17]",
                  "steps=[dwell: 0.1]", NULL);
    struct error error;
    struct plan *plan = prepare_plan(settings, NULL, &error);
    if (!plan) {
        fprintf(stderr, "%s\n", error.text);
        return error.status;
    }
    struct table *table = TABLE("SIMULATED", ">error, mm RMS", ">mean peak wave, mm", ">highest",
                                ">stopped by a guard", ">spilled");
    int spilled = 0;
    for (kind = 0; kind < STREAM_KINDS; kind++) {
        ensemble_run(&(struct ensemble){count, .simulation = {settings, plan, seed, .watch = steer},
                                        .vary = vary, .take = take});
        table_cell(table, "%s", names[kind]);
        spilled += tabulate(table, count);
    }
    table_print(table, stdout, 0);
    free(plan);
    return spilled > 0;
}
