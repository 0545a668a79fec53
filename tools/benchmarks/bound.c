/*
 * How often the upper bound holds the true wave, and how loose it is: simulated, and on the wire.
 *
 *     bench-bound [SEEDS [FIRST_SEED]]       exits 1 if a case holds in under 99 trials of 100
 */
#include <stdlib.h>

#include "math/statistics.h"
#include "support/wire_rig.h"
#include "trial/ensemble.h"
#include "trial/prepare.h"

#define SINE(amplitude, frequency)                                                                 \
    "steps=[sine: {axis: y, amplitude: " amplitude ", frequency: " frequency ", duration: 8 s}]"

static const struct {
    const char *name, *rig, *profile, *set[2];
} cases[] = {
    {"pendulum", "so101", "across", {NULL}},
    {"optimal", "so101", "across", {"strategy=optimal", "limits.spill_risk=none"}},
    {"bold level", "so101", "across", {"strategy=level", "limits={wave: 0.01, spill_risk: none}"}},
    {"many moves", "so101", "tour", {NULL}},
    {"near resonance", "so101", "across", {SINE("0.2 mm", "4 Hz")}},
    {"at resonance", "ideal", "across", {SINE("0.1 mm", "3.9 Hz")}},
    {"second mode", "ideal", "across", {SINE("0.2 mm", "6.6 Hz")}},
    {"no IMU", "so101", "across", {"imu.fitted=false"}},
    {"no IMU, resonance", "so101", "across", {"imu.fitted=false", SINE("0.2 mm", "4 Hz")}},
    {"50 Hz", "so101", "across", {"rate=50", "imu.rate=50"}},
    {"small cup", "wx250", "across", {"cup={radius: 15 mm, fill: 20 mm, height: 60 mm}"}},
    {"stepper arm", "modbus-arm", "across", {"strategy=optimal"}},
    {"bowl", "wx250", "across", {"cup={wall: [[0, 0.02], [0.06, 0.05]], fill: 0.035}"}},
    {"box", "wx250", "across", {"cup={length: 0.08, width: 0.05, height: 0.06, fill: 0.03}"}},
};

struct ratios {
    double *estimate, *bound; /* over the true wave, for each seed */
};

static bool take(void *context, int member, const struct outcome *outcome,
                 const struct error *error)
{
    const struct ratios *ratios = context;
    if (!outcome) {
        fprintf(stderr, "%s\n", error->text);
        exit(error->status);
    }
    const struct figures *figures = &outcome->figures;
    ratios->estimate[member] = figures->peak_wave_est / figures->peak_wave;
    ratios->bound[member] = figures->peak_wave_bound / figures->peak_wave;
    return true;
}

/* Gives whether the bound held in 99 trials of 100. */
static bool print_case(const char *name, struct ratios *ratios, int seeds)
{
    sort_ascending(ratios->estimate, (size_t)seeds);
    sort_ascending(ratios->bound, (size_t)seeds);
    int missed = 0;
    while (missed < seeds && ratios->bound[missed] < 1)
        missed++;
    printf("%-18s %14.2f %11.2f %12.2f %6d of %d\n", name, ratios->estimate[0], ratios->bound[0],
           ratios->bound[seeds / 2], seeds - missed, seeds);
    return 100 * missed <= seeds;
}

static bool try_wire(int seeds, uint64_t first, struct ratios *ratios)
{
    for (int i = 0; i < seeds; i++) {
        const struct wire_outcome outcome = wire_trial_run(&(struct wire_trial){
            .sources = {.rig = "so101", .profile = "across"}, .seed = first + (uint64_t)i});
        ratios->estimate[i] = outcome.estimated_wave / outcome.true_wave;
        ratios->bound[i] = outcome.wave_bound / outcome.true_wave;
    }
    return print_case("EMULATED pendulum", ratios, seeds);
}

static bool try_case(size_t index, int seeds, uint64_t first, struct ratios *ratios)
{
    struct settings_sources sources = {.rig = cases[index].rig, .profile = cases[index].profile};
    for (size_t i = 0; i < COUNT_OF(cases[index].set) && cases[index].set[i]; i++)
        sources.set[sources.set_count++] = cases[index].set[i];
    struct settings settings;
    struct error error;
    struct plan *plan =
        settings_load(&settings, &sources, &error) ? prepare_plan(&settings, NULL, &error) : NULL;
    if (!plan) {
        printf("%-18s %s\n", cases[index].name, error.text);
        return false;
    }
    ensemble_run(&(struct ensemble){seeds, .simulation = {&settings, plan, .seed = first},
                                    .take = take, .context = ratios});
    free(plan);
    settings_free(&settings);
    return print_case(cases[index].name, ratios, seeds);
}

int main(int argc, char **argv)
{
    const long seeds = argc > 1 ? strtol(argv[1], NULL, 10) : 500;
    const long first = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    if (seeds < 1 || seeds > 1000000) {
        fprintf(stderr, "usage: bench-bound [SEEDS [FIRST_SEED]]\n");
        return STATUS_BAD_INPUT;
    }
    struct ratios ratios = {allocated(calloc((size_t)seeds, sizeof(double))),
                            allocated(calloc((size_t)seeds, sizeof(double)))};
    printf("SIMULATED: %ld seeds each; peaks as shares of the true one\n", seeds);
    puts("case               least estimate least bound median bound   held");
    bool holds = true;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        holds = try_case(i, (int)seeds, (uint64_t)first, &ratios) && holds;
    holds = try_wire((int)(seeds + 2) / 3, (uint64_t)first, &ratios) && holds;
    free(ratios.estimate);
    free(ratios.bound);
    return holds ? STATUS_PASS : STATUS_FAIL;
}
