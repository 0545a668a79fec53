/* spillrig identify: the servos and the payload, from a gentle routine or a logged trial. */
#include <unistd.h>

#include "cli/routine.h"
#include "report/page.h"
#include "study/tuning/identify.h"
#include "study/tuning/response.h"

#define CALM 0.002 /* the wave that each routine waits for, m */

enum { POINTS = 120 }; /* of a frequency response */

static struct settings *prepare(void)
{
    struct settings *settings = routine_settings();
    check(arm_is_soft(&settings->rig, &cli.error) && identify_routine(settings, &cli.error));
    return settings;
}

/* A trial is named by its log or its id, so any other file that exists is a recording. */
static bool is_recording(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, ".ulg") != 0 &&
           (strcasecmp(dot, ".csv") == 0 || access(name, F_OK) == 0);
}

/* Gives the trial's outcome in `trial`; but files are of a real arm with empty jaws. */
static struct settings *read_recording(struct arm_recording *recording, json_t **trial)
{
    if (cli.from && is_recording(cli.from)) {
        struct settings *settings = own_settings();
        for (int i = -1; i < cli.argument_count; i++)
            check(arm_recording_read(recording, i < 0 ? cli.from : cli.arguments[i],
                                     &settings->rig.robot, &cli.error));
        return settings;
    }
    REQUIRE(cli.argument_count == 0,
            "Only recordings come several at a time, as in --from first.csv second.csv.");
    *trial = routine_trial(prepare, "Moving", CALM);
    AUTO_FREE char *logged = routine_read(*trial, arm_recording_add, recording);
    return logged_settings(logged, NULL);
}

static void add_responses(json_t *page, const struct rig *found, const struct rig *stated, int j)
{
    const char *joint = found->robot.links[j].name;
    json_t *gains = page_add_chart(page, joint, "frequency, Hz", "gain, dB", true);
    json_t *phases = page_add_chart(page, joint, "frequency, Hz", "phase, deg", true);
    for (int before = 0; before < 2; before++) {
        struct linear_arm arm;
        linear_arm_init(&arm, before ? stated : found, found->ready);
        double hertz[POINTS], gain[POINTS], phase[POINTS], last = 0;
        for (int i = 0; i < POINTS; i++) {
            hertz[i] = 0.2 * pow(50, i / (POINTS - 1.0));
            struct response response;
            bool bounded = linear_arm_response(&arm, 2 * M_PI * hertz[i], NULL, &response);
            double complex answer = bounded ? response.at[j][j] : NAN;
            gain[i] = 20 * log10(cabs(answer));
            last = phase[i] = last + remainder(carg(answer) / DEGREE - last, 360);
        }
        page_add_line(gains, before ? "as stated" : "as identified", before, hertz, gain, POINTS);
        page_add_line(phases, before ? "as stated" : "as identified", before, hertz, phase, POINTS);
    }
}

static json_t *joint_row(struct table **table, const struct robot *robot,
                         const struct identification *found, int j)
{
    const struct servo *servo = &robot->servos[j];
    AUTO_FREE char *stiffness = file_format("%.2f +- %.0f %%", servo->stiffness,
                                            ceil(100 * found->fit.spread[j].stiffness));
    AUTO_FREE char *of_load = file_format("%.0f %%", 100 * servo->load_friction);
    AUTO_FREE char *play =
        file_format("%s%.2f", found->backlash_seen[j] ? "" : "~", servo->backlash / DEGREE);
    return members_row(
        table,
        MEMBERS({"name", "", .text = robot->links[j].name},
                {"stiffness", ">N m/rad", .text = stiffness, .json = json_real(servo->stiffness)},
                {"damping", ">N m s/rad", 3, .number = servo->damping},
                {"rotor_inertia", .number = servo->rotor_inertia},
                {"friction", ">friction, N m", 3, .number = servo->friction},
                {"load_friction", .number = servo->load_friction},
                {NULL, ">of load", .text = of_load}, {NULL, ">play, deg", .text = play},
                {"backlash_deg", .number = servo->backlash},
                {"backlash_seen", .json = json_boolean(found->backlash_seen[j])},
                {"delay_s", .number = servo->delay},
                {NULL, ">delay, ms", 1, .number = 1e3 * servo->delay},
                {"miss_before_deg", ">miss before", 3, .number = found->checks[j].before},
                {"miss_after_deg", ">after", 3, .number = found->checks[j].after}));
}

static void tell(const struct robot *robot, const struct identification *found)
{
    struct table *table = NULL;
    add_result(
        json_pack("{s:f, s:f}", "payload_kg", found->payload, "uncertainty", found->uncertainty));
    for (int j = 0; j < robot->joint_count; j++)
        json_append_to(cli.result, "joints", joint_row(&table, robot, found, j));
    table_print(table, cli.text, 0);
    say("The miss is in deg RMS, on rows that were not fitted. ~ marks a play that the motion "
        "hardly showed.\n");
    for (int j = 0; j < robot->joint_count; j++)
        if (isfinite(robot->servos[j].link_stiffness))
            say("The arm bends at %s by %.1f deg for each N m. A firmer clamp may help.\n",
                robot->links[j].name, 1 / (robot->servos[j].link_stiffness * DEGREE));
    if (found->payload > 0)
        say("Payload %.0f +- %.0f g. ", found->payload * 1e3,
            ceil(found->fit.payload_spread * 1e3));
    say("The arm is now known within %.0f %%.\n", 100 * found->uncertainty);
}

static void run(void)
{
    struct arm_recording recording = {0};
    struct identification found;
    json_auto_t *trial = NULL;
    struct settings *settings = read_recording(&recording, &trial);
    if (!cli.json)
        fprintf(stderr, "Fitting %zu rows.\n", recording.count);
    check(arm_is_soft(&settings->rig, &cli.error) &&
          identify(settings, &recording, trial != NULL, &found, &cli.error));
    free(recording.rows);

    const struct rig stated = settings->rig;
    const enum plant_kind plant = trial ? outcome_plant_kind(trial) : PLANT_HARDWARE;
    const char *label = trial ? plant_label(plant) : "recorded";
    identify_apply(settings, &found, plant == PLANT_SIM);
    json_t *charts =
        page_of_charts("Frequency response",
                       "From each goal to its joint's angle, by the model at the ready pose");
    for (int j = 0; j < stated.robot.joint_count; j++)
        add_responses(charts, &settings->rig, &stated, j);
    const char *path = routine_save(settings, identify_keys, "identified.yaml", label);
    const char *page = routine_save_page(settings, label, charts);
    add_result(json_pack("{s:s, s:[O*]}", "plant", plant_kind_name(plant), "trials", trial));
    say("Identified %s (%s).\n", stated.name, label);
    tell(&settings->rig.robot, &found);
    if (plant == PLANT_SIM)
        say("Each seed is another simulated arm, so use these figures with the same seed.\n");
    say("Wrote %s, and the frequency response in %s.\nAdd \"--with %s\" to use them.\n", path, page,
        path);
}

const struct cli_command identify_command = {
    "identify",
    "Fit the servos and the payload",
    .arguments = "[MORE.csv...]",
    .help = "Carries the cup gently between places about the ready pose, for about 25 s; the arm "
            "needs room all round. From the joints' readings it fits the servos and the payload, "
            "checks them on rows that it left out, and writes identified.yaml unless the fit is "
            "poor. --from fits a logged trial instead, or recordings with empty jaws as for "
            "\"spillrig validate\".",
    .common = ROUTINE_COMMON | CLI_FROM,
    .run = run,
};
