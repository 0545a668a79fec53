/* spillrig calibrate: the IMU's mounting and the joints' trims, from a gentle routine. */
#include "base/units.h"
#include "cli/routine.h"
#include "study/calibration/calibration.h"

static bool upright;

static const char *const found_keys[] = {
    "arm.trim",       "imu.rotation", "imu.offset",       "imu.gyro_bias",
    "imu.accel_bias", "imu.delay",    "safety.trust_imu", NULL};

/*
 * A real arm does this with its cup empty. Taken as full, it would be refused for its weight or
 * its wave. What the user sets comes later, and so wins.
 */
static struct settings *prepare(void)
{
    static struct settings emptied;
    struct settings *settings = routine_settings();
    struct settings_sources sources = cli.sources;
    if (!cli.offline && sources.set_count < OVERRIDES_MAX) {
        memmove(sources.set + 1, sources.set, sources.set_count++ * sizeof *sources.set);
        sources.set[0] = "cup.fill=18 mm";
        settings =
            client_settings(cli.socket, &sources, &emptied, &cli.error) ? &emptied : settings;
    }
    REQUIRE(settings->rig.imu.fitted,
            "The rig has no IMU, so only \"spillrig calibrate --upright\" can be used.");
    calibration_routine(settings);
    return settings;
}

static void add_record(void *data, const struct record *record)
{
    calibration_add(data, &record->sensors);
}

/* A unit in which a figure is shown, and kept to a thousandth. */
struct shown_unit {
    enum unit kind;
    const char *symbol;
    double size; /* in SI */
};

static const struct shown_unit degrees = {UNIT_ANGLE, "deg", DEGREE},
                               millimetres = {UNIT_LENGTH, "mm", 1e-3},
                               milliseconds = {UNIT_TIME, "ms", 1e-3},
                               turning = {UNIT_ANGULAR_SPEED, "deg/s", DEGREE},
                               accel = {UNIT_ACCEL, "m/s^2", 1};

static void round_off(double *value, struct shown_unit unit)
{
    AUTO_FREE char *text = file_format("%.3f %s", *value / unit.size, unit.symbol);
    unit_parse(text, unit.kind, value, &cli.error);
}

static void add_trim(struct settings *settings, int joint, double change)
{
    double *trim = &settings->devices.arm.trim[joint];
    *trim = remainder(*trim + change, 2 * M_PI);
    round_off(trim, degrees);
}

/* Each begins a row, and leaves its last cell for the spread. A vector is then rounded off. */
static void add_scalar(struct table *table, double value, struct shown_unit unit)
{
    table_cell(table, " ");
    table_cell(table, " ");
    table_cell(table, isnan(value) ? "-" : "%.2f", value / unit.size);
    table_cell(table, "%s", unit.symbol);
}

static void add_vector(struct table *table, const char *label, const char *member,
                       struct vec3 *vector, struct shown_unit unit)
{
    double *parts[] = {&vector->x, &vector->y, &vector->z};
    table_cell(table, "%s", label);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        table_cell(table, "%.2f", *parts[i] / unit.size);
        json_append_to(cli.result, member, json_finite(*parts[i] / unit.size));
        round_off(parts[i], unit);
    }
    table_cell(table, "%s", unit.symbol);
}

static void adopt_imu(struct table *table, struct imu_mount *imu, const struct calibration *found)
{
    const bool seen = !isnan(found->offset_spread);
    *imu = found->imu;
    add_vector(table, "IMU rotation", "rotation_deg", &imu->rotation, degrees);
    table_cell(table, "+- %.2f; %.1f deg from the rig's", found->rotation_spread / DEGREE,
               found->turned / DEGREE);
    add_vector(table, "IMU offset", "offset_mm", &imu->offset, millimetres);
    table_cell(table, seen ? "+- %.1f" : "not observed: measure it, as imu.offset",
               1e3 * found->offset_spread);
    if (!seen)
        json_object_set_new(cli.result, "offset_mm", json_null());
    add_vector(table, "gyro bias", "gyro_bias_deg_s", &imu->gyro_bias, turning);
    table_end_row(table);
    add_vector(table, "accelerometer bias", "accel_bias_m_s2", &imu->accel_bias, accel);
    table_end_row(table);
    table_cell(table, "IMU delay");
    add_scalar(table, imu->delay, milliseconds);
    table_cell(table, "+- %.1f", 1e3 * found->delay_spread);
    round_off(&imu->delay, milliseconds);
}

static void adopt_trims(struct table *table, struct settings *settings,
                        const struct calibration *found)
{
    for (int j = 0; j < found->joint_count; j++) {
        const double change = isnan(found->trim_spread[j]) ? NAN : found->trim[j];
        const char *unseen = j == 0 ? "it turns the whole arm, which no sensor on it can feel"
                             : j + 1 < found->joint_count
                                 ? "it looks like the next joint's"
                                 : "it looks like the IMU's mounting; use --upright";
        json_append_to(cli.result, "trim_change_deg", json_finite(change / DEGREE));
        table_cell(table, "trim %s", settings->rig.robot.links[j].name);
        add_scalar(table, change, degrees);
        if (isnan(change))
            table_cell(table, "not observed: %s", unseen);
        else
            table_cell(table, "+- %.2f", found->trim_spread[j] / DEGREE);
        add_trim(settings, j, found->trim[j]);
    }
}

static const char *calibrate(void)
{
    json_auto_t *trial = routine_trial(prepare, "Rocking the empty cup", 0);
    struct calibration_data data = {0};
    struct calibration found;
    AUTO_FREE char *logged = routine_read(trial, add_record, &data);
    struct settings *settings = logged_settings(logged, NULL);
    check(calibration_fit(&data, &settings->rig, &settings->profile.payload, &found, &cli.error));
    calibration_free(&data);

    struct table *table = TABLE("", ">", ">", ">", "", "");
    add_result(members_json(MEMBERS(
        {"plant", .text = json_text(trial, "plant")}, {"log", .text = json_text(trial, "log")},
        {"rotation_change_deg", .number = found.turned},
        {"rotation_spread_deg", .number = found.rotation_spread},
        {"delay_ms", .number = found.imu.delay}, {"base_tilt_deg", .number = found.base_tilt},
        {"gyro_scale", .number = found.gyro_scale}, {"accel_scale", .number = found.accel_scale})));
    adopt_imu(table, &settings->rig.imu, &found);
    adopt_trims(table, settings, &found);
    settings->control.guards.trust_imu = true;
    say("Calibration on the %s plant (+- is one standard deviation, from noise alone)\n",
        outcome_plant(trial));
    table_print(table, cli.text, 2);
    say("The fit leaves %.2f deg/s and %.3f m/s^2 RMS.\n", found.misfit.gyro / DEGREE,
        found.misfit.accel);
    if (found.base_tilt > 1 * DEGREE)
        say("The base leans by %.1f deg. Level it, or the cup will lean too.\n",
            found.base_tilt / DEGREE);
    if (fabs(found.gyro_scale - 1) > 0.03 || fabs(found.accel_scale - 1) > 0.03)
        say("The gyro reads %.2f times the truth and the accelerometer %.2f times, which is not "
            "corrected. Use its maker's calibration.\n",
            found.gyro_scale, found.accel_scale);
    return routine_save(settings, found_keys, "calibration.yaml", outcome_plant(trial));
}

static const char *set_upright(void)
{
    REQUIRE(!cli.offline && !cli.from, "--upright reads the daemon's arm as it is now, so it goes "
                                       "with neither --plant sim nor --from.");
    struct settings *settings = routine_settings();
    json_auto_t *status = ask_daemon("status");
    const int last = settings->rig.robot.joint_count - 1;
    double angle[MAX_JOINTS] = {0}, change = 0, lean = 0;
    for (int j = 0; j <= last; j++) {
        angle[j] = json_number_in(json_item_in(status, "joints", j), "angle_deg") * DEGREE;
        check(!isnan(angle[j]) || FAIL(&cli.error, STATUS_RIG_FAULT,
                                       "Joint %d gives no angle. See \"spillrig status\".", j + 1));
    }
    check(calibration_upright(&settings->rig, angle, &change, &lean, &cli.error));
    add_trim(settings, last, change);
    add_result(
        json_pack("{s:f, s:f}", "trim_change_deg", change / DEGREE, "lean_deg", lean / DEGREE));
    say("The trim of %s changes by %+.1f deg. By the other joints, the cup then leans %.1f deg "
        "towards or away from the arm.\n",
        settings->rig.robot.links[last].name, change / DEGREE, lean / DEGREE);
    return routine_save(settings, (const char *[]){"arm.trim", NULL}, "upright.yaml",
                        outcome_plant(status));
}

static void run(void)
{
    const char *path = upright ? set_upright() : calibrate();
    say("Wrote %s. Start spillrigd again with \"--with %s\".\n", path, path);
}

const struct cli_command calibrate_command = {
    "calibrate",
    "Find the IMU's mounting and the joints' trims",
    .help =
        "Rocks each joint gently about the ready pose, for about 20 s, with the IMU on an empty "
        "cup in the grip. From that it finds the IMU's rotation, lever arm, biases and delay, "
        "and the joint trims that show, and writes them to calibration.yaml. The IMU may be "
        "mounted any way round.",
    .common = ROUTINE_COMMON | CLI_FROM,
    .options = CLI_OPTIONS(
        {"upright", NULL,
         "Move nothing: take the cup to be upright now, and set the last joint's zero from that",
         .flag = &upright}),
    .run = run,
};
