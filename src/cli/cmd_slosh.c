/* spillrig slosh: the waves for any recorded motion of a cup. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"
#include "log/output.h"
#include "study/slosh/slosh.h"

#define AXES "x|y|z|-x|-y|-z"

static const char *const cup_keys[] = {"cup", "cup.radius", "cup.fill", "cup.height", "liquid"};
enum { CUP, RADIUS, FILL, HEIGHT, LIQUID };

static struct {
    const char *cup[COUNT_OF(cup_keys)], *csv;
    struct csv_options file;
    long up, axis; /* in AXES */
} given = {.up = -1, .axis = -1};

/* The cup's options are short for --set. With only --radius and --fill, the rim is unknown. */
static bool read_settings(struct settings_sources sources, struct settings *settings, bool *has_rim,
                          struct error *error)
{
    const bool described = given.cup[CUP] || sources.with_count || sources.set_count;
    if (!described && !(given.cup[RADIUS] && given.cup[FILL]))
        return FAIL(error, STATUS_BAD_INPUT,
                    "The waves depend on the cup. Give it as in --cup mug, --radius 30mm --fill "
                    "60mm, or --with FILE.yaml.");
    *has_rim = described || given.cup[HEIGHT];
    sources.rig = "ideal";
    char *sets[COUNT_OF(cup_keys)] = {0};
    for (size_t i = 0; i < COUNT_OF(sets) && sources.set_count < OVERRIDES_MAX; i++)
        if (given.cup[i] || (i == HEIGHT && !*has_rim))
            sources.set[sources.set_count++] = sets[i] =
                file_format("%s=%s", cup_keys[i], given.cup[i] ? given.cup[i] : "1 m");
    bool loaded = settings_load(settings, &sources, error);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        free(sets[i]);
    return loaded;
}

static struct vec3 axis_at(long index)
{
    const double sign = index < 3 ? 1 : -1;
    return (struct vec3){sign * (index % 3 == 0), sign * (index % 3 == 1), sign * (index % 3 == 2)};
}

static double hertz(double frequency)
{
    return frequency / (2 * M_PI);
}

static void print_json(const struct slosh *slosh, const struct pose_source *source, double risk)
{
    const struct recording *recording = &slosh->recording;
    json_t *warnings = json_array();
    for (int i = 0; i < slosh->warning_count; i++)
        json_array_append_new(warnings, json_string(slosh->warnings[i].text));
    json_t *smoothing =
        json_pack("{s:f, s:f, s:f, s:f}", "position_cutoff_hz", hertz(recording->position.cutoff),
                  "position_rms_mm", 1000 * recording->position_change, "axis_cutoff_hz",
                  hertz(recording->axis.cutoff), "axis_rms_deg", recording->axis_change / DEGREE);
    cli_print_json(json_pack(
        "{s:f, s:f, s:o?, s:o?, s:f, s:f, s:f, s:s, s:b, s:o, s:o, s:i, s:s?, s:I}", "peak_wave_mm",
        1000 * slosh->peak.wave, "peak_time_s", slosh->peak_time, "residual_wave_mm",
        json_real(1000 * slosh->residual), "spill_risk", json_real(risk), "max_tilt_deg",
        slosh->tilt / DEGREE, "least_force_g", slosh->least_force / GRAVITY, "duration_s",
        recording->duration, "model", "accurate", "in_range", slosh->in_range, "smoothing",
        smoothing, "warnings", warnings, "worst_cup", slosh->peak.risk_vessel + 1, "orientation",
        source->orientation, "rows_skipped", (json_int_t)source->skipped));
}

static void print_text(FILE *out, const struct slosh *slosh, const struct pose_source *source,
                       double risk)
{
    const struct recording *recording = &slosh->recording;
    fprintf(out, "Peak wave    %.2f mm at %.3f s%s, as predicted\n", 1000 * slosh->peak.wave,
            slosh->peak_time, payload_label(slosh->payload, slosh->peak.wave_vessel).text);
    if (!isnan(slosh->residual))
        fprintf(out, "Wave left    %.2f mm in the second after the last pose\n",
                1000 * slosh->residual);
    if (!isnan(risk))
        fprintf(out, "Spill risk   %.2f%s%s\n", risk,
                payload_label(slosh->payload, slosh->peak.risk_vessel).text,
                risk >= 1 ? ": it spills" : "");
    fprintf(out,
            "Motion       %zu poses over %.3f s; tilt up to %.1f deg, axial force down to %.2f g\n",
            recording->rows, recording->duration, slosh->tilt / DEGREE,
            slosh->least_force / GRAVITY);
    fprintf(out, "Read as      %.1s%.1s up; orientation %s%s%s\n", given.up < 3 ? "" : "-",
            &"xyz"[given.up % 3], source -> orientation ? "from " : "is not given, so upright",
            source->orientation ? source->orientation : "",
            source->assumed_radians ? ", in radians" : "");
    if (source->skipped)
        fprintf(out, "             %zu rows that hold no pose were skipped\n", source->skipped);
    fprintf(out, "Smoothing    position cut off at %.1f Hz, which moved it by %.3f mm RMS\n",
            hertz(recording->position.cutoff), 1000 * recording->position_change);
    fprintf(out, "             axis cut off at %.1f Hz, which turned it by %.3f deg RMS\n",
            hertz(recording->axis.cutoff), recording->axis_change / DEGREE);
}

static void write_row(void *csv, double time, double wave)
{
    char row[2 * OUTPUT_NUMBER_SIZE + 2];
    char *end = output_number(row, time, 14);
    *end++ = ',';
    end = output_number(end, 1000 * wave, 6);
    *end++ = '\n';
    fwrite(row, 1, end - row, csv);
}

static bool predict(struct slosh *slosh, const char *path, struct error *error)
{
    FILE *csv = path ? output_open(path, error) : NULL;
    if (path && !csv)
        return false;
    if (csv)
        fputs("t,wave_mm\n", csv);
    slosh_run(slosh, csv ? write_row : NULL, csv);
    return !csv || output_close(csv, path, error);
}

static bool study(struct cli_options *options, const struct payload *payload, bool has_rim,
                  struct error *error)
{
    const char *path = options->arguments[0], *csv = given.csv;
    const bool stated = given.up >= 0 || given.axis >= 0;
    given.up = given.up < 0 ? 2 : given.up;
    const struct pose_options how = {given.file, axis_at(given.up),
                                     axis_at(given.axis < 0 ? given.up : given.axis),
                                     !payload_is_round(payload), stated};
    struct poses poses;
    struct pose_source source;
    struct slosh slosh;
    if (!poses_read(&poses, path, &how, &source, error))
        return false;
    if (!slosh_open(&slosh, payload, &poses, error)) {
        error_prefix(error, "%s: ", path);
        return false;
    }
    bool done = predict(&slosh, csv, error);
    double risk = has_rim ? slosh.peak.risk : NAN;
    if (done && options->json)
        print_json(&slosh, &source, risk);
    else if (done)
        print_text(csv && strcmp(csv, "-") == 0 ? stderr : stdout, &slosh, &source, risk);
    fflush(stdout);
    for (int i = 0; done && i < slosh.warning_count; i++)
        fprintf(stderr, "Warning: %s\n", slosh.warnings[i].text);
    recording_free(&slosh.recording);
    options->status = risk >= 1 ? STATUS_FAIL : STATUS_PASS;
    return done;
}

static bool run(struct cli_options *options, struct error *error)
{
    struct settings settings;
    bool has_rim = false;
    if (!read_settings(options->sources, &settings, &has_rim, error))
        return false;
    bool done = study(options, &settings.profile.payload, has_rim, error);
    settings_free(&settings);
    return done;
}

const struct cli_command slosh_command = {
    "slosh",
    "Predict the waves for any recorded cup motion",
    .arguments = "MOTION.csv",
    .help = "Predicts the waves for a recorded motion of a cup, from any robot. The file has the "
            "pose of the centre of the still surface, as t,x,y,z,qw,qx,qy,qz or as ROS, TUM, EuRoC "
            "and spreadsheets have it. Rows may be uneven, rounded or noisy.",
    .common = CLI_JSON | CLI_OVERRIDES,
    .options = CLI_OPTIONS(
        {"cup", "NAME", "The vessel, as `cup` in a profile: mug, bowl, a file, ...",
         .text = &given.cup[CUP]},
        {"radius", "R", "Or a cylinder's inside radius, such as 30mm", .text = &given.cup[RADIUS]},
        {"fill", "H", "The depth of the liquid", .text = &given.cup[FILL]},
        {"height", "H", "The cup's inside height, for the spill risk", .text = &given.cup[HEIGHT]},
        {"liquid", "NAME", "As `liquid` in a profile; water unless given",
         .text = &given.cup[LIQUID]},
        {"columns", "NAMES", "Name all columns in order, as t,x,y,z,-; or some, as x=tool_x,...",
         .text = &given.file.columns},
        {"units", "UNITS", "Of the columns that state none, as ms,mm,deg",
         .text = &given.file.units},
        {"up", AXES, "Which way is up in the file's world; z unless given", .integer = &given.up},
        {"axis", AXES, "The recorded frame's axis that points out of the cup; as --up unless given",
         .integer = &given.axis},
        {"frame", "NAME", "Of ROS transforms, the child frame that is the cup",
         .text = &given.file.frame},
        {"csv", "FILE", "Write the wave at 1 kHz, as t,wave_mm", .text = &given.csv}),
    .run = run,
};
