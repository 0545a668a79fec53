/* Plans a move, reads its trajectory, and tries it on five simulated arms. */
#include <spillrig.h>
#include <stdio.h>

static bool try_arm(const spillrig_plan *plan, unsigned seed, spillrig_error *error)
{
    spillrig_trial *trial = spillrig_trial_run(plan, seed, NULL, error);
    if (!trial)
        return false;
    printf("simulated arm %u: %s, wave %.1f mm\n", seed, spillrig_trial_verdict(trial),
           spillrig_trial_figure(trial, "peak_wave_mm"));
    spillrig_trial_free(trial);
    return true;
}

int main(void)
{
    const char *const set[] = {"strategy=optimal", NULL};
    spillrig_error error;
    spillrig_settings *settings =
        spillrig_settings_load(&(spillrig_sources){.profile = "across", .set = set}, &error);
    spillrig_plan *plan =
        settings ? spillrig_plan_create(settings, SPILLRIG_ALLOW_NONE, &error) : NULL;
    bool sound = plan != NULL;
    if (plan) {
        const double halfway = spillrig_plan_duration(plan) / 2;
        spillrig_joints joints;
        spillrig_plan_sample(plan, &halfway, 1, &joints);
        printf("at %.2f s the first joint turns at %.2f rad/s\n", halfway, joints.speed[0]);
    }
    for (unsigned seed = 1; sound && seed <= 5; seed++)
        sound = try_arm(plan, seed, &error);
    if (!sound)
        fprintf(stderr, "%s\n", error.message);
    spillrig_plan_free(plan);
    spillrig_settings_free(settings);
    return sound ? 0 : error.status;
}
