/* spillrig probe: what is on the serial ports, and a rig file for it. */
#include <sys/stat.h>

#include "cli/command.h"
#include "devices/survey.h"

static const char *out = "rig.yaml";
static bool yes;
static struct port_survey surveys[SURVEY_PORTS_MAX];
static int count;

/* The rig file must hold from any folder, but a stable link is better than what it points to. */
static void add_port(const char *path)
{
    REQUIRE(count < SURVEY_PORTS_MAX, "Name at most %d ports at once.", SURVEY_PORTS_MAX);
    AUTO_FREE char *whole = file_absolute(path);
    snprintf(surveys[count++].port, PORT_SIZE, "%s", whole);
}

static void choose_ports(void)
{
    struct serial_candidate ports[SURVEY_PORTS_MAX];
    const int found = serial_list(ports, SURVEY_PORTS_MAX);
    check(found > 0 || FAIL(&cli.error, STATUS_RIG_FAULT,
                            "There is no USB serial port. Plug in the arm and the IMU, or name "
                            "their ports: spillrig probe /dev/ttyAMA0"));
    for (int i = 0; i < found; i++) {
        AUTO_FREE char *question =
            file_format("Probe %s (%s)?", ports[i].path, ports[i].description);
        if (yes || ask_yes(question))
            add_port(ports[i].path);
    }
    REQUIRE(count > 0, "No port was chosen. Name the ports, or add --yes.");
}

/* No driver can tell, but the emulator keeps its control socket beside its ports. */
static bool is_emulated(const struct port_survey *survey)
{
    AUTO_FREE char *control = file_beside(survey->port, "control");
    struct stat status;
    return stat(control, &status) == 0 && S_ISSOCK(status.st_mode);
}

static json_t *tell_survey(const struct port_survey *survey)
{
    const struct driver *driver = survey->finding.driver;
    if (survey->error.status)
        say("%s\n", survey->error.text);
    else if (driver)
        say("%s: %s (%s)\n", survey->port, device_name(driver->device), driver->name);
    else
        say("%s: nothing that we know answers\n", survey->port);
    json_t *seen = tell_lines("  ", survey->finding.seen.text);
    json_t *hints = tell_lines("  ! ", survey->finding.hints.text);
    return json_pack("{s:o, s:s?, s:s?, s:o, s:o, s:s?}", "port", json_path(survey->port), "device",
                     driver ? device_name(driver->device) : NULL, "driver",
                     driver ? driver->name : NULL, "seen", seen, "hints", hints, "error",
                     survey->error.status ? survey->error.text : NULL);
}

static void run(void)
{
    for (int i = 0; i < cli.argument_count; i++)
        add_port(cli.arguments[i]);
    if (count == 0)
        choose_ports();
    survey_ports(surveys, count);
    add_result(json_pack("{s:[], s:n}", "ports", "rig"));
    for (int i = 0; i < count; i++)
        json_append_to(cli.result, "ports", tell_survey(&surveys[i]));
    const struct port_survey *arm = survey_find(surveys, count, DEVICE_ARM);
    const struct port_survey *imu = survey_find(surveys, count, DEVICE_IMU);
    check(arm || imu ||
          FAIL(&cli.error, STATUS_RIG_FAULT,
               "Nothing was found, so no rig file was written. Servos need their own "
               "supply: USB does not power them."));
    check(survey_is_one_rig(surveys, count, &cli.error));

    struct notes rig = {0};
    AUTO_FREE char *base = cli.sources.rig ? realpath(cli.sources.rig, NULL) : NULL;
    survey_rig(surveys, count, base ? base : cli.sources.rig, &rig);
    if (arm && is_emulated(arm))
        notes_add(&rig, "emulated: true");
    AUTO_FREE char *path = file_save(out, "Written by spillrig probe.", rig.text, &cli.error);
    check(path);
    add_result(json_pack("{s:o}", "rig", json_path(path)));
    const char *lack =
        arm ? ", with no IMU: tilt will come from the joints" : ", with no arm found";
    say("\nWrote %s%s. Next: spillrig setup --rig %s\n", path, arm && imu ? "" : lack, path);
}

const struct cli_command probe_command = {
    "probe",
    "Find arms and IMUs, and write a rig file",
    .arguments = "[PORT...]",
    .help = "Finds arms and IMUs on serial ports at the usual bauds, and writes a rig file for "
            "them. It only reads: nothing moves, and no setting changes. With no PORT it lists "
            "the USB serial ports and asks. The file starts from --rig, else from the built-in "
            "rig that fits the arm.",
    .common = CLI_JSON | CLI_RIG,
    .options = CLI_OPTIONS(
        {"out", "FILE", "The rig file to write (default rig.yaml; never replaces one)",
         .text = &out},
        {"yes", NULL, "With no PORT, try every USB serial port without asking", .flag = &yes}),
    .run = run,
};
