#include "report/plan_report.h"

#include <string.h>

#include "base/clock.h"
#include "base/table.h"
#include "base/text.h"
#include "trial/prepare.h"

struct plan *plan_report_make(struct plan_report *report, const struct settings *settings,
                              struct workload work, bool allow_spill, struct error *error)
{
    const double began = clock_now();
    struct forecast forecast;
    struct plan *plan = prepare_trial(settings, work, &forecast, error);
    *report = (struct plan_report){.settings = settings,
                                   .strategy = settings->profile.strategy,
                                   .error = error,
                                   .planning_time = clock_now() - began,
                                   .forecast = forecast};
    if (plan && hazards_allow(&forecast.hazards, allow_spill, &settings->rig, "the trial", error))
        report->plan = plan;
    else if (plan)
        error_prefix(error, "Refused: in simulation of this arm, ");
    return plan;
}

#define BINDING 0.95 /* a limit used this much sets the duration, or nearly */

/* How near the arm is to its range, the table or the workspace does not depend on the time taken.
 */
static bool binds(const struct usage *usage, enum limit limit)
{
    return usage->of[limit] >= (constraints[limit]->breach ? 0.995 : BINDING);
}

/* The limits that bind; or if none does, the nearest of those that more speed would meet. */
static struct phrase limits_in_words(const struct rig *rig, const struct usage *usage)
{
    enum limit nearest = LIMIT_CORRIDOR;
    for (enum limit limit = 0; limit < LIMITS; limit++)
        if (!constraints[limit]->breach && usage->of[limit] > usage->of[nearest])
            nearest = limit;
    struct phrase words = {""};
    for (enum limit limit = 0; limit < LIMITS && usage->of[nearest] > 0; limit++) {
        if (!binds(usage, limit) && limit != nearest)
            continue;
        size_t used = strlen(words.text);
        const struct phrase part = usage_part_name(usage, &(struct limits){.rig = rig}, limit);
        snprintf(words.text + used, sizeof words.text - used, "%s%s%s%s %.0f %%", used ? ", " : "",
                 part.text, *part.text ? " " : "", constraints[limit]->name,
                 100 * usage->of[limit]);
    }
    return words;
}

static struct usage whole_usage(const struct plan *plan)
{
    struct usage usage = usage_none();
    for (size_t i = 0; plan_step(plan, i); i++)
        usage_join(&usage, &plan_step(plan, i)->usage);
    return usage;
}

static double motion_time(const struct plan *plan)
{
    return plan_summary(plan).last_motion - plan_summary(plan).first_motion;
}

static void add_usage(json_t *object, const struct rig *rig, const struct usage *usage)
{
    json_t *use = json_object(), *binding = json_array();
    for (enum limit limit = 0; limit < LIMITS; limit++) {
        const struct phrase part = usage_part_name(usage, &(struct limits){.rig = rig}, limit);
        json_object_set_new(use, constraints[limit]->name, json_finite(usage->of[limit]));
        if (binds(usage, limit))
            json_array_append_new(binding,
                                  json_pack("{s:s, s:s?}", "limit", constraints[limit]->name,
                                            "joint", *part.text ? part.text : NULL));
    }
    json_object_set_new(object, "wave_cup", json_integer(usage->vessel + 1));
    json_object_set_new(object, "max_tilt_deg", json_real(usage->tilt / DEGREE));
    json_object_set_new(object, "limit_use", use);
    json_object_set_new(object, "binding", binding);
}

static json_t *step_json(const struct rig *rig, const struct step_summary *step)
{
    json_t *object = json_pack(
        "{s:s, s:i, s:i, s:f, s:f, s:f, s:o, s:o, s:s?}", "kind", step_kind_name(step->kind),
        "line", step->line, "runs", step->runs, "duration_s", step->duration, "wait_s", step->wait,
        "slowdown", step->slowdown, "peak_wave_mm",
        json_finite(1000 * greater(step->usage.wave, step->usage.residual)), "residual_wave_mm",
        json_finite(1000 * step->usage.residual), "note", step->note[0] ? step->note : NULL);
    add_usage(object, rig, &step->usage);
    return object;
}

/* Whether a typical arm does, or else the plan itself. */
static bool holds_wave_limit(const struct plan_report *report)
{
    const double wave = greater(report->forecast.median, plan_summary(report->plan).wave);
    return wave <= 1.001 * report->settings->profile.limits.wave;
}

json_t *plan_report_json(const struct plan_report *report)
{
    const struct settings *settings = report->settings;
    if (!report->plan)
        return json_pack("{s:s, s:s}", "strategy", report->strategy, "error", report->error->text);
    const struct plan_summary summary = plan_summary(report->plan);
    json_t *steps = json_array();
    for (size_t i = 0; plan_step(report->plan, i); i++)
        json_array_append_new(steps, step_json(&settings->rig, plan_step(report->plan, i)));
    json_t *object = json_pack(
        "{s:s, s:s, s:s, s:f, s:o, s:o, s:o, s:o, s:f}", "profile", settings->profile.name, "rig",
        settings->rig.name, "strategy", report->strategy, "duration_s", motion_time(report->plan),
        "peak_wave_mm", json_finite(1000 * summary.wave), "residual_wave_mm",
        json_finite(1000 * summary.residual), "spill_risk",
        json_finite(whole_usage(report->plan).risk), "simulated_spill_risk",
        json_finite(report->forecast.arms ? report->forecast.spill_risk : NAN), "planning_s",
        report->planning_time);
    const struct forecast *range = &report->forecast;
    json_object_set_new(object, "holds_wave_limit", json_boolean(holds_wave_limit(report)));
    if (range->has_range) {
        json_object_set_new(
            object, "wave_range_mm",
            json_pack("[o, o]", json_finite(1000 * range->low), json_finite(1000 * range->high)));
        json_object_set_new(object, "median_wave_mm", json_finite(1000 * range->median));
    }
    struct usage usage = whole_usage(report->plan);
    add_usage(object, &settings->rig, &usage);
    json_object_set_new(object, "steps", steps);
    return object;
}

static void add_step(struct table *table, const struct rig *rig, size_t index,
                     const struct step_summary *step)
{
    table_cell(table, "%zu", index + 1);
    table_cell(table, "%*s%s", step->depth, "", step_kind_name(step->kind));
    table_cell(table, "%.3f", step->duration);
    if (step->kind != STEP_DWELL && step->kind != STEP_REPEAT) {
        table_cell(table, "%.2f", 1000 * greater(step->usage.wave, step->usage.residual));
        table_cell(table, "%.2f", 1000 * step->usage.residual);
        table_cell(table, "%.1f", step->usage.tilt / DEGREE);
        table_cell(table, "%s", limits_in_words(rig, &step->usage).text);
    }
    table_end_row(table);
}

static void print_remarks(FILE *out, size_t index, const struct step_summary *step)
{
    if (step->wait > 0)
        fprintf(out, "Step %zu first waits %.1f s for the wave of earlier steps to fade.\n",
                index + 1, step->wait);
    if (step->slowdown > 1)
        fprintf(out, "Step %zu is slowed to %.2f times its shortest, for this soft arm.\n",
                index + 1, step->slowdown);
    if (step->timed && (step->usage.of[LIMIT_WAVE] > 1 || step->usage.of[LIMIT_RESIDUAL] > 1))
        fprintf(out, "Step %zu keeps its given duration, and passes the limits on the wave.\n",
                index + 1);
    if (step->usage.of[LIMIT_HEAVE] > 1)
        fprintf(out, "Step %zu passes the limit on heave.\n", index + 1);
    if (step->note[0])
        fprintf(out, "Step %zu: %s\n", index + 1, step->note);
}

static void print_forecast(FILE *out, const struct plan_report *report)
{
    const struct forecast *forecast = &report->forecast;
    const struct plan_limits *limits = &report->settings->profile.limits;
    if (forecast->has_range)
        fprintf(out, "On this arm  expect %.1f to %.1f mm, typically %.1f (simulated)\n",
                1000 * forecast->low, 1000 * forecast->high, 1000 * forecast->median);
    else
        fprintf(out, "On this arm  expect up to %.1f mm (simulated)\n", 1000 * forecast->high);
    if (forecast->median > limits->wave)
        fprintf(out, "             This rig does not hold limits.wave, %.3g mm, at this pace.\n",
                1000 * limits->wave);
    fprintf(out, "Spill risk   up to %.2f in simulation, and %.2f on 19 arms in 20\n",
            forecast->spill_risk, forecast->usual_risk);
    if (forecast->usual_risk > limits->spill_risk)
        fprintf(out, "             Slowing did not bring that under limits.spill_risk, %g.\n",
                limits->spill_risk);
}

static void print_expectations(FILE *out, const struct plan_report *report)
{
    const struct usage usage = whole_usage(report->plan);
    fprintf(out, "\nDuration     %.3f s from first motion to last\n", motion_time(report->plan));
    fprintf(out, "Ideal wave   %.2f mm at most over the spread",
            1000 * plan_summary(report->plan).wave);
    if (report->settings->profile.payload.count > 1)
        fprintf(out, ", in cup %d", usage.vessel + 1);
    fprintf(out, ", spill risk %.2f%s\n", usage.risk, usage.risk >= 1 ? ": IT WOULD SPILL" : "");
    if (report->forecast.arms)
        print_forecast(out, report);
    fprintf(out, "Planned in   %.1f ms\n", 1000 * report->planning_time);
}

void plan_report_print(FILE *out, const struct plan_report *report)
{
    const struct settings *settings = report->settings;
    fprintf(out, "%s on %s, by the %s strategy\n\n", settings->profile.name, settings->rig.name,
            report->strategy);
    struct table *table =
        TABLE(">step", "", ">time s", ">wave mm", ">left mm", ">tilt deg", "nearest limits");
    for (size_t i = 0; plan_step(report->plan, i); i++)
        add_step(table, &settings->rig, i, plan_step(report->plan, i));
    table_print(table, out, 0);
    for (size_t i = 0; plan_step(report->plan, i); i++)
        print_remarks(out, i, plan_step(report->plan, i));
    print_expectations(out, report);
}

void plan_report_print_row(FILE *out, const struct plan_report *report, bool first)
{
    const struct rig *rig = &report->settings->rig;
    if (first)
        fprintf(out, "strategy    time s  wave mm%s  plan ms  nearest limits\n",
                rig->exact ? "" : "  simulated arm");
    if (!report->plan) {
        fprintf(out, "%-9s %s\n", report->strategy, report->error->text);
        return;
    }
    fprintf(out, "%-9s %8.3f %8.2f", report->strategy, motion_time(report->plan),
            1000 * plan_summary(report->plan).wave);
    if (report->forecast.has_range)
        fprintf(out, "  %5.1f to %4.1f", 1000 * report->forecast.low, 1000 * report->forecast.high);
    else if (!rig->exact)
        fprintf(out, "%15s", "-");
    struct usage usage = whole_usage(report->plan);
    double slowdown = 1;
    for (size_t i = 0; plan_step(report->plan, i); i++)
        slowdown = greater(slowdown, plan_step(report->plan, i)->slowdown);
    fprintf(out, " %8.1f  %s%s\n", 1000 * report->planning_time,
            slowdown > 1 ? "slowed for spill risk; " : "", limits_in_words(rig, &usage).text);
}
