/* spillrig setup: from a device's own settings to those that the rig needs. */
#include "cli/command.h"
#include "devices/driver.h"

static bool yes, dry_run;
static const char *servo;
static int servo_id;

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

/* Gives how many. */
static int choose_buses(const struct settings *settings, struct bus_place *places)
{
    const struct robot *robot = &settings->rig.robot;
    const int count = drivers_place(&settings->rig, &settings->devices, places, &cli.error);
    check(count >= 0);
    REQUIRE(count > 0, "The rig \"%s\" has no devices.", settings->rig.name);
    for (int i = 0; i < count; i++)
        check(budget_check(&places[i], 0, &cli.error));
    if (!servo)
        return count;
    REQUIRE(places->driver->number, "A %s drive gets its address from its own switches or menu.",
            places->driver->name);
    servo_id = id_of(settings, servo);
    REQUIRE(servo_id, "--servo %s: name a joint, from %s to %s, or gripper.", servo,
            robot->links[0].name, robot->links[robot->joint_count - 1].name);
    return 1;
}

/* Adds what differs to `changes`, and gives whether anything does. */
static bool visit(const struct bus_place *place, bool apply, struct notes *changes)
{
    const int before = changes->count;
    if (driver_set_up(place, servo_id, apply, changes, &cli.error))
        return changes->count > before;
    error_prefix(&cli.error, "%s: ", device_name(place->driver->device));
    cli_fail();
}

static void store(const struct bus_place *place)
{
    struct notes made = {0}, left = {0};
    visit(place, true, &made);
    check(!visit(place, false, &left) ||
          FAIL(&cli.error, STATUS_RIG_FAULT,
               "%s did not take these changes:\n%sSwitch it off and on, and run setup again.",
               place->port, left.text));
}

static void run(void)
{
    struct bus_place places[RIG_BUSES_MAX];
    bool differs[RIG_BUSES_MAX];
    struct notes changes = {0};
    const int count = choose_buses(own_settings(), places);
    for (int i = 0; i < count; i++)
        differs[i] = visit(&places[i], false, &changes);
    const bool apply = changes.count > 0 && !dry_run;
    add_result(json_pack("{s:o}", "changes", tell_lines("  ", changes.text)));
    if (cli.json && apply && !yes)
        fputs(changes.text, stderr);
    REQUIRE(!apply || yes || ask_yes("Store these in the devices?"),
            "Nothing was changed. Answer y, or add --yes.");
    for (int i = 0; apply && i < count; i++)
        if (differs[i])
            store(&places[i]);
    add_result(json_pack("{s:b}", "applied", apply));
    say(apply           ? "Stored and read back.\n"
        : changes.count ? "Nothing was changed.\n"
                        : "Every device is set up already.\n");
}

const struct cli_command setup_command = {
    "setup",
    "Give devices the settings that the rig needs",
    .help = "Brings each of the rig's devices from whatever settings it has to those that the rig "
            "needs. It shows the changes first, stores them in the devices, and reads them back. "
            "Nothing moves.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES,
    .options = CLI_OPTIONS({"yes", NULL, "Make the changes without asking", .flag = &yes},
                           {"dry-run", NULL, "Only show the changes", .flag = &dry_run},
                           {"servo", "JOINT",
                            "Give the one servo that is connected the id of this joint, or of "
                            "\"gripper\"; JOINT:2 is the second of a pair",
                            .text = &servo}),
    .run = run,
};
