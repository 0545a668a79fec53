#include "settings/settings.h"

#include <string.h>

#include "base/files.h"
#include "settings/sections.h"
#include "settings/table/reader.h"
#include "settings/table/writer.h"

/* Reads a rig or a profile, and takes its `name` from where that key leaves it. */
static bool read_layer(struct reader *reader, const char *folder, const char *source,
                       const char *text, char name[NAME_SIZE])
{
    char *given = ((struct settings *)reader->origins.record)->profile.name;
    memset(given, 0, NAME_SIZE);
    if (text ? !reader_text(reader, folder, text, source) : !reader_file(reader, folder, source))
        return false;
    if (*given && name != given) {
        memcpy(name, given, NAME_SIZE);
        memset(given, 0, NAME_SIZE);
    }
    if (!*name)
        file_stem(source, name, NAME_SIZE);
    return true;
}

static bool read_layers(struct reader *reader, struct settings *settings, const char *text,
                        const struct settings_sources *sources)
{
    const char *rig = sources->rig ? sources->rig : sources->rig_text ? "rig" : "so101";
    const char *profile = sources->profile        ? sources->profile
                          : sources->profile_text ? "profile"
                                                  : NULL;
    snprintf(settings->profile.file, sizeof settings->profile.file, "%s", profile ? profile : "");
    return (text ? reader_text(reader, NULL, text, "")
                 : read_layer(reader, "devices/rigs/", rig, sources->rig_text,
                              settings->rig.name)) &&
           (!profile || read_layer(reader, "profiles/", profile, sources->profile_text,
                                   settings->profile.name)) &&
           reader_overrides(reader, sources);
}

static bool load_from(struct settings *settings, const char *text,
                      const struct settings_sources *sources, struct error *error)
{
    struct reader reader;
    memset(settings, 0, sizeof *settings);
    reader_begin(&reader, settings_root(), settings, error);
    bool loaded = read_layers(&reader, settings, text, sources);
    const int joints = settings->chain.joint_count; /* too few are refused by the rig's section */
    loaded = loaded &&
             origins_settle(&reader.origins, joints < MIN_JOINTS ? 0 : joints, &settings->places);
    for (const struct key_section *const *section = settings_sections; loaded && *section;
         section++)
        loaded = !(*section)->finish || (*section)->finish(settings, &reader.origins);
    reader_end(&reader);
    if (!loaded)
        settings_free(settings);
    return loaded;
}

bool settings_load(struct settings *settings, const struct settings_sources *sources,
                   struct error *error)
{
    return load_from(settings, NULL, sources, error);
}

bool settings_from_text(struct settings *settings, const char *text,
                        const struct settings_sources *extra, struct error *error)
{
    return load_from(settings, text, extra ? extra : &(struct settings_sources){0}, error);
}

char *settings_excerpt(const struct settings *settings, const char *const *names)
{
    return writer_text(settings_root()->keys, settings, settings->chain.joint_count, names);
}

char *settings_text(const struct settings *settings)
{
    return settings_excerpt(settings, NULL);
}

void settings_copy(struct settings *copy, const struct settings *settings)
{
    *copy = *settings;
    key_unshare(settings_root(), copy);
    payload_retain(&copy->profile.payload);
}

void settings_free(struct settings *settings)
{
    key_release(settings_root(), settings);
    payload_release(&settings->profile.payload);
}
