#include "support/loading.h"

#include "support/check.h"

const struct settings *must_load(const char *rig, const char *profile, ...)
{
    static struct settings settings;
    static bool loaded;
    if (loaded)
        settings_free(&settings);
    struct settings_sources sources = {.rig = rig, .profile = profile};
    va_list arguments;
    va_start(arguments, profile);
    for (const char *set; (set = va_arg(arguments, const char *));)
        sources.set[sources.set_count++] = set;
    va_end(arguments);
    struct error error;
    loaded = settings_load(&settings, &sources, &error);
    assert_succeeds(loaded, error);
    return &settings;
}
