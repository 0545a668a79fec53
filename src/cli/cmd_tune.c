/* spillrig tune: PID gains from the rig's model. */
#include <stdlib.h>

#include "base/files.h"
#include "cli/routine.h"
#include "log/outcome.h"
#include "report/page.h"
#include "study/tuning/tune.h"

static struct routine given;

static json_t *figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *tuning_json(const struct tuning *tuning)
{
    return json_pack("{sfsfsf sososo soso}", "kp", tuning->gains.kp, "ki", tuning->gains.ki, "kd",
                     tuning->gains.kd, "gain_margin_db", figure(tuning->margins.gain),
                     "phase_margin_deg", figure(tuning->margins.phase / DEGREE), "sensitivity",
                     figure(tuning->margins.sensitivity), "settling_s", figure(tuning->settling),
                     "overshoot", figure(tuning->overshoot));
}

static json_t *step_line(const char *name, const struct tuning *tuning)
{
    double times[STEP_POINTS];
    for (int i = 0; i < STEP_POINTS; i++)
        times[i] = i * tuning->step_period;
    size_t count = tuning->margins.gain > 0 ? STEP_POINTS : 0;
    return json_pack("{sssoso}", "name", name, "x", page_numbers(times, count, 1), "y",
                     page_numbers(tuning->step, count, 1));
}

static json_t *steps_page(const struct tuning *before, const struct tuning *after)
{
    return json_pack("{ss ss s[{ss s{ss} s{ss} s[oo]}]}", "title", "Step responses", "subtitle",
                     "Of the rig's linear model, at the slower wrist joint", "charts", "title",
                     "Tilt after a unit step in its reference", "x", "label", "time, s", "y",
                     "label", "tilt", "lines", step_line("before", before),
                     step_line("after", after));
}

static void print_row(const char *name, const struct tuning *tuning)
{
    printf("%-7s %6.3f %6.2f %7.4f ", name, tuning->gains.kp, tuning->gains.ki, tuning->gains.kd);
    if (tuning->margins.gain <= 0)
        printf("  unstable\n");
    else
        printf("%9.1f dB %8.0f deg %7.2f s %7.0f %%\n", tuning->margins.gain,
               tuning->margins.phase / DEGREE, tuning->settling, 100 * tuning->overshoot);
}

/* Time runs down the page, so that it needs no more than a line at a time. */
static void print_steps(const struct tuning *before, const struct tuning *after)
{
    enum { UNIT = 40, WIDTH = 56, STRIDE = 6 };
    printf("\nStep response of the model (b before, A after, | the step):\n");
    for (int i = 0; i < STEP_POINTS * 2 / 3; i += STRIDE) {
        char line[WIDTH + 1];
        int end = snprintf(line, sizeof line, "%*s%*s", UNIT + 1, "|", WIDTH - UNIT - 1, "");
        if (before->margins.gain > 0)
            line[lround(clamp(before->step[i] * UNIT, 0, WIDTH - 1))] = 'b';
        line[lround(clamp(after->step[i] * UNIT, 0, WIDTH - 1))] = 'A';
        while (line[end - 1] == ' ')
            end--;
        printf("%5.2f s  %.*s\n", i * after->step_period, end, line);
    }
}

static void print(const struct settings *settings, const struct tuning *before,
                  const struct tuning *after, const char *path, const char *page)
{
    printf("Gains for %s. Margins are the model's worst, from empty jaws to a brimming cup.\n"
           "            kp     ki      kd  gain margin phase margin  settling overshoot\n",
           settings->rig.name);
    print_row("before", before);
    print_row("after", after);
    print_steps(before, after);
    if (isnan(settings->control.tracking.uncertainty))
        printf("\nThis rig has not been identified. \"spillrig identify\" makes its model surer.");
    printf("\nWrote %s and %s. Use the gains with \"--with %s\".\n", path, page, path);
}

static bool tune_and_save(const struct routine *routine, const struct cli_options *options,
                          struct settings *settings, struct error *error)
{
    static const char *const keys[] = {"pid.kp", "pid.ki", "pid.kd", "pid.filter", NULL};
    struct tuning before, after;
    if (!tune(settings, &before, &after, error))
        return false;
    settings->control.tracking.gains = after.gains;
    char *comment = file_format("From \"spillrig tune\" for the rig %s.", settings->rig.name);
    char *path = routine_save(routine, settings, keys, "gains.yaml", comment, error);
    char *page = path ? page_write_beside(path, settings->rig.name, plant_label(PLANT_SIM),
                                          steps_page(&before, &after), error)
                      : NULL;
    if (page && options->json)
        cli_print_json(json_pack("{sssssssoso}", "rig", settings->rig.name, "file", path, "page",
                                 page, "before", tuning_json(&before), "after",
                                 tuning_json(&after)));
    else if (page)
        print(settings, &before, &after, path, page);
    bool done = page != NULL;
    free(comment);
    free(path);
    free(page);
    return done;
}

static bool run(struct cli_options *options, struct error *error)
{
    struct settings settings;
    /* Nothing moves, so a rig that is named needs no daemon. */
    given.offline = given.offline || options->sources.rig;
    if (!routine_settings(&given, options, &settings, error)) {
        if (!given.offline)
            error_prefix(error, "With no --rig and no --plant sim, tune takes the daemon's rig. ");
        return false;
    }
    bool done = tune_and_save(&given, options, &settings, error);
    settings_free(&settings);
    return done;
}

const struct cli_command tune_command = {
    "tune",
    "Work out PID gains from the rig's model",
    .help = "Works out PID gains from the rig's model, with at least 6 dB and 45 deg of margin for "
            "every payload from empty jaws to a brimming cup, and writes them to gains.yaml. "
            "Nothing moves. Give the result of \"spillrig identify\" by --with. Without --rig, the "
            "rig is the daemon's.",
    .common = ROUTINE_COMMON,
    .options = CLI_OPTIONS(ROUTINE_PLANT_OPTION(given), ROUTINE_OUT_OPTION(given)),
    .run = run,
};
