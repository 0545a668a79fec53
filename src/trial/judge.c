#include "trial/judge.h"

#include <stdarg.h>

#include "base/text.h"
#include "log/signals.h"

static const double residual_window = 1.0; /* s */

void judge_init(struct judge *judge, const struct rig *rig, const struct payload *payload,
                const struct expectations *expect)
{
    *judge = (struct judge){.rig = rig,
                            .payload = payload,
                            .expect = expect,
                            .first_motion = NAN,
                            .last_motion = NAN,
                            .force = {INFINITY, 0}};
    for (int i = 0; i < expect->count; i++) {
        judge->lowest[i].value = INFINITY;
        judge->highest[i].value = -INFINITY;
    }
}

static void keep_highest(struct extreme *extreme, double value, double time)
{
    if (value > extreme->value)
        *extreme = (struct extreme){value, time};
}

static void keep_lowest(struct extreme *extreme, double value, double time)
{
    if (value < extreme->value)
        *extreme = (struct extreme){value, time};
}

static void add_liquid(struct judge *judge, const struct record *record)
{
    double wave = record_wave(record);
    if (record_peak(record).risk > judge->peak.risk)
        judge->peak_time = record->time;
    judge->peak = wave_peak_worse(judge->peak, record_peak(record));
    keep_lowest(&judge->force, record_axial_force(record), record->time);
    judge->kept.peak_wave_est = greater(record->control.estimate.wave, judge->kept.peak_wave_est);
    if (record->control.moving) {
        if (isnan(judge->first_motion))
            judge->first_motion = record->now;
        judge->last_motion = record->now;
        judge->kept.residual_wave = 0;
    } else if (!(record->now > judge->last_motion + residual_window)) {
        judge->kept.residual_wave = greater(wave, judge->kept.residual_wave);
    }
    judge->diverged |= !isfinite(wave);
}

static void add_cup(struct judge *judge, const struct record *record)
{
    struct vec3 lean = vec3_sub(record_axis(record), VEC3_UP);
    double error = record_tilt_error(record);
    judge->most_lean = greater(vec3_dot(lean, lean), judge->most_lean);
    judge->kept.max_tilt_error = greater(error, judge->kept.max_tilt_error);
    judge->error_total += square(error);
    judge->kept.end_error =
        vec3_length(vec3_sub(record_position(record), record->control.tracking.reference_position));
}

/* The time after the cup has reached its last target does not count. */
static void add_target(struct judge *judge, const struct record *record)
{
    const struct vec3 target = record->target, velocity = record->control.estimate.cup.velocity;
    if (isnan(target.x))
        return;
    const struct vec3 miss = vec3_sub(target, record_position(record));
    struct chase *chase = &judge->chase;
    chase->ticks++;
    chase->miss_squared += vec3_dot(miss, miss);
    chase->miss_by_velocity += vec3_dot(miss, velocity);
    chase->speed_squared += vec3_dot(velocity, velocity);
    if (vec3_length(vec3_sub(target, chase->target)) > 0 ||
        vec3_length(vec3_sub(target, record->control.tracking.reference_position)) > FOLLOWER_THERE)
        judge->counted_chase = *chase;
    chase->target = target;
}

void judge_add(struct judge *judge, const struct record *record)
{
    if (judge->ticks++ == 0)
        judge->first = record->now;
    judge->dry = (judge->dry || judge->ticks == 1) && !record->control.loaded;
    judge->mishap = record->has_truth ? record->truth.mishap : MISHAP_NONE;
    judge->latest = record->now;
    judge->stopped |= record->stopped;
    judge->ended = record->last;
    if (record->control.fault.cause != FAULT_NONE)
        judge->fault = record->control.fault;
    judge->bound = wave_peak_worse(judge->bound, record->control.estimate.bound);
    if (record->phase < PHASE_MOTION) {
        judge->approach_peak = wave_peak_worse(judge->approach_peak, record_peak(record));
        judge->kept.start_wave_est = record->control.estimate.envelope;
        return;
    }
    if (judge->counted++ == 0)
        judge->start = record->now - record->time;
    add_liquid(judge, record);
    add_cup(judge, record);
    add_target(judge, record);
    for (int i = 0; i < judge->expect->count; i++) {
        const struct signal *signal = judge->expect->bounds[i].signal;
        double value = signal ? signal_value(signal, record) : NAN;
        keep_lowest(&judge->lowest[i], value, record->time);
        keep_highest(&judge->highest[i], value, record->time);
    }
}

struct figures judge_figures(const struct judge *judge)
{
    /* The motion began a period before its first moving tick, and ends a period after its last. */
    double moved = judge->last_motion - judge->first_motion + 2 / judge->rig->rate;
    const struct wave_peak peak = judge->counted ? judge->peak : judge->approach_peak;
    const struct chase *chase = &judge->counted_chase;
    struct figures figures = judge->kept;
    figures.follow_error = chase->ticks ? sqrt(chase->miss_squared / (double)chase->ticks) : NAN;
    figures.follow_lag =
        chase->speed_squared > 0 ? chase->miss_by_velocity / chase->speed_squared : NAN;
    figures.duration = isnan(moved) ? 0 : moved;
    figures.logged = judge->latest - judge->first;
    figures.peak_wave = peak.wave;
    figures.spill_risk = peak.risk;
    figures.max_tilt = angle_of_chord(sqrt(judge->most_lean));
    figures.rms_tilt_error = sqrt(judge->error_total / greater((double)judge->counted, 1));
    figures.least_axial_force = isfinite(judge->force.value) ? judge->force.value : 1;
    figures.peak_wave_bound = judge->bound.wave;
    return figures;
}

void judge_rule(struct outcome *outcome, enum verdict verdict, const char *format, ...)
{
    if (outcome->verdict != VERDICT_FAIL)
        outcome->verdict = verdict;
    size_t used = strlen(outcome->reason);
    if (used > 0 && used + 1 < sizeof outcome->reason)
        outcome->reason[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->reason + used, sizeof outcome->reason - used, format, arguments);
    va_end(arguments);
}

static void rule_on_liquid(const struct judge *judge, struct outcome *outcome)
{
    const char *wave = outcome->plant == PLANT_SIM ? "wave" : "estimated wave";
    const struct wave_peak peak =
        judge->approach_peak.risk >= 1 ? judge->approach_peak : judge->peak;
    const double freeboard = vessel_freeboard(&judge->payload->vessels[peak.risk_vessel]);
    const struct vessel_label where = payload_label(judge->payload, peak.risk_vessel);
    outcome->worst_cup = judge->payload->count > 1 ? peak.risk_vessel + 1 : 0;
    outcome->spilled = peak.risk >= 1 || judge->mishap > MISHAP_MISSED;
    if (judge->approach_peak.risk >= 1)
        judge_rule(outcome, VERDICT_FAIL, "Spilled on the way to the start: the %s%s was %.1f mm.",
                   wave, where.text, peak.risk * freeboard * 1e3);
    else if (peak.risk >= 1)
        judge_rule(outcome, VERDICT_FAIL,
                   "Spilled: the %s%s reached %.1f mm at %.2f s, with the rim at %.1f mm.", wave,
                   where.text, peak.risk * freeboard * 1e3, judge->peak_time, freeboard * 1e3);
    else if (outcome->plant != PLANT_SIM && judge->bound.risk >= 1)
        judge_rule(outcome, VERDICT_FAIL,
                   "It may have spilled: the wave%s is estimated at %.1f mm, but its upper bound "
                   "reached the rim.",
                   payload_label(judge->payload, judge->bound.risk_vessel).text, peak.wave * 1e3);
    else if (peak.range > 1)
        judge_rule(outcome, VERDICT_FAIL,
                   "The %s reached %.1f mm at %.2f s. The liquid model holds only up to the "
                   "cup's radius, and to its fill: %.1f mm.",
                   wave, peak.wave * 1e3, judge->peak_time, peak.wave / peak.range * 1e3);
    if (judge->force.value < SLOSH_LEAST_FORCE)
        judge_rule(outcome, VERDICT_FAIL,
                   "The force along the cup's axis fell to %.2f g at %.2f s. The liquid model "
                   "holds only above %.1f g.",
                   judge->force.value, judge->force.time, SLOSH_LEAST_FORCE);
    if (judge->diverged)
        judge_rule(outcome, VERDICT_FAIL, "The %s left the range of the liquid model.", wave);
}

/* Whether the trial ran as its profile meant it to, so that its figures may be held to bounds. */
static bool rule_on_course(const struct judge *judge, struct outcome *outcome)
{
    const struct expectations *expect = judge->expect;
    bool faulted = judge->fault.cause != FAULT_NONE;
    if (faulted && strcmp(expect->fault, fault_name(judge->fault.cause)) == 0) {
        double delay = outcome->fault_time - expect->onset;
        if (delay < -1e-9)
            judge_rule(outcome, VERDICT_FAIL, "The fault %s came at %.3f s, before its cause.",
                       expect->fault, outcome->fault_time);
        else if (delay > expect->within + 1e-9)
            judge_rule(outcome, VERDICT_FAIL, "The fault %s took %.3f s; expected within %.3f s.",
                       expect->fault, delay, expect->within);
        return true;
    }
    if (faulted) {
        const bool fumbled =
            judge->fault.cause == FAULT_MISSED_GRIP || judge->fault.cause == FAULT_NO_TABLE;
        char text[sizeof outcome->reason];
        fault_describe(&judge->fault, judge->rig, judge->first + outcome->start, text, sizeof text);
        judge_rule(outcome, fumbled ? VERDICT_FAIL : VERDICT_ABORTED, "%s", text);
        if (*expect->fault)
            judge_rule(outcome, VERDICT_ABORTED, "The fault is %s; expected %s.",
                       fault_name(judge->fault.cause), expect->fault);
        return false;
    }
    if (judge->stopped || !judge->ended) {
        judge_rule(outcome, VERDICT_ABORTED, "Stopped before its end.");
        return false;
    }
    if (*expect->fault)
        judge_rule(outcome, VERDICT_FAIL, "Expected the fault %s; there was none.", expect->fault);
    return true;
}

static void rule_on_extreme(struct outcome *outcome, const char *name, struct extreme seen,
                            const char *side, double bound)
{
    char when[32] = "";
    if (!isnan(seen.time))
        snprintf(when, sizeof when, " at %.2f s", seen.time);
    judge_rule(outcome, VERDICT_FAIL, "%s was %s%s; expected at %s %g.", name,
               number_text(seen.value).text, when, side, bound);
}

static void rule_on_bound(const struct judge *judge, int index, struct outcome *outcome)
{
    const struct bound *bound = &judge->expect->bounds[index];
    const char *name = bound->figure ? bound->figure->name : bound->signal->field.name;
    struct extreme low = judge->lowest[index], high = judge->highest[index];
    if (bound->figure)
        low = high = (struct extreme){figure_value(bound->figure, &outcome->figures), NAN};
    if (!(low.value <= high.value)) {
        judge_rule(outcome, VERDICT_FAIL, "This plant gave no %s to hold to its bounds.", name);
        return;
    }
    if (low.value < bound->min)
        rule_on_extreme(outcome, name, low, "least", bound->min);
    if (high.value > bound->max)
        rule_on_extreme(outcome, name, high, "most", bound->max);
}

void judge_finish(const struct judge *judge, struct outcome *outcome)
{
    double start = judge->counted ? judge->start : judge->first;
    outcome->verdict = VERDICT_PASS;
    outcome->reason[0] = '\0';
    outcome->figures = judge_figures(judge);
    outcome->start = start - judge->first;
    outcome->first_motion =
        (isnan(judge->first_motion) ? start : judge->first_motion) - judge->first;
    outcome->dry = judge->dry;
    outcome->fault = judge->fault.cause;
    outcome->fault_time = outcome->fault == FAULT_NONE ? 0 : judge->fault.time - start;
    if (judge->mishap > MISHAP_MISSED) /* which is a fault too */
        judge_rule(outcome, VERDICT_FAIL, "Spilled, as %s.", mishap_text(judge->mishap));
    rule_on_liquid(judge, outcome);
    if (rule_on_course(judge, outcome))
        for (int i = 0; i < judge->expect->count; i++)
            rule_on_bound(judge, i, outcome);
}
