/* spillrig_plan: a planned profile and its trajectory. */
#include <stdlib.h>

#include "api/handles.h"
#include "report/plan_report.h"
#include "trial/prepare.h"

static bool make_plan(spillrig_plan *made, spillrig_allow allow, struct error *error)
{
    const struct settings *settings = &made->settings;
    if (settings->profile.step_count == 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "there are no steps to plan. Give a profile, such as \"across\".");
    struct plan_report report = {.settings = settings, .strategy = settings->profile.strategy};
    if (allow == SPILLRIG_ALLOW_ALL)
        report.plan = made->plan = prepare_plan(settings, NULL, error);
    else
        made->plan = plan_report_make(&report, settings, (struct workload){0},
                                      allow == SPILLRIG_ALLOW_SPILL, error);
    if (!report.plan)
        return false;
    made->json = json_release_as_text(plan_report_json(&report));
    return true;
}

spillrig_plan *spillrig_plan_create(const spillrig_settings *settings, spillrig_allow allow,
                                    spillrig_error *error)
{
    struct call call = call_begin();
    spillrig_plan *plan = allocated(calloc(1, sizeof *plan));
    settings_copy(&plan->settings, &settings->settings);
    if (!make_plan(plan, allow, &call.error)) {
        spillrig_plan_free(plan);
        plan = NULL;
    }
    return call_end(&call, plan, error);
}

double spillrig_plan_duration(const spillrig_plan *plan)
{
    const struct plan_summary summary = plan_summary(plan->plan);
    return summary.last_motion - summary.first_motion;
}

const char *spillrig_plan_json(const spillrig_plan *plan)
{
    return plan->json;
}

void spillrig_plan_sample(const spillrig_plan *plan, const double *times, size_t count,
                          spillrig_joints *joints)
{
    const struct plan_summary summary = plan_summary(plan->plan);
    struct plan_cursor cursor;
    for (size_t i = 0; i < count; i++) {
        const double time = fmin(summary.first_motion + fmax(times[i], 0), summary.last_motion);
        if (i == 0 || time < cursor.time)
            plan_cursor_begin(&cursor, plan->plan);
        plan_cursor_advance(&cursor, plan->plan, time - cursor.time);
        public_joints(&joints[i], &cursor.joints);
    }
}

struct simulation plan_simulation(const spillrig_plan *plan, uint64_t seed)
{
    return (struct simulation){&plan->settings, plan->plan, .seed = seed};
}

void spillrig_plan_free(spillrig_plan *plan)
{
    if (!plan)
        return;
    settings_free(&plan->settings);
    free(plan->plan);
    free(plan->json);
    free(plan);
}
