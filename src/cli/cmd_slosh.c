/* spillrig slosh: the waves for any recorded motion of a cup. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"
#include "log/output.h"
#include "study/slosh/slosh.h"

static const char *const cup_keys[] = {"radius", "fill", "height", "liquid"};
enum { RADIUS, FILL, HEIGHT, LIQUID };

static struct {
    const char *cup[COUNT_OF(cup_keys)], *csv;
    bool fine;
} given;

/* Goes through the table of keys, for its units, ranges and liquids. */
static bool read_cup(struct cup *cup, struct error *error)
{
    if (!given.cup[RADIUS] || !given.cup[FILL])
        return FAIL(error, STATUS_BAD_INPUT,
                    "The waves depend on the cup. Give its size, as in --radius 30mm --fill 60mm.");
    struct settings_sources sources = {.rig = "ideal", .set = {"cup.height=1 m"}, .set_count = 1};
    char *sets[COUNT_OF(cup_keys)] = {0};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (given.cup[i])
            sources.set[sources.set_count++] = sets[i] =
                file_format("cup.%s=%s", cup_keys[i], given.cup[i]);
    struct settings settings;
    bool loaded = settings_load(&settings, &sources, error);
    if (loaded) {
        *cup = settings.profile.cup;
        settings_free(&settings);
    }
    const char *place = "--set cup.";
    if (!loaded && strncmp(error->text, place, strlen(place)) == 0)
        memmove(error->text + 2, error->text + strlen(place),
                strlen(error->text) - strlen(place) + 1);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        free(sets[i]);
    return loaded;
}

static double hertz(double frequency)
{
    return frequency / (2 * M_PI);
}

static void print_json(const struct slosh *slosh, double risk)
{
    const struct recording *recording = &slosh->recording;
    json_t *warnings = json_array();
    for (int i = 0; i < slosh->warning_count; i++)
        json_array_append_new(warnings, json_string(slosh->warnings[i].text));
    json_t *smoothing =
        json_pack("{s:f, s:f, s:f, s:f}", "position_cutoff_hz", hertz(recording->position.cutoff),
                  "position_rms_mm", 1000 * recording->position_change, "axis_cutoff_hz",
                  hertz(recording->axis.cutoff), "axis_rms_deg", recording->axis_change / DEGREE);
    cli_print_json(json_pack("{s:f, s:f, s:o?, s:o?, s:f, s:f, s:f, s:s, s:b, s:o, s:o}",
                             "peak_wave_mm", 1000 * slosh->peak, "peak_time_s", slosh->peak_time,
                             "residual_wave_mm", json_real(1000 * slosh->residual), "spill_risk",
                             json_real(risk), "max_tilt_deg", slosh->tilt / DEGREE, "least_force_g",
                             slosh->least_force / GRAVITY, "duration_s", recording->duration,
                             "model", slosh->fine ? "fine" : "standard", "in_range",
                             slosh->in_range, "smoothing", smoothing, "warnings", warnings));
}

static void print_text(FILE *out, const struct slosh *slosh, double risk)
{
    const struct recording *recording = &slosh->recording;
    fprintf(out, "Peak wave    %.2f mm at %.3f s, predicted by the %s model\n", 1000 * slosh->peak,
            slosh->peak_time, slosh->fine ? "fine" : "standard");
    if (!isnan(slosh->residual))
        fprintf(out, "Wave left    %.2f mm in the second after the last pose\n",
                1000 * slosh->residual);
    if (!isnan(risk))
        fprintf(out, "Spill risk   %.2f%s\n", risk, risk >= 1 ? ": it spills" : "");
    fprintf(out,
            "Motion       %zu poses over %.3f s; tilt up to %.1f deg, axial force down to %.2f g\n",
            recording->rows, recording->duration, slosh->tilt / DEGREE,
            slosh->least_force / GRAVITY);
    fprintf(out, "Smoothing    position cut off at %.1f Hz, which moved it by %.3f mm RMS\n",
            hertz(recording->position.cutoff), 1000 * recording->position_change);
    fprintf(out, "             axis cut off at %.1f Hz, which turned it by %.3f deg RMS\n",
            hertz(recording->axis.cutoff), recording->axis_change / DEGREE);
}

static bool predict(struct slosh *slosh, const char *path, struct error *error)
{
    FILE *csv = path ? output_open(path, error) : NULL;
    if (path && !csv)
        return false;
    slosh_run(slosh, csv);
    return !csv || output_close(csv, path, error);
}

static bool run(struct cli_options *options, struct error *error)
{
    const char *path = options->arguments[0], *csv = given.csv;
    struct cup cup;
    struct slosh slosh;
    if (!read_cup(&cup, error) || !slosh_open(&slosh, path, &cup, given.fine, error))
        return false;
    bool done = predict(&slosh, csv, error);
    double risk = given.cup[HEIGHT] ? slosh.peak / cup_freeboard(&cup) : NAN;
    if (done && options->json)
        print_json(&slosh, risk);
    else if (done)
        print_text(csv && strcmp(csv, "-") == 0 ? stderr : stdout, &slosh, risk);
    fflush(stdout);
    for (int i = 0; done && i < slosh.warning_count; i++)
        fprintf(stderr, "Warning: %s\n", slosh.warnings[i].text);
    recording_free(&slosh.recording);
    options->status = risk >= 1 ? STATUS_FAIL : STATUS_PASS;
    return done;
}

const struct cli_command slosh_command = {
    "slosh",
    "Predict the waves for any recorded cup motion",
    .arguments = "MOTION.csv",
    .help = "Predicts the waves for a recorded motion of a cup, from any robot. The columns are "
            "t,x,y,z,qw,qx,qy,qz: the pose of the centre of the still surface, in s and m, with z "
            "up and along the cup. Rows may be uneven, rounded or noisy.",
    .common = CLI_JSON,
    .options = CLI_OPTIONS(
        {"radius", "R", "The cup's inside radius, such as 30mm (needed)",
         .text = &given.cup[RADIUS]},
        {"fill", "H", "The depth of the liquid (needed)", .text = &given.cup[FILL]},
        {"height", "H", "The cup's inside height, for the spill risk", .text = &given.cup[HEIGHT]},
        {"liquid", "NAME", "As cup.liquid in a profile; water unless given",
         .text = &given.cup[LIQUID]},
        {"csv", "FILE", "Write the wave at 1 kHz, as t,wave_mm", .text = &given.csv},
        {"fine", NULL, "Use 35 shapes and the wave's own nonlinear terms", .flag = &given.fine}),
    .run = run,
};
