/* Times a plan and a trial through the C library. library.py does the same through Python. */
#include <math.h>
#include <stdio.h>

#include "api/spillrig.h"
#include "base/clock.h"

enum { RUNS = 30 };

static double best_time(const spillrig_sources *sources, bool simulated)
{
    double best = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        const double began = clock_now();
        spillrig_settings *settings = spillrig_settings_load(sources, NULL);
        spillrig_plan *plan = spillrig_plan_create(
            settings, simulated ? SPILLRIG_ALLOW_ALL : SPILLRIG_ALLOW_NONE, NULL);
        if (simulated)
            spillrig_trial_free(spillrig_trial_run(plan, 1, NULL, NULL));
        spillrig_plan_free(plan);
        spillrig_settings_free(settings);
        best = fmin(best, clock_now() - began);
    }
    return best;
}

int main(void)
{
    const char *const optimal[] = {"strategy=optimal", NULL};
    printf("C: plan %.2f ms, trial %.2f ms\n",
           1e3 *
               best_time(&(spillrig_sources){"ideal", .profile = "across", .set = optimal}, false),
           1e3 * best_time(&(spillrig_sources){.profile = "timed"}, true));
    return 0;
}
