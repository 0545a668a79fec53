/* The commands that only pass a request to the daemon, and tell what state that left. */
#include "cli/command.h"

static bool confirm, now;

static void send_request(void)
{
    json_t *request = json_pack("{s:s, s:o*, s:o*}", "command", cli.command, "confirm",
                                confirm ? json_true() : NULL, "now", now ? json_true() : NULL);
    json_t *status = client_call(cli.socket, request, &cli.error);
    check(status);
    say("%s, %s, on %s (%s)\n", json_text(status, "state"),
        json_flag(status, "loaded") ? "with a cup" : "with no cup", json_text(status, "rig"),
        outcome_plant(status));
    if (*json_text(status, "fault"))
        say("%s\n", json_text(status, "fault"));
    add_result(status);
}

static void tell_status(void)
{
    send_request();
    const json_t *status = cli.result, *joint;
    if (*json_text(status, "job"))
        say("  busy with \"%s\"\n", json_text(status, "job"));
    if (*json_text(status, "hindrance"))
        say("  not at its target: %s\n", json_text(status, "hindrance"));
    say("  start: [%.4f, %.4f, %.4f]\n  joints: [", json_number_at(status, "position.0"),
        json_number_at(status, "position.1"), json_number_at(status, "position.2"));
    for (size_t j = 0; (joint = json_item_in(status, "joints", j)); j++)
        say("%s%.1f deg", j ? ", " : "", json_number_in(joint, "angle_deg"));
    const bool simulated = outcome_plant_kind(status) == PLANT_SIM;
    say("]\n  tilt %.2f deg%s, wave %.2f mm%s, spill risk %.2f\n",
        json_number_in(status, "tilt_deg"),
        simulated || json_flag(status, "imu") ? "" : " (from the joints)",
        json_number_in(status, "wave_mm"), simulated ? "" : " (estimate)",
        json_number_in(status, "spill_risk"));
    const json_t *loop = json_object_get(status, "loop");
    say("  loop at %g Hz%s: late by %.1f us (median), %.1f us (p99); %.0f overruns\n",
        json_number_in(loop, "rate_hz"), json_flag(loop, "realtime") ? ", real-time" : "",
        json_number_in(loop, "late_p50_us"), json_number_in(loop, "late_p99_us"),
        json_number_in(loop, "overruns"));
}

#define REMOTE .common = CLI_JSON | CLI_SOCKET, .run = send_request

const struct cli_command status_command = {
    "status", "Tell the rig's state, pose and timing", .common = CLI_JSON | CLI_SOCKET,
    .help =
        "Tells the rig's state, its pose in a form to paste into a profile, and the loop's timing.",
    .run = tell_status};

const struct cli_command stop_command = {
    "stop", "Brake without spilling, then hold", REMOTE,
    .help = "Brakes along a path that does not spill, and returns once the arm holds. This is no "
            "substitute for a wired emergency stop.",
    .options = CLI_OPTIONS({"now", NULL, "Halt at once, which may spill", .flag = &now})};

const struct cli_command reset_command = {
    "reset", "Clear a fault", REMOTE,
    .help = "Clears a latched fault. The arm holds where it is; nothing moves again by itself."};

const struct cli_command enable_command = {
    "enable", "Switch torque on, and hold the arm where it is", REMOTE,
    .help = "Switches torque on where the arm is, with no jump, and returns once it holds."};

const struct cli_command disable_command = {
    "disable", "Switch torque off", REMOTE,
    .help = "Switches torque off. Away from its park pose the arm then falls, so that needs "
            "confirming.",
    .options = CLI_OPTIONS({"yes", NULL, "Confirm: the arm is supported, or may fall",
                            .flag = &confirm, .letter = 'y'})};

const struct cli_command ready_command = {
    "ready", "Lift the arm to its loading pose", REMOTE,
    .help = "Enables the arm if need be, and takes it to the rig's upright loading pose."};

const struct cli_command grip_command = {
    "grip", "Close the jaws on the cup", REMOTE,
    .help = "Closes the jaws on the cup at limited effort, and levels the cup."};

const struct cli_command release_command = {
    "release", "Open the jaws", REMOTE,
    .help = "Opens the jaws, also after a fault. Take hold of the cup first."};

const struct cli_command park_command = {
    "park", "Fold the arm to its rest", REMOTE,
    .help = "Folds the arm to the pose where torque may go off. Refused while it holds a cup."};
