/* spillrig status */
#include <string.h>

#include "base/text.h"
#include "cli/remote.h"
#include "daemon/client.h"

static void print_pose(const json_t *status)
{
    printf("  start: [%.4f, %.4f, %.4f]\n  joints: [",
           json_value(json_item_in(status, "position", 0)),
           json_value(json_item_in(status, "position", 1)),
           json_value(json_item_in(status, "position", 2)));
    size_t count = json_array_size(json_object_get(status, "joints"));
    for (size_t j = 0; j < count; j++)
        printf("%.1f deg%s",
               json_number_in(json_array_get(json_object_get(status, "joints"), j), "angle_deg"),
               j + 1 < count ? ", " : "]\n");
}

static void print_status(const json_t *status)
{
    remote_print_state(status);
    if (*json_text(status, "job"))
        printf("  busy with \"%s\"\n", json_text(status, "job"));
    if (*json_text(status, "hindrance")) {
        fputs("  not at its target: ", stdout);
        text_print(stdout, json_text(status, "hindrance"));
        putchar('\n');
    }
    print_pose(status);
    bool simulated = strcmp(json_text(status, "plant"), "sim") == 0;
    bool from_joints = !simulated && !json_is_true(json_object_get(status, "imu"));
    printf("  tilt %.2f deg%s, wave %.2f mm%s, spill risk %.2f\n",
           json_number_in(status, "tilt_deg"), from_joints ? " (from the joints)" : "",
           json_number_in(status, "wave_mm"), simulated ? "" : " (estimate)",
           json_number_in(status, "spill_risk"));
    const json_t *loop = json_object_get(status, "loop");
    printf("  loop at %g Hz%s: late by %.1f us (median), %.1f us (p99); %.0f overruns\n",
           json_number_in(loop, "rate_hz"),
           json_is_true(json_object_get(loop, "realtime")) ? ", real-time" : "",
           json_number_in(loop, "late_p50_us"), json_number_in(loop, "late_p99_us"),
           json_number_in(loop, "overruns"));
}

static bool run(struct cli_options *options, struct error *error)
{
    if (options->json)
        return remote_run(options, error);
    json_t *status = client_ask(options->socket, "status", error);
    if (!status)
        return false;
    print_status(status);
    json_decref(status);
    return true;
}

const struct cli_command status_command = {
    "status",
    "Tell the rig's state, pose and timing",
    .help =
        "Tells the rig's state, its pose in a form to paste into a profile, and the loop's timing.",
    .common = CLI_JSON | CLI_SOCKET,
    .run = run,
};
