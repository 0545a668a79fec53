/* spillrig slosh: the waves for any recorded motion of a cup. */
#include "cli/command.h"
#include "study/slosh/slosh.h"

#define AXES "x|y|z|-x|-y|-z"

static struct {
    const char *cup, *radius, *fill, *height, *liquid, *csv;
    struct csv_options file;
    long up, axis; /* in AXES */
} given = {.up = -1, .axis = -1};

/* Gives whether the rim is known, which it is not from only --radius and --fill. */
static bool describe_cup(void)
{
    const bool described = given.cup || cli.sources.with_count || cli.sources.set_count;
    REQUIRE(described || (given.radius && given.fill),
            "The waves depend on the cup. Give it as in --cup mug, --radius 30mm --fill 60mm, or "
            "--with FILE.yaml.");
    cli.sources.rig = "ideal";
    override("cup", given.cup);
    override("cup.radius", given.radius);
    override("cup.fill", given.fill);
    override("cup.height", described || given.height ? given.height : "1 m");
    override("liquid", given.liquid);
    return described || given.height;
}

static struct vec3 axis_at(long index)
{
    const double sign = index < 3 ? 1 : -1;
    return (struct vec3){sign * (index % 3 == 0), sign * (index % 3 == 1), sign * (index % 3 == 2)};
}

static void tell_waves(const struct slosh *slosh, double risk)
{
    add_result(members_json(MEMBERS(
        {"peak_wave_mm", .number = slosh->peak.wave}, {"peak_time_s", .number = slosh->peak_time},
        {"residual_wave_mm", .number = slosh->residual}, {"spill_risk", .number = risk},
        {"max_tilt_deg", .number = slosh->tilt},
        {"least_force_g", .number = slosh->least_force / GRAVITY},
        {"duration_s", .number = slosh->recording.duration}, {"model", .text = "accurate"},
        {"in_range", .json = json_boolean(slosh->in_range)},
        {"worst_cup", .json = json_integer(slosh->peak.risk_vessel + 1)})));
    say("Peak wave    %.2f mm at %.3f s%s, as predicted\n", 1000 * slosh->peak.wave,
        slosh->peak_time, payload_label(slosh->payload, slosh->peak.wave_vessel).text);
    if (!isnan(slosh->residual))
        say("Wave left    %.2f mm in the second after the last pose\n", 1000 * slosh->residual);
    if (!isnan(risk))
        say("Spill risk   %.2f%s%s\n", risk,
            payload_label(slosh->payload, slosh->peak.risk_vessel).text,
            risk >= 1 ? ": it spills" : "");
    say("Motion       %zu poses over %.3f s; tilt up to %.1f deg, axial force down to %.2f g\n",
        slosh->recording.rows, slosh->recording.duration, slosh->tilt / DEGREE,
        slosh->least_force / GRAVITY);
}

static void tell_reading(const struct recording *recording, const struct pose_source *source)
{
    const double position_hz = recording->position.cutoff / (2 * M_PI);
    const double axis_hz = recording->axis.cutoff / (2 * M_PI);
    add_result(json_pack("{s:s?, s:I, s:{s:f, s:f, s:f, s:f}}", "orientation", source->orientation,
                         "rows_skipped", (json_int_t)source->skipped, "smoothing",
                         "position_cutoff_hz", position_hz, "position_rms_mm",
                         1000 * recording->position_change, "axis_cutoff_hz", axis_hz,
                         "axis_rms_deg", recording->axis_change / DEGREE));
    say("Read as      %s%c up; orientation %s%s%s\n", given.up < 3 ? "" : "-", "xyz"[given.up % 3],
        source -> orientation ? "from " : "is not given, so upright",
        source->orientation ? source->orientation : "",
        source->assumed_radians ? ", in radians" : "");
    if (source->could_be_y_up)
        say("             the cup's turns do not show which way is up; if y is, give --up=y\n");
    if (source->skipped)
        say("             %zu rows that hold no pose were skipped\n", source->skipped);
    say("Smoothing    position cut off at %.1f Hz, which moved it by %.3f mm RMS\n"
        "             axis cut off at %.1f Hz, which turned it by %.3f deg RMS\n",
        position_hz, 1000 * recording->position_change, axis_hz, recording->axis_change / DEGREE);
}

static void write_row(void *csv, double time, double wave)
{
    output_row(csv, time, &(double){1000 * wave}, 1, 6);
}

static void run(void)
{
    const bool has_rim = describe_cup(), stated = given.up >= 0 || given.axis >= 0;
    const struct payload *payload = &own_settings()->profile.payload;
    given.up = given.up < 0 ? 2 : given.up;
    const struct pose_options how = {given.file, axis_at(given.up),
                                     axis_at(given.axis < 0 ? given.up : given.axis),
                                     !payload_is_round(payload), stated};
    struct poses poses;
    struct pose_source source;
    struct slosh slosh;
    check(poses_read(&poses, cli.arguments[0], &how, &source, &cli.error));
    const struct vec3 travel = poses_extent(&poses);
    REQUIRE(slosh_open(&slosh, payload, &poses, &cli.error), "%s: %s", cli.arguments[0],
            cli.error.text);
    FILE *csv = open_output(given.csv);
    if (csv)
        fputs("t,wave_mm\n", csv);
    slosh_run(&slosh, csv ? write_row : NULL, csv);
    close_output(csv, given.csv);
    if (source.could_be_y_up && travel.z > travel.y + 0.001) /* cups are mostly carried sideways */
        error_set(
            &slosh.warnings[slosh.warning_count++], STATUS_PASS,
            "The cup moves %.0f mm along z and %.0f mm along y, and its turns do not show which "
            "is up. Taken as up, z raises almost no wave. Say which with --up=z or --up=y.",
            1000 * travel.z, 1000 * travel.y);

    tell_waves(&slosh, has_rim ? slosh.peak.risk : NAN);
    tell_reading(&slosh.recording, &source);
    fflush(stdout);
    add_result(json_pack("{s:[]}", "warnings"));
    for (int i = 0; i < slosh.warning_count; i++) {
        json_append_to(cli.result, "warnings", json_string(slosh.warnings[i].text));
        fprintf(stderr, "Warning: %s\n", slosh.warnings[i].text);
    }
    recording_free(&slosh.recording);
    cli.status = has_rim && slosh.peak.risk >= 1 ? STATUS_FAIL : STATUS_PASS;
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
         .text = &given.cup},
        {"radius", "R", "Or a cylinder's inside radius, such as 30mm", .text = &given.radius},
        {"fill", "H", "The depth of the liquid", .text = &given.fill},
        {"height", "H", "The cup's inside height, for the spill risk", .text = &given.height},
        {"liquid", "NAME", "As `liquid` in a profile; water unless given", .text = &given.liquid},
        {"columns", "NAMES", "Name all columns in order, as t,x,y,z,-; or some, as x=tool_x,...",
         .text = &given.file.columns},
        {"units", "UNITS", "Of the columns that state none, as ms,mm,deg",
         .text = &given.file.units},
        {"up", AXES, "Which way is up in the file's world; z unless given", .integer = &given.up},
        {"axis", AXES, "The recorded frame's axis that points out of the cup; as --up unless given",
         .integer = &given.axis},
        {"frame", "NAME", "Of ROS transforms, the child frame that is the cup",
         .text = &given.file.frame},
        {"csv", "FILE", "Write the wave at 1 kHz, as t,wave_mm", .text = &given.csv,
         .output = true}),
    .run = run,
};
