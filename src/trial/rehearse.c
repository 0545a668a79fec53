#include "trial/rehearse.h"

#include <stdlib.h>

#include "trial/ensemble.h"
#include "trial/prepare.h"

enum { FAULTY_ARMS = 20 };

static bool is_safe(const struct rehearsal *rehearsal, const struct plan *plan, const char *part,
                    struct error *error)
{
    const struct settings *settings = rehearsal->settings;
    struct forecaster *forecaster = forecaster_open(settings, rehearsal->loaded,
                                                    (struct workload){.cancel = rehearsal->cancel});
    struct forecast forecast;
    const enum forecast_care care = plan == rehearsal->approach ? FORECAST_ENOUGH : FORECAST_ALL;
    const bool ran = forecaster_run(forecaster, plan, care, &forecast, error);
    forecaster_close(forecaster);
    return ran && hazards_allow(&forecast.hazards, rehearsal->permissions.spill, &settings->rig,
                                part, error);
}

static bool stays_dry(void *context, int member, const struct outcome *outcome,
                      const struct error *error)
{
    (void)error;
    double *risks = context;
    risks[member] = outcome ? outcome->figures.spill_risk : 0;
    return risks[member] < 1;
}

/* The forecast leaves out faults and what was learned. With them, only a spill counts. */
static bool survives_faults(const struct rehearsal *rehearsal, const struct plan *plan,
                            struct error *error)
{
    const struct settings *settings = rehearsal->settings;
    const bool faulty = settings->faults.count > 0;
    if ((!faulty && settings->control.tracking.learned.count == 0) || !rehearsal->loaded ||
        rehearsal->permissions.spill)
        return true;
    double risks[FAULTY_ARMS];
    const struct ensemble ensemble = {FAULTY_ARMS,
                                      .simulation = {rehearsal->settings, plan, .seed = 1},
                                      .take = stays_dry, .context = risks};
    const double risk = risks[ensemble_run(&ensemble) - 1];
    return risk < 1 ||
           FAIL(error, STATUS_BAD_INPUT,
                "the liquid spills in the trial with its %s, with a spill risk of %.2f. "
                "Leave that out, or add --allow-spill to the command.",
                faulty ? "faults" : "learned correction", risk);
}

/* The forecast is of the built-in controller. A user's may be slow, so it gets one arm. */
static bool controller_copes(const struct rehearsal *rehearsal, const struct plan *plan,
                             struct error *error)
{
    if (!rehearsal->controller)
        return true;
    const struct simulation simulation = {rehearsal->settings,
                                          plan,
                                          .seed = 1,
                                          .unloaded = !rehearsal->loaded,
                                          .guard_spill = !rehearsal->permissions.spill,
                                          .controller = rehearsal->controller,
                                          .in_daemon = true};
    struct outcome outcome;
    if (!simulate(&simulation, &outcome, error))
        return false;
    const bool faulted = outcome.fault != FAULT_NONE && rehearsal->settings->faults.count == 0;
    return (!faulted && (!outcome.spilled || rehearsal->permissions.spill)) ||
           FAIL(error, STATUS_BAD_INPUT,
                "the controller %s %s%s. Mend it with \"spillrig sim --controller\".",
                rehearsal->controller->label.name, faulted ? "trips the guard " : "spills the cup",
                faulted ? fault_name(outcome.fault) : "");
}

static bool may_inject(const struct rehearsal *rehearsal, struct error *error)
{
    const struct fault_schedule *faults = &rehearsal->settings->faults;
    const char *file = rehearsal->settings->profile.file;
    for (int i = 0; i < faults->count; i++)
        if (injection_is_physical(faults->items[i].kind))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: fault %d is a %s, which only a simulated plant can take. Use "
                        "\"spillrig sim\", or leave it out.",
                        file, i + 1, injection_name(faults->items[i].kind));
    if (faults->count > 0 && !rehearsal->permissions.faults)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: this trial injects faults into a real rig. If you mean that, add "
                    "--allow-faults to the command.",
                    file);
    return true;
}

bool rehearse(const struct rehearsal *rehearsal, struct error *error)
{
    if (!may_inject(rehearsal, error))
        return false;
    struct plan *plan = prepare_excerpt(rehearsal->settings, rehearsal->plan, error);
    const bool passed = plan &&
                        (!rehearsal->approach ||
                         is_safe(rehearsal, rehearsal->approach, "the move to the start", error)) &&
                        is_safe(rehearsal, plan, "the trial", error) &&
                        survives_faults(rehearsal, plan, error) &&
                        controller_copes(rehearsal, plan, error);
    free(plan);
    if (!passed)
        error_prefix(error, "Refused, and nothing has moved: in rehearsal, ");
    return passed;
}
