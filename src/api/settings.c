/* spillrig_settings: a rig and a profile, loaded. */
#include <stdlib.h>

#include "api/handles.h"

static bool take_list(const char *const *given, const char **list, int *count, const char *name,
                      struct error *error)
{
    for (; given && *given; given++) {
        if (*count == OVERRIDES_MAX)
            return FAIL(error, STATUS_BAD_INPUT, "`%s` may hold at most %d. Join them in one file.",
                        name, OVERRIDES_MAX);
        list[(*count)++] = *given;
    }
    return true;
}

spillrig_settings *spillrig_settings_load(const spillrig_sources *sources, spillrig_error *error)
{
    struct call call = call_begin();
    struct settings_sources own = {.rig = sources->rig,
                                   .rig_text = sources->rig_text,
                                   .profile = sources->profile,
                                   .profile_text = sources->profile_text};
    spillrig_settings *loaded = allocated(malloc(sizeof *loaded));
    if (!take_list(sources->with, own.with, &own.with_count, "with", &call.error) ||
        !take_list(sources->set, own.set, &own.set_count, "set", &call.error) ||
        !settings_load(&loaded->settings, &own, &call.error)) {
        free(loaded);
        loaded = NULL;
    }
    return call_end(&call, loaded, error);
}

spillrig_rig spillrig_settings_rig(const spillrig_settings *settings)
{
    return public_rig(&settings->settings.rig);
}

void spillrig_settings_free(spillrig_settings *settings)
{
    if (settings)
        settings_free(&settings->settings);
    free(settings);
}
