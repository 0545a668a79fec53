/* spillrig probe: what is on the serial ports, and a rig file for it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/ask.h"
#include "cli/cli.h"
#include "cli/device_notes.h"
#include "devices/survey.h"

struct probe {
    const char *out;
    bool yes;
    int count;
    struct port_survey surveys[SURVEY_PORTS_MAX];
};

static struct probe given;

/* The rig file must hold from any folder, but a stable link is better than what it points to. */
static void add_port(struct probe *probe, const char *path)
{
    char *whole = file_absolute(path);
    snprintf(probe->surveys[probe->count++].port, PORT_SIZE, "%s", whole);
    free(whole);
}

static bool choose_ports(struct probe *probe, struct error *error)
{
    struct serial_candidate candidates[SURVEY_PORTS_MAX];
    int count = serial_list(candidates, SURVEY_PORTS_MAX);
    if (count == 0)
        return FAIL(
            error, STATUS_RIG_FAULT,
            "There is no USB serial port. Plug in the arm and the IMU, or name their ports: "
            "spillrig probe /dev/ttyAMA0");
    for (int i = 0; i < count; i++) {
        char question[3 * PORT_SIZE];
        snprintf(question, sizeof question, "Probe %s (%s)?", candidates[i].path,
                 candidates[i].description);
        if (probe->yes || ask_yes(question))
            add_port(probe, candidates[i].path);
    }
    return probe->count > 0 ||
           FAIL(error, STATUS_BAD_INPUT, "No port was chosen. Name the ports, or add --yes.");
}

/* No driver can tell, but the emulator keeps its control socket beside its ports. */
static bool is_emulated(const struct port_survey *survey)
{
    char *control = file_beside(survey->port, "control");
    struct stat status;
    bool found = stat(control, &status) == 0 && S_ISSOCK(status.st_mode);
    free(control);
    return found;
}

static char *write_rig(const struct probe *probe, const char *base, struct error *error)
{
    struct notes rig = {0};
    char *whole = base ? realpath(base, NULL) : NULL;
    survey_rig(probe->surveys, probe->count, whole ? whole : base, &rig);
    free(whole);
    const struct port_survey *arm = survey_find(probe->surveys, probe->count, DEVICE_ARM);
    if (arm && is_emulated(arm))
        notes_add(&rig, "emulated: true");
    return file_save(probe->out, "Written by spillrig probe.", rig.text, error);
}

static void print_survey(const struct port_survey *survey)
{
    const struct driver *driver = survey->finding.driver;
    char port[PORT_SIZE];
    memcpy(port, survey->port, sizeof port);
    text_make_printable(port);
    if (survey->error.status)
        printf("%s\n", survey->error.text);
    else if (driver)
        printf("%s: %s (%s)\n", port, device_name(driver->device), driver->name);
    else
        printf("%s: nothing that we know answers\n", port);
    device_notes_print(&survey->finding.seen, "  ");
    device_notes_print(&survey->finding.hints, "  ! ");
}

static json_t *survey_json(const struct port_survey *survey)
{
    const struct driver *driver = survey->finding.driver;
    return json_pack("{s:s, s:s?, s:s?, s:o, s:o, s:s?}", "port", survey->port, "device",
                     driver ? device_name(driver->device) : NULL, "driver",
                     driver ? driver->name : NULL, "seen", device_notes_json(&survey->finding.seen),
                     "hints", device_notes_json(&survey->finding.hints), "error",
                     survey->error.status ? survey->error.text : NULL);
}

static enum status report(const struct probe *probe, const struct cli_options *options)
{
    struct error error = {STATUS_RIG_FAULT,
                          "Nothing was found, so no rig file was written. Servos need their own "
                          "supply: USB does not power them."};
    bool arm = survey_find(probe->surveys, probe->count, DEVICE_ARM);
    bool imu = survey_find(probe->surveys, probe->count, DEVICE_IMU);
    bool clear = (arm || imu) && survey_is_one_rig(probe->surveys, probe->count, &error);
    char *path = clear ? write_rig(probe, options->sources.rig, &error) : NULL;
    json_t *ports = json_array();
    for (int i = 0; i < probe->count; i++)
        if (options->json)
            json_array_append_new(ports, survey_json(&probe->surveys[i]));
        else
            print_survey(&probe->surveys[i]);
    if (options->json)
        cli_print_json(json_pack("{s:O, s:s?, s:s*}", "ports", ports, "rig", path, "error",
                                 path ? NULL : error.text));
    else if (path)
        printf("\nWrote %s%s. Next: spillrig setup --rig %s\n", path,
               !arm   ? ", with no arm found"
               : !imu ? ", with no IMU: tilt will come from the joints"
                      : "",
               path);
    fflush(stdout);
    if (!path)
        fprintf(stderr, "%s\n", error.text);
    enum status status = path ? STATUS_PASS : error.status;
    json_decref(ports);
    free(path);
    return status;
}

static bool run(struct cli_options *options, struct error *error)
{
    struct probe *probe = &given;
    probe->out = probe->out ? probe->out : "rig.yaml";
    if (options->argument_count > SURVEY_PORTS_MAX)
        return FAIL(error, STATUS_BAD_INPUT, "Name at most %d ports at once.", SURVEY_PORTS_MAX);
    for (int i = 0; i < options->argument_count; i++)
        add_port(probe, options->arguments[i]);
    bool chosen = probe->count > 0 || choose_ports(probe, error);
    survey_ports(probe->surveys, probe->count);
    options->status = chosen ? report(probe, options) : STATUS_PASS;
    return chosen;
}

const struct cli_command probe_command = {
    "probe",
    "Find arms and IMUs, and write a rig file",
    .arguments = "[PORT...]",
    .help = "Finds arms and IMUs on serial ports at the usual bauds, and writes a rig file for "
            "them. It "
            "only reads: nothing moves, and no setting changes. With no PORT it lists the USB "
            "serial ports "
            "and asks. The file starts from --rig, else from the built-in rig that fits the arm.",
    .common = CLI_JSON | CLI_RIG,
    .options =
        CLI_OPTIONS({"out", "FILE", "The rig file to write (default rig.yaml; never replaces one)",
                     .text = &given.out},
                    {"yes", NULL, "With no PORT, try every USB serial port without asking",
                     .flag = &given.yes}),
    .run = run,
};
