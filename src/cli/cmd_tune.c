/* spillrig tune: PID gains from the rig's model. */
#include "cli/routine.h"
#include "report/page.h"
#include "study/tuning/tune.h"

static void add_tuning(struct table **table, json_t *chart, const char *name,
                       const struct tuning *tuning)
{
    const bool stable = tuning->margins.gain > 0;
    double times[STEP_POINTS];
    for (int i = 0; i < STEP_POINTS; i++)
        times[i] = i * STEP_PERIOD;
    page_add_line(chart, name, false, times, tuning->step, stable ? STEP_POINTS : 0);
    json_t *row = members_row(
        table,
        MEMBERS({NULL, "", .text = name}, {"kp", ">kp", 3, .number = tuning->gains.kp},
                {"ki", ">ki", 2, .number = tuning->gains.ki},
                {"kd", ">kd", 4, .number = tuning->gains.kd},
                {"gain_margin_db", ">gain margin, dB", 1, .number = tuning->margins.gain},
                {"phase_margin_deg", ">phase margin, deg", 0, .number = tuning->margins.phase},
                {"sensitivity", .number = tuning->margins.sensitivity},
                {"settling_s", ">settling, s", 2, .number = tuning->settling},
                {"overshoot", .number = tuning->overshoot},
                {NULL, ">overshoot, %", 0, .number = 100 * tuning->overshoot},
                {NULL, "", .text = stable ? "" : "unstable"}));
    add_result(json_pack("{s:o}", name, row));
}

/* Time runs down the page, so that it needs no more than a line at a time. */
static void print_steps(const struct tuning *before, const struct tuning *after)
{
    enum { UNIT = 40, WIDTH = 56, STRIDE = 6 };
    say("\nStep response of the model (b before, A after, | the step):\n");
    struct table *table = TABLE(">", "");
    for (int i = 0; i < STEP_POINTS * 2 / 3; i += STRIDE) {
        AUTO_FREE char *line = file_format("%*s%*s", UNIT + 1, "|", WIDTH - UNIT - 1, "");
        if (before->margins.gain > 0)
            line[lround(clamp(before->step[i] * UNIT, 0, WIDTH - 1))] = 'b';
        line[lround(clamp(after->step[i] * UNIT, 0, WIDTH - 1))] = 'A';
        table_cell(table, "%.2f s", i * STEP_PERIOD);
        table_cell(table, "%s", line);
    }
    table_print(table, cli.text, 1);
}

static void run(void)
{
    static const char *const keys[] = {"pid.kp", "pid.ki", "pid.kd", "pid.filter", NULL};
    /* Nothing moves, so a rig that is named needs no daemon. */
    cli.offline = cli.offline || cli.sources.rig;
    check(cli.offline || client_stops(cli.socket, &cli.error) ||
          FAIL(&cli.error, cli.error.status,
               "With no --rig and no --plant sim, tune takes the daemon's rig. %s",
               cli.error.text));
    struct settings *settings = routine_settings();
    struct tuning before, after;
    check(tune(settings, &before, &after, &cli.error));
    settings->control.tracking.gains = after.gains;

    struct table *table = NULL;
    json_t *charts =
        page_of_charts("Step responses", "Of the rig's linear model, at the slower wrist joint");
    json_t *chart =
        page_add_chart(charts, "Tilt after a unit step in its reference", "time, s", "tilt", false);
    add_result(json_pack("{s:s}", "rig", settings->rig.name));
    add_tuning(&table, chart, "before", &before);
    add_tuning(&table, chart, "after", &after);
    const char *path = routine_save(settings, keys, "gains.yaml", "modelled");
    const char *page = routine_save_page(settings, plant_label(PLANT_SIM), charts);
    say("Gains for %s. Margins are the model's worst, from empty jaws to a brimming cup.\n",
        settings->rig.name);
    table_print(table, cli.text, 0);
    print_steps(&before, &after);
    if (isnan(settings->control.tracking.uncertainty))
        say("\nThis rig has not been identified. \"spillrig identify\" makes its model surer.");
    say("\nWrote %s and %s. Use the gains with \"--with %s\".\n", path, page, path);
}

const struct cli_command tune_command = {
    "tune",
    "Work out PID gains from the rig's model",
    .help = "Works out PID gains from the rig's model, with at least 6 dB and 45 deg of margin for "
            "every payload from empty jaws to a brimming cup, and writes them to gains.yaml. "
            "Nothing moves. Give the result of \"spillrig identify\" by --with. Without --rig, the "
            "rig is the daemon's.",
    .common = ROUTINE_COMMON,
    .run = run,
};
