#include "cli/identify_report.h"

#include "base/table.h"
#include "report/page.h"
#include "study/tuning/response.h"

enum { POINTS = 120 };

void identify_print(FILE *out, const struct identification *found, const struct rig *rig)
{
    struct table *table = TABLE("", ">N m/rad", ">N m s/rad", ">friction, N m", ">of load",
                                ">play, deg", ">delay, ms", ">miss before", ">after");
    for (int j = 0; j < rig->robot.joint_count; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        table_cell(table, "%s", rig->robot.links[j].name);
        table_cell(table, "%.2f +- %.0f %%", servo->stiffness,
                   ceil(100 * found->fit.spread[j].stiffness));
        table_cell(table, "%.3f", servo->damping);
        table_cell(table, "%.3f", servo->friction);
        table_cell(table, "%.0f %%", 100 * servo->load_friction);
        table_cell(table, "%s%.2f", found->backlash_seen[j] ? "" : "~", servo->backlash / DEGREE);
        table_cell(table, "%.1f", servo->delay * 1e3);
        table_cell(table, "%.3f", found->checks[j].before / DEGREE);
        table_cell(table, "%.3f", found->checks[j].after / DEGREE);
    }
    table_print(table, out, 0);
    fputs("The miss is in deg RMS, on rows that were not fitted. ~ marks a play that the motion "
          "hardly showed.\n",
          out);
    for (int j = 0; j < rig->robot.joint_count; j++)
        if (isfinite(rig->robot.servos[j].link_stiffness))
            fprintf(out, "The arm bends at %s by %.1f deg for each N m. A firmer clamp may help.\n",
                    rig->robot.links[j].name, 1 / (rig->robot.servos[j].link_stiffness * DEGREE));
    if (found->payload > 0)
        fprintf(out, "Payload %.0f +- %.0f g. ", found->payload * 1e3,
                ceil(found->fit.payload_spread * 1e3));
    fprintf(out, "The arm is now known within %.0f %%.\n", 100 * found->uncertainty);
}

json_t *identify_json(const struct identification *found, const struct rig *rig)
{
    json_t *joints = json_array();
    for (int j = 0; j < rig->robot.joint_count; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        json_array_append_new(
            joints,
            json_pack("{ss sfsfsfsfsf sfsbsf sfsf}", "name", rig->robot.links[j].name, "stiffness",
                      servo->stiffness, "damping", servo->damping, "rotor_inertia",
                      servo->rotor_inertia, "friction", servo->friction, "load_friction",
                      servo->load_friction, "backlash_deg", servo->backlash / DEGREE,
                      "backlash_seen", found->backlash_seen[j], "delay_s", servo->delay,
                      "miss_before_deg", found->checks[j].before / DEGREE, "miss_after_deg",
                      found->checks[j].after / DEGREE));
    }
    return json_pack("{sosfsf}", "joints", joints, "payload_kg", found->payload, "uncertainty",
                     found->uncertainty);
}

static void add_lines(json_t *gains, json_t *phases, const struct rig *rig, int j, bool before)
{
    struct linear_arm arm;
    linear_arm_init(&arm, rig, rig->ready);
    double hertz[POINTS], gain[POINTS], phase[POINTS], last = 0;
    for (int i = 0; i < POINTS; i++) {
        hertz[i] = 0.2 * pow(50, i / (POINTS - 1.0));
        struct response response;
        bool bounded = linear_arm_response(&arm, 2 * M_PI * hertz[i], NULL, &response);
        double complex answer = bounded ? response.at[j][j] : NAN;
        gain[i] = 20 * log10(cabs(answer));
        last = phase[i] = last + remainder(carg(answer) / DEGREE - last, 360);
    }
    const char *name = before ? "as stated" : "as identified";
    json_array_append_new(gains, json_pack("{sssbsoso}", "name", name, "dash", before, "x",
                                           page_numbers(hertz, POINTS, 1), "y",
                                           page_numbers(gain, POINTS, 1)));
    json_array_append_new(phases, json_pack("{sssbsoso}", "name", name, "dash", before, "x",
                                            page_numbers(hertz, POINTS, 1), "y",
                                            page_numbers(phase, POINTS, 1)));
}

static json_t *chart(const char *joint, const char *label, json_t *lines)
{
    return json_pack("{ss s{sssb} s{ss} so}", "title", joint, "x", "label", "frequency, Hz", "log",
                     true, "y", "label", label, "lines", lines);
}

json_t *identify_page(const struct rig *before, const struct rig *rig)
{
    json_t *charts = json_array();
    for (int j = 0; j < rig->robot.joint_count; j++) {
        json_t *gains = json_array(), *phases = json_array();
        add_lines(gains, phases, rig, j, false);
        add_lines(gains, phases, before, j, true);
        json_array_append_new(charts, chart(rig->robot.links[j].name, "gain, dB", gains));
        json_array_append_new(charts, chart(rig->robot.links[j].name, "phase, deg", phases));
    }
    return json_pack("{ssssso}", "title", "Frequency response", "subtitle",
                     "From each goal to its joint's angle, by the model at the ready pose",
                     "charts", charts);
}
