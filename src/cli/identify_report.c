#include "cli/identify_report.h"

#include "report/page.h"
#include "study/tuning/response.h"

enum { POINTS = 120 };

void identify_print(FILE *out, const struct identification *found, const struct rig *rig)
{
    fprintf(out,
            "                  stiffness    damping friction backlash  delay   miss, deg RMS\n"
            "                    N m/rad  N m s/rad      N m      deg     ms  before   after\n");
    for (int j = 0; j < JOINTS; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        fprintf(out, "%-14.14s %6.2f+-%2.0f%% %10.3f %8.3f %7.2f%c %6.1f %7.3f %7.3f\n",
                rig->robot.links[j].name, servo->stiffness,
                ceil(100 * found->fit.spread[j].stiffness), servo->damping, servo->friction,
                servo->backlash / DEGREE, found->backlash_seen[j] ? ' ' : '*', servo->delay * 1e3,
                found->checks[j].before / DEGREE, found->checks[j].after / DEGREE);
    }
    fprintf(out,
            "Payload %.0f +- %.0f g. The arm is now known within %.0f %%.\n"
            "The miss is that of the model's angle, on motion that it was not fitted to.\n"
            "* marks a backlash that this motion did not show, so the rig's figure stays.\n",
            found->payload * 1e3, ceil(found->fit.payload_spread * 1e3), 100 * found->uncertainty);
}

json_t *identify_json(const struct identification *found, const struct rig *rig)
{
    json_t *joints = json_array();
    for (int j = 0; j < JOINTS; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        json_array_append_new(
            joints,
            json_pack("{ss sfsfsfsf sfsbsf sfsf}", "name", rig->robot.links[j].name, "stiffness",
                      servo->stiffness, "damping", servo->damping, "rotor_inertia",
                      servo->rotor_inertia, "friction", servo->friction, "backlash_deg",
                      servo->backlash / DEGREE, "backlash_seen", found->backlash_seen[j], "delay_s",
                      servo->delay, "miss_before_deg", found->checks[j].before / DEGREE,
                      "miss_after_deg", found->checks[j].after / DEGREE));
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
        double complex answer = linear_arm_response(&arm, 2 * M_PI * hertz[i], NULL).at[j][j];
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
    for (int j = 0; j < JOINTS; j++) {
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
