#include "report/plan_report.h"

#include <string.h>

#include "base/clock.h"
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

/* Nearness to the range, the table or the workspace does not depend on the time taken. */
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

/* Adds to `object`, and gives it. */
static json_t *with_usage(json_t *object, const struct rig *rig, const struct usage *usage)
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
    json_object_update_new(object, json_pack("{s:i, s:f, s:o, s:o}", "wave_cup", usage->vessel + 1,
                                             "max_tilt_deg", usage->tilt / DEGREE, "limit_use", use,
                                             "binding", binding));
    return object;
}

static json_t *step_json(const struct rig *rig, const struct step_summary *step)
{
    json_t *object = members_json(MEMBERS(
        {"kind", .text = step_kind_name(step->kind)}, {"line", .json = json_integer(step->line)},
        {"runs", .json = json_integer(step->runs)}, {"duration_s", .number = step->duration},
        {"wait_s", .number = step->wait}, {"slowdown", .number = step->slowdown},
        {"peak_wave_mm", .number = greater(step->usage.wave, step->usage.residual)},
        {"residual_wave_mm", .number = step->usage.residual},
        {"note", .json = step->note[0] ? json_string(step->note) : json_null()}));
    return with_usage(object, rig, &step->usage);
}

json_t *plan_report_json(const struct plan_report *report)
{
    const struct settings *settings = report->settings;
    const struct forecast *forecast = &report->forecast;
    if (!report->plan)
        return json_pack("{s:s, s:s}", "strategy", report->strategy, "error", report->error->text);
    const struct plan_summary summary = plan_summary(report->plan);
    const struct usage usage = whole_usage(report->plan);
    /* Whether a typical arm does, or else the plan itself. */
    const bool holds =
        greater(forecast->median, summary.wave) <= 1.001 * settings->profile.limits.wave;
    json_t *object = members_json(MEMBERS(
        {"profile", .text = settings->profile.name}, {"rig", .text = settings->rig.name},
        {"strategy", .text = report->strategy}, {"duration_s", .number = motion_time(report->plan)},
        {"peak_wave_mm", .number = summary.wave}, {"residual_wave_mm", .number = summary.residual},
        {"spill_risk", .number = usage.risk},
        {"simulated_spill_risk", .number = forecast->arms ? forecast->spill_risk : NAN},
        {"planning_s", .number = report->planning_time},
        {"holds_wave_limit", .json = json_boolean(holds)}, {"steps", .json = json_array()}));
    if (forecast->has_range)
        json_object_update_new(
            object, json_pack("{s:[o, o], s:o}", "wave_range_mm", json_finite(1000 * forecast->low),
                              json_finite(1000 * forecast->high), "median_wave_mm",
                              json_finite(1000 * forecast->median)));
    for (size_t i = 0; plan_step(report->plan, i); i++)
        json_append_to(object, "steps", step_json(&settings->rig, plan_step(report->plan, i)));
    return with_usage(object, &settings->rig, &usage);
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

void plan_report_add_row(struct table **rows, const struct plan_report *report)
{
    const struct rig *rig = &report->settings->rig;
    const struct plan *plan = report->plan;
    struct table *table = *rows =
        *rows ? *rows
              : TABLE("strategy", ">time s", ">wave mm", rig->exact ? "" : ">simulated arm",
                      ">plan ms", "nearest limits");
    const struct forecast *forecast = &report->forecast;
    table_cell(table, "%s", report->strategy);
    table_cell(table, plan ? "%.3f" : "-", plan ? motion_time(plan) : 0);
    table_cell(table, plan ? "%.2f" : "-", plan ? 1000 * plan_summary(plan).wave : 0);
    table_cell(table,
               plan && forecast->has_range ? "%.1f to %.1f"
               : rig->exact                ? " "
                                           : "-",
               1000 * forecast->low, 1000 * forecast->high);
    table_cell(table, "%.1f", 1000 * report->planning_time);
    if (!plan) {
        table_cell(table, "%s", report->error->text);
        return;
    }
    const struct usage usage = whole_usage(plan);
    bool slowed = false;
    for (size_t i = 0; plan_step(plan, i); i++)
        slowed |= plan_step(plan, i)->slowdown > 1;
    table_cell(table, "%s%s", slowed ? "slowed for spill risk; " : "",
               limits_in_words(rig, &usage).text);
}
