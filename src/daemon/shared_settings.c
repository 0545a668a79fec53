/* The daemon's settings as clients read them, build on them, and change their gains. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "daemon/handlers.h"

/* With `gains`, unless that is NULL. The caller frees the text. */
static char *text_for_clients(struct daemon *daemon, const struct pid_gains *gains)
{
    struct settings settings;
    daemon_settings(daemon, &settings);
    /* no profile inherits the last one's */
    payload_replace(&settings.profile.payload, &daemon->settings.profile.payload);
    settings.obstacles = daemon->settings.obstacles;
    if (gains)
        settings.control.tracking.gains = *gains;
    char *text = settings_text(&settings);
    settings_free(&settings);
    return text;
}

bool settings_for_request(struct daemon *daemon, const struct request *request,
                          struct settings *settings, struct error *error)
{
    char *own = request->settings ? NULL : text_for_clients(daemon, NULL);
    bool loaded =
        settings_from_text(settings, own ? own : request->settings, &request->sources, error);
    free(own);
    return loaded;
}

json_t *handle_settings(struct daemon *daemon, const struct request *request, struct error *error)
{
    (void)request, (void)error;
    char *text = text_for_clients(daemon, NULL);
    json_t *reply = json_pack("{s:o}", "settings", json_printable(text));
    free(text);
    return reply;
}

static bool change_gains(struct daemon *daemon, const struct request *request,
                         struct pid_gains *gains, struct error *error)
{
    struct settings settings;
    char *text = text_for_clients(daemon, gains);
    bool changed = settings_from_text(&settings, text, &request->sources, error);
    free(text);
    if (!changed)
        return false;
    *gains = settings.control.tracking.gains;
    settings_free(&settings);
    return true;
}

/* Only the gains that are named change, both in a trial that has its own and after it. */
json_t *handle_gains(struct daemon *daemon, const struct request *request, struct error *error)
{
    for (int i = 0; i < request->sources.set_count; i++)
        if (strncmp(request->sources.set[i], "pid.", 4) != 0) {
            error_set(error, STATUS_BAD_INPUT,
                      "gains: \"%s\" is no gain. Give such as \"pid.kp=0.2\".",
                      request->sources.set[i]);
            return NULL;
        }
    pthread_mutex_lock(&daemon->lock);
    struct pid_gains lasting = daemon->gains, acting = daemon->acting;
    pthread_mutex_unlock(&daemon->lock);
    if (!change_gains(daemon, request, &lasting, error) ||
        !change_gains(daemon, request, &acting, error))
        return NULL;
    pthread_mutex_lock(&daemon->lock);
    daemon->gains = lasting;
    daemon->acting = acting;
    pthread_mutex_unlock(&daemon->lock);
    loop_command(&daemon->loop, (struct command){.kind = COMMAND_GAINS, .gains = acting});
    printf("gains: kp %g, ki %g /s, kd %g s\n", acting.kp, acting.ki, acting.kd);
    return handle_status(daemon, request, error);
}
