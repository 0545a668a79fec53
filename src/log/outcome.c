#include "log/outcome.h"

#include <ctype.h>

#include "base/field.h"
#include "base/table.h"
#include "base/text.h"

#define FIGURE(member) offsetof(struct figures, member)

const struct figure figure_table[FIGURES] = {
    {"duration_s", FIGURE(duration), 1},
    {"peak_wave_mm", FIGURE(peak_wave), 1e3},
    {"residual_wave_mm", FIGURE(residual_wave), 1e3},
    {"spill_risk", FIGURE(spill_risk), 1},
    {"max_tilt_deg", FIGURE(max_tilt), 1 / DEGREE},
    {"rms_tilt_error_deg", FIGURE(rms_tilt_error), 1 / DEGREE},
    {"max_tilt_error_deg", FIGURE(max_tilt_error), 1 / DEGREE},
    {"end_error_mm", FIGURE(end_error), 1e3},
    {"follow_error_mm", FIGURE(follow_error), 1e3},
    {"follow_lag_ms", FIGURE(follow_lag), 1e3},
    {"least_axial_force_g", FIGURE(least_axial_force), 1},
    {"estimated_peak_wave_mm", FIGURE(peak_wave_est), 1e3},
    {"peak_wave_bound_mm", FIGURE(peak_wave_bound), 1e3},
    {"estimated_start_wave_mm", FIGURE(start_wave_est), 1e3},
    {"logged_s", FIGURE(logged), 1},
};

double figure_value(const struct figure *figure, const struct figures *figures)
{
    double value = field_load(FIELD_DOUBLE, (const char *)figures + figure->offset);
    return round(value * figure->scale * 1e6) / 1e6;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"pass", "fail", "aborted"};
    return names[verdict];
}

enum status outcome_status(const struct outcome *outcome)
{
    static const enum status statuses[] = {STATUS_PASS, STATUS_FAIL, STATUS_RIG_FAULT};
    return statuses[outcome->verdict];
}

json_t *outcome_about(const struct outcome *outcome)
{
    bool simulated = outcome->plant == PLANT_SIM;
    const char *tilt = simulated ? "simulation" : outcome->has_imu ? "imu" : "joints";
    json_t *about =
        json_pack("{s:s, s:o, s:o, s:o, s:s, s:s, s:s}", "kind", "arm", "profile",
                  json_printable(outcome->profile), "strategy", json_printable(outcome->strategy),
                  "rig", json_printable(outcome->rig), "plant", plant_kind_name(outcome->plant),
                  "wave_from", simulated ? "simulation" : "estimate", "tilt_from", tilt);
    json_object_set_new(about, "seed", json_integer((json_int_t)outcome->seed));
    for (int i = 0; i < outcome->injected.count; i++) {
        const struct injection *fault = &outcome->injected.items[i];
        json_append_to(about, "injected",
                       json_pack("{s:s, s:o, s:o, s:o}", "kind", injection_name(fault->kind),
                                 "target", json_printable(fault->target), "at_s",
                                 json_finite(fault->at), "duration_s",
                                 json_finite(fault->duration)));
    }
    if (*outcome->expected_fault)
        json_object_set_new(about, "expected_fault", json_printable(outcome->expected_fault));
    const struct controller_label *controller = &outcome->controller;
    if (*controller->name)
        json_object_set_new(about, "controller", json_printable(controller->name));
    if (*controller->checksum)
        json_object_set_new(about, "controller_checksum", json_string(controller->checksum));
    return about;
}

json_t *outcome_json(const struct outcome *outcome)
{
    json_t *json = json_pack("{s:s, s:o}", "verdict", verdict_name(outcome->verdict), "reason",
                             *outcome->reason ? json_printable(outcome->reason) : json_null());
    json_object_update_new(json, outcome_about(outcome));
    for (const struct figure *figure = figure_table; figure < figure_table + FIGURES; figure++)
        json_object_set_new(json, figure->name,
                            json_finite(figure_value(figure, &outcome->figures)));
    json_object_set_new(json, "spilled", json_boolean(outcome->spilled));
    if (outcome->worst_cup)
        json_object_set_new(json, "worst_cup", json_integer(outcome->worst_cup));
    json_object_set_new(json, "holds_wave_limit",
                        json_boolean(outcome->figures.peak_wave <= 1.001 * outcome->wave_limit));
    json_object_set_new(json, "loaded", json_boolean(!outcome->dry));
    json_t *marks = json_pack("{s:o, s:o}", "start_s", json_finite(outcome->start),
                              "first_motion_s", json_finite(outcome->first_motion));
    json_t *fault = json_null();
    if (outcome->fault != FAULT_NONE) {
        fault = json_string(fault_name(outcome->fault));
        json_object_set_new(json, "fault_text", json_printable(outcome->fault_text));
        json_object_set_new(marks, "fault_s", json_finite(outcome->start + outcome->fault_time));
    }
    json_object_set_new(json, "fault", fault);
    json_object_set_new(json, "marks", marks);
    json_object_set_new(json, "log", *outcome->log ? json_path(outcome->log) : json_null());
    return json;
}

bool outcome_is_figure(const char *key, const json_t *value)
{
    return json_is_number(value) && strcmp(key, "seed") != 0;
}

double outcome_figure(const json_t *outcome, const char *name)
{
    const double value = json_number_in(outcome, name), unset = strstr(name, "force") ? 1 : 0;
    const bool aborted = strcmp(json_text(outcome, "verdict"), verdict_name(VERDICT_ABORTED)) == 0;
    return aborted && value == unset ? NAN : value;
}

const char *outcome_caveat(const json_t *outcome, const char *figure)
{
    bool of_liquid = strstr(figure, "wave") || strstr(figure, "spill") || strstr(figure, "force");
    if (of_liquid && strcmp(json_text(outcome, "wave_from"), "estimate") == 0)
        return "estimate";
    if (strstr(figure, "tilt") && strcmp(json_text(outcome, "tilt_from"), "joints") == 0)
        return "from the joints";
    return "";
}

enum plant_kind outcome_plant_kind(const json_t *outcome)
{
    for (enum plant_kind plant = 0; plant < PLANT_KINDS; plant++)
        if (strcmp(json_text(outcome, "plant"), plant_kind_name(plant)) == 0)
            return plant;
    return PLANT_SIM;
}

const char *plant_label(enum plant_kind plant)
{
    return plant == PLANT_SIM ? "SIMULATED" : plant == PLANT_EMULATED ? "EMULATED" : "hardware";
}

const char *outcome_plant(const json_t *outcome)
{
    return plant_label(outcome_plant_kind(outcome));
}

static void print_part(FILE *out, const char *before, const char *text)
{
    if (*text) {
        fputs(before, out);
        text_print(out, text);
    }
}

void outcome_print_heading(FILE *out, const json_t *outcome)
{
    for (const char *letter = json_text(outcome, "verdict"); islower((unsigned char)*letter);)
        fputc(toupper(*letter++), out);
    print_part(out, "  ", json_text(outcome, "profile"));
    print_part(out, ", ", json_text(outcome, "strategy"));
    print_part(out, ", controller ", json_text(outcome, "controller"));
    print_part(out, ", on ", json_text(outcome, "rig"));
    fprintf(out, " (%s", outcome_plant(outcome));
    const json_t *seed = json_object_get(outcome, "seed");
    if (seed && strcmp(json_text(outcome, "plant"), plant_kind_name(PLANT_SIM)) == 0)
        fprintf(out, ", seed %lld", json_integer_value(seed));
    fputs(json_is_false(json_object_get(outcome, "loaded")) ? ") with NO CUP" : ")", out);
    print_part(out, "\n  ", json_text(outcome, "reason"));
}

static void print_faults(FILE *out, const json_t *outcome)
{
    const json_t *injected = json_object_get(outcome, "injected"),
                 *marks = json_object_get(outcome, "marks");
    for (size_t i = 0; i < json_array_size(injected); i++) {
        const json_t *fault = json_array_get(injected, i);
        print_part(out, "\n  injected: ", json_text(fault, "kind"));
        print_part(out, " of ", json_text(fault, "target"));
        fprintf(out, " at %.2f s", json_number_in(fault, "at_s"));
        if (json_number_in(fault, "duration_s") > 0)
            fprintf(out, ", for %.2f s", json_number_in(fault, "duration_s"));
    }
    print_part(out, "\n  expected: ", json_text(outcome, "expected_fault"));
    print_part(out, "\n  latched:  ", json_text(outcome, "fault"));
    if (*json_text(outcome, "fault"))
        fprintf(out, " at %.2f s",
                json_number_in(marks, "fault_s") - json_number_in(marks, "start_s"));
    if (!strstr(json_text(outcome, "reason"), json_text(outcome, "fault_text")))
        print_part(out, ". ", json_text(outcome, "fault_text"));
}

void outcome_print(FILE *out, const json_t *outcome)
{
    outcome_print_heading(out, outcome);
    print_faults(out, outcome);
    fputc('\n', out);
    struct table *table = TABLE("", "");
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)outcome, key, value)
    {
        if (!outcome_is_figure(key, value))
            continue;
        const struct field_label label = field_label(key);
        const char *caveat = outcome_caveat(outcome, key);
        table_cell(table, "%s", label.words);
        table_cell(table, "%8s%s%s%s%s%s",
                   isnan(outcome_figure(outcome, key)) ? "-" : json_number_text(value).text,
                   *label.unit ? " " : "", label.unit, *caveat ? " (" : "", caveat,
                   *caveat ? ")" : "");
    }
    table_print(table, out, 2);
    if (json_is_false(json_object_get(outcome, "holds_wave_limit")))
        fputs("  The peak wave was above limits.wave.\n", out);
    print_part(out, "  log: ", json_text(outcome, "log"));
    fputs(*json_text(outcome, "log") ? "\n" : "", out);
}
