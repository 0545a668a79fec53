/* Times planning by the closed forms, on random moves and on long profiles, and playing a plan. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "math/random.h"
#include "settings/settings.h"

enum { MOVES = 100 };

static const char *const strategies[] = {"pendulum", "level", "shaped", "tilt"};

static double cpu_time(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static struct plan *timed_plan(const struct settings *settings, double *time)
{
    struct error error;
    *time -= cpu_time();
    struct plan *plan = plan_profile(
        &(struct plan_request){.rig = &settings->rig, .profile = &settings->profile}, &error);
    *time += cpu_time();
    if (!plan) {
        fprintf(stderr, "%s\n", error.text);
        exit(1);
    }
    return plan;
}

static struct vec3 random_place(struct random *random)
{
    double x = random_between(random, 0.30, 0.38), y = random_between(random, -0.18, 0.18);
    return (struct vec3){x, y, random_between(random, 0.12, 0.26)};
}

/* Planning time for one profile of this many different moves, s. */
static double time_moves(struct settings settings, int count)
{
    struct random random = random_seeded(1, 0);
    struct step *steps = allocated(calloc(count, sizeof *steps));
    for (int i = 0; i < count; i++)
        steps[i].to = random_place(&random);
    settings.profile.steps = steps;
    settings.profile.step_count = count;
    double time = 0;
    free(timed_plan(&settings, &time));
    free(steps);
    return time;
}

static double time_tick(const struct settings *settings, const struct plan *plan)
{
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    double ticks = 1, began = cpu_time();
    while (plan_cursor_advance(&cursor, plan, 1 / settings->rig.rate))
        ticks++;
    return (cpu_time() - began) / ticks;
}

static void print_row(const struct settings *base, const char *strategy)
{
    struct settings settings = *base;
    snprintf(settings.profile.strategy, NAME_SIZE, "%s", strategy);
    printf("%-9s %12.2f %12.2f", strategy, 1e3 * time_moves(settings, MOVES) / MOVES,
           1e3 * time_moves(settings, 5 * MOVES) / (5 * MOVES));

    struct step there_and_back[] = {{.to = base->profile.steps[0].to, .duration = 2},
                                    {.to = base->profile.start, .duration = 2}};
    settings.profile.steps =
        &(struct step){.kind = STEP_REPEAT, .times = 900, .body = there_and_back, .body_count = 2};
    double time = 0;
    struct plan *plan = timed_plan(&settings, &time);
    printf(" %12.2f %12.0f %12.0f\n", time,
           (double)(plan->motion.knot_count * sizeof(struct knot)) / 1e3,
           1e9 * time_tick(&settings, plan));
    free(plan);
}

int main(void)
{
    struct settings settings;
    struct error error;
    if (!settings_load(&settings, &(struct settings_sources){.profile = "across"}, &error)) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    printf("Planning on so101, in CPU time, with no slowing for the soft arm\n");
    printf("%-9s %25s %25s %12s\n", "", "ms a move, in a profile of", "an hour of sweeps",
           "playing");
    printf("%-9s %12s %12s %12s %12s %12s\n", "strategy", "100 moves", "500 moves", "s to plan",
           "kB", "ns a tick");
    for (size_t i = 0; i < COUNT_OF(strategies); i++)
        print_row(&settings, strategies[i]);
    settings_free(&settings);
    return 0;
}
