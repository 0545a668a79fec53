/*
 * What feed-forward, identify and learn do for the so101: the true peak wave of the four standard
 * moves, each by one `optimal` plan, as a geometric mean over seeds.
 * Usage: bench-soft_arm [SEEDS [STRETCH]], where STRETCH multiplies the shortest durations (1.1).
 */
#include <stdio.h>
#include <stdlib.h>

#include "tools/benchmarks/soft_arm.h"
#include "trial/forecast.h"

enum { MOVES = COUNT_OF(standard_moves), SEEDS_MAX = 200, RUNS = 10 };

struct bench {
    int seeds;
    struct settings settings[MOVES];
    struct plan *plans[MOVES];
    struct error error;
};

struct peaks {
    double of[MOVES][SEEDS_MAX]; /* m */
};

static void insist(bool done, const struct bench *bench)
{
    if (done)
        return;
    fprintf(stderr, "%s\n", bench->error.text);
    exit(STATUS_FAIL); // NOLINT(concurrency-mt-unsafe)
}

static double mean_of(const struct bench *bench, const struct peaks *waves, int first, int count)
{
    double sum = 0;
    for (int move = first; move < first + count; move++)
        for (int seed = 0; seed < bench->seeds; seed++)
            sum += log(waves->of[move][seed]);
    return exp(sum / (count * bench->seeds));
}

static void print_row(const struct bench *bench, const char *name, const struct peaks *waves,
                      double baseline)
{
    printf("  %-40s", name);
    for (int move = 0; move < MOVES; move++)
        printf(" %6.2f", 1e3 * mean_of(bench, waves, move, 1));
    double mean = mean_of(bench, waves, 0, MOVES);
    printf(" %6.2f %6.1f\n", 1e3 * mean, baseline / mean);
}

static struct peaks run_with(const struct bench *bench, const struct tracking_settings *tracking)
{
    struct peaks waves;
    for (int move = 0; move < MOVES; move++) {
        struct settings settings = bench->settings[move];
        settings.control.tracking = *tracking;
        for (int seed = 0; seed < bench->seeds; seed++)
            waves.of[move][seed] = true_wave(&settings, bench->plans[move], seed + 1, 0, NULL);
    }
    return waves;
}

/* The least wave without feed-forward: by the shipped gains or by tune's, with any give. */
static double print_baseline(struct bench *bench)
{
    static const double gives[] = {0, 0.35, 0.5, 0.65};
    struct tuning tunings[2];
    insist(tune(&bench->settings[0], &tunings[0], &tunings[1], &bench->error), bench);
    struct tracking_settings tracking = bench->settings[0].control.tracking;
    tracking.feedforward.enabled = false;
    struct peaks best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < 2 * COUNT_OF(gives); i++) {
        tracking.gains = tunings[i % 2].gains;
        tracking.give = gives[i / 2];
        struct peaks waves = run_with(bench, &tracking);
        if (mean_of(bench, &waves, 0, MOVES) < least) {
            best = waves;
            least = mean_of(bench, &waves, 0, MOVES);
        }
    }
    print_row(bench, "feedback alone (the baseline)", &best, least);
    tracking.gains.kp = tracking.gains.ki = tracking.gains.kd = tracking.sag_gain = 0;
    tracking.give = NAN;
    struct peaks bare = run_with(bench, &tracking);
    print_row(bench, "no feed-forward, PID or sag correction", &bare, least);
    return least;
}

struct coverage {
    int inside, trials;
    double worst_top; /* the top of a range over the median of its trials */
};

static void cover(struct bench *bench, const struct settings *settings, int move,
                  const double *waves, int count, struct coverage *coverage)
{
    struct forecast range;
    insist(forecast_plan(settings, bench->plans[move], &range, &bench->error), bench);
    double sorted[SEEDS_MAX];
    for (int i = 0; i < count; i++) {
        coverage->inside += waves[i] >= range.low && waves[i] <= range.high;
        int at = i;
        for (; at > 0 && sorted[at - 1] > waves[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = waves[i];
    }
    coverage->trials += count;
    double median = count > 1 ? sorted[count / 2] : range.median;
    coverage->worst_top = greater(coverage->worst_top, range.high / median);
}

static void print_coverage(const char *name, const struct coverage *coverage)
{
    printf("  Predicted range, %s: holds %d of %d; its top is at most %.2f times the median\n",
           name, coverage->inside, coverage->trials, coverage->worst_top);
}

static void learn_all(struct bench *bench, const struct settings *known, int seed,
                      struct peaks *learned)
{
    for (int move = 0; move < MOVES; move++) {
        struct settings settings = known ? *known : bench->settings[move];
        settings.profile = bench->settings[move].profile;
        learned->of[move][seed] =
            wave_after_learning(&settings, bench->plans[move], seed + 1, RUNS, &bench->error);
        insist(!isnan(learned->of[move][seed]), bench);
    }
}

static void print_worse(const struct bench *bench, const struct peaks *first,
                        const struct peaks *last)
{
    int seeds = 0, trials = 0;
    double worst = 0;
    for (int seed = 0; seed < bench->seeds; seed++) {
        double product = 1;
        for (int move = 0; move < MOVES; move++) {
            double ratio = last->of[move][seed] / first->of[move][seed];
            product *= ratio;
            trials += ratio > 1;
            worst = greater(worst, ratio);
        }
        seeds += product > 1;
    }
    printf("    ended worse: %d seeds; %d single moves, the worst at %.2f of its first run\n",
           seeds, trials, worst);
}

static void print_improvements(struct bench *bench, const struct peaks *first, double baseline)
{
    static struct peaks identified, learned, both;
    struct identify_errors errors = {0};
    struct coverage coverage = {0};
    struct routines routines;
    insist(routines_plan(&routines, &bench->settings[0], &bench->error), bench);
    for (int seed = 0; seed < bench->seeds; seed++) {
        struct settings known = bench->settings[0];
        insist(identify_seed(&routines, seed + 1, &known, &errors, &bench->error), bench);
        for (int move = 0; move < MOVES; move++) {
            known.profile = bench->settings[move].profile;
            identified.of[move][seed] = true_wave(&known, bench->plans[move], seed + 1, 0, NULL);
            if (move == seed % MOVES)
                cover(bench, &known, move, &identified.of[move][seed], 1, &coverage);
        }
        learn_all(bench, NULL, seed, &learned);
        learn_all(bench, &known, seed, &both);
    }
    routines_free(&routines);
    print_row(bench, "after identify", &identified, baseline);
    print_worse(bench, first, &identified);
    print_row(bench, "after 10 runs of learn", &learned, baseline);
    print_worse(bench, first, &learned);
    print_row(bench, "after identify, then learn", &both, baseline);
    print_worse(bench, first, &both);
    print_coverage("once identified", &coverage);
    printf("  Worst errors of identify: stiffness %.1f %%, damping %.1f %%, payload %.1f %%, "
           "backlash %.2f deg, delay %.1f ms\n",
           100 * errors.stiffness, 100 * errors.damping, 100 * errors.payload,
           errors.backlash / DEGREE, 1e3 * errors.delay);
}

static void print_plant(struct bench *bench, const char *backlash, double stretch, bool improve)
{
    printf("\n%-42s", backlash);
    for (int move = 0; move < MOVES; move++) {
        bench->plans[move] =
            plan_standard(&bench->settings[move], move, backlash, stretch, &bench->error);
        insist(bench->plans[move], bench);
        printf(" %6s", standard_moves[move].name);
    }
    printf("    all   less\n  %-40s", "duration, s");
    for (int move = 0; move < MOVES; move++)
        printf(" %6.2f", plan_duration(bench->plans[move]));
    printf("\n");

    double baseline = print_baseline(bench);
    struct tracking_settings tracking = bench->settings[0].control.tracking;
    struct peaks first = run_with(bench, &tracking);
    if (improve) {
        tracking.feedforward.crossing = 0;
        struct peaks uncrossed = run_with(bench, &tracking);
        print_row(bench, "first run, with control.crossing=0", &uncrossed, baseline);
    }
    print_row(bench, "first run", &first, baseline);
    if (improve)
        print_improvements(bench, &first, baseline);
    struct coverage coverage = {0};
    for (int move = 0; move < MOVES; move++) {
        cover(bench, &bench->settings[move], move, first.of[move], bench->seeds, &coverage);
        free(bench->plans[move]);
        settings_free(&bench->settings[move]);
    }
    print_coverage("as shipped", &coverage);
}

int main(int argc, char **argv)
{
    static struct bench bench;
    bench.seeds = (int)clamp(argc > 1 ? strtod(argv[1], NULL) : 20, 2, SEEDS_MAX);
    double stretch = argc > 2 ? strtod(argv[2], NULL) : 1.1;
    printf("Simulated so101, 15 %% off its model: true peak wave, mm, over %d seeds\n",
           bench.seeds);
    print_plant(&bench, "sim.backlash=0", stretch, false);
    print_plant(&bench, "sim.backlash=1deg", stretch, true);
    return 0;
}
