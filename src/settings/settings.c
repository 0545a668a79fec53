#include "settings/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "settings/lookup.h"
#include "settings/members.h"
#include "settings/reader.h"
#include "settings/sections.h"
#include "settings/writer.h"

struct load {
    struct settings *settings;
    struct reader reader;
    struct key *keys;
};

static struct key root_of(const struct key *keys, const char *folder)
{
    return (struct key){.type = KEY_RECORD, .keys = keys, .folder = folder};
}

static bool read_rig(struct load *load, const char *source)
{
    /* In a rig's file, `name` is the rig's. */
    bool is_group = false;
    struct key *name = (struct key *)lookup_key(load->keys, "name", &is_group), usual = *name;
    name->at = lookup_key(load->keys, "rig_name", &is_group)->at;
    struct key root = root_of(load->keys, "devices/rigs/");
    bool read = reader_file(&load->reader, &root, load->settings, source);
    *name = usual;
    if (!*load->settings->rig.name)
        file_stem(source, load->settings->rig.name, sizeof load->settings->rig.name);
    return read;
}

static bool read_profile(struct load *load, const char *source)
{
    struct profile *profile = &load->settings->profile;
    struct key root = root_of(load->keys, "profiles/");
    memset(profile->name, 0, sizeof profile->name);
    snprintf(profile->file, sizeof profile->file, "%s", source);
    if (!reader_file(&load->reader, &root, load->settings, source))
        return false;
    if (!*profile->name)
        file_stem(source, profile->name, sizeof profile->name);
    return true;
}

static bool finish(struct load *load)
{
    struct key root = root_of(load->keys, NULL);
    int joints = load->settings->chain.joint_count;
    load->reader.joints = joints < MIN_JOINTS ? 0 : joints;
    load->reader.places = &load->settings->places;
    if (!reader_complete(&load->reader, &root, load->settings))
        return false;
    for (const struct key_section *const *section = settings_sections; *section; section++)
        if ((*section)->finish && !(*section)->finish(load->settings, &load->reader.origins))
            return false;
    return true;
}

static bool load_from(struct settings *settings, const char *text,
                      const struct settings_sources *sources, struct error *error)
{
    memset(settings, 0, sizeof *settings);
    struct load load = {settings, {.origins.error = error}, sections_join(settings_sections)};
    struct key root = root_of(load.keys, NULL);
    bool loaded = reader_presets(&load.reader, &root, settings) &&
                  (text ? reader_text(&load.reader, &root, settings, text)
                        : read_rig(&load, sources->rig ? sources->rig : "so101")) &&
                  (!sources->profile || read_profile(&load, sources->profile)) &&
                  reader_overrides(&load.reader, &root, settings, sources) && finish(&load);
    if (!loaded)
        key_release(&root, settings);
    origins_free(&load.reader.origins);
    free(load.keys);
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
    struct key *keys = sections_join(settings_sections);
    char *text = writer_text(keys, settings, settings->chain.joint_count, names);
    free(keys);
    return text;
}

char *settings_text(const struct settings *settings)
{
    return settings_excerpt(settings, NULL);
}

void settings_copy(struct settings *copy, const struct settings *settings)
{
    *copy = *settings;
    for (const struct key_section *const *section = settings_sections; *section; section++)
        key_unshare(&(struct key){.type = KEY_RECORD, .keys = (*section)->keys}, copy);
}

void settings_free(struct settings *settings)
{
    for (const struct key_section *const *section = settings_sections; *section; section++)
        key_release(&(struct key){.type = KEY_RECORD, .keys = (*section)->keys}, settings);
}
