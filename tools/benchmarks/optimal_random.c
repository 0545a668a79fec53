/*
 * The `optimal` strategy on seeded random moves.
 *
 *     bench-optimal_random [CASES [RIG]]
 *
 * Exits 1 if a plan breaks a limit or is longer than a closed form's, or if over 1 % fall back.
 */

#include "base/clock.h"
#include "plan/check.h"
#include "tools/benchmarks/random_moves.h"

struct tally {
    int held, longer, fell_back;
    double log_gain;      /* summed over the cases */
    double time, slowest; /* s */
};

static void run_case(struct settings *settings, int number, struct tally *tally)
{
    draw_random_move(settings, number);
    double began = clock_cpu();
    struct plan *plan = plan_by(settings, "optimal");
    double took = clock_cpu() - began;
    tally->time += took;
    tally->slowest = greater(tally->slowest, took);
    if (!plan) {
        printf("case %d: no plan\n", number);
        return;
    }
    const struct step_summary *step = plan_step(plan, 0);
    double closed_form = lesser(duration_by(settings, "tilt"), duration_by(settings, "shaped"));
    tally->held += usage_holds(&step->usage, ALL_LIMITS);
    tally->longer += plan_duration(plan) > closed_form;
    tally->log_gain +=
        log(lesser(closed_form, duration_by(settings, "level")) / plan_duration(plan));
    if (step->note[0]) {
        printf("case %d: %s\n", number, step->note);
        tally->fell_back++;
    }
    free(plan);
}

static bool run_cases(struct settings *settings, int cases)
{
    struct tally tally = {0};
    for (int number = 0; number < cases; number++)
        run_case(settings, number, &tally);
    printf("%d random moves on %s\n", cases, settings->rig.name);
    printf("  hold every limit               %d\n", tally.held);
    printf("  longer than tilt or shaped     %d\n", tally.longer);
    printf("  fell back                      %d\n", tally.fell_back);
    printf("  best closed form over optimal  %.2f times, geometric mean\n",
           exp(tally.log_gain / cases));
    printf("  planning, processor time       %.0f ms mean, %.0f ms slowest\n",
           1e3 * tally.time / cases, 1e3 * tally.slowest);
    return tally.held == cases && tally.longer == 0 && 100 * tally.fell_back <= cases;
}

int main(int argc, char **argv)
{
    int cases = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 500;
    struct settings settings;
    struct error error = {.text = "usage: bench-optimal_random [CASES [RIG]]"};
    if (cases < 1 || !load_sweep(&settings, argc > 2 ? argv[2] : "ideal", &error)) {
        fprintf(stderr, "%s\n", error.text);
        return STATUS_BAD_INPUT;
    }
    bool passed = run_cases(&settings, cases);
    settings_free(&settings);
    return passed ? STATUS_PASS : STATUS_FAIL;
}
