/* spillrig setup: from a device's own settings to those that the rig needs. */
#include <stdio.h>
#include <string.h>

#include "cli/ask.h"
#include "cli/cli.h"
#include "cli/device_notes.h"

struct setup {
    bool yes, dry_run;
    const char *servo;
    int id; /* of that servo */
    int count;
    struct bus_place places[RIG_BUSES_MAX];
    bool differs[RIG_BUSES_MAX];
};

static struct setup given;

/* 0 if the rig has no such servo. */
static int id_of(const struct settings *settings, const char *name)
{
    const struct arm_settings *arm = &settings->devices.arm;
    for (int j = 0; j < settings->rig.robot.joint_count; j++) {
        size_t length = strlen(settings->rig.robot.links[j].name);
        if (strncasecmp(name, settings->rig.robot.links[j].name, length) != 0)
            continue;
        if (!name[length] || strcmp(name + length, ":2") == 0)
            return name[length] ? arm->pair_ids[j] : arm->ids[j];
    }
    return strcasecmp(name, "gripper") == 0 ? arm->gripper.id : 0;
}

static bool choose_buses(struct setup *setup, const struct settings *settings, struct error *error)
{
    const struct link *links = settings->rig.robot.links;
    setup->count = drivers_place(&settings->rig, &settings->devices, setup->places, error);
    if (setup->count == 0)
        return FAIL(error, STATUS_BAD_INPUT, "The rig \"%s\" has no devices.", settings->rig.name);
    for (int i = 0; i < setup->count; i++)
        if (!budget_check(&setup->places[i], 0, error))
            return false;
    if (setup->count < 0 || !setup->servo)
        return setup->count > 0;

    setup->count = 1;
    setup->id = id_of(settings, setup->servo);
    if (!setup->places[0].driver->number)
        return FAIL(error, STATUS_BAD_INPUT,
                    "A %s drive gets its address from its own switches or menu.",
                    setup->places[0].driver->name);
    return setup->id ||
           FAIL(error, STATUS_BAD_INPUT, "--servo %s: name a joint, from %s to %s, or gripper.",
                setup->servo, links[0].name, links[settings->rig.robot.joint_count - 1].name);
}

static bool visit(const struct setup *setup, int bus, bool apply, struct notes *changes,
                  struct error *error)
{
    const struct bus_place *place = &setup->places[bus];
    bool good = setup->servo ? place->driver->number(place, setup->id, apply, changes, error)
                             : place->driver->setup(place, apply, changes, error);
    if (!good)
        error_prefix(error, "%s: ", device_name(place->driver->device));
    return good;
}

static bool list_changes(struct setup *setup, struct notes *changes, struct error *error)
{
    for (int i = 0; i < setup->count; i++) {
        int before = changes->count;
        if (!visit(setup, i, false, changes, error))
            return false;
        setup->differs[i] = changes->count > before;
    }
    return true;
}

static bool apply_changes(const struct setup *setup, struct error *error)
{
    if (!setup->yes && !ask_yes("Store these in the devices?"))
        return FAIL(error, STATUS_BAD_INPUT, "Nothing was changed. Answer y, or add --yes.");
    for (int i = 0; i < setup->count; i++) {
        struct notes made = {0}, left = {0};
        if (setup->differs[i] &&
            !(visit(setup, i, true, &made, error) && visit(setup, i, false, &left, error)))
            return false;
        if (left.count)
            return FAIL(
                error, STATUS_RIG_FAULT,
                "%s did not take these changes:\n%sSwitch it off and on, and run setup again.",
                setup->places[i].port, left.text);
    }
    return true;
}

static bool set_up(struct setup *setup, const struct settings *settings, bool json,
                   struct error *error)
{
    struct notes changes = {0};
    if (!choose_buses(setup, settings, error) || !list_changes(setup, &changes, error))
        return false;
    bool apply = changes.count > 0 && !setup->dry_run;
    if (!json)
        device_notes_print(&changes, "  ");
    else if (apply && !setup->yes)
        fputs(changes.text, stderr);
    if (apply && !apply_changes(setup, error))
        return false;
    if (json)
        cli_print_json(
            json_pack("{s:o, s:b}", "changes", device_notes_json(&changes), "applied", apply));
    else
        puts(apply           ? "Stored and read back."
             : changes.count ? "Nothing was changed."
                             : "Every device is set up already.");
    return true;
}

static bool run(struct cli_options *options, struct error *error)
{
    struct settings settings;
    if (!settings_load(&settings, &options->sources, error))
        return false;
    bool good = set_up(&given, &settings, options->json, error);
    settings_free(&settings);
    return good;
}

const struct cli_command setup_command = {
    "setup",
    "Give devices the settings that the rig needs",
    .help = "Brings each of the rig's devices from whatever settings it has to those that the rig "
            "needs. "
            "It shows the changes first, stores them in the devices, and reads them back. Nothing "
            "moves.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES,
    .options = CLI_OPTIONS({"yes", NULL, "Make the changes without asking", .flag = &given.yes},
                           {"dry-run", NULL, "Only show the changes", .flag = &given.dry_run},
                           {"servo", "JOINT",
                            "Give the one servo that is connected the id of this joint, or of "
                            "\"gripper\"; JOINT:2 is the second of a pair",
                            .text = &given.servo}),
    .run = run,
};
