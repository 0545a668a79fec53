#include "cli/remote.h"

#include "base/text.h"
#include "daemon/client.h"
#include "log/outcome.h"

void remote_print_state(const json_t *status)
{
    printf("%s, %s, on %s (%s)\n", json_text(status, "state"),
           json_is_true(json_object_get(status, "loaded")) ? "with a cup" : "with no cup",
           json_text(status, "rig"), outcome_plant(status));
    if (*json_text(status, "fault"))
        puts(json_text(status, "fault"));
}

bool remote_send(const struct cli_options *options, json_t *request, struct error *error)
{
    json_t *status = client_call(options->socket, request, error);
    if (!status)
        return false;
    if (options->json)
        cli_print_json(json_incref(status));
    else
        remote_print_state(status);
    json_decref(status);
    return true;
}

bool remote_run(struct cli_options *options, struct error *error)
{
    return remote_send(options, json_pack("{s:s}", "command", options->command), error);
}
