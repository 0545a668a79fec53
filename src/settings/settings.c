#include "settings/settings.h"

#include <assert.h>
#include <pthread.h>

#include "base/files.h"
#include "settings/table/members.h"

extern const struct key_section cup_section, profile_section, servo_section, rig_section,
    scene_section, grasp_section, control_section, devices_section, modbus_section, safety_section,
    expect_section, sim_section;

/* Each is finished after those that it depends on: the rig holds the cups, and has the joints. */
const struct key_section *const settings_sections[] = {
    &cup_section,
    &profile_section,
    &servo_section,
    &rig_section,
    &scene_section,
    &grasp_section,
    &control_section,
    &devices_section,
    &modbus_section,
    &safety_section,
    &expect_section,
    &sim_section,
    NULL,
};

enum { ROWS_MAX = 512 };

/* Those of every section, after the one that differs in a rig's file. */
static struct key rig_keys[ROWS_MAX] = {{"name", AT(struct settings, rig.name)}};

static void join_sections(void)
{
    size_t count = 1;
    for (const struct key_section *const *section = settings_sections; *section; section++)
        for (const struct key *key = (*section)->keys; key->name; key++) {
            assert(count + 1 < ROWS_MAX);
            rig_keys[count++] = *key;
        }
}

const struct key *settings_keys(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join_sections);
    return rig_keys + 1;
}

/* Reads a rig or a profile, whose name is its file's unless it gives one. */
static bool read_layer(struct reader *reader, struct key root, const char *source, const char *text,
                       char name[NAME_SIZE])
{
    memset(name, 0, NAME_SIZE);
    const bool read = reader_layer(reader, &root, source, text);
    if (!*name)
        file_stem(source, name, NAME_SIZE);
    return read;
}

static bool read_layers(struct reader *reader, struct settings *settings, const char *text,
                        const struct settings_sources *sources)
{
    const struct key root = {.keys = settings_keys()};
    const char *rig = sources->rig ? sources->rig : sources->rig_text ? "rig" : "so101";
    const char *profile = sources->profile        ? sources->profile
                          : sources->profile_text ? "profile"
                                                  : NULL;
    snprintf(settings->profile.file, sizeof settings->profile.file, "%s", profile ? profile : "");
    return (text ? reader_layer(reader, &root, "", text)
                 : read_layer(reader, (struct key){.keys = rig_keys, .folder = "devices/rigs/"},
                              rig, sources->rig_text, settings->rig.name)) &&
           (!profile || read_layer(reader, (struct key){.keys = root.keys, .folder = "profiles/"},
                                   profile, sources->profile_text, settings->profile.name)) &&
           reader_overrides(reader, &root, sources);
}

bool settings_from_text(struct settings *settings, const char *text,
                        const struct settings_sources *extra, struct error *error)
{
    struct reader reader;
    memset(settings, 0, sizeof *settings);
    reader_begin(&reader, settings_keys(), settings, error);
    bool loaded =
        read_layers(&reader, settings, text, extra ? extra : &(struct settings_sources){0});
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
    return settings_from_text(settings, NULL, sources, error);
}

char *settings_excerpt(const struct settings *settings, const char *const *names)
{
    return writer_text(settings_keys(), settings, settings->chain.joint_count, names);
}

char *settings_text(const struct settings *settings)
{
    return settings_excerpt(settings, NULL);
}

void settings_copy(struct settings *copy, const struct settings *settings)
{
    *copy = *settings;
    key_unshare(&(struct key){.keys = settings_keys()}, copy);
    payload_retain(&copy->profile.payload);
}

void settings_free(struct settings *settings)
{
    key_release(&(struct key){.keys = settings_keys()}, settings);
    payload_release(&settings->profile.payload);
}
