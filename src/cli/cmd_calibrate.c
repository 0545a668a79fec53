/* spillrig calibrate: the IMU's mounting and the joints' trims, from a gentle routine. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/calibration_report.h"
#include "cli/routine.h"
#include "daemon/client.h"
#include "study/compare/catalogue.h"

static struct routine given;
static bool upright;

static const char *const found_keys[] = {
    "arm.trim",       "imu.rotation", "imu.offset",       "imu.gyro_bias",
    "imu.accel_bias", "imu.delay",    "safety.trust_imu", NULL};

/* Gives the trial's outcome. */
/*
 * A real arm does this with its cup empty. Taken as full, it would be refused for its weight or
 * its wave. What the user sets comes later, and so wins.
 */
static bool settings_to_hold(struct routine *routine, const struct cli_options *options,
                             struct settings *settings, struct error *error)
{
    struct cli_options emptied = *options;
    struct settings_sources *sources = &emptied.sources;
    if (!routine->offline && sources->set_count < OVERRIDES_MAX) {
        memmove(sources->set + 1, sources->set, sources->set_count++ * sizeof *sources->set);
        sources->set[0] = "cup.fill=18 mm";
        if (routine_settings(routine, &emptied, settings, error))
            return true;
    }
    return routine_settings(routine, options, settings, error);
}

static json_t *run_routine(struct routine *routine, const struct cli_options *options,
                           struct error *error)
{
    struct settings settings;
    if (!settings_to_hold(routine, options, &settings, error))
        return NULL;
    json_t *outcome = NULL;
    if (settings.rig.imu.fitted) {
        calibration_routine(&settings);
        if (!routine->offline && !options->json)
            fprintf(stderr, "Rocking the empty cup about the ready pose. Ctrl-C stops it.\n");
        outcome = routine_run(routine, options, &settings, NULL, error);
    } else {
        error_set(error, STATUS_BAD_INPUT,
                  "The rig has no IMU, so only \"spillrig calibrate --upright\" can be used.");
    }
    settings_free(&settings);
    return outcome;
}

static json_t *find_trial(const struct routine *routine, const struct cli_options *options,
                          struct error *error)
{
    char *path = trial_find(options->trials, routine->from, error);
    json_t *summary = path ? trial_summary(path, error) : NULL;
    free(path);
    return summary;
}

static void add_record(void *data, const struct record *record)
{
    calibration_add(data, &record->sensors);
}

/* To a thousandth of `symbol`, so that the file shows it in that unit. */
static void round_off(double *value, enum unit unit, const char *symbol, double size)
{
    char text[QUANTITY_SIZE];
    snprintf(text, sizeof text, "%.3f %s", *value / size, symbol);
    unit_parse(text, unit, value, &(struct error){0});
}

static void round_vector(struct vec3 *vector, enum unit unit, const char *symbol, double size)
{
    round_off(&vector->x, unit, symbol, size);
    round_off(&vector->y, unit, symbol, size);
    round_off(&vector->z, unit, symbol, size);
}

static void add_trim(struct settings *settings, int joint, double change)
{
    double *trim = &settings->devices.arm.trim[joint];
    *trim = remainder(*trim + change, 2 * M_PI);
    round_off(trim, UNIT_ANGLE, "deg", DEGREE);
}

static void adopt(struct settings *settings, const struct calibration *found)
{
    struct imu_mount *imu = &settings->rig.imu;
    *imu = found->imu;
    round_vector(&imu->rotation, UNIT_ANGLE, "deg", DEGREE);
    round_vector(&imu->offset, UNIT_LENGTH, "mm", 1e-3);
    round_vector(&imu->gyro_bias, UNIT_ANGULAR_SPEED, "deg/s", DEGREE);
    round_vector(&imu->accel_bias, UNIT_ACCEL, "m/s^2", 1);
    round_off(&imu->delay, UNIT_TIME, "ms", 1e-3);
    settings->control.guards.trust_imu = true;
    for (int j = 0; j < found->joint_count; j++)
        add_trim(settings, j, found->trim[j]);
}

static bool save(const struct routine *routine, const struct cli_options *options,
                 struct settings *settings, const struct calibration *found, const json_t *trial,
                 struct error *error)
{
    adopt(settings, found);
    char *comment = file_format("From \"spillrig calibrate\" on the %s rig %s.",
                                outcome_plant(trial), settings->rig.name);
    char *path = routine_save(routine, settings, found_keys, "calibration.yaml", comment, error);
    if (path && options->json)
        cli_print_json(calibration_json(found, trial, path));
    else if (path)
        calibration_print(stdout, found, &settings->rig, trial, path);
    free(comment);
    bool saved = path != NULL;
    free(path);
    return saved;
}

static bool calibrate(struct routine *routine, const struct cli_options *options,
                      struct error *error)
{
    json_t *trial =
        routine->from ? find_trial(routine, options, error) : run_routine(routine, options, error);
    if (!trial)
        return false;
    struct settings settings;
    struct calibration_data data = {0};
    struct calibration found;
    const char *log = json_string_value(json_object_get(trial, "log"));
    bool done = routine_read(options, log, &settings, add_record, &data, error);
    if (done) {
        done = calibration_fit(&data, &settings.rig, &settings.profile.payload, &found, error) &&
               save(routine, options, &settings, &found, trial, error);
        settings_free(&settings);
    }
    calibration_free(&data);
    json_decref(trial);
    return done;
}

static bool read_angles(const char *socket, double angle[MAX_JOINTS], struct error *error)
{
    json_t *status = client_ask(socket, "status", error);
    bool known = status != NULL;
    const json_t *joint = NULL;
    for (int j = 0; j < MAX_JOINTS && known && (joint = json_item_in(status, "joints", j)); j++) {
        const json_t *degrees = json_object_get(joint, "angle_deg");
        angle[j] = json_number_value(degrees) * DEGREE;
        known = json_is_number(degrees) ||
                FAIL(error, STATUS_RIG_FAULT, "Joint %d gives no angle. See \"spillrig status\".",
                     j + 1);
    }
    json_decref(status);
    return known;
}

static bool set_upright(struct routine *routine, const struct cli_options *options,
                        struct error *error)
{
    static const char *const keys[] = {"arm.trim", NULL};
    struct settings settings;
    if (routine->offline || routine->from)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--upright reads the daemon's arm as it is now, so it goes with neither "
                    "--plant sim nor --from.");
    if (!routine_settings(routine, options, &settings, error))
        return false;
    const int last = settings.rig.robot.joint_count - 1;
    double angle[MAX_JOINTS] = {0}, change = 0, lean = 0;
    char *path = NULL;
    if (read_angles(options->socket, angle, error) &&
        calibration_upright(&settings.rig, angle, &change, &lean, error)) {
        add_trim(&settings, last, change);
        path = routine_save(routine, &settings, keys, "upright.yaml",
                            "From \"spillrig calibrate --upright\".", error);
    }
    if (path && options->json)
        cli_print_json(json_pack("{sssfsf}", "file", path, "trim_change_deg", change / DEGREE,
                                 "lean_deg", lean / DEGREE));
    else if (path)
        printf(
            "The trim of %s changes by %+.1f deg. By the other joints, the cup then leans %.1f deg "
            "towards or away from the arm.\nWrote %s. Start spillrigd again with \"--with %s\".\n",
            settings.rig.robot.links[last].name, change / DEGREE, lean / DEGREE, path, path);
    settings_free(&settings);
    bool saved = path != NULL;
    free(path);
    return saved;
}

static bool run(struct cli_options *options, struct error *error)
{
    return (upright ? set_upright : calibrate)(&given, options, error);
}

const struct cli_command calibrate_command = {
    "calibrate",
    "Find the IMU's mounting and the joints' trims",
    .help =
        "Rocks each joint gently about the ready pose, for about 20 s, with the IMU on an empty "
        "cup in the grip. From that it finds the IMU's rotation, lever arm, biases and delay, "
        "and the joint trims that show, and writes them to calibration.yaml. The IMU may be "
        "mounted any way round.",
    .common = ROUTINE_COMMON,
    .options = CLI_OPTIONS(
        ROUTINE_PLANT_OPTION(given), ROUTINE_FROM_OPTION(given), ROUTINE_OUT_OPTION(given),
        {"upright", NULL,
         "Move nothing: take the cup to be upright now, and set the last joint's zero from that",
         .flag = &upright}),
    .run = run,
};
